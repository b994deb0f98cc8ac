"""Every public call and command, on one item and on many, to show where one falls behind.

The tests check their answers. As a program, this times the calls on many items and prints JSON.
"""

import copy
import itertools
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

import tilefall
from tilefall import players, puyo, testing

from . import inputs, machine, markdown

SECONDS = 0.03

Calls = Iterator[tuple[str, Callable[[], object]]]
"""Each call with its name. It may depend on a temporary file, so it is timed before the next."""


def _batch(count: int) -> tuple[int, ...]:
    """One item has no batch axis."""
    return (count,) if count > 1 else ()


def _tiles(count: int) -> Calls:
    boards = inputs.random(0, 6, *_batch(count), 4, 4)
    directions = inputs.random(0, 3, count) if count > 1 else tilefall.LEFT
    rng = np.random.default_rng(0)
    network = players.NTuple("5x4")
    on_boards = partial(partial, exponents=True)
    yield "`move`", on_boards(tilefall.move, boards, directions)
    yield "`afterstates`", on_boards(tilefall.afterstates, boards)
    yield "`legal_moves`", on_boards(tilefall.legal_moves, boards)
    yield "`spawn`", on_boards(tilefall.spawn, boards, seed=rng)
    yield "`spawn_outcomes`", on_boards(tilefall.spawn_outcomes, boards)
    yield "`step`", on_boards(tilefall.step, boards, directions, seed=rng)
    yield "`playouts`, one game", on_boards(tilefall.playouts, boards, 1, seed=rng)
    yield "`symmetries`", partial(tilefall.symmetries, boards)
    yield "`expectimax`, depth 1", on_boards(players.expectimax, boards, depth=1)
    yield "`NTuple.value`", on_boards(network.value, boards)
    yield "`NTuple.update`", on_boards(network.update, boards, np.ones(_batch(count)))
    turns = np.broadcast_to(directions, _batch(count))
    after = tilefall.step(boards, turns, seed=0, exponents=True).board
    yield "`check_transitions`", on_boards(testing.check_transitions, boards, turns, after)

    solution = tilefall.solve(2, 2, progress=False)
    starts = tilefall.spawn(tilefall.spawn(np.zeros((*_batch(count), 2, 2)), seed=0), seed=1)
    yield "`Solution.choose`", partial(solution.choose, starts)


def _forms(count: int) -> Calls:
    boards = inputs.random(0, 6, *_batch(count), 4, 4)
    values = inputs.values(boards)
    move = partial(partial, tilefall.move, direction=tilefall.LEFT)
    yield "`move`, a transposed view", move(boards.swapaxes(-1, -2), exponents=True)
    yield "`move`, Fortran order", move(np.asfortranarray(boards), exponents=True)
    yield "`move`, a mirrored view", move(boards[..., ::-1], exponents=True)
    yield "`move`, int32", move(boards.astype(np.int32), exponents=True)
    yield "`move`, float32", move(boards.astype(np.float32), exponents=True)
    yield "`move`, int64 tile values", move(values)
    yield "`move`, float32 tile values", move(values.astype(np.float32))
    yield "`move`, lists of tile values", move(values.tolist())


def _fields(count: int) -> Calls:
    full = inputs.random(1, 4, *_batch(count), 13, 6)
    yield "`settle`, 13x6", partial(tilefall.settle, full)
    yield "`settle`, 13x6 in Fortran order", partial(tilefall.settle, np.asfortranarray(full))
    yield "`settle`, 13x6, k=6", partial(tilefall.settle, full, 6)
    yield "`fall`, 13x6", partial(tilefall.fall, full - 1)
    yield "`groups`, 13x6", partial(tilefall.groups, full)
    yield "`puyo.resolve`", partial(puyo.resolve, full)

    fields, pairs, actions = inputs.placements(count)
    if count == 1:
        fields, pairs, actions = fields[0], pairs[0], int(actions[0])
    yield "`puyo.legal_placements`", partial(puyo.legal_placements, fields)
    yield "`puyo.place`", partial(puyo.place, fields, pairs, actions)
    yield "`puyo.afterstates`", partial(puyo.afterstates, fields, pairs)
    yield "`greedy`", partial(players.greedy, fields, pairs)


def _environments(count: int) -> Calls:
    for game in "2048", "puyo", "versus":
        envs = tilefall.envs.VectorEnv(game, count)
        envs.reset(seed=0)
        yield f"`reset`, {game}", envs.reset
        turns = inputs.random(0, int(envs.single_action_space.n) - 1, 64, count)
        yield f"`step`, {game}", partial(_step, envs, itertools.cycle(turns))
    yield "`save_state`, versus", envs.save_state
    yield "`restore_state`, versus", partial(envs.restore_state, envs.save_state())
    yield "`deepcopy`, versus", partial(copy.deepcopy, envs)
    yield "`pickle`, versus, there and back", lambda: pickle.loads(pickle.dumps(envs))


def _step(envs: tilefall.envs.VectorEnv, turns: Iterator[NDArray[np.uint8]]) -> None:
    envs.step(next(turns))


def _evaluations(count: int) -> Calls:
    for game in "2048", "puyo", "versus":
        evaluate = partial(tilefall.evaluate, "random", game, games=count, progress=False)
        yield f"`evaluate`, a random game of {game}", evaluate


