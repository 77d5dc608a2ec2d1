name: skill-evals
description: Test agent skills against their cases, from recordings or on a live model.

inputs:
  paths:
    description: The suites, one path a line.
    required: true
  model:
    description: A spec, or a name from the settings. For a preset, its client is installed.
    required: true
  judge:
    description: The judge. By default, that of the settings.
    default: ""
  replay:
    description: A folder of recordings. With it no key is needed; without it the run is live.
    default: ""
  key-variable:
    description: >-
      The variable without which a live run is skipped. With auto, it is the one from which the
      model takes its key. If this is empty, the run is never skipped.
    default: auto
  require-key:
    description: Fail, rather than skip, a live run that has no key.
    default: "false"
  base:
    description: The trusted revision. A live run takes its settings from it.
    default: ${{ github.event.pull_request.base.sha }}
  changed-only:
    description: Run only the cases that changed since `base`.
    default: "false"
  baseline:
    description: A run log whose failures are tolerated. If the file is absent, none is.
    default: ""
  args:
    description: More arguments for `skill-eval run`, one a line.
    default: ""
  working-directory:
    description: Where the project is checked out.
    default: .

outputs:
  status:
    description: One of passed, failed, incomplete, broken and skipped (no key, a dry run, or an all-stale replay).
    value: ${{ steps.evals.outputs.status }}
  results:
    description: A folder with run.jsonl, junit.xml and report.md.
    value: ${{ steps.evals.outputs.results }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_REPLAY: ${{ inputs.replay }}
      run: bash "$GITHUB_ACTION_PATH/tools/skill-evals/action/install.sh"
    - id: evals
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SKILL_EVAL: ${{ steps.install.outputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_JUDGE: ${{ inputs.judge }}
        INPUT_REPLAY: ${{ inputs.replay }}
        INPUT_KEY_VARIABLE: ${{ inputs.key-variable }}
        INPUT_REQUIRE_KEY: ${{ inputs.require-key }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CHANGED_ONLY: ${{ inputs.changed-only }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/tools/skill-evals/action/run.sh"
