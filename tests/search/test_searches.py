"""Each search against a naive version that works on sets, over random tables of scores."""

from collections import Counter
from itertools import combinations, islice, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import search

GROWING = [
    search.ranking,
    search.forward,
    search.forward_backward,
    search.floating_forward,
    search.exhaustive,
]
ALL = [*GROWING, search.backward, search.floating_backward]
quick = settings(max_examples=60)


class Table:
    """A score for every subset, which counts how often each is asked for."""

    def __init__(self, p, values, keep=()):
        subsets = [frozenset(s) for size in range(1, p + 1) for s in combinations(range(p), size)]
        self.scores = {frozenset(): 0.0} | dict(zip(subsets, map(float, values), strict=True))
        self.all, self.keep, self.asked = frozenset(range(p)), frozenset(keep), Counter()

    def __call__(self, base, additions):
        assert not any(set(base) & set(addition) for addition in additions)
        subsets = [frozenset(base + addition) for addition in additions]
        self.asked.update(subsets)
        return [self.scores[subset] for subset in subsets]

    def run(self, method, **options):
        return list(method(self, sorted(self.all), keep=sorted(self.keep), **options))

    def path(self, method, **options):
        return [frozenset(step.subset) for step in self.run(method, **options) if step.added or step.removed]

    def best(self, subsets):
        return max(subsets, key=self.scores.get, default=None)

    def larger(self, held):
        return self.best([held | {j} for j in self.all - held])

    def smaller(self, held):
        return self.best([held - {j} for j in held - self.keep])


@st.composite
def tables(draw, ties):
    p = draw(st.integers(1, 6))
    count = 2**p - 1
    tied = st.lists(st.integers(-1, 2), min_size=count, max_size=count)
    values = draw(tied if ties else st.permutations([value - 5.5 for value in range(count)]))
    return Table(p, values, draw(st.sets(st.integers(0, p - 1), max_size=2)))


def greedy(held, onward):
    while (held := onward(held)) is not None:
        yield held


def floating(table, held, onward, back, allowed=lambda before, after: True):
    best = {len(held): held}
    while (ahead := onward(held)) is not None:
        held = best[len(ahead)] = table.best([ahead, best.get(len(ahead), ahead)])
        yield held
        while (behind := back(held)) is not None and allowed(held, behind):
            if table.scores[behind] <= table.scores[best[len(behind)]]:
                break
            held = best[len(behind)] = behind
            yield held


@quick
@given(tables(ties=False))
def test_greedy_searches_take_the_best_single_move(table):
    assert table.path(search.forward) == list(greedy(table.keep, table.larger))
    assert table.path(search.backward) == list(greedy(table.all, table.smaller))


@quick
@given(tables(ties=False))
def test_ranking_orders_features_by_their_own_scores(table):
    expected = sorted(table.all - table.keep, key=lambda j: -table.scores[table.keep | {j}])
    assert [j for step in table.run(search.ranking) for j in step.added] == expected


@quick
@given(tables(ties=False))
def test_floating_searches_go_back_exactly_when_that_beats_a_record(table):
    up, down = (table.keep, table.larger, table.smaller), (table.all, table.smaller, table.larger)
    assert table.path(search.floating_forward) == list(floating(table, *up))
    assert table.path(search.floating_backward) == list(floating(table, *down))
    harmless = floating(table, *up, lambda before, after: table.scores[after] >= table.scores[before])
    assert table.path(search.forward_backward) == list(harmless)


@quick
@given(tables(ties=False), st.none() | st.sets(st.integers(0, 7)))
def test_exhaustive_finds_the_best_of_each_size(table, sizes):
    wanted = [n for n in range(len(table.keep) + 1, len(table.all) + 1) if sizes is None or n in sizes]
    expected = [table.best([s for s in table.scores if len(s) == n and s >= table.keep]) for n in wanted]
    assert table.path(search.exhaustive, sizes=sizes) == expected


@pytest.mark.parametrize("method", ALL)
@quick
@given(table=tables(ties=True))
def test_every_search_ends_on_ties_with_true_steps_and_no_subset_scored_twice(method, table):
    steps = table.run(method)
    assert set(table.asked.values()) <= {1}
    assert steps == table.run(method)
    for step in steps:
        assert table.keep <= set(step.subset)
        assert step.score == table.scores[frozenset(step.subset)]
    for before, step in pairwise(steps):
        assert step.subset == tuple(j for j in before.subset if j not in step.removed) + step.added


@pytest.mark.parametrize("method", ALL)
def test_searches_are_lazy(method):
    table = Table(6, range(63))
    steps = method(table, range(6))
    assert not table.asked
    next(steps)
    assert len(table.asked) <= 6


def test_floating_escapes_the_nesting_that_traps_a_forward_search():
    # Singles, pairs, the triple: 0 is the best alone, but 1 and 2 are the best pair.
    table = Table(3, [3, 2, 1, 4, 3.5, 9, 8])
    assert {1, 2} not in table.path(search.forward)
    assert table.path(search.floating_forward)[:4] == [{0}, {0, 1}, {0, 1, 2}, {1, 2}]


def test_exhaustive_refuses_a_huge_count_before_it_scores_anything():
    with pytest.raises(ValueError, match="1,152,921,504,606,846,975 subsets"):
        search.exhaustive(None, range(60))
    with pytest.raises(ValueError, match=r"about 10\^15051 subsets"):
        search.exhaustive(None, range(50_000))
    with pytest.raises(ValueError, match="subsets"):
        search.exhaustive(None, range(50_000), sizes=range(40_000))


def test_indices_may_be_doubles_and_repeat():
    steps = search.forward(Table(3, range(7)), [2.0, 0.0, 2.0], keep=1.0)
    assert [step.subset for step in islice(steps, 5)] == [(1,), (1, 2), (1, 2, 0)]


@pytest.mark.parametrize("method", ALL)
def test_a_nan_score_is_refused(method):
    with pytest.raises(ValueError, match="NaN"):
        list(method(lambda base, additions: [float("nan")] * len(additions), range(3)))
