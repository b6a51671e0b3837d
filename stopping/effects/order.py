"""Whether a target that lies in a few runs comes from a sorted table, or from a series."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from stopping.arrays import Array, Indices, mean_square, standardised
from stopping.dependence.find_sorting import FEW_RUNS
from stopping.dependence.rows import Independent, Rows, Series
from stopping.dependence.shared import Partition
from stopping.outcomes.protocol import Outcome

# A column wanders if its variogram at lag 1 is a small share of its variance within runs. Classes that are
# hidden in a run lower that share too, but leave the variogram as flat as it is for independent rows.
SMOOTH, DRIFTING = 0.15, 0.4
LAG, LOCAL = 6, 0.55  # the variogram at lag 1 over that at this lag, in an autoregression of about 0.5


def order_is_ambiguous(X: ArrayLike, y: Outcome, rows: Rows, selected: Sequence[int]) -> bool:
    """Whether the rows could as well be read the other way: as a series, or as a sorted table.

    That takes a target in a few runs, and no column of times. The rows were read as a series, or else one of
    the `selected` numbers drifts within the runs, and no column shows that each run was sorted by size.
    """
    by_file = isinstance(rows, Series) and rows.clock is None and rows.units is None
    if not (by_file or (isinstance(rows, Independent) and rows.order == "sorted")):
        return False
    runs = np.concatenate([[0], np.cumsum(y.values[1:] != y.values[:-1])])
    if runs[-1] >= min(FEW_RUNS, len(runs) / 5):
        return False
    if by_file:
        return True
    table = np.asarray(X, float).T
    columns = table[list(selected)]
    filled = np.where(np.isnan(columns), np.nanmedian(columns, axis=1, keepdims=True), columns)
    left = Partition(runs).within(standardised(filled))
    variance, near, far = mean_square(left) + 1e-9, *(_variogram(left, runs, lag) for lag in (1, LAG))
    wanders = (near < SMOOTH * variance) | ((near < DRIFTING * variance) & (near < LOCAL * far))
    return bool((wanders & (variance > 1e-6)).any()) and not _sorted_by_size(table)


def _variogram(columns: Array, runs: Indices, lag: int) -> Array:
    """Half the mean squared change over so many rows of one run."""
    same = runs[lag:] == runs[:-lag]
    return (columns[:, lag:] - columns[:, :-lag]) ** 2 @ same / (2 * max(same.sum(), 1))


def _sorted_by_size(table: Array) -> bool:
    """Whether some measurement runs one way, and starts again now and then. A counter has even steps."""
    steps = np.diff(table)
    ups, downs = np.count_nonzero(steps > 0, axis=1), np.count_nonzero(steps < 0, axis=1)
    along, against = np.maximum(ups, downs), np.minimum(ups, downs)
    one_way = steps[(against > 0) & (against < FEW_RUNS) & (along > 10 * against)]
    return any(len(np.unique(each.round(9))) > FEW_RUNS / 2 for each in one_way)
