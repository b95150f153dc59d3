#!/usr/bin/env bash
# Runs these tests on Node 22 or later. PYTHON names an interpreter that has FastAPI.
# The `toolspan` command is the one beside that, unless TOOLSPAN names another.
set -euo pipefail
cd "$(dirname "$0")"

if (($(node -p 'parseInt(process.versions.node)') < 22)); then
  if [[ ! -x .node/bin/node ]]; then
    if ! command -v micromamba > /dev/null; then
      echo "The conformance suite needs Node 22. Install it, or micromamba to fetch it." >&2
      exit 1
    fi
    micromamba create -qy -p "$PWD/.node" --override-channels -c conda-forge nodejs=22
  fi
  PATH=$PWD/.node/bin:$PATH
fi
# Both versions of Python's SDK are the package `mcp`, so the old one gets a folder of its own.
if [[ ! -d .programs/python-v1/mcp ]]; then
  "${PYTHON:-python3}" -m pip install -q --upgrade --target .programs/python-v1 mcp==1.30.0
fi
exec node --test ./*.test.mjs
