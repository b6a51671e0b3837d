"""The default selection on problems with known answers. Its rates are measured in benchmarks/recovery.py."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import germane
import relevance
import search
import stopping
from germane.demo import example
from stopping.conditional import suspects

problems = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "problems.py"))
NAMES = [name for family in ("STANDARD", "FURTHER", "MIXED", "ORDERED") for name in problems[family]]
NAMES.remove("unlabelled_groups")  # a stated limit: groups need their labels


@pytest.mark.parametrize("name", NAMES)
def test_the_true_features_are_found_for_most_seeds(name):
    draws = (problems["draw"](name, 500, seed) for seed in range(3))
    assert sum(set(germane.select(X, y).indices) == truth for X, y, truth in draws) >= 2


def test_the_three_packages_compose_to_the_same_selection():
    X, y, truth, _ = example()
    test = stopping.conditional_test(partial(relevance.scorer, relevance.MutualInformation()), X, y)
    *_, last = search.stepwise(test, range(X.shape[1]), suspects=test.suspects)
    assert list(X.columns[list(last.subset)]) == germane.select(X, y).features
    assert set(X.columns[list(last.subset)]) == set(truth)


def test_a_near_copy_is_named_as_a_stand_in():
    X, y, _, _ = example()
    assert {name: list(others) for name, others in germane.select(X, y).stand_ins.items()} == {"x1": ["x5"]}


def test_many_equal_effects_are_found_though_none_stands_out():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 20))
    assert len(germane.select(X, X.sum(axis=1) + rng.normal(size=100)).features) == 20


def test_a_least_gain_leaves_out_a_real_but_tiny_effect():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10_000, 3))
    y = X[:, 0] + 0.08 * X[:, 1] + rng.normal(size=10_000)
    assert germane.select(X, y).indices == [0, 1]
    result = germane.select(X, y, min_gain=0.01)
    assert result.indices == [0]
    assert "min_gain" in result.reason


def test_a_note_says_how_the_rows_were_taken():
    X, y, _ = problems["draw"]("unrelated_walks", 300, 0)
    assert any("as a series" in note for note in germane.select(X, y).notes)
    assert any("as independent" in note for note in germane.select(*example()[:2]).notes)


def test_equal_rows_in_different_groups_are_not_copies():
    X, y, _, _ = example()
    twice = pd.concat([X[:100], X[:100]]).to_numpy(), np.tile(y[:100], 2)
    assert germane.select(*twice).n_rows == 100
    assert germane.select(*twice, rows=np.arange(200) // 10).n_rows == 200


def test_a_small_design_without_noise_keeps_its_replicates():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (5, 1))
    assert sorted(germane.select(X, X[:, 0] + 2 * X[:, 1]).features) == [0, 1]


def test_copies_of_two_rows_are_refused():
    table = np.tile(np.random.default_rng(0).normal(size=(2, 6)), (6, 1))
    with pytest.raises(ValueError, match="copies of only 2 rows"):
        germane.select(table[:, 1:], table[:, 0])


def test_a_note_says_when_the_scan_for_pairs_was_cut_short(monkeypatch):
    X, y, _ = problems["draw"]("noise", 200, 0)
    assert not any("cut short" in note for note in germane.select(X, y).notes)
    monkeypatch.setattr(suspects, "PAIR_BUDGET", 25_000)
    assert any("10 most promising of 30" in note for note in germane.select(X, y).notes)


def test_concrete_depends_on_its_age_cement_and_water(data):
    table = pd.read_csv(data / "concrete.csv")
    assert {"age", "cement", "water"} <= set(germane.select(table, "strength").features)
