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

# Runs of equal targets: a handful of batches, which may each be sorted by size; and a few more.
FEWEST_RUNS, FEW_RUNS = 8, 20
ONE_WAY = 0.8  # the net share of its moves by which a sorted target runs one way
LONG_RUN = 0.15  # of the rows, with one target: cases, before controls of any value
FREE = 0.3  # the median autocorrelation of columns that scatter freely
WHITE = 0.2
STRAY = 6.0  # median absolute residuals, beyond which a row is out of place
STEEPER = 3.0  # standard errors
MOST_IN_TURN, REPEATS = 12, 0.9  # values of a target; and its autocorrelation at the period of a pattern
MOST_COLUMNS = 300


def sorted_by_target(sample: Sample) -> bool:
    """Whether the order of the file comes from the target."""
    n, moves = len(sample), np.sign(np.diff(sample.y))
    changes = np.flatnonzero(moves)
    few_runs = len(changes) < min(FEW_RUNS, n / 5)
    one_way = abs(moves.sum()) >= ONE_WAY * len(changes)
    long_run = np.diff(np.r_[0, changes, n]).max() > LONG_RUN * n
    earlier = Timeline.of(n, None, None).earlier(1)
    ranked = _scatter_about_a_ranking(sample, earlier)
    if ranked < FREE and _has_tails(sample):
        return True
    if not (few_runs or one_way or long_run or _is_white(ranked, n)):
        return False
    scatter = autocorrelations(sample.beyond(sample.lines[:MOST_COLUMNS], sample.y), earlier)
    if not (few_runs or one_way or long_run):
        return _is_white(scatter.mean(), n) and scatter.max() < FREE
    return bool(np.median(scatter) < FREE) or (few_runs and len(changes) < FEWEST_RUNS)


def takes_turns(y: Array) -> bool:
    """Whether a few values follow each other in a fixed pattern, as a case and its controls do."""
    if len(np.unique(y)) > MOST_IN_TURN:
        return False
    n, lags = len(y), len(y) // 3
    power = np.abs(np.fft.rfft(standardised(y), 2 * n)) ** 2
    correlations = np.fft.irfft(power)[:lags] / (n - np.arange(lags))
    return bool((correlations[np.minimum.accumulate(correlations) < 0] > REPEATS).any())


def _is_white(autocorrelation: float, rows: int) -> bool:
    """Whether even the upper confidence bound of an autocorrelation is small."""
    return bool(autocorrelation + 2 / np.sqrt(rows) < WHITE)


def _has_tails(sample: Sample) -> bool:
    """Whether y steepens at both ends of the file, as sorted draws do, and a trend in time does not."""
    if np.abs(normal_scores(sample.y) - sample.target).max() < 1e-6:  # any trend does so in normal scores
        return False
    place = standardised(np.arange(len(sample), dtype=float))
    y, scores = sample.target * np.sign(place @ sample.target), normal_scores(place)
    left = y - scores * (y @ scores) / len(y)
    usual = np.abs(left) < STRAY * np.median(np.abs(left)) + 1e-9
    ends = (np.maximum(side * place - 1, 0) ** 2 * np.abs(scores - place) for side in (-1, 1))
    span, y = Span.of(np.stack([np.ones(len(y)), place, *ends])[:, usual]), y[usual]
    t = span.coefficients(y) / np.sqrt(np.sum(span.mixing**2, axis=0) * span.residual(y).var() + 1e-300)
    return bool(min(-t[2], t[3]) > STEEPER)


def _scatter_about_a_ranking(sample: Sample, earlier: Neighbours) -> float:
    """If y runs one way, as in a file sorted by a score like y: the autocorrelation of its noise."""
    place = standardised(np.arange(len(sample), dtype=float))
    if abs(place @ sample.target) < ONE_WAY * len(sample):
        return 1.0
    return float(autocorrelations(sample.beyond(sample.target, normal_scores(place)), earlier)[0])
