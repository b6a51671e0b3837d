"""`fdr=` and `goal="related"`, and the arguments of all goals."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import germane
from germane.report import page


def proxies(n=500, seed=0):
    """`a` and `b` matter. `near` follows `a`, `square` follows b², and `u` and `v` only each other."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 8)), columns=["u", "a", "near", "b", "square", "v", "e", "f"])
    X["near"] = X.a + 0.7 * X.near
    X["square"] = X.b**2 + X.square
    X["v"] = X.u + 0.2 * X.v
    return X, 1.5 * X.a + 2 * np.abs(X.b), rng


def weak(seed, n=400, p=60, count=20):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, X[:, :count] @ rng.choice([-1, 1], count) * 3.7 / np.sqrt(n) + rng.normal(size=n)


def outcomes(index, rng):
    noisy, n = index + rng.normal(size=len(index)), len(index)
    time, censored = rng.exponential(np.exp(-0.7 * index)), rng.exponential(2, n)
    return {
        "number": {"y": noisy},
        "yes/no": {"y": noisy > noisy.median()},
        "classes": {"y": pd.qcut(noisy, 3, labels=list("bca")).astype(str)},
        "survival": {"y": np.minimum(time, censored), "event": time < censored},
        "several": {"y": pd.DataFrame({"first": rng.normal(size=n), "second": noisy})},
        "weights": {"y": noisy, "weights": rng.uniform(0.5, 2, n)},
        "groups": {"y": noisy + np.repeat(rng.normal(size=n // 10), 10), "rows": np.arange(n) // 10},
        "series": {"y": noisy, "rows": "series"},
    }


KINDS = list(outcomes(*proxies()[1:]))


@pytest.mark.parametrize("kind", KINDS)
def test_each_goal_answers_its_own_question_for_every_outcome_and_kind_of_rows(kind):
    X, index, rng = proxies()
    arguments = outcomes(index, rng)[kind]
    related = germane.select(X, goal="related", alpha=0.01, **arguments)
    assert {f.name: f.goes_with[:1] for f in related.selected} == {
        "a": (),
        "b": (),
        "near": ("a",),
        "square": ("b",),
    }
    assert set(germane.select(X, fdr=0.02, **arguments).features) == {"a", "b"}
    predicting = germane.select(X, goal="predict", **arguments)
    assert {"a", "b"} <= set(predicting.features)
    assert len(predicting.features) <= 4


def test_fdr_finds_far_more_of_many_weak_effects_and_few_false_ones():
    runs = [
        [set(germane.select(*weak(seed), **rate).features) for rate in ({}, {"fdr": 0.1})]
        for seed in range(3)
    ]
    strict, loose = ([j < 20 for run in runs for j in run[place]] for place in (0, 1))
    assert sum(loose) >= max(42, sum(strict) + 10)
    assert np.mean(loose) >= 0.85


def test_the_steps_of_fdr_end_at_its_selection_within_its_limits():
    X, y = weak(0)
    result = germane.select(X, y, fdr=0.1, keep=[50], max_features=8)
    assert result.features[0] == 50
    assert 5 <= len(result.features) <= 8
    assert list(result.steps[-1].subset) == result.features
    assert (result.settings.alpha, result.settings.fdr) == (None, 0.1)
    assert "10% of the selected" in str(result)


def test_fdr_names_columns_that_it_cannot_tell_apart_but_keeps_one_of_two_copies():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 6)), columns=["left", "right", "celsius", "fahrenheit", "e", "f"])
    hidden = rng.normal(size=400)
    X[["left", "right"]] = np.linalg.qr(np.c_[hidden, X[["left", "right"]]])[0] @ [[20, 20], [4, -4], [0, 0]]
    X["fahrenheit"] = 32 + 1.8 * X.celsius + 0.01 * X.fahrenheit
    noise = rng.normal(size=400)
    noise -= np.polyval(np.polyfit(X.left - X.right, noise, 1), X.left - X.right)  # it favours neither
    result = germane.select(X, 0.3 * hidden + 0.3 * X.celsius + noise, fdr=0.1)
    assert result.features in (["celsius"], ["fahrenheit"])
    assert [set(note.columns) for note in result.remarks if note.kind == "undecided"] == [{"left", "right"}]


