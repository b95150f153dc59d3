#!/usr/bin/env bash
# Runs actionlint, from the PATH or else from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/../.."

PATH=$PATH:$PWD/target/actionlint/bin
if ! command -v actionlint > /dev/null; then
  micromamba create -qy -p "$PWD/target/actionlint" --override-channels -c conda-forge actionlint shellcheck
fi
actionlint
