"""The stepwise search, on tests whose answers are known."""

from collections import Counter
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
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


def tabled(log_p):
    """A test from the log p-values of (base, feature), where those that are not listed are 0."""

    def test(base, additions):
        values = np.array([log_p.get((tuple(sorted(base)), *added), 0.0) for added in additions])
        return -values / 100, values

    return test


def logged(test, asked):
    def recording(base, additions):
        asked.extend((frozenset(base), added) for added in additions)
        return test(base, additions)

    return recording


def moves(steps):
    return [(step.added, step.removed) for step in steps]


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
    test = tabled({((), 0): -50, ((), 1): -49, ((0,), 1): -4, ((1,), 0): -0.5})
    steps, outcome = finish(stepwise(test, range(10)))
    assert moves(steps) == [((0,), ()), ((1,), (0,))]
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


def test_a_member_gives_way_to_a_rival_that_far_outdoes_it_though_it_adds_nothing():
    log_p = {((), 0): -50, ((), 1): -40, ((0,), 2): -30, ((2,), 0): -50}
    steps, _ = finish(stepwise(tabled(log_p | {((2,), 1): -60, ((1,), 2): -30}), range(3)))
    assert moves(steps) == [((0,), ()), ((2,), ()), ((1,), (0,))]
    assert finish(stepwise(tabled(log_p | {((2,), 1): -51, ((1,), 2): -30}), range(3)))[1].subset == (0, 2)


def test_a_total_less_its_idle_parts_is_exchanged_for_the_fewer_parts_that_matter():
    parts = np.eye(6)[:5] * [[1], [1], [0.4], [0.4], [0.4]]
    test = gaussian([*parts, parts.sum(axis=0)], [1, 1, 0, 0, 0, 0.3])
    steps, outcome = finish(stepwise(test, range(6)))
    assert set(steps[-2].subset) == {2, 3, 4, 5}
    assert (set(steps[-1].added), set(outcome.subset)) == ({0, 1}, {0, 1})


@pytest.mark.parametrize(("alone", "in_return", "subset"), [(-4, -30, (0, 1)), (-1, -30, ()), (-4, -4, ())])
def test_a_near_miss_enters_with_another_if_each_is_significant_given_the_other(alone, in_return, subset):
    test = tabled({((), 0): alone, ((0,), 1): -30, ((1,), 0): in_return})
    steps, _ = finish(stepwise(test, range(10), suspects=lambda *_: []))
    assert [step.added for step in steps] == [subset] * bool(subset)


def test_a_screen_spares_the_test_and_is_itself_repeated_only_for_the_strong():
    test, tested, screened = gaussian(np.eye(101)[:100], [5, 4, 3, 2, *[0] * 96, 3]), [], []
    steps, _ = finish(stepwise(logged(test, tested), range(100), screen=logged(test, screened)))
    assert moves(steps) == moves(finish(stepwise(test, range(100)))[0])
    assert {added for _, added in tested} == {(0,), (1,), (2,), (3,)}
    assert [base for base, added in screened if added == (50,)] == [set(), {0, 1, 2, 3}]


def test_what_only_the_screen_finds_stays_out():
    test = tabled({((), 1): -20})
    test.screen = tabled({((), 0): -90, ((), 1): -20, ((1,), 0): -90})
    _, outcome = finish(stepwise(test, range(3)))
    assert (outcome.subset, outcome.reason, outcome.rejected.significant) == ((1,), "chance", False)


def test_a_threshold_is_a_function_of_the_candidates_and_the_members():
    test = gaussian(np.eye(5)[:4], [3, 2, 0, 0, 1])
    steps, _ = finish(stepwise(test, range(4), lambda candidates, members: (members + 1) / 10**candidates))
    assert [step.finding.level for step in steps] == [1e-4, 2e-3]


def test_a_circle_of_moves_is_broken_and_its_first_feature_stays():
    def circle(base, additions):
        """Each of three features makes the one before it redundant."""
        values = np.array([0.0 if (added[0] + 1) % 3 in base else -np.inf for added in additions])
        return np.ones(len(additions)), values

    steps, outcome = finish(stepwise(circle, range(3), lambda *_: 0.05))
    assert len(steps) < 12
    assert len(outcome.subset) == 1
    assert outcome.reason == "undecided"
    assert not outcome.rejected.significant


