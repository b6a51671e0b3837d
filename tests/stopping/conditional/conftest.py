from functools import partial

import numpy as np
import pytest
from scipy import stats

import relevance
import stopping


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def default_test():
    return partial(stopping.conditional_test, partial(relevance.scorer, relevance.MutualInformation()))


@pytest.fixture(scope="session")
def p_values(default_test):
    """Those of each column outside the base."""

    def of(X, y, base=(), **options):
        outside = [(j,) for j in range(X.shape[1]) if j not in base]
        return np.exp(default_test(X, y, **options)(base, outside).log_p)

    return of


@pytest.fixture(scope="session")
def assert_level():
    """Not too many p-values are under the level. Many may be 1, as each is divided by a share and capped."""

    def check(p, level=0.05):
        assert np.all((p >= 0) & (p <= 1)), "These are no p-values."
        assert p.min() < 0.9, "A test that never rejects keeps any level."
        excess = stats.binomtest(int(np.sum(p < level)), len(p), level, alternative="greater")
        assert excess.pvalue > 0.005, f"{excess.k} of {excess.n} are under {level}."

    return check
