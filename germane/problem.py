"""A table as the core needs it: finite arrays, and what they stand for."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from germane.arguments import Name
from stopping.rows import by_first_appearance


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
        header: The names of all columns of the user's table.
        twins: For the name of a feature, the exact copies of it that were left out.
        constants: The names of the features that were left out as constant.
        keep: The features that the user wants in the selection.
        source_rows: For each row, its position in the user's table.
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
    header: tuple[Name, ...] = ()
    twins: Mapping[Name, tuple[Name, ...]] = field(factory=dict)
    constants: tuple[Name, ...] = ()
    keep: tuple[int, ...] = ()
    source_rows: NDArray[np.intp] | None = None

    def take(self, rows: Any) -> "Problem":
        """The same features on some of the rows, given as positions or as a mask."""
        X = np.array(self.X[rows], order="F")
        for column in self.categorical:
            X[:, column] = by_first_appearance(X[:, column])
        gaps = None if self.gaps is None else self.gaps[rows]
        labels = None if self.labels is None else by_first_appearance(self.labels[rows])
        source_rows = None if self.source_rows is None else self.source_rows[rows]
        return evolve(self, X=X, y=self.y[rows], gaps=gaps, labels=labels, source_rows=source_rows)

    def columns(self, features: Iterable[int]) -> tuple[Name, ...]:
        """The names of the user's columns that make up these features."""
        positions = (position for feature in features for position in self.positions[feature])
        return tuple(self.header[position] if self.header else position for position in positions)
