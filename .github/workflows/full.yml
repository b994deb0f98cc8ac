name: Full

on:
  schedule:
    - cron: "31 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  full:
    name: Other CPUs, other versions, the browser and the trainers
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - name: Let the RLlib test make its network namespace
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/full
