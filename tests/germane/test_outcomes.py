"""Classes, survival times, several targets and weights, from the table to the result."""

import json
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline

import germane
from germane import plot
from germane.cli import run
from germane.report import page
from germane.table.options import TableOptions
from germane.table.reading import prepare

N = 500
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(N, 5)), columns=list("abcde"))
SICK = pd.Series(np.where(2 * X.a + rng.logistic(size=N) > 0, "Yes", "No"), name="sick")
KIND = pd.Series(
    np.array(["oak", "elm", "ash"])[
        (2 * X.assign(z=0)[["b", "z", "c"]].values + rng.gumbel(size=(N, 3))).argmax(1)
    ],
    name="kind",
)
_failure, _end = rng.exponential(np.exp(-X.d)), rng.exponential(2 * np.exp(X.e))
TRIAL = X.assign(time=np.minimum(_failure, _end), dead=_failure < _end)
BOTH = pd.DataFrame({"size": X.a + X.e + rng.normal(size=N), "sick": SICK})
W = rng.uniform(0.5, 2, N)

CALLS = {
    "yes/no": ((X, SICK), {}, {"a"}),
    "classes": ((X, KIND), {}, {"b", "c"}),
    "survival": ((TRIAL, "time"), {"event": "dead"}, {"d"}),
    "several": ((X, BOTH), {}, {"a", "e"}),
    "weights": ((X.assign(w=W), BOTH["size"]), {"weights": "w"}, {"a", "e"}),
}


def read(X, y, **options):
    return prepare(X, y, TableOptions(**options))


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("call", CALLS)
def test_each_outcome_is_selected_for_stored_resumed_repeated_and_reported(call, tmp_path):
    data, options, truth = CALLS[call]
    options = {**options, "alpha": 0.01}
    result = germane.select(*data, **options, checkpoint=tmp_path / "run.jsonl")
    assert set(result.features) == truth
    assert germane.Result.from_json(result.to_json()) == result
    assert germane.select(*data, **options, checkpoint=tmp_path / "run.jsonl") == result
    assert set(germane.frequencies(*data, **options, runs=3).fine) == truth
    assert (
        page(result, *data).count("<img") == len(result.effects()) + len(truth) + 1
    )  # with relations and path


@pytest.mark.parametrize(
    "y",
    [
        SICK,
        SICK.tolist(),
        SICK.astype("category"),
        SICK == "Yes",
        1 * (SICK == "Yes"),
        pl.Series(SICK),
        SICK.str[0],
    ],
)
def test_yes_is_one_however_it_is_written(y):
    data = read(X, y)
    assert_array_equal(data.y.values, SICK == "Yes")
    assert (data.targets[0].kind, data.targets[0].counts) == (
        "classes",
        (sum(SICK == "No"), sum(SICK == "Yes")),
    )


def test_the_names_and_order_of_classes_change_nothing():
    expected = germane.select(X, KIND)
    renamed = KIND.map({"oak": "1st", "elm": "zeta", "ash": "mid"})
    for y in renamed, KIND.astype(pd.CategoricalDtype(["elm", "unused", "oak", "ash"])):
        assert germane.select(X, y).steps == expected.steps
    coded = X.assign(kind=KIND.map({"oak": 7, "elm": 0.5, "ash": 3}))
    assert germane.select(coded, "kind", categorical="kind").steps == expected.steps
    assert expected.notes[0].startswith("Read 'kind' as 3 classes: ")


def test_a_note_says_that_few_whole_values_were_also_tested_as_classes():
    result = germane.select(X, KIND.map({"oak": 1, "elm": 2, "ash": 3}), alpha=0.01)
    assert set(result.features) == {"b", "c"}
    assert any("'kind' has 3 whole values" in note for note in result.notes)


def test_an_ordered_factor_keeps_its_order():
    grades = pd.cut(X.a, [-9, -1, 1, 8, 9], labels=["low", "mid", "high", "never"])
    data = read(X, grades)
    assert (data.y.ordered, data.targets[0].levels) == (True, ("low", "mid", "high"))
    assert_array_equal(data.y.values, grades.cat.codes)


def test_a_class_that_only_dropped_rows_have_is_no_class():
    data = read(X, KIND, weights=1 * (KIND.to_numpy() != "elm"))
    assert (sorted(data.targets[0].levels), set(data.y.values), data.weights) == (
        ["ash", "oak"],
        {0, 1},
        None,
    )