def test_related_holds_proxies_of_columns_that_matter_only_together():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(600, 12))
    y = X[:, 0] * X[:, 1] + 0.5 * rng.normal(size=600)
    X[:, 2] = X[:, 0] + X[:, 2]
    result = germane.select(X, y > 0, goal="related", alpha=0.01)
    assert {f.name: f.goes_with for f in result.selected} == {0: (), 1: (), 2: (0,)}


def test_related_holds_exact_copies_in_every_view():
    X, index, rng = proxies()
    X["<again>"], X["noise again"], y = X.near, X.e, index + rng.normal(size=len(X))
    result = germane.select(X, y, goal="related", fdr=0.02)
    assert set(result.features) == {"a", "b", "near", "square", "<again>"}
    assert list(X.columns[result.indices]) == result.features
    frame = result.to_frame().set_index("feature")
    assert frame.loc["<again>", ["needed", "goes_with"]].tolist() == [False, "a"]
    assert (
        set(result.effects().feature)
        == set(result.candidates().query("selected").feature)
        == set(frame.index)
    )
    assert "near, &lt;again&gt;" in page(result, X, y)
    assert germane.Result.from_json(result.to_json()) == result
    assert germane.select(X, y, goal="related", max_features=3).features == result.features[:3]


@pytest.mark.parametrize("arguments", [{"fdr": 0.05}, {"goal": "related"}, {"goal": "predict"}])
def test_noise_selects_nothing(arguments):
    rng = np.random.default_rng(3)
    assert germane.select(rng.normal(size=(300, 10)), rng.normal(size=300), **arguments).features == []


@pytest.mark.parametrize(
    "arguments", [{"fdr": 0.1}, {"goal": "related"}, {"goal": "predict", "model": "linear"}]
)
def test_threads_checkpoints_and_other_interfaces_give_the_same(arguments, tmp_path):
    X, index, rng = proxies(200)
    y, path = index + rng.normal(size=200), tmp_path / "run.jsonl"
    result = germane.select(X, y, threads=1, checkpoint=path, **arguments)
    written = path.read_bytes()
    assert (
        germane.select(X, y, checkpoint=path, **arguments)
        == result
        == germane.select(X, y, threads=2, **arguments)
    )
    assert path.read_bytes() == written
    with pytest.raises(ValueError, match="other data or settings"):
        germane.select(X, y, checkpoint=path)
    assert set(germane.Selector(**arguments).fit(X, y).get_feature_names_out()) == set(result.features)
    assert {"a"} <= set(germane.frequencies(X, y, runs=2, **arguments).fine)


def test_the_command_line_takes_a_goal_and_a_rate(tmp_path):
    X, index, rng = proxies()
    X.assign(y=index + rng.normal(size=len(X))).to_csv(tmp_path / "table.csv", index=False)
    command = [sys.executable, "-m", "germane", "select", tmp_path / "table.csv", "-t", "y", "--json"]
    content = json.loads(subprocess.check_output([*command, "--goal", "related", "--fdr", "0.02"]))
    assert (content["goal"], content["settings"]["fdr"], content["settings"]["alpha"]) == (
        "related",
        0.02,
        None,
    )
    assert set(content["features"]) == {"a", "b", "near", "square"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"alpha": 0.05, "fdr": 0.1}, "not both"),
        ({"fdr": 10}, "fdr must"),
        ({"goal": "all"}, "goal must be one of"),
        ({"goal": "predict", "fdr": 0.1}, "no error rate"),
        ({"goal": "predict", "alpha": 0.05}, "no error rate"),
        ({"goal": "predict", "min_gain": 0.1}, "tests nothing"),
        ({"goal": "predict", "search": "forward"}, "takes no search"),
        ({"goal": "predict", "model": "forest"}, "no model 'forest'"),
        ({"model": Ridge()}, 'add goal="predict"'),
        ({"goal": "related", "search": "forward"}, "needs a test"),
        ({"fdr": 0.1, "criterion": "delta"}, "needs a test"),
        ({"goal": "related", "method": germane.Stepwise()}, "either method or goal"),
    ],
)
def test_arguments_that_contradict_each_other_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        germane.select(*weak(0), **arguments)


def test_a_rate_replaces_that_of_a_method():
    X, index, _ = proxies(100)
    assert germane.select(X, index, method=germane.Related(alpha=0.01), fdr=0.2).settings.alpha is None
    assert germane.select(X, index, method=germane.Stepwise(fdr=0.2), alpha=0.01).settings.fdr is None
