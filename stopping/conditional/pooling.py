"""The conditional test: blocks of rows, batches of candidates, and the pooling of their evidence."""

from collections.abc import Iterable, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from stopping.conditional.curves import Array, Columns
from stopping.conditional.noise import Noise, White
from stopping.conditional.order import serial_noise, shared_noise
from stopping.conditional.shapes import FEWEST_ROWS, Map, ShapeNull
from stopping.conditional.suspects import Scan, best_of, screens
from stopping.conditional.tails import log_gamma_tail
from stopping.conditional.tasks import Batch, Batches, Features, Given, cut
from stopping.rows import Grouped, Independent, Indices, Rows, Series
from stopping.trial import Bind, Subset, Trial

BLOCK_ROWS = 25_000
BATCH_CELLS = 50_000  # rows times candidates
ANY_ORDER = Independent()


class Evidence(NamedTuple):
    """For each addition, what it tells about y beyond the base, in nats, and the log of its p-value."""

    gain: Array
    log_p: Array


@frozen(eq=False)
class _Block:
    features: Features
    y: Array
    noise: Noise

    @classmethod
    def of(cls, trial: Trial, chosen: Indices) -> "_Block":
        columns = Columns.of(trial.X[chosen].T, trial.categorical, trial.seed)
        y, rows = trial.y[chosen], trial.rows.take(chosen)
        noise: Noise = White()
        if isinstance(rows, Series):
            noise = serial_noise(columns, y, rows.ar)
        elif isinstance(rows, Grouped):
            noise = shared_noise(columns, y, rows.labels)
        return cls(Features(columns, trial.groups), y, noise)

    def given(self, base: Subset) -> Given:
        return Given(self.features.take(tuple(sorted(base))), self.y, self.noise)


@frozen(eq=False)
class ConditionalTest:
    """What `conditional_test` returns."""

    _blocks: tuple[_Block, ...]
    _null: ShapeNull
    _shuffles: bool

    def __call__(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Evidence:
        """The evidence that each addition, a tuple of features, tells something more than `base`."""
        held, added = self._subset(base), [self._subset(addition) for addition in additions]
        if not added:
            return Evidence(np.empty(0), np.empty(0))
        if len(self._blocks) == 1:
            return self._evidence(np.hstack(self._run(self._batches(self._blocks[0], held, added))))
        answers = self._run(Batches(self._batches(block, held, added)) for block in self._blocks)
        gains, log_ps = np.stack([self._evidence(answer) for answer in answers], axis=1)
        return Evidence(
            gains.mean(axis=0), log_gamma_tail(-log_ps.sum(axis=0), len(answers))
        )  # Fisher's rule

    def suspects(self, base: Iterable[int], candidates: Iterable[int]) -> list[Subset]:
        """A few tuples of candidates that may matter only together, each with its strongest member last.

        List the most promising candidates first: a scan that is cut short keeps those.
        """
        block = self._blocks[0]
        outside = self._subset(candidates)
        return best_of(
            self._run(screens(block.given(self._subset(base)), block.features, outside)), len(outside)
        )

    def scan(self, candidates: int) -> Scan:
        """How far `suspects` reaches among so many candidates."""
        return Scan.within_budget(candidates, len(self._blocks[0].y))

    def _subset(self, features: Iterable[int]) -> Subset:
        subset, count = tuple(map(int, np.ravel(list(features)))), len(self._blocks[0].features.groups)
        if not all(0 <= feature < count for feature in subset):
            raise ValueError(f"Features are numbered from 0 to {count - 1}, not {subset}.")
        return subset

    def _run(self, tasks: Iterable[Any]) -> list[Any]:
        return list(self._null.map(methodcaller("run"), tasks))

    def _batches(self, block: _Block, base: Subset, additions: Sequence[Subset]) -> list[Batch]:
        """The cuts never depend on where the batches run, so neither does the rounding."""
        given, joined = block.given(base), block.features.joined(additions)
        bind = self._null.bind if self._shuffles else None
        chunks = cut(range(len(additions)), int(np.clip(BATCH_CELLS // len(block.y), 8, 128)))
        return [Batch(given, joined.take(chunk), bind, self._null.seed) for chunk in chunks]

    def _evidence(self, answer: Array) -> Evidence:
        gain, log_p = self._null.merged(*answer)
        return Evidence(gain, np.minimum(log_p, 0))


def _row_blocks(trial: Trial) -> list[Indices]:
    n, rows = len(trial.y), trial.rows
    count = -(-n // BLOCK_ROWS)
    if isinstance(rows, Grouped):
        count = min(count, max((rows.labels.max() + 1) // 20, 1))
    return (
        [np.arange(n)] if count == 1 else rows.split(n, [1] * count, np.random.default_rng([trial.seed, 4]))
    )


def conditional_test(
    bind: Bind,
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Sequence[Sequence[int]] | None = None,
    categorical: Sequence[int] = (),
    rows: Rows = ANY_ORDER,
    seed: int = 0,
    map: Map = map,
) -> ConditionalTest:
    """A test of whether features tell anything about y beyond a base: `test(base, additions)`.

    Both y and each addition are regressed on the base. What is left of them is compared by F tests for a
    shift, a change of spread and an interaction with the base, and by a criterion for any other shape.
    To test the removal of j from S, ask about j on the base S - j.

    Args:
        bind: `partial(relevance.scorer, criterion)`, for the criterion that looks for any other shape.
        X: Finite values, rows by columns.
        y: The finite target.
        groups: For each feature, its columns. By default, one each.
        categorical: The columns that hold level codes.
        rows: How the rows relate to each other; see `infer_rows`.
        seed: Decides how ties are broken, and the shuffles.
        map: Runs the tasks, as the built-in does, or an executor's `map`.

    >>> from functools import partial
    >>> import relevance
    >>> X = np.random.default_rng(0).normal(size=(300, 3))
    >>> y, X[:, 2] = X[:, 0] + X[:, 1] ** 2, X[:, 0] + X[:, 2]
    >>> test = conditional_test(partial(relevance.scorer, relevance.MutualInformation()), X, y)
    >>> test((), [(2,)]).log_p < -10, test((0,), [(1,), (2,)]).log_p < -10
    (array([ True]), array([ True, False]))
    """
    trial = Trial(bind, X, y, groups=groups, categorical=categorical, rows=rows, seed=seed)
    if (
        trial.y.ndim != 1
        or len(trial.y) < 3
        or not (np.isfinite(trial.X).all() and np.isfinite(trial.y).all())
    ):
        raise ValueError("The test needs finite values, one target column and at least 3 rows.")
    blocks = tuple(_Block.of(trial, chosen) for chosen in _row_blocks(trial))
    shuffles = isinstance(rows, Independent) and len(trial.y) >= FEWEST_ROWS
    return ConditionalTest(blocks, ShapeNull(bind, len(blocks[0].y), trial.seed, map), shuffles)