def test_the_ways_to_give_an_event_agree():
    expected = germane.select(TRIAL, "time", event="dead")
    coded = TRIAL.assign(dead=1 + TRIAL.dead)
    record = np.rec.fromarrays([TRIAL.dead, TRIAL.time], names=["dead", "time"])
    for result in [
        germane.select(X, TRIAL.time, event=np.where(TRIAL.dead, "yes", "no")),
        germane.select(coded, "time", event=coded.dead == 2),
        germane.select(X, record),
        germane.Selector().fit(X, TRIAL.time, event=1 * TRIAL.dead).result_,
        germane.Selector(event="dead").fit(TRIAL.drop(columns="time"), TRIAL.time).result_,
    ]:
        assert (result.steps, result.targets) == (expected.steps, expected.targets)
    assert expected.targets[0].counts == (sum(~TRIAL.dead), sum(TRIAL.dead))


def test_several_targets_say_which_of_them_a_feature_matters_for():
    result = germane.select(X, BOTH)
    assert {feature.name: feature.targets for feature in result.selected} == {
        "a": ("size", "sick"),
        "e": ("size",),
    }
    assert "matters for" in str(result) and "size, sick" in result.to_frame().targets.tolist()
    assert germane.select(X.join(BOTH), ["size", "sick"]).selected == result.selected
    for y in X[["a", "b"]].to_numpy(), X[["a", "b"]].to_numpy().tolist():
        assert read(X, y).target == "y0, y1"


def test_the_scale_of_weights_means_nothing_and_zero_leaves_a_row_out():
    weights, y = np.where(np.arange(N) < 50, 0, W), BOTH["size"]
    assert (
        germane.select(X, y, weights=1024 * weights).steps
        == germane.select(X[50:], y[50:], weights=W[50:]).steps
    )
    assert germane.select(X, y, weights=np.full(N, 3)).steps == germane.select(X, y).steps


def test_a_checkpoint_of_other_events_or_weights_is_refused(tmp_path):
    select = partial(germane.select, X, TRIAL.time, checkpoint=tmp_path / "run.jsonl")
    select(event=TRIAL.dead, weights=W)
    for options in {"event": ~TRIAL.dead, "weights": W}, {"event": TRIAL.dead, "weights": W[::-1]}:
        with pytest.raises(ValueError, match="differs in data"):
            select(**options)


def test_coordinates_are_passed_on():
    assert read(X, SICK, exclude="a", coordinates=["e", "c"]).coordinates == (3, 1)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (TRIAL.time, {"event": 1 + TRIAL.dead}, "'dead' holds 1, 2. Say which"),
        (
            TRIAL.time,
            {"event": np.where(TRIAL.dead, "dead", "alive")},
            "holds 'dead', 'alive'|holds 'alive', 'dead'",
        ),
        (TRIAL.time, {"event": np.zeros(N)}, "Every value of 'time' is censored"),
        (KIND, {"event": TRIAL.dead}, "must be a time"),
        (BOTH, {"event": TRIAL.dead}, "one time"),
        ("a", {"event": "a"}, "both the time and the event"),
        (SICK, {"weights": np.r_[W[:-1], -1]}, "row 500 has a negative weight"),
        (SICK, {"weights": np.r_[np.nan, W[1:]]}, "row 1 has no weight"),
        (SICK, {"weights": np.r_[np.inf, W[1:]]}, "must be finite"),
        (SICK, {"weights": KIND}, "Weights must be numbers"),
        (SICK, {"weights": 0 * W}, "Every weight is zero"),
        (["a", "bb"], {}, "no column 'bb'"),
        (BOTH[::-1], {}, "index of y differs"),
        (BOTH.assign(flat=1), {}, "'flat' is constant"),
        (["yes", "YES"] * 250, {}, "is constant"),
        (SICK, {"coordinates": "a"}, "two or three"),
        (SICK, {"coordinates": ["a", "b"], "exclude": "b"}, "'b' cannot be a coordinate"),
    ],
)
def test_what_cannot_be_read_gets_a_message(y, options, message):
    with pytest.raises(ValueError, match=message):
        germane.select(X, y, **options)


