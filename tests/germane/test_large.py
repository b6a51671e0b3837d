"""Tables that are read in blocks, against the same tables in memory. The limits are scaled down to suit."""

import json
import os
import tempfile

import numpy as np
import pandas as pd
import pytest

import germane
from germane.cli import run
from germane.files import batches, memory
from germane.large import blocks, disk, sample
from stopping.regression.columns import Columns
from stopping.regression.forms import Forms

pa = pytest.importorskip("pyarrow")
N = 40_000


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(batches, "LARGE_CELLS", 1000)
    monkeypatch.setattr(batches, "LARGE_ROWS", 1000)
    monkeypatch.setattr(batches, "BATCH_CELLS", 50_000)
    monkeypatch.setattr(sample, "ROWS", 4000)
    monkeypatch.setattr(blocks, "_HELD_BYTES", 500_000)


@pytest.fixture
def saved(tmp_path):
    def save(frame, **options):
        frame.to_parquet(tmp_path / "table.parquet", **options)
        return tmp_path / "table.parquet"

    return save


def table(seed=0):
    """y follows a and, too weakly for any sample of 4000 rows to show, weak."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(N, 4)), columns=["a", "weak", "b", "c"])
    return frame.assign(y=frame.a + 0.03 * frame.weak + rng.normal(size=N)), rng


def notes(result, *kinds):
    return sorted(note.text for note in result.remarks if note.kind in kinds)


def agreed(path, frame, y="y", **options):
    """The result from the file, once it is seen to have the features and counts of that from the frame."""
    found, expected = germane.select(path, y, **options), germane.select(frame, y, **options)
    assert notes(found, "blocks") and not notes(expected, "blocks")
    assert set(found.features) == set(expected.features)
    assert (found.n_rows, found.dependence) == (expected.n_rows, expected.dependence)
    counted = ("target", "gaps", "rows_left_out", "copied_rows", "code", "constant", "identifier", "category")
    assert notes(found, *counted) == notes(expected, *counted)
    return found, expected


def test_forms_of_a_sample_are_near_those_of_all_rows():
    rng = np.random.default_rng(0)
    values = np.stack([rng.normal(size=N), rng.lognormal(0, 2, N), rng.poisson(2, N), rng.geometric(0.4, N)])
    values[:, rng.random(N) < 0.1] = np.nan
    exact, made = Columns.of(values, [3]), Forms.of(values[:, : N // 4], [3], {})(values)
    assert np.array_equal(np.isnan(exact.line), np.isnan(made.line)) and made.raw.keys() == {1}
    assert np.nanquantile(np.abs(exact.line - made.line)[:3], 0.99) < 0.1
    assert np.abs(exact.wave - made.wave)[:3].max() < 0.06
    assert np.mean(exact.line[3] == made.line[3]) > 0.98


@pytest.mark.parametrize("order", [None, "y", "a"])
def test_a_weak_effect_is_found_however_the_file_is_sorted(saved, order):
    frame = table()[0].sort_values(order, ignore_index=True) if order else table()[0]
    found, expected = agreed(saved(frame), frame)
    assert list(found.features) == ["a", "weak"]
    assert np.log(found.selected[1].p_value) == pytest.approx(np.log(expected.selected[1].p_value), rel=0.1)
    assert found.effects()["size"][0] == pytest.approx(3.29, rel=0.06)


def test_a_messy_table_is_read_as_in_memory(saved):
    frame, rng = table()
    late = np.arange(N) >= N - 25
    frame["shop"] = np.where(late, "new", rng.choice(["North", "NORTH", "south", "NA"], N))
    frame["day"] = (np.datetime64("2020-01-01") + rng.integers(0, 900, N)).astype(object)
    frame["price"] = [f"{value:,.2f}" for value in rng.lognormal(7, 1, N)]
    frame["count"] = pd.array(np.where(rng.random(N) < 0.1, None, rng.poisson(3, N)), "Int64")
    frame["y"] += (
        2 * late + 0.3 * frame["count"].isna() + 1e-4 * frame.price.str.replace(",", "").astype(float)
    )
    frame = frame.assign(id=[f"row {i}" for i in range(N)], flat=1.0, flag=np.arange(N) == 777)
    frame.loc[[N - 9, N - 5], "b"] = -999
    frame.loc[rng.choice(N - 25, 300), "y"] = np.nan
    frame = pd.concat([frame, frame[:500]], ignore_index=True)
    found, _ = agreed(saved(frame), frame)
    assert {"a", "weak", "shop", "count", "price"} == set(found.features)


@pytest.mark.parametrize("kind", ["classes", "ordered", "survival", "weights", "several"])
def test_every_kind_of_outcome(saved, kind):
    frame, rng = table(1)
    frame["y"] += 0.05 * frame.weak
    options, classes = {}, pd.cut(frame.y, [-9, -1, 1, 4.5, 9], labels=["low", "mid", "high", "rare"])
    if kind in ("classes", "ordered"):
        frame = frame.assign(y=classes if kind == "ordered" else classes.astype(str)).sort_values("y")
    elif kind == "survival":
        time, end = np.exp(frame.y), rng.lognormal(1, 1, N)
        frame, options = frame.assign(y=np.minimum(time, end), seen=time < end), {"event": "seen"}
    elif kind == "weights":
        frame, options = frame.assign(w=rng.integers(0, 5, N) * 1e4), {"weights": "w"}
    else:
        frame, options = frame.assign(z=frame.b + rng.normal(size=N) > 0), {"y": ["y", "z"]}
    found, _ = agreed(saved(frame, index=False), frame, **options)
    assert set(found.features) == {"a", "weak", *["b"] * (kind == "several")}


@pytest.mark.parametrize("options", [{"goal": "related"}, {"fdr": 0.1}])
def test_other_questions_use_all_rows(saved, options):
    frame, _ = table()
    frame["b"] += frame.a
    assert "weak" in agreed(saved(frame), frame, **options)[0].features


@pytest.mark.parametrize("labelled", [True, False])
def test_groups_stay_whole(saved, labelled):
    frame, rng = table()
    unit = rng.permutation(N) % 200 if labelled else np.arange(N) // 200
    offsets = rng.normal(size=(200, 7))[unit]
    frame = frame.assign(**{f"g{j}": offsets[:, j] for j in range(6)}, y=frame.y + offsets[:, 6])
    if labelled:
        frame["unit"] = [f"u{each}" for each in unit]
    found, _ = agreed(saved(frame), frame, rows="unit" if labelled else "auto")
    assert (set(found.features), found.dependence) == ({"a", "weak"}, "grouped")


def test_groups_too_large_for_a_block_are_thinned_and_the_result_says_so(saved, monkeypatch):
    monkeypatch.setattr(blocks, "MOST_ROWS", 5000)
    result = germane.select(saved(table()[0].assign(site=np.arange(N) % 5)), "y", rows="site")
    assert 9000 < result.n_rows < 11_000 and f"{result.n_rows:,} of the 40,000" in notes(result, "sample")[0]


def test_a_series_is_cut_into_stretches(saved):
    from scipy.signal import lfilter

    frame, rng = table()
    drift = lfilter([1], [1, -0.95], rng.normal(size=(7, N)))
    frame = frame.assign(**{f"d{j}": drift[j] for j in range(6)}, y=frame.a + drift[6])
    frame["when"] = pd.date_range("2020-01-01", periods=N, freq="h", tz="UTC")
    found, _ = agreed(saved(frame), frame)
    assert (set(found.features) - {"when"}, found.dependence) == ({"a"}, "series")


def test_a_partitioned_folder_and_lazy_frames_agree(saved):
    frame, rng = table()
    frame["year"] = np.sort(rng.integers(2020, 2024, N))
    frame["y"] = frame.pop("y") + 0.2 * (frame.year == 2022)
    folder = saved(frame, partition_cols=["year"])
    found, _ = agreed(folder, pd.read_parquet(folder))
    assert set(found.features) == {"a", "weak", "year"}
    dd, pl = pytest.importorskip("dask.dataframe"), pytest.importorskip("polars")
    lazy = dd.from_pandas(frame, npartitions=3)
    first = germane.select(lazy.drop(columns="y"), lazy.y)
    assert notes(first, "blocks") and set(first.features) == set(found.features)
    for other in (
        pl.from_pandas(frame).lazy(),
        pytest.importorskip("pyarrow.dataset").dataset(pa.table(frame)),
    ):
        assert germane.select(other, "y") == first


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("b", np.inf, "'b' has inf in data row 39001"),
        ("w", -1.0, "Data row 39001 has a negative weight"),
        ("w", np.nan, "Data row 39001 has no weight"),
        ("text", "oops", "'text' holds numbers, but data row 39001 has 'oops'"),
    ],
)
def test_a_bad_value_deep_in_the_file_is_named(saved, column, value, message):
    frame = table()[0].assign(w=1.0, text=lambda frame: (frame.c**3).astype(str))
    frame.loc[39_000, column] = value
    with pytest.raises(ValueError, match=message):
        germane.select(saved(frame), "y", weights="w")


def test_a_damaged_file_in_a_folder_is_named(tmp_path):
    table()[0].to_parquet(tmp_path / "0.parquet")
    (tmp_path / "1.parquet").write_bytes((tmp_path / "0.parquet").read_bytes()[:-99])
    with pytest.raises(ValueError, match=r"1\.parquet' is damaged"):
        germane.select(tmp_path, "y")


def test_what_cannot_work_is_refused_before_a_row_is_read(monkeypatch):
    def unread(rows):
        return batches.Batches(("a", "y"), rows, None)

    monkeypatch.setattr(memory, "_limit", lambda: 2e9)
    with pytest.raises(ValueError, match="the limit is 500,000,000"):
        germane.select(unread(500_000_001), "y")
    with pytest.raises(ValueError, match=r"need about 2\.6 GB.*only by the default test"):
        germane.select(unread(40_000_000), "y", goal="predict")
    with pytest.raises(ValueError, match="no column 'z'"):
        germane.select(unread(40_000_000), "y", keep="z")
    with pytest.raises(OSError, match="Set TMPDIR"):
        disk.require_space(1e18)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="counts open files")
def test_an_interrupted_run_leaves_no_file_and_resumes(saved, tmp_path, monkeypatch):
    frame, _ = table()
    path, record, scratch = saved(frame), tmp_path / "run.jsonl", tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def held():
        return [fd for fd in os.scandir("/proc/self/fd") if os.path.realpath(fd).startswith(str(scratch))]

    def interrupt(step):
        assert [fd.stat().st_mode & 0o777 for fd in held()] == [0o600] and not os.listdir(scratch)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as stop:
        patch.setattr("germane.selection.in_words", interrupt)
        germane.select(path, "y", checkpoint=record)
    assert list(stop.value.result.features) == ["a"] and not held()
    assert germane.select(path, "y", checkpoint=record) == germane.select(path, "y", threads=1)
    frame.loc[12_345, "c"] = 0.5
    with pytest.raises(ValueError, match="differs in data"):
        germane.select(saved(frame), "y", checkpoint=record)


@pytest.mark.parametrize("output", ["out.parquet", "out.csv"])
def test_the_command_line(saved, tmp_path, capsys, monkeypatch, output):
    monkeypatch.setattr("germane.files.writing._BATCH_ROWS", 15_000)
    frame, rng = table()
    frame = frame.assign(y=np.exp(frame.y), status=rng.choice(["dead", "alive"], N)).sort_values("status")
    arguments = ["select", str(saved(frame, index=False)), "-t", "y", "--event", "status=dead", "--json"]
    arguments += [
        "--columns",
        "a,b",
        "--output",
        str(tmp_path / output),
        "--report",
        str(tmp_path / "r.html"),
    ]
    assert run(arguments) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["features"] == ["a"] and "The tests used all 40,000 rows" in printed.err
    written = (pd.read_csv if output.endswith("csv") else pd.read_parquet)(tmp_path / output)
    pd.testing.assert_frame_equal(written, frame[["a", "y", "status"]].reset_index(drop=True))


def test_a_small_file_of_any_format_is_read_whole(tmp_path):
    frame = table()[0][:200].round(6)
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    expected = germane.select(frame, "y")
    assert (
        germane.select(tmp_path / "t.csv", "y")
        == germane.select(str(tmp_path / "t.parquet"), "y")
        == expected
    )
    with pytest.raises(ValueError, match="No such file"):
        germane.select(tmp_path / "none.parquet", "y")
