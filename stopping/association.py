"""Which features resemble each other, whatever the outcome."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike
from scipy.special import chdtri

from stopping.arrays import Singles
from stopping.regression.basis import Basis
from stopping.regression.columns import Columns, Features

FUNCTIONS = 4  # of a number: enough to see a square, or a coarse version of it
MOST_ROWS = 2000  # they show any correlation above 0.15, and a weaker one makes no proxy
BATCH = 512  # features whose functions are held at a time
BY_CHANCE = 1e-4  # the share of unrelated pairs that count as alike


@frozen(eq=False)
class Likeness:
    """What `likeness` returns."""

    _features: Features

    def __call__(self, members: Iterable[int]) -> list[dict[int, float]]:
        """For each member, the other features that resemble it more than chance would, the closest first.

        With C the correlations between the orthonormal basis functions of two features, n · Σ C² is a χ² if
        they are independent (Pillai's trace). Their likeness is the largest share of the variance of any one
        function that the other feature's functions explain.
        """
        held, count = list(members), len(self._features.groups)
        found: list[dict[int, float]] = [{} for _ in held]
        if not held:
            return found
        own, n = self._basis(held), self._features.rows
        for start in range(0, count, BATCH):
            others = self._basis(range(start, min(start + BATCH, count)))
            squares = (own.values @ others.values.T / n) ** 2
            of_theirs = np.add.reduceat(squares, own.starts)
            of_ours = np.maximum.reduceat(np.add.reduceat(squares, others.starts, axis=1), own.starts)
            shares = np.maximum(np.maximum.reduceat(of_theirs, others.starts, axis=1), of_ours)
            chi2 = n * np.add.reduceat(of_theirs, others.starts, axis=1)
            df, places = np.unique(np.outer(_dimensions(own), _dimensions(others)), return_inverse=True)
            for i, j in np.argwhere(chi2 > chdtri(df, BY_CHANCE)[places]).tolist():
                if start + j != held[i]:
                    found[i][start + j] = min(float(shares[i, j]), 1.0)
        return [dict(sorted(each.items(), key=lambda item: -item[1])) for each in found]

    def _basis(self, features: Iterable[int]) -> Basis:
        return Basis.of(self._features.joined(zip(features)), FUNCTIONS).orthonormal()


def _dimensions(basis: Basis) -> Singles:
    return np.maximum(np.add.reduceat(1.0 * basis.values.any(axis=1), basis.starts), 1)


def likeness(
    X: ArrayLike, *, groups: Sequence[Sequence[int]] | None = None, categorical: Sequence[int] = ()
) -> Likeness:
    """A function that finds the proxies of features, through any smooth shape and in any kind of column.

    The arguments are those of `conditional_test`.

    >>> X = np.random.default_rng(0).normal(size=(300, 3))
    >>> X[:, 2] = X[:, 0] ** 2
    >>> [list(proxies) for proxies in likeness(X)([0, 1])]
    [[2], []]
    """
    values = np.asarray(X, float)
    rows = np.random.default_rng(0).permutation(len(values))[:MOST_ROWS]
    columns = Columns.of(values[rows].T, categorical)
    return Likeness(
        Features.each(columns) if groups is None else Features(columns, tuple(map(tuple, groups)))
    )
