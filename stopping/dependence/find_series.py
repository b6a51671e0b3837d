"""Recognising a series: an order of the rows in which a column and the unexplained part of y both drift.

Sorted tables, factorial designs and the lags of an autoregression are no series.
"""

import numpy as np
from attrs import evolve

from stopping.arrays import Array, Singles, quantiles, strongest
from stopping.dependence.find_sorting import WHITE, sorted_by_target, takes_turns
from stopping.dependence.noise import Neighbours, autocorrelations
from stopping.dependence.orders import orders, rises
from stopping.dependence.pilot import lags_of
from stopping.dependence.rows import Grouped, Independent, Rows, Series
from stopping.dependence.sample import ROWS, Sample
from stopping.dependence.serial import Timeline, spectral_peaks
from stopping.dependence.shared import Partition
from stopping.regression.columns import CHUNK_CELLS
from stopping.regression.span import Span

FEWEST_ROWS = 20
LONG = 3000  # rows, in which a smooth trend outdoes the few functions that the pilot has of a sort key
SHORT_LAGS = 4
SUSPICIOUS = 3.0  # the normal score of an autocorrelation in y that is worth a pilot fit
MOST_TRIED = 2  # orders
CLEARLY = 2  # penalties of the pilot fit, by which one reading is simpler than the other
SHORT = 50  # rows. Without a time column, a table this short is a series only if that reading is the simpler.
SPECTRA = 12  # columns in which cycles are sought
DESIGN_LEVELS, DESIGN_CELLS = 6, 12  # columns that switch at random would come back to one of so many cells
NAMED = 2  # how much stronger another order must seem, to be tried before that of a time column
PERSISTENT = 0.5  # the sum of an autoregression that other drifting columns can mimic
LEAST_LAG = 0.05  # a smaller coefficient adds a tenth to a variance at most
MATERIAL = 12.0  # n Σ ar², which chance seldom gives to the best of a dozen lags
LAGS_SOUGHT, FOLLOWS = 30, 0.85  # the share of a column's changes that so many lags of y's explain


def series(table: Sample, groups: list[Grouped], *, declared: bool = False) -> Series | Independent:
    """The series in a table, apart from the offsets of `groups`. If `declared`, there is one."""
    if len(table) < FEWEST_ROWS:
        return Series() if declared else Independent()
    tried = [(_strength(table, order, groups), order) for order in orders(table, groups)]
    tried = [
        (z * (NAMED if _is_named(table, order) else 1), order)
        for z, order in tried
        if z > SUSPICIOUS or declared
    ]
    verdict = Independent()
    if tried and not (declared or groups) and _is_design(table.head):
        return Independent(order="explained")
    for _, order in sorted(tried, key=lambda each: -each[0])[:MOST_TRIED]:
        if not (declared or _is_named(table, order)) and sorted_by_target(table.head):
            return Independent(order="sorted")
        if not declared and takes_turns(table.y[order.timeline(len(table)).order][:ROWS]):
            return Independent(order="sorted")
        if isinstance(found := _judged(table, order, groups, declared), Series):
            return found
        verdict = found
    return verdict


def _is_design(sample: Sample) -> bool:
    """Whether the columns that drift are factors of few levels: balanced, or with each cell in one run."""
    columns, neighbours = sample.pilot.columns, Timeline.of(len(sample), None, None).earlier(SHORT_LAGS)
    drifts = _z(sample.lines, neighbours, [])
    factors = sample.X[(drifts > SUSPICIOUS) & (columns.distinct <= DESIGN_LEVELS)]
    if len(factors) < 2 or (drifts[columns.distinct > DESIGN_LEVELS] > 2 * SUSPICIOUS).any():
        return False
    balanced = [
        each.min() > 0.9 * each.max() for each in (np.unique(x, return_counts=True)[1] for x in factors)
    ]
    runs = 1 + np.count_nonzero(np.diff(factors).any(axis=0))
    return all(balanced) or bool(DESIGN_CELLS <= runs == np.unique(factors, axis=1).shape[1])


