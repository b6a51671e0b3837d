"""Folds for cross-validation, in which no held-out row is tied to a training row."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from stopping.arrays import Indices
from stopping.dependence.rows import Grouped, Independent, Rows, Series

FIRST_TRAINING = 3  # stretches of a series, each as long as one that is held out
STRETCHES = 25


class Fold(NamedTuple):
    """The rows to learn from, and those to predict."""

    train: Indices
    test: Indices


def folds(rows: Rows, n: int, count: int, rng: Generator, *, strata: ArrayLike | None = None) -> list[Fold]:
    """Up to `count` folds. Groups stay whole, and a stretch of a series is predicted from its past alone.

    Independent rows are dealt so that each fold has its share of low and high `strata`, such as classes.

    >>> [(len(train), test.tolist()) for train, test in folds(Series(), 10, 2, np.random.default_rng(0))]
    [(6, [6, 7]), (8, [8, 9])]
    """
    if isinstance(rows, Independent) and strata is not None:
        order = np.lexsort((rng.random(n), np.asarray(strata)))
        places = rng.permuted(np.tile(np.arange(count), (-(-n // count), 1)), axis=1).ravel()[:n]
        parts = [np.sort(order[places == place]) for place in range(count)]
    else:
        most = int(rows.labels.max()) + 1 if isinstance(rows, Grouped) else n
        if isinstance(rows.between if isinstance(rows, Grouped) else rows, Series):
            parts = rows.split(n, [FIRST_TRAINING, *[1] * max(min(count, most - 1), 1)], rng)
            return [Fold(np.sort(np.concatenate(parts[:i])), parts[i]) for i in range(1, len(parts))]
        parts = rows.split(n, [1] * max(min(count, most), 2), rng)
    return [Fold(np.setdiff1d(np.arange(n), part), part) for part in parts]


def stretches(series: Series, n: int) -> Grouped:
    """A series as groups of successive rows, for where its end is no future to foretell."""
    places = np.argsort(np.argsort(series.times(n), kind="stable"))
    return Grouped(places * STRETCHES // n)
