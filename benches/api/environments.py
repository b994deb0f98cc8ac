"""Steps per second of each environment, each in a process of its own."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import tilefall

from . import markdown, play
from .contenders import BATCHES, LOOPS, OURS, PEERS, Result
from .loops import puyo, twenty48
from .naive import Naive

ONE_THREAD_OFFLINE = {
    "JAX_PLATFORMS": "cpu",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    "OMP_NUM_THREADS": "1",
    "HF_HUB_OFFLINE": "1",
}
TIMEOUT_SECONDS = 600
# An audit sees some 60 games, so its figures vary by about 5%.
TOLERANCE = 0.2


class ContenderError(Exception):
    """Why an environment has no figures."""


def report(naive: Naive, peers: Path | None) -> tuple[str, dict[str, list[float]]]:
    """Return the table with its notes, and each contender's steps per second."""
    naive_rates = [f"{markdown.amount(_replay(naive, g))} for {g}" for g in ("2048", "Puyo")]
    notes = [f"The reference, inside Rust, makes {' and '.join(naive_rates)}."]
    _check_2048_loop("default")
    _check_2048_loop("onehot")
    _check_puyo_loop()
    results = {name: _run(name, sys.executable) for name in OURS | LOOPS}
    for name, contender in PEERS.items():
        python = peers and peers / contender.packages[0] / "bin" / "python"
        try:
            result = _run(name, python if python and python.exists() else sys.executable)
            _audit(result, results["tilefall 2048"])
        except ContenderError as error:
            notes.append(f"Skipped {name}: {error}.")
        else:
            results[name] = result
    if versions := sorted({version for result in results.values() for version in result.versions}):
        notes.append(f"The peers play 2048: {', '.join(versions)}.")

    curves = {name: result.rates for name, result in results.items()}
    rows = [
        [name, *map(markdown.amount, rates), *[""] * (len(BATCHES) - len(rates))]
        for name, rates in curves.items()
    ]
    table = markdown.table(["Steps per second, by batch size", *map("{:,}".format, BATCHES)], rows)
    return "\n".join([table, "", *notes]), curves


def _replay(naive: Naive, game: str, count: int = 32, turns: int = 256) -> float:
    """Check our games against the reference's, and return the reference's steps per second."""
    envs = gymnasium.make_vec(f"tilefall:tilefall/{game}-v0", count)
    rng, actions, rewards = np.random.default_rng(0), [], []
    observation, info = envs.reset(seed=0)
    for _ in range(turns):
        actions.append(play.choose(info["action_mask"], rng))
        observation, reward, _, _, info = envs.step(actions[-1])
        rewards.append(reward)
    answer = naive.run(game, [count], actions)
    boards = observation["field"] if game == "Puyo" else observation
    answer.check(f"tilefall {game}", [boards, rewards])
    return count * turns / answer.seconds


def _check_2048_loop(observation: str, count: int = 32, turns: int = 256) -> None:
    """It draws its tiles as we do, so its games must be ours."""
    envs = gymnasium.make_vec("tilefall:tilefall/2048-v0", count, observation=observation)
    loop = twenty48.Games(count, onehot=observation == "onehot")
    loop.step(np.zeros(count, np.intp))
    rng = np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    for _ in range(turns):
        actions = play.choose(info["action_mask"], rng)
        *ours, _, info = envs.step(actions)
        *theirs, _, their_info = loop.step(actions)
        _same("numba 2048", [*theirs, their_info["action_mask"]], [*ours, info["action_mask"]])


def _check_puyo_loop(count: int = 256, turns: int = 256) -> None:
    """It deals its own pairs, so each placement is checked by itself."""
    loop = puyo.Games(count)
    rng = np.random.default_rng(0)
    seen, _, over, _, info = loop.step(np.zeros(count, np.intp))
    for _ in range(turns):
        actions = play.choose(info["action_mask"], rng)
        playing = ~over
        placed = tilefall.puyo.place(seen["field"], seen["pairs"][:, 0], actions)
        seen, rewards, over, _, info = loop.step(actions)
        theirs = [seen["field"], rewards, info["action_mask"], over]
        ours = [placed.field, placed.score, placed.mask, ~placed.mask.any(-1)]
        _same("numba Puyo", [each[playing] for each in theirs], [each[playing] for each in ours])


def _same(who: str, theirs: list[NDArray[Any]], ours: list[NDArray[Any]]) -> None:
    if not all(map(np.array_equal, theirs, ours)):
        raise SystemExit(f"{who} differs from tilefall")


def _run(name: str, python: str | Path) -> Result:
    command = [python, "-m", f"{__package__}.contenders", name]
    try:
        done = subprocess.run(
            command,
            env=os.environ | ONE_THREAD_OFFLINE,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ContenderError(error) from None
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise ContenderError(last_line or f"exit status {done.returncode}")
    return Result(*json.loads(done.stdout.splitlines()[-1]))


def _audit(peer: Result, ours: Result) -> None:
    """Peers draw their own tiles, so their games can match ours only on average."""
    for figure in ("points_per_step", "games_per_step"):
        got, expected = getattr(peer, figure), getattr(ours, figure)
        if not math.isclose(got, expected, rel_tol=TOLERANCE):
            raise ContenderError(f"random play has {figure} {got:.3g}, and ours {expected:.3g}")
