"""Whether a target that lies in a few runs comes from a sorted table, or from a series."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from stopping.dependence.find_sorting import FEW_RUNS
from stopping.arrays import Array, standardised
from stopping.dependence.rows import Independent, Rows, Series
from stopping.dependence.shared import Partition
from stopping.outcomes.protocol import Outcome

DRIFTING = 0.6  # an autocorrelation within runs. Tables that are stored class by class mostly have under 0.4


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
    drift = np.vecdot(left[:, 1:], left[:, :-1]) / (np.vecdot(left, left) + 1e-9 * len(runs))
    return bool((drift > DRIFTING).any()) and not _sorted_by_size(table)


def _sorted_by_size(table: Array) -> bool:
    """Whether some measurement runs one way, and starts again now and then. A counter has even steps."""
    steps = np.diff(table)
    ups, downs = np.count_nonzero(steps > 0, axis=1), np.count_nonzero(steps < 0, axis=1)
    along, against = np.maximum(ups, downs), np.minimum(ups, downs)
    one_way = steps[(against > 0) & (against < FEW_RUNS) & (along > 10 * against)]
    return any(len(np.unique(each.round(9))) > FEW_RUNS / 2 for each in one_way)