def _searches(count: int) -> Calls:
    boards = inputs.random(0, 6, count, 4, 4)
    yield "`expectimax`, depth 3", partial(players.expectimax, boards, depth=3, exponents=True)
    fields, pairs, _ = inputs.placements(count)
    yield "`beam`", partial(players.beam, fields, pairs[:, None], seed=0)


def _rows(count: int) -> Calls:
    """Work on one board, whose rows are the items."""
    board = inputs.random(1, 4, count, 10)
    yield "`trace`, a row of 10", partial(tilefall.trace, board)
    yield "`parse`, a row of 10", partial(tilefall.parse, _digits(board))
    yield "`show` as text, a row of 10", lambda: tilefall.show(board).text()
    yield "`show` as SVG, a row of 10", lambda: tilefall.show(board).svg()
    yield "`show` as pixels, a row of 10", lambda: tilefall.show(board).rgb()


def _singles() -> Calls:
    """The calls that take no batch."""
    fields, pairs, _ = inputs.placements(1)
    actions = puyo.legal_placements(fields).argmax(-1)
    link = puyo.to_url(fields[0], pairs, actions)
    yield "`puyo.trace`", partial(puyo.trace, fields[0], pairs[0], int(actions[0]))
    yield "`puyo.to_url`", partial(puyo.to_url, fields[0], pairs, actions)
    yield "`puyo.parse`", partial(puyo.parse, link)
    yield "`puyo.parse_moves`", partial(puyo.parse_moves, link)
    yield "`solve`, 2x3", partial(tilefall.solve, 2, 3, progress=False)

    network = players.NTuple("5x4")
    yield "`NTuple.train`, 10,000 moves", partial(network.train, 10_000, progress=False)
    record = tilefall.evaluate("random", games=1, progress=False).record(0)
    yield "`review`, a random game", partial(tilefall.review, record, network)
    yield "`Record.replay`, a random game", record.replay
    yield "`check_move`, 10 examples", partial(testing.check_move, tilefall.move, examples=10)
    yield "`check_settle`, 10 examples", partial(testing.check_settle, tilefall.settle, examples=10)


def _commands(folder: Path) -> Calls:
    def command(words: str) -> Callable[[], object]:
        line = [sys.executable, "-m", "tilefall", *words.split()]
        return partial(subprocess.check_output, line, cwd=folder, stderr=subprocess.STDOUT)

    for name, rows in ("small.txt", 100), ("large.txt", 60_000):
        (folder / name).write_text(f"{rows} 4\n{_digits(inputs.random(1, 4, rows, 10))}")
    (folder / "tiles.txt").write_text("2 2 4 0")
    (folder / "field.txt").write_text("RRRR..")
    yield "`tilefall settle`, 100 rows", command("settle small.txt")
    yield "`tilefall settle`, 60,000 rows", command("settle large.txt")
    yield "`tilefall settle`, 100 rows to a GIF", command("settle small.txt -o chain.gif")
    yield "`tilefall move`", command("move tiles.txt left")
    yield "`tilefall trace`", command("trace field.txt")
    yield "`tilefall evaluate`, 100 random games", command("evaluate random -o game.npz")
    yield "`tilefall solve`, 2x3", command("solve 2x3 -o solution.npz")
    yield "`tilefall train`, 10,000 moves", command("train --tuples 5x4 --moves 10000 -o net.npz")
    yield "`tilefall review`", command("review game.npz net.npz")


def _digits(board: NDArray[np.uint8]) -> str:
    return "\n".join("".join(map(str, row)) for row in board.tolist())


# Each group of calls, and how many items are many.
GROUPS: list[tuple[Callable[[int], Calls], int]] = [
    (_tiles, 4096),
    (_forms, 4096),
    (_fields, 4096),
    (_environments, 4096),
    (_evaluations, 1024),
    (_searches, 16),
    (_rows, 100),
]


def report() -> str:
    """Time every call, and return the tables."""
    one = {name: each for group, _ in GROUPS for name, each in _time(group(1)).items()}
    many = _time_many()
    with_avx2 = os.environ | {"TILEFALL_SIMD": "avx2"}
    avx2 = json.loads(subprocess.check_output([sys.executable, "-m", __name__], env=with_avx2))
    batched = []
    for name, (count, seconds) in many.items():
        figures = map(markdown.duration, [one[name], seconds, avx2[name][1]])
        batched.append([name, f"{count:,}", *figures])
    heading = ["Call", "Many", "One", "Each of many", "With AVX2"]

    with TemporaryDirectory() as folder:
        others = _time(_singles()) | _time(_commands(Path(folder)))
    rows = [[name, markdown.duration(seconds)] for name, seconds in others.items()]
    return f"{markdown.table(heading, batched)}\n\n{markdown.table(['Call', 'Time'], rows)}"


def _time_many() -> dict[str, tuple[int, float]]:
    """Return the number of items in each call, and its seconds for each."""
    return {
        name: (count, seconds / count)
        for group, count in GROUPS
        for name, seconds in _time(group(count)).items()
    }


def _time(calls: Calls) -> dict[str, float]:
    return {name: machine.seconds(call, SECONDS) for name, call in calls}


if __name__ == "__main__":
    print(json.dumps(_time_many()))
