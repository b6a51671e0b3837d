"""Recognising groups of rows, from the columns whose values repeat.

Rows with equal values in a column are a group if they resemble each other both in some other column and in
what the columns leave of y. With intraclass correlations ρx and ρy in groups of m rows, the variance of a
test is then 1 + (m − 1) ρx ρy times too small (Moulton, "Random group effects and the precision of regression
estimates").
"""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from stopping.arrays import Array, Indices, by_first_appearance, mean_square
from stopping.dependence.rows import Grouped
from stopping.dependence.sample import ROWS, Sample
from stopping.dependence.shared import Partition

FEWEST_GROUPS = 10  # fewer are levels, which the basis functions of their column span
FEWEST_NAMED = 16  # the same for a category, where the test has an indicator for each
MOST_GROUPS = 0.6  # of the rows; with more, most rows stand alone
LARGEST_GROUP = 0.25  # of the rows; a value more common than that is a floor or a default, not a label
SUSPICIOUS, CONFIRMED = 3.0, 2.0  # normal scores of the offsets in y, before and after the pilot fit
HARMFUL = 0.15  # a smaller rise in variance is within the margin of the test
# A rounded measurement repeats too, and any misfit gives its equal values a little correlation. So a number
# that no other column is constant with must show these intraclass correlations, in a column and in y.
LONE_COLUMN, LONE_TARGET = 0.2, 0.1
BALANCED = 1e-3  # between groups, of the mean square within them
SPARSE = 10.0  # the kurtosis of a column so rarely set that its intraclass correlation means nothing
MOST_TRIED, MOST_GROUPINGS = 3, 2
TARGET = -1  # y as a column


def groupings(table: Sample, known: list[Grouped]) -> list[Grouped]:
    """The known groupings, then those that the table shows."""
    found, tried = list(known), [grouping.labels for grouping in known]
    for column in _suspects(table.head):
        labels = group_labels(table.y if column == TARGET else table.X[column])
        if len(found) >= MOST_GROUPINGS or len(tried) >= MOST_TRIED + len(known):
            break
        if not any(_alike(labels, other) for other in tried):
            tried.append(labels)
            found += _confirmed(table, column, labels, found)
    return found


def group_labels(values: Array) -> Indices:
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
    strengths = {}
    for column in np.flatnonzero((distinct >= FEWEST_GROUPS) & (distinct <= MOST_GROUPS * n)).tolist():
        groups = Partition(np.unique(sample.X[column], return_inverse=True)[1])
        lopsided = groups.sizes.max() > max(LARGEST_GROUP * n, 2) or len(groups.sizes) > MOST_GROUPS * n
        if lopsided or _is_measurement(sample, column, groups):
            continue
        strengths[column] = groups.z(np.stack([sample.target, sample.residual])).max()
    counts = np.unique(sample.y, return_counts=True)[1]
    if FEWEST_GROUPS <= len(counts) <= n / 2 and 1 < counts.min() <= counts.max() <= LARGEST_GROUP * n:
        strengths[TARGET] = SUSPICIOUS + 1e-9
    for column in sorted(strengths, key=strengths.__getitem__, reverse=True):
        if strengths[column] > SUSPICIOUS and _column_correlation(sample, column) > 0:
            yield column


def _is_measurement(sample: Sample, column: int, groups: Partition) -> bool:
    """Whether a number is rounded and bell-shaped, where labels would be about equally common.

    The usual size of a group is then far above that in the tails, and neighbouring values have like sizes.
    """
    if column in (*sample.categorical, *sample.times, *sample.clocks) or not sample.is_lattice(column):
        return False
    sizes = np.sqrt(groups.sizes)
    return bool(np.mean(np.diff(sizes) ** 2) < sizes.var() and sizes.std() > sizes.mean() / 4)


def _is_lone(sample: Sample, column: int, groups: Partition) -> bool:
    """Whether nothing but the repeats of one number speaks for the groups."""
    if column in (*sample.categorical, *sample.times, *sample.clocks, *sample.coordinates):
        return False
    fine = sample.pilot.columns.distinct >= FEWEST_GROUPS
    return int((groups.is_constant(sample.lines) & fine).sum()) <= (column != TARGET)


def _column_correlation(sample: Sample, column: int) -> float:
    """The largest intraclass correlation of another column, of those beyond chance.

    A column that takes the same values in every group, as the visits of a panel do, shows them for certain.
    """
    key = sample.y if column == TARGET else sample.X[column]
    groups, lines = Partition(group_labels(key)), sample.lines[np.arange(len(sample.X)) != column]
    lines = lines[mean_square(lines**2) < SPARSE * mean_square(lines) ** 2]
    between, within = groups.mean_squares(lines)
    if (between < BALANCED * within).any():
        return 1.0
    if column not in sample.categorical:
        lines = sample.beyond(lines, key)
    ratios = groups.variance_ratio(lines)[groups.z(lines) > np.sqrt(2 * np.log(len(lines) + 1)) + 2]
    largest = float(np.max(ratios / (1 + ratios), initial=0))
    return 0.0 if largest < LONE_COLUMN and _is_lone(sample, column, groups) else largest


def _confirmed(table: Sample, column: int, labels: Indices, known: list[Grouped]) -> list[Grouped]:
    """The grouping, if its offsets remain and matter once the columns have explained what they can."""
    rows = Grouped(labels).subsample(len(table), ROWS, np.random.default_rng(0))
    sample, grouping = table.take(rows), Grouped(labels[rows])
    groups = Partition(np.array(grouping.labels))
    constant = np.flatnonzero(groups.is_constant(sample.lines)).tolist()
    owner = _owner(sample, constant, len(groups.sizes))
    found = [Grouped(labels, columns=tuple(constant), owner=owner)]
    if owner in sample.categorical and len(groups.sizes) < FEWEST_NAMED:
        return []
    outer = evolve(known[0].take(rows), within=grouping) if known else grouping
    residual = sample.pilot.drifting(sample.target, outer).residual
    if residual.var() < 1e-9 or groups.is_constant(sample.target):
        return [] if residual.var() < 1e-9 else found
    if lone := _is_lone(sample, column, groups):
        residual = sample.beyond(residual, sample.X[column])
    first = Partition(np.array(outer.labels))
    if known and _nested(known[0].labels, labels):  # whole groups share the value, and each is one witness
        wider = Partition(grouping.labels[np.unique(first.labels, return_index=True)[1]])
        if wider.z(first.means(residual)) < SUSPICIOUS:
            return []
    elif known:
        residual = first.within(residual)
    correlation = 1 - 1 / (1 + float(groups.variance_ratio(residual)))
    harm = (groups.typical_size - 1) * correlation * _column_correlation(sample, column)
    clear = groups.z(residual) > CONFIRMED and not (
        lone and (correlation < LONE_TARGET or groups.z(residual) < SUSPICIOUS)
    )
    return found if clear and harm > HARMFUL else []


def _nested(labels: Indices, outer: Indices) -> bool:
    return bool(Partition(np.array(labels)).is_constant(outer.astype(float)))


def _owner(sample: Sample, constant: list[int], groups: int) -> int | None:
    """The column that names the groups: one with a value for each, which is text or evenly spaced."""
    distinct = sample.pilot.columns.distinct
    names = [j for j in constant if j in sample.categorical and len(np.unique(sample.X[j])) >= 0.9 * groups]
    measures = (*sample.times, *sample.coordinates)
    codes = [
        j for j in constant if distinct[j] >= 0.9 * groups and j not in measures and sample.is_lattice(j)
    ]
    return next(iter(names + codes), None)
