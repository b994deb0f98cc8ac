"""2048 on a bitboard: four bits a cell in one 64-bit word, and a table of all 65,536 rows.

That is the usual fast way. It serves only 4x4 boards, with tiles up to 32768.
"""

import numpy as np
from numba import njit, uint64

from .splitmix import GAMMA, below, mix, streams

UP, RIGHT, DOWN, LEFT = range(4)
CHANNELS = 18
FOUR_ODDS = round(0.1 * 2**32)
EACH_CELL = np.uint64(0x1111111111111111)


def _tables():
    """For each direction and row, what it becomes and its reward; and each row's legal moves."""
    rows = np.arange(1 << 16)
    slid = np.array([_slide_left(row) for row in range(1 << 16)])
    mirror = sum((rows >> 4 * i & 15) << 4 * (3 - i) for i in range(4))
    left, rewards = slid.T
    right = mirror[left[mirror]]
    moves = np.stack([left | rewards << 16, right | rewards << 16]).astype(np.uint32)
    return moves, ((left != rows) + 2 * (right != rows)).astype(np.uint8)


def _slide_left(row):
    tiles = [tile for i in range(4) if (tile := row >> 4 * i & 15)]
    reward = 0
    for i in range(3):
        if i + 1 < len(tiles) and tiles[i] == tiles[i + 1] < 15:
            tiles[i : i + 2] = [tiles[i] + 1]
            reward += 1 << tiles[i]
    return sum(tile << 4 * i for i, tile in enumerate(tiles)), reward // 4


ROW_MOVES, ROW_WAYS = _tables()
"""A move has the new row in its low half, and a quarter of the reward in its high half. The ways
have bit 0 if the row can go left, and bit 1 if it can go right."""

# For each set of legal moves as bits, their number and their list.
COUNTS = np.array([mask.bit_count() for mask in range(16)], np.uint8)
LISTS = np.array([sorted(range(4), key=lambda d: not m >> d & 1) for m in range(16)], np.uint8)


@njit(cache=True)
def _pack(words, i):
    """Read board `i` from an array of exponents that is viewed as 64-bit words."""
    board = uint64(0)
    for half in range(2):
        x = words[2 * i + half]
        x = (x | x >> 4) & uint64(0x00FF00FF00FF00FF)
        x = (x | x >> 8) & uint64(0x0000FFFF0000FFFF)
        board |= ((x | x >> 16) & uint64(0xFFFFFFFF)) << 32 * half
    return board


@njit(cache=True)
def _unpack(board, words, i):
    for half in range(2):
        x = board >> 32 * half & uint64(0xFFFFFFFF)
        x = (x | x << 16) & uint64(0x0000FFFF0000FFFF)
        x = (x | x << 8) & uint64(0x00FF00FF00FF00FF)
        words[2 * i + half] = (x | x << 4) & uint64(0x0F0F0F0F0F0F0F0F)


@njit(cache=True)
def _transpose(board, wanted):
    """Swap rows and columns if `wanted`, with no branch."""
    swap = (board ^ board >> 12) & uint64(0x0000F0F00000F0F0) * uint64(wanted)
    board ^= swap | swap << 12
    swap = (board ^ board >> 24) & uint64(0x00000000FF00FF00) * uint64(wanted)
    return board ^ (swap | swap << 24)


@njit(cache=True)
def _move(board, direction):
    vertical = direction & 1 == 0
    side = uint64((direction == RIGHT) | (direction == DOWN))
    board = _transpose(board, vertical)
    after = uint64(0)
    reward = 0
    for shift in range(0, 64, 16):
        entry = ROW_MOVES[side, board >> shift & uint64(0xFFFF)]
        after |= uint64(entry & 0xFFFF) << shift
        reward += 4 * np.int64(entry >> 16)
    return _transpose(after, vertical), reward


@njit(cache=True)
def _legal(board):
    """Return a bit for each direction."""
    turned = _transpose(board, True)
    across = along = 0
    for shift in range(0, 64, 16):
        across |= ROW_WAYS[board >> shift & uint64(0xFFFF)]
        along |= ROW_WAYS[turned >> shift & uint64(0xFFFF)]
    return (along & 1) << UP | (across >> 1) << RIGHT | (along >> 1) << DOWN | (across & 1) << LEFT


