"""Values that stand for a missing cell."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from germane.table.codes import Codes

RNG = np.random.default_rng(0)
NORMAL, SCALE = RNG.normal(20, 10, 200), RNG.integers(1, 6, 200)


def blanked(*columns, na="auto"):
    X = np.array(columns, dtype=float).T
    notes = Codes.of(na).blank([(X, range(len(columns)), "abc")])
    return np.isnan(X).T.tolist(), [note.text for note in notes]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        *(
            (NORMAL, [code])
            for code in (-200, -99, -999, -9999, -999.25, -32768, 999, 9999.9, 9.969209968386869e36)
        ),
        (NORMAL, [float(np.float32(-999.9))]),
        (NORMAL, [-999, -888, 999]),
        (RNG.normal(0, 200, 200), [-999]),
        (RNG.uniform(2, 1500, 200), [-200]),
        (SCALE, [97, 98, 99]),
        (SCALE, [-9, -8]),
        (SCALE > 2, [-999]),
    ],
)
def test_repeated_codes_far_from_the_rest_are_gaps(values, codes):
    (gaps,), notes = blanked([*values, *codes * 2])
    assert gaps == [False] * 200 + [True] * 2 * len(codes)
    assert len(notes) == len(codes)
    assert not any(blanked([*values, *codes * 2], na="none")[0][0])


@pytest.mark.parametrize(
    "values",
    [
        [*NORMAL, -999],
        [*NORMAL + 1000, 0, 0, 0],
        [*NORMAL + 1000, 99, 99],
        [*NORMAL, -100, -100],
        [*range(100)] * 2,
        [*range(-200, 201, 10)] * 2,
        [-200, 0, 200] * 9,
        [-1000, -100, -10, -1] * 9,
        [0, 1, 10, 100, 1000, 100000] * 9,
        [199, 299, 499, 999] * 9,
        [0, 999] * 9,
        [-999] * 9,
        [*range(18, 91), 99, 99],
    ],
)
def test_data_that_resemble_codes_stay(values):
    assert blanked(values) == ([[False] * len(values)], [])


def test_a_code_that_shows_in_one_column_counts_in_the_others():
    gaps, notes = blanked([*NORMAL, -200, -200], [*NORMAL, 1, -200], [*range(-200, 2)])
    assert np.sum(gaps, axis=1).tolist() == [2, 1, 0]
    assert "-200" in notes[0] and "'a', 'b':" in notes[0]


def test_named_codes_are_gaps_wherever_they_stand():
    values = [*NORMAL, 0, 17, -999, -999]
    assert sum(blanked(values, na=[0, "17"])[0][0]) == 4
    assert sum(blanked(values, na=["none", 17])[0][0]) == 1
    with pytest.raises(TypeError, match="na holds numbers or texts"):
        Codes.of({"a": [1]}.items())


@given(st.integers(0, 10**6))
def test_the_order_of_rows_and_columns_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((3, 40)) < 0.1, rng.choice([-999, -200, 99], (3, 40)), rng.normal(0, 30, (3, 40)))
    rows = rng.permutation(40)
    assert_array_equal(np.array(blanked(*X)[0])[::-1, rows], blanked(*X[::-1, rows])[0])
