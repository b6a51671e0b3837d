"""Files as people save them, and the files that we write."""

import gzip
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from germane.files import delimited, writing
from germane.files.reading import read
from germane.table import inputs
from germane.table.reading import prepare

TABLE = pd.DataFrame(
    {
        "mass": [1234.5 + 7.25 * (row * 5 % 12) for row in range(12)],
        "kind": ["red, dark", "green", "é"] * 4,
        "count": [row * 7 % 5 * 1000 for row in range(12)],
        "y": [(-1) ** row * row / 8 for row in range(12)],
    }
)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CLEAN.splitlines()


def text(**options):
    return TABLE.to_csv(**{"index": False, "lineterminator": "\n", **options})


def grouped(sep, thousands, decimal):
    marks = str.maketrans(",.", thousands + decimal)
    spelled = {name: TABLE[name].map(lambda v: f"{v:,}".translate(marks)) for name in ("mass", "count", "y")}
    return TABLE.assign(**spelled).to_csv(sep=sep, index=False)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save


def assert_is_the_table(source):
    problem, expected = prepare(source.frame, source.target), prepare(TABLE, "y")
    assert problem.names == expected.names
    assert_allclose(np.c_[problem.X, problem.y.values], np.c_[expected.X, expected.y.values], rtol=1e-15)


FORMS = {
    "clean": CLEAN,
    "tabs": text(sep="\t"),
    "pipes": text(sep="|"),
    "decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "thousands with commas": grouped(",", ",", "."),
    "thousands with points": grouped(";", ".", ","),
    "thousands with spaces": grouped(";", "\u202f", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": text(lineterminator="\r\n"),
    "CR": text(lineterminator="\r"),
    "all quoted": text(quoting=1),
    "padded": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "blank rows": "\n".join(["", HEADER, "", *LINES[:5], ",,,", "", *LINES[5:], ",,,", "", ""]),
    "title": "Trial 4, spring\nby lab; y\n\n" + CLEAN,
    "padded title": "y;;;\n;;;\n" + text(sep=";"),
    "Excel's sep line": "sep=;\n" + text(sep=";"),
    "footer": CLEAN + "\nSource: the lab\n",
    "total": CLEAN + ",Total,23000,-0.75\n",
    "lines end in a delimiter": "\n".join([HEADER, *(line + "," for line in LINES)]),
    "empty margins": "\n".join(f",{line},," for line in [HEADER, *LINES]),
    "write.csv": text(index=True, quoting=2),
    "write.table": TABLE.rename(index=str).to_csv(index_label=False, sep=" ", quoting=2),
    "write.table with tabs": text(index=True, index_label=False, sep="\t"),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_ways_of_saving_give_the_same_table(saved, form):
    assert_is_the_table(read(saved(FORMS[form]), "y"))


def test_compressed_encoded_and_piped_text(saved, monkeypatch):
    assert_is_the_table(read(saved(gzip.compress(CLEAN.encode()), "table.csv.gz"), "y"))
    for encoding in "cp1252", "utf-16":
        assert_is_the_table(read(saved(CLEAN.encode(encoding)), "y", encoding=encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert_is_the_table(read("-", "y"))


def test_what_was_skipped_is_noted(saved):
    notes = read(saved("A title\n" + FORMS["total"]), "y").notes
    assert notes == ("Skipped 1 line above the header.", "Left out 1 row under the table, from 'Total'.")


def test_parquet_and_excel(tmp_path):
    TABLE.set_index("mass").to_parquet(tmp_path / "table.parquet")
    assert_is_the_table(read(str(tmp_path / "table.parquet"), "y"))
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"About": ["nothing"]}).to_excel(book, sheet_name="cover")
        TABLE.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
        book.sheets["data"]["A1"] = "A title"
    assert_is_the_table(read(str(tmp_path / "table.xlsx"), "y"))


def test_two_sheets_with_the_target_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "table.xlsx") as book:
        TABLE[::-1].to_excel(book, sheet_name="old", index=False)
        TABLE.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(ValueError, match=r"'old', 'new'.*--sheet"):
        read(str(path), "y")
    assert_is_the_table(read(str(path), "y", sheet="new"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        (CLEAN.replace(",y", ",yield"), "no column 'y'; the nearest is 'yield'"),
        ("1,2\n3,4\n", "no header.*--no-header"),
        (CLEAN.replace("1234.5", "1234,5"), "Line 2 has 5 cells, but the header has 4"),
        (CLEAN.replace("1270.75", "1270,75"), "Line 3 has 5 cells, but the header has 4"),
        (CLEAN.replace("1270.75,", ""), "Line 3 has 3 cells, but the header has 4"),
        ("a,y\n" + "1,2,5\n" * 12, "Line 2 has 3 cells"),
        (CLEAN + '1,"open,2,3\n', "quotation mark"),
        ("a;y\n1.234;1\n987;2\n", "'1.234' may mark decimals or thousands"),
        (CLEAN.encode("cp1252"), "not in utf-8.*--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "not a readable .xlsx workbook, which is not a table"),
        (b"\xd0\xcf\x11\xe0", "save it as"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(ValueError, match=message):
        read(saved(content), "y")


def test_the_decimal_mark_can_be_given(saved):
    path = saved("a;y\n1.234;1\n987;2\n")
    assert [read(path, "y", decimal=mark).frame.a[0] for mark in ".,"] == [1.234, 1234]


def test_a_file_past_the_limits_is_refused_before_it_is_parsed(saved, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_ROWS", 11)
    monkeypatch.delattr(delimited.pd, "read_csv")
    with pytest.raises(ValueError, match="12 rows, and the limit is 11"):
        read(saved(CLEAN), "y")


EXACT = "code,a,b,unused,y\n007,1.50,9007199254740993,x,0.30000000000000004\n010,NA,,x,1e3\n011,-2,5,x,?\n"


def test_text_is_written_back_as_it_was(saved, tmp_path):
    writing.writer_for(tmp_path / "out.csv")(read(saved("Title\n" + EXACT), "y"), ["code", "a", "b", "y"])
    assert (tmp_path / "out.csv").read_text() == EXACT.replace("unused,", "").replace("x,", "")
    writing.writer_for(tmp_path / "out.csv")(read(saved("a;b;y\n1,50;2;3,0\n"), "y"), ["a", "y"])
    assert (tmp_path / "out.csv").read_text() == "a;y\n1,50;3,0\n"


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet"])
def test_typed_formats_keep_codes_and_every_digit(saved, tmp_path, name):
    writing.writer_for(tmp_path / name)(read(saved(EXACT), "y"), ["code", "a", "b", "y"])
    code, a, b, y = read(str(tmp_path / name), "y").frame.iloc[0]
    assert (code, a, int(b), y) == ("007", 1.5, 9007199254740993, 0.1 + 0.2)


def test_formulas_stay_text(saved, tmp_path):
    source = read(saved("=1+1,@a,y\n=A1,-,-1\n+cmd|x,+,-2.5\n"), "y")
    assert writing.writer_for(tmp_path / "out.csv")(source, list(source.frame))
    assert (tmp_path / "out.csv").read_text() == "'=1+1,'@a,y\n'=A1,-,-1\n'+cmd|x,+,-2.5\n"
    writing.writer_for(tmp_path / "out.xlsx")(source, list(source.frame))
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("=A1", "s"), ("+cmd|x", "s")]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing.replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]
