"""Text files in every dialect: where the header is, and which cell belongs to which name."""

import string

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from germane.files.reading import read
from germane.table.cells import interpret

A, B, Y = (np.random.default_rng(0).uniform(0.1, 0.9, (3, 12))).round(2).tolist()
COLUMNS = {"a": A, "b": B, "y": Y}


def lines(layout, rows=12):
    return "".join(layout.format(i=i + 1, a=A[i % 12], b=B[i % 12], y=Y[i % 12]) + "\n" for i in range(rows))


@pytest.fixture
def opened(tmp_path):
    def save_and_read(content, target="y", **options):
        (tmp_path / "table.txt").write_text(content, encoding="utf-8", newline="")
        return read(str(tmp_path / "table.txt"), target, **options)

    return save_and_read


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("a b y ", "{i} {a} {b} {y}"),
        ("a b y", "{i} {a} {b} {y} "),
        ('"a" "b" "y" ', '"{i}" {a} {b} {y}'),
        ("     a    b    y", "row{i} {a:4} {b:4} {y:4}"),
        ("a,b,y", "{i},{a},{b},{y}"),
        ("a\tb\ty", "row {i}\t{a}\t{b}\t{y}"),
        ("a b y", "{a}   {b} \t {y}"),
        ("a b\ty", "{a}   {b}\t{y}"),
        ("a\tb\ty", "{a} {b}  {y}"),
        ("a \t b y\t", "\t{a}\t\t{b} {y}\t "),
        ("# a b y", "{a} {b} {y}"),
        ("Values of y in the year 2020\na b y", "{a} {b} {y}"),
        ("Values of y\na b y", "{a} {b} {y}"),
        ("Table y\n\na b y", "{a} {b} {y}"),
        ("Some values of y\na b y", "{i} {a} {b} {y}"),
        ("Lab 4, y, spring\na b y", "{a} {b} {y}"),
        ("a,b,y\nm,s,kg", "{a},{b},{y}"),
        ("a,b,y\n,,(years)", "{a},{b},{y}"),
        ("a,b,y\nm2,1,10^3 kg", "{a},{b},{y}"),
        ("a b y\nmetres seconds kilograms", "{a} {b} {y}"),
        ("a,b,y\nm,-,y", "{a},{b},{y}"),
        ("a;b;y\n[m/s];%;°C\nmean;mean;most", "{a};{b};{y}"),
        ("a b y\nm s kg", "{a} {b} {y}"),
        ("a b y\n---- ---- ----", "{a} {b} {y}"),
        ("y,,y\na,b,y", "{a},{b},{y}"),
    ],
)
def test_names_stand_over_their_own_cells(opened, header, layout):
    frame = opened(f"{header}\n{lines(layout)}").frame
    assert frame.drop(columns="", errors="ignore").to_dict("list") == COLUMNS


@pytest.mark.parametrize("layout", ["{i},{y},NA", '"{i}",{y},', "{i} {y} NA"])
def test_row_names_are_seen_beside_an_empty_last_column(opened, layout):
    assert opened(("y b\n" if " " in layout else "y,b\n") + lines(layout)).frame.y.tolist() == Y


def test_units_are_skipped_with_a_note_but_a_first_row_of_data_never_is(opened):
    assert "'m', 's', 'kg'" in opened("a,b,y\nm,s,kg\n" + lines("{a},{b},{y}")).notes[0]
    for first in "u,oops", "v,oops", "v,NA", "v,<0.1", "v,#DIV/0!":
        assert len(opened(f"a,y\n{first}\n" + lines("u,{y}")).frame) == 13


def test_a_title_is_not_the_header_for_naming_the_target(opened):
    with pytest.raises(ValueError, match="no column 'cost'"):
        opened("Our cost data\nalpha beta price\n" + lines("{a} {b} {y}"), "cost")


def test_the_target_may_be_in_other_capitals(opened):
    assert opened("A title\nA,PRICE\n" + lines("{a},{y}"), "price").target == "PRICE"
    assert opened("price,PRICE\n" + lines("{a},{y}"), "price").target == "price"
    with pytest.raises(ValueError, match="there are 'Price', 'PRICE'"):
        opened("Price,PRICE\n" + lines("{a},{y}"), "price")


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
@pytest.mark.parametrize("row", [0, 5])
@pytest.mark.parametrize("cells", ["0.5,2,0.7", "1,2,2", "red,2,0.7"])
def test_a_row_of_data_is_never_the_header(opened, delimiter, row, cells):
    rows = lines("red,{b},{y}" if "red" in cells else "{a},{b},{y}").splitlines()
    rows.insert(row, cells)
    content = "\n".join(rows).replace(",", delimiter)
    with pytest.raises(ValueError, match=r"no header.*--no-header"):
        opened(content, "2")
    frame = opened(content, "2", header=False).frame
    assert (list(frame), len(frame), frame["2"].drop(row).tolist()) == (["0", "1", "2"], 13, Y)


