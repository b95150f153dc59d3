#!/usr/bin/env bash
# Runs tasks.py with Gitea on the PATH. PYTHON names an interpreter that has toolspan and trustme.
set -euo pipefail
cd "$(dirname "$0")/.."

source provide.sh
provide "$PWD/real/.programs" gitea gitea
PYTHONPATH=real:kubernetes exec "$PYTHON" bench/tasks.py
