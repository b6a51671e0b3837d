"""Which tables count as series, groups or maps, and which rows as copies."""

from itertools import product

import numpy as np
import pytest
from scipy.signal import lfilter

from stopping import Classes, Grouped, Independent, Places, Series, infer_rows, layers, original_rows


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def test_the_autoregression_of_the_noise_is_recovered_beside_a_signal(rng):
    series = lfilter([1], [1, -0.8], rng.normal(size=(2000, 6)), axis=0)
    assert infer_rows(series[:, 1:], series[:, 0] + 2 * series[:, 1]).ar == pytest.approx([0.8], abs=0.04)


@pytest.mark.parametrize("key", [0, -1], ids=["a feature", "the target"])
def test_sorted_rows_are_independent(key, rng):
    table = rng.normal(size=(500, 6))
    table[:, -1] += table[:, 0] + table[:, 1]
    table = table[np.argsort(table[:, key])]
    assert infer_rows(table[:, :-1], table[:, -1]) == Independent()


def test_cases_before_controls_are_independent(rng):
    X = rng.normal(size=(2000, 6))
    y = np.maximum(X[:, 0] + X[:, 1] + rng.normal(size=2000), 0)
    order = np.argsort(y == 0, kind="stable")
    assert infer_rows(X[order], y[order]) == Independent()


def test_a_factorial_design_is_independent(rng):
    X = np.array(list(product([-1.0, 1.0], repeat=8)))
    assert infer_rows(X, X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=256)) == Independent()


def test_a_series_among_its_own_lags_has_independent_noise(rng):
    windows = np.lib.stride_tricks.sliding_window_view(lfilter([1], [1, -0.9], rng.normal(size=500)), 8)
    assert infer_rows(windows[:, :-1], windows[:, -1]) == Independent()


def test_a_running_total_beside_drifting_columns_is_a_series_though_sorted(rng):
    X = rng.normal(size=(400, 8)).cumsum(axis=0)
    assert infer_rows(X, rng.exponential(size=400).cumsum()) != Independent()


@pytest.mark.parametrize("controls", [1, 3])
def test_a_case_followed_by_its_controls_is_a_sorted_table(controls, rng):
    case = np.arange(400) % (controls + 1) == 0
    X = rng.normal(size=(400, 5)) + np.outer(case, [2, 1, 0, 0, 0])
    found = infer_rows(X, Classes(case))
    assert (found, found.order) == (Independent(), "sorted")


def test_a_cross_classified_table_is_no_series(rng):
    run, dose = np.divmod(np.arange(96.0), 8)
    y = 10 * np.tanh(dose - 4) * (1 + rng.normal(size=12)[run.astype(int)] / 5) + rng.normal(size=96)
    assert infer_rows(np.c_[run, dose], y, categorical=[0]) == Independent()


def test_a_table_sorted_by_a_score_that_was_dropped_is_independent(rng):
    ability = rng.normal(size=500)
    X, y = ability[:, None] + rng.normal(size=(500, 4)), ability + 0.3 * rng.normal(size=500)
    order = np.argsort(ability)
    assert infer_rows(X[order], y[order]) == Independent()


def test_classes_stored_in_turn_are_independent_and_known_as_sorted(rng):
    classes = np.repeat([0, 1, 2], 60)
    X = rng.normal(size=(180, 5)) + 2 * rng.normal(size=(3, 5))[classes]
    for y in (Classes(classes), classes == 1):
        assert (rows := infer_rows(X, y)) == Independent()
        assert rows.order == "sorted"


def test_shuffled_rows_are_a_series_in_the_order_of_their_times(rng):
    order = rng.permutation(400)
    walks = rng.normal(size=(400, 5)).cumsum(axis=0)[order]
    rows = infer_rows(np.c_[walks[:, 1:], 86_400.0 * order], walks[:, 0], times=[4])
    assert (type(rows), rows.column) == (Series, 4)
    assert list(np.argsort(rows.clock)) == list(np.argsort(order))
    assert infer_rows(walks[:, 1:], walks[:, 0]) == Independent()


