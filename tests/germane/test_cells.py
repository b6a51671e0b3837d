"""What the cells of one column mean."""

from datetime import date, time, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from germane.table.cells import interpret


def read(cells, **options):
    return interpret("c", np.array(cells, dtype=object), **options)


def test_levels_are_labelled():
    column = read(["b", None, " a", "NA", "a "])
    assert (column.levels, column.ordered) == (("b", "a"), False)
    assert_array_equal(column.values, [0, np.nan, 1, np.nan, 1])


def test_an_ordered_factor_keeps_its_order():
    factor = pd.Categorical(["high", "low", None], ["low", "unused", "high"], ordered=True)
    column = interpret("c", pd.Series(factor))
    assert (column.levels, column.ordered) == (("low", "high"), True)
    assert_array_equal(column.values, [1, 0, np.nan])


@pytest.mark.parametrize(
    ("cells", "time_kind"),
    [
        ([date(2024, 1, 1)], "instant"),
        (["2024-01-01 10:00"], "instant"),
        ([time(10, 30)], "time of day"),
        (["10:30"], "time of day"),
        ([timedelta(hours=1)], "duration"),
    ],
)
def test_times_say_what_they_measure(cells, time_kind):
    for column in read(cells), interpret("c", pd.Series(cells)):
        assert (column.kind, column.time_kind) == ("time", time_kind)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["CHF 1’234.50", "CHF 12.–", "CHF -7.25", "-CHF 3"], [1234.5, 12, -7.25, -3]),
        (["R$ 1.234,50", "-R$ 7,25", "R$3"], [1234.5, -7.25, 3]),
        (["1 234,50 kr", "7,25 kr.", "−3kr", "1\u00a0000,- kr"], [1234.5, 7.25, -3, 1000]),
        (["1.234,50 zł", "12,00 zł"], [1234.5, 12]),
        (["USD1,234.50", "(USD 7.25)", "US$ 3"], [1234.5, -7.25, 3]),
        (["₩1,234,500", "₩900"], [1234500, 900]),
        (["12.50-", "3.00"], [-12.5, 3]),
        (["１２．５", "－３"], [12.5, -3]),
        ([" 1,234.50 ", " -   ", " (7.00)"], [1234.5, 0, -7]),
        (["12.50 ", "-   ", "7.00 "], [12.5, 0, 7]),
        ([" 1,234,000 ", " - ", " 12 "], [1234000, 0, 12]),
        ([" $12.50 ", " $-   ", "$-", "$ -", "-"], [12.5, 0, 0, 0, np.nan]),
        (["12,50 €", "- €", " -   € "], [12.5, 0, 0]),
        (["12.5", "-", " - "], [12.5, np.nan, np.nan]),
        (["12.5   ", "-      ", "1234.5 "], [12.5, np.nan, 1234.5]),
        ([1.244, 961, "NA", "2,5"], [1.244, 961, np.nan, 2.5]),
    ],
)
def test_amounts(cells, values):
    column = read(cells)
    assert column.kind == "number"
    assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.244", "961", "2.081"], "decimals or thousands"),
        (["CHF 10", "EUR 12"], "both CHF and EUR"),
        (["10:00 IST", "11:00 WAT"], "mixes the time zones"),
        (["3/4/45", "5/6/69"], "order of day, month and year"),
    ],
)
def test_two_readings_are_refused(cells, message):
    with pytest.raises(ValueError, match=message):
        read(cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["RM101", "RM102"],
        ["R 1", "R 2"],
        ["1R", "2R"],
        ["50-", "55-"],
        ["1.2.3", "1.4.0"],
        ["Q1", "Q2"],
        ["May", "Jun"],
    ],
)
def test_codes_are_neither_numbers_nor_times(cells):
    assert read(cells).levels == tuple(cells)


