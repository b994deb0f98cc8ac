from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import Self

VERSION: str
ENDGAMES_WIDTH: int
ENDGAMES_MAX_WIDTH: int
ENDGAMES_DEPTH: int
BEAM_WIDTH: int
BEAM_DEPTH: int
EXPECTIMAX_PRUNE: float
RULES_2048: dict[str, _Rules2048]
SIZE_2048: tuple[int, int]
TSU: dict[str, int]
LINK_STEPS: int
GARBAGE_RATE: int
MAX_GARBAGE: int

_Seeds = int | NDArray[np.uint64]
_Rules = tuple[int, int]
"""Puyo's `k` and `colours`."""

class _Rules2048(TypedDict):
    four_probability: float
    spawn_on_noop: bool
    win_tile: int | None
    lose_when_full: bool
    chain_merges: bool

class _Rounds(TypedDict):
    start: NDArray[np.uint8]
    vanished: NDArray[np.bool_]
    boards: NDArray[np.uint8]
    scores: NDArray[np.int64] | None

def array_of(value: object, name: str, /) -> NDArray[Any]: ...
def backend() -> str: ...
def slot_seed(seed: int, game: int) -> int:
    """Return the seed that gives a single environment this game of a batch with `seed`."""

def settle(
    boards: ArrayLike, k: int, garbage: int | None, hidden_rows: int, threads: int | None
) -> tuple[NDArray[np.uint8], Any, Any]: ...
def fall(boards: ArrayLike, threads: int | None) -> NDArray[np.uint8]: ...
def groups(boards: ArrayLike, threads: int | None) -> tuple[Any, ...]: ...
def step(
    boards: ArrayLike,
    direction: ArrayLike,
    seed: _Seeds,
    four_probability: float,
    exponents: bool,
    threads: int | None,
) -> tuple[Any, ...]: ...
def playouts(
    boards: ArrayLike,
    count: int,
    max_moves: int | None,
    seed: _Seeds,
    four_probability: float,
    exponents: bool,
    threads: int | None,
) -> tuple[Any, ...]: ...
def symmetries(boards: ArrayLike) -> tuple[Any, ...]: ...
def trace(board: ArrayLike, k: int, garbage: int | None, hidden_rows: int) -> _Rounds: ...
def slide(
    boards: ArrayLike,
    direction: ArrayLike,
    chain_merges: bool,
    exponents: bool,
    threads: int | None,
) -> tuple[NDArray[Any], Any, Any]: ...
def afterstates(
    boards: ArrayLike, chain_merges: bool, exponents: bool, threads: int | None
) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[np.bool_]]: ...
def legal_moves(boards: ArrayLike, exponents: bool) -> NDArray[np.bool_]: ...
def spawn(
    boards: ArrayLike, seed: _Seeds, four_probability: float, exponents: bool
) -> NDArray[Any]: ...
def spawn_outcomes(
    boards: ArrayLike, four_probability: float, exponents: bool
) -> tuple[NDArray[Any], NDArray[np.float64]]: ...
def expectimax(
    boards: ArrayLike,
    value: Network | Callable[[Any], NDArray[np.float64]] | None,
    settings: dict[str, Any],
    exponents: bool,
    threads: int | None,
) -> tuple[Any, NDArray[np.float64]]: ...
def value_depth(cells: int) -> int: ...

_Problem = tuple[int, int, int | None, float]
"""The rows, the columns, the goal and the chance of a 4."""

def solve(
    problem: _Problem, threads: int | None, show_percent: Callable[[int], object]
) -> tuple[float, int, NDArray[np.uint64], NDArray[np.float32]]:
    """Return the worth of a new game, the number of states, and each afterstate's key and value."""

def solution_choose(
    problem: _Problem,
    keys: NDArray[np.uint64],
    values: NDArray[np.float32],
    boards: ArrayLike,
    exponents: bool,
    threads: int | None,
) -> tuple[Any, NDArray[np.float64]]: ...
def build_endgames(
    width: int, threads: int | None, show_percent: Callable[[int], object]
) -> list[tuple[NDArray[Any], ...]]:
    """Return the keys, the values and the layers' starts of each stage."""

def endgames_choose(
    tables: list[tuple[NDArray[Any], ...]],
    boards: ArrayLike,
    depth: int,
    exponents: bool,
    threads: int | None,
) -> tuple[Any, NDArray[np.float64]]: ...
def beam(
    fields: ArrayLike,
    pairs: ArrayLike,
    width_depth_score: tuple[int, int, int | None],
    seed: int,
    threads: int | None,
    standings: list[tuple[Any, int]],
) -> tuple[Any, NDArray[np.float64]]:
    """For two players, `standings` has the status and the clock that go with each field."""

