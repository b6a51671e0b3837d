"""Whether a target that lies in a few runs comes from a sorted table, or from a series."""

import numpy as np
from numpy.typing import ArrayLike

from stopping.arrays import standardised
from stopping.dependence.find_sorting import FEW_RUNS
from stopping.dependence.rows import Independent, Rows, Series
from stopping.dependence.shared import Partition
from stopping.outcomes.protocol import Outcome

DRIFTING = 0.6  # an autocorrelation within runs. Tables that are stored class by class mostly have under 0.4


def order_is_ambiguous(X: ArrayLike, y: Outcome, rows: Rows) -> bool:
    """Whether the rows could as well be read the other way: as a series, or as a sorted table.

    That takes a target in a few runs, and no column of times. It was read as a series, or else one of the
    selected numbers in `X` drifts within the runs, beyond a straight line such as a sort by size would give.
    """
    by_file = isinstance(rows, Series) and rows.clock is None and rows.units is None
    if not (by_file or (isinstance(rows, Independent) and rows.order == "sorted")):
        return False
    runs = np.concatenate([[0], np.cumsum(y.values[1:] != y.values[:-1])])
    if runs[-1] >= min(FEW_RUNS, len(runs) / 5):
        return False
    if by_file:
        return True
    groups, columns = Partition(runs), np.asarray(X, float).T
    filled = np.where(np.isnan(columns), np.nanmedian(columns, axis=1, keepdims=True), columns)
    time, left = groups.within(np.arange(1.0 * len(runs))), groups.within(standardised(filled))
    left -= (groups.means(left * time) / (groups.means(time**2) + 1e-300))[:, runs] * time
    rising = np.abs(np.sign(np.diff(filled))[:, np.diff(runs) == 0].mean(axis=1)) > 0.5
    drift = np.vecdot(left[:, 1:], left[:, :-1]) / (np.vecdot(left, left) + 1e-9 * len(runs))
    return bool((drift[~rising] > DRIFTING).any())
