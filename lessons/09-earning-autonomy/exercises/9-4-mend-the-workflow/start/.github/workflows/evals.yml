name: evals
on: pull_request_target
permissions:
  contents: read
jobs:
  evals:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          ref: ${{ github.event.pull_request.head.sha }}
      - name: Replay
        uses: OWNER/skill-evals@SHA
        with:
          paths: evals
          model: anthropic:claude-haiku-4-5
          replay: recordings
      - name: Live
        uses: OWNER/skill-evals@SHA
        continue-on-error: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          paths: evals
          model: anthropic:claude-haiku-4-5
