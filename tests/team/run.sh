#!/usr/bin/env bash
# Runs the named tests of a shared server, or all of them. PYTHON names an interpreter that has toolspan.
set -euo pipefail
cd "$(dirname "$0")"

source ../provide.sh
provide "$PWD/.programs" "valkey-server valkey-cli" valkey-server
provide "$PWD/../real/.programs" gitea gitea
if (($# == 0)); then
  set -- ./*.test.mjs
fi
exec node --test "$@"
