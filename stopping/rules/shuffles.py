"""The rules that set a feature against shuffled copies of itself."""

import math
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from attrs import Factory, field, frozen

from stopping.arrays import Indices
from stopping.checks import fraction, whole
from stopping.rules.claims import Claim, Ruling
from stopping.trial import Floats, Subset, Trial

_FIRST_BATCH, _BATCH = 32, 256  # shuffled columns; a small first batch settles most rejections
_BATCH_CELLS = 2**24
_ROUNDING = 1e-12  # scores this close are equal, however their sums were ordered
_SHUFFLES_PER_RESAMPLE = 7


def _alpha(alpha: float) -> float:
    return fraction(alpha, "alpha")


def _permutations(count: float) -> int:
    return whole(count, "permutations", 1)


def _resamples(count: float) -> int:
    return whole(count, "resamples", 2)


@frozen
class _Test:
    """A claim holds if each of its features, given the others, has a p-value of at most `alpha`."""

    alpha: float = field(default=0.01, converter=_alpha)

    def __call__(self, claim: Claim, trial: Trial) -> Ruling:
        p_value = max(self.p_value(base, feature, trial) for base, feature in claim.parts())
        return Ruling(p_value <= self.alpha, p_value, self.alpha, demand="score clearly above chance")

    def p_value(self, base: Subset, feature: int, trial: Trial) -> float:
        """How often chance would give `feature` its score on `base`."""
        raise NotImplementedError


@frozen
class PermutationTest(_Test):
    """The score with a feature must stand out among the scores with it shuffled.

    It tests the best candidate as if it were the only one, and a column that merely repeats the chosen ones
    beats its shuffle, so it admits more false features than `alpha` suggests.

    Attributes:
        alpha: The largest p-value that passes.
        permutations: How many shuffles. By default twice as many as `alpha` needs, from 199 to 9999.
            A test that can no longer pass is left early, and its p-value is that of the shuffles made.
    """

    permutations: int = field(
        default=Factory(lambda self: min(max(199, _needed(self.alpha / 2)), 9999), takes_self=True),
        converter=_permutations,
    )

    def __attrs_post_init__(self) -> None:
        self._require(self.permutations, "the test has")

    def p_value(self, base: Subset, feature: int, trial: Trial) -> float:
        """The share of orders, the real one among them, that score as well as the real one."""
        rivals, n = self._rivals(base, feature, trial), len(trial.y)
        shuffles = islice(trial.rows.permutations(n, trial.rng(base, feature)), self.permutations)
        observed, made, as_good = None, 0, 0
        for scores in _in_batches(trial, base, rivals, chain([np.arange(n)], shuffles)):
            observed = scores[0, rivals.index(feature)] if observed is None else observed
            as_good += int(np.sum(scores.max(axis=1) >= observed - _ROUNDING * abs(observed)))
            made += len(scores)
            if as_good / (self.permutations + 1) > self.alpha:
                return as_good / made
        self._require(made - 1, f"a series of {n} rows allows only")
        return as_good / made

    def _rivals(self, base: Subset, feature: int, trial: Trial) -> Subset:
        return (feature,)

    def _require(self, permutations: int, source: str) -> None:
        if permutations < _needed(self.alpha):
            raise ValueError(
                f"alpha={self.alpha:g} needs at least {_needed(self.alpha)} permutations, "
                f"but {source} {permutations}."
            )


@frozen
class MaxPermutationTest(PermutationTest):
    """A feature must stand out among the best scores of all candidates, shuffled together.

    This allows for its having been picked as the best of many, at the cost of scoring every candidate in
    every shuffle. The attributes are those of `PermutationTest`.
    """

    def _rivals(self, base: Subset, feature: int, trial: Trial) -> Subset:
        return tuple(other for other in range(len(trial.groups)) if other not in base)


@frozen
class ResampledTTest(_Test):
    """A one-sided t-test of a feature's scores against its shuffled scores, on the same halves of the rows.

    Halves overlap, so their mean is less certain than that of as many fresh samples. The variance is
    corrected as Nadeau and Bengio propose, which errs on the side of caution.

    Attributes:
        alpha: The largest p-value that passes.
        resamples: How many halves to draw.
    """

    resamples: int = field(default=20, converter=_resamples)

    def p_value(self, base: Subset, feature: int, trial: Trial) -> float:
        """The upper tail of the corrected t."""
        from scipy.special import stdtr

        rng = trial.rng(base, feature)
        excess = [_excess(trial.subsample(0.5, rng), base, feature, rng) for _ in range(self.resamples)]
        overlap = 1.0  # rows drawn over rows left out
        error = math.sqrt((1 / self.resamples + overlap) * np.var(excess, ddof=1))
        t = np.mean(excess) / max(error, _ROUNDING)
        return max(float(stdtr(self.resamples - 1, -t)), np.finfo(float).tiny.item())


def _needed(alpha: float) -> int:
    """The fewest permutations whose smallest p-value, 1 / (count + 1), is at most alpha."""
    return math.ceil(1 / alpha - 1e-9) - 1


def _in_batches(trial: Trial, base: Subset, features: Subset, orders: Iterator[Indices]) -> Iterator[Floats]:
    width = sum(len(trial.groups[feature]) for feature in features)
    columns = _FIRST_BATCH
    while batch := list(islice(orders, max(1, min(columns, _BATCH_CELLS // len(trial.y)) // width))):
        yield trial.scores(base, features, batch)
        columns = _BATCH


def _excess(trial: Trial, base: Subset, feature: int, rng: np.random.Generator) -> float:
    """How far a feature scores above the mean of a few of its shuffles."""
    n = len(trial.y)
    shuffles = islice(trial.rows.permutations(n, rng), _SHUFFLES_PER_RESAMPLE)
    scores = trial.scores(base, (feature,), [np.arange(n), *shuffles])
    return float(np.mean(scores[0] - scores[1:]))
