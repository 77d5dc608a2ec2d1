# Runs on every pull request, a fork's too, as it needs no key.
name: Evals from recordings

on:
  pull_request:

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # The recordings are of a small model that fails many cases, critical ones among them. This
      # job shows that its replies are still graded as they were, not that the skill is good.
      - uses: ./
        with:
          paths: tools/skill-evals/evals/issue-triage/step-1-classify
          model: smollm2-1.7b
          replay: tools/skill-evals/recordings
          baseline: tools/skill-evals/recordings/baseline.jsonl
          args: |
            --exclude-tag=critical
            ${{ github.event.pull_request.head.repo.full_name != github.repository && '--allow-stale' || '' }}
