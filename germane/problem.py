"""A table as the core needs it: finite arrays, and what they stand for."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Name = str | int


@frozen(eq=False)
class Problem:
    """Arrays for the core. A feature is an index into `groups`, `names` and `positions`.

    Attributes:
        X: Finite values, rows by columns. A categorical column holds level codes from 0.
        y: The finite target.
        groups: For each feature, its columns in `X`.
        categorical: The columns of `X` that hold level codes.
        names: For each feature, what the user calls it.
        positions: For each feature, its columns in the user's table.
        target: What the user calls `y`.
        gaps: Where a cell of `X` was missing and holds a drawn value, or None if none was.
        labels: For each row, a code from 0 for its group (well, patient), or None.
        notes: What was left out or reinterpreted.
    """

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    groups: tuple[tuple[int, ...], ...]
    categorical: tuple[int, ...]
    names: tuple[Name, ...]
    positions: tuple[tuple[int, ...], ...]
    target: str = "y"
    gaps: NDArray[np.bool_] | None = None
    labels: NDArray[np.intp] | None = None
    notes: tuple[str, ...] = ()
