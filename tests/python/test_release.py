"""What users stored with a release opens whole."""

import inspect
import json
import pickle

import numpy as np
import pytest
from release import RECORDS, contents, environments

import tilefall


def recorded(folder):
    return json.loads((folder / "contents.json").read_text())


def stored(file_name):
    """Make a case of each entry of that file, in each release that has the file."""
    return [
        pytest.param(data, name, recorded(path.parent)[name], id=f"{path.parent.name}-{name}")
        for path in sorted(RECORDS.glob(f"*/{file_name}"))
        for name, data in pickle.loads(path.read_bytes()).items()
    ]


@pytest.mark.skipif(np.__version__.startswith("1."), reason="the pickles hold arrays of NumPy 2")
@pytest.mark.parametrize(("data", "name", "expected"), stored("pickles.pickle"))
def test_a_pickle_opens_whole_and_can_be_stored_again(data, name, expected):
    opened = pickle.loads(data)
    again = pickle.loads(pickle.dumps(opened))
    for thing in opened, again:
        assert str(thing)
        if hasattr(thing, "svg"):
            assert thing.svg().startswith("<svg")
        # A later release may add parts.
        assert contents(thing).items() >= expected.items()


@pytest.mark.parametrize(("state", "name", "expected"), stored("states.pickle"))
def test_a_saved_state_plays_on(state, name, expected):
    env = environments()[name]
    env.reset(seed=0)
    env.unwrapped.restore_state(state, same_future=True)
    assert contents(env) == expected


@pytest.mark.parametrize("name", environments())
def test_a_seed_gives_the_released_games(name):
    assert contents(environments()[name]) == recorded(RECORDS / "1ec53fe")[name]


@pytest.mark.parametrize("path", sorted(RECORDS.glob("*/network.npz")), ids=lambda p: p.parent.name)
def test_a_networks_file_opens_whole(path):
    assert contents(tilefall.players.NTuple.load(path)) == recorded(path.parent)["NTuple"]


@pytest.mark.parametrize("module", [tilefall, tilefall.envs, tilefall.players, tilefall.puyo])
def test_a_class_pickles_under_its_public_name(module):
    for name in module.__all__:
        if inspect.isclass(kind := getattr(module, name)):
            assert (kind.__module__, kind.__qualname__) == (module.__name__, name)
