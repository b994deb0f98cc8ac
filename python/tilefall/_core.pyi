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
