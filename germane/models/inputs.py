"""Columns as inputs for a model, with scales, levels and the values for gaps from the training rows alone."""

from collections.abc import Iterable

import numpy as np
from attrs import frozen

from germane.table.data import Data, Indices, Values

MOST_LEVELS = 32  # of a category with an input for each, where responses can stand for the levels instead
_PIECES = 5  # of the training rows, each of which gets its levels' means from the others
_PRIOR_ROWS = 5.0  # the weight of the overall mean in that of a level


@frozen(eq=False)
class Inputs:
    """Standardised numbers without gaps.

    Attributes:
        values: All rows by inputs.
        owners: The column of the table that each input comes from.
    """

    values: Values
    owners: Indices

    @classmethod
    def of(cls, data: Data, train: Indices, responses: Values | None = None) -> "Inputs":
        """A category becomes one input for each training level. Gaps and other levels get the training mean.

        With the `responses` of the training rows, a category of many levels becomes their means by level, and
        a column's gaps become an input too.
        """
        numbers = np.setdiff1d(np.arange(data.X.shape[1]), data.categorical)
        blocks, owners = [data.X[:, numbers]], [numbers]
        for column in data.categorical:
            blocks.append(_levels(data.X[:, column], train, responses))
            owners.append(np.full(blocks[-1].shape[1], column))
        if responses is not None:
            owners.append(np.flatnonzero(np.isnan(data.X).any(axis=0)))
            blocks.append(np.isnan(data.X[:, owners[-1]]))
        values, owner = np.hstack(blocks), np.concatenate(owners)
        varies = np.fmax.reduce(values[train]) > np.fmin.reduce(values[train])
        order = np.flatnonzero(varies)[np.argsort(owner[varies], kind="stable")]
        values = values[:, order]
        values = (values - np.nanmean(values[train], axis=0)) / np.nanstd(values[train], axis=0)
        return cls(np.nan_to_num(values, copy=False), owner[order])

    def of_columns(self, columns: Iterable[int]) -> Values:
        """The inputs that come from some columns, in the order of the table."""
        return self.values[:, np.isin(self.owners, list(columns))]


def _levels(codes: Values, train: Indices, responses: Values | None) -> Values:
    levels = list(dict.fromkeys(codes[train][~np.isnan(codes[train])].tolist()))
    if responses is None or len(levels) <= MOST_LEVELS:
        return np.where(np.isin(codes, levels)[:, None], codes[:, None] == levels, np.nan)
    whole = np.nan_to_num(codes, nan=-1).astype(np.intp) + 1

    def means(used: Values) -> Values:
        sums = [np.bincount(whole[train], used * each, whole.max() + 1) for each in responses.T]
        return (sums / (np.bincount(whole[train], used, whole.max() + 1) + _PRIOR_ROWS)).T

    encoded = means(np.ones(len(train)))[whole]
    pieces = np.random.default_rng(0).permutation(len(train)) % _PIECES
    for piece in range(_PIECES):  # a row's own response would make its level look informative
        own = train[pieces == piece]
        encoded[own] = means(1.0 * (pieces != piece))[whole[own]]
    return encoded
