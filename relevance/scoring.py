"""Bind a criterion to data, for searches and tests that see only feature indices."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from relevance.checks import indices
from relevance.criterion import Batch, Criterion, workers_for
from relevance.sample import Sample, Subset, one_hot
from relevance.workers import Workers


def scorer(
    criterion: Callable[..., float],
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Iterable[Iterable[int]] | None = None,
    categorical: Iterable[int] = (),
    threads: int | None = None,
) -> "Score":
    """A picklable function `score(base, additions)`: the score of `base + addition` for each addition.

    Both are tuples of feature indices, and the empty subset scores 0. A score depends neither on
    the other additions nor on the number of threads.

    Args:
        criterion: A built-in criterion, or any function `(X, y) -> float` for which higher is better.
        X: Finite numbers, rows by columns.
        y: The target.
        groups: For each feature, its columns. By default each column is a feature.
        categorical: The columns that hold codes of unordered levels. A plain function gets them one-hot.
        threads: The most threads to use. By default all cores, or `NUMBA_NUM_THREADS`.

    Examples:
        >>> import numpy as np
        >>> from relevance import MutualInformation
        >>> X = np.random.default_rng(0).uniform(size=(500, 3))
        >>> score = scorer(MutualInformation(), X, X[:, 0] * X[:, 2])
        >>> with_1, with_2 = score((0,), [(1,), (2,)])
        >>> bool(with_2 > with_1)
        True
    """
    if isinstance(criterion, type) or not callable(criterion):
        raise TypeError(
            f"A criterion is a value such as MutualInformation() or a function, not {criterion!r}."
        )
    sample, workers = Sample.checked(X, y, categorical), workers_for(threads)
    p = sample.X.shape[1]
    features = None if groups is None else tuple(indices(group, "column", p) for group in groups)
    batch = (
        criterion.batch(sample, workers) if isinstance(criterion, Criterion) else _Looped(criterion, sample)
    )
    return Score(batch, features, p if features is None else len(features), threads)


@frozen(eq=False, repr=False)
class Score:
    """A criterion bound to data: it turns features into columns for the batch form."""

    batch: Batch
    groups: tuple[Subset, ...] | None
    features: int
    threads: int | None

    def __call__(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> NDArray[np.float64]:
        held = self._columns(base, ())
        return self.batch(
            held, [self._columns(addition, held) for addition in additions], workers_for(self.threads)
        )

    def _columns(self, features: Any, held: Subset) -> Subset:
        """The columns of some features, each once, without those already held."""
        columns = indices(features, "feature", self.features)
        if self.groups is not None:
            columns = tuple(c for feature in columns for c in self.groups[feature])
        if len(columns) == 1 and columns[0] not in held:
            return columns
        return tuple(c for c in dict.fromkeys(columns) if c not in held)


@frozen(eq=False)
class _Looped:
    """The batch form of a plain function. It runs on the caller's thread, as a function from R must."""

    function: Callable[..., float]
    sample: Sample

    def __call__(self, base: Subset, additions: Sequence[Subset], workers: Workers) -> NDArray[np.float64]:
        return np.array([self._score(base + addition) for addition in additions], dtype=np.float64)

    def _score(self, subset: Subset) -> float:
        if not subset:
            return 0.0
        X, y = self.sample.X, self.sample.y
        columns = [one_hot(X[:, c]).T if c in self.sample.categorical else X[:, c] for c in subset]
        answer = self.function(np.column_stack(columns), (y[:, 0] if y.shape[1] == 1 else y).copy())
        score = np.asarray(answer)
        if score.size != 1 or score.dtype.kind not in "biuf":
            raise TypeError(
                f"A criterion must return one number, but it gave {answer!r} for columns {subset}."
            )
        if not np.isfinite(score):
            raise ValueError(
                f"A criterion must return a finite number, but it gave {answer} for columns {subset}."
            )
        return float(score.item())
