"""Checked data, and its columns in the scales that criteria work in."""

from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike, NDArray

from relevance.checks import finite_table, indices
from relevance.crew import Crew
from relevance.kernels.ranks import fill_ranks, rank_type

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
        ranks: Doubled mid-ranks.
        tied: For each column, whether a value repeats.
        constant: The columns with only one value.
        categorical: The columns of level codes.
    """

    values: NDArray
    ranks: NDArray
    tied: NDArray[np.bool_]
    constant: frozenset[int]
    categorical: frozenset[int]

    @classmethod
    def scaled(
        cls, table: NDArray, scale: str | None, crew: Crew, categorical: frozenset[int] = frozenset()
    ) -> "Columns":
        n, p = table.shape
        ranks, tied = np.empty((p, n), rank_type(n)), np.empty(p, bool)
        values = ranks if scale == "ranks" else np.empty((p, n))

        def fill(part: slice) -> None:
            columns = np.require(table.T[part], requirements="CW")
            fill_ranks(columns, ranks[part], tied[part])
            if scale != "ranks":
                values[part] = standardised(columns) if scale == "standard" else columns

        crew.over(fill, p, cost=1e-8 * n * p)
        for c in categorical:
            values[c] = np.unique(ranks[c], return_inverse=True)[1]
        constant = frozenset(int(c) for c in tied.nonzero()[0] if ranks[c].min() == ranks[c].max())
        return cls(values, ranks, tied, constant, categorical)

    @classmethod
    def euclidean(cls, sample: Sample, scale: str | None, crew: Crew) -> "Columns":
        """X for criteria that square distances. Two levels are as far apart as two standardised values."""
        X = cls.scaled(sample.X, scale, crew, sample.categorical)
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
        return tuple(
            c for c in (range(len(self.values)) if subset is None else subset) if c not in self.constant
        )

    def coordinates(self, subset: Subset) -> NDArray[np.float64]:
        """The columns as reals, with each categorical one as an indicator for each level."""
        parts = [one_hot(self.values[c]) if c in self.categorical else self.values[c] for c in subset]
        return np.vstack(parts, dtype=np.float64)


def one_hot(codes: NDArray) -> NDArray[np.float64]:
    """One row of indicators for each level, in order of first appearance, whatever the codes are."""
    firsts = np.sort(np.unique(codes, return_index=True)[1])
    return (codes[firsts, None] == codes).astype(np.float64)


def cells(ranks: NDArray) -> NDArray[np.intp]:
    """For each row, a code from 0 that it shares with the rows equal to it in all these columns."""
    codes, count = np.zeros(ranks.shape[1], np.intp), 1
    for column in ranks:
        level = np.cumsum(np.bincount(column) > 0) - 1
        codes, count = codes * (level[-1] + 1) + level[column], count * (level[-1] + 1)
        if count > len(codes):
            distinct, codes = np.unique(codes, return_inverse=True)
            count = len(distinct)
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def near_one(values: NDArray, axis: int | None = None) -> NDArray[np.float64]:
    """Values divided by a power of two, which is exact, so that their squares neither overflow nor vanish."""
    return np.ldexp(values, -np.frexp(np.abs(values).max(axis, keepdims=True))[1])


def standardised(columns: NDArray) -> NDArray[np.float64]:
    """Columns with unit variance, about their medians. Taking away one of its own values undoes a shift exactly."""
    columns, middle = near_one(columns, axis=1), columns.shape[1] // 2
    columns -= np.partition(columns, middle)[:, middle, None]
    spread = columns.std(axis=1, keepdims=True)
    return columns / np.where(spread > 0, spread, 1)
