name: Mutants

on:
  schedule:
    - cron: "43 2 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  mutants:
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Judge a new sample each week
        run: make mutants MUTANTS="--seed ${{ github.run_number }} --count 200 --shard ${{ matrix.shard }}/4"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: mutants-${{ matrix.shard }}
          path: target/mutants.out
