import numpy as np
import pytest

from stopping.regression.products import STRETCH, accumulate, inner


@pytest.mark.parametrize("rows", [3, STRETCH + 5])
@pytest.mark.parametrize(("count", "terms"), [(1, 1), (2, 7), (5, 4), (9, 13)])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_products_are_those_of_numpy_in_double_precision(rows, count, terms, kind):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(count, rows)).astype(kind), rng.normal(size=(terms, rows)).astype("f")
    exact = right.astype(float)
    assert inner(left, right) == pytest.approx(left @ exact.T, abs=1e-10)
    assert inner(left[0], right) == pytest.approx(exact @ left[0], abs=1e-10)
    assert inner(left, right, rough=True) == pytest.approx(left @ exact.T, abs=1e-3)
    assert inner(right, right) == pytest.approx(exact @ exact.T, abs=1e-10)
    coefficients, total = rng.normal(size=(count, terms)), left.copy()
    accumulate(coefficients, right, total)
    assert total == pytest.approx(left + coefficients @ exact, abs=1e-4 if kind is np.float32 else 1e-10)
