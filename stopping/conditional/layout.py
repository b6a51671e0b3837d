"""A table cut into blocks of rows."""

from operator import attrgetter

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Indices, Subset
from stopping.cache import Cache
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.blocks import Given
from stopping.conditional.fit import Base
from stopping.conditional.roles import Role, Roles, Setting
from stopping.dependence.noise import Noise
from stopping.dependence.pilot import Pilot
from stopping.dependence.rows import Grouped, Places, Rows, layers, restricted
from stopping.dependence.shared import only, unfiltered, without
from stopping.outcomes.protocol import Response
from stopping.regression.basis import ROUGH, Basis
from stopping.regression.columns import Columns, Features
from stopping.regression.forms import Unformed

BLOCK_ROWS = 16_000  # few enough for the terms of a fit to stay in a processor's cache
ROWS_PER_LEVEL = 8  # of the widest category, that a block must have
GROUPS_PER_BLOCK = 20
KEPT_BLOCKS = 4  # whose fits are kept
CACHE_BYTES = 100e6  # of the fits of all blocks
SAMPLE_SHARE, FEWEST_SAMPLED = 8, 2500  # a long table is first tried on one row in so many
MANY_MEMBERS = 10  # a larger base gets no more functions of a number than a candidate does
# Between these, n^0.4: twice the order that is best for a function with two derivatives.
MEMBER_FUNCTIONS = 8, 24


