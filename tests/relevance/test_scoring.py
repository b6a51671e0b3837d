import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from relevance import AdjustedR2, DeltaTest, MutualInformation, NonlinearR2, scorer
from relevance.workers import Workers

CRITERIA = [
    MutualInformation(),
    MutualInformation(3, 2, "standard"),
    DeltaTest(),
    AdjustedR2(),
    NonlinearR2([15]),
]
every_criterion = pytest.mark.parametrize("criterion", CRITERIA, ids=repr)


@pytest.fixture
def table(rng):
    X = rng.normal(size=(400, 72))
    X[:, ::3] = X[:, ::3].round()
    return X, X[:, 0] * X[:, 1] + rng.normal(size=400)


@every_criterion
@pytest.mark.parametrize("base", [(), (0, 3)])
def test_threads_and_cuts_change_not_even_the_last_digit(table, criterion, base):
    additions = [(c,) for c in range(4, 72)] + [(1, 2), ()]
    whole = scorer(criterion, *table)(base, additions)
    score = scorer(criterion, *table, threads=1)
    cut = [score(base, part) for part in (additions[:1], additions[1:30], [], additions[30:])]
    assert np.concatenate(cut).tolist() == whole.tolist()


@every_criterion
def test_a_score_survives_pickling_and_several_threads(table, criterion):
    score, additions = scorer(criterion, *table), [(c,) for c in range(1, 20)]
    copy = pickle.loads(pickle.dumps(score))
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: copy((0,), additions).tolist(), range(3)))
    assert answers == 3 * [score((0,), additions).tolist()]


@every_criterion
def test_a_group_enters_as_its_columns_and_each_only_once(table, criterion):
    X, y = table
    score = scorer(criterion, X, y, groups=[(5,), (0, 1), (1, 7)])
    expected = [criterion(X[:, columns], y) for columns in ([0, 1, 5], [0, 1, 7], [0, 1])]
    assert score((1,), [(0,), (2,), (1,)]) == pytest.approx(expected, abs=1e-9)


@every_criterion
def test_read_only_arguments_are_enough(table, criterion):
    X, y = np.asfortranarray(table[0][:, :2]), table[1]
    expected = criterion(X.copy(), y.copy())
    X.flags.writeable = y.flags.writeable = False
    assert criterion(X, y) == expected


def test_a_plain_function_gets_a_category_one_hot_and_never_the_empty_subset():
    seen = []
    score = scorer(
        lambda X, y: seen.append(X.tolist()) or y.sum(), [[7, 0.5], [3, 1.5]], [1, 2], categorical=[0]
    )
    assert score((), [(), (1, 0)]).tolist() == [0, 3]
    assert seen == [[[0.5, 1, 0], [1.5, 0, 1]]]


def test_indices_may_come_as_r_gives_them(table):
    score = scorer(DeltaTest(), *table, threads=1.0)
    assert score(0.0, [1.0, [2.0, 3.0]]).tolist() == score((0,), [(1,), (2, 3)]).tolist()


@pytest.mark.parametrize(
    ("criterion", "additions", "error", "message"),
    [
        (DeltaTest(), [(72,)], ValueError, "no feature 72"),
        (DeltaTest(), [(-1,)], ValueError, "at least 0"),
        (DeltaTest, [(0,)], TypeError, "A criterion is a value"),
        (lambda X, y: np.nan, [(0,)], ValueError, "finite number"),
        (lambda X, y: y, [(0,)], TypeError, "one number"),
    ],
)
def test_bad_input_gets_one_sentence(table, criterion, additions, error, message):
    with pytest.raises(error, match=message):
        scorer(criterion, *table)((), additions)


def test_only_large_jobs_get_threads():
    def where(_):
        return threading.current_thread()

    assert set(Workers(2).map(where, range(4), cost=1e-4)) == {threading.current_thread()}
    assert threading.current_thread() not in Workers(2).map(where, range(4), cost=1)


def test_an_interruption_stops_the_slices_of_other_threads():
    workers, done = Workers(2), []

    def task(number):
        if number == 0:
            raise KeyboardInterrupt
        workers.map(lambda i: (time.sleep(0.01), done.append(i)), range(1000), cost=10)

    with pytest.raises(KeyboardInterrupt):
        workers.map(task, range(4), cost=10)
    assert len(done) < 1000


def run(script, **environment):
    prelude = "import numpy as np, relevance; X = np.random.default_rng(0).normal(size=(3000, 20))\n"
    command = [sys.executable, "-W", "ignore", "-c", prelude + script]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_score():
    script = """
import multiprocessing
def scores():
    return relevance.scorer(relevance.MutualInformation(), X, X[:, 0])((), [(c,) for c in range(20)]).tolist()
before = scores()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(scores) == before)
"""
    assert run(script) == ["True"]


def test_the_first_run_is_known_and_fills_the_cache(tmp_path):
    ask = "print(relevance.is_compiled())\n"
    assert run(ask + "relevance.MutualInformation()(X[:, 0], X[:, 1])", NUMBA_CACHE_DIR=str(tmp_path)) == [
        "False"
    ]
    assert run(ask, NUMBA_CACHE_DIR=str(tmp_path)) == ["True"]


def test_kernels_work_where_nothing_can_be_cached(monkeypatch):
    from numba.core.caching import _CacheLocator

    from relevance.kernels.jit import kernel

    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", refuse)
    compiled = kernel(lambda x: x + 1)
    assert compiled(1) == 2
    assert compiled.stats.cache_path is None
