"""From a user's table to arrays."""

import tracemalloc
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from germane.methods.gaps import filled
from germane.table import reading
from germane.table.inputs import take_rows
from germane.table.options import TableOptions

N = 40
Y = np.random.default_rng(0).normal(size=N)
A, B = np.random.default_rng(1).normal(size=(2, N))


def prepare(X, y, **options):
    return reading.prepare(X, y, TableOptions(**options))


def gaps(data):
    return np.isnan(data.X)


def column(cells, **options):
    """What becomes of one column, whose cells are repeated to fill the table."""
    return prepare({"c": [cells[row % len(cells)] for row in range(N)]}, Y, **options)


def noted(data, *words):
    return any(all(word in note.text for word in words) for note in data.notes)


MIXED = {
    "number": [None, *A[1:].tolist()],
    "count": [3, None, 1, 2] * 10,
    "word": ["u", "v", None, "w"] * 10,
    "flag": [True, False, False, None, True] * 8,
    "day": [None] + [date(2024, 1, 1) + timedelta(days=3 * i % 17) for i in range(1, N)],
}


@pytest.mark.parametrize(
    "container",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        lambda columns: pd.DataFrame(columns).astype({"word": "category", "day": "datetime64[ns]"}),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame,
        pl.LazyFrame,
        lambda columns: pl.DataFrame(columns).cast({"word": pl.Categorical}),
        pa.table,
        lambda columns: [list(row) for row in zip(*columns.values(), strict=True)],
    ],
)
def test_every_container_gives_the_same_arrays(container):
    expected, data = prepare(MIXED, Y), prepare(container(MIXED), Y)
    assert_array_equal(data.X, expected.X)
    assert (data.categorical, data.times) == ((2, 3), (4,))
    assert gaps(data).sum(axis=0).tolist() == [1, 10, 10, 8, 1]
    rows = np.arange(5, 25)
    taken = prepare(take_rows(container(MIXED), rows), Y[rows])
    assert_array_equal(taken.X[:, 0], A[rows])


@pytest.mark.parametrize(
    "y",
    [Y.tolist(), Y[:, None], pd.Series(Y), pd.DataFrame(Y), pl.Series(Y), pa.array(Y), pa.chunked_array([Y])],
)
def test_every_container_holds_a_target(y):
    assert_array_equal(prepare(pd.DataFrame({"a": A}), y).y.values, Y)


def test_the_target_may_be_named():
    data = prepare({"a": A, "t": Y, "b": B}, "t")
    assert (data.target, data.names, data.positions) == ("t", ("a", "b"), ((0,), (2,)))


def test_the_input_is_left_alone():
    X = np.asfortranarray(np.c_[A, B])
    X[3, 0] = np.nan
    before = X.copy()
    prepare(X, Y)
    assert_array_equal(X, before)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", " 2 ", "-3e2"], [1.5, 2, -300]),
        (["1,5", "2.000,25", "−3"], [1.5, 2000.25, -3]),
        (["1,234.5", "12,34,567", "(7)"], [1234.5, 1234567, -7]),
        (["$1 200", "€3.50", "12%"], [1200, 3.5, 12]),
        ([Decimal("1.5"), 2, np.float32(0.5)], [1.5, 2, 0.5]),
        (["1970-01-02", "1970-01-01T01:00:00+01:00", "1970/1/3"], [86400, 0, 172800]),
        (["01/13/1970", "01/02/1970"], [12 * 86400, 86400]),
        (["02.01.1970", "03.01.1970"], [86400, 172800]),
        (["2 Jan 1970", "January 3, 1970"], [86400, 172800]),
        (["00:30", "1:00:05"], [1800, 3605]),
        ([timedelta(minutes=1), timedelta(days=1)], [60, 86400]),
    ],
)
def test_numbers_and_times_are_read_however_they_are_written(cells, values):
    data = column(cells)
    assert (data.X[: len(values), 0].tolist(), data.categorical) == (values, ())


