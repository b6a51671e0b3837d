"""The searches behind the goals, on tests whose answers are made up."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

import search


def benjamini_hochberg(candidates, members):
    return 0.1 * (members + 1) / (candidates + members)


def fixed(p_values):
    return lambda base, additions: ([0.1] * len(additions), [np.log(p_values[j]) for (j,) in additions])


def ended(steps):
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


@pytest.mark.parametrize("seed", range(10))
def test_unrelated_p_values_are_judged_as_statsmodels_does(seed):
    p_values = np.random.default_rng(seed).random(40) ** np.repeat([1, 8], 20)
    expected = set(np.flatnonzero(multipletests(p_values, 0.1, "fdr_bh")[0]))
    assert set(ended(search.discoveries(fixed(p_values), range(40), benjamini_hochberg)).subset) == expected
    found = search.relatives(
        fixed(0.8 * p_values), range(40), (), benjamini_hochberg, alike=lambda members: []
    )
    assert {each.feature for each in found} == expected


def test_a_member_that_a_rival_explains_is_undecided():
    def test(base, additions):
        log_p = [-10.0 if j < 2 and 1 - j not in base else -0.5 for (j,) in additions]
        return [0.1] * len(additions), log_p

    for likeness, subset, undecided in ((0.8, (), ((0, 1),)), (0.99, (0,), ())):
        steps = search.discoveries(
            test, range(5), benjamini_hochberg, alike=lambda _, share=likeness: [{1: share}]
        )
        assert ((outcome := ended(steps)).subset, outcome.undecided) == (subset, undecided)


def test_chances_are_taken_while_few_are_expected_to_be_false():
    chances = {0: 0.99, 1: 0.97, 2: 0.8, 3: 0.7, 4: 0.1}
    steps = search.discoveries(fixed([0.5] * 5), range(5), benjamini_hochberg, inclusion=lambda *_: chances)
    assert ended(steps).subset == (0, 1, 2)


def test_orders_hold_every_feature_once_and_put_a_pair_first():
    order = search.forward_order(
        fixed([0.5] * 100), range(100), keep=[9], suspects=lambda base, _: [(4, 7)][len(base) - 1 :]
    )
    assert order[:3] == (9, 4, 7)
    assert sorted(order) == list(range(100))
    assert search.elimination_order(list, range(500), keep=[3]) == (3, *range(499, 3, -1), 2, 1, 0)
