"""Each filter whitens noise of a known covariance."""

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

from stopping import Grouped, Places, Series


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def filtered(noise, covariance):
    """F Σ Fᵀ."""
    return noise.whiten(noise.whiten(covariance).T)


def estimated(rows, covariance, rng):
    y = np.linalg.cholesky(covariance) @ rng.normal(size=len(covariance))
    return rows.noise(y).refitted(y)


def largest_correlation(covariance):
    """For each row, with any other; and the median of those."""
    deviations = np.sqrt(covariance.diagonal() + 1e-12)
    correlations = covariance / np.outer(deviations, deviations) - np.eye(len(covariance))
    return np.median(np.abs(correlations).max(axis=1))


def test_a_given_autoregression_is_filtered_exactly_in_the_order_of_the_clock(rng):
    clock = rng.permutation(60)
    covariance = toeplitz(0.8 ** np.arange(60))[np.ix_(clock, clock)] / (1 - 0.8**2)
    found = filtered(estimated(Series([0.8], clock=clock), covariance, rng), covariance)
    assert found[np.ix_(clock > 0, clock > 0)] == pytest.approx(np.eye(59))


def test_no_unit_of_a_panel_is_filtered_by_another(rng):
    units = np.tile([0, 1, 2], 20)
    matrix = Series([0.5, 0.2], units=units).noise(rng.normal(size=60)).whiten(np.eye(60))
    assert not matrix[units[:, None] != units].any()
    assert matrix[[30, 27, 24], 30] == pytest.approx([1, -0.5, -0.2])


@pytest.mark.parametrize("ar", [[], [0.6], [0.9, -0.4], [1.0]], ids=str)
def test_an_estimated_autoregression_gives_back_the_innovations(ar, rng):
    innovations = rng.normal(size=3000)
    y = lfilter([1], np.r_[1, -np.array(ar)], innovations)
    noise = Series().noise(y).refitted(y)
    assert noise.ar == pytest.approx(ar, abs=0.05)
    assert np.corrcoef(noise.whiten(y), innovations)[0, 1] > 0.995


def test_offsets_of_unequal_groups_are_estimated_and_filtered_exactly(rng):
    labels = rng.integers(150, size=700)
    together = labels[:, None] == labels
    noise = estimated(Grouped(labels), np.eye(700) + 2 * together, rng)
    assert noise.ratio == pytest.approx(2, rel=0.3)
    assert np.allclose(filtered(noise, np.eye(700) + noise.ratio * together), np.eye(700))


def test_a_target_that_is_constant_in_groups_has_one_dimension_for_each(rng):
    labels = np.repeat(np.arange(20), 5)
    noise = Grouped(labels).noise(rng.normal(size=20)[labels])
    assert noise.dimensions(100) == np.linalg.matrix_rank(noise.whiten(np.eye(100))) == 20


@pytest.mark.parametrize("power", [1, 2], ids=["rough", "smooth"])
def test_a_field_is_nearly_whitened(power, rng):
    points = rng.random((500, 2))
    covariance = np.exp(-((cdist(points, points) / 0.2) ** power)) + 0.05 * np.eye(500)
    assert largest_correlation(covariance) > 0.8
    assert largest_correlation(filtered(estimated(Places(points), covariance, rng), covariance)) < 0.2
