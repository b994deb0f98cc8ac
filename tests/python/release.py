"""One of everything that a user can store, and what each holds.

To record a release, run this file with its wheel installed, and name its commit.
"""

import hashlib
import json
import pickle
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from playing import GAME_2048, PUYO, VERSUS, play

import tilefall
from tilefall import players, puyo

RECORDS = Path(__file__).parent / "releases"

BOARD = [[3, 0, 2, 0], [1, 1, 4, 1], [2, 1, 2, 2], [3, 3, 2, 4]]
TILES = [[2, 2, 0], [4, 0, 65536]]
LINK = "puyop.com/s/g009u0_1kkq"
FIELD = puyo.parse(".G....\nRR#...\nRGGG..")
EPISODES = {
    "observation": "onehot",
    "observation_key": "seen",
    "mask_key": "legal",
    "illegal_action": "end",
    "illegal_penalty": 0.5,
    "max_illegal_actions": 3,
    "max_episode_steps": 30,
    "render_mode": "ansi",
    "threads": 1,
    "rows": 5,
    "columns": 3,
}
RULES = {
    GAME_2048: {
        "rules": "console",
        "four_probability": 0.25,
        "spawn_on_noop": False,
        "win_tile": 64,
        "lose_when_full": False,
        "chain_merges": True,
    },
    PUYO: {"colours": 6, "k": 3, "reward": "chains"},
    VERSUS: {"colours": 3, "k": 3, "link_steps": 3, "opponent": "random"},
}


def midgame(env, turns):
    env.reset(seed=11)
    play(env.unwrapped, turns)
    return env


def environments():
    """Each game with every option given, and standard versus games with garbage on its way."""
    envs = {}
    for env_id, rules in RULES.items():
        options = EPISODES | rules
        envs[env_id] = midgame(gymnasium.make(env_id, **options), 3)
        batch = gymnasium.make_vec(env_id, 3, autoreset_mode="SameStep", **options)
        envs[f"{env_id} batch"] = midgame(batch, 3)
    for opponent in ("self", "greedy", "beam"):
        envs[f"versus {opponent}"] = midgame(gymnasium.make_vec(VERSUS, 4, opponent=opponent), 25)
    return envs


def results():
    return {
        "Settled": tilefall.settle([BOARD] * 2, 3),
        "Groups": tilefall.groups(BOARD),
        "Moved": tilefall.move(TILES, "right"),
        "Afterstates": tilefall.afterstates(TILES),
        "Outcomes": tilefall.spawn_outcomes(TILES),
        "Stepped": tilefall.step(TILES, "left", seed=1),
        "Playouts": tilefall.playouts(TILES, 5, seed=1),
        "Symmetries": tilefall.symmetries(TILES),
        "Puzzle": tilefall.Puzzle(np.array(BOARD), 3),
        "Chain": puyo.resolve(FIELD),
        "Placed": puyo.place(FIELD, "RG", [0, 13]),
        "Placements": puyo.afterstates(FIELD, [1, 2]),
        "Game": puyo.parse_moves(LINK),
        "Choice": players.expectimax(TILES, depth=1),
        "Evaluation": tilefall.evaluate("random", "puyo", games=3),
        "Match": tilefall.evaluate("greedy", opponent="random", games=2, rows=8, k=3),
    }


def pictures(results):
    replay = tilefall.Replay([puyo.trace(FIELD, [[1, 3], [2, 2]], 0)], fps=3)
    replay.add(puyo.resolve(FIELD), "the end")
    return {
        "Trace": tilefall.trace(BOARD, 3, garbage=4, hidden_rows=1),
        "Trace of Puyo": puyo.trace(FIELD, [[1, 3], [2, 2]], 0),
        "Picture": tilefall.show(np.array([TILES] * 9), caption="nine"),
        "Picture of versus": tilefall.show(environments()["versus greedy"]),
        "Histogram": tilefall.show(results["Playouts"]),
        "Plot": tilefall.show(results["Curve"]),
        "Comparison": tilefall.show([results["Evaluation"]] * 2),
        "Replay": replay,
        "Replay of versus": results["Match"].replay(1),
    }


def storable():
    """Make one of each kind of thing that pickles."""
    network = players.NTuple([[0, 1, 2], [0, 3]], rows=2, columns=3)
    tuples = results() | {"Curve": network.train(3000, seed=1, threads=1, progress=False)}
    with pytest.raises(ValueError, match="line 2") as refusal:
        tilefall.parse("12\n1x")
    solution = tilefall.solve(2, 2)
    game = tilefall.evaluate("random", games=1, rows=2, columns=2).record(0)
    others = {
        "NTuple": network,
        "ParseError": refusal.value,
        "Solution": solution,
        "Endgames": tilefall.Endgames.build(width=1),
        "Record": game,
        "Review": tilefall.review(game, solution),
    }
    return tuples | pictures(tuples) | environments() | others


def contents(thing):
    """What a user can get out of a thing, as a digest for each part."""
    return {name: digest(part) for name, part in parts(thing).items()}


def parts(thing):
    if hasattr(thing, "unwrapped"):
        env = thing.unwrapped
        picture = tilefall.show(env).text()
        return {"options": env.spec.kwargs, "picture": picture, "future": future(env)}
    if isinstance(thing, players.NTuple):
        boards = np.arange(60).reshape(10, 2, 3) * 7 % 5
        return {"tuples": repr(thing), "values": thing.value(boards, exponents=True).round(1)}
    if isinstance(thing, tilefall.Match):
        return thing._asdict() | {"last frame": thing.replay(1)[-1].text()}
    if isinstance(thing, tuple):
        return thing._asdict()
    if isinstance(thing, tilefall.Trace):
        names = "start", "vanished", "boards", "scores"
        return {name: getattr(thing, name) for name in names} | {"frames": str(thing)}
    if isinstance(thing, tilefall.Replay):
        return {"frames": [frame.text() for frame in thing]}
    return {"text": str(thing)}


def future(env):
    return [[*step, info["action_mask"], info["score"]] for *step, info in play(env, 40)]


def digest(value):
    text = json.dumps(value, sort_keys=True, default=lambda array: array.tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def record(commit):
    folder = RECORDS / commit
    folder.mkdir(parents=True)
    things = storable()
    things["NTuple"].save(folder / "network.npz")
    states = {name: env.unwrapped.save_state() for name, env in environments().items()}
    (folder / "states.pickle").write_bytes(pickle.dumps(states, protocol=4))
    pickles = {name: pickle.dumps(thing, protocol=4) for name, thing in things.items()}
    (folder / "pickles.pickle").write_bytes(pickle.dumps(pickles, protocol=4))
    lines = [f'  "{name}": {json.dumps(contents(thing))}' for name, thing in things.items()]
    (folder / "contents.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(*sys.argv[1:])
