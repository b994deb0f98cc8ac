"""Solo Puyo with four colours. It keeps the heights, and floods only from puyos that have moved."""

import numpy as np
from numba import njit

from .settle import SEEN, fall, fill
from .splitmix import GAMMA, below, mix, streams

ROWS, COLUMNS, VISIBLE, ENTRY, ACTIONS = 13, 6, 12, 2, 22
# A column's cells lie floor first. Its hidden one is kept apart, so that no fill can reach it.
PITCH = 14
GROUP_BONUS = np.array([0, 0, 0, 0, 0, 2, 3, 4, 5, 6, 7, 10])
# By the colours that vanish, as bits.
COLOUR_BONUS = np.array([[0, 0, 3, 6, 12][colours.bit_count()] for colours in range(16)])

# For each action: the column of the half that lands first, that of the other, and which is first.
DROPS = np.array(
    [(c, c, 0) for c in range(6)]
    + [(c, c, 1) for c in range(6)]
    + [(c, c + 1, 0) for c in range(5)]
    + [(c, c - 1, 0) for c in range(1, 6)]
)


def _masks():
    """List the legal actions for every skyline. Heights up to 10 are all alike."""
    masks = np.zeros((4**COLUMNS, ACTIONS), np.int8)
    for skyline, mask in enumerate(masks):
        heights = [10 + (skyline >> 2 * column & 3) for column in range(COLUMNS)]
        reached = {ENTRY} if heights[ENTRY] < VISIBLE else set()
        for column, step in (1, -1), (0, -1), (3, 1), (4, 1), (5, 1):
            kicks = heights[column - step] >= VISIBLE - 1 or heights[column - 2 * step] >= VISIBLE
            if column - step in reached and heights[column] < VISIBLE + kicks:
                reached.add(column)
        for action, (first, second, half) in enumerate(DROPS.tolist()):
            mask[action] = {first, second} <= reached and (half == 0 or heights[first] < VISIBLE)
    return masks


MASKS = _masks()


@njit(cache=True)
def _chain(cells, field, moved, tops, queue):
    """Run a chain from the puyos at `moved` and above, redraw `field`, and return the score."""
    score = 0
    for link in range(ROWS * COLUMNS):
        count = bonus = colours = 0
        for column in range(COLUMNS):
            for start in range(moved[column], tops[column]):
                colour = cells[start]
                if not 0 < colour < SEEN:
                    continue
                size = fill(cells, PITCH, start, queue)
                if size >= 4:
                    count += size
                    bonus += GROUP_BONUS[min(size, 11)]
                    colours |= 1 << colour - 1
                    for j in range(size):
                        cells[queue[j]] = 0
        fall(cells, PITCH, moved, tops)
        if count == 0:
            break
        bonus += 32 * (link - 2) if link >= 3 else 8 * link
        bonus += COLOUR_BONUS[colours]
        score += 10 * count * min(max(bonus, 1), 999)
        for column in range(COLUMNS):
            if field[0, column] and tops[column] % PITCH < VISIBLE:
                cells[tops[column]] = field[0, column]
                field[0, column] = 0
                tops[column] += 1
    for column in range(COLUMNS):
        for height in range(VISIBLE):
            field[VISIBLE - height, column] = cells[(column + 1) * PITCH + height]
    return score


@njit(cache=True, inline="always")
def _draw(bag, dealt, state):
    """Shuffle one more puyo of the bag into place, the first time round, and return it."""
    if dealt < 256:
        other = dealt + np.int64(below(mix(state), 256 - dealt))
        bag[dealt], bag[other] = bag[other], bag[dealt]
    return bag[dealt % 256]


@njit(cache=True)
def _step(all_cells, fields, heights, bags, dealt, pairs, states, over, actions):
    count = len(fields)
    rewards = np.zeros(count)
    masks = np.empty((count, ACTIONS), np.int8)
    queue = np.empty(ROWS * COLUMNS + 1, np.uint32)
    moved = np.empty(COLUMNS, np.int64)
    tops = np.empty(COLUMNS, np.int64)
    for i in range(count):
        cells = all_cells[i]
        if over[i]:
            cells[:] = 0
            fields[i] = 0
            heights[i] = 0
            dealt[i] = 0
        else:
            first, second, half = DROPS[actions[i]]
            for column in range(COLUMNS):
                moved[column] = (column + 1) * PITCH + min(heights[i, column], VISIBLE)
            for column, colour in (first, pairs[i, half]), (second, pairs[i, 1 - half]):
                height = heights[i, column]
                if height < ROWS:
                    fields[i, VISIBLE - height, column] = colour
                    heights[i, column] += 1
                if height < VISIBLE:
                    cells[(column + 1) * PITCH + height] = colour
            if _fires(cells, moved[first], queue) or _fires(
                cells, moved[second] + (first == second), queue
            ):
                for column in range(COLUMNS):
                    tops[column] = (column + 1) * PITCH + min(heights[i, column], VISIBLE)
                rewards[i] = _chain(cells, fields[i], moved, tops, queue)
                for column in range(COLUMNS):
                    heights[i, column] = tops[column] % PITCH + (fields[i, 0, column] != 0)
            for j in range(4):
                pairs[i, j] = pairs[i, j + 2]
        for j in range(0 if over[i] else 4, 6):
            states[i] += GAMMA
            pairs[i, j] = _draw(bags[i], dealt[i], states[i])
            dealt[i] += 1
        skyline = 0
        for column in range(COLUMNS):
            skyline |= max(heights[i, column] - 10, 0) << 2 * column
        for action in range(ACTIONS):
            masks[i, action] = MASKS[skyline, action]
        over[i] = heights[i, ENTRY] >= VISIBLE
    return rewards, masks


@njit(cache=True, inline="always")
def _fires(cells, start, queue):
    """Tell whether a group of four has a cell at `start`."""
    if cells[start] == 0:
        return False
    size = fill(cells, PITCH, start, queue)
    for j in range(size):
        cells[queue[j]] -= SEEN
    return size >= 4


class Games:
    """A batch with next-step autoreset, and no checks, scores or limits. Actions must be legal."""

    def __init__(self, count):
        self.cells = np.zeros((count, (COLUMNS + 2) * PITCH), np.uint8)
        self.fields = np.zeros((count, ROWS, COLUMNS), np.uint8)
        self.heights = np.zeros((count, COLUMNS), np.int8)
        self.bags = np.tile(np.uint8([1, 2, 3, 4]), (count, 64))
        self.dealt = np.zeros(count, np.int64)
        self.pairs = np.zeros((count, 6), np.uint8)
        self.states = streams(count)
        self.over = np.ones(count, np.bool_)

    def step(self, actions):
        """Return what a vector environment does. The first step starts the games."""
        rewards, masks = _step(*vars(self).values(), actions)
        seen = {"field": self.fields.copy(), "pairs": self.pairs.reshape(-1, 3, 2).copy()}
        return seen, rewards, self.over.copy(), None, {"action_mask": masks}
