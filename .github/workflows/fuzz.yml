name: Long fuzz

on:
  schedule:
    - cron: "17 3 * * 0,3"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - name: Carry on from the last run's corpus
        uses: actions/cache@v6
        with:
          path: fuzz/corpus
          key: corpus-${{ matrix.os }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.os }}-
      - run: make fuzz FUZZ_SECONDS=1800
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: failing-inputs-${{ matrix.os }}
          path: fuzz/artifacts
