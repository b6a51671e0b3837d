from concurrent.futures import Future

import numpy as np

import germane
from germane.run.ahead import Ahead


def test_an_expected_question_is_answered_once_and_a_stale_one_not_at_all():
    asked, queue = [], []

    def start(work):
        queue.append((future := Future(), work))
        return future

    ahead = Ahead(lambda base, additions: asked.append(base) or [len(base)], start)
    ahead.expect([((1,), [(0,)])])
    ahead.expect([((1, 2), [(0,)])])
    for future, work in queue:
        if future.set_running_or_notify_cancel():
            future.set_result(work())
    assert (ahead((2, 1), [(0,)]), ahead((), [(0,)])) == ([2], [0])
    assert asked == [(1, 2), ()]


def test_working_ahead_on_a_long_table_changes_no_figure():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9000, 8))
    X[:, 5] += X[:, 0]
    y = X[:, 0] + np.abs(X[:, 1]) + 0.06 * X[:, 2] + rng.normal(size=9000)
    one, two = (germane.select(X, y, threads=threads) for threads in (1, 2))
    assert sorted(one.features) == [0, 1, 2]
    assert one.to_json() == two.to_json()
