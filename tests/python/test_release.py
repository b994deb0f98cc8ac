"""What users stored with a release opens whole."""

import inspect
import json
import os
import pickle

import numpy as np
import pytest
from boundary import in_new_process
from release import RECORDS, contents, environments, storable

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


@pytest.mark.skipif(np.__version__.startswith("1."), reason="the pickles hold arrays of NumPy 2")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="each pickle gets a forked process")
@pytest.mark.parametrize("release", ["b2ff282", "1ec53fe"])
def test_a_pickle_opens_before_tilefall_is_imported(release):
    script = f"""
        import os, pathlib, pickle, numpy
        path = pathlib.Path({str(RECORDS / release / "pickles.pickle")!r})
        for name, data in pickle.loads(path.read_bytes()).items():
            if os.fork() == 0:
                pickle.loads(data)
                os._exit(0)
            print(os.wait()[1], flush=True)
    """
    assert set(in_new_process(script, prelude="").split()) == {"0"}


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


MODULES = [tilefall, tilefall.envs, tilefall.players, tilefall.puyo]
EXPORTS = {(module, name): getattr(module, name) for module in MODULES for name in module.__all__}


def test_a_pickle_holds_the_public_name_of_its_class():
    names = {export: f"{module.__name__}:{name}" for (module, name), export in EXPORTS.items()}
    things = [getattr(thing, "unwrapped", thing) for thing in storable().values()]
    exported = [thing for thing in things if type(thing) in names]
    assert len(exported) > 20
    for thing in exported:
        assert names[type(thing)].encode() in pickle.dumps(thing)


def test_the_source_of_every_export_can_be_found():
    for (_, name), export in EXPORTS.items():
        if callable(export):
            keyword = "class" if inspect.isclass(export) else "def"
            assert f"{keyword} {name}" in inspect.getsource(export)
