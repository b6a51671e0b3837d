"""Missing cells of features, filled in a way that adds no dependence on the target."""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray


def fill(
    X: NDArray[np.float64], gaps: NDArray[np.bool_], groups: tuple[tuple[int, ...], ...], seed: int
) -> None:
    """Fill each gap in `X` from a random other row of its column.

    A feature's draws are keyed by the order of its own values, so that its place, name and unit do not
    matter. Columns of one group that have the same gaps take the same rows.
    """
    gapped = set(np.flatnonzero(gaps.any(axis=0)).tolist())
    for columns in (columns for columns in groups if not gapped.isdisjoint(columns)):
        key = crc32(np.argsort(X[:, columns[0]], kind="stable").astype("<i8").data)
        for column in gapped.intersection(columns):
            gap = gaps[:, column]
            X[gap, column] = np.random.default_rng([seed, key]).choice(X[~gap, column], gap.sum())