def test_a_table_of_words_may_have_no_header(opened):
    content = "low,big,yes\nhigh,small,no\nlow,small,no\nhigh,big,yes\n" * 3
    with pytest.raises(ValueError, match="no header"):
        opened(content, "yes")
    assert opened(content, "2", header=False).frame.shape == (12, 3)
    assert opened("price,size,sold\n" + content, "sold").frame.shape == (12, 3)


@pytest.mark.parametrize(
    ("header", "target"),
    [("0,1,2", "2"), ("1990,2000,2005", "2005"), ("850.5,852.5,y", "y"), ("id,1,2", "2")],
)
def test_names_may_be_numbers(opened, header, target):
    assert opened(f"{header}\n" + lines("{a},{b},{y}"), target).frame[target].tolist() == Y


def test_a_header_that_looks_like_data_can_be_declared(opened):
    content = "0.5,1.5,2.5\n" + lines("{a},{b},{y}")
    with pytest.raises(ValueError, match="--header"):
        opened(content, "2.5")
    assert opened(content, "2.5", header=True).frame["2.5"].tolist() == Y


@pytest.mark.parametrize("before", [3, 400])
@pytest.mark.parametrize("names", ["", '"{i}" '])
def test_empty_cells_between_single_spaces(opened, before, names):
    gaps = "".join(names.format(i=-i) + row + "\n" for i, row in enumerate([" 2 3", "1  3", "1 2 "]))
    frame = opened('"a" "b" "y"\n' + lines(names + "{a} {b} {y}", before) + gaps).frame
    assert_array_equal(frame[["a", "b", "y"]][before:], np.where(np.eye(3), np.nan, [1, 2, 3]))


@pytest.mark.parametrize("before", [3, 400])
@pytest.mark.parametrize("delimiter", " ,\t")
def test_quotes_escaped_as_r_does(opened, before, delimiter):
    content = '"a"_"y"\n' + lines('"u"_{y}', before) + '"a 5\\" pipe,\tor so"_7\n"v"_8\n'
    frame = opened(content.replace("_", delimiter)).frame
    assert frame[before:].to_numpy().tolist() == [['a 5" pipe,\tor so', 7], ["v", 8]]


def test_a_backslash_before_a_closing_quote_stays(opened):
    assert opened("a,y\n" + lines('"C:\\dir\\",{y}')).frame.a[0] == "C:\\dir\\"


def test_stray_quotes_in_a_file_without_quoting_swallow_no_rows(opened):
    assert opened('a\ty\n"\t1\nu\t2\n"\t3\n' + lines("u\t{y}")).frame.y.tolist() == [1, 2, 3, *Y]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a y\n" + lines("Mazda {y}") + "Mazda RX4 3\n", "Line 14 has 3 cells.*cannot be told apart"),
        ("a b y\n" + lines("{a}   {b}   {y}") + "0.1         0.2\n", "Line 14 has 2 cells.*told apart"),
        ("id y when\n" + lines("{i} {y} 2024-01-01 10:00:00"), "cannot be told apart"),
        ("a,y\n" + lines("{a},{b},{y}"), "Line 2 has 3 cells, but the header has 2"),
        ("a\ty\n" + lines("{a}\t{b}\t{y}"), "Line 2 has 3 cells, but the header has 2"),
        ("a y\n" + lines("{a} {b} {y}"), "Line 2 has 3 cells, but the header has 2"),
        ("a y\n" + lines("{i} {a} {b} {y} {a}"), "Line 2 has 5 cells, but the header has 2"),
        ("a;y\n" + lines("{i};{a};{b};{y};{a};{b}"), "Line 2 has 6 cells, but the header has 2"),
        ("id,y\n" + lines("{i},{i},5"), "Line 2 has 3 cells.*decimal comma"),
        ("a\tb\ty\t\n" + lines("{i}\t{a}\t{b}\t{y}"), "last column has no name or the first holds row names"),
        (
            "% Iris\n@RELATION iris\n@ATTRIBUTE y REAL\n@DATA\n" + lines("{a},{y}"),
            "ARFF, which is not a table",
        ),
        (lines("+1 1:{a} 4:{b}"), "libsvm, which is not a table"),
        (lines('{{"a": {a}, "y": {y}}}'), "JSON, which is not a table"),
    ],
)
def test_cells_that_cannot_be_placed_are_refused(opened, content, message):
    with pytest.raises(ValueError, match=message):
        opened(content)


def test_a_remark_under_a_file_of_spaces_is_left_out(opened):
    source = opened("a b y\n" + lines("{a} {b} {y}") + "\nSource: a survey of 2020 by us\n")
    assert source.frame.to_dict("list") == COLUMNS
    assert "under the table" in source.notes[0]


