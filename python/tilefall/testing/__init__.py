"""Hold your own 2048, Puyo or Mooyo Mooyo code to the engine.

All but `check_transitions` need Hypothesis: `pip install "tilefall[testing]"`.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from ._transitions import check_transitions

__all__ = [
    "check_move",
    "check_puyo",
    "check_settle",
    "check_transitions",
    "move_boards",
    "settle_boards",
]

if TYPE_CHECKING or find_spec("hypothesis"):
    from ._functions import check_move, check_puyo, check_settle
    from ._strategies import move_boards, settle_boards
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        raise ImportError(
            f'{name} needs Hypothesis: pip install "tilefall[testing]"', name="hypothesis"
        )
