"""The conditional test: blocks of rows, batches of candidates, and the pooling of their evidence."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from stopping.conditional.block import NEIGHBOUR_ROWS, Bind, Features, Given, Task, ranks, scores_alone
from stopping.conditional.curves import Array, Columns, Indices
from stopping.conditional.noise import Noise, Serial, Shared, White
from stopping.conditional.order import noise_of
from stopping.conditional.pairs import TILE, Scan, Tile
from stopping.conditional.regression import strongest
from stopping.conditional.tails import Null, log_gamma_tail
from stopping.conditional.views import ANY_SHAPE
from stopping.rows import Grouped, Independent, Rows, Series

Subset = tuple[int, ...]
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

BLOCK_ROWS = 25_000
TASK_CELLS = 50_000  # rows times candidates
FEWEST_NEIGHBOUR_ROWS = 40
SHUFFLES = 64  # in a batch; the fine null takes 32 batches


class Evidence(NamedTuple):
    """For each addition, what it tells about y beyond the base, in nats, and the log of its p-value."""

    gain: Array
    log_p: Array


@frozen(eq=False)
class _Block:
    features: Features
    y: Array
    noise: Noise


@frozen(eq=False)
class _Shuffles:
    bind: Bind
    rows: int
    key: tuple[int, ...]

    def run(self) -> Array:
        rng = np.random.default_rng(self.key)
        target = np.arange(self.rows, dtype=float)
        return scores_alone(self.bind, ranks(rng.random((SHUFFLES, self.rows))), rng.permutation(target))


@frozen(eq=False)
class _Tasks:
    tasks: list[Task]

    def run(self) -> Array:
        answers = []
        while self.tasks:  # the last task takes the block's fit with it
            answers.append(self.tasks.pop(0).run())
        return np.hstack(answers)


def _run(task: Any) -> Array:
    return task.run()


def _cut(items: Sequence[Any], size: int) -> list[Any]:
    return [items[start : start + size] for start in range(0, len(items), size)]


@frozen(eq=False)
class ConditionalTest:
    """What `conditional_test` returns."""

    _blocks: tuple[_Block, ...]
    _bind: Bind | None
    _seed: int
    _map: Map

    def __call__(self, base: Sequence[int], additions: Sequence[Sequence[int]]) -> Evidence:
        """The evidence that each addition, a tuple of features, tells something more than `base`."""
        if not len(additions):
            return Evidence(np.empty(0), np.empty(0))
        batches = [self._tasks(block, tuple(base), additions) for block in self._blocks]
        if len(batches) == 1:
            return self._with_any_shape(np.hstack(list(self._map(_run, batches[0]))))
        answers = np.array([self._with_any_shape(a) for a in self._map(_run, map(_Tasks, batches))])
        fisher = log_gamma_tail(-answers[:, 1].sum(axis=0), len(answers))
        return Evidence(answers[:, 0].mean(axis=0), fisher)

    def _given(self, block: _Block, base: Subset) -> Given:
        return Given(block.features.take(tuple(sorted(base))), block.y, block.noise, self._seed)

    def _tasks(self, block: _Block, base: Subset, additions: Sequence[Sequence[int]]) -> list[Task]:
        given, (columns, groups) = self._given(block, base), (block.features.columns, block.features.groups)
        joined = Features(columns, tuple(tuple(j for f in added for j in groups[f]) for added in additions))
        chunks = _cut(range(len(additions)), int(np.clip(TASK_CELLS // len(block.y), 8, 128)))
        return [Task(given, joined.take(tuple(chunk)), self._bind) for chunk in chunks]

    def _null(self, batches: range) -> Null:
        assert self._bind is not None
        rows = min(len(self._blocks[0].y), NEIGHBOUR_ROWS)
        tasks = [_Shuffles(self._bind, rows, (self._seed, 3, batch)) for batch in batches]
        return Null.fitted(np.concatenate(list(self._map(_run, tasks))))

    @cached_property
    def _rough_null(self) -> Null:
        return self._null(range(1))

    @cached_property
    def _fine_null(self) -> Null:
        return self._null(range(1, 33))

    def _with_any_shape(self, answer: Array) -> Evidence:
        """Add the criterion's view. Its rough null errs on the safe side; a close call gets the fine one."""
        gain, log_p, scores = answer
        if (scored := np.isfinite(scores)).any():
            scores = np.where(scored, scores, self._rough_null.mean)
            z, shaped = self._rough_null.z(scores), self._rough_null.log_p(scores) - np.log(ANY_SHAPE)
            if (close := (z > 3.2) & (z < 12) & (log_p > -(z**2) / 2 - np.log(ANY_SHAPE))).any():
                shaped[close] = self._fine_null.log_p(scores[close]) - np.log(ANY_SHAPE)
            gain = np.where(shaped < np.minimum(log_p, 0), scores - self._rough_null.mean, gain)
            log_p = np.minimum(log_p, shaped)
        return Evidence(gain, np.minimum(log_p, 0))

    def scan(self, candidates: int) -> Scan:
        """What a scan for pairs among so many candidates can afford."""
        return Scan.within_budget(candidates, len(self._blocks[0].y))

    def pairs(self, base: Sequence[int], candidates: Sequence[int], most: int = 3) -> Indices:
        """The most promising pairs among the candidates, best first. They are suspects, not findings."""
        block, scan = self._blocks[0], self.scan(len(candidates))
        given, count = self._given(block, tuple(base)), scan.curves
        sides = list(combinations_with_replacement(_cut(tuple(candidates[: scan.features]), TILE), 2))
        take = block.features.take
        scores = self._map(_run, [Tile(given, take(left), take(right), count) for left, right in sides])
        found = []
        for (left, right), tile in zip(sides, scores, strict=True):
            i, j = np.triu_indices(len(left), 1) if left == right else np.indices(tile.shape).reshape(2, -1)
            found += [(-tile[i[k], j[k]], left[i[k]], right[j[k]]) for k in strongest(tile[i, j], most)]
        return np.array([pair for _, *pair in sorted(found)[:most]], np.intp).reshape(-1, 2)


