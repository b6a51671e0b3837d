"""The default selection on each kind of table that can mislead it. Its rates are in benchmarks/promise.py."""

import importlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

import germane

KINDS = {
    "derived columns": "rating_with_ceiling",
    "gaps beside close neighbours": "rare_gaps_close_neighbours",
    "telling gaps": "refused_answers",
    "cycles": "seasons_shuffled",
    "trends": "growing_economy",
    "steps": "regime_changes",
    "panels": "long_panel_by_month",
    "groups": "schools_of_unequal_size",
    "maps": "soil_survey",
    "repeated values": "fanned_out_join",
    "natural repeats": "natural_repeats",
    "rare events": "fraud_among_skewed_amounts",
    "a small class": "small_subtype",
    "stored class by class": "middle_cultivar",
    "weak effects": "small_lift_in_conversion",
    "pairs in part of the rows": "pair_in_one_region",
    "triples": "three_switches",
}


@pytest.fixture(scope="module")
def draw():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
        problems = importlib.import_module("further").PROBLEMS
    return lambda name, seed=0: problems[name](np.random.default_rng(seed))


def on_rows(result):
    (note,) = (note for note in result.remarks if note.kind == "rows")
    return note


@pytest.mark.parametrize("name", KINDS.values(), ids=KINDS)
def test_the_true_columns_and_no_others_are_selected_for_most_of_five_seeds(name, draw):
    mistakes = []
    for seed in range(5):
        X, y, must, may, arguments = draw(name, seed)
        mistakes.append((set(germane.select(X, y, **arguments).features) - may) ^ must)
        if mistakes.count(set()) == 3:
            break
    assert mistakes.count(set()) == 3, mistakes


@pytest.mark.parametrize(
    ("cultivar", "markers"),
    [
        (0, {"proline"}),
        (1, {"alcohol", "color_intensity"}),
        (2, {"flavanoids", "od280/od315_of_diluted_wines"}),
    ],
)
def test_each_wine_is_told_from_the_rest_in_the_order_of_the_file(cultivar, markers):
    X, y = load_wine(return_X_y=True, as_frame=True)
    result = germane.select(X, y == cultivar)
    assert markers & set(result.features)
    assert result.dependence == "independent"


@pytest.mark.parametrize("species", [None, 0, 1, 2])
def test_irises_are_told_apart_by_their_petals_in_the_order_of_the_file(species):
    iris = load_iris(as_frame=True)
    y = iris.target_names[iris.target] if species is None else iris.target == species
    result = germane.select(iris.data, y)
    assert any(name.startswith("petal") for name in result.features)
    assert result.dependence == "independent"


@pytest.mark.parametrize(
    ("names", "declared"),
    [
        (("Latitude", "Longitude"), False),
        (("site_lat", "site_lng"), False),
        (("northing", "easting"), False),
        (("up", "across"), True),
    ],
)
def test_coordinates_are_known_by_their_names_or_declared(names, declared, draw):
    X, y, *_ = draw("soil_survey")
    X = X.rename(columns=dict(zip(("latitude", "longitude"), names, strict=True)))
    result = germane.select(X, y, coordinates=names if declared else ())
    assert (result.dependence, on_rows(result).columns) == ("places", names)
    assert "places on a map" in on_rows(result).text


@pytest.mark.parametrize(
    ("name", "dependence", "words", "columns"),
    [
        ("rating_with_ceiling", "independent", "taken as independent.", ()),
        ("league_table", "independent", "as in a sorted table", ()),
        ("months_without_dates", "series", "a series, in the order of the table", ()),
        ("schools_of_unequal_size", "grouped", "70 groups with equal 'school'", ("school",)),
        ("short_panel_of_firms", "grouped", "a series for each unit, in order of 'year'", ("firm", "year")),
    ],
)
def test_the_result_says_how_the_rows_were_taken(name, dependence, words, columns, draw):
    result = germane.select(*draw(name)[:2])
    assert (result.dependence, on_rows(result).columns) == (dependence, columns)
    assert words in on_rows(result).text
    assert words in " ".join(str(result).split())
    assert on_rows(germane.Result.from_json(result.to_json())) == on_rows(result)


def test_shuffled_walks_are_a_series_in_the_order_of_their_dates_unless_declared_independent():
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 5)).cumsum(axis=0), columns=list("abcdy"))
    table = walks.assign(day=pd.date_range("2020", periods=400)).sample(frac=1, random_state=0)
    result = germane.select(table, "y")
    assert (result.dependence, on_rows(result).columns) == ("series", ("day",))
    assert "a series, in order of 'day'" in on_rows(result).text
    assert germane.select(table, "y", rows="independent").dependence == "independent"


def test_a_target_that_counts_the_days_is_explained_by_the_date():
    X = pd.DataFrame(
        {"day": pd.date_range("2020", periods=1250), "a": np.random.default_rng(0).normal(size=1250)}
    )
    assert germane.select(X, np.arange(1250.0)).features == ["day"]


def test_proportions_with_their_trials_find_an_effect_on_the_log_odds():
    """A sorted table of cells, most with few trials, where a strong factor takes the shares near 0."""
    cells = pd.MultiIndex.from_product([range(6), range(4), range(4)], names=["age", "drink", "smoke"])
    X, found = cells.to_frame(index=False).iloc[8:], 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        trials = 1 + rng.poisson(40 / (1 + X.drink) / (1 + X.smoke))
        cases = rng.binomial(trials, 1 / (1 + np.exp(6 - 0.8 * X.age - X.drink - 0.6 * X.smoke)))
        found += len(germane.select(X, cases / trials, weights=trials / 7).features) == 3
    assert found >= 4


def test_groups_that_share_a_hazard_do_not_make_what_censors_them_look_significant():
    p_values = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        site = rng.integers(60, size=600)
        X = rng.normal(size=(600, 3)) + rng.normal(size=(60, 3))[site] * 0.7
        time = rng.exponential(np.exp(-X[:, 0] - 0.6 * rng.normal(size=60)[site]))
        end = rng.exponential(2.5 * np.exp(0.7 * (X[:, 1] - X[:, 2])))
        result = germane.select(X, np.minimum(time, end), event=time <= end, rows=site, keep=[0])
        p_values += result.candidates().query("feature != 0").p_value.tolist()
    assert np.mean(np.array(p_values) < 0.1) < 0.2