@pytest.mark.parametrize(
    ("workflow", "call", "message"),
    [
        (
            partial(germane.select, criterion="r2"),
            "classes",
            "r2 cannot take more than two unordered classes",
        ),
        (partial(germane.select, criterion="nlr2"), "several", "cannot take several targets"),
        (partial(germane.select, search="forward"), "survival", "cannot take censored times"),
        (partial(germane.select, method=germane.Stepwise(lambda X, y: None)), "weights", "takes weights="),
        (germane.ifsmir, "weights", "cannot take weights"),
        (germane.reading_grid, "classes", "reading grid cannot take"),
        (partial(germane.validate, subsets={}), "several", "one target at a time"),
    ],
)
def test_what_cannot_take_an_outcome_says_so(workflow, call, message):
    data, options, _ = CALLS[call]
    with pytest.raises(ValueError, match=message):
        workflow(*data, **options)


@pytest.mark.parametrize("criterion", ["mi", "delta"])
def test_neighbour_criteria_take_classes(criterion):
    assert set(germane.select(X, KIND, criterion=criterion, stop="size", max_features=2).features) == {
        "b",
        "c",
    }
    assert SelectKBest(germane.score_func(criterion), k=2).fit(X, KIND).get_support(True).tolist() == [1, 2]


def test_the_selector_takes_classes_and_weights_through_the_folds():
    with sklearn.config_context(enable_metadata_routing=True):
        steps = (
            step.set_fit_request(sample_weight=True) for step in (germane.Selector(), LogisticRegression())
        )
        options = {"params": {"sample_weight": W}, "scoring": lambda *_: 0, "return_estimator": True}
        fits = cross_validate(make_pipeline(*steps), X, KIND, cv=2, error_score="raise", **options)
    for fit in fits["estimator"]:
        assert (fit[0].get_feature_names_out().tolist(), fit[0].result_.settings.weights) == (
            ["b", "c"],
            "values",
        )
    assert germane.Selector().fit(X, SICK, W).result_.steps == germane.select(X, SICK, weights=W).steps


def test_the_command_line_takes_each_outcome(tmp_path, capsys):
    table = TRIAL.assign(dead=1 + TRIAL.dead, w=W).join(BOTH)
    table.to_csv(path := tmp_path / "table.csv", index=False)

    def cli(options, command="select"):
        assert run([command, str(path), "--json", "--columns", "a,b,c,d,e", *options.split()]) == 0
        return json.loads(capsys.readouterr().out)

    files = f"--output {tmp_path / 'out.csv'} --report {tmp_path / 'out.html'}"
    assert cli(f"-t time --event dead=2 --weights w {files}")["features"] == ["d"]
    assert pd.read_csv(tmp_path / "out.csv").equals(pd.read_csv(path)[["d", "time", "dead", "w"]])
    assert [target["kind"] for target in cli("-t size -t sick")["targets"]] == ["number", "classes"]
    assert cli("-t sick --coordinates b,c")["settings"]["coordinates"] == ["b", "c"]
    assert cli("-t time --event dead=2", "validate")["features"] == ["d"]


def test_pictures_show_rates():
    table = pd.DataFrame({"side": np.where(X.a > 0, "up", "down")})
    (ax,) = plot.relations(germane.select(table, SICK, weights=W), table, SICK, weights=W)
    rates = [np.average((SICK == "Yes")[rows], weights=W[rows]) for rows in (X.a <= 0, X.a > 0)]
    assert sorted(ax.lines[0].get_ydata()) == pytest.approx(rates)
    assert ax.get_ylabel() == "sick = Yes"
    lines = plot.relations(germane.select(X, KIND), X, KIND)[0].lines
    assert np.sum([line.get_ydata() for line in lines], axis=0) == pytest.approx(1)


def test_pictures_show_survival_curves():
    table = pd.DataFrame({"arm": ["u"] * 4 + ["v"] * 8, "t": [1, 2, 3, 4] + [9] * 8})
    seen = [1, 0, 1, 0] + [0] * 8
    result = germane.select(table, "t", event=seen, keep="arm", rows="independent")
    first, second = plot.relations(result, table, "t", event=seen)[0].lines
    assert first.get_xydata().ravel() == pytest.approx([0, 1, 1, 3 / 4, 3, 3 / 8, 4, 3 / 8])
    assert set(second.get_ydata()) == {1}
    with pytest.raises(ValueError, match="pass them here too"):
        plot.relations(result, table, "t")
