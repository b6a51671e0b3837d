"""Recognising a table whose order comes from its target: sorted by it, or stored class by class.

Such a target drifts through the file, and so does every column that is related to it. But the rows are as
independent as before they were sorted, and the columns scatter freely around their relation to the target.
"""

import numpy as np

from stopping.arrays import normal_scores, standardised
from stopping.dependence.noise import Neighbours, autocorrelations
from stopping.dependence.sample import Sample
from stopping.dependence.serial import Timeline

FEWEST_RUNS, FEW_RUNS = (
    8,
    20,
    # Runs of equal targets: a handful of batches, which may each be sorted by size; and a few more.
)
ONE_WAY = 0.8  # the net share of its moves by which a sorted target runs one way
LONG_RUN = 0.15  # of the rows, with one target: cases, before controls of any value
FREE = 0.3  # the median autocorrelation of columns that scatter freely
WHITE = 0.2
MOST_COLUMNS = 300


def sorted_by_target(sample: Sample) -> bool:
    """Whether the order of the file comes from the target."""
    n, moves = len(sample), np.sign(np.diff(sample.y))
    changes = np.flatnonzero(moves)
    few_runs = len(changes) < min(FEW_RUNS, n / 5)
    one_way = abs(moves.sum()) >= ONE_WAY * len(changes)
    long_run = np.diff(np.r_[0, changes, n]).max() > LONG_RUN * n
    earlier = Timeline.of(n, None, None).earlier(1)
    ranked = _follows_a_ranking(sample, earlier)
    if not (few_runs or one_way or long_run or ranked):
        return False
    scatter = autocorrelations(sample.beyond(sample.lines[:MOST_COLUMNS], sample.y), earlier)
    if not (few_runs or one_way or long_run):
        return _is_white(scatter.mean(), n) and scatter.max() < FREE
    return bool(np.median(scatter) < FREE) or (few_runs and len(changes) < FEWEST_RUNS)


def _is_white(autocorrelation: float, rows: int) -> bool:
    """Whether even the upper confidence bound of an autocorrelation is small."""
    return bool(autocorrelation + 2 / np.sqrt(rows) < WHITE)


def _follows_a_ranking(sample: Sample, earlier: Neighbours) -> bool:
    """Whether y runs one way with white noise, as in a file sorted by a score that y resembles."""
    place = standardised(np.arange(len(sample), dtype=float))
    if abs(place @ sample.target) < ONE_WAY * len(sample):
        return False
    noise = sample.beyond(sample.target, normal_scores(place))
    return _is_white(autocorrelations(noise, earlier)[0], len(sample))
