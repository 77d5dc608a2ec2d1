# On main: every case, kept as the baseline. On a pull request: the changed cases, if there is a
# key. A fork has none, so a maintainer reads the commit and then starts this by hand for it.
name: Live evals

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      commit:
        description: The full SHA of the pull request's commit that you have read
        required: true

permissions:
  actions: read
  contents: read
  statuses: write

env:
  COMMIT: ${{ inputs.commit || github.event.pull_request.head.sha || github.sha }}
  BASE: ${{ github.event.pull_request.base.sha || github.sha }}

jobs:
  live:
    runs-on: ubuntu-latest
    steps:
      - name: Refuse a name that could move after it was read
        run: '[[ "$COMMIT" =~ ^[0-9a-f]{40}$ ]]'
      # The harness comes from the base, so that the commit under test is only ever data.
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.BASE }}
          path: trusted
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
          path: project
          fetch-depth: 0
          persist-credentials: false
      - name: Merge the base in, or cases that main has gained would count as removed
        working-directory: project
        run: git -c user.name=ci -c user.email=ci@example.com merge --no-edit "$BASE"
      - name: Fetch the baseline from main's latest run that kept one
        if: github.event_name != 'push'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          for run in $(gh run list --workflow evals-live.yml --branch main --event push \
            --limit 10 --json databaseId --jq '.[].databaseId'); do
            gh run download "$run" --name baseline --dir "$RUNNER_TEMP/baseline" && break
          done || true
      - id: evals
        uses: ./trusted
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        with:
          working-directory: project
          paths: tools/skill-evals/evals
          model: ${{ vars.SKILL_EVAL_MODEL }}
          judge: ${{ vars.SKILL_EVAL_JUDGE }}
          base: ${{ env.BASE }}
          changed-only: ${{ github.event_name != 'push' }}
          baseline: ${{ github.event_name != 'push' && format('{0}/baseline/run.jsonl', runner.temp) || '' }}
          require-key: ${{ github.event_name == 'workflow_dispatch' }}
          args: --max-calls=300
      - name: Keep main's log as the baseline
        if: >-
          !cancelled() && github.event_name == 'push' &&
          contains(fromJSON('["passed", "failed"]'), steps.evals.outputs.status)
        uses: actions/upload-artifact@v6
        with:
          name: baseline
          path: ${{ steps.evals.outputs.results }}/run.jsonl
      - name: Set the status that branch protection requires
        if: >-
          !cancelled() && github.event_name != 'push' &&
          steps.evals.outputs.status && steps.evals.outputs.status != 'skipped'
        env:
          GH_TOKEN: ${{ github.token }}
          STATE: ${{ steps.evals.outputs.status == 'passed' && 'success' || 'failure' }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/statuses/$COMMIT" -f state="$STATE" \
            -f context=skill-evals/live \
            -f target_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
