"""The orders in which a table's rows might be a series.

They are those of a time column, of a column that counts in even steps, and of the file; each either
throughout or within each unit of a panel.
"""

from collections.abc import Iterator

import numpy as np

from stopping.arrays import Array, Indices, by_first_appearance
from stopping.dependence.noise import Neighbours
from stopping.dependence.rows import Grouped, Series
from stopping.dependence.sample import Sample
from stopping.dependence.serial import Timeline

MOST_TRIED = 20  # columns, as counters and as the names of units
MOST_GAPS = 0.1  # of a time column
DISTINCT = 0.95  # of a unit's times; a few rows may have been entered twice
SKIPPED = 3  # times as many values as a unit has rows, that a counter may have over all units


def orders(table: Sample, groups: list[Grouped]) -> Iterator[Series]:
    """Each distinct order worth trying: times first, and the file's own last."""
    named = [j for j in (*table.times, *table.clocks) if np.isnan(table.X[j]).mean() < MOST_GAPS]
    seen: list[Neighbours] = []
    for units in (None, *(grouping.labels for grouping in groups)):
        counters = [j for j in _counters(table, units) if j not in named]
        timed = (_by_column(table, column, units, groups, column in named) for column in (*named, *counters))
        for order in filter(None, (*timed, Series(units=units))):
            earlier = order.timeline(len(table)).earlier(1)
            by_unit = order.units is None and any(
                np.mean(g.labels[earlier] == g.labels) > 0.5 for g in groups
            )
            if not (by_unit or any(np.array_equal(earlier, other) for other in seen)):
                seen.append(earlier)
                yield order


def rises(values: Array, units: Indices | None) -> bool:
    """Whether values never fall in the order of the file, within each unit."""
    return bool((values >= values[_previous(len(values), units)]).all())


def _previous(rows: int, units: Indices | None) -> Neighbours:
    return Timeline.of(rows, None, units).earlier(1)[0]


def _counters(table: Sample, units: Indices | None) -> list[int]:
    """The columns of even steps that have about as many values as the longest unit has rows."""
    head, columns = table.head, table.head.pilot.columns
    size = len(head) if units is None else np.bincount(units[table.head_rows]).max()
    fitting = (columns.distinct >= max(DISTINCT * size, 3)) & (columns.distinct <= SKIPPED * size)
    return list(filter(head.is_lattice, np.flatnonzero(fitting & ~columns.category)[:MOST_TRIED].tolist()))


def _by_column(
    table: Sample, column: int, units: Indices | None, groups: list[Grouped], named: bool
) -> Series | None:
    """The order of a column. If a time column has ties, they are a panel's units, a group, or finer times."""
    clock = np.nan_to_num(table.X[column], nan=np.nanmax(table.X[column]))
    if _once_each(clock, units):
        return Series(clock=clock, units=units, column=column)
    if units is not None or not named:
        return None
    units = _units(table, clock)
    if units is None and any(column in grouping.columns for grouping in groups):
        return None
    if rises(clock, None) and (units is None or _follows_the_file(table.y, units)):
        return Series(column=column)  # as with quarters under a column of years
    return Series(clock=clock, units=units, column=column)


def _follows_the_file(y: Array, units: Indices) -> bool:
    """Whether y resembles the row before it more than the last row of its unit."""
    in_file, in_unit = (np.abs(y - y[_previous(len(y), runs)]).mean() for runs in (None, units))
    return bool(in_file < in_unit)


def _once_each(clock: Array, units: Indices | None) -> bool:
    """Whether nearly every unit has each time only once."""
    times = np.unique(clock, return_inverse=True)[1]
    return len(np.unique(times if units is None else units * len(times) + times)) >= DISTINCT * len(times)


def _units(table: Sample, clock: Array) -> Indices | None:
    """The values of a column that tells the rows of each time apart, as the stations of a panel do."""
    distinct, ties = table.head.pilot.columns.distinct, len(clock) / len(np.unique(clock))
    for column in np.flatnonzero((distinct >= ties - 1e-9) & (distinct <= 2 * ties))[:MOST_TRIED]:
        if _once_each(clock, labels := by_first_appearance(table.X[column])):
            return labels
    return None
