"""Columns as inputs for a model, with scales, levels and the values for gaps from the training rows alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from germane.table.data import Data, Indices, Subset, Values

Predict = Callable[[Values], Values]


class Parts(NamedTuple):
    """The rows of one array, split three ways."""

    train: Values
    validation: Values
    test: Values


def inputs(data: Data, columns: Subset, split: list[Indices]) -> Parts:
    """Some columns, split and standardised."""
    blocks = [Parts(*(np.empty((len(part), 0)) for part in split))]
    for j in sorted(columns):
        blocks.append(
            _encoded(Parts(*(data.X[part, j] for part in split)), categorical=j in data.categorical)
        )
    return Parts(*map(np.hstack, zip(*blocks, strict=True)))


def _encoded(column: Parts, *, categorical: bool) -> Parts:
    """A column with NaN for gaps, as standardised inputs.

    A category becomes one input for each training level. Gaps and other levels get the training mean.
    """
    wide = [part[:, None] for part in column]
    if categorical:
        levels = list(dict.fromkeys(column.train[~np.isnan(column.train)].tolist()))
        wide = [np.where(np.isin(part, levels), part == levels, np.nan) for part in wide]
    seen = wide[0][~np.isnan(wide[0]).any(axis=1)]
    if not seen.size or not np.ptp(seen):
        return Parts(*(part[:, :0] for part in wide))
    return Parts(*(np.nan_to_num((part - seen.mean(axis=0)) / seen.std(axis=0)) for part in wide))
