#!/usr/bin/env bash
# Runs these tests against an API server of their own. PYTHON names an interpreter that has toolspan[all] and pytest.
set -euo pipefail
cd "$(dirname "$0")"

PATH=$PWD/.programs/bin:$PATH
if ! hash etcd kubectl kube-apiserver 2> /dev/null; then
  if ! command -v micromamba > /dev/null; then
    echo "These tests need etcd, kubectl and kube-apiserver. Install them, or micromamba to fetch them." >&2
    exit 1
  fi
  micromamba create -qy -p "$PWD/.programs" --override-channels -c conda-forge \
    kubernetes-server kubernetes-client etcd
fi
exec "$PYTHON" -m pytest -q . "$@"