def _row_blocks(n: int, rows: Rows, seed: int) -> list[Indices]:
    count = -(-n // BLOCK_ROWS)
    if isinstance(rows, Grouped):
        count = min(count, max((rows.labels.max() + 1) // 20, 1))
    return [np.arange(n)] if count == 1 else rows.split(n, [1] * count, np.random.default_rng([seed, 4]))


def _noise(columns: Columns, y: Array, rows: Rows) -> Noise:
    if isinstance(rows, Series):
        return Serial(rows.ar) if rows.ar else noise_of(columns, y, Serial.fitted)
    return noise_of(columns, y, Shared(rows.labels).fitted) if isinstance(rows, Grouped) else White()


def conditional_test(
    bind: Bind,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Sequence[Sequence[int]] | None = None,
    categorical: Sequence[int] = (),
    rows: Rows = Independent(),
    seed: int = 0,
    map: Map = map,
) -> ConditionalTest:
    """Test whether features tell anything about y beyond a base."""
    table, target = np.asarray(X, float), np.asarray(y, float)
    groups = tuple((j,) for j in range(table.shape[1])) if groups is None else tuple(tuple(g) for g in groups)
    blocks = []
    for chosen in _row_blocks(len(target), rows, seed):
        columns = Columns.of(table[chosen].T, categorical, seed)
        noise = _noise(columns, target[chosen], rows.take(chosen))
        blocks.append(_Block(Features(columns, groups), target[chosen], noise))
    shuffles = isinstance(rows, Independent) and len(target) >= FEWEST_NEIGHBOUR_ROWS
    return ConditionalTest(tuple(blocks), bind if shuffles else None, seed, map)
