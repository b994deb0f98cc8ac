"""Results and errors can cross to another process."""

import pickle

import numpy as np
import pytest
from boundary import assert_same, every_call

import tilefall


def round_trip(value):
    return pickle.loads(pickle.dumps(value))


@every_call
def test_a_result_pickles(call):
    for boards in [call.boards(1)[0], call.boards(0), call.boards(500)]:
        result = call.function(boards)
        assert_same(round_trip(result), result)


@pytest.mark.parametrize("function", [tilefall.show, tilefall.trace])
def test_a_picture_pickles(function):
    picture = function([[1, 1, 2], [1, 1, 3]])
    assert str(round_trip(picture)) == str(picture)


@pytest.mark.parametrize(
    ("function", "argument", "kind"),
    [
        (tilefall.settle, [[256]], ValueError),
        (tilefall.settle, np.array([["a"]]), TypeError),
        (tilefall.settle, np.broadcast_to(1, (2**50, 4, 4)), MemoryError),
        (tilefall.parse, "12\n1x", ValueError),
        (tilefall.puyo.parse, "RRR", ValueError),
    ],
)
def test_an_error_pickles(function, argument, kind):
    with pytest.raises(kind) as caught:
        function(argument)
    copy = round_trip(caught.value)
    assert (type(copy), str(copy), vars(copy)) == (
        caught.type,
        str(caught.value),
        vars(caught.value),
    )
