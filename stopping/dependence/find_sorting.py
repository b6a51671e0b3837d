"""Recognising a table whose order comes from its target: sorted by it, or stored class by class.

Such a target drifts through the file, and so does every column that is related to it. But the rows are as
independent as before they were sorted, and the columns scatter freely around their relation to the target.
"""

import numpy as np

from stopping.arrays import Array, normal_scores, standardised
from stopping.dependence.noise import autocorrelations
from stopping.dependence.sample import Sample
from stopping.dependence.serial import Timeline
from stopping.regression.span import Span

FEWEST_RUNS, FEW_RUNS = 8, 20  # of equal targets: a handful of batches, and a table stored in a few more
ONE_WAY = 0.8  # the net share of its moves by which a sorted target runs one way
LONG_RUN = 0.15  # of the rows, with one target: cases, before controls of any value
FREE = 0.3  # the median autocorrelation of columns that scatter freely
TURNS = 0.58  # noise turns back at 2 of 3 steps and a random walk at 1 of 2 (the turning point test)
STEEP_ENDS = 3.0  # a t statistic


def sorted_by_target(sample: Sample) -> bool:
    """Whether the order of the file comes from the target."""
    n, moves = len(sample), np.sign(np.diff(sample.y))
    changes = np.flatnonzero(moves)
    few_runs = len(changes) < min(FEW_RUNS, n / 5)
    one_way = abs(moves.sum()) >= ONE_WAY * len(changes)
    long_run = np.diff(np.r_[0, changes, n]).max() > LONG_RUN * n
    if not (few_runs or one_way or long_run or _follows_a_ranking(sample.raw)):
        return False
    scatter = sample.beyond(sample.lines[:500], sample.y)
    if np.median(autocorrelations(scatter, Timeline.of(n, None, None).earlier(1))) < FREE:
        return True
    return few_runs and len(changes) < FEWEST_RUNS and not _wander(sample.lines[:500])


def _wander(lines: Array) -> bool:
    """Whether most columns go on from where they were. Those of a batch that is sorted by size jitter instead."""
    signs = np.sign(np.diff(lines))
    moving = np.abs(signs[:, 1:] * signs[:, :-1]).sum(axis=1)
    turns = (signs[:, 1:] * signs[:, :-1] < 0).sum(axis=1)[moving > lines.shape[1] / 2] / moving[
        moving > lines.shape[1] / 2
    ]
    return len(turns) > 2 and bool(np.median(turns) < TURNS)


def _follows_a_ranking(y: Array) -> bool:
    """Whether y runs through the file like the quantiles of a score that it resembles: steeply at both ends.

    A trend in time has no reason to.
    """
    place, target = standardised(np.arange(len(y), dtype=float)), standardised(y)
    if abs(slope := place @ target / len(y)) < ONE_WAY:
        return False
    plain = Span.of(np.stack([np.ones(len(y)), place, place**2]))
    ends, left = plain.residual(normal_scores(place)), plain.residual(target)
    fit = np.sign(slope) * (ends @ left) / np.sqrt(ends @ ends)
    return bool(fit > STEEP_ENDS * np.sqrt(max(left @ left - fit**2, 0) / len(y)))
