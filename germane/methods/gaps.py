"""Missing cells filled in a way that adds no dependence on the target, for whoever cannot take gaps."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np
from attrs import evolve

from germane.notes import Note
from germane.table import sparse
from germane.table.data import Data
from germane.wording import counted, listed


def filled(data: Data, seed: int) -> Data:
    """A copy of `data` in which each gap holds the value of a random other row of its column.

    A feature's draws are keyed by the order of its own values, so that its place, name and unit do not
    matter. Columns of one group that have the same gaps take the same rows.
    """
    gaps = np.isnan(data.X)
    if not (gapped := set(np.flatnonzero(gaps.any(axis=0)).tolist())):
        return data
    X = data.X.copy(order="F")
    for columns in (columns for columns in data.groups if not gapped.isdisjoint(columns)):
        key = crc32(np.argsort(X[:, columns[0]], kind="stable").astype("<i8").data)
        for column in gapped.intersection(columns):
            gap, rng = gaps[:, column], np.random.default_rng([seed, key])
            X[gap, column] = 0 if gap.all() else rng.choice(X[~gap, column], gap.sum())
    return evolve(data, X=X).noted(*gap_notes(data, "Filled {} with random draws from the same column"))


def gap_notes(data: Data, treatment: str) -> Iterator[Note]:
    """A note that names the columns with gaps, if there are any. `treatment` has a place for their count."""
    counts = data.whole.gaps if data.whole else np.isnan(data.X).sum(axis=0)
    if data.sparse is not None:
        counts = np.r_[counts, np.bincount(sparse.gaps(data.sparse)[1], minlength=data.sparse.shape[1])]
    if names := [name for name, count in zip(data.columns(data.features), counts, strict=True) if count]:
        cells = counted(int(counts.sum()), "missing cell")
        yield Note("gaps", f"{treatment.format(cells)}: {listed(names)}.", names)
