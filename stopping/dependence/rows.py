"""How the rows of a table relate to each other, which decides how they may be shuffled, drawn and summed."""

from collections.abc import Iterator, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from attrs import cmp_using, converters, evolve, field, frozen
from numpy.random import Generator
from numpy.typing import ArrayLike

from stopping.arrays import Array, Indices, by_first_appearance, normal_scores, standardised
from stopping.dependence.noise import Noise, White
from stopping.dependence.serial import Serial, Timeline
from stopping.dependence.shared import Partition, Shared
from stopping.dependence.spatial import Map, Spatial
from stopping.regression.basis import basis_of, sinusoids

TREND_FUNCTIONS = 4
COURSE = 0.4  # the sum of an autoregression's coefficients
MANY_GROUPS = 100  # so many that it costs no power to take them for a panel

_SAME = cmp_using(np.array_equal)


@runtime_checkable
class Rows(Protocol):
    """A way in which rows are tied. Rows are given by arrays of their numbers."""

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """Reorderings that are as likely as the real order if a column is unrelated to y."""

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """About `size` rows without replacement, in their own order."""

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Disjoint parts that cover the rows, such that one says little about the next."""

    def take(self, rows: Indices) -> "Rows":
        """How some of the rows relate to each other."""

    def noise(self, y: Array) -> Noise:
        """The noise of a response, before any of its correlation has been estimated."""

    def trends(self, n: int) -> Array:
        """Functions of the rows' order, which are taken out of every test but that of the time column."""