def test_a_cycle_that_the_columns_share_is_found_at_its_frequency(rng):
    table = np.cos(2 * np.pi * (np.arange(600)[:, None] / 23 + rng.random(6))) + rng.normal(0, 0.5, (600, 6))
    assert infer_rows(table[:, 1:], table[:, 0]).cycles[0] == pytest.approx(1 / 23, rel=0.01)


@pytest.mark.parametrize("trace", ["a category", "a number", "attributes"])
def test_shuffled_groups_are_found_from_their_trace(trace, rng):
    labels = rng.integers(50, size=600)
    table = rng.normal(size=(50, 6))[labels] + rng.normal(size=(600, 6))
    shown = rng.normal(size=(50, 3))[labels] if trace == "attributes" else 1000 + labels
    rows = infer_rows(np.c_[shown, table[:, 1:]], table[:, 0], categorical=[0] * (trace == "a category"))
    assert Grouped(rows.labels) == Grouped(labels)
    assert 0 in rows.columns


def test_a_category_that_y_ignores_makes_no_groups(rng):
    X = np.c_[rng.integers(50, size=600), rng.normal(size=(600, 4))]
    assert infer_rows(X, X[:, 1] + rng.normal(size=600), categorical=[0]) == Independent()


def test_a_panel_listed_by_date_is_a_series_within_each_group(rng):
    walks, (day, unit) = rng.normal(size=(60, 12, 6)).cumsum(axis=0).reshape(-1, 6), np.divmod(range(720), 12)
    rows = infer_rows(np.c_[walks[:, 1:], 86_400.0 * day], walks[:, 0], times=[5], labels=unit)
    (series,) = (layer for layer in layers(rows) if isinstance(layer, Series))
    assert Grouped(rows.labels) == Grouped(series.units) == Grouped(unit)


def test_coordinates_make_a_map_only_if_y_is_smooth_on_it(rng):
    points = rng.random((500, 2))
    table = np.sin(points @ rng.normal(0, 10, (2, 5))) + rng.normal(0, 0.3, (500, 5))
    X = np.c_[points, table[:, 1:]]
    assert infer_rows(X, table[:, 0], coordinates=[0, 1]) == Places(points, columns=(0, 1))
    assert infer_rows(X, rng.normal(size=500), coordinates=[0, 1]) == Independent()


def test_what_is_declared_holds_without_evidence(rng):
    X, y, labels = rng.normal(size=(200, 3)), rng.normal(size=200), np.arange(200) % 20
    assert isinstance(infer_rows(X, y, series=True), Series)
    assert infer_rows(X, y, labels=labels) == Grouped(labels)


def test_the_first_of_each_copied_row_stays_with_its_gaps(rng):
    X = np.where(rng.random((100, 5)) < 0.1, np.nan, rng.normal(size=(100, 5)))
    rows = np.r_[0:70, 40:100, 10:20]
    assert list(original_rows(X[rows], rng.normal(size=100)[rows])) == [*range(70), *range(100, 130)]


@pytest.mark.parametrize(
    ("columns", "levels", "target_levels"), [(5, 10**9, 10**9), (3, 2, 10**9), (20, 2, 3), (3, 2, 3)]
)
def test_a_tripled_table_comes_back_to_its_rows(columns, levels, target_levels, rng):
    X, y = rng.integers(levels, size=(100, columns)), rng.integers(target_levels, size=100)
    rows = rng.permutation(np.repeat(np.arange(100), 3))
    kept = rows[original_rows(X[rows], y[rows])]
    assert sorted(map(tuple, np.c_[X, y][kept])) == sorted(map(tuple, np.c_[X, y]))


@pytest.mark.parametrize("columns", [2, 6, 12])
@pytest.mark.parametrize("noise", [0, 1])
def test_equal_rows_of_a_discrete_table_all_stay(columns, noise, rng):
    X = (rng.normal(size=(600, columns)) + rng.normal(size=(600, 1)) > 0) * 1.0
    assert len(original_rows(X, X[:, 0] + 2 * X[:, 1] + noise * rng.integers(2, size=600))) == 600
