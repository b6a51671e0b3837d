from itertools import islice

import numpy as np
import pytest

from stopping import Grouped, Independent, Series

LABELS = np.random.default_rng(0).permutation(
    np.repeat(np.arange(12), [2, 2, 2, 3, 3, 3, 3, 5, 5, 8, 11, 13])
)
N = len(LABELS)
KINDS = [Independent(), Series(), Grouped(LABELS)]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("rows", KINDS, ids=type)
def test_draws_use_no_row_twice(rows, rng):
    for order in islice(rows.permutations(N, rng), 10):
        assert sorted(order) == list(range(N))
        assert list(order) != list(range(N))
    some = rows.subsample(N, 30, rng)
    assert list(some) == sorted(set(some))
    assert abs(len(some) - 30) <= 6
    assert sorted(np.concatenate(rows.split(N, (3, 1, 1), rng))) == list(range(N))


def test_a_series_is_shifted_once_by_each_amount(rng):
    orders = list(Series().permutations(9, rng))
    assert sorted(order[0] for order in orders) == list(range(1, 9))
    assert all(set(np.diff(order) % 9) == {1} for order in orders)


def test_a_series_is_drawn_in_stretches_and_split_in_order(rng):
    draws = [Series().subsample(50, 20, rng) for _ in range(500)]
    assert all(np.sum(np.diff(draw) > 1) <= 1 for draw in draws)
    assert np.bincount(np.concatenate(draws)) / 500 == pytest.approx(0.4, abs=0.1)
    assert [list(part) for part in Series().split(5, (3, 1, 1), rng)] == [[0, 1, 2], [3], [4]]


def test_groups_move_whole_and_are_shuffled_within(rng):
    orders = list(islice(Grouped(LABELS).permutations(N, rng), 30))
    assert all(len(set(zip(LABELS, LABELS[order], strict=True))) == 12 for order in orders)
    assert {LABELS[order][LABELS == 3][0] for order in orders} == {3, 4, 5, 6}
    assert len({tuple(order[LABELS == 11]) for order in orders}) == 30


def test_no_group_is_split_and_no_part_is_empty(rng):
    for labels in (LABELS, np.repeat([0, 1, 2], [97, 2, 1])):
        for _ in range(20):
            parts = Grouped(labels).split(len(labels), (3, 1, 1), rng)
            assert all(map(len, parts))
            assert sum(len(set(labels[part])) for part in parts) == len(set(labels))


def test_the_spelling_of_labels_does_not_matter():
    assert Grouped(["b", "a", "b"]) == Grouped([5, 7, 5]) != Grouped([5, 5, 7])


def test_wrong_labels_are_refused(rng):
    with pytest.raises(ValueError, match="3 group labels for 4 rows"):
        Grouped([0, 1, 1]).subsample(4, 2, rng)
    with pytest.raises(ValueError, match="at least 3 groups"):
        Grouped([0, 1, 1]).split(3, (3, 1, 1), rng)