@pytest.mark.parametrize(
    ("cells", "instants"),
    [
        (
            ["3/15/45", "3/15/69", "15-Mar-69", "3/15/29"],
            ["1945-03-15", "1969-03-15", "1969-03-15", "2029-03-15"],
        ),
        (["15.03.30", "01.02.03"], ["1930-03-15", "2003-02-01"]),
        (["20180101:0000", "20180101:1310"], ["2018-01-01", "2018-01-01T13:10"]),
        (["20180101T131005Z", "20180102 01:00"], ["2018-01-01T13:10:05", "2018-01-02T01:00"]),
        (["13/03/2004 18.00.00", "2004-03-14_07-30-00"], ["2004-03-13T18:00", "2004-03-14T07:30"]),
        (["3/15/2024 12:30 AM", "March 15th, 2024 at 1:30 p.m."], ["2024-03-15T00:30", "2024-03-15T13:30"]),
        (["2024-10-27 02:30:00 CEST", "2024-10-27 02:30:00 CET"], ["2024-10-27T00:30", "2024-10-27T01:30"]),
        (
            ["Mon Jan  4 12:07:39 UTC 2027", "Tue, 05 Jan 2027 10:00:00 -0530"],
            ["2027-01-04T12:07:39", "2027-01-05T15:30"],
        ),
        (["01JAN2020", "02FEB2020:10:00:00"], ["2020-01-01", "2020-02-02T10:00"]),
        (["Jan-24", "Dec-23", "Sept 1999"], ["2024-01", "2023-12", "1999-09"]),
        (["24-Jan", "99-Dec"], ["2024-01", "1999-12"]),
        (
            [f"Jan {day}" for day in range(20, 32)] + ["Feb 01"],
            np.arange("2000-01-20", "2000-02-02", dtype="M8[D]"),
        ),
        (["2024Q1", "2024-Q2", "Q3 2024", "4Q24"], ["2024-01", "2024-04", "2024-07", "2024-10"]),
        (
            ["2024M02", "2024/03", "04/2024", "2024 May", "H2 2024"],
            ["2024-02", "2024-03", "2024-04", "2024-05", "2024-07"],
        ),
        (["2024-W01", "2024-W10"], ["2024-01-01", "2024-03-04"]),
        (["1650-05-01", "2024-05-01"], ["1650-05-01", "2024-05-01"]),
        (pd.period_range("2024Q3", periods=2, freq="Q"), ["2024-07", "2024-10"]),
    ],
)
def test_instants(cells, instants):
    for column in read(cells), interpret("c", pd.Series(cells)):
        assert column.time_kind == "instant"
        assert_array_equal(column.values, np.array(instants, "M8[s]").astype(float))


def test_the_century_of_a_short_year_is_noted():
    assert "1930 to 2029" in read(["3/15/45"]).notes[0]
    assert read(["3/15/1945"]).notes == ()


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        (["18.00.00", "01.10.10", "7.30.00"], [1080, 70 + 1 / 6, 450]),
        (["1:30 PM", "12:05 am", "12:05pm", "2 PM"], [810, 5, 725, 840]),
        (["10:00:00 CET", "10:00:00+02:00", "10:00Z"], [540, 480, 600]),
        (["18h30", "9h05"], [1110, 545]),
        (["1 days 02:00:00", "0 days 00:30:00", "-1 days +23:00:00"], [1560, 30, -60]),
        (["12:34.5", "9:47"], [12.575, 9 + 47 / 60]),
        ([timedelta(minutes=-5), timedelta(days=1, seconds=0.6)], [-5, 1440.01]),
    ],
)
def test_times_of_day_and_durations(cells, minutes):
    np.testing.assert_allclose(read(cells).values / 60, minutes)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_capitals_part_codes_but_not_words(dtype):
    for words in (
        ["North", "NORTH", "north"],
        ["no", "No", "NO"],
        ["McDonald", "MCDONALD"],
        ["Site 1", "SITE 1"],
    ):
        column = interpret("c", pd.Series(words, dtype=dtype))
        assert len(column.levels) == 1
        assert "count as one" in column.notes[0]
    for codes in ["AA", "Aa", "aa"], ["AaBb", "AABB", "aabb"], ["AAA", "Aaa"], ["aXb", "axb"], ["mg", "Mg"]:
        assert len(interpret("c", pd.Series(codes, dtype=dtype)).levels) == len(codes)


def test_declared_labels_keep_their_spelling():
    assert read(["1.1", "1.10", "01", "1"], categorical=True).levels == ("1.1", "1.10", "01", "1")
