"""The screen of sparse columns, against the dense test on the same table."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import poisson, rankdata

import relevance
import stopping
from stopping.conditional import layout
from stopping.dependence.adjoint import transposed
from stopping.dependence.spatial import Spatial
from stopping.sparse import functions
from stopping.sparse.sums import deviance

N, P = 1500, 120
RNG = np.random.default_rng(0)
MATRIX = sparse.random_array((N, P), density=0.06, format="csc", random_state=0)
Z = RNG.normal(size=(N, 1))
TABLE = np.hstack([Z, MATRIX.toarray()])
INDEX = Z[:, 0] + 3 * TABLE[:, 1:4].sum(axis=1)
LABELS = np.arange(N) // 10
NOISE = RNG.normal(size=N)
TIMES, ENDS = RNG.exponential(np.exp(-INDEX)), RNG.exponential(size=N)
PROBLEMS = {
    "number": (INDEX + NOISE, {}),
    "yes or no": (RNG.random(N) < expit(1.5 * INDEX - 1), {}),
    "classes": (stopping.Classes((np.outer(INDEX, [0, 1, -1]) + RNG.gumbel(size=(N, 3))).argmax(axis=1)), {}),
    "survival": (stopping.Survival(np.minimum(TIMES, ENDS), TIMES < ENDS), {}),
    "several": (np.c_[NOISE, INDEX + NOISE], {}),
    "weights": (INDEX + NOISE, {"weights": RNG.uniform(0.5, 2, N)}),
    "groups": (INDEX + NOISE + 5 * RNG.normal(size=N)[LABELS], {"rows": stopping.Grouped(LABELS)}),
    "series": (INDEX + lfilter([1], [1, -0.95], NOISE), {"rows": stopping.Series()}),
}


def both(y, matrix=MATRIX, **options):
    bind = partial(relevance.scorer, relevance.MutualInformation())
    make = partial(stopping.conditional_test, bind, y=y, pilot_columns=1, **options)
    return stopping.SparseTest(make, Z, matrix, [(0,)]), make(np.hstack([Z, matrix.toarray()]))


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_screen_follows_the_dense_test_and_the_test_equals_it(name):
    ours, dense = both(PROBLEMS[name][0], **PROBLEMS[name][1])
    base, outside = (0, 1), list(zip(range(2, P + 1)))
    screen, tested = ours.screen(base, outside).log_p, dense(base, outside[:4]).log_p
    assert np.allclose(ours(base, outside[:4]).log_p, tested, rtol=1e-3, atol=1e-3)
    assert (tested[:2] < -8).all()
    assert (screen[:2] < 0.75 * tested[:2]).all()
    assert screen[2:].min() > -12


def test_blocks_of_rows_add_up(monkeypatch):
    whole = both(INDEX + NOISE)[0].screen((0,), zip(range(1, 6)))
    monkeypatch.setattr(layout, "BLOCK_ROWS", N // 3)
    cut = both(INDEX + NOISE)[0].screen((0,), zip(range(1, 6)))
    assert np.allclose(cut.log_p, whole.log_p, rtol=0.1, atol=1.5)


@pytest.mark.parametrize("shape", ["interaction", "spread", "bend", "gaps"])
def test_the_screen_sees_more_than_lines(shape):
    matrix, x = MATRIX.copy(), TABLE[:, 5]
    present, y = x != 0, NOISE + Z[:, 0]
    if shape == "gaps":
        matrix.data[matrix.indptr[4] : matrix.indptr[5]] = np.where(x[present] > 0.8, np.nan, 1)
    effect = {
        "interaction": 3 * x * Z[:, 0],
        "spread": 4 * present * NOISE,
        "bend": 20 * ((x - 0.5) ** 2 - 1 / 12) * present,
        "gaps": 2.5 * (x > 0.8),
    }[shape]
    log_p = both(y + effect, matrix)[0].screen((0,), zip(range(1, P + 1))).log_p
    assert log_p.argmin() == 4
    assert log_p[4] < -15


def test_a_copy_of_a_member_adds_nothing():
    ours, _ = both(INDEX + NOISE, sparse.hstack([MATRIX, 2 * MATRIX[:, [0]]], format="csc"))
    assert ours.screen((), [(P + 1,)]).log_p < -20
    assert ours.screen((1,), [(P + 1,)]).log_p > -3


def test_one_rare_event_in_a_rare_column_is_no_discovery():
    y = np.arange(N) < 8
    matrix = sparse.csc_array(([1.0, 1.0], ([0, 100], [0, 0])), (N, 1))
    exact = 1 - (1 - 8 / N) ** 2
    assert abs(both(y, matrix)[0].screen((), [(1,)]).log_p[0] - np.log(exact)) < 1.5


def test_the_deviance_is_that_of_a_poisson_count():
    count, mean = 4, 0.2
    likelihood_ratio = 2 * (poisson.logpmf(count, count) - poisson.logpmf(count, mean))
    assert deviance((count - mean) ** 2 / mean, (count - mean) / mean) == pytest.approx(likelihood_ratio)


@pytest.mark.parametrize(
    "rows",
    [
        stopping.Series(ar=(0.5, 0.2)),
        stopping.Grouped(LABELS, within=stopping.Series(ar=(0.5,)), between=stopping.Series(ar=(0.4,))),
        stopping.Places(RNG.random((N, 2))),
    ],
)
@pytest.mark.parametrize("flat", [False, True])
def test_the_transpose_of_a_filter(rows, flat):
    y = RNG.normal(size=N)[LABELS] + (not flat) * lfilter([1], [1, -0.5], NOISE)
    noise = rows.noise(y).refitted(y)
    noise = Spatial(noise.map, 1) if isinstance(noise, Spatial) else noise
    u, v = RNG.normal(size=(2, 3, N))
    assert not np.allclose(noise.whiten(u), u)
    assert np.allclose(noise.whiten(u) @ v.T, u @ transposed(noise, v).T)


def test_ranks_within_columns_across_chunks(monkeypatch):
    monkeypatch.setattr(functions, "CHUNK_ENTRIES", 500)
    matrix = MATRIX.copy()
    matrix.data = np.ceil(4 * matrix.data)
    ranks = functions.Functions.of(matrix).kinds[functions.RANK].toarray()
    for column, found in zip(matrix.toarray().T, ranks, strict=True):
        values = column[column != 0]
        assert np.allclose(found[column != 0], (2 * rankdata(values) - 1) / len(values) - 1, atol=1e-6)


def test_likeness_across_dense_and_sparse_columns():
    X = np.c_[Z, TABLE[:, 3] + 0.05 * NOISE]
    matrix = sparse.hstack([MATRIX, MATRIX[:, [0]] + MATRIX[:, [1]]], format="csc")
    first, of_dense, third = stopping.sparse_likeness(X, matrix, [2, 1, 4], groups=[(0,), (1,)])
    assert first[P + 2] == pytest.approx(np.corrcoef(TABLE[:, 1], TABLE[:, 1:3].sum(axis=1))[0, 1] ** 2, 1e-3)
    assert (list(first), list(of_dense), list(third)) == ([P + 2], [4], [1])