def test_a_time_zone_does_not_move_an_instant():
    instants = pd.Series(pd.date_range("2024-03-30", periods=N, freq="h", tz="UTC"))
    assert_array_equal(prepare(instants.dt.tz_convert("Europe/Paris"), Y).X, prepare(instants, Y).X)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.5, 2, "oops", 4], "'c' holds numbers, but data row 3 has 'oops'"),
        (["2024-01-01", "2024-01-02", "2024-02-31"], "'c' holds times, but data row 3 has '2024-02-31'"),
        (["1,234", "5,678"], "decimals or thousands"),
        (["01/02/2024", "03/04/2024"], "order of day, month and year"),
        (["24-01-15", "23-12-31"], "order of day, month and year"),
        (["<0.1"] * 25 + [row / 7 for row in range(15)], "data row 1 has '<0.1'"),
        ([f"{i}.5 kg" for i in range(N)], "numbers with units"),
        ([1.0, -np.inf], "'c' has -inf in data row 2"),
        (["1", "Inf"], "'c' has inf in data row 2"),
        ([1.0, 1e300], "'c' has 1e.300 in data row 2"),
        ([1j, 2], "complex"),
    ],
)
def test_cells_that_cannot_be_trusted_are_named(cells, message):
    with pytest.raises(ValueError, match=message):
        column(cells)


def test_a_column_that_is_excluded_or_declared_is_not_questioned():
    X = {"a": A, "size": ["1", "2", "3", "4+"] * 10}
    assert prepare(X, Y, exclude="size").names == ("a",)
    assert prepare(X, Y, categorical="size").categorical == (1,)


@pytest.mark.parametrize("gap", ["", " ", "NA", "?", None, np.nan, pd.NA, pd.NaT])
@pytest.mark.parametrize("cells", [[1, 2, 4], ["u", "v", "w"]])
def test_gaps_have_many_spellings(cells, gap):
    assert gaps(column([*cells, gap]))[:, 0].tolist() == [False, False, False, True] * 10


def test_the_integer_na_of_r_is_a_gap():
    assert gaps(column([1, 2, -(2**31), 4])).sum() == 10
    assert gaps(prepare({"c": np.array([1, 2, -(2**31), 4] * 10, np.int32)}, Y)).sum() == 10


def test_masked_cells_are_gaps():
    assert_array_equal(gaps(prepare(np.ma.masked_greater(A, 1), Y))[:, 0], A > 1)


def test_levels_that_look_alike_are_merged_if_certain_and_noted_if_not():
    assert column(["Café x", " Cafe\u0301  x", "tea"]).X[:3, 0].tolist() == [0, 0, 1]
    data = column(["North", "north.", "South"])
    assert data.X[:3, 0].tolist() == [0, 1, 2]
    assert noted(data, "North", "north.", "two levels")


def test_none_and_a_dash_can_be_levels():
    assert not gaps(column(["None", "-", "some"])).any()


def test_gaps_are_filled_from_their_own_column_by_the_seed():
    X = np.c_[A, B + 100]
    X[:20] = np.nan
    data = prepare(X, Y)
    drawn = filled(data, 0).X
    assert_array_equal(data.X, X)
    assert set(drawn[:20, 0]) <= set(A[20:])
    assert set(drawn[:20, 1]) <= set(B[20:] + 100)
    assert_array_equal(drawn[20:], X[20:])
    assert_array_equal(drawn, filled(prepare(2 * X[:, ::-1], Y), 0).X[:, ::-1] / 2)
    assert not np.array_equal(drawn, filled(data, 1).X)


def test_columns_with_the_same_gaps_draw_apart_unless_grouped():
    X = np.c_[np.arange(N), -np.arange(N)].astype(float)
    X[:20] = np.nan
    assert filled(prepare(X, Y), 0).X.sum(axis=1).any()
    assert not filled(prepare(X, Y, groups=[[0, 1]]), 0).X.sum(axis=1).any()


def test_rows_with_gaps_can_be_dropped_or_refused():
    X, y = {"a": np.where(np.arange(N) == 6, np.nan, A), "b": B}, np.r_[np.nan, Y[1:]]
    dropped = prepare(X, y, missing="drop")
    assert dropped.source_rows.tolist() == [row for row in range(N) if row not in (0, 6)]
    assert_array_equal(dropped.X[:, 1], B[dropped.source_rows])
    assert noted(dropped, "1 row with a missing cell")
    assert noted(dropped, "1 row without")
    with pytest.raises(ValueError, match="'a' has no value in data row 7"):
        prepare(X, y, missing="refuse")


def test_useless_columns_are_left_out_with_notes():
    X = {
        "Unnamed: 0": range(N),
        "a": A,
        "empty": [None] * N,
        "flat": [7] * N,
        "town": [f"town {min(row, N - 4)}" for row in range(N)],
        "twin": A,
    }
    data = prepare(X, Y)
    assert (data.names, data.twins) == (("a",), {"a": ("twin",)})
    for words in [
        ("row names",),
        ("as empty",),
        ("constant", "flat"),
        ("identifier", "town"),
        ("copy", "twin"),
    ]:
        assert noted(data, *words)


