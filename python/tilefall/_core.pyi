from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

VERSION: str

def backend() -> str: ...
def settle(
    boards: ArrayLike, k: int, garbage: int | None, hidden_rows: int, threads: int | None
) -> tuple[NDArray[np.uint8], Any, Any]: ...
def trace(
    board: ArrayLike, k: int, garbage: int | None, hidden_rows: int
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.uint8]]: ...
def slide(
    boards: ArrayLike, direction: ArrayLike, exponents: bool, threads: int | None
) -> tuple[NDArray[Any], Any, Any]: ...
def afterstates(
    boards: ArrayLike, exponents: bool, threads: int | None
) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[np.bool_]]: ...
def legal_moves(boards: ArrayLike, exponents: bool) -> NDArray[np.bool_]: ...
def spawn(
    boards: ArrayLike, seed: int, four_probability: float, exponents: bool
) -> NDArray[Any]: ...
def spawn_outcomes(
    boards: ArrayLike, four_probability: float, exponents: bool
) -> tuple[NDArray[Any], NDArray[np.float64]]: ...
def expectimax(
    boards: ArrayLike,
    depth: int | None,
    prune: float,
    four_probability: float,
    exponents: bool,
    threads: int | None,
) -> tuple[Any, NDArray[np.float64]]: ...
def beam(
    fields: ArrayLike, pairs: ArrayLike, width: int, depth: int, seed: int, threads: int | None
) -> tuple[Any, NDArray[np.float64]]: ...
def puyo_resolve(fields: ArrayLike, threads: int | None) -> tuple[NDArray[np.uint8], Any, Any]: ...
def puyo_legal_placements(fields: ArrayLike) -> NDArray[np.bool_]: ...
def puyo_afterstates(
    fields: ArrayLike, pairs: ArrayLike, threads: int | None
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]: ...
def puyo_place(field: ArrayLike, pair: ArrayLike, action: int) -> NDArray[np.uint8]:
    """Land a pair on a field of any size, and stop before the chain. Illegal: ValueError."""

def puyo_trace(
    field: ArrayLike, colours: int, k: int
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.uint8], NDArray[np.int64]]:
    """Like `trace` for a field of any size, with each link's score last."""

class Batch:
    """Games of one kind, stepped together. Every array that it returns is new.

    `options` has, for both games: `num_envs`, `rows`, `columns`, `observation` ("default",
    "onehot" or "flat"), `autoreset_mode` ("NextStep", "SameStep", "Disabled", or None to let a
    finished game be stepped to no effect), `max_episode_steps` and `max_illegal_actions` (or
    None), `illegal_action` ("ignore", "end" or "raise"), `illegal_penalty` and `threads`.
    2048 adds `four_probability`, `spawn_on_noop`, `win_tile` (or None) and `lose_when_full`.
    Puyo adds `colours`, `k` and `reward` ("score" or "chains").
    """

    def __new__(cls, game: str, options: dict[str, Any], entropy: int) -> Batch: ...
    @property
    def actions(self) -> int: ...
    @property
    def channels(self) -> int:
        """The number of values that a cell can hold: the last axis of a one-hot observation."""

    def reset(
        self,
        seeds: int | list[int | None] | None,
        mask: ArrayLike | None,
        boards: ArrayLike | None,
    ) -> None:
        """Start new games in the masked slots, or all, from one board, a board each, or none."""

    def masks(self) -> NDArray[np.bool_]: ...
    def observe(self) -> tuple[Any, NDArray[np.int8], NDArray[np.int64]]:
        """Return the observations, action masks and scores."""

    def step(
        self, actions: ArrayLike
    ) -> tuple[
        Any,
        NDArray[np.float64],
        NDArray[np.bool_],
        NDArray[np.bool_],
        NDArray[np.int8],
        NDArray[np.int64],
        tuple[NDArray[np.int64], Any, NDArray[np.int8], NDArray[np.int64]] | None,
    ]:
        """Return observations, rewards, terminations, truncations, action masks and scores.

        Last come the slots that a same-step autoreset restarted, if any, with what `observe` gave
        for those just before.
        """

    def boards(self) -> Any:
        """Return the default observations, whichever kind was chosen."""

    def save(self) -> bytes: ...
    def restore(self, state: bytes) -> None: ...
