"""What a release promises: its interface, and one of everything that a user can store.

To record a new release, run this file with its wheel installed, and name its commit.
"""

import importlib
import inspect
import json
import pickle
import runpy
import sys
from pathlib import Path
from unittest import mock

import click
import gymnasium
import numpy as np
import pytest
from playing import GAME_2048, PUYO, play

import tilefall
from tilefall import _cli, players, puyo

RECORDS = Path(__file__).parent / "releases"
MODULES = ["tilefall", "tilefall.envs", "tilefall.players", "tilefall.puyo", "tilefall.testing"]
PROTOCOLS = {"__getitem__", "__len__"}


def exports():
    """Map each public name to what it names."""
    modules = map(importlib.import_module, MODULES)
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def sb3_adapter():
    """Load the adapter on a stand-in for its library, which would bring torch."""
    library, name = mock.MagicMock(), "stable_baselines3.common"
    library.vec_env.VecEnv = object
    with mock.patch.dict(sys.modules, {name: library, f"{name}.vec_env.base_vec_env": library}):
        return runpy.run_module("tilefall.sb3", run_name="tilefall.sb3")["VecEnv"]


def interface():
    """Map each name to its parameters, to its value, or to None if it need only exist."""
    unnamed = {"Picture": type(tilefall.show([[1]])), "Game": type(puyo.parse_moves(LINK))}
    facts = {}
    for name, thing in (exports() | {"tilefall.sb3.VecEnv": sb3_adapter()} | unnamed).items():
        facts[name] = describe(thing) if name not in unnamed else None
        if inspect.isclass(thing):
            facts |= {f"{name}.{key}": fact for key, fact in members(thing)}
    commands = _cli.tilefall.commands
    return facts | {f"$ tilefall {name}": flags(command) for name, command in commands.items()}


def members(kind):
    """Describe what a class has of its own, and not from Python or Gymnasium."""
    for base in reversed(kind.__mro__):
        for key, member in vars(base).items() if base.__module__.startswith("tilefall") else ():
            if key == "_fields":
                yield key, " ".join(member)
            elif key in PROTOCOLS or not key.startswith("_"):
                yield key, describe(member)


def describe(thing):
    if inspect.isfunction(thing) or inspect.isclass(thing):
        signature = inspect.signature(thing)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        positional = [str(each) for each in bare if each.kind < each.KEYWORD_ONLY]
        return [positional, list(map(str, bare[len(positional) :]))]
    return thing if isinstance(thing, int) else None


def flags(command):
    """Describe a command as a function: its arguments, then each spelling of each flag."""
    arguments, options = [], []
    for parameter in command.params:
        default = parameter.default if type(parameter.default) in (int, str) else None
        if isinstance(parameter, click.Argument):
            arguments.append(parameter.name + "=None" * (not parameter.required))
        else:
            choices = getattr(parameter.type, "choices", [])
            suffix = "" if parameter.required else f"={default}"
            options += [flag + suffix for flag in parameter.opts]
            options += [f"{parameter.opts[0]}={choice}" for choice in choices]
    return [arguments, options]


BOARD = [[3, 0, 2, 0], [1, 1, 4, 1], [2, 1, 2, 2], [3, 3, 2, 4]]
TILES = [[2, 2, 0], [4, 0, 65536]]
LINK = "puyop.com/s/g009u0_1kkq"
FIELD = puyo.parse(".G....\nRR#...\nRGGG..")
EPISODES = {
    "observation": "onehot",
    "observation_key": "seen",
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
    },
    PUYO: {"colours": 6, "k": 3, "reward": "chains"},
}


def midgame(make, env_id, **more):
    """An environment that was given every option."""
    env = make(env_id, **EPISODES, **RULES[env_id], **more)
    env.reset(seed=11)
    play(env.unwrapped, 3)
    return env


def storable():
    """Make one of each kind of thing that pickles. Each call makes the same."""
    replay = tilefall.Replay([puyo.trace(FIELD, [[1, 3], [2, 2]], 0)], fps=3)
    replay.add(puyo.resolve(FIELD), "the end")
    with pytest.raises(ValueError, match="line 2") as refusal:
        tilefall.parse("12\n1x")
    things = {
        "Settled": tilefall.settle([BOARD] * 2, 3),
        "Moved": tilefall.move(TILES, "right"),
        "Outcomes": tilefall.spawn_outcomes(TILES),
        "Chain": puyo.resolve(FIELD),
        "Placements": puyo.afterstates(FIELD, [1, 2]),
        "Game": puyo.parse_moves(LINK),
        "Choice": players.expectimax(TILES, depth=1),
        "Evaluation": tilefall.evaluate("random", "puyo", games=3)._replace(seconds=0.5),
        "Trace": tilefall.trace(BOARD, 3, garbage=4, hidden_rows=1),
        "Trace of Puyo": puyo.trace(FIELD, [[1, 3], [2, 2]], 0),
        "Picture": tilefall.show(np.array([TILES] * 9), caption="nine"),
        "Replay": replay,
        "ParseError": refusal.value,
    }
    for env_id in RULES:
        things[env_id] = midgame(gymnasium.make, env_id)
        things[f"{env_id} batch"] = midgame(
            gymnasium.make_vec, env_id, num_envs=3, autoreset_mode="SameStep"
        )
    # A function pickles as its name, inside a `partial` or a saved experiment.
    return things | {name: thing for name, thing in exports().items() if callable(thing)}


def record(commit):
    folder = RECORDS / commit
    folder.mkdir(parents=True)
    lines = (f"  {json.dumps(name)}: {json.dumps(fact)}" for name, fact in interface().items())
    (folder / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    pickles = {name: pickle.dumps(thing, protocol=4) for name, thing in storable().items()}
    (folder / "pickles.pickle").write_bytes(pickle.dumps(pickles, protocol=4))


if __name__ == "__main__":
    record(*sys.argv[1:])
