"""Deciding from the table itself how its rows are tied."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from stopping.arrays import Array, standardised
from stopping.dependence.find_groups import groupings
from stopping.dependence.find_series import FEWEST_ROWS, is_stretch, series
from stopping.dependence.rows import Grouped, Independent, Places, Rows, Series
from stopping.dependence.sample import Sample
from stopping.dependence.shared import Partition
from stopping.dependence.spatial import moran, nearest
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.several import as_outcome

MORAN_NEIGHBOURS = 6
CLUSTERED = 2.5  # the normal score of Moran's I beyond which a map is taken into account


def infer_rows(
    X: ArrayLike,
    y: ArrayLike | Outcome,
    *,
    categorical: Sequence[int] = (),
    times: Sequence[int] = (),
    clocks: Sequence[int] = (),
    coordinates: Sequence[int] = (),
    labels: ArrayLike | None = None,
    series: bool = False,
) -> Rows:
    """Decide whether the rows are independent, in groups, a series, on a map, or several of these.

    A test is misled only when a column and the unexplained part of y both resemble themselves from row to
    row. So sorted tables, factorial designs and the lags of an autoregression count as independent.

    Args:
        X: Rows by columns, with NaN for gaps.
        y: The target, as numbers or an `Outcome`.
        categorical: The columns that hold level codes.
        times: The columns that hold instants, in seconds since 1970.
        clocks: Other columns that may count time, in any unit.
        coordinates: The columns that place a row on a map, all in one unit.
        labels: The group of each row, where that is known.
        series: Whether the rows are known to be a series.

    >>> walks = np.random.default_rng(0).normal(size=(300, 4)).cumsum(axis=0)
    >>> type(infer_rows(walks[:, 1:], walks[:, 0])).__name__
    'Series'
    """
    table, outcome = np.asarray(X, float).T, as_outcome(y)
    known = [] if labels is None else [Grouped(labels)]
    found: Rows = known[0] if known else Series() if series else Independent()
    if len(outcome) < FEWEST_ROWS or not len(table):
        return found
    layout = (tuple(map(int, columns)) for columns in (categorical, times, clocks, coordinates))
    sample = Sample(table, outcome.values, *layout)
    for response in _responses(outcome):
        found = _tied(evolve(sample, y=response), known, series)
        if found != (known[0] if known else Independent()):
            break
    several = sum(len(part.responses) for part in outcome.parts()) > 1
    return evolve(found, ar=()) if several and isinstance(found, Series) else found


def _responses(outcome: Outcome) -> Iterator[Array]:
    """For each target, numbers in which dependence would show: of classes, the rarest and the commonest."""
    for part in {part.target: part for part in reversed(outcome.parts())}.values():
        yield from (response.values for response in dict.fromkeys((part.responses[-1], part.responses[0])))


def _tied(table: Sample, known: list[Grouped], declared: bool) -> Rows:
    groups = [each for each in groupings(table, known) if each in known or not is_stretch(table, each)]
    rows = _ordered(table, groups, declared)
    for grouping in reversed(groups):
        rows = evolve(grouping, within=rows, between=_between(table, grouping))
    return rows


def _ordered(table: Sample, groups: list[Grouped], declared: bool = False) -> Rows:
    """How the rows are tied in time or else in space, apart from their groups."""
    in_time = series(table, groups, declared=declared)
    located = [j for j in table.coordinates if not any(j in grouping.columns for grouping in groups)]
    return in_time if isinstance(in_time, Series) or not located else _places(table) or in_time


def _between(table: Sample, grouping: Grouped) -> Rows:
    """How the groups are tied to each other, judged from the table of their means."""
    groups = Partition(np.array(grouping.labels))
    if len(groups.sizes) < FEWEST_ROWS:
        return Independent()
    X = table.X[:, np.unique(groups.labels, return_index=True)[1]]
    numbers = [j for j in range(len(X)) if j not in (*table.categorical, *grouping.columns)]
    means = groups.means(table.X[numbers])
    X[numbers] = np.where(np.isnan(means), X[numbers], means)
    fixed = {
        j
        for j in (*table.times, *table.clocks)
        if groups.is_constant(np.nan_to_num(standardised(table.X[j])))
    }
    times, clocks = (tuple(j for j in columns if j in fixed) for columns in (table.times, table.clocks))
    places = table.coordinates if set(table.coordinates) <= set(grouping.columns) else ()
    return _ordered(
        evolve(
            table,
            X=X,
            y=groups.means(table.y),
            times=times,
            clocks=clocks,
            coordinates=places,
        ),
        [],
    )


def _places(table: Sample) -> Places | None:
    """The map, if y resembles itself on it by Moran's I."""
    points = table.X[list(table.coordinates)].T
    points = np.where(np.isnan(points), np.nanmedian(points, axis=0), points)
    head = table.head
    neighbours = nearest(points[table.head_rows], MORAN_NEIGHBOURS)
    clustered = moran(np.stack([head.target, head.residual]), neighbours).max() > CLUSTERED
    return Places(points, columns=table.coordinates) if clustered else None