@frozen
class Independent:
    """Rows that were drawn one by one: any order is as likely as any other.

    Attributes:
        order: What `infer_rows` made of an order that the rows show: "sorted" if it comes from the target,
            "explained" if the columns account for it, and None if they show none.
    """

    order: str | None = field(default=None, eq=False, kw_only=True, repr=False)

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """Free shuffles, without end."""
        while True:
            yield rng.permutation(n)

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """Any `size` rows."""
        return np.sort(rng.choice(n, size, replace=False))

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Rows dealt at random."""
        return [np.sort(part) for part in np.split(rng.permutation(n), _cuts(n, shares))]

    def take(self, rows: Indices) -> "Independent":
        """Some independent rows are independent."""
        return self

    def noise(self, y: Array) -> Noise:
        """White noise."""
        return White()

    def trends(self, n: int) -> Array:
        """None."""
        return np.empty((0, n))


def _numbers(values: ArrayLike) -> tuple[float, ...]:
    return tuple(np.asarray(values, dtype=float).ravel().tolist())


def _floats(values: ArrayLike) -> Array:
    return np.asarray(values, float)


def _codes(labels: ArrayLike) -> Indices:
    """Labels as codes in order of first appearance, so that their spelling cannot change a draw."""
    values = np.asarray(labels)
    if values.ndim != 1:
        raise ValueError(
            f"Group labels must be one label for each row, not an array of shape {values.shape}."
        )
    codes = by_first_appearance(values)
    codes.flags.writeable = False
    return codes


@frozen
class Series:
    """Rows in order of time or depth, where neighbours resemble each other.

    Attributes:
        ar: Autoregression coefficients of the noise, which the default test filters out; empty to
            estimate them.
        clock: The time of each row; None if they stand in order.
        units: For a panel, the label of the series that each row belongs to.
        trend: Whether the noise may hold a smooth trend.
        cycles: The frequencies of cycles in the noise, per unit of the clock or per row.
        column: The column of the table that holds the clock or rises with it, if any.
    """

    ar: tuple[float, ...] = field(default=(), converter=_numbers)
    clock: Array | None = field(
        default=None, converter=converters.optional(_floats), eq=_SAME, hash=False, repr=False, kw_only=True
    )
    units: Indices | None = field(
        default=None, converter=converters.optional(_codes), eq=_SAME, hash=False, repr=False, kw_only=True
    )
    trend: bool = field(default=True, kw_only=True)
    cycles: tuple[float, ...] = field(default=(), converter=_numbers, kw_only=True)
    column: int | None = field(default=None, kw_only=True)

    def timeline(self, n: int) -> Timeline:
        """The rows in order of time, unit by unit."""
        return Timeline.of(n, self.clock, self.units)

    def times(self, n: int) -> Array:
        """The clock or, without one, each row's place in its series."""
        return self.timeline(n).position.astype(float) if self.clock is None else self.clock

    def _in_time(self, n: int) -> Indices:
        return np.arange(n) if self.clock is None else np.argsort(self.clock, kind="stable")

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """The n - 1 circular shifts in random order. A shift keeps a column's autocorrelation."""
        line = self.timeline(n)
        return (np.roll(line.order, shift)[line.place] for shift in 1 + rng.permutation(n - 1))

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """One stretch of rows, which may wrap round the end so that every row is as likely to be in it."""
        return np.sort(self._in_time(n)[(rng.integers(n) + np.arange(size)) % n])

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Successive stretches: the last part is the future of the others."""
        return [np.sort(part) for part in np.split(self._in_time(n), _cuts(n, shares))]

    def take(self, rows: Indices) -> "Series":
        """A stretch of a series is a series."""
        clock, units = (None if values is None else values[rows] for values in (self.clock, self.units))
        return evolve(self, clock=clock, units=units)

    def noise(self, y: Array) -> Noise:
        """An autoregression."""
        trend = evolve(self, cycles=()).trends(len(y))[:TREND_FUNCTIONS]
        trending = np.sum((trend @ standardised(y) / len(y)) ** 2) > 0.5
        return Serial(self.timeline(len(y)), self.ar, bool(self.ar), bool(trending), self.column)

    def trends(self, n: int) -> Array:
        """A smooth trend, which may be straight in the ranks of a growing series; and the cycles."""
        times = self.times(n)
        smooth = (
            [basis_of(times, TREND_FUNCTIONS).values.astype(float), normal_scores(times)]
            if self.trend
            else []
        )
        return np.vstack([*smooth, sinusoids(times, np.array(self.cycles))])


@frozen
class Grouped:
    """Rows in groups (wells, patients), which resemble each other within a group.

    Attributes:
        labels: The group of each row, as a code from 0.
        within: How the rows are tied apart from that: as a series, on a map, or in groups of another kind.
        between: How the groups are tied to each other, with one row for each in the order of their codes.
        columns: The columns of the table that are constant within groups, and so showed them.
        owner: The one of those that names the groups, if any. It is a feature that stands for their offsets.
    """

    labels: Indices = field(converter=_codes, eq=_SAME, hash=False)
    within: Rows = field(default=Independent(), kw_only=True)
    between: Rows = field(default=Independent(), kw_only=True)
    columns: tuple[int, ...] = field(default=(), kw_only=True)
    owner: int | None = field(default=None, kw_only=True)

    def permutations(self, n: int, rng: Generator) -> Iterator[Indices]:
        """Groups of one size trade places, and rows are shuffled within each, unless they are a series.

        No group is cut in two: pieces would look less alike than real groups, and chance would seem small.
        """
        sizes = self._sizes(n)
        times = self.within.times(n) if isinstance(self.within, Series) else None
        places = np.lexsort((np.arange(n) if times is None else times, self.labels, sizes[self.labels]))
        while True:
            order = np.empty(n, np.intp)
            turn = rng.permutation(len(sizes))[self.labels]
            order[places] = np.lexsort((rng.random(n) if times is None else times, turn, sizes[self.labels]))
            yield order

    def subsample(self, n: int, size: int, rng: Generator) -> Indices:
        """Whole groups, with as near to `size` rows as their order allows."""
        return np.arange(n) if size >= n else self.split(n, (size, n - size), rng)[0]

    def split(self, n: int, shares: Sequence[float], rng: Generator) -> list[Indices]:
        """Whole groups, at least one to each part: dealt at random or, if they are a series, in order."""
        sizes = self._sizes(n)
        spare = len(sizes) - len(shares)
        if spare < 0:
            raise ValueError(f"The rows must fall in at least {len(shares)} groups, not {len(sizes)}.")
        order = rng.permutation(len(sizes))
        if isinstance(self.between, Series):
            order = self.between.timeline(len(sizes)).order
        nearest = np.searchsorted(np.cumsum(sizes[order]) - sizes[order] / 2, _cuts(n, shares))
        least = np.arange(1, len(shares))
        cuts = least + np.maximum.accumulate(np.clip(nearest - least, 0, spare))
        parts = np.searchsorted(cuts, np.argsort(order), side="right")[self.labels]
        return np.split(np.argsort(parts, kind="stable"), np.cumsum(np.bincount(parts))[:-1])

    def take(self, rows: Indices) -> "Grouped":
        """The groups of those rows."""
        labels = self.labels[rows]
        groups = labels[np.sort(np.unique(labels, return_index=True)[1])]
        return evolve(self, labels=labels, within=self.within.take(rows), between=self.between.take(groups))

    def noise(self, y: Array) -> Noise:
        """An offset for each group."""
        self._sizes(len(y))
        groups = Partition(np.array(self.labels))
        flat = bool(groups.is_constant(y)) and groups.sizes.max() > 1
        within = White() if flat else self.within.noise(y)
        between, own_slopes = self.between.noise(groups.means(y)), not self.columns or self._is_panel
        return Shared(groups, within, between, flat=flat, owner=self.owner, own_slopes=own_slopes)

    def trends(self, n: int) -> Array:
        """Those within groups, and those between."""
        return np.vstack([self.within.trends(n), self.between.trends(len(self._sizes(n)))[:, self.labels]])

    @property
    def _is_panel(self) -> bool:
        """Whether each group has a course in time, rather than a little likeness between adjacent rows."""
        within = self.within
        many = self.labels.max() >= MANY_GROUPS
        return isinstance(within, Series) and (within.clock is not None or sum(within.ar) > COURSE or many)

    def _sizes(self, n: int) -> Indices:
        if len(self.labels) != n:
            raise ValueError(f"There are {len(self.labels)} group labels for {n} rows.")
        return np.bincount(self.labels)


@frozen
class Places(Independent):
    """Rows on a map, where near ones resemble each other.

    The default test allows for that. Shuffles and draws are those of independent rows.

    Attributes:
        points: Rows by coordinates, all in one unit.
        columns: The columns of the table that hold them, if any.
    """

    points: Array = field(converter=_floats, eq=_SAME, hash=False, repr=False)
    columns: tuple[int, ...] = field(default=(), kw_only=True)

    def take(self, rows: Indices) -> "Places":
        """The places of those rows."""
        return evolve(self, points=self.points[rows])

    def noise(self, y: Array) -> Noise:
        """A smooth field."""
        return Spatial(Map(self.points.reshape(len(y), -1)), owners=self.columns)


def layers(rows: Rows) -> list[Rows]:
    """Every way in which the rows, or their groups, are tied."""
    return [rows, *layers(rows.within), *layers(rows.between)] if isinstance(rows, Grouped) else [rows]


def restricted(rows: Rows, *, trend: bool, cycles: bool) -> Rows:
    """The same rows, whose series keep their trend, or their cycles, only if that is true."""
    if isinstance(rows, Grouped):
        within, between = (
            restricted(each, trend=trend, cycles=cycles) for each in (rows.within, rows.between)
        )
        return evolve(rows, within=within, between=between)
    if isinstance(rows, Series):
        return evolve(rows, trend=rows.trend and trend, cycles=rows.cycles if cycles else ())
    return rows


def _cuts(n: int, shares: Sequence[float]) -> Indices:
    return np.rint(n * np.cumsum(shares)[:-1] / sum(shares)).astype(np.intp)