def block_count(n: int, columns: Columns, groups: int | None, size: float | None = None) -> int:
    """Into how many blocks of about this size n rows can be cut, if they fall in so many groups."""
    count = round(
        n / max(size or BLOCK_ROWS, ROWS_PER_LEVEL * columns.distinct[columns.category].max(initial=0))
    )
    return max(count if groups is None else min(count, groups // GROUPS_PER_BLOCK), 1)


def group_count(rows: Rows) -> int | None:
    """None if the rows are not in groups."""
    return int(rows.labels.max()) + 1 if isinstance(rows, Grouped) else None


def _count(features: Features, rows: Rows, size: float) -> int:
    return block_count(features.rows, features.columns, group_count(rows), size)


@frozen(eq=False)
class Block:
    """The table on some rows.

    Attributes:
        room: The bytes that it may fill with fits, so as not to make them again.
        positions: Those of its rows in the table; None if it is the table.
        pilot_columns: How many of its first columns the noise is estimated with; None for all.
    """

    features: Features
    rows: Rows
    parts: tuple[tuple[Response, ...], ...]
    weights: Array | None
    room: float = CACHE_BYTES
    positions: Indices | None = None
    pilot_columns: int | None = None
    _noises: list[tuple[Noise, ...]] = field(factory=list, init=False)
    _trends: Cache[tuple[bool, bool], Array] = field(factory=Cache, init=False)
    _memo: Cache[Subset, object] = field(factory=Cache, init=False)
    _bases: Cache[tuple[int, bool], Basis] = field(factory=Cache, init=False)
    _stacks: Cache[Subset, Basis] = field(factory=Cache, init=False)
    _givens: Cache[tuple[int, Setting], Given] = field(factory=Cache, init=False)

    def load(self) -> "Block":
        """A block in memory is its own source."""
        return self

    def take(self, chosen: Indices, room: float) -> "Block":
        return Block(
            Features(self.features.columns.on(chosen), self.features.groups),
            self.rows.take(chosen),
            tuple(tuple(response.take(chosen) for response in part) for part in self.parts),
            None if self.weights is None else self.weights[chosen],
            room,
            chosen,
            self.pilot_columns,
        )

    def cut(self, seed: int) -> list["Block | Deferred"]:
        """In parts that say little about each other."""
        columns, n = self.features.columns, self.features.rows
        if (count := _count(self.features, self.rows, BLOCK_ROWS)) == 1:
            return [self.take(np.arange(n), self.room) if isinstance(columns, Unformed) else self]
        parts = self.rows.split(n, [1] * count, np.random.default_rng([seed, 4]))
        held = max(KEPT_BLOCKS, columns.room * count) if isinstance(columns, Unformed) else count
        room = CACHE_BYTES / min(count, KEPT_BLOCKS) if held >= count else 0
        return [
            self.take(chosen, room * (number < KEPT_BLOCKS)) if number < held else Deferred(self, chosen)
            for number, chosen in enumerate(parts)
        ]

    def sample(self, seed: int) -> "Block | None":
        """A small part, on which strong effects are soon settled; None if the table is short."""
        n = self.features.rows
        size = min(max(n / SAMPLE_SHARE, FEWEST_SAMPLED), BLOCK_ROWS)
        if (count := _count(self.features, self.rows, size)) < 3:
            return None
        return self.take(
            self.rows.split(n, (1, count - 1), np.random.default_rng([seed, 5]))[0], CACHE_BYTES / 4
        )

    @property
    def noises(self) -> list[tuple[Noise, ...]]:
        """For each part, each response's noise. Coordinates would explain some of a field, so stay out."""
        if not self._noises:
            axes = {j for each in layers(self.rows) if isinstance(each, Places) for j in each.columns}
            columns = self.features.columns
            seen = [j for j in range(len(columns.line))[: self.pilot_columns] if j not in axes]
            pilot = Pilot(columns.take(seen) if len(seen) < len(columns.line) else columns)
            self._noises[:] = [tuple(self._noise(each, pilot) for each in part) for part in self.parts]
        return self._noises

    def _noise(self, response: Response, pilot: Pilot) -> Noise:
        if not getattr(response, "may_be_filtered", True):
            return unfiltered(self.rows.noise(response.values))
        return pilot.noise(response.values, self.rows)

    @property
    def roles(self) -> Roles:
        return Roles.of(self.features, self.rows, (noises[0] for noises in self.noises))

    def given(self, part: int, setting: Setting, adjustment: Adjustment) -> Given:
        """One part of the outcome on a base, for candidates of some role."""
        return self._givens.recent(
            (part, setting),
            lambda: self._given(part, *setting, adjustment),
            self.room,
            attrgetter("nbytes"),
            min(len(self.parts), 2),
        )

    def _given(self, part: int, base: Subset, role: Role, adjustment: Adjustment) -> Given:
        n, keeps = self.features.rows, self.room > 0
        trends = (self._trends if keeps else Cache()).once(
            (role.trend, role.cycles),
            lambda: restricted(self.rows, trend=role.trend, cycles=role.cycles).trends(n),
        )
        basis = self._stacks.recent(
            base,
            lambda: Basis.stacked([self._basis(j, len(base) > MANY_MEMBERS) for j in base], n),
            keeps,
        )
        noises = tuple(
            noise if role.owner is None else without(noise, role.owner) for noise in self.noises[part]
        )
        noises = noises if role.grouping is None else tuple(only(noise, role.grouping) for noise in noises)
        held = Base(
            self.features.joined(zip(base)).compact(), basis, trends, base, self._memo if keeps else Cache()
        )
        return Given(self.features, held, self.parts[part], noises, self.weights, adjustment, keeps)

    def _basis(self, feature: int, short: bool) -> Basis:
        def make() -> Basis:
            size = int(np.clip(min(self.features.rows, BLOCK_ROWS / 2) ** 0.4, *MEMBER_FUNCTIONS))
            basis = Basis.of(self.features.joined([(feature,)]), size).with_tails().orthonormal()
            return (
                basis.take((basis.kinds != ROUGH) | (np.cumsum(basis.kinds == ROUGH) <= 4))
                if short
                else basis
            )

        return self._bases.once((feature, short), make) if self.room else make()


@frozen(eq=False)
class Deferred:
    """A block that is made afresh whenever it is needed, to save memory. It travels as that block."""

    table: Block
    chosen: Indices
    _noises: list[tuple[Noise, ...]] = field(factory=list, init=False)

    def load(self) -> Block:
        block = self.table.take(self.chosen, 0)
        block._noises[:] = self._noises
        self._noises[:] = block.noises
        return block

    def __reduce__(self) -> tuple[object, ...]:
        return Block.load, (self.load(),)
