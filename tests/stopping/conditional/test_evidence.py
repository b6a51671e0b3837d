"""The conditional test: its level where nothing matters, and its power where something does."""

import numpy as np
import pytest
from scipy.special import expit

import stopping
from stopping.conditional import layout, suspects


@pytest.mark.parametrize("value", [np.nan, 1.0, 0.01])
def test_the_check_of_the_level_fails_on_a_broken_test(value, rng, assert_level):
    assert_level(rng.random(200))
    with pytest.raises(AssertionError):
        assert_level(np.full(200, value))


def test_the_gain_of_normals_is_their_conditional_information(rng, default_test):
    X = rng.normal(size=(4000, 2))
    test = default_test(X, X.sum(axis=1) + rng.normal(size=4000))
    assert test((0,), [(1,)]).gain == pytest.approx([np.log(2) / 2], abs=0.03)


FOLLOWERS = {
    "a line": lambda x, e: x + 0.3 * e,
    "a wave": lambda x, e: np.cos(3 * x) + 0.2 * e,
    "a spread": lambda x, e: np.exp(0.7 * x) * e,
    "a rounding": lambda x, e: np.round(x + e).clip(0, 2),
}


@pytest.mark.parametrize("follow", FOLLOWERS.values(), ids=FOLLOWERS)
@pytest.mark.parametrize("target", FOLLOWERS.values(), ids=FOLLOWERS)
def test_columns_that_only_follow_the_base_keep_the_level(follow, target, rng, p_values, assert_level):
    x = rng.normal(size=(600, 1))
    X = np.hstack([x, follow(x, rng.normal(size=(600, 200)))])
    assert_level(p_values(X, target(x[:, 0], rng.normal(size=600)), (0,)))


def test_sparse_columns_keep_the_level_far_into_the_tail(rng, p_values, assert_level):
    X, y = (rng.random((300, 3000)) < 0.02) * 1.0, (np.arange(300) < 9) * 1.0
    assert_level(p_values(X, y), 0.001)


@pytest.mark.parametrize("levels", [2, 10, 200])
def test_categories_keep_the_level(levels, rng, p_values, assert_level):
    X = rng.integers(levels, size=(500, 100)).astype(float)
    assert_level(p_values(X, rng.exponential(size=500), categorical=range(100)))


EFFECTS = {
    "a curve": lambda a, b, e: b**2 + e,
    "a fast wave": lambda a, b, e: np.sin(10 * b) + 0.1 * e,
    "a spread": lambda a, b, e: np.exp(b) * e,
    "an interaction": lambda a, b, e: a * b + e,
    "two branches": lambda a, b, e: np.where(b > 0, np.sign(e) + 0.05 * e, e),
}


@pytest.mark.parametrize("effect", EFFECTS.values(), ids=EFFECTS)
def test_an_effect_of_any_shape_is_found_beyond_the_base(effect, rng, p_values):
    a, b, e = rng.normal(size=(3, 800))
    assert p_values(np.column_stack([a, b]), 0.5 * a + effect(a, b, e), (0,))[0] < 1e-5


def test_the_codes_of_a_category_have_no_order(rng, p_values):
    codes = rng.integers(12, size=300)
    y = rng.normal(size=12)[codes] + rng.normal(size=300)
    p = p_values(np.column_stack([codes, rng.permutation(12)[codes]]), y, categorical=(0, 1))
    assert np.log(p[0]) == pytest.approx(np.log(p[1]))
    assert p[0] < 1e-10


def test_unrelated_walks_keep_the_level_as_a_series_and_not_otherwise(rng, p_values, assert_level):
    walks = rng.normal(size=(400, 101)).cumsum(axis=0)
    assert_level(p_values(walks[:, 1:], walks[:, 0], rows=stopping.Series()))
    assert np.mean(p_values(walks[:, 1:], walks[:, 0]) < 0.05) > 0.9


