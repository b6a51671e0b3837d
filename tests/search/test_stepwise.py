"""The stepwise search, on tests whose answers are known."""

from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search import stepwise


def finish(steps):
    taken = []
    while True:
        try:
            taken.append(next(steps))
        except StopIteration as end:
            return taken, end.value


def gaussian(loadings, target, rows=500):
    """The population test for columns and a target that are linear in independent normals."""
    loadings, target = np.array(loadings, float), np.array(target, float)

    def left(subset):
        span = loadings[list(subset)].T
        return np.sum((target - span @ np.linalg.lstsq(span, target)[0]) ** 2) if subset else target @ target

    def test(base, additions):
        gains = np.array([np.log(left(base) / left(base + added)) / 2 for added in additions])
        return gains, np.minimum(np.array([len(added) - 1 for added in additions]) - rows * gains, 0)

    return test


def test_features_enter_strongest_first_and_noise_stays_out():
    steps, outcome = finish(stepwise(gaussian(np.eye(5)[:4], [1, 3, 0, 2, 1]), range(4)))
    assert [step.added for step in steps] == [(1,), (3,), (0,)]
    assert steps[-1].score == pytest.approx(log(15) / 2)
    assert (outcome.reason, outcome.rejected.features) == ("chance", (2,))
    assert outcome.support[3].gain == pytest.approx(log(5) / 2)


def test_a_summary_of_two_features_enters_first_and_is_dropped():
    test = gaussian([[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0.7, 0]], [1, 1, 0, 0.5])
    steps, outcome = finish(stepwise(test, range(3)))
    assert (steps[0].added, steps[-1].removed, set(outcome.subset)) == ((2,), (2,), {0, 1})


def test_features_hidden_by_their_sum_enter_as_a_team():
    test = gaussian([*np.eye(6)[:4], [1, 1, 1, 1, 0.45, 0]], [1, 1, 1, 1, 0, 1])
    steps, outcome = finish(stepwise(test, range(5)))
    assert [len(step.added) for step in steps] == [1, 4, 0]
    assert set(outcome.subset) == {0, 1, 2, 3}


def test_a_proxy_gives_way_to_a_rival_that_adds_to_it():
    log_p = {((), 0): -50, ((), 1): -49, ((0,), 1): -4, ((1,), 0): -0.5}

    def test(base, additions):
        values = np.array([log_p.get((base, added[0]), 0.0) for added in additions])
        return -values / 100, values

    steps, outcome = finish(stepwise(test, range(10)))
    assert [(step.added, step.removed) for step in steps] == [((0,), ()), ((1,), (0,))]
    assert outcome.stand_ins == {1: (0,)}


def test_a_pair_enters_only_when_a_screen_names_it():
    test = gaussian([[1, 0, 0, 0], [1, 0.05, 0, 0], [0, 0, 1, 0]], [0, 1, 0, 1])
    assert finish(stepwise(test, range(3)))[1].subset == ()
    assert finish(stepwise(test, range(3), suspects=lambda *_: [(0, 2), (0, 1)]))[1].subset == (0, 1)


@pytest.mark.parametrize(
    ("options", "subset", "reason"),
    [
        ({}, (0, 1, 2), "exhausted"),
        ({"max_features": 2}, (0, 1), "full"),
        ({"min_gain": 0.2}, (0, 1), "small"),
        ({"keep": [2], "max_features": 2}, (2, 0), "full"),
    ],
)
def test_limits_end_the_search_with_their_reason(options, subset, reason):
    _, outcome = finish(stepwise(gaussian(np.eye(4)[:3], [3, 2, 0.5, 1]), range(3), **options))
    assert (outcome.subset, outcome.reason) == (subset, reason)


def test_nothing_is_tested_until_a_step_is_asked_for():
    steps = stepwise(lambda base, additions: 1 / 0, range(3))
    with pytest.raises(ZeroDivisionError):
        next(steps)


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_any_evidence_ends_the_search_and_nothing_is_asked_twice(seed, count):
    asked = []

    def test(base, additions):
        asked.extend((frozenset(base), added) for added in additions)
        draws = [
            np.random.default_rng([seed, *sorted(base), 99, *added]).exponential(4) for added in additions
        ]
        return np.array(draws) / 100, -np.array(draws)

    steps, outcome = finish(stepwise(test, range(count), keep=[0], suspects=lambda _, out: [out[:2]]))
    assert len(asked) == len(set(asked))
    assert len({frozenset(step.subset) for step in steps}) == len(steps)
    assert 0 in outcome.subset