@njit(cache=True)
def _spawn(board, bits):
    """Add a tile with no loop: one product counts the empty cells before each cell."""
    taken = board | board >> 2
    empty = ~(taken | taken >> 1) & EACH_CELL
    before = (empty << 4) * EACH_CELL
    skip = below(bits, (before >> 60) + (empty >> 60))
    differs = before ^ skip * EACH_CELL
    differs |= differs >> 2
    cell = empty & ~(differs | differs >> 1)
    return board | cell << uint64(bits & uint64(0xFFFFFFFF) < FOUR_ODDS)


@njit(cache=True)
def move(boards, directions):
    """Return what `tilefall.move` does with exponents."""
    after = np.empty_like(boards)
    rewards = np.empty(len(boards), np.int64)
    moved = np.empty(len(boards), np.bool_)
    old_words = boards.reshape(-1).view(np.uint64)
    new_words = after.reshape(-1).view(np.uint64)
    for i in range(len(boards)):
        old = _pack(old_words, i)
        new, rewards[i] = _move(old, directions[i])
        moved[i] = new != old
        _unpack(new, new_words, i)
    return after, rewards, moved


@njit(cache=True)
def playouts(boards, count):
    """Return what `tilefall.playouts` does with exponents and seed 0."""
    scores = np.empty((len(boards), count), np.int64)
    lengths = np.empty((len(boards), count), np.int64)
    words = boards.reshape(-1).view(np.uint64)
    for i, seeds in enumerate(streams(len(boards))):
        for game in range(count):
            seeds += GAMMA
            state = mix(mix(seeds))
            board = _pack(words, i)
            score = length = 0
            legal = _legal(board)
            while legal:
                roll = below(mix(state + GAMMA), 12) * COUNTS[legal] // uint64(12)
                board, reward = _move(board, LISTS[legal, roll])
                state += GAMMA + GAMMA
                board = _spawn(board, mix(state))
                score += reward
                length += 1
                legal = _legal(board)
            scores[i, game] = score
            lengths[i, game] = length
    return scores, lengths


@njit(cache=True)
def _step(boards, states, over, actions, onehot):
    count = len(boards)
    seen = np.empty((count, 4, 4), np.uint8)
    words = seen.reshape(-1).view(np.uint64)
    rewards = np.zeros(count)
    masks = np.empty((count, 4), np.int8)
    for i in range(count):
        if over[i]:
            board = _spawn(uint64(0), mix(states[i] + GAMMA))
            states[i] += GAMMA
            changed = True
        else:
            board, rewards[i] = _move(boards[i], actions[i])
            changed = board != boards[i]
        if changed:
            states[i] += GAMMA
            board = _spawn(board, mix(states[i]))
        boards[i] = board
        legal = _legal(board)
        over[i] = legal == 0
        for direction in range(4):
            masks[i, direction] = legal >> direction & 1
        _unpack(board, words, i)
    if not onehot:
        return seen.reshape(-1), rewards, masks
    planes = np.zeros(16 * count * CHANNELS, np.uint8)
    for cell, exponent in enumerate(seen.reshape(-1)):
        planes[uint64(cell * CHANNELS + exponent)] = 1
    return planes, rewards, masks


class Games:
    """A batch with next-step autoreset, and no checks, scores or limits."""

    def __init__(self, count, onehot=False):
        self.boards = np.zeros(count, np.uint64)
        self.states = streams(count)
        self.over = np.ones(count, np.bool_)
        self.onehot = onehot
        self.shape = (count, 4, 4, CHANNELS) if onehot else (count, 4, 4)

    def step(self, actions):
        """Return what a vector environment does. The first step starts the games."""
        seen, rewards, masks = _step(self.boards, self.states, self.over, actions, self.onehot)
        return seen.reshape(self.shape), rewards, self.over.copy(), None, {"action_mask": masks}