def test_a_member_that_left_and_came_back_stays_on_a_looser_level():
    """0 and 1 just miss the level beside the next, and pass it otherwise."""
    misses = {(0, 1), (1, 2), (2, 0)}

    def test(base, additions):
        values = [-4.5 if any((added[0], other) in misses for other in base) else -6.0 for added in additions]
        return np.ones(len(additions)), np.array(values)

    _, outcome = finish(stepwise(test, range(3), lambda candidates, _: 0.05 if candidates == 1 else 0.005))
    assert len(outcome.subset) > 1
    assert all(finding.significant for finding in outcome.support.values())


@pytest.mark.parametrize("answer", [([0.1], [np.nan]), ([np.nan], [-9.0]), ([], []), ([0.1], [-9.0, -9.0])])
@pytest.mark.parametrize("role", ["test", "screen"])
def test_evidence_that_is_nan_or_of_another_length_is_refused(role, answer):
    options = {"test": tabled({}), role: lambda *_: answer}
    with pytest.raises(ValueError, match="for each addition, and never NaN"):
        finish(stepwise(features=[0], **options))


@pytest.mark.parametrize("alpha", [0, 1, np.nan])
def test_alpha_must_be_a_fraction(alpha):
    with pytest.raises(ValueError, match="alpha must be above 0 and below 1"):
        stepwise(tabled({}), range(3), alpha)


def arbitrary(seed, scale):
    def test(base, additions):
        keys = ([seed, *sorted(base), 99, *added] for added in additions)
        draws = np.array([np.random.default_rng(key).exponential(scale) for key in keys])
        return draws / 100, -draws

    return test


searches = st.fixed_dictionaries(
    {
        "features": st.integers(1, 6).map(range),
        "keep": st.sampled_from([(), (0,)]),
        "suspects": st.sampled_from([None, lambda _, outside: [outside[:2]]]),
        "max_features": st.none() | st.integers(1, 4),
        "min_gain": st.sampled_from([0, 0.06]),
    }
)
tests = st.builds(arbitrary, st.integers(0, 10_000), st.sampled_from([2, 4, 10, 1000]))


@settings(max_examples=200)
@given(tests, st.none() | tests, searches)
def test_any_evidence_ends_the_search_and_nothing_is_asked_twice(test, screen, options):
    tested, screened = [], []
    steps, outcome = finish(
        stepwise(logged(test, tested), screen=screen and logged(screen, screened), **options)
    )
    assert all(len(asked) == len(set(asked)) for asked in (tested, screened))
    assert max(Counter(feature for step in steps for feature in step.added).values(), default=0) <= 9
    assert all(set(options["keep"]) <= set(each.subset) for each in (*steps, outcome))
    assert all(len(each.subset) <= (options["max_features"] or 6) for each in steps)


@settings(max_examples=200)
@given(tests, st.none() | tests, searches)
def test_the_outcome_never_contradicts_itself(test, screen, options):
    steps, outcome = finish(stepwise(test, screen=screen, **options))
    assert outcome.subset == (steps[-1].subset if steps else options["keep"])
    assert all((step.finding.p_value < step.finding.level) for step in steps if step.added)
    for member in set(outcome.subset) - set(options["keep"]):
        assert outcome.support[member].p_value < outcome.support[member].level
        assert outcome.support[member].gain >= options["min_gain"]
        assert not set(outcome.stand_ins[member]) & set(outcome.subset)
    best = outcome.rejected
    assert (
        (best is None) == (outcome.reason == "exhausted") == (len(outcome.subset) == len(options["features"]))
    )
    assert (best is not None and best.p_value < best.level) == (outcome.reason in ("full", "small"))
    assert outcome.reason != "full" or len(outcome.subset) == options["max_features"]
    assert outcome.reason != "small" or best.gain < options["min_gain"]
