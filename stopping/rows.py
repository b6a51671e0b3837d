"""How the rows of a table relate to each other, which decides how they may be shuffled and drawn.

Each kind answers the same four questions, with arrays of row numbers:

- `permutations(n, rng)`: reorderings that are as likely as the real order if a column is unrelated to y;
- `subsample(n, size, rng)`: about `size` rows without replacement, in their own order;
- `split(n, shares, rng)`: disjoint parts that cover the rows, such that one says little about the next;
- `take(rows)`: how some of the rows relate to each other.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import cmp_using, field, frozen
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.intp]


@frozen
class Independent:
    """Rows that were drawn one by one: any order is as likely as any other."""

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """Free shuffles, without end."""
        while True:
            yield rng.permutation(n)

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """Any `size` rows."""
        return np.sort(rng.choice(n, size, replace=False))

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Rows dealt at random."""
        return [np.sort(part) for part in np.split(rng.permutation(n), _cuts(n, shares))]

    def take(self, rows: Indices) -> "Independent":
        """Some independent rows are independent."""
        return self


def _coefficients(values: ArrayLike) -> tuple[float, ...]:
    return tuple(np.asarray(values, dtype=float).ravel().tolist())


@frozen
class Series:
    """Rows in order of time or depth, where neighbours resemble each other.

    Attributes:
        ar: Autoregression coefficients of the noise, which the default test filters out; empty to
            estimate them.
    """

    ar: tuple[float, ...] = field(default=(), converter=_coefficients)

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """The n - 1 circular shifts in random order. A shift keeps a column's autocorrelation."""
        return (np.roll(np.arange(n), shift) for shift in 1 + rng.permutation(n - 1))

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """One stretch of rows, which may wrap round the end so that every row is as likely to be in it."""
        return np.sort((rng.integers(n) + np.arange(size)) % n)

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Successive stretches: the last part is the future of the others."""
        return np.split(np.arange(n), _cuts(n, shares))

    def take(self, rows: Indices) -> "Series":
        """A stretch of a series is a series."""
        return self


def by_first_appearance(values: NDArray[Any]) -> Indices:
    """Codes from 0 for the distinct values, in the order in which they first appear."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def _codes(labels: ArrayLike) -> Indices:
    """Labels as codes in order of first appearance, so that their spelling cannot change a draw."""
    values = np.asarray(labels)
    if values.ndim != 1:
        raise ValueError(
            f"Group labels must be one label for each row, not an array of shape {values.shape}."
        )
    codes = by_first_appearance(values)
    codes.flags.writeable = False
    return codes


@frozen
class Grouped:
    """Rows in groups (wells, patients) that are independent of each other, though not within.

    Attributes:
        labels: The group of each row, as a code from 0.
    """

    labels: Indices = field(converter=_codes, eq=cmp_using(np.array_equal), hash=False)

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """Groups of one size trade places, and rows are shuffled within each.

        No group is cut in two: pieces would look less alike than real groups, and chance would seem small.
        """
        sizes = self._sizes(n)
        places = np.lexsort((self.labels, sizes[self.labels]))
        while True:
            order = np.empty(n, np.intp)
            turn = rng.permutation(len(sizes))[self.labels]
            order[places] = np.lexsort((rng.random(n), turn, sizes[self.labels]))
            yield order

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """Whole groups, with as near to `size` rows as their random order allows."""
        return np.arange(n) if size >= n else self.split(n, (size, n - size), rng)[0]

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Whole groups dealt at random, at least one to each part."""
        sizes = self._sizes(n)
        spare = len(sizes) - len(shares)
        if spare < 0:
            raise ValueError(f"The rows must fall in at least {len(shares)} groups, not {len(sizes)}.")
        order = rng.permutation(len(sizes))
        nearest = np.searchsorted(np.cumsum(sizes[order]) - sizes[order] / 2, _cuts(n, shares))
        least = np.arange(1, len(shares))
        cuts = least + np.maximum.accumulate(np.clip(nearest - least, 0, spare))
        return [np.flatnonzero(np.isin(self.labels, part)) for part in np.split(order, cuts)]

    def take(self, rows: Indices) -> "Grouped":
        """The groups of those rows."""
        return Grouped(self.labels[rows])

    def _sizes(self, n: int) -> Indices:
        if len(self.labels) != n:
            raise ValueError(f"There are {len(self.labels)} group labels for {n} rows.")
        return np.bincount(self.labels)


Rows = Independent | Series | Grouped


def _cuts(n: int, shares: Sequence[float]) -> Indices:
    return np.rint(n * np.cumsum(shares)[:-1] / sum(shares)).astype(np.intp)
