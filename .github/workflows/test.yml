name: Test

on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: Tests, lints, a wheel and a short fuzz
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: failing-inputs
          path: fuzz/artifacts
          if-no-files-found: ignore

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: cargo test
      - run: python -m pip install "pip>=25.1"
      - run: python -m pip install --group test .
      - run: python -m pytest tests/python