def _is_crossed(sample: Sample) -> bool:
    """Whether each row is one cell of some factors, through whose levels the file counts."""
    n, distinct = len(sample), sample.pilot.columns.distinct
    if np.count_nonzero(few := distinct <= DESIGN_CELLS) < 2:
        return False
    few[few] = _z(sample.lines[few], Timeline.of(n, None, None).earlier(DESIGN_CELLS), []) > SUSPICIOUS
    return n <= distinct[few].prod(dtype=float) <= n**2 / 2 and np.unique(sample.X[few], axis=1).shape[1] == n


def _is_named(table: Sample, order: Series) -> bool:
    return order.column in (*table.times, *table.clocks)


def _part(table: Sample, order: Series, groups: list[Grouped]) -> tuple[Sample, Series, list[Grouped]]:
    """As much of a long table as the pilot takes, with neighbours kept together."""
    if len(table) <= ROWS:
        return table, order, groups
    in_order = order.timeline(len(table)).order
    rows = np.sort(in_order[table.head_rows])
    sample = table.head if np.array_equal(rows, table.head_rows) else table.take(rows)
    return sample, order.take(rows), [grouping.take(rows) for grouping in groups]


def _within(values: Array, groups: list[Grouped]) -> Array:
    for grouping in groups:
        values = Partition(np.array(grouping.labels)).within(values)
    return values


def _z(values: Array, neighbours: Neighbours, groups: list[Grouped]) -> Array:
    """The largest normal score of short lags' autocorrelations within groups; 0 if nothing varies there.

    Taking out the mean of m rows gives any two of them a correlation of −1 / (m − 1), which is allowed for.
    """
    n, within = values.shape[-1], _within(values, groups)
    paired = neighbours != np.arange(n)
    pairs = np.maximum(paired.sum(axis=1), 1)
    sums = autocorrelations(within, neighbours) * n
    for labels in (grouping.labels for grouping in groups):
        sums += (paired & (labels[neighbours] == labels)) @ (1 / np.maximum(np.bincount(labels) - 1, 1))[
            labels
        ]
    varies = np.vecdot(within, within) > 1e-6 * np.vecdot(values, values)
    return np.max(np.abs(sums) / np.sqrt(pairs), axis=-1) * varies


