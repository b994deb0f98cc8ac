"""A plain Mooyo Mooyo solution, with the mistakes that people make in theirs as options."""

import sys


def fall(board, bug):
    for c in range(len(board[0])):
        if bug == "tiles fall one cell":
            for r in reversed(range(1, len(board))):
                if not board[r][c]:
                    board[r][c], board[r - 1][c] = board[r - 1][c], 0
        else:
            for r, cell in enumerate(sorted((row[c] for row in board), key=bool)):
                board[r][c] = cell


def groups(board, bug):
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    steps = {"diagonals": [*steps, (1, 1), (-1, -1)], "never up": steps[:3]}.get(bug, steps)
    left = {(r, c): cell for r, row in enumerate(board) for c, cell in enumerate(row) if cell}
    while left:
        group = [next(iter(left))]
        colour = left.pop(group[0])
        for r, c in group:
            for down, right in steps:
                near = (r + down, (c + right) % len(board[0]) if bug == "wraps" else c + right)
                if left.get(near) == colour:
                    del left[near]
                    group.append(near)
        if bug == "deep recursion" and len(group) > 990:
            raise RecursionError
        yield group


def settle(board, k, bug=None):
    fall(board, None)
    chains = 0
    while large := [g for g in groups(board, bug) if len(g) >= k + (bug == "more than k")]:
        for group in large[:1] if bug == "one group at a time" else large:
            for r, c in group:
                board[r][c] = 0
        fall(board, bug)
        chains += 1
        if bug == "one round":
            break
    return board, chains


def solve(text, bug=None):
    _, k, *rows = text.split()
    board, _ = settle([list(map(int, row)) for row in rows], int(k), bug)
    return "".join("".join(map(str, row)) + "\n" for row in board)


BUGS = [
    "diagonals",
    "more than k",
    "never up",
    "one group at a time",
    "one round",
    "tiles fall one cell",
    "wraps",
]

if __name__ == "__main__":
    print(solve(sys.stdin.read(), *sys.argv[1:]), end="")
