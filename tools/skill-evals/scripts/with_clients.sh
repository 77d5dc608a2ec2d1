#!/usr/bin/env bash
# Installs the agent clients outside the checkout, and runs the project's Python beside them with
# nothing but loopback, an empty environment and an empty home. Arguments go to Python.
#
# CLIENTS=latest takes their newest versions. CLIENTS_DIR is where they are kept.
set -euo pipefail
cd "$(dirname "$0")/../../.."

packages=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5)
if [[ ${CLIENTS:-pinned} == latest ]]; then
  packages=("${packages[@]/%@[0-9]*/@latest}")
fi
folder=${CLIENTS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/skill-eval/clients-${CLIENTS:-pinned}}

for program in npm bwrap rg unshare ip; do
  if ! command -v "$program" > /dev/null; then
    echo "This needs $program. On Debian: apt-get install npm bubblewrap ripgrep iproute2" >&2
    exit 2
  fi
done

# No install script is run, so the binaries are linked by hand.
npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --silent "${packages[@]}"
case $(uname -m) in aarch64) system=linux-arm64 ;; *) system=linux-x64 ;; esac
modules=$folder/node_modules
mkdir -p "$folder/bin" "$folder/node"
ln -sf "$(command -v node)" "$folder/node/" # For the test of npm's own launcher.
ln -sf "$modules/@anthropic-ai/claude-code-$system/claude" \
  "$modules/@openai/codex-$system"/vendor/*/bin/codex \
  "$modules/opencode-$system/bin/opencode" "$folder/bin/"

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
as_root=()
[[ $(id -u) == 0 ]] || as_root=(--map-root-user)
# shellcheck disable=SC2016  # The inner shell expands it.
unshare --net "${as_root[@]}" \
  env -i HOME="$home" LANG=C.UTF-8 PATH="$folder/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
  bash -c 'ip link set lo up && exec "$@"' - "$PWD/.venv/bin/python" "$@"
