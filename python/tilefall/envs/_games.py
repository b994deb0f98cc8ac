"""All that Python knows of each game: its options, the shape of what it shows, and its picture."""

from collections.abc import Callable
from typing import Any, Protocol

from tilefall._pictures import Picture, draw

Caption = str | Callable[[int], str]
Options = dict[str, Any]
Shape = tuple[int, ...]


class Game(Protocol):
    """What a game adds to the environments. Its rules are in the engine."""

    id: str

    def defaults(self, given: Options) -> Options:
        """Return the game's own options, with the values that they take unless given."""

    def shapes(self, rows: int, columns: int) -> Shape | dict[str, Shape]:
        """Return the shape of the default observation, or of each of its parts."""

    def picture(self, boards: Any, channels: int, caption: Caption) -> Picture:
        """Draw one default observation, or a batch."""


class Game2048:
    id = "tilefall/2048-v0"

    def defaults(self, given: Options) -> Options:
        rules = given.get("rules", "classic")
        if rules not in ("classic", "console"):
            raise ValueError(f"rules is {rules!r}, but must be 'classic' or 'console'")
        console = rules == "console"
        return {
            "rows": 4,
            "columns": 4,
            "rules": rules,
            "four_probability": 0.5 if console else 0.1,
            "spawn_on_noop": console,
            "win_tile": 1024 if console else None,
            "lose_when_full": console,
        }

    def shapes(self, rows: int, columns: int) -> Shape:
        return rows, columns

    def picture(self, boards: Any, channels: int, caption: Caption) -> Picture:
        return draw(boards, "exponents", caption=caption)


class Puyo:
    id = "tilefall/Puyo-v0"

    def defaults(self, given: Options) -> Options:
        return {"rows": 13, "columns": 6, "colours": 4, "k": 4, "reward": "score"}

    def shapes(self, rows: int, columns: int) -> dict[str, Shape]:
        return {"field": (rows, columns), "pairs": (3, 2)}

    def picture(self, boards: Any, channels: int, caption: Caption) -> Picture:
        field, pairs = boards["field"], boards["pairs"]
        return draw(field, "puyo", caption=caption, pairs=pairs, garbage=channels - 1)


GAMES: dict[str, Game] = {"2048": Game2048(), "puyo": Puyo()}
