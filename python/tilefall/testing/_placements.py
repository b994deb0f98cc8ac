"""A Hypothesis strategy for turns of Puyo."""

import numpy as np
from hypothesis import strategies as st

from tilefall import puyo
from tilefall._kernels import groups

from ._strategies import MOSTLY, SEEDS, Board, built_cascades

COLOURS = 5
_GARBAGE = 6
_K = 4
_ROWS = 13
_COLUMNS = 6
_ENTRY = 2
_MAX_LINKS = 19
# The rules of reach and of the hidden row need tall columns.
_HEIGHTS = st.sampled_from([*range(_ROWS + 1), *[11, 12, 13] * 4])


@st.composite
def placements(draw: st.DrawFn, may_build: bool) -> tuple[Board, Board, int]:
    """Draw a field that is at rest and not lost, a pair, and a legal action.

    With `may_build`, most fields hold a built chain, and most actions are the one that scores best.
    """
    field = np.zeros((_ROWS, _COLUMNS), np.int64)
    pair = draw(st.lists(st.integers(1, COLOURS), min_size=2, max_size=2))
    if not may_build or draw(st.booleans()):
        palette = draw(st.lists(st.integers(1, _GARBAGE), min_size=2, max_size=8))
        for column in field.T:
            for row in range(draw(_HEIGHTS)):
                column[-1 - row] = draw(st.sampled_from(palette))
    if may_build and draw(MOSTLY):
        chain, trigger = _unfired_chain(draw(SEEDS), draw(st.integers(1, _MAX_LINKS)))
        field = np.where(chain == 0, field, chain)
        pair[draw(st.integers(0, 1))] = trigger

    field[:2, _ENTRY] = 0
    visible = field[1:]
    visible[(visible != 0) & (groups(visible).size >= _K)] = _GARBAGE

    legal = puyo.legal_placements(field, colours=COLOURS)
    if may_build and draw(MOSTLY):
        scores = puyo.afterstates(field, pair, colours=COLOURS).score
        action = int(np.where(legal, scores, -1).argmax())
    else:
        # An index into the legal ones would change its meaning as the field shrinks.
        action = draw(st.integers(0, len(legal) - 1).filter(lambda action: legal[action]))
    return field, np.array(pair, np.int64), action


def _unfired_chain(seed: int, links: int) -> tuple[Board, int]:
    """Give a field with a chain of up to so many links, and the colour that it lacks to fire."""
    batches = built_cascades(seed, links, (_ROWS, _COLUMNS), COLOURS, _K, _GARBAGE, 1)
    for fields in reversed(batches):
        tops = (fields != 0).argmax(axis=1)
        each = np.arange(len(fields))
        for column in range(_COLUMNS):
            triggers = fields[each, tops[:, column], column]
            unfired = fields.copy()
            unfired[each, tops[:, column], column] = 0
            at_rest = puyo.resolve(unfired, colours=COLOURS).chains == 0
            in_reach = puyo.legal_placements(unfired, colours=COLOURS)[:, column]
            usable = np.flatnonzero(at_rest & in_reach & (triggers != 0))
            if len(usable):
                return unfired[usable[0]].astype(np.int64), int(triggers[usable[0]])
    return np.zeros((_ROWS, _COLUMNS), np.int64), 1
