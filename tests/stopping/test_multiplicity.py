"""Thresholds against statsmodels' corrections."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from stopping import FalseDiscovery, FamilyWise


def beaten(threshold, count):
    """Some p-values in rising order, and whether each beats its threshold once those before it are held."""
    p = np.sort(np.random.default_rng(0).random(count) ** 4)
    return p, p <= [threshold(count - held, held) for held in range(count)]


@pytest.mark.parametrize("count", [10, 300])
def test_family_wise_thresholds_are_holms(count):
    p, passed = beaten(FamilyWise(0.05), count)
    assert list(np.logical_and.accumulate(passed)) == list(multipletests(p, 0.05, "holm")[0])


@pytest.mark.parametrize("count", [10, 300])
def test_false_discovery_thresholds_are_benjamini_and_hochbergs(count):
    p, passed = beaten(FalseDiscovery(0.1), count)
    assert list(np.logical_or.accumulate(passed[::-1])[::-1]) == list(multipletests(p, 0.1, "fdr_bh")[0])


@pytest.mark.parametrize(("threshold", "name"), [(FamilyWise, "alpha"), (FalseDiscovery, "fdr")])
@pytest.mark.parametrize("rate", [0, 5, np.nan])
def test_a_rate_must_be_a_fraction(threshold, name, rate):
    with pytest.raises(ValueError, match=name):
        threshold(rate)
