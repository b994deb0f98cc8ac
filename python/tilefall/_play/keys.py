"""The names by which a session knows keys, in a terminal and in a notebook."""

_LETTERS = {"up": "wk", "right": "dl", "down": "sj", "left": "ah"}
_DIRECTIONS = {letter: name for name, letters in _LETTERS.items() for letter in letters}


def named(key: str) -> str:
    """Name the direction that a letter stands for, and put any other key in lower case.

    >>> [named(key) for key in ("w", "H", "U", "down")]
    ['up', 'left', 'u', 'down']
    """
    return _DIRECTIONS.get(key.lower(), key.lower())
