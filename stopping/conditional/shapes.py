"""The view for any shape: a criterion of the two residuals, against its scores on shuffled ranks.

Ranked residuals hold the same values for every candidate, so one null serves them all.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import methodcaller
from typing import Any

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Columns, is_lumpy, mean_square
from stopping.conditional.remainder import Remainder
from stopping.conditional.tails import Null
from stopping.conditional.views import ANY_SHAPE
from stopping.trial import Bind

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

FEWEST_ROWS = 40
MOST_ROWS = 3000
SHUFFLES = 64  # in a batch
FINE_BATCHES = 32


def _ranks(values: Array) -> Array:
    places = np.empty(values.shape)
    np.put_along_axis(places, np.argsort(values), np.arange(values.shape[-1]), -1)
    return places


def _each_alone(bind: Bind, columns: Array, y: Array) -> Array:
    return bind(_ranks(columns).T, _ranks(y))((), [(j,) for j in range(len(columns))])


def shape_scores(bind: Bind, columns: Columns, y: Array, left: Remainder, seed: int) -> Array:
    """The criterion for each column's residual, or minus infinity where the null would not hold."""
    residuals, scores = left.smoother.sparing().residual(columns.score), np.full(len(columns.score), -np.inf)
    # A residual of lumpy values keeps a trace of the base in its shape, which could pass for evidence.
    unrelated = mean_square(residuals) > 0.98 * mean_square(columns.score)
    fair = unrelated | ~(columns.lumpy | is_lumpy(np.sort(y)))
    if fair.any() and left.shift.any():
        rng = np.random.default_rng([seed, 2])
        rows = rng.permutation(len(y))[:MOST_ROWS]
        untied = left.shift[rows] + 1e-6 * rng.random(len(rows))
        scores[fair] = _each_alone(bind, left.smoother.levelled(residuals[fair])[:, rows], untied)
    return scores


@frozen(eq=False)
class _Shuffles:
    bind: Bind
    rows: int
    key: tuple[int, ...]

    def run(self) -> Array:
        draws = np.random.default_rng(self.key).random((SHUFFLES + 1, self.rows))
        return _each_alone(self.bind, draws[1:], draws[0])


@frozen(eq=False)
class ShapeNull:
    """The criterion on unrelated columns. A rough fit errs on the safe side; close calls get a fine one."""

    bind: Bind
    rows: int
    seed: int
    map: Map

    def _fitted(self, batches: range) -> Null:
        tasks = [_Shuffles(self.bind, min(self.rows, MOST_ROWS), (self.seed, 3, batch)) for batch in batches]
        return Null.fitted(np.concatenate(list(self.map(methodcaller("run"), tasks))))

    @cached_property
    def rough(self) -> Null:
        return self._fitted(range(1))

    @cached_property
    def fine(self) -> Null:
        return self._fitted(range(1, 1 + FINE_BATCHES))

    def merged(self, gain: Array, log_p: Array, scores: Array) -> tuple[Array, Array]:
        """The better of the evidence so far and that of the criterion's scores."""
        if not (scored := np.isfinite(scores)).any():
            return gain, log_p
        scores = np.where(scored, scores, self.rough.mean)
        z, tail = self.rough.z(scores), self.rough.log_p(scores)
        if (close := (z > 3.2) & (z < 12) & (log_p + np.log(ANY_SHAPE) > -(z**2) / 2)).any():
            tail[close] = self.fine.log_p(scores[close])
        better = tail - np.log(ANY_SHAPE) < np.minimum(log_p, 0)
        return np.where(better, scores - self.rough.mean, gain), np.where(
            better, tail - np.log(ANY_SHAPE), log_p
        )
