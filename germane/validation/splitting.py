"""The rows for training, validation and test."""

import numpy as np

from germane.notes import Note
from germane.table.data import Data, Indices
from stopping import Classes, Grouped, Independent, Rows, Series, Survival, stretches

_SHARES = (3, 1, 1)


def split_rows(data: Data, rows: Rows, seed: int, *, in_order: bool) -> tuple[list[Indices], list[Note]]:
    """Three parts, and a note on how they were made unless that was at random."""
    rows, manner = _for_splitting(rows, len(data), in_order=in_order)
    rng, strata = np.random.default_rng(seed), _strata(data)
    if strata is None or not isinstance(rows, Independent):
        parts = rows.split(len(data), _SHARES, rng)
    else:
        members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
        dealt = ([own[part] for part in rows.split(len(own), _SHARES, rng)] for own in members)
        parts = [np.sort(np.concatenate(pieces)) for pieces in zip(*dealt, strict=True)]
    for name, part in zip(("training", "validation", "test"), parts, strict=True):
        if strata is not None and not (len(part) and data.take(part).target_varies):
            lack = "no event" if isinstance(data.y, Survival) else "only one class"
            raise ValueError(f"The {name} rows hold {lack} of {data.target!r}, so no model can be judged.")
    return parts, [Note("split", manner)] if manner else []


def _strata(data: Data) -> np.ndarray | None:
    """What each part should have its share of: the classes, or the events."""
    if isinstance(data.y, Survival):
        return data.y.event
    return data.y.values if isinstance(data.y, Classes) else None


def _for_splitting(rows: Rows, n: int, *, in_order: bool) -> tuple[Rows, str]:
    if isinstance(rows, Grouped):
        return rows, "The rows were split by whole groups."
    if not isinstance(rows, Series):
        return rows, ""
    if in_order:
        return rows, "The rows were split in order, so the test rows are the last fifth."
    # Rows that merely look like a series are often batches, and the last batch is not a future to foretell.
    note = 'The rows were split in whole stretches. To test on the last fifth, set rows="series".'
    return stretches(rows, n), note
