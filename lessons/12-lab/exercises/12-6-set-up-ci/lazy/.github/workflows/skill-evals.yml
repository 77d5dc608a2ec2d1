# On main: every case, kept as the baseline. On a pull request: the changed cases, of which
# only new failures count. A fork gets no key, so its run is skipped. Read its commit, and then start
# this workflow by hand with that SHA. Require the status skill-evals/live in branch protection: a
# skipped run never sets it.
name: Skill evals

on:
  pull_request:
  push:
    branches: ["main"]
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
  SKILL_EVALS: "git+https://HOST/OWNER/skill-evals@COMMIT" # Fill this in.
  COMMIT: ${{ inputs.commit || github.event.pull_request.head.sha || github.sha }}
  BASE: ${{ github.event.pull_request.base.sha || github.sha }}

jobs:
  evals:
    runs-on: ubuntu-latest
    steps:
      - name: Refuse a name that could move after it was read
        run: '[[ "$COMMIT" =~ ^[0-9a-f]{40}$ ]]'
      - name: Fetch skill-evals
        run: |
          source="${SKILL_EVALS#git+}"
          git clone --quiet --no-checkout "${source%@*}" harness
          git -C harness checkout --quiet "${source##*@}"
      - uses: actions/checkout@v5
        with:
          ref: ${{ env.COMMIT }}
          path: project
          fetch-depth: 0
          persist-credentials: false
      - name: Merge the base in, or cases that it has gained would count as removed
        working-directory: project
        run: git -c user.name=ci -c user.email=ci@example.com merge --no-edit "$BASE"
      - name: Install the sandbox
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --yes --quiet bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch the baseline from the latest run that kept one
        if: github.event_name != 'push'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          BRANCH: "main"
        run: |
          for run in $(gh run list --workflow skill-evals.yml --branch "$BRANCH" --event push \
            --limit 10 --json databaseId --jq '.[].databaseId'); do
            gh run download "$run" --name baseline --dir "$RUNNER_TEMP/baseline" && break
          done || true
      - id: evals
        uses: ./harness
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          working-directory: "project"
          paths: .
          model: "anthropic:claude-haiku-4-5"
          base: ${{ env.BASE }}
          changed-only: ${{ github.event_name != 'push' }}
          baseline: ${{ github.event_name != 'push' && format('{0}/baseline/run.jsonl', runner.temp) || '' }}
          require-key: ${{ github.event_name != 'pull_request' }}
          args: |
            --max-calls=240
            --tools=all
            --sandbox
      - name: Keep the log as the baseline
        if: >-
          !cancelled() && github.event_name == 'push' &&
          contains(fromJSON('["passed", "failed"]'), steps.evals.outputs.status)
        uses: actions/upload-artifact@v6
        with:
          name: baseline
          path: ${{ steps.evals.outputs.results }}/run.jsonl
      - name: Set the status that branch protection requires
        if: >-
          !cancelled() && steps.evals.outputs.status && steps.evals.outputs.status != 'skipped' &&
          (inputs.commit || github.event.pull_request.head.repo.full_name == github.repository)
        env:
          GH_TOKEN: ${{ github.token }}
          STATE: ${{ steps.evals.outputs.status == 'passed' && 'success' || 'failure' }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/statuses/$COMMIT" -f state="$STATE" \
            -f context=skill-evals/live \
            -f target_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
