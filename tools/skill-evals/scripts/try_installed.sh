#!/usr/bin/env bash
# Installs the harness from a wheel, and from this repository's git URL, and uses each elsewhere.
set -euo pipefail
repo="$(cd "$(dirname "$0")/../../.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${PYTHON:-python3}" -m venv venv
PATH="$scratch/venv/bin:$PATH"

use_it() (
  mkdir "$1" && cd "$1"
  skill-eval new skill refunds
  skill-eval new step refunds decide
  skill-eval new case decide broken
  fixtures=evals/refunds/decide/fixtures
  echo 'Reply as JSON: {"decision": "<yes | no>"}' > $fixtures/output-spec.md
  echo 'It came broken.' > $fixtures/case-1-broken/report.md
  echo '{"decision": "yes"}' | tee $fixtures/case-1-broken/expected.json > reply.txt
  skill-eval list | grep refunds
  skill-eval evals | grep 'It came broken'
  skill-eval grade $fixtures/case-1-broken reply.txt
  skill-eval evals --cli 'cat reply.txt' --html report.html
  grep -q case-1-broken report.html
  skill-eval show case-1-broken | grep 'It came broken'
  { skill-eval improve skills/refunds --model cmd:true --proposer cmd:true --max-calls 9 2>&1 || true; } |
    grep 'needs the improve extra'
  { skill-eval serve --no-open 2>&1 || true; } | grep 'needs the serve extra'
  skill-eval review --list | grep vague_instructions
  skill-eval init --model codex --ci github | grep workflows/skill-evals.yml
  skill-eval calibrate --grader-cli false --json | grep '"labels": 48' || [[ ${PIPESTATUS[1]} == 0 ]]
  COMP_WORDS='skill-eval li' COMP_CWORD=1 _SKILL_EVAL_COMPLETE=bash_complete skill-eval | grep lint
  skill-eval learn start course && cd course
  if skill-eval learn check 1-1; then exit 1; fi
  skill-eval learn solution 1-1 --apply
  skill-eval learn check 1-1
)

pip wheel --quiet --no-deps --wheel-dir . "$repo"
pip install --quiet ./*.whl
use_it from-wheel
if git -C "$repo" rev-parse --verify --quiet HEAD > /dev/null; then
  pip install --quiet --no-deps --force-reinstall "git+file://$repo"
  use_it from-git
fi
