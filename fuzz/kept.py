"""The inputs that are kept in git: a file for each target, and a line of hex for each input.

A line with a comment after its hex once showed a fault, and stays. The others can be chosen anew.
"""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

FUZZ = Path(__file__).parent
# These take a hundred times as long as the others, which reach the same code.
MOST = {"large": 30}
VARIATIONS = 1000


def unpack(_run: list[str], target: str) -> None:
    """Copy the kept inputs into the corpus that the fuzzer starts from."""
    corpus = FUZZ / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(_inputs(target)):
        (corpus / f"kept-{number}").write_bytes(data)


def vary(run: list[str], target: str) -> None:
    """Run a target on mutations of its kept inputs, the same ones every time.

    A guided run does not repeat, even from one seed: coverage depends on how threads interleave.
    """
    rng = random.Random(1)
    kept = _inputs(target)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(VARIATIONS):
            data = bytearray(rng.choice(kept) + rng.randbytes(8))
            for _ in range(rng.randint(1, 8)):
                data[rng.randrange(len(data))] = rng.randrange(256)
            Path(folder, str(number)).write_bytes(data)
        subprocess.run([*run, target, folder, "--", "-runs=0", "-timeout=120"], check=True)


def choose(run: list[str], target: str) -> None:
    """Keep the few inputs of the corpus that reach all the code that it reaches."""
    lines = [line for line in _file(target).read_text().splitlines() if "#" in line]
    with tempfile.TemporaryDirectory() as few:
        folders, cover = [few, str(FUZZ / "corpus" / target)], "-set_cover_merge=1"
        subprocess.run([*run, target, *folders, "--", cover, "-use_counters=0"], check=True)
        chosen = sorted(Path(few).iterdir())[: MOST.get(target)]  # Their names are hashes.
        lines += sorted(path.read_bytes().hex() for path in chosen)
    _file(target).write_text("".join(f"{line}\n" for line in lines))


def add(run: list[str], failure: str) -> None:
    """Shrink a failing input from fuzz/artifacts, and make it a regression test."""
    path, target = Path(failure), Path(failure).parent.name
    replay = subprocess.run([*run, target, failure], stderr=subprocess.PIPE, text=True)
    if "ERROR: libFuzzer" not in replay.stderr:
        raise SystemExit(f"{replay.stderr}\n{failure} shows no fault, so it was not kept")
    with tempfile.TemporaryDirectory() as folder:
        (small := Path(folder, "small")).write_bytes(path.read_bytes())
        shrink = ["-minimize_crash=1", "-max_total_time=10", f"-exact_artifact_path={small}"]
        subprocess.run([*run, target, failure, "--", *shrink], capture_output=True)
        line = f"{small.read_bytes().hex()} # {path.name}"
    _file(target).write_text(f"{line}\n{_file(target).read_text()}")
    print(f"Kept {line}\nUntil that is mended, this fails: cargo test --test differential {target}")


def _inputs(target: str) -> list[bytes]:
    lines = _file(target).read_text().splitlines()
    return [bytes.fromhex(line.partition("#")[0]) for line in lines]


def _file(target: str) -> Path:
    return FUZZ / "kept" / f"{target}.hex"


if __name__ == "__main__":
    actions = {action.__name__: action for action in (unpack, vary, choose, add)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("subject", help="a target, or for add a failing input")
    parser.add_argument("run", nargs=argparse.REMAINDER, help="the command that runs a target")
    options = parser.parse_args()
    actions[options.action](options.run, options.subject)
