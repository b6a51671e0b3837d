import itertools

import numpy as np
import pytest
from hypothesis import find, settings

from relevance import AdjustedR2, DeltaTest, MutualInformation, NonlinearR2, testing

SCALES = ["ranks", "standard", None]
CRITERIA = [
    *(MutualInformation(6, variant, scale) for variant in (1, 2) for scale in SCALES),
    *(DeltaTest(scale) for scale in SCALES),
    *(NonlinearR2(scale=scale) for scale in SCALES),
    AdjustedR2(),
]


@pytest.mark.parametrize("criterion", CRITERIA, ids=repr)
def test_the_built_in_criteria_obey_the_laws(criterion):
    testing.check(criterion)


def honest(X, y):
    return max(np.corrcoef(column, y)[0, 1] ** 2 for column in X.T)


def centres_in_place(X, y):
    X -= X.mean(axis=0)
    return honest(X, y)


def drifts(X, y, calls=itertools.count()):  # noqa: B008
    return honest(X, y) + 1e-12 * next(calls)


class ForgetsTheBase(DeltaTest):
    def batch(self, sample, workers):
        scores = super().batch(sample, workers)
        return lambda base, additions, workers: scores((), additions, workers)


@pytest.mark.parametrize(
    ("criterion", "invariances", "message"),
    [
        (centres_in_place, (), "changed its arguments"),
        (drifts, (), "second call"),
        (lambda X, y: np.nan, (), "is nan"),
        (lambda X, y: honest(X[1:], y[1:]), (), "rows were shuffled"),
        (lambda X, y: honest(X[:, :1], y), (), "columns were reordered"),
        (lambda X, y: honest(X, y) * X.std(), ["affine"], "affine"),
        (honest, ["monotone"], "monotone"),
        (ForgetsTheBase(), (), "in a batch"),
        (lambda X, y: -honest(X, y), (), "higher must be better"),
    ],
)
def test_each_law_catches_a_criterion_broken_for_it(criterion, invariances, message):
    with pytest.raises(AssertionError, match=message):
        testing.check(criterion, invariances=invariances)


def test_a_plain_function_can_pass():
    testing.check(honest, invariances=["affine"])


def test_an_unknown_invariance_is_refused():
    with pytest.raises(ValueError, match="'affine' or 'monotone'"):
        testing.check(honest, invariances=["rotation"])


def test_the_strategy_reaches_tied_targets():
    _, y = find(
        testing.regression_data(), lambda case: len(set(case[1])) == 2, settings=settings(database=None)
    )
    assert set(y) == {0, 1}
