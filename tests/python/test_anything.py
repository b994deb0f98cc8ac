"""Whatever a function is given, it answers or raises an ordinary error: it never panics."""

import inspect
from functools import partial

import numpy as np
import pytest
from boundary import assert_same, every_call
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from numpy.testing import assert_array_equal
from untimed import untimed

import tilefall

patient = settings(untimed, suppress_health_check=list(HealthCheck))

# Taken from the modules, so that a new function cannot be forgotten. `load`, `read_puzzle`,
# `review` and `solve` take no array, and `play` waits for a person.
FUNCTIONS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in [tilefall, tilefall.puyo]
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
    and name not in {"backend", "load", "play", "read_puzzle", "review", "solve"}
}


def short_playouts(boards, *, seed=None, four_probability=0.1, exponents=False, threads=None):
    """Any other count or limit could ask for hours of work."""
    options = {"four_probability": four_probability, "exponents": exponents, "threads": threads}
    return tilefall.playouts(boards, 2, max_moves=3, seed=seed, **options)


FUNCTIONS["tilefall.playouts"] = short_playouts

shapes = npst.array_shapes(min_dims=0, max_dims=4, min_side=0) | st.sampled_from(
    [(2,), (13, 6), (0, 13, 6), (2, 13, 6), (1, 129)]
)
plausible = npst.arrays(st.sampled_from("Bqd"), shapes, elements=st.sampled_from([0, 2, 4]))
scalars = st.one_of(
    st.integers(-1, 5), st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=5)
)
anything = st.one_of(
    plausible,
    npst.arrays(npst.scalar_dtypes() | npst.array_dtypes(), shapes),
    npst.arrays(object, shapes, elements=scalars),
    st.recursive(scalars, st.lists, max_leaves=10),
)


@pytest.mark.filterwarnings("ignore")  # NumPy 1.23 warns where later versions raise.
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=list(FUNCTIONS))
@patient
@given(data=st.data())
def test_any_arguments_give_an_answer_or_an_ordinary_error(function, data):
    first, *rest = inspect.signature(function).parameters.values()
    options = {
        parameter.name: data.draw(scalars | anything, parameter.name)
        for parameter in rest
        if parameter.default is parameter.empty or data.draw(st.integers(0, 2)) == 2
    }
    boards = data.draw(plausible | anything, first.name)
    try:
        function(boards, **options)
    except (TypeError, ValueError) as error:
        assert str(error)  # noqa: PT017


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_sound_call_is_not_refused(name):
    """Without this, refusing everything would pass the test above."""
    function, field = FUNCTIONS[name], np.zeros((13, 6), int)
    sound = {"direction": 0, "pairs": "RG", "actions": 0, "policy": "random"}
    sound |= {"text": "12", "text_or_url": "RG....", "url": "puyop.com/s/_1kkq"}
    parameters = inspect.signature(function).parameters.values()
    required = [p for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    assert function(*(sound.get(parameter.name, field) for parameter in required)) is not None


# Their settings can ask for hours of work, so only their arrays are arbitrary.
@pytest.mark.filterwarnings("ignore")
@patient
@given(plausible | anything, plausible | anything)
def test_so_do_any_arrays_for_the_players(boards, pairs):
    for player in [
        partial(tilefall.players.expectimax, boards, depth=1),
        partial(tilefall.players.beam, boards, pairs, width=2, depth=2),
        partial(tilefall.players.greedy, boards, pairs),
    ]:
        try:
            action, values = player()
        except (TypeError, ValueError):
            continue
        assert_array_equal(action, values.argmax(-1))


@every_call
@patient
@given(data=st.data())
def test_a_number_is_taken_exactly_or_refused(call, data):
    dtype = data.draw(
        npst.integer_dtypes() | npst.unsigned_integer_dtypes() | npst.floating_dtypes()
    )
    boards = call.boards(2).astype(dtype)
    boards[1, 2, 3] = data.draw(npst.from_dtype(dtype))
    number = boards[1, 2, 3].item()
    if number in call.allowed:
        assert_same(call.function(boards), call.function(boards.astype(np.int64)))
    else:
        with pytest.raises(ValueError, match=r"\[1, 2, 3\] is "):
            call.function(boards)