def greedy(
    fields: ArrayLike, pairs: ArrayLike, rules: _Rules, seed: int, threads: int | None
) -> ArrayLike: ...
def greedy_values(fields: ArrayLike, pairs: ArrayLike, rules: _Rules) -> NDArray[np.float64]: ...
def puyo_garbage(colours: int) -> int:
    """Give the number that stands for garbage in a game of so many colours."""

def puyo_entry_column(columns: int) -> int: ...
def puyo_placements(columns: int) -> list[tuple[int, int]]:
    """List each action's column of the axis, and clockwise quarter turns of the child."""

def puyo_resolve(fields: ArrayLike, rules: _Rules, threads: int | None) -> tuple[Any, ...]: ...
def puyo_legal_placements(fields: ArrayLike, rules: _Rules) -> NDArray[np.bool_]: ...
def puyo_afterstates(
    fields: ArrayLike, pairs: ArrayLike, rules: _Rules, threads: int | None
) -> tuple[Any, ...]: ...
def puyo_place(
    fields: ArrayLike, pairs: ArrayLike, actions: ArrayLike, rules: _Rules, threads: int | None
) -> tuple[Any, ...]: ...
def puyo_land(field: ArrayLike, pair: ArrayLike, action: int, rules: _Rules) -> NDArray[np.uint8]:
    """Land a pair on one field, and stop before the chain. Illegal: ValueError."""

def puyo_trace(field: ArrayLike, rules: _Rules) -> _Rounds:
    """Like `trace`, with each link's score."""

class Network:
    """An n-tuple network, and the games that it trains on, which start from `seed`."""

    def __new__(
        cls, tuples: list[list[int]], rows: int, columns: int, initial: float, seed: int
    ) -> Self: ...
    def value(self, boards: ArrayLike, exponents: bool) -> Any: ...
    def update(
        self, boards: ArrayLike, targets: NDArray[np.float64], alpha: float | None, exponents: bool
    ) -> None: ...
    def train(
        self, moves: int, seed: int | None, threads: int | None, settings: object
    ) -> list[tuple[int, int]]:
        """For each game that ends, return the moves made by then and its score."""

    def callers(self) -> int:
        """Count the calls that are using the network, or waiting for their turn."""

    def weights(self) -> NDArray[np.uint32]:
        """Return four words for each weight that has learned anything."""

    def set_weights(self, words: NDArray[np.uint32]) -> None: ...

class Batch:
    """Games of one kind, stepped together. Every array that it returns is new.

    `options` holds every option of the game's environment, and `num_envs` and `autoreset_mode`.
    If that is None the batch is a single environment: a finished game stays as it is, and nothing
    has a batch axis. With `opposed`, each game has a second seat that is not among the rows.
    """

    def __new__(cls, game: str, options: dict[str, Any], entropy: int) -> Self: ...
    @property
    def games(self) -> int: ...
    @property
    def actions(self) -> int: ...
    @property
    def channels(self) -> int:
        """The number of values that a cell can hold: the last axis of a one-hot observation."""

    @property
    def parts(self) -> list[tuple[str, list[int]]]:
        """The name and shape of each array of bytes in one row's default observation."""

    @property
    def counts(self) -> list[tuple[str, list[int]]]:
        """The same for its arrays of int32."""

    def reset(
        self,
        given_seeds: int | list[int | None] | None,
        mask: ArrayLike | None,
        boards: ArrayLike | None,
        previews: ArrayLike | None = None,
        garbage: list[list[int]] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start new games in the masked slots, or all, from what is given for all or for each."""

    def step(
        self, actions: ArrayLike, theirs: ArrayLike | None = None
    ) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Return what Gymnasium's `step` returns. An opponent with no actions plays at random."""

    def other_side(self, plain: bool) -> tuple[Any, NDArray[np.int8]]:
        """Return the opponent's observations, in the default form if `plain`, and its masks."""

    def random_actions(self) -> NDArray[np.uint8]:
        """Return what an opponent that plays at random would do in the next step."""

    def greedy_actions(self, seed: int) -> NDArray[np.uint8]:
        """Likewise for the greedy opponent of versus. A busy seat gets any action."""

    def masks(self) -> NDArray[np.bool_]: ...
    def scores(self) -> Any: ...
    def boards(self) -> Any:
        """Return the default observations, whichever kind was chosen."""

    def save(self) -> bytes: ...
    def snapshots(self) -> NDArray[np.uint8]: ...
    def restore(
        self, state: bytes | ArrayLike, given_seeds: int | list[int | None] | None
    ) -> None: ...
