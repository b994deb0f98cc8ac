"""A plain Mooyo Mooyo solution, with the mistakes that people make in theirs as options."""

import sys

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
WRONG_STEPS = {
    "diagonals": [*STEPS, (1, 1), (-1, -1)],
    "never up": STEPS[:3],
    "never left": [*STEPS[:2], STEPS[3]],
}


def fall(board, bug):
    for c in range(len(board[0]) - (bug == "last column never falls")):
        column = [row[c] for row in board]
        if bug == "tiles fall one cell":
            for r in reversed(range(1, len(board))):
                if not column[r]:
                    column[r], column[r - 1] = column[r - 1], 0
        elif bug == "tiles fall in reverse":
            column = sorted(column[::-1] if 0 in column else column, key=bool)
        elif bug == "top row never falls":
            column[1:] = sorted(column[1:], key=bool)
        else:
            column.sort(key=bool)
        for row, cell in zip(board, column, strict=True):
            row[c] = cell
    if bug == "columns close up":
        board[:] = map(list, zip(*sorted(zip(*board, strict=True), key=any), strict=True))


def groups(board, bug):
    left = {(r, c): cell for r, row in enumerate(board) for c, cell in enumerate(row) if cell}
    if bug == "only ten rows":
        left = {(r, c): cell for (r, c), cell in left.items() if r < 10}
    while left:
        group = [next(iter(left))]
        colour = left.pop(group[0])
        for r, c in group:
            for down, right in WRONG_STEPS.get(bug, STEPS):
                near = (r + down, c + right)
                if bug == "wraps":
                    near = (near[0], near[1] % len(board[0]))
                elif bug == "wraps to the floor":
                    near = (near[0] % len(board), near[1])
                elif bug == "rows run on":
                    near = divmod(near[0] * len(board[0]) + near[1], len(board[0]))
                if left.get(near) == colour:
                    del left[near]
                    group.append(near)
        if bug == "deep recursion" and len(group) > 990:
            raise RecursionError
        if bug != "no colour 9" or colour != 9:
            yield group


def vanishes(size, k, bug):
    wrong = {
        "more than k": size > k,
        "exactly k": size == k,
        "never alone": size >= max(k, 2),
        "size in a byte": size % 256 >= k,
        "two digits of k": size >= int(str(k)[:2]),
    }
    return wrong.get(bug, size >= k)


def settle(board, k, bug=None):
    fall(board, None)
    rows, chains = len(board), 0
    limit = {"one round": 1, "N rounds": rows, "2N rounds": 2 * rows, "k rounds": k}.get(bug)
    limit = {"10 rounds": 10, "50 rounds": 50, "100 rounds": 100, "255 rounds": 255}.get(bug, limit)
    while large := [group for group in groups(board, bug) if vanishes(len(group), k, bug)]:
        if bug in ("one group at a time", "largest group first"):
            large = [large[0] if bug == "one group at a time" else max(large, key=len)]
        for r, c in (cell for group in large for cell in group):
            board[r][c] = 0
        before = [row[:] for row in board]
        fall(board, bug)
        chains += 1
        if chains == limit or (bug == "stops if the floor is still" and before[-1] == board[-1]):
            break
    return board, chains


def solve(text, bug=None):
    _, k, *rows = text.split()
    board, _ = settle([list(map(int, row)) for row in rows], int(k), bug)
    return "".join("".join(map(str, row)) + "\n" for row in board)


# Mistakes that a few tiles can show, and those that need a large board.
SMALL_BUGS = [
    *WRONG_STEPS,
    *["wraps", "wraps to the floor", "rows run on", "no colour 9"],
    *["more than k", "exactly k", "never alone", "one group at a time", "largest group first"],
    *["tiles fall one cell", "tiles fall in reverse", "columns close up"],
    *["top row never falls", "last column never falls"],
    *["one round", "N rounds", "2N rounds", "k rounds", "stops if the floor is still"],
]
LARGE_BUGS = [
    *["10 rounds", "50 rounds", "100 rounds", "255 rounds"],
    *["deep recursion", "size in a byte", "two digits of k", "only ten rows"],
]

if __name__ == "__main__":
    print(solve(sys.stdin.read(), *sys.argv[1:]), end="")