def test_a_kept_copy_outlives_its_twin():
    data = prepare({"a": A, "b": B, "twin": A}, Y, keep="twin")
    assert (data.names, data.keep, data.twins) == (("b", "twin"), (1,), {"twin": ("a",)})


def test_a_monotone_function_of_the_target_is_noted():
    data = prepare({"a": A, "leak": -np.exp(Y), "near": Y + A}, Y)
    assert [note.columns for note in data.notes if note.kind == "disguise"] == [("leak",)]


def test_groups_and_positions():
    data = prepare({"a": A, "b": B, "c": A * B}, Y, groups={"ends": [0.0, "c"]})
    assert (data.names, data.groups) == (("ends", "b"), ((0, 1), (2,)))
    assert data.columns([0]) == ("a", "c")
    assert_array_equal(data.X, np.c_[A, A * B, B])


def test_group_labels_come_as_values_or_as_a_column():
    wells = ["w9", "w2", "w9", "w5"] * 10
    for data in prepare({"a": A}, Y, rows=wells), prepare({"a": A, "well": wells}, Y, rows="well"):
        assert (data.names, data.labels[:4].tolist()) == (("a",), [0, 1, 0, 2])


def test_take_renumbers_levels_and_labels():
    data = prepare({"c": list("uvwx") * 10}, Y, rows=list("abcde") * 8).take([3, 2, 3])
    assert data.X[:, 0].tolist() == data.labels.tolist() == [0, 1, 0]
    assert data.source_rows.tolist() == [3, 2, 3]


def test_a_target_of_true_and_false_is_one_and_zero():
    assert_array_equal(prepare(A, Y > 0).y.values, Y > 0)


@pytest.mark.parametrize(
    ("X", "y", "options", "error", "message"),
    [
        (A, Y[1:], {}, ValueError, "40 rows but y has 39"),
        (A, np.zeros((N, 2, 2)), {}, ValueError, "one column"),
        (A, np.r_[Y[1:], np.inf], {}, ValueError, "'y' has inf in data row 40"),
        (np.zeros((N, 2, 2)), Y, {}, ValueError, "rows and columns"),
        (np.zeros((N, 0)), Y, {}, ValueError, "no columns"),
        ([[1, 2], [3]], Y, {}, ValueError, "differ in length"),
        ("table.csv", Y, {}, TypeError, "not str"),
        (A, None, {}, TypeError, "not NoneType"),
        (pd.DataFrame({"c": [[1]] * N}), Y, {}, TypeError, "'c' holds compound values"),
        ({"a": A}, Y, {"keep": "b"}, ValueError, "no column 'b'"),
        ({"a": A}, Y, {"keep": [3]}, ValueError, "positions run from 0 to 0"),
        ({"a": A}, Y, {"keep": [True]}, TypeError, "mask"),
        ({"a": A}, Y, {"exclude": "a"}, ValueError, "no column to select from"),
        ({"a": A, "b": B}, Y, {"keep": "a", "exclude": "a"}, ValueError, "cannot be kept"),
        ({"a": A, "b": B}, Y, {"groups": [["a", "b"], ["b"]]}, ValueError, "two groups"),
        ({"a": A, "b": B}, Y, {"groups": {"a": ["b"]}}, ValueError, "already taken"),
        (A, Y, {"groups": [0, 1] * 20}, TypeError, "as rows="),
        (A, Y, {"rows": "serial"}, ValueError, "'series'"),
        (A, Y, {"rows": [None, "a"] * 20}, ValueError, "row 1 has no group label"),
        (A, Y, {"missing": "mean"}, ValueError, "'fill', 'drop', 'refuse'"),
    ],
)
def test_bad_input_gets_one_sentence(X, y, options, error, message):
    with pytest.raises(error, match=message):
        prepare(X, y, **options)


@pytest.mark.parametrize("shape", [(60_000_000, 1), (10, 2_000_000), (2_000_000, 1_000)])
def test_tables_past_the_limits_are_refused_before_memory_is_taken(shape):
    X, y = np.broadcast_to(0.0, shape), np.broadcast_to(0.0, shape[0])
    tracemalloc.start()
    with pytest.raises(ValueError, match="the limit is"):
        prepare(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


@pytest.mark.parametrize("shape", [(1_000_000, 2), (20, 50_000)])
def test_long_and_wide_tables_are_accepted(shape):
    rng = np.random.default_rng(0)
    assert prepare(pd.DataFrame(rng.random(shape)), rng.random(shape[0])).X.shape == shape
