"""Plant a seeded sample of small bugs, one at a time, and count those that the fuzz cases catch."""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
FILES = [f"--file=src/{folder}/**/*.rs" for folder in ("settle", "lanes", "slide", "games")]
RESULTS = ROOT / "target" / "mutants.out"

# What is left out: functions that only weigh costs or are compiled only for Python, ...
FUNCTIONS = re.compile(r"(nanos|bytes|capacity|task_size|one_by_one|prefetch|Puyo::land)$")
# ... the cost that a line reports, and | to ^, which is one operation where bits cannot overlap.
COSTS, OPERATORS = re.compile(r"poller\.tick\(|let nanos = "), re.compile(r"replace \|=? with \^")
GOAL = 0.95


def is_sampled(mutant: dict[str, Any]) -> bool:
    line = (
        (ROOT / mutant["file"]).read_text("utf-8").splitlines()[mutant["span"]["start"]["line"] - 1]
    )
    function = (mutant["function"] or {}).get("function_name", "")
    weighs = mutant["genre"] == "BinaryOperator" and COSTS.search(line)
    return not (weighs or FUNCTIONS.search(function) or OPERATORS.search(mutant["name"]))


def cargo_mutants(*arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
    command = ["cargo", "mutants", *FILES, *arguments]
    return subprocess.run(command, cwd=ROOT, text=True, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=48, help="mutants in all shards together")
    parser.add_argument("--shard", default="0/1", help="K/N runs part K of N, counted from 0")
    options = parser.parse_args()
    shard, shards = map(int, options.shard.split("/"))

    listed = cargo_mutants("--list", "--json", stdout=subprocess.PIPE, check=True).stdout
    mutants = json.loads(listed)
    names = sorted(mutant["name"] for mutant in mutants if is_sampled(mutant))
    random.Random(options.seed).shuffle(names)
    sample = names[: options.count][shard::shards]

    # `--re` lets through every mutant that deletes a field, so `--iterate` skips the others.
    shutil.rmtree(RESULTS, ignore_errors=True)
    RESULTS.mkdir(parents=True)
    others = [mutant["name"] for mutant in mutants if mutant["name"] not in sample]
    (RESULTS / "previously_caught.txt").write_text("\n".join(others), "utf-8")
    judge = ["--cargo-arg=--test=differential", "--gitignore=true", "--timeout-multiplier=5"]
    # 2 and 3 say that a mutant survived or hung. Anything else means that the run itself failed.
    status = cargo_mutants("--iterate", *judge, f"--output={RESULTS.parent}").returncode
    if status not in (0, 2, 3):
        sys.exit(status)

    caught, hung, survived = (
        (RESULTS / f"{kind}.txt").read_text("utf-8").splitlines()
        for kind in ("caught", "timeout", "missed")
    )
    viable = len(caught) + len(hung) + len(survived)
    for verdict, names in {"Hung": hung, "Survived": survived}.items():
        for name in names:
            print(f"{verdict}: {name}")
    print(f"Caught {viable - len(survived)} of {viable} viable mutants, {len(hung)} as hangs.")
    sys.exit(len(survived) > (1 - GOAL) * viable)


if __name__ == "__main__":
    main()
