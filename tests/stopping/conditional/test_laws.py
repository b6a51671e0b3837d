"""What the evidence must not depend on: units, the order of rows and columns, and names."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stopping

ROWS, CATEGORY = 200, 3
KINDS = pytest.mark.parametrize("kind", ["number", "yes or no", "classes", "survival"])
seeds = st.integers(0, 10_000)
few = settings(max_examples=4)


def problem(seed, kind):
    """A normal column, a skewed one, one with gaps, a category and a count; and an outcome of them all.

    Levels, and classes, differ in size: among equals, the one that appears first is taken first.
    """
    rng = np.random.default_rng(seed)
    levels = rng.permutation(np.repeat(range(5), [40, 25, 60, 30, 45]))
    X = np.c_[rng.normal(size=(ROWS, 3)), levels, rng.poisson(2, ROWS)]
    y = X @ [0.8, 0.5, 0.5, 0.3, 0.3] + rng.normal(size=ROWS)
    X[:, 1], X[rng.random(ROWS) < 0.1, 2] = np.exp(1.5 * X[:, 1]), np.nan
    outcome = {
        "number": stopping.Number(y),
        "yes or no": stopping.Classes(y > 1.5),
        "classes": stopping.Classes(np.digitize(y, np.quantile(y, [0.2, 0.55, 0.7]))),
        "survival": stopping.Survival(np.exp(-y), rng.random(ROWS) < 0.8),
    }[kind]
    return X, outcome, rng


@pytest.fixture(scope="module")
def evidence(default_test):
    """On two bases, of columns that stand at `places`."""

    def of(X, y, places=range(5)):
        a, b, c, d, e = places
        test = default_test(X, y, categorical=[d])
        return np.hstack([test((), zip(places)), test((a, d), [(b,), (c,), (e,)])])

    return of


def same(expected):
    return pytest.approx(expected, rel=1e-3, abs=1e-3)


@KINDS
@few
@given(seeds, st.integers(-12, 12), st.floats(-100, 100))
def test_units(evidence, kind, seed, power, offset):
    X, y, _ = problem(seed, kind)
    scaled = (X + offset) * 10.0**power
    scaled[:, CATEGORY] = X[:, CATEGORY]
    values = (y.values + abs(offset)) / 10.0**power
    other = stopping.Survival(values, y.event) if kind == "survival" else type(y)(values)
    assert evidence(scaled, other) == same(evidence(X, y))


@KINDS
@few
@given(seeds)
def test_the_order_of_rows(evidence, kind, seed):
    X, y, rng = problem(seed, kind)
    order = rng.permutation(ROWS)
    assert evidence(X[order], y.take(order)) == same(evidence(X, y))


@KINDS
@few
@given(seeds, st.permutations(range(5)))
def test_the_order_of_columns(evidence, kind, seed, places):
    X, y, _ = problem(seed, kind)
    assert evidence(X[:, np.argsort(places)], y, places) == same(evidence(X, y))


@KINDS
@few
@given(seeds, st.permutations([-3, 0, 1, 2, 70]))
def test_the_names_of_levels(evidence, kind, seed, names):
    X, y, _ = problem(seed, kind)
    renamed = X.copy()
    renamed[:, CATEGORY] = np.take(names, X[:, CATEGORY].astype(int))
    assert evidence(renamed, y) == same(evidence(X, y))


@pytest.mark.parametrize("kind", ["yes or no", "classes"])
@few
@given(seeds, st.permutations([-3, 0, 1, 70]))
def test_the_names_of_classes(evidence, kind, seed, names):
    X, y, _ = problem(seed, kind)
    assert evidence(X, stopping.Classes(np.take(names, y.values.astype(int)))) == same(evidence(X, y))
