name: evals
on: pull_request
permissions:
  contents: read
jobs:
  evals:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Replay
        uses: OWNER/skill-evals@SHA
        with:
          paths: evals
          model: anthropic:claude-haiku-4-5
          replay: recordings
      - name: Live
        uses: OWNER/skill-evals@SHA
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          paths: evals
          model: anthropic:claude-haiku-4-5
          changed-only: true
          args: |
            --max-calls=200
            --dry-run
