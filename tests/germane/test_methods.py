"""Methods as values, their shorthand, and what results record of them."""

import pickle
from functools import partial

import numpy as np
import pytest
from scipy import stats

import germane
import relevance
import search
import stopping
from germane import Scored, Stepwise

rng = np.random.default_rng(5)
X = rng.normal(size=(150, 5))
y = 1.2 * X[:, 2] + X[:, 0] + 0.3 * rng.normal(size=150)
select = partial(germane.select, X, y, rows="independent")


def f_test(X, y):
    """A user's own test: the partial F test of least squares."""

    def ssr(columns):
        return np.linalg.lstsq(np.c_[np.ones(len(y)), X[:, list(columns)]], y)[1][0]

    def test(base, additions):
        ratios = np.array([ssr(base) / ssr((*base, *added)) for added in additions])
        sizes = np.array(list(map(len, additions)))
        spare = len(y) - 1 - len(base) - sizes
        return np.log(ratios) / 2, stats.f.logsf((ratios - 1) * spare / sizes, sizes, spare)

    return test


@pytest.mark.parametrize(
    ("shorthand", "method"),
    [
        ({}, Stepwise()),
        ({"alpha": 0.01, "max_features": 1}, Stepwise(alpha=0.01, max_features=1)),
        ({"criterion": "mi2"}, Stepwise(criterion=relevance.MutualInformation(variant=2))),
        ({"search": "stepwise", "stop": f_test}, Stepwise(f_test)),
        ({"criterion": "r2"}, Scored(relevance.AdjustedR2())),
        (
            {"criterion": "delta", "search": "backward", "stop": "rising"},
            Scored("delta", search.backward, "rising"),
        ),
    ],
)
def test_arguments_are_shorthand_for_a_method(shorthand, method):
    assert select(**shorthand) == select(method=method)
    assert method in {pickle.loads(pickle.dumps(method)) if "stop" not in shorthand else method}


def test_limits_replace_those_of_a_method():
    assert select(method=Stepwise(alpha=0.2, max_features=3), max_features=1) == select(
        alpha=0.2, max_features=1
    )


def test_a_search_keeps_the_keywords_that_it_was_given():
    strict = select(search=partial(search.stepwise, alpha=0.001))
    assert (strict.steps, strict.settings.alpha) == (select(alpha=0.001).steps, 0.001)


def test_a_users_own_test_steers_the_search(tmp_path):
    result = select(method=Stepwise(f_test), checkpoint=tmp_path / "run.jsonl")
    assert result.features == [2, 0]
    assert result.steps[0].p_value == pytest.approx(stats.pearsonr(X[:, 2], y).pvalue)
    assert (result.settings.criterion, result.settings.stop[-6:]) == (None, "f_test")
    assert select(method=Stepwise(f_test), checkpoint=tmp_path / "run.jsonl") == result
    assert germane.frequencies(X, y, method=Stepwise(f_test), runs=3).fine == [2, 0]


def test_a_test_is_given_the_keywords_that_it_names():
    given = {}

    def test(X, y, *, seed, groups):
        given.update(seed=seed, groups=groups, gaps=np.isnan(X).any())
        return lambda base, additions: np.zeros((2, len(additions)))

    germane.select(np.where(X > 2, np.nan, X), y, method=Stepwise(test), seed=7, groups=[[0, 1]])
    assert given == {"seed": 7, "groups": ((0, 1), (2,), (3,), (4,)), "gaps": False}


@pytest.mark.parametrize(
    ("arguments", "recorded"),
    [
        ({}, (0.05, "stepwise", "conditional")),
        ({"criterion": "r2", "stop": "rising"}, (None, "forward", "rising")),
        (
            {"criterion": "r2", "stop": stopping.PermutationTest(0.01)},
            (0.01, "forward", "PermutationTest(alpha=0.01, permutations=199)"),
        ),
    ],
)
def test_results_record_what_ran(arguments, recorded):
    settings = select(**arguments).settings
    assert (settings.alpha, settings.search, settings.stop) == recorded


@pytest.mark.parametrize("rows", ["independent", "series", np.arange(150) // 5])
def test_a_criterion_is_recorded_only_if_it_was_called(rows):
    calls = []

    def criterion(X, y):
        calls.append(1)
        return abs(np.corrcoef(X[:, 0], y)[0, 1])

    result = select(criterion=criterion, search="stepwise", rows=rows)
    assert (result.settings.criterion is not None) == bool(calls)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"method": "stepwise"}, TypeError, "germane.Stepwise"),
        ({"method": Stepwise}, TypeError, "germane.Stepwise"),
        ({"method": Stepwise(), "stop": "rising"}, ValueError, "either method or stop"),
        ({"method": Stepwise(f_test), "groups": [[0, 1]]}, ValueError, "takes groups="),
        ({"method": Stepwise(lambda X, y: 0.5)}, TypeError, "returns a function"),
    ],
)
def test_a_wrong_method_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        select(**arguments)