@pytest.mark.parametrize("count", [6, 60])
def test_groups_keep_the_level_and_the_effects_within_them(count, rng, p_values, assert_level):
    labels = rng.integers(count, size=600)
    table = rng.normal(size=(count, 101))[labels] + rng.normal(size=(600, 101)) * (np.arange(101) < 50)
    p = p_values(table[:, 1:], table[:, 0] + 0.5 * table[:, 1], rows=stopping.Grouped(labels))
    assert p[0] < 1e-8
    assert_level(p[1:])


def test_the_signed_sums_of_blocks_add_up_to_the_evidence_of_all_rows(
    rng, monkeypatch, p_values, assert_level
):
    X = rng.normal(size=(4000, 60))
    y = 0.11 * X[:, 0] + rng.normal(size=4000)
    (whole,) = p_values(X[:, :1], y)
    monkeypatch.setattr(layout, "BLOCK_ROWS", 500)
    p = p_values(X, y)
    assert whole < 1e-6
    assert p[0] != whole
    assert np.log(p[0]) == pytest.approx(np.log(whole), rel=0.1)
    assert_level(p[1:])


OUTCOMES = {
    "yes or no": lambda index, rng: stopping.Classes(rng.random(len(index)) < expit(index)),
    "four classes": lambda index, rng: stopping.Classes(
        np.argmax(np.outer(index, [0, 1, -1, 0.5]) + rng.gumbel(size=(len(index), 4)), axis=1)
    ),
    "survival": lambda index, rng: stopping.Survival(
        np.minimum(time := rng.exponential(np.exp(-index)), end := rng.exponential(2, len(index))), time < end
    ),
    "several": lambda index, rng: np.outer(index, [0, 1]) + rng.normal(size=(len(index), 2)),
}


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_each_kind_of_outcome_finds_a_curve_and_keeps_the_level(outcome, rng, p_values, assert_level):
    X = rng.normal(size=(700, 80))
    X[:, 2:] += X[:, :1]
    p = p_values(X, outcome(X[:, 0] + 0.7 * (X[:, 1] ** 2 - 1), rng), (0,))
    assert p[0] < 1e-6
    assert_level(p[1:])


def test_hazards_that_cross_are_found(rng, p_values):
    arm = rng.integers(2, size=600)
    time = rng.weibull(np.where(arm, 2.2, 0.8)) / np.where(arm, 1, 1.25)
    assert p_values(arm[:, None], stopping.Survival(time, rng.random(600) < 0.9))[0] < 1e-6


def test_the_evidence_on_rare_events_rises_with_the_effect(rng, p_values):
    y = 1.0 * (np.arange(2000) < 30)
    p = p_values(rng.normal(size=(2000, 1)) + np.outer(y, [0.8, 1.2, 2, 3]), y)
    assert (np.diff(np.log(p)) < 0).all()
    assert p[1] < 1e-5


def test_several_targets_split_alpha_and_each_has_its_own_evidence(rng, default_test):
    X = rng.normal(size=(300, 2))
    test = default_test(X, stopping.Several([X[:, 0] + rng.normal(size=300), X[:, 1] > rng.normal(size=300)]))
    each = test.by_target((), [(0,), (1,)])
    assert (each < np.log(1e-6)).tolist() == [[True, False], [False, True]]
    assert test((), [(0,), (1,)]).log_p == pytest.approx(each.min(axis=0) + np.log(2))


def test_a_gap_is_evidence_only_where_it_tells(rng, p_values, assert_level):
    X = np.where(rng.random((500, 80)) < 0.2, np.nan, rng.normal(size=(500, 80)))
    p = p_values(X, np.isnan(X[:, 0]) + rng.normal(size=500))
    assert p[0] < 1e-8
    assert_level(p[1:])


