"""Programs written against a release keep working, and what they stored opens whole."""

import inspect
import json
import pickle
import re

import numpy as np
import pytest
from playing import plain, play
from release import RECORDS, exports, interface, storable

import tilefall

every_release = pytest.mark.parametrize("record", sorted(RECORDS.iterdir()), ids=lambda p: p.name)


def still_serves(old, new):
    """Tell whether every use of the old form of a name means the same with the new."""
    if not isinstance(old, list):
        return old is None or old == new
    (old_positional, old_keywords), (positional, keywords) = old, new
    # A parameter that had to be given may gain a default.
    now = {*positional, *keywords, *(each.partition("=")[0] for each in positional + keywords)}
    required = {each for each in positional + keywords if "=" not in each and "*" not in each}
    return (
        len(positional) >= len(old_positional)
        and all(
            was in (each, each.partition("=")[0])
            for was, each in zip(old_positional, positional, strict=False)
        )
        and now.issuperset(old_keywords)
        and required <= {*old_positional, *old_keywords}
    )


@pytest.mark.parametrize(
    ("new", "serves"),
    [
        ([["a", "b=1"], ["c=2"]], True),
        ([["a=0", "b=1", "c=2"], ["d=3", "**more"]], True),
        ([["b=1", "a"], ["c=2"]], False),
        ([["a"], ["b=1", "c=2"]], False),
        ([["a", "b=0"], ["c=2"]], False),
        ([["a", "b=1"], ["c=3"]], False),
        ([["a", "b=1"], []], False),
        ([["a", "b=1"], ["c=2", "d"]], False),
    ],
)
def test_the_check_knows_a_break(new, serves):
    assert still_serves([["a", "b=1"], ["c=2"]], new) == serves


@every_release
def test_every_name_argument_and_flag_still_serves(record):
    released, now = json.loads((record / "interface.json").read_text()), interface()
    assert released.keys() - now.keys() == set()
    assert [name for name, old in released.items() if not still_serves(old, now[name])] == []


def contents(thing):
    """All that a user can get out of a thing."""
    if callable(thing):
        return thing
    if hasattr(thing, "unwrapped"):
        env = thing.unwrapped
        return [env.spec.kwargs, env.observation_space, env.render(), plain(play(env, 40))]
    if isinstance(thing, tilefall.Trace):
        return plain([thing.start, thing.vanished, thing.boards, thing.scores, thing._repr_html_()])
    if isinstance(thing, tilefall.Replay):
        # Its captions are stored, and so they keep the wording of their day.
        return re.sub(r", sends \d+ garbage", "", thing._repr_html_())
    if isinstance(thing, tuple):
        return plain([*thing, str(thing)])
    return [str(thing), thing.svg() if hasattr(thing, "svg") else vars(thing)]


@every_release
@pytest.mark.skipif(np.__version__.startswith("1."), reason="the pickles hold arrays of NumPy 2")
def test_every_pickle_opens_whole(record):
    fresh = storable()
    for name, stored in pickle.loads((record / "pickles.pickle").read_bytes()).items():
        opened = pickle.loads(stored)
        assert type(opened) is type(fresh[name]), name
        assert contents(opened) == contents(fresh[name]), name


def test_a_class_pickles_under_its_public_name():
    classes = {name: thing for name, thing in exports().items() if inspect.isclass(thing)}
    assert [f"{kind.__module__}.{kind.__qualname__}" for kind in classes.values()] == list(classes)
