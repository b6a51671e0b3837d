import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import germane
import relevance
from germane.grid.ratings import rating

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
y = X @ [1, 0.5, 0] + 0.3 * rng.normal(size=200)


def best_alone(X, y):
    """It never looks at two columns together, nor at curves."""
    return max(np.corrcoef(column, y)[0, 1] ** 2 for column in X.T)


def erratic(X, y):
    return np.sin(1e6 * np.sum(X[:, 0] * y))


@pytest.fixture(scope="module")
def grid():
    return germane.reading_grid(X, y, ["mi", relevance.AdjustedR2(), best_alone, erratic], repeats=4)


def test_probes_tell_what_a_criterion_can_see(grid):
    seen = {name: (own["P1"], own["P2"]) for name, own in grid.ratings.items()}
    assert seen["mi"] == ("Excellent", "Excellent")
    assert seen["r2"] == ("Fair", "Poor")
    assert seen["best_alone"] == seen["erratic"] == ("Poor", "Poor")
    assert grid.leaders == ["mi"]


def test_an_erratic_criterion_is_not_robust(grid):
    assert grid.ratings["erratic"]["P5"] == grid.ratings["erratic"]["P6"] == "Poor"
    assert grid.ratings["r2"]["P6"] == "Excellent"


def test_curves_over_k_are_the_criterions_own_scores(grid):
    curves = grid.curves("P3")
    assert set(curves.criterion) == {"mi"}
    for row in curves[curves.k < 10].itertuples():
        assert row.score == pytest.approx(relevance.MutualInformation(k=row.k)(X[:, [row.feature]], y))


def test_subsamples_run_from_twenty_rows_and_vary_less_as_they_grow(grid):
    spread = grid.curves("P5").query("criterion == 'r2'").groupby("rows").spread.mean()
    assert (spread.index[0], spread.index[-1]) == (20, 200)
    assert spread.iloc[0] > spread.iloc[-2] > spread.iloc[-1] == 0


def test_noise_lowers_r2_as_theory_says(grid):
    curves = grid.curves("P6").query("criterion == 'best_alone' and feature == 0")
    assert len(curves) == 2 * 3 * 5
    expected = best_alone(X[:, :1], y) / (1 + curves.share * curves.amplitude**2 / 3)
    assert curves.score.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.04)


def test_ratings_follow_the_thresholds_in_both_directions():
    assert [rating("order kept", v) for v in (0.95, 0.9, 0.7, 0.6)] == ["Excellent", "Good", "Fair", "Poor"]
    assert [rating("drift", v) for v in (0.1, 0.15, 0.4, 2)] == ["Excellent", "Good", "Fair", "Poor"]


def test_a_grid_prints_and_loads_back(grid):
    assert grid.to_frame().shape == (6, 5)
    assert "P6 robust to noise" in str(grid)
    assert set(grid.measures().property) == {"P1", "P2", "P3", "P4", "P5", "P6"}
    assert json.loads(grid.to_json())["features"] == [0, 1, 2]
    assert type(grid).from_json(grid.to_json()) == grid


def test_only_the_timings_depend_on_where_it_runs(grid):
    with ThreadPoolExecutor(2) as pool:
        again = germane.reading_grid(X, y, "mi", repeats=4, executor=pool)
    assert [p for p in again.points if p.property != "P4"] == [
        p for p in grid.points if p.property != "P4" and p.criterion == "mi"
    ]


def test_a_large_table_is_cut_down_and_a_refusing_criterion_leaves_gaps():
    criteria = {"wide": relevance.MutualInformation(k=30)}
    grid = germane.reading_grid(X, y, criteria, repeats=2, max_features=1, max_rows=100)
    assert (grid.features, grid.n_rows) == ([0], 100)
    assert "100 of the 200 rows" in " ".join(grid.notes)
    assert grid.curves("P5").rows.min() > 30
    assert grid.ratings["wide"]["P5"] != "Excellent"


def test_wrong_arguments_are_refused():
    with pytest.raises(ValueError, match="at least 40 rows"):
        germane.reading_grid(X[:30], y[:30])
    with pytest.raises(ValueError, match="same name"):
        germane.reading_grid(X, y, [lambda X, y: 0, lambda X, y: 1])