def test_the_scale_of_weights_means_nothing(rng, p_values):
    X, weights = rng.normal(size=(300, 3)), rng.uniform(0.2, 3, 300)
    y = X @ [1, 0.4, 0.2] + rng.normal(size=300)
    plain, equal, small, large = (
        np.log(p_values(X, y, (0,), weights=each))
        for each in (None, np.full(300, 7), weights * 1e-9, weights * 1e9)
    )
    assert equal == pytest.approx(plain)
    assert small == pytest.approx(large, rel=1e-4)
    assert small != pytest.approx(plain, rel=1e-2)


@pytest.mark.parametrize("yes_no", [False, True])
def test_weights_undo_sampling_by_the_outcome_and_another_column(yes_no, rng, p_values, assert_level):
    X = rng.normal(size=(3000, 40))
    y = X[:, 0] + rng.normal(size=3000)
    chance = np.where((y > 0) & (X[:, 1] > 0), 0.9, 0.2)
    drawn = rng.random(3000) < chance
    X, y = X[drawn], (1.0 * (y > 0) if yes_no else y)[drawn]
    assert p_values(X[:, :2], y)[1] < 1e-8
    p = p_values(X, y, weights=1 / chance[drawn])
    assert p[0] < 1e-8
    assert p[1] > 0.01
    assert_level(p[1:])


def test_the_screen_names_products_and_differences_across_tiles(rng, monkeypatch, default_test):
    monkeypatch.setattr(suspects, "TILE", 40)
    X = rng.normal(size=(150, 200))
    X[:, 170] = X[:, 7] + 0.05 * rng.normal(size=150)
    for y, pair in [(np.sign(X[:, 3] * X[:, 99]), {3, 99}), (X[:, 170] - X[:, 7], {7, 170})]:
        assert set(default_test(X, y).suspects((), range(200))[0]) == pair


def test_the_scan_names_a_triple_of_which_no_pair_matters(rng, default_test):
    X = rng.choice([-1.0, 1.0], size=(400, 15))
    test = default_test(X, X[:, 2] * X[:, 5] * X[:, 11] + rng.normal(size=400))
    assert set(test.suspects((), range(15))[0]) == {2, 5, 11}


def test_a_scan_gives_up_shapes_before_features():
    counts = [10, 100, 1000, 2000, 4000, 8000, 50_000]
    scans = [stopping.Scan.within_budget(count, 2000) for count in counts]
    cut = [scan.features < count for scan, count in zip(scans, counts, strict=True)]
    assert (cut[0], scans[0].simplified, cut[-1]) == (False, False, True)
    assert all(scan.functions == 1 for scan, short in zip(scans, cut, strict=True) if short)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.full(50, np.nan)}, "finite"),
        ({"X": np.full((50, 2), np.inf)}, "finite or NaN"),
        ({"X": np.eye(2), "y": [0.5, 1.5]}, "at least 3 rows"),
        ({"y": np.arange(49.0)}, "49|each row"),
        ({"weights": np.arange(50) - 1}, "one positive number for each row"),
        ({"weights": np.full(50, np.nan)}, "one positive number for each row"),
        ({"weights": np.ones(49)}, "one positive number for each row"),
        ({"rows": stopping.Grouped([0, 0, 1])}, "3 group labels for 50 rows"),
    ],
)
def test_bad_input_is_refused(change, message, rng, default_test):
    X = rng.normal(size=(50, 2))
    with pytest.raises(ValueError, match=message):
        default_test(**{"X": X, "y": X[:, 0]} | change)((), [(0,)])


@pytest.mark.parametrize("question", [((), [(2,)]), ((-1,), [(0,)])])
def test_an_unknown_feature_is_refused(question, rng, default_test):
    X = rng.normal(size=(50, 2))
    with pytest.raises(ValueError, match="numbered from 0 to 1"):
        default_test(X, X[:, 0])(*question)


def test_bad_outcomes_are_refused():
    with pytest.raises(ValueError, match="true or false for each time"):
        stopping.Survival([1, 2, 3], [1, 2, 2])
    with pytest.raises(ValueError, match="of the same length"):
        stopping.Several([[1, 2, 3], [1, 2]])
