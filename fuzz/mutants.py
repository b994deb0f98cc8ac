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
FOLDERS = ["settle", "lanes", "slide", "games", "players", "solver"]
FILES = [f"--file=src/{folder}/**/*.rs" for folder in FOLDERS]
RESULTS = ROOT / "target" / "mutants.out"

# Left out are functions that only weigh costs, or only fetch ahead.
FUNCTIONS = re.compile(r"(nanos|_bytes|capacity|task_size|growth|suit_lanes|^one_by_one|fetch)$")
# So are those that only the bindings call, since the fuzzer is built without them.
FOR_PYTHON = {("afterstates.rs", "Puyo::land"), ("single.rs", "step"), ("mod.rs", "Problem::bytes")}
# So is arithmetic on a line that reports a cost, sizes a task, reserves room or fetches ahead.
COSTS = re.compile(
    r"let (nanos|ahead) = |AHEAD|"
    r"(\.tick|\.each|\.task|one_by_one|reserve|reserve_exact|with_capacity|prefetch)\("
)
# So is | to ^, which is one operation where bits cannot overlap.
OPERATORS = re.compile(r"replace \|=? with \^")
GOAL = 0.95


def is_sampled(mutant: dict[str, Any]) -> bool:
    line = (
        (ROOT / mutant["file"]).read_text("utf-8").splitlines()[mutant["span"]["start"]["line"] - 1]
    )
    function = (mutant["function"] or {}).get("function_name", "")
    weighs = mutant["genre"] == "BinaryOperator" and COSTS.search(line)
    if (Path(mutant["file"]).name, function) in FOR_PYTHON:
        return False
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
    names = [mutant["name"] for mutant in mutants if is_sampled(mutant)]
    # Each name draws its own place, so a change to one file leaves the rest of the sample alone.
    names.sort(key=lambda name: random.Random(f"{options.seed} {name}").random())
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
