name: Agent clients

# The clients change often. This tells us when a new version breaks a preset or a reader.
on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  latest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: sudo apt-get update && sudo apt-get install --yes bubblewrap ripgrep iproute2
      # Ubuntu denies bubblewrap and unshare their namespaces by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test-clients
        env:
          CLIENTS: latest
