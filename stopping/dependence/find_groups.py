"""Recognising groups of rows, from the columns whose values repeat.

Rows with equal values in a column are a group if they resemble each other both in some other column and in what
the columns leave of y. With intraclass correlations ρx and ρy in groups of m rows, the variance of a test is
then 1 + (m − 1) ρx ρy times too small (Moulton, "Random group effects and the precision of regression estimates").
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from stopping.arrays import Array, Indices, by_first_appearance
from stopping.dependence.rows import Grouped
from stopping.dependence.sample import ROWS, Sample
from stopping.dependence.shared import Partition

FEWEST_GROUPS = 10  # fewer are levels, which the basis functions of their column span
FEWEST_NAMED = 16  # the same for a category, where the test has an indicator for each
LARGEST_GROUP = 0.25  # of the rows; a value more common than that is a floor or a default, not a label
SUSPICIOUS, CONFIRMED = 3.0, 2.0  # normal scores of the offsets in y, before and after the pilot fit
HARMFUL = 0.15  # a smaller rise in variance is within the margin of the test
MOST_TRIED, MOST_GROUPINGS = 4, 2
TARGET = -1  # y as a column


def groupings(table: Sample, known: list[Grouped]) -> list[Grouped]:
    """The known groupings, then those that the table shows."""
    found, tried = list(known), [grouping.labels for grouping in known]
    for column in _suspects(table.head):
        labels = _labels(table.y if column == TARGET else table.X[column])
        if len(found) >= MOST_GROUPINGS or len(tried) >= MOST_TRIED + len(known):
            break
        if not any(_alike(labels, other) for other in tried):
            tried.append(labels)
            found += _confirmed(table, column, labels, found)
    return found


def _labels(values: Array) -> Indices:
    """A row without a value is a group by itself."""
    gaps = np.isnan(values)
    codes = np.unique(values, return_inverse=True)[1]
    return by_first_appearance(np.where(gaps, -1 - np.arange(len(values)), codes))


def _alike(labels: Indices, others: Indices) -> bool:
    """Whether two partitions are nearly the same."""
    cells = len(np.unique(labels * (others.max() + 1) + others))
    return bool(cells < 1.5 * (min(labels.max(), others.max()) + 1))


def _suspects(sample: Sample) -> Iterator[int]:
    """The columns whose equal values go with alike rows, the clearest first."""
    n, distinct = len(sample), sample.pilot.columns.distinct
    repeating = np.flatnonzero((distinct >= FEWEST_GROUPS) & (distinct <= 0.9 * n)).tolist()
    strengths = {}
    for column in repeating:
        groups = Partition(np.unique(sample.X[column], return_inverse=True)[1])
        evidence = np.stack([sample.target, sample.residual])
        if groups.z(evidence).max() > SUSPICIOUS and groups.sizes.max() <= max(LARGEST_GROUP * n, 2):
            if column not in sample.categorical and sample.is_lattice(column):
                evidence = sample.beyond(evidence, sample.X[column])
            strengths[column] = groups.z(evidence).max()
    counts = np.unique(sample.y, return_counts=True)[1]
    if FEWEST_GROUPS <= len(counts) <= n / 2 and counts.max() <= LARGEST_GROUP * n:
        strengths[TARGET] = SUSPICIOUS + 1e-9
    for column in sorted(strengths, key=strengths.__getitem__, reverse=True):
        if strengths[column] > SUSPICIOUS and _column_correlation(sample, column) > 0:
            yield column


def _column_correlation(sample: Sample, column: int) -> float:
    """The largest intraclass correlation of another column, of those beyond chance."""
    key = sample.y if column == TARGET else sample.X[column]
    groups, lines = Partition(_labels(key)), sample.lines[np.arange(len(sample.X)) != column]
    if column not in sample.categorical:
        lines = sample.beyond(lines, key)
    ratios = groups.variance_ratio(lines)[groups.z(lines) > np.sqrt(2 * np.log(len(lines) + 1)) + 2]
    if column == TARGET:  # a rounded target has equal values by itself, so only a constant column counts
        return float(np.any(groups.is_constant(sample.lines)))
    return float(np.max(ratios / (1 + ratios), initial=0))


def _confirmed(table: Sample, column: int, labels: Indices, known: list[Grouped]) -> list[Grouped]:
    """The grouping, if its offsets remain and matter once the columns have explained what they can."""
    rows = Grouped(labels).subsample(len(table), ROWS, np.random.default_rng(0))
    sample, grouping = table.take(rows), Grouped(labels[rows])
    groups = Partition(np.array(grouping.labels))
    constant = np.flatnonzero(groups.is_constant(sample.lines)).tolist()
    owner = _owner(sample, constant, len(groups.sizes))
    if owner in sample.categorical and len(groups.sizes) < FEWEST_NAMED:
        return []
    outer = evolve(known[0].take(rows), within=grouping) if known else grouping
    residual = sample.pilot.drifting(sample.target, outer).residual
    if known and not _nested(labels, known[0].labels) and not _nested(known[0].labels, labels):
        residual = Partition(np.array(outer.labels)).within(residual)
    if column != TARGET and column not in sample.categorical and column == owner:
        residual = sample.beyond(residual, sample.X[column])
    ratio = float(groups.variance_ratio(residual))
    harm = (groups.typical_size - 1) * ratio / (1 + ratio) * _column_correlation(sample, column)
    explained = residual.var() < 1e-9
    if explained or not (
        groups.is_constant(sample.target) or (groups.z(residual) > CONFIRMED and harm > HARMFUL)
    ):
        return []
    return [Grouped(labels, columns=tuple(constant), owner=owner)]


def _nested(labels: Indices, outer: Indices) -> bool:
    return bool(Partition(np.array(labels)).is_constant(1.0 * outer))


def _owner(sample: Sample, constant: list[int], groups: int) -> int | None:
    """The column that names the groups: one with a value for each, which is text or evenly spaced."""
    distinct = sample.pilot.columns.distinct
    names = [j for j in constant if j in sample.categorical and len(np.unique(sample.X[j])) >= 0.9 * groups]
    measures = (*sample.times, *sample.coordinates)
    codes = [
        j for j in constant if distinct[j] >= 0.9 * groups and j not in measures and sample.is_lattice(j)
    ]
    return next(iter(names + codes), None)
