"""Recognising a table whose order comes from its target: sorted by it, or stored class by class.

Such a target drifts through the file, and so does every column that is related to it. But the rows are as
independent as before they were sorted, and the columns scatter freely around their relation to the target.
"""

import numpy as np

from stopping.arrays import Array, normal_scores, standardised
from stopping.dependence.noise import Neighbours, autocorrelations
from stopping.dependence.sample import Sample
from stopping.dependence.serial import Timeline
from stopping.regression.span import Span

FEWEST_RUNS, FEW_RUNS = 8, 20  # of equal targets: a handful of batches, and a table stored in a few more
ONE_WAY = 0.8  # the net share of its moves by which a sorted target runs one way
LONG_RUN = 0.15  # of the rows, with one target: cases, before controls of any value
FREE = 0.3  # the median autocorrelation of columns that scatter freely
TURNS = 0.58  # noise turns back at 2 of 3 steps and a random walk at 1 of 2 (the turning point test)
WHITE = 1.5  # standard errors of an autocorrelation that is none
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
        return bool(scatter.mean() < WHITE / np.sqrt(n) and scatter.max() < 2 * WHITE / np.sqrt(n))
    batches = few_runs and len(changes) < FEWEST_RUNS
    return bool(np.median(scatter) < FREE) or (batches and not _wander(sample.lines[:MOST_COLUMNS]))


def _wander(lines: Array) -> bool:
    """Whether most columns go on from where they were, apart from any move that all make together.

    Those of a batch that is sorted by size jitter instead.
    """
    steps = np.diff(lines)
    steps = steps[np.mean(steps != 0, axis=1) > 0.5]
    if len(steps) < 3:
        return False
    usual = np.quantile(np.abs(steps), 0.9, axis=1, keepdims=True)
    steps = steps.clip(-usual, usual) / usual
    common = np.linalg.eigh(steps @ steps.T)[1][:, -1]
    own = steps - np.outer(common, common @ steps)
    return bool(np.median(np.mean(own[:, 1:] * own[:, :-1] < 0, axis=1)) < TURNS)


def _follows_a_ranking(sample: Sample, earlier: Neighbours) -> bool:
    """Whether y runs one way through the file with white noise, as when it is sorted by a score that y resembles."""
    place = standardised(np.arange(len(sample), dtype=float))
    if abs(place @ sample.target) < ONE_WAY * len(sample):
        return False
    noise = Span.of(np.stack([np.ones(len(sample)), place, place**2, normal_scores(place)])).residual(
        sample.target
    )
    return bool(autocorrelations(noise, earlier)[0] < WHITE / np.sqrt(len(sample)))
