"""What only long tables need."""

import pickle
from functools import partial

import numpy as np
import pytest

import relevance
from stopping import Grouped, Independent, Series, conditional_test, infer_rows
from stopping.conditional import layout
from stopping.regression import forms
from stopping.regression.basis import Basis, orthonormalised
from stopping.regression.columns import Columns, Features

BIND = partial(relevance.scorer, relevance.MutualInformation())


def test_the_gram_matrix_gives_what_gram_schmidt_does():
    rng = np.random.default_rng(0)
    gapped = np.where(rng.random(5000) < 0.2, np.nan, rng.lognormal(size=5000))
    features = Features.each(Columns.of(np.stack([rng.normal(size=5000), gapped, rng.poisson(1, 5000)])))
    for members in [(0,), (1,), (2,), (2, 2)]:
        basis = Basis.of(features.joined([members]), 24).with_tails()
        centred = basis.values - basis.values.mean(axis=1, keepdims=True, dtype=float)
        assert np.allclose(basis.orthonormal().values, orthonormalised(centred, basis.owners), atol=1e-3)


def test_a_moderate_effect_is_settled_on_some_blocks_and_a_weak_one_takes_all(monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_ROWS", 500)
    rng, sizes = np.random.default_rng(0), []
    X = rng.normal(size=(64_000, 2))

    def counting(function, tasks):
        sizes.append(len(tasks := list(tasks)))
        return map(function, tasks)

    test = conditional_test(BIND, X, X @ [0.25, 0.02] + rng.normal(size=len(X)), map=counting)
    assert test((), [(0,)]).log_p[0] < -60 and max(sizes) <= 32
    assert -60 < test((0,), [(1,)]).log_p[0] < -7 and max(sizes) == 128


@pytest.mark.parametrize("groups", [5, 2000])
def test_forms_from_a_sample_give_the_evidence_of_those_from_all_rows(monkeypatch, groups):
    monkeypatch.setattr(layout, "BLOCK_ROWS", 4000)
    rng, n = np.random.default_rng(0), 32_000
    X = np.column_stack([rng.lognormal(size=n), rng.integers(-3, 3, n), rng.normal(size=n)]).astype(
        np.float32
    )
    X[-6:, 1], X[100:108, 2] = 77, np.nan  # a level and gaps that the sample lacks
    y = 0.015 * X[:, 0] + 8 * (X[:, 1] == 77) + 8 * np.isnan(X[:, 2]) + rng.normal(size=n)

    def made():
        return conditional_test(BIND, X, y, categorical=[1], rows=Grouped(np.arange(n) % groups))

    exact = made()((), [(0,), (1,), (2,)]).log_p
    monkeypatch.setattr(forms, "SAMPLED_ROWS", 1000)
    monkeypatch.setattr(forms, "LONG_CELLS", 0)
    test = made()
    assert isinstance(test.blocks[-1], layout.Deferred) == (groups > 5)
    assert exact.max() < -3 and test((), [(0,), (1,), (2,)]).log_p == pytest.approx(exact, rel=0.15)
    sent = pickle.loads(pickle.dumps(test.blocks[-1]))
    assert np.array_equal(sent.features.columns.wave, test.blocks[-1].load().features.columns.wave)


@pytest.mark.parametrize(("cycle", "expected"), [(0, Independent), (0.5, Series)])
def test_sorting_by_a_skewed_cause_makes_no_series_but_a_cycle_does(cycle, expected):
    rng, n = np.random.default_rng(0), 100_000
    key = np.sort(rng.lognormal(size=n))
    y = np.sqrt(key) + cycle * np.sin(np.arange(n) / 8) + rng.normal(size=n)
    X = np.column_stack([key, np.log(key) + rng.normal(size=n), rng.normal(size=n)])
    assert type(infer_rows(X, y)) is expected


def test_a_level_that_is_rare_in_most_blocks_inflates_no_screen(monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_ROWS", 1000)
    rng, n = np.random.default_rng(0), 100_000
    level = np.where(rng.random(n) < 0.0105, 2, rng.integers(0, 2, n))
    X = np.column_stack([level, rng.normal(size=(n, 8))])
    test = conditional_test(BIND, X, level + rng.normal(size=n), categorical=[0])
    assert test.screen((0,), zip(range(1, 9))).log_p.min() > -6
