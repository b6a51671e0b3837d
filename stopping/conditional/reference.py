"""Blocks for a table that is never in memory as a whole.

A sample decides what must be the same in all blocks for their sums to add: the forms of the columns, and the
responses that the outcome is cut into. Each block is then made from its own rows alone.
"""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Subset
from stopping.conditional.assembly import cycles_of, scaled_weights
from stopping.conditional.layout import CACHE_BYTES, Block, block_count, group_count
from stopping.dependence.rows import Rows
from stopping.outcomes.classes import Binary
from stopping.outcomes.number import Continuous
from stopping.outcomes.proportion import Proportion, weighted_parts
from stopping.outcomes.protocol import Outcome, Part, Response
from stopping.outcomes.several import Several
from stopping.regression.columns import Features
from stopping.regression.forms import Forms


@frozen(eq=False)
class Reference:
    """A sample, as the pattern for blocks that `ConditionalTest.over` can take."""

    _forms: Forms
    _groups: tuple[Subset, ...]
    _outcome: Outcome
    _parts: tuple[Part, ...]
    _group_count: int | None

    @classmethod
    def of(
        cls,
        X: Array,
        y: Outcome,
        *,
        groups: tuple[Subset, ...],
        categorical: Sequence[int],
        times: Sequence[int],
        weights: Array | None,
        rows: Rows,
    ) -> "Reference":
        """From a sample, with the arguments of `conditional_test`."""
        parts = y.parts() if scaled_weights(weights, len(y)) is None else weighted_parts(y)
        return cls(Forms.of(X.T, categorical, cycles_of(X, times, rows)), groups, y, parts, group_count(rows))

    def count(self, rows: int) -> int:
        """Into how many blocks a table of so many rows is best cut."""
        return block_count(rows, self._forms.columns, self._group_count)

    def block(self, X: Array, y: Outcome, weights: Array | None, rows: Rows, *, keeps: bool) -> Block:
        """The block of some rows, with its noise estimated.

        Args:
            weights: On a scale that gives those of all blocks together a mean near 1.
            keeps: Whether it will stay in memory, and so should keep its fits.
        """
        pairs = list(zip(_each(self._outcome), _each(y), strict=True))
        parts = tuple(
            tuple(_response(response, *pairs[part.target]) for response in part.responses)
            for part in self._parts
        )
        block = Block(Features(self._forms(X.T), self._groups), rows, parts, weights, CACHE_BYTES * keeps)
        block.noises  # noqa: B018 - estimated once, and stored with the block
        return block


def _each(outcome: Outcome) -> tuple[Outcome, ...]:
    return outcome.outcomes if isinstance(outcome, Several) else (outcome,)


def _response(like: Response, sample: Outcome, outcome: Outcome) -> Response:
    """What `like` is to the outcome of the sample, for another outcome."""
    match like:
        case Binary():
            return like.take(_rows_of(outcome.values, sample.values))
        case Continuous():
            return Continuous(outcome.values)
        case Proportion():
            return Proportion(Binary(outcome.values, np.ones(len(outcome), bool)))
    return outcome.parts()[0].responses[0]


def _rows_of(values: Array, sample: Array) -> Indices:
    """For each value, a row of the sample that has it; failing that, one with the sample's rarest."""
    distinct, first, counts = np.unique(sample, return_index=True, return_counts=True)
    places = np.searchsorted(distinct, values).clip(max=len(distinct) - 1)
    return first[np.where(distinct[places] == values, places, counts.argmin())]
