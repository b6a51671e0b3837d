from functools import partial
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import germane
import relevance
import search
import stopping
from germane.methods import names

rng = np.random.default_rng(5)
X = rng.normal(size=(120, 4))
y = 1.2 * X[:, 2] + X[:, 0] + 0.15 * rng.normal(size=120)
select = partial(germane.select, rows="independent", threads=1)


def explained(X, y):
    """A plain function: R² of a plane through the origin."""
    return 1 - np.linalg.lstsq(X, y)[1].sum() / (y @ y)


CRITERIA = {**names.CRITERIA, "function": explained}
SEARCHES = [name for name in names.SEARCHES if name != "stepwise"]
RULES = {
    "size": stopping.FixedSize(2),
    "rising": stopping.Rising(),
    "gain": stopping.LeastGain(0.05),
    "permutation": stopping.PermutationTest(0.025, 39),
    "t-test": stopping.ResampledTTest(0.1, 6),
    "max-permutation": stopping.MaxPermutationTest(0.025, 39),
}


@pytest.mark.parametrize(("criterion", "method"), list(product(CRITERIA, SEARCHES)))
def test_every_criterion_with_every_search_and_rule(criterion, method):
    assert set(RULES) == set(names.RULES) - {"conditional"}
    for name, rule in RULES.items():
        result = select(X, y, criterion=CRITERIA[criterion], search=method, stop=rule)
        assert {0, 2} <= set(result.features), name
        assert name == "rising" or len(result.features) == 2, name  # a fit rises with any column
        assert all(feature.gain is not None for feature in result.selected)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_every_criterion_with_the_stepwise_search(criterion):
    assert set(select(X, y, criterion=CRITERIA[criterion], search="stepwise").features) == {0, 2}


@pytest.mark.parametrize("stop", RULES)
def test_rules_by_name(stop):
    assert select(X, y, criterion="r2", stop=stop, alpha=0.01, max_features=2).features == [2, 0]


def test_names_and_values_are_the_same_procedure():
    by_name = select(X, y, criterion="delta", search="backward", stop="permutation", alpha=0.02)
    values = {"criterion": relevance.DeltaTest(), "search": search.backward}
    by_value = select(X, y, **values, stop=stopping.PermutationTest(0.02))
    assert (by_name.steps, by_name.selected) == (by_value.steps, by_value.selected)
    assert by_name.rejected.removed and all(f.p_value == 1 / 200 for f in by_name.selected)


@pytest.mark.parametrize("given", [{"criterion": explained}, {"search": "backward"}, {"stop": "t-test"}])
def test_one_part_alone_gets_sensible_company(given):
    assert set(select(X, y, **given).features) == {0, 2}
    assert sum(bool(select(X, np.roll(y, shift), **given).features) for shift in range(1, 13)) <= 2


def test_exhaustive_search_looks_past_a_size_that_gains_nothing():
    noisy = np.sign(X[:, 1] * X[:, 3]) + 0.1 * y
    subsets = [subset for size in range(1, 5) for subset in combinations(range(4), size)]
    best = max(subsets, key=lambda subset: relevance.DeltaTest()(X[:, subset], noisy))
    assert (
        tuple(sorted(select(X, noisy, criterion="delta", search="exhaustive", stop="rising").features))
        == best
    )
    assert {1, 3} <= set(best)


@pytest.mark.parametrize("method", SEARCHES)
def test_keep_and_max_features_bind_every_search(method):
    result = select(X, y, criterion="r2", search=method, stop="permutation", keep=[3], max_features=2)
    assert result.features == [3, 2]


@pytest.mark.parametrize("stop", ["permutation", "t-test", "max-permutation"])
@pytest.mark.parametrize("criterion", ["mi", "r2", explained])
def test_categories_and_groups_are_tested_as_one_feature(criterion, stop):
    frame = pd.DataFrame(X, columns=list("abcd")).assign(kind=np.array(list("uvw"))[np.arange(120) % 3])
    target = y + 3 * (frame.kind == "v")
    result = select(frame, target, criterion=criterion, stop=stop, groups={"pair": ["a", "c"]}, alpha=0.01)
    assert {feature.name for feature in result.selected} == {"pair", "kind"}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"search": "stepwise", "stop": "rising"}, "takes no other stop"),
        ({"search": "forward", "stop": "conditional"}, "only the stepwise search"),
        ({"stop": "size"}, "needs max_features"),
        ({"stop": stopping.FixedSize(1), "keep": [0, 1]}, "keep holds 2"),
        ({"search": "sideways"}, "no search 'sideways'.*'forward'"),
        ({"stop": "permutation", "alpha": 1e-5}, "at least 99999 permutations"),
    ],
)
def test_senseless_combinations_are_refused_with_the_reason(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        select(X, y, **arguments)


def test_searches_that_cannot_cope_with_a_wide_table_are_refused():
    wide = np.random.default_rng(0).normal(size=(50, 60))
    with pytest.raises(ValueError, match="1,152,921,504,606,846,975 subsets"):
        select(wide, wide[:, 0] + wide[:, 1], search="exhaustive")
    with pytest.raises(ValueError, match="use a forward search"):
        select(wide, wide[:, 0] + wide[:, 1], criterion="r2", search="backward")


@pytest.mark.parametrize(
    "arguments", [{"criterion": relevance.DeltaTest}, {"stop": 0.05}, {"search": ["forward"]}]
)
def test_a_wrong_kind_of_part_is_a_type_error(arguments):
    with pytest.raises(TypeError, match=next(iter(arguments))):
        select(X, y, **arguments)


def test_k_is_set_on_the_criteria_that_have_one():
    assert names.criterion_named("mi2", 9.0) == relevance.MutualInformation(k=9, variant=2)
    assert names.criterion_named("nlr2", 30) == relevance.NonlinearR2(ks=(30,))
    with pytest.raises(ValueError, match="no k"):
        names.criterion_named("delta", 3)
