"""A table cut into blocks of rows, and the base that each candidate is tested on."""

from functools import cached_property

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Indices, Subset
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.blocks import Given
from stopping.conditional.fit import Base
from stopping.dependence.noise import Noise
from stopping.dependence.pilot import Pilot
from stopping.dependence.rows import Grouped, Rows, Series, layers
from stopping.dependence.shared import groupings, without
from stopping.outcomes.protocol import Part, Response
from stopping.regression.basis import ROUGH, Basis
from stopping.regression.columns import Features

BLOCK_ROWS = 16_000  # few enough for the terms of a fit to stay in a processor's cache
ROWS_PER_LEVEL = 8  # of the widest category, that a block must have
GROUPS_PER_BLOCK = 20
KEPT_BLOCKS = 6  # whose fits are kept
RUNS_PER_LEVEL = 8  # of a column that a table is sorted by, perhaps after others
SORT_KEY = -1  # stands for any such column, so that they share their fits
MANY_MEMBERS = 10  # a larger base gets no more functions of a number than a candidate does
MEMBER_FUNCTIONS = (
    8,
    24,
)  # between these, n^0.4: twice the order that is best for a function with two derivatives


def row_blocks(features: Features, rows: Rows, seed: int) -> list[Indices]:
    """Parts of the rows that say little about each other."""
    n, columns = features.rows, features.columns
    count = round(n / max(BLOCK_ROWS, ROWS_PER_LEVEL * columns.distinct[columns.category].max(initial=0)))
    if isinstance(rows, Grouped):
        count = min(count, (rows.labels.max() + 1) // GROUPS_PER_BLOCK)
    return rows.split(n, [1] * count, np.random.default_rng([seed, 4])) if count > 1 else [np.arange(n)]


@frozen(eq=False)
class Block:
    """The table on some rows."""

    features: Features
    rows: Rows
    parts: tuple[tuple[Response, ...], ...]
    weights: Array | None
    keeps: bool
    _bases: dict[int, Basis] = field(factory=dict)

    @classmethod
    def each(
        cls, features: Features, rows: Rows, parts: tuple[Part, ...], weights: Array | None, seed: int
    ) -> list["Block"]:
        blocks = row_blocks(features, rows, seed)
        if len(blocks) == 1:
            return [cls(features, rows, tuple(part.responses for part in parts), weights, True)]
        return [
            cls(
                Features(features.columns.on(chosen), features.groups),
                rows.take(chosen),
                tuple(tuple(response.take(chosen) for response in part.responses) for part in parts),
                None if weights is None else weights[chosen],
                number < KEPT_BLOCKS,
            )
            for number, chosen in enumerate(blocks)
        ]

    @cached_property
    def noises(self) -> list[tuple[Noise, ...]]:
        """For each part, the noise of each response."""
        pilot = Pilot(self.features.columns)
        return [tuple(pilot.noise(response.values, self.rows) for response in part) for part in self.parts]

    @cached_property
    def trends(self) -> Array:
        return self.rows.trends(self.features.rows)

    @cached_property
    def owners(self) -> set[int | None]:
        """The columns that name groups."""
        return {each.owner for each in layers(self.rows) if isinstance(each, Grouped)}

    def given(self, part: int, base: Subset, exempt: int | None, adjustment: Adjustment) -> Given:
        """`exempt` is a column that is being tested, so that its own groups or trends are not taken out."""
        n = self.features.rows
        basis = Basis.stacked([self._basis(member, len(base) > MANY_MEMBERS) for member in base], n)
        trends = self.trends if exempt is None or exempt in self.owners else self.trends[:0]
        noises = tuple(noise if exempt is None else without(noise, exempt) for noise in self.noises[part])
        held = Base(self.features.joined(zip(base)).compact(), basis, trends)
        return Given(held, self.parts[part], noises, self.weights, adjustment, self.keeps)

    def _basis(self, feature: int, short: bool) -> Basis:
        if (basis := self._bases.get(feature)) is None:
            size = int(np.clip(min(self.features.rows, BLOCK_ROWS / 2) ** 0.4, *MEMBER_FUNCTIONS))
            basis = Basis.of(self.features.joined([(feature,)]), size).orthonormal()
            self._bases.update({feature: basis} if self.keeps else {})
        return basis.take((basis.kinds != ROUGH) | (np.cumsum(basis.kinds == ROUGH) <= 4)) if short else basis


@frozen(eq=False)
class Roles:
    """The columns that show how the rows are tied, and what that means for a test.

    A column that names groups, or holds the time, is tested on the offsets or trends that it stands for. Once a
    member, a name would hide every column that is constant within its groups. So such a column is tested without
    it, on the evidence of the groups alone, as in a mixed model; and so is any column, if the outcome is constant.

    Attributes:
        groups: For each feature, its columns.
        clocks: The columns that hold the time of a series.
        keys: The columns that a series is sorted by. A trend or a cycle would take out all that they tell.
        hidden: For each column that names groups, those that it would hide; None for all.
    """

    groups: tuple[Subset, ...]
    clocks: frozenset[int]
    keys: frozenset[int]
    hidden: dict[int, frozenset[int] | None]

    @classmethod
    def of(cls, block: Block) -> "Roles":
        flat = {each.owner for noises in block.noises for each in groupings(noises[0]) if each.flat}
        hidden = {
            each.owner: None if each.owner in flat else frozenset(each.columns)
            for each in layers(block.rows)
            if isinstance(each, Grouped) and each.owner is not None
        }
        clocks = {
            each.column for each in layers(block.rows) if isinstance(each, Series) and each.column is not None
        }
        return cls(block.features.groups, frozenset(clocks), _sort_keys(block), hidden)

    def setting(self, base: Subset, addition: Subset) -> tuple[Subset, int | None]:
        """The base to test an addition on, and the column of it that is exempt."""
        if not (special := self.clocks | self.keys | self.hidden.keys()):
            return base, None
        columns = {j for feature in addition for j in self.groups[feature]}
        hiding = {owner for owner, hidden in self.hidden.items() if hidden is None or columns <= hidden}
        shown = tuple(member for member in base if hiding.isdisjoint(self.groups[member]))
        exempt = min(columns & special, default=None)
        return shown, SORT_KEY if exempt in self.keys - self.clocks - self.hidden.keys() else exempt


def _sort_keys(block: Block) -> frozenset[int]:
    """The columns that lie in a few long runs, or that count through the same few values again and again."""
    if not len(block.trends):
        return frozenset()
    columns, n = block.features.columns, block.features.rows
    keys = set()
    for j in np.flatnonzero(columns.distinct <= n / 4).tolist():
        codes = np.unique(columns.line[j], return_inverse=True)[1]
        runs = codes[np.diff(codes, prepend=-1) != 0]
        steps = len(np.unique(runs[:-1] * n + runs[1:]))
        counts = steps <= 1.5 * columns.distinct[j] and (columns.distinct[j] > 2 or len(runs) > 0.9 * n)
        if counts or len(runs) <= min(RUNS_PER_LEVEL * columns.distinct[j], n / RUNS_PER_LEVEL):
            keys.add(j)
    return frozenset(keys)
