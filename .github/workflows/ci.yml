name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The sandbox's tests make cgroups and change user, which takes root.
      - name: Run CI
        run: |
          sudo git config --system --add safe.directory '*'
          sudo env "PATH=$PATH" bash .ci/run

  # Entrants use these systems, which have no sandbox.
  entrant:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # On Windows a virtual environment's Python is a launcher, so the tests should run in one.
      - name: Install and test
        shell: bash
        env:
          BIN: ${{ runner.os == 'Windows' && '.venv/Scripts' || '.venv/bin' }}
        run: |
          python -m venv .venv
          "$BIN/python" -m pip install ".[contest]" pytest
          "$BIN/python" -m pytest --no-skips tests/platforms
