"""Tail probabilities against scipy's distributions."""

import numpy as np
import pytest
from scipy import stats

from stopping.conditional.tails import Null, log_beta_tail, log_gamma_tail, unskewed


@pytest.mark.parametrize(("df", "room"), [(1, 9), (4, 150), (199, 480)])
def test_the_beta_tail_is_the_f_test(df, room):
    share = np.array([0.01, 0.3, 0.7])
    f = share / df / ((1 - share) / (room - df))
    assert log_beta_tail(share, df, room) == pytest.approx(stats.f.logsf(f, df, room - df), abs=1e-9)


def test_tails_go_on_past_the_smallest_float():
    share = np.array([0.1, 0.5, 0.9])  # on two directions, the tail is a power
    assert log_beta_tail(share, 2, 10_002) == pytest.approx(5000 * np.log1p(-share))
    assert log_gamma_tail(np.array([5.0, 5000.0]), 1) == pytest.approx([-5, -5000])


def test_a_rare_count_gets_about_its_poisson_tail():
    mean, count = 0.2, 5
    z = (count - mean) / np.sqrt(mean)
    assert stats.norm.logsf(z) < -50
    corrected = stats.norm.logsf(unskewed(np.array(z), 1 / np.sqrt(mean)))
    assert corrected == pytest.approx(stats.poisson.logsf(count - 1, mean), abs=1.5)


def test_a_fitted_null_is_close_to_a_skewed_tail_and_on_its_safe_side():
    truth = stats.gamma(16)
    fits = [Null.fitted(truth.rvs(2048, random_state=seed)) for seed in range(20)]
    ratios = np.exp([fit.log_p(truth.isf(1e-5)) for fit in fits]) / 1e-5
    assert 1 < np.median(ratios) < 4
