"""Tail probabilities against scipy's distributions."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from stopping.conditional.tails import (
    KNOWN,
    TILTS,
    Observed,
    Pearson,
    Saddlepoint,
    log_beta_tail,
    log_gamma_tail,
    rough_log_tail,
)


@pytest.mark.parametrize(("df", "room"), [(1, 9), (4, 150), (199, 480)])
def test_the_beta_tail_is_the_f_test(df, room):
    share = np.array([0.01, 0.3, 0.7])
    f = share / df / ((1 - share) / (room - df))
    assert log_beta_tail(share, df, room) == pytest.approx(stats.f.logsf(f, df, room - df), abs=1e-9)


def test_tails_go_on_past_the_smallest_float():
    share = np.array([0.1, 0.5, 0.9])  # on two directions, the tail is a power
    assert log_beta_tail(share, 2, 10_002) == pytest.approx(5000 * np.log1p(-share))
    assert log_gamma_tail(np.array([5.0, 5000.0]), 1) == pytest.approx([-5, -5000])


@pytest.mark.parametrize(("df", "room"), [(1, 30), (2, 100), (8, 100), (1, 5000), (8, 5000), (31, 1000)])
def test_the_rough_tail_is_nearly_the_f_test(df, room):
    p = np.array([1e-2, 1e-4, 1e-8, 1e-12])
    share = stats.beta.isf(p, df / 2, (room - df) / 2)
    assert rough_log_tail(share * room, np.full(4, df), room) == pytest.approx(np.log(p), rel=0.1)


@pytest.mark.parametrize(("df", "room"), [(8, 20), (31, 100), (199, 480)])
def test_the_rough_tail_does_not_favour_a_view_that_fills_much_of_the_room(df, room):
    p = np.array([1e-2, 1e-4, 1e-8, 1e-12])
    share = stats.beta.isf(p, df / 2, (room - df) / 2)
    assert (rough_log_tail(share * room, np.full(4, df), room) > 1.1 * np.log(p)).all()


@pytest.mark.parametrize("cumulants", [None, TILTS**2 / 2], ids=["no cumulants", "normal ones"])
@pytest.mark.parametrize("df", [1, 4])
def test_a_normal_sum_gets_the_f_test(cumulants, df):
    found = Saddlepoint()(Observed(3.5, df, 40, cumulants))
    assert found == pytest.approx(stats.f.logsf(3.5**2 / df, df, 40), abs=0.01)


@pytest.mark.parametrize(
    ("counts", "count"),
    [
        (stats.poisson(0.2), 5),
        (stats.poisson(3), 16),
        (stats.binom(30, 0.02), 8),
        (stats.binom(200, 0.01), 12),
    ],
)
def test_a_rare_count_gets_about_its_exact_tail_on_both_sides(counts, count):
    values = np.arange(1000)
    cumulants = logsumexp(np.outer(TILTS, values - counts.mean()) + counts.logpmf(values), axis=1)
    z, exact = (count - counts.mean()) / counts.std(), np.log(2) + counts.logsf(count - 1)
    assert stats.chi2.logsf(z**2, 1) < exact - 10
    assert Saddlepoint()(Observed(z, 1, KNOWN, cumulants)) == pytest.approx(exact, abs=1.2)


def test_a_fitted_null_is_close_to_a_skewed_tail_and_with_caution_on_its_safe_side():
    truth = stats.gamma(16)
    fits = [Pearson.fitted(truth.rvs(2048, random_state=seed)) for seed in range(20)]
    plain, cautious = (
        np.median(np.exp([fit.cautious(error).log_p(truth.isf(1e-5)) for fit in fits])) / 1e-5
        for error in (0, 2048**-0.5)
    )
    assert 0.5 < plain < 2
    assert 1 < cautious < 4
