#!/usr/bin/env bash
# Plays whole tasks against Gitea and kube-apiserver. PYTHON names an interpreter that has toolspan, pytest and trustme.
set -euo pipefail
cd "$(dirname "$0")"

source ../kubernetes/programs.sh
provide "$PWD/.programs" gitea gitea
exec "$PYTHON" -m pytest -q -o pythonpath=tests/kubernetes . "$@"