def _drifts(lines: Array | Singles, neighbours: Neighbours, groups: list[Grouped]) -> bool:
    """Whether some column has more autocorrelation than chance gives any of them."""
    chunks = np.array_split(lines, lines.size // CHUNK_CELLS + 1)
    centred = (each - each.mean(axis=1, keepdims=True, dtype=float) for each in chunks if len(each))
    return any(_z(each, neighbours, groups).max() > np.sqrt(2 * np.log(len(lines)) + 9) for each in centred)


def _strength(table: Sample, order: Series, groups: list[Grouped]) -> float:
    """How clearly y resembles itself in this order; 0 if no column does, since no test is then misled."""
    sample, order, groups = _part(table, order, groups)
    if order.units is not None and not any(np.array_equal(order.units, each.labels) for each in groups):
        groups = [*groups, Grouped(order.units)]
    neighbours = order.timeline(len(sample)).earlier(SHORT_LAGS)
    if (
        not _drifts(sample.pilot.columns.wave, neighbours, groups)
        or not _within(sample.target, groups).round(6).any()
    ):
        return 0.0
    evidence = np.stack([sample.target, sample.residual])
    if order.clock is not None and not rises(order.clock, order.units):
        evidence = sample.beyond(evidence, order.clock)  # any column's own effect looks like a drift along it
    return float(_z(evidence, neighbours, groups).max())


def _judged(table: Sample, whole: Series, groups: list[Grouped], declared: bool) -> Series | Independent:
    """Fit the reading in which the columns explain the drift, and that in which it is noise.

    Among many drifting columns some will follow any drift by chance. So where the second reading has an
    autoregression, the first must be clearly the simpler; unless the columns hold the target's own past.
    """
    sample, order, groups = _part(table, whole, groups)
    n, y, pilot = len(sample), sample.target, sample.pilot
    drifts = _z(sample.lines, order.timeline(n).earlier(SHORT_LAGS), groups)
    cycles = spectral_peaks(order.times(n), _within(y, groups), sample.lines[strongest(drifts, SPECTRA)])

    def tied(series: Series) -> Rows:
        rows: Rows = series
        for grouping in reversed(groups):
            rows = evolve(grouping, within=rows, between=Independent())
        return rows

    explained, drifting = (
        pilot.settled(y, tied(evolve(order, trend=False)).noise(y)),
        pilot.drifting(y, tied(evolve(order, cycles=cycles))),
    )
    lead = (drifting.cost - explained.cost) / pilot.penalty
    ar = np.array(lags_of(explained.noise))
    material = n * ar @ ar > MATERIAL and ar.max() > LEAST_LAG
    doubtful = (sum(lags_of(drifting.noise)) > PERSISTENT or material) and not (
        _holds_lags(sample, order) or _has_sort_key(sample)
    )
    unnamed = not (declared or groups or _is_named(sample, order))
    if unnamed and not (material or lags_of(drifting.noise)) and _is_crossed(sample):
        return Independent(order="explained")
    if unnamed and n >= LONG and sum(lags_of(drifting.noise)) < WHITE and _has_sort_key(sample):
        # Any trend is a function of the key, so only a cycle would make this a series.
        for_cycles = pilot.drifting(y, order).cost - drifting.cost if len(cycles) else 0
        if for_cycles < CLEARLY * (1 + len(cycles)) * pilot.penalty:
            return Independent(order="explained")
    margin = CLEARLY * (np.clip(n / SHORT - 1, 0, 1) if unnamed else 1)
    whole = evolve(whole, column=_counter(sample, order))
    if lead < (margin if doubtful else -CLEARLY):
        return evolve(whole, ar=lags_of(drifting.noise), cycles=cycles)
    in_units = (
        order.units is not None and _z(explained.residual, order.timeline(n).earlier(1), groups) > SUSPICIOUS
    )
    if declared or in_units or (material and margin > 0):
        return evolve(whole, ar=ar, trend=False)
    return Independent(order="explained")


def _counter(sample: Sample, order: Series) -> int | None:
    """The clock; or else a column of even steps that rises through the file, such as the year."""
    if order.column is not None:
        return order.column
    columns, earlier = sample.pilot.columns, order.timeline(len(sample)).earlier(1)[0]
    rising = np.flatnonzero((columns.line >= columns.line[:, earlier]).all(axis=1) & ~columns.category)
    moving = [j for j in rising.tolist() if (columns.line[j] > columns.line[j, earlier]).any()]
    return max(filter(sample.is_lattice, moving), key=columns.distinct.__getitem__, default=None)


def _has_sort_key(sample: Sample) -> bool:
    """Whether a column moves one way through the file, in steps as uneven as those between sorted draws."""
    steps = np.diff(sample.X[sample.pilot.columns.distinct > len(sample) / 2])
    steps = np.abs(steps[(steps >= 0).all(axis=1) | (steps <= 0).all(axis=1)])
    return bool((steps.std(axis=1) > 0.9 * steps.mean(axis=1)).any())


def is_stretch(table: Sample, grouping: Grouped) -> bool:
    """Whether groups are only successive stretches of a finer series, as years are of quarters."""
    if {*table.times, *table.clocks}.isdisjoint(grouping.columns) or (np.diff(grouping.labels) < 0).any():
        return False
    sample, order, groups = _part(table, Series(units=grouping.labels), [grouping])
    moving = sample.pilot.columns.distinct > len(sample) / 2
    return _drifts(sample.lines[moving], order.timeline(len(sample)).earlier(1), groups)


def _holds_lags(sample: Sample, order: Series) -> bool:
    """Whether some column's changes follow from y's earlier ones, as those of a lag or an average do."""
    earlier = order.timeline(len(sample)).earlier(min(LAGS_SOUGHT, len(sample) // 8), padded=True)
    ranked = np.cos(np.pi * quantiles(sample.y))
    past = Span.of(np.vstack([np.ones(len(sample)), (ranked - ranked[earlier[0]])[earlier]]))
    changes = sample.lines - sample.lines[:, earlier[0]]
    changes -= changes.mean(axis=1, keepdims=True)
    coordinates = past.coordinates(changes)
    return bool((np.vecdot(coordinates, coordinates) > FOLLOWS * np.vecdot(changes, changes) + 1e-9).any())
