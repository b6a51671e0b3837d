"""Dealing rows to blocks as they arrive, without a look at those to come.

Each row gets a key, and a block is a range of keys. As in `Rows.split`, independent rows go anywhere, a group
stays whole, and a series is cut into stretches. A key is a complex number, since numpy orders those by their
real parts and then by their imaginary ones.
"""

from functools import reduce

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from stopping.arrays import Array, Indices
from stopping.dependence.copies import equal_pairs, hashed
from stopping.dependence.rows import Grouped, Independent, Series
from stopping.dependence.ties import Ties

Keys = NDArray[np.complexfloating]

SAMPLED_PER_BLOCK = 16  # keys. Blocks that are cut by so many differ in size by a quarter.
FINEST = 3  # columns that must tell the rows apart; more would seem to, even if they were all alike
CHANCE_COPIES = 1e-3  # the share of rows that may equal another by chance, if equal rows are to meet


@frozen(eq=False)
class Dealer:
    """The block of any row of a table. Tables are as `Ties` takes them.

    Attributes:
        joins_copies: Whether equal rows get the same block. Where they are natural, that would sort the rows
            by their outcome.
        cuts: The keys at which the blocks after the first begin.
    """

    ties: Ties
    salt: int
    joins_copies: bool
    cuts: Keys

    @classmethod
    def of(cls, ties: Ties, sample: Array, positions: Indices, rows: int, count: int, seed: int) -> "Dealer":
        """For about `count` blocks, from a random sample of a table of so many rows."""
        salt, tied = (
            int(np.random.default_rng([seed, 4]).integers(2**31)),
            not isinstance(ties.rows, Independent),
        )
        dealer = cls(ties, salt, tied or _is_fine(sample, rows), np.arange(1, count) / count + 0j)
        if not tied:
            return dealer
        keys = np.unique(dealer._keys(sample, positions))
        count = max(min(count, len(keys) // SAMPLED_PER_BLOCK), 1)
        return evolve(dealer, cuts=keys[np.arange(1, count) * len(keys) // count])

    @property
    def count(self) -> int:
        return len(self.cuts) + 1

    def __call__(self, table: Array, positions: Indices) -> Indices:
        """The block of each of some rows, which have these positions in the whole table."""
        return np.searchsorted(self.cuts, self._keys(table, positions), side="right")

    def _keys(self, table: Array, positions: Indices) -> Keys:
        ties, places = self.ties, positions.astype(float)
        if isinstance(ties.rows, Series):
            return places + 0j if (clock := ties.clock(table)) is None else clock + 1j * places
        if isinstance(ties.rows, Grouped) and ties.key is not None and ties.between:
            labels = table[ties.key]
            group = self._uniform(np.where(np.isnan(labels), -0.5 - places, labels))
            if (clock := ties.between.clock(table)) is not None:
                return clock + 1j * group
            return (places if isinstance(ties.between.rows, Series) else group) + 0j
        if not self.joins_copies:
            return self._uniform(places) + 0j
        contents = reduce(np.add, (hashed(column, j) for j, column in enumerate(table)))
        return self._uniform(contents.astype(float)) + 0j

    def _uniform(self, values: Array) -> Array:
        """A number from 0 to 1 that is as good as random, and the same for equal values."""
        return hashed(values, self.salt) / 2.0**64


def _is_fine(sample: Array, rows: int) -> bool:
    """Whether a few columns have so many values that two rows of the table are equal only as copies."""
    pairs = max(sample.shape[1] * (sample.shape[1] - 1) / 2, 1)
    ties = sorted((equal_pairs(column) + 1) / pairs for column in sample)
    return bool(rows * np.prod(ties[:FINEST]) < CHANCE_COPIES)
