"""Files other than plain text."""

import bz2
import gzip
import io
import lzma
import pickle
import sys
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from germane.files.reading import read
from germane.table.cells import interpret

CSV = b"a,y\n1,0.5\n2,0.25\n"


def zipped(content, *more):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        for name in "table.csv", *more:
            file.writestr(name, content)
    return archive.getvalue()


@pytest.mark.parametrize(
    ("name", "compress"),
    [("T.CSV.GZ", gzip.compress), ("t.zip", zipped), ("t.csv.bz2", bz2.compress), ("t.xz", lzma.compress)],
)
def test_compressed_files(tmp_path, name, compress):
    (path := tmp_path / name).write_bytes(compress(CSV))
    assert read(str(path), "y").frame.to_dict("list") == {"a": [1, 2], "y": [0.5, 0.25]}
    for damaged in compress(CSV)[:-12], CSV:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="Cannot read"):
            read(str(path), "y")


def test_an_archive_of_several_files_names_them(tmp_path):
    (path := tmp_path / "t.zip").write_bytes(zipped(CSV, "other.csv"))
    with pytest.raises(ValueError, match=r"other\.csv.*Unpack it"):
        read(str(path), "y")


def npy():
    np.save(file := io.BytesIO(), np.arange(500.0))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        npy(),
        pickle.dumps(pd.DataFrame({"y": range(50)})),
        gzip.compress(CSV, mtime=0),
        np.random.default_rng(0).bytes(9000),
        b"SQLite format 3\0" + bytes(4000),
        b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n",
        zipped(CSV),
    ],
    ids=["npy", "pickle", "rds", "noise", "sqlite", "pdf", "docx"],
)
def test_other_binary_files_get_no_advice_about_text(tmp_path, content):
    (path := tmp_path / "table.dat").write_bytes(content)
    with pytest.raises(ValueError, match="not a table that germane reads") as error:
        read(str(path), "y")
    assert "encoding" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_the_advice_on_encodings_works(tmp_path, encoding):
    (path := tmp_path / "table.csv").write_bytes("é,y\n1,0.5\n".encode(encoding))
    with pytest.raises(ValueError, match=f"--encoding.*{encoding}"):
        read(str(path), "y")
    assert list(read(str(path), "y", encoding=encoding).frame) == ["é", "y"]


SURVEY = pd.DataFrame(
    {
        "REGION": [2, 1, np.nan, 3, 4],
        "AGE": [30, 41, 52, 63, 90],
        "DAY": [date(1970, 1, day) for day in range(1, 6)],
        "Y": [0.5, 1.5, 2.5, np.nan, 4.5],
    }
)
LABELS = {"REGION": {1: "North", 2: "South", 3: "Other", 4: "Other"}, "AGE": {90: "90 or more"}}


@pytest.mark.parametrize("kind", ["dta", "sav", "por", "xport"])
def test_files_of_statistics_packages(tmp_path, kind):
    is_labelled, path = kind in ("dta", "sav"), str(tmp_path / "survey")
    getattr(pyreadstat, f"write_{kind}")(
        SURVEY, path, **{"variable_value_labels": LABELS} if is_labelled else {}
    )
    source = read(path, "y")
    region, age, day, y = (interpret(name, cells) for name, cells in source.frame.items())
    assert source.target == "Y"
    assert_array_equal(np.c_[age.values, day.values / 86400, y.values], np.c_[SURVEY.AGE, range(5), SURVEY.Y])
    assert region.levels == (("North", "South", "Other (3)", "Other (4)") if is_labelled else ())
    assert_array_equal(region.values, SURVEY.REGION - is_labelled)


@pytest.mark.parametrize("version", [114, 118])
def test_stata_files_that_pandas_wrote(tmp_path, version):
    frame = pd.DataFrame({"soil": pd.Categorical(["clay", "sand", "clay"]), "y": [1.5, 2, 3]})
    frame.to_stata(path := tmp_path / "t.dta.gz", version=version, write_index=False)
    assert read(str(path), "y").frame.to_dict("list") == frame.to_dict("list")


def test_what_spss_declares_holds(tmp_path):
    declared = {"missing_ranges": {"AGE": [90]}, "variable_measure": {"REGION": "ordinal"}}
    pyreadstat.write_sav(SURVEY, str(path := tmp_path / "t.sav"), variable_value_labels=LABELS, **declared)
    frame = read(str(path), "Y").frame
    assert (frame.AGE.count(), frame.REGION.cat.ordered) == (4, True)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="damaged"):
        read(str(path), "Y")


@pytest.mark.parametrize(
    "table", [pa.Table.from_pandas, lambda frame: pa.table({n: pa.array(c) for n, c in frame.items()})]
)
def test_categories_of_numbers_stay_categories_in_parquet(tmp_path, table):
    frame = pd.DataFrame({"code": pd.Categorical([30, 10, None, 30]), "y": range(4)})
    pq.write_table(table(frame), path := tmp_path / "t.parquet")
    column = interpret("code", read(str(path), "y").frame.code)
    assert column.levels == ("10", "30")
    assert_array_equal(column.values, [1, 0, np.nan, 1])


@pytest.fixture
def workbook(tmp_path):
    def save(*rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "t.xlsx")
        return str(tmp_path / "t.xlsx")

    return save


@pytest.mark.parametrize("error", ["#DIV/0!", "#VALUE!", "#REF!"])
def test_an_error_value_in_a_workbook_is_not_a_gap(workbook, error):
    frame = read(workbook(["a", "y"], [1.5, 1], ["#N/A", 2], [error, 3], [2.5, 4]), "y").frame
    with pytest.raises(ValueError, match=f"data row 3 has '{error}'"):
        interpret("a", frame.a)


def test_a_formula_without_a_value_is_not_a_gap(workbook):
    with pytest.raises(ValueError, match=r"cell B3 .* never computed"):
        read(workbook(["y", "a"], [1, None], [2, "=A3*2"]), "y")


def test_a_workbook_takes_the_options_of_a_text_file(workbook):
    path = workbook(["1.244", "01", 0.5], ["961", "1", 2], ["2.081", "1", 0.7])
    with pytest.raises(ValueError, match="--no-header"):
        read(path, "2")
    source = read(path, "2", header=False, decimal=",")
    assert source.with_labels(["1"]).frame.to_dict("list") == {
        "0": [1244, 961, 2081],
        "1": ["01", "1", "1"],
        "2": [0.5, 2, 0.7],
    }


def test_a_library_that_cannot_be_imported_is_not_blamed_on_the_file(workbook, monkeypatch):
    path = workbook(["a", "y"], [1, 2])
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ImportError, match="needs openpyxl"):
        read(path, "y")
