#!/usr/bin/env bash
# Runs these tests against an API server of their own. PYTHON names an interpreter that has toolspan and pytest.
set -euo pipefail
cd "$(dirname "$0")"

source ./programs.sh
provide "$PWD/../team/.programs" "valkey-server valkey-cli" valkey-server
exec "$PYTHON" -m pytest -q . "$@"
