"""A table cut into blocks of rows."""

from functools import cached_property

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Indices, Subset
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.blocks import Given
from stopping.conditional.fit import Base
from stopping.conditional.roles import Role
from stopping.dependence.noise import Noise
from stopping.dependence.pilot import Pilot
from stopping.dependence.rows import Grouped, Places, Rows, layers, restricted
from stopping.dependence.shared import only, without
from stopping.outcomes.protocol import Part, Response
from stopping.regression.basis import ROUGH, Basis
from stopping.regression.columns import Features

BLOCK_ROWS = 16_000  # few enough for the terms of a fit to stay in a processor's cache
ROWS_PER_LEVEL = 8  # of the widest category, that a block must have
GROUPS_PER_BLOCK = 20
KEPT_BLOCKS = 6  # whose fits are kept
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
    _trends: dict[tuple[bool, bool], Array] = field(factory=dict)
    _memo: dict[Subset, object] = field(factory=dict)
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
        """For each part, each response's noise. Coordinates would explain some of a field, so stay out."""
        axes = {j for each in layers(self.rows) if isinstance(each, Places) for j in each.columns}
        columns = self.features.columns
        pilot = Pilot(columns.take(sorted(set(range(len(columns.line))) - axes)) if axes else columns)
        return [tuple(pilot.noise(response.values, self.rows) for response in part) for part in self.parts]

    def given(self, part: int, base: Subset, role: Role, adjustment: Adjustment) -> Given:
        """One part of the outcome on a base, for candidates of this role."""
        n, kept = self.features.rows, (role.trend, role.cycles)
        if kept not in self._trends:
            self._trends[kept] = restricted(self.rows, trend=role.trend, cycles=role.cycles).trends(n)
        basis = Basis.stacked([self._basis(member, len(base) > MANY_MEMBERS) for member in base], n)
        noises = tuple(
            noise if role.owner is None else without(noise, role.owner) for noise in self.noises[part]
        )
        noises = noises if role.grouping is None else tuple(only(noise, role.grouping) for noise in noises)
        held = Base(
            self.features.joined(zip(base)).compact(),
            basis,
            self._trends[kept],
            base,
            self._memo if self.keeps else {},
        )
        return Given(held, self.parts[part], noises, self.weights, adjustment, self.keeps)

    def _basis(self, feature: int, short: bool) -> Basis:
        if (basis := self._bases.get(feature)) is None:
            size = int(np.clip(min(self.features.rows, BLOCK_ROWS / 2) ** 0.4, *MEMBER_FUNCTIONS))
            basis = Basis.of(self.features.joined([(feature,)]), size).with_tails().orthonormal()
            self._bases.update({feature: basis} if self.keeps else {})
        return basis.take((basis.kinds != ROUGH) | (np.cumsum(basis.kinds == ROUGH) <= 4)) if short else basis
