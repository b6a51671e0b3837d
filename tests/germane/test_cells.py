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
