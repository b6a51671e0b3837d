"""Checked data, and its columns in the scales that criteria work in."""

from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike, NDArray

from relevance.checks import finite_table, indices
from relevance.kernels.ranks import fill_ranks, rank_type
from relevance.workers import Workers

Subset = tuple[int, ...]


@frozen(eq=False)
class Sample:
    """Finite rows of X and y, both with two dimensions, and the columns of X that hold level codes."""

    X: NDArray[np.float64]
    y: NDArray[np.float64]
    categorical: frozenset[int]

    @classmethod
    def checked(cls, X: ArrayLike, y: ArrayLike, categorical: Any = ()) -> "Sample":
        table, target = finite_table(X, "X"), finite_table(y, "y")
        if len(table) != len(target):
            raise ValueError(f"X has {len(table)} rows but y has {len(target)}.")
        if target.shape[1] == 0:
            raise ValueError("y has no columns.")
        return cls(table, target, frozenset(indices(categorical, "column", table.shape[1])))

    def single_target(self, criterion: str) -> NDArray[np.float64]:
        if self.y.shape[1] > 1:
            raise ValueError(f"{criterion} takes one target column, not {self.y.shape[1]}.")
        return self.y


@frozen(eq=False)
class Columns:
    """A table with one contiguous row for each of its columns.

    Attributes:
        values: The scaled columns. A categorical one holds level codes from 0.
        tied: For each column, whether a value repeats. It is known only if the values are ranks.
        constant: The columns with only one value.
        categorical: The columns of level codes.
    """

    values: NDArray
    tied: NDArray[np.bool_]
    constant: frozenset[int]
    categorical: frozenset[int]

    @classmethod
    def scaled(
        cls, table: NDArray, scale: str | None, workers: Workers, categorical: frozenset[int] = frozenset()
    ) -> "Columns":
        n, p = table.shape
        values: NDArray = np.empty((p, n), rank_type(n) if scale == "ranks" else np.float64)
        tied = np.ones(p, bool)

        def fill(part: slice) -> None:
            columns = np.require(table.T[part], requirements=["C", "W"])
            if scale == "ranks":
                fill_ranks(columns, values[part], tied[part])
            else:
                values[part] = standardised(columns) if scale == "standard" else columns

        workers.over(fill, p, cost=2.5e-8 * n * p)
        for c in categorical:
            values[c] = np.unique(table[:, c], return_inverse=True)[1]
        constant = (values.min(axis=1) == values.max(axis=1)).nonzero()[0].tolist() if tied.any() else ()
        return cls(values, tied, frozenset(constant), categorical)

    @classmethod
    def euclidean(cls, sample: Sample, scale: str | None, workers: Workers) -> "Columns":
        """X for criteria that square distances. Two levels are as far apart as two standardised values."""
        X = cls.scaled(sample.X, scale, workers, sample.categorical)
        numeric = [c for c in X.varying() if c not in X.categorical]
        if scale == "ranks":
            values = X.values.astype(np.float64)
            values[numeric] /= len(sample.X) / 3**0.5
            return evolve(X, values=values)
        if scale is None and numeric and not 1e-100 < np.abs(X.values[numeric]).max() < 1e100:
            X.values[numeric] = near_one(X.values[numeric])
        return X

    def varying(self, subset: Subset | None = None) -> Subset:
        """The subset, or all columns, without the constant ones: they tell nothing."""
        subset = tuple(range(len(self.values))) if subset is None else subset
        return tuple(c for c in subset if c not in self.constant) if self.constant else subset

    def coordinates(self, subset: Subset) -> NDArray[np.float64]:
        """The columns as reals, with each categorical one as an indicator for each level."""
        parts = [one_hot(self.values[c]) if c in self.categorical else self.values[c] for c in subset]
        return np.vstack(parts, dtype=np.float64)


def one_hot(codes: NDArray) -> NDArray[np.float64]:
    """One row of indicators for each level, in order of first appearance, whatever the codes are."""
    firsts = np.sort(np.unique(codes, return_index=True)[1])
    return (codes[firsts, None] == codes).astype(np.float64)


def near_one(values: NDArray, axis: int | None = None) -> NDArray[np.float64]:
    """Values divided by a power of two, which is exact, so that their squares neither overflow nor vanish."""
    largest = np.maximum(values.max(axis, keepdims=True), -values.min(axis, keepdims=True))
    return values * np.ldexp(1.0, -np.frexp(largest)[1].clip(-1000, 1000))


def standardised(columns: NDArray) -> NDArray[np.float64]:
    """Columns with unit variance. Each is centred on one of its own values, which undoes a shift exactly."""
    columns = near_one(columns, axis=1)
    first = np.sort(columns[:, :15])
    columns -= first[:, first.shape[1] // 2, None]
    spread = columns.std(axis=1, keepdims=True)
    columns *= 1 / np.where(spread > 0, spread, 1)
    return columns
