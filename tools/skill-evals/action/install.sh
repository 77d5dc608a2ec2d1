#!/usr/bin/env bash
# Installs the action's own copy of the harness, apart from the project under test.
set -euo pipefail

venv="$(mktemp -d "$RUNNER_TEMP/skill-eval-venv.XXXXXX")"
# With -I, a pip.py or venv.py in the checkout is not imported.
"$PYTHON" -I -m venv "$venv"
bin="$venv/bin"
[[ -d "$bin" ]] || bin="$venv/Scripts"
packages=("${GITHUB_ACTION_PATH}[documents,mcp]")
# A live run may sign in to a cloud. Which one is known only once the settings are read.
[[ -n "${INPUT_REPLAY:-}" ]] || packages+=("anthropic[bedrock,vertex]")
"$bin/python" -I -m pip install --quiet "${packages[@]}"
echo "command=$bin/skill-eval" >> "$GITHUB_OUTPUT"
