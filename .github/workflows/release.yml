name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # One wheel for the stable ABI serves every Python that has a GIL.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
        python: ["3.14", "3.14t"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install "pip>=25.1"
      - run: python -m pip install --group build --group test
      - name: Build, on Linux as `make dist` does
        run: >-
          maturin build --release --locked --out dist --interpreter python
          ${{ runner.os == 'Linux' && '--zig --compatibility manylinux2014' || '' }}
      - name: Test the wheel
        shell: bash
        run: |
          python -m pip install dist/*.whl
          python -m pytest tests/python
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.os }}-${{ matrix.python }}
          path: dist

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Refuse a tag that is not the crate's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: pipx run maturin sdist --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: dist-source
          path: dist

  # PyPI must list this workflow and environment as a trusted publisher. No token is stored.
  publish:
    if: github.event_name == 'push'
    needs: [wheel, sdist]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