@pytest.mark.parametrize("delimiter", "\t;| ,")
@pytest.mark.parametrize("before", [0, 12_000])
def test_a_point_between_whole_numbers_needs_the_decimal_mark(opened, delimiter, before):
    content = ("a_y\n" + "5_1\n" * before + "961_1\n1.244_2\n2.000_3\n").replace("_", delimiter)
    with pytest.raises(ValueError, match=r"may mark decimals or thousands.*--decimal"):
        opened(content)
    assert opened(content, decimal=",").frame.a.tolist()[-3:] == [961, 1244, 2000]
    assert opened(content, decimal=".").frame.a.tolist()[-3:] == [961, 1.244, 2]


def test_one_column_settles_the_decimal_mark_of_the_others(opened):
    assert opened("a\ty\n1.244\t0,5\n961\t1\n").frame.a.tolist() == [1244, 961]
    assert opened("a\ty\n1.244\t0.5\n961\t1\n").frame.a.tolist() == [1.244, 961]


def test_labels_are_read_as_they_are_written(opened):
    frame = opened("code,y\n1.1,1\n1.10,2\n01,3\n1,4\nNA,5\n").with_labels(["code"]).frame
    assert interpret("code", frame.code, categorical=True).levels == ("1.1", "1.10", "01", "1")


WORDS = st.text(string.ascii_lowercase + "éü", min_size=3, max_size=6).map("w{}x".format)
PHRASES = st.builds("{}{}{}".format, WORDS, st.sampled_from([" ", ", ", ";", '"', "|", "\t", "'"]), WORDS)
NUMBERS = st.integers(-(10**8), 10**8).map(lambda cents: cents / 100)


@st.composite
def files(draw):
    """A table, and the text that some program writes for it."""
    delimiter = draw(st.sampled_from([",", ";", "\t", "|", " ", "   ", " \t "]))
    quoting = draw(st.sampled_from(["where needed", "text", "escaped", "never"]))
    mark, gap = (
        draw(st.sampled_from(".,")),
        draw(st.sampled_from(["NA", ""] if len(delimiter) == 1 else ["NA"])),
    )
    top = draw(st.sampled_from(["header", "title", "row names", "none"]))
    if (delimiter == "," and quoting == "never") or (" " in delimiter and top == "none"):
        mark = "."  # a comma would have two readings
    texts = WORDS if quoting == "never" else WORDS | PHRASES
    names = draw(st.lists(texts, min_size=2, max_size=5, unique_by=lambda name: tuple(name.split())))
    length = draw(st.integers(10, 14))
    kinds = [NUMBERS | st.none(), st.integers(0, 5000), texts]
    cells = [st.lists(draw(st.sampled_from(kinds)), min_size=length, max_size=length) for _ in names]
    columns = [
        draw(column if gap else column.filter(lambda drawn: drawn.count(None) < 5)) for column in cells
    ]
    target = draw(st.integers(0, len(names) - 1))
    columns[target] = [row + 0.25 for row in range(length)]

    def written(cell):
        text = gap if cell is None else cell if isinstance(cell, str) else str(cell).replace(".", mark)
        is_special = any(sign in text for sign in delimiter + '"' + "\t" * (" " in delimiter))
        if is_special or (isinstance(cell, str) and quoting in ("text", "escaped")):
            return '"' + text.replace('"', '\\"' if quoting == "escaped" else '""') + '"'
        return text

    rows = [[*map(written, row)] for row in [names, *zip(*columns, strict=True)]]
    if top == "row names":
        rows[1:] = [[written(f"r{i}"), *row] for i, row in enumerate(rows[1:])]
    if top == "none":
        rows, names = rows[1:], [*map(str, range(len(names)))]
    end, start = draw(st.sampled_from(["\n", "\r\n", "\r"])), draw(st.sampled_from(["", "\ufeff"]))
    title = ["Results of the trials that we ran in spring", ""] * (top == "title")
    text = start + end.join([*title, *map(delimiter.join, rows)]) + end
    return text, names, columns, names[target], False if top == "none" else None


@settings(max_examples=200)
@given(files())
def test_every_dialect_reads_back_what_was_written(tmp_path_factory, file):
    text, names, columns, target, header = file
    (path := tmp_path_factory.getbasetemp() / "drawn.txt").write_text(text, encoding="utf-8", newline="")
    frame = read(str(path), target, header=header).frame.drop(columns="", errors="ignore")
    assert list(frame) == names
    for name, cells in zip(names, columns, strict=True):
        if isinstance(cells[0], str):
            assert frame[name].str.strip().tolist() == cells
        else:
            assert_allclose(interpret(name, frame[name]).values, np.array(cells, dtype=float), rtol=1e-15)
