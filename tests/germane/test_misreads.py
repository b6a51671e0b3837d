"""What a table means is the same in Python, in the selector and on the command line."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import germane
from germane.cli import run
from germane.table.cells import interpret
from germane.table.inputs import as_table, take_rows

N = 200
A, B, NOISE = np.random.default_rng(0).normal(size=(3, N))
TABLE = pd.DataFrame({"a": A, "b": B, "y": A + 0.3 * NOISE})


@pytest.fixture
def cli(tmp_path, capsys):
    def select(frame, *arguments, **saving):
        frame.to_csv(tmp_path / "table.csv", index=False, **saving)
        assert run(["select", str(tmp_path / "table.csv"), "--json", *arguments]) == 0
        return germane.Result.from_json(capsys.readouterr().out)

    return select


@pytest.fixture(params=["python", "selector", "cli"])
def select(request, cli):
    def call(frame, **options):
        if request.param == "python":
            return germane.select(frame, "y", **options)
        if request.param == "selector":
            return germane.Selector(**options).fit(frame.drop(columns="y"), frame.y).result_
        return cli(frame, "-t", "y", *(f"--{name}={value}" for name, value in options.items()))

    return call


def test_a_shared_code_selects_no_false_column(select):
    coded = TABLE.copy()
    coded.loc[:29, ["b", "y"]] = -999
    result = select(coded)
    assert (result.features, result.n_rows) == (["a"], N - 30)
    assert any("-999" in note and "'b', 'y'" in note for note in result.notes)
    assert coded.y[0] == -999
    as_data = select(coded, na="none")
    assert "b" in as_data.features and as_data.n_rows == N


@pytest.mark.parametrize("code", [0, -1.5, "refused"])
def test_a_code_can_be_named(select, code):
    coded = TABLE.astype(object)
    coded.loc[:29, ["b", "y"]] = code
    result = select(coded.infer_objects(), na=code)
    assert (result.features, result.n_rows) == (["a"], N - 30)
    assert result.settings.na == (str(code),)


def test_codes_on_the_command_line_follow_the_decimal_mark(cli):
    coded = TABLE.assign(y=[7.5, 7, 5, *TABLE.y[3:]])
    assert cli(coded, "-t", "y", "--na", "7,5", sep=";", decimal=",").n_rows == N - 1
    assert cli(coded, "-t", "y", "--na", "7,5").n_rows == N - 2


@pytest.mark.parametrize("codes", [("1.1", "1.10"), ("01", "1")])
def test_declared_codes_stay_apart(select, codes):
    coded = TABLE.assign(a=np.where(A > 0, *codes))
    assert select(coded, categorical="a").features == ["a"]


def test_levels_in_other_capitals_are_merged_with_a_note(select):
    result = select(TABLE.assign(b=np.where(A > 0, "North", "NORTH")))
    assert any("constant" in note and "'b'" in note for note in result.notes)
    assert any("count as one" in note for note in result.notes)


def test_a_file_without_a_header(cli):
    assert cli(TABLE, "-t", "2", "--no-header", header=False).features == ["0"]


def test_the_target_may_be_in_other_capitals(cli):
    table = TABLE.rename(columns={"y": "PRICE"})
    for result in germane.select(table, "price"), cli(table, "-t", "price"):
        assert (result.target, result.features) == ("PRICE", ["a"])


def test_columns_on_two_levels_keep_their_labels():
    table = TABLE.groupby(np.arange(N) // 2).agg({"a": ["mean"], "b": ["mean", "max"], "y": ["mean"]})
    result = germane.select(table, ("y", "mean"), exclude=[("b", "max")])
    assert germane.select(table, ("y", "mean"), exclude=("b", "max")).n_candidates == result.n_candidates == 2
    assert list(table[result.features]) == [("a", "mean")]
    assert result.settings.exclude == (("b", "max"),)
    assert germane.Result.from_json(result.to_json()) == result
    assert json.loads(result.to_json())["features"] == [["a", "mean"]]
    assert "mean" in str(result) and result.to_frame().feature.tolist() == result.features
    assert json.loads(germane.ifsmir(table, ("y", "mean"), runs=2).to_json())["counts"]["('a', 'mean')"] == 2
    X, y = table.drop(columns=[("y", "mean")]), table["y", "mean"]
    assert_array_equal(germane.Selector().fit_transform(X, y), table[result.features])
    assert germane.validate(table, ("y", "mean"), {"ours": germane.select}).features == [("a", "mean")]


@pytest.mark.parametrize("container", [pa.table, pa.record_batch, pl.DataFrame, pl.LazyFrame])
def test_frames_of_arrow_and_polars(container):
    X = container({"b": B, "a": A, "word": ["u", "v"] * (N // 2)})
    assert germane.select(X, TABLE.y).features == ["a"]
    assert as_table(take_rows(X, [3, 1])).columns[1].tolist() == [A[3], A[1]]
    selector = germane.Selector().fit(X, TABLE.y)
    assert selector.get_feature_names_out().tolist() == ["a"]
    assert_array_equal(selector.transform(X), A[:, None])
    for output in "pandas", "polars":
        assert_array_equal(selector.set_output(transform=output).transform(X)["a"], A)


def test_integers_of_128_bits():
    (cells,) = as_table(pl.DataFrame({"a": pl.Series([-(2**70), None, 3], dtype=pl.Int128)})).columns
    assert_array_equal(interpret("a", cells).values, [-(2.0**70), np.nan, 3])


@pytest.mark.parametrize("labels", [[30, 10], ["30", "10"]])
@pytest.mark.parametrize(
    "container", [pa.table, lambda X: pa.table(X).to_pandas(types_mapper=pd.ArrowDtype), dict]
)
def test_an_arrow_dictionary_is_a_category(container, labels):
    (cells,) = as_table(container({"a": pa.DictionaryArray.from_arrays([0, 1, None], labels)})).columns
    column = interpret("a", cells)
    assert column.levels == ("30", "10")
    assert_array_equal(column.values, [0, 1, np.nan])


def test_each_fold_has_a_checkpoint_of_its_own(tmp_path):
    def scores(**options):
        pipeline = make_pipeline(germane.Selector(**options), LinearRegression())
        return cross_val_score(pipeline, TABLE[["a", "b"]], TABLE.y, cv=3, error_score="raise").tolist()

    assert scores(checkpoint=tmp_path / "run.jsonl") == scores(checkpoint=tmp_path / "run.jsonl") == scores()
    assert len(list(tmp_path.glob("run-*.jsonl"))) == 3
