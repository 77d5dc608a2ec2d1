#!/usr/bin/env bash
# Turns the action's inputs into one call of skill-eval. They arrive as variables, and stay data.
set -euo pipefail

results="$(mktemp -d "$RUNNER_TEMP/skill-eval.XXXXXX")"
echo "results=$results" >> "$GITHUB_OUTPUT"
arguments=(
  "--model=$INPUT_MODEL"
  "--out=$results/run.jsonl" "--junit=$results/junit.xml" "--markdown=$results/report.md"
)

finish() {
  echo "status=$1" >> "$GITHUB_OUTPUT"
  exit "$2"
}

refuse() {
  echo "::error title=skill-evals::$1"
  finish broken 2
}

add_lines() {
  local line
  while IFS= read -r line; do
    line="${line%$'\r'}"
    [[ -z "$line" ]] || arguments+=("$line")
  done <<< "$1"
}

# `args` may name another file than ours.
last_markdown() {
  local argument before="" file
  for argument in "${arguments[@]}"; do
    [[ $argument != --markdown=* ]] || file="${argument#*=}"
    [[ $before != --markdown ]] || file="$argument"
    before="$argument"
  done
  printf %s "$file"
}

ask() {
  "$(dirname "$(command -v "$SKILL_EVAL")")/python" -I "$(dirname "$0")/$1" "${arguments[@]}"
}

install_clients() {
  local missing packages folder
  missing="$(ask missing_clients.py)" || refuse "The model's client could not be found out."
  [[ -n "$missing" ]] || return 0
  read -ra packages <<< "$missing"
  folder="$(mktemp -d "$RUNNER_TEMP/skill-eval-clients.XXXXXX")"
  # Away from the checkout, whose .npmrc could name another registry.
  (cd "$folder" && npm install --global --prefix "$folder" --no-audit --no-fund "${packages[@]}") ||
    refuse "npm could not install $missing."
  PATH="$folder/bin:$folder:$PATH"
}

stop_without_a_key() {
  local variable="$INPUT_KEY_VARIABLE"
  if [[ $variable == auto ]]; then
    variable="$(ask key_variable.py)" ||
      refuse "The model's key variable could not be found out. Set key-variable."
  fi
  [[ -n "$variable" ]] || return 0
  # Bash would evaluate a subscript in the name.
  [[ "$variable" =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]] || refuse "key-variable is not a name."
  [[ -z "${!variable:-}" ]] || return 0
  local cause="There is no key in $variable, so no case was run on a live model."
  [[ "$INPUT_REQUIRE_KEY" != true ]] || refuse "$cause"
  echo "::warning title=Live evals skipped::$cause"
  printf '## Skill evals: skipped\n\n%s\n' "$cause" >> "$GITHUB_STEP_SUMMARY"
  finish skipped 0
}

our_tables() { awk '/^\[/ { ours = /^\[+tool\.skill-eval/ } ours && NF'; }

settings_differ() {
  local top file
  git diff --quiet "$INPUT_BASE" -- ':(top,glob)**/skill-eval.toml' || return 0
  top="$(git rev-parse --show-toplevel)"
  while IFS= read -r -d '' file; do
    cmp -s <(git show "$INPUT_BASE:$file" 2> /dev/null | our_tables) \
      <(our_tables 2> /dev/null < "$top/$file") || return 0
  done < <(git diff -z --name-only --no-renames "$INPUT_BASE" -- ':(top,glob)**/pyproject.toml')
  return 1
}

# Settings can start a program and say where the key goes, so a pull request must not supply them.
use_settings_of_base() {
  local name folder settings
  git cat-file -e "$INPUT_BASE^{commit}" ||
    refuse "The base revision is not in this clone. Check out with fetch-depth: 0."
  if settings_differ; then
    echo "::warning title=Settings not tested::This run uses the settings of the base, which differ."
  fi
  settings="$(mktemp -d "$RUNNER_TEMP/skill-eval-settings.XXXXXX")"
  folder="$(git rev-parse --show-prefix)"
  while true; do
    for name in skill-eval.toml pyproject.toml; do
      git cat-file blob "$INPUT_BASE:$folder$name" > "$settings/$name" 2> /dev/null || continue
      if [[ $name == skill-eval.toml ]] || grep -q 'tool\.skill-eval' "$settings/$name"; then
        arguments+=("--config=$settings/$name")
        return
      fi
    done
    [[ -n "$folder" ]] || break
    folder="$(dirname "$folder")/"
    folder="${folder#./}"
  done
  : > "$settings/skill-eval.toml"
  arguments+=("--config=$settings/skill-eval.toml")
}

[[ "$INPUT_BASE" != -* ]] || refuse "base is not a revision."
for switch in "$INPUT_REQUIRE_KEY" "$INPUT_CHANGED_ONLY"; do
  [[ $switch == true || $switch == false ]] || refuse "require-key and changed-only take true or false."
done
if [[ -n "$INPUT_REPLAY" ]]; then
  arguments+=("--replay=$INPUT_REPLAY")
  [[ -z "$INPUT_BASE" ]] || arguments+=("--recordings-since=$INPUT_BASE")
elif [[ -n "$INPUT_BASE" ]]; then
  use_settings_of_base
fi
if [[ "$INPUT_CHANGED_ONLY" == true ]]; then
  [[ -n "$INPUT_BASE" ]] || refuse "changed-only needs base."
  arguments+=("--changed=$INPUT_BASE")
fi
if [[ -s "$INPUT_BASELINE" ]]; then
  arguments+=("--baseline=$INPUT_BASELINE")
elif [[ -n "$INPUT_BASELINE" ]]; then
  echo "::warning title=No baseline::The baseline is absent, so every case must pass."
fi
[[ -z "$INPUT_JUDGE" ]] || arguments+=("--judge=$INPUT_JUDGE")
add_lines "$INPUT_ARGS"
report="$(last_markdown)"
if [[ -z "$INPUT_REPLAY" ]]; then
  stop_without_a_key
  install_clients
fi
arguments+=(--)
add_lines "$INPUT_PATHS"

code=0
"$SKILL_EVAL" run "${arguments[@]}" || code=$?
if [[ $code == 0 ]]; then
  [[ -e "$report" ]] || finish skipped 0 # A dry run.
  [[ -z "$INPUT_REPLAY" ]] || ! grep -qi '^#.*nothing was evaluated' -- "$report" ||
    finish skipped 0
fi
case $code in
  0) finish passed 0 ;;
  1) finish failed 1 ;;
  2) finish broken 2 ;;
  *) finish incomplete $code ;;
esac
