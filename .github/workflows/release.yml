# Builds every package, and keeps them as artifacts of the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: "1.95"

jobs:
  wheel:
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, manylinux: "2_28" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2_28" }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, manylinux: musllinux_1_2 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUST }}
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux || 'auto' }}
          args: --release --locked --out dist
      - name: Play an agent's turn with the wheel
        if: ${{ !endsWith(matrix.target, '-musl') }}
        working-directory: examples
        run: |
          python -m pip install ../dist/*.whl fastapi uvicorn
          python - <<'END'
          import subprocess, sys
          from demo import HERE, serving
          with serving(HERE / "sample_api.py") as spec:
              assert b"ok: {" in subprocess.check_output([sys.executable, "agent_turn.py", spec])
          END
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.target }}
          path: dist/*.whl
          if-no-files-found: error

  portable:
    name: sdist, npm tarball and crate
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - run: make test-install
        env:
          CHROMIUM: /usr/bin/google-chrome
      - uses: actions/upload-artifact@v6
        with:
          name: portable
          path: |
            dist/*.tar.gz
            dist/*.tgz
            dist/*.crate
          if-no-files-found: error
