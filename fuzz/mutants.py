"""Plant a seeded sample of small bugs, one at a time, and count those that the fuzz cases catch."""

import argparse
import json
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
FILES = [f"--file=src/{folder}/**/*.rs" for folder in ("settle", "slide", "games")]
RESULTS = ROOT / "target" / "mutants.out"

# No comparison of results can see a change to these: they decide only how long a call takes.
COSTS = re.compile(r"nanos|_bytes|capacity|task_size|one_by_one|prefetch|\btick\(|\bTASK")
# Bits are mostly joined where they cannot overlap, and there | and ^ are one operation.
EQUIVALENT = re.compile(r"replace \|=? with \^")
# These are compiled only for the Python package.
PYTHON_ONLY = re.compile(r"Puyo::land\b|Layout>?::observed")


def can_show(mutant: dict[str, Any]) -> bool:
    lines = (ROOT / mutant["file"]).read_text("utf-8").splitlines()
    place = f"{mutant['name']} {lines[mutant['span']['start']['line'] - 1]}"
    return not any(kind.search(place) for kind in (COSTS, EQUIVALENT, PYTHON_ONLY))


def cargo_mutants(*arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
    command = ["cargo", "mutants", *FILES, *arguments]
    return subprocess.run(command, cwd=ROOT, text=True, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=52, help="mutants in all shards together")
    parser.add_argument("--shard", default="0/1", help="K/N runs part K of N, counted from 0")
    options = parser.parse_args()
    shard, shards = map(int, options.shard.split("/"))

    listed = cargo_mutants("--list", "--json", stdout=subprocess.PIPE, check=True).stdout
    names = sorted(mutant["name"] for mutant in json.loads(listed) if can_show(mutant))
    random.Random(options.seed).shuffle(names)
    sample = names[: options.count][shard::shards]
    chosen = [f"--re=^{re.escape(name)}$" for name in sample]
    judge = ["--cargo-arg=--test=differential", "--gitignore=true", "--timeout-multiplier=3"]
    RESULTS.parent.mkdir(exist_ok=True)
    # 2 and 3 say that a mutant survived or hung. Anything else means that the run itself failed.
    status = cargo_mutants(*chosen, *judge, f"--output={RESULTS.parent}").returncode
    if status not in (0, 2, 3):
        sys.exit(status)

    # cargo-mutants also runs the few that delete a field, whatever it is asked. They do not count.
    caught, hung, survived = (
        [
            name
            for name in (RESULTS / f"{kind}.txt").read_text("utf-8").splitlines()
            if name in sample
        ]
        for kind in ("caught", "timeout", "missed")
    )
    viable = len(caught) + len(hung) + len(survived)
    print(f"Caught {viable - len(survived)} of {viable} viable mutants, {len(hung)} as hangs.")
    for name in survived:
        print("Survived:", name)


if __name__ == "__main__":
    main()
