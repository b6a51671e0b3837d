"""Each feature scored on its own."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import ClassVar

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

import relevance
from germane.arguments import Name
from germane.methods.gaps import filled
from germane.methods.names import Criterion, as_criterion, label
from germane.methods.outcomes import for_criterion
from germane.methods.rows import read
from germane.notes import Note
from germane.result.record import Record
from germane.result.view import View
from germane.run import Runtime
from germane.table.data import Data, Values
from germane.table.inputs import is_sparse
from germane.table.options import TableOptions
from germane.table.reading import prepare
from germane.table.sparse import SMALL_CELLS
from germane.wording import figure


@frozen(repr=False)
class Scores(Record):
    """Features from the highest score to the lowest, with those scores."""

    kind: ClassVar[str] = "score"

    target: str
    criterion: str | None
    seed: int
    features: tuple[Name, ...]
    scores: tuple[float, ...]
    remarks: tuple[Note, ...]

    def view(self) -> View:
        rows = list(zip(self.features, map(figure, self.scores), strict=True))
        title = f"Each feature alone against {self.target}, by {self.criterion}."
        return View(title, ("feature", "score"), rows)


def score_features(
    X: object,
    y: object,
    criterion: str | Criterion,
    *,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    **options: object,
) -> Scores:
    """Score each feature of a table. The keywords are those of `select`."""
    criterion = as_criterion(criterion)
    data = filled(read(X, y, TableOptions.among(options), seed)[0], seed)
    scores = dict.fromkeys(data.constants, 0.0)
    if data.names:
        with Runtime(criterion, threads=threads, executor=executor, progress=progress) as runtime:
            bind = runtime.bind(criterion)
            score = bind(data.X, for_criterion(criterion, data), **data.layout)
            singles = score((), [(feature,) for feature in data.features])
        for name, value in zip(data.names, singles.tolist(), strict=True):
            scores |= dict.fromkeys((name, *data.twins.get(name, ())), value)
    ranked = tuple(sorted(scores, key=lambda name: -scores[name]))
    return Scores(
        data.target, label(criterion), seed, ranked, tuple(map(scores.__getitem__, ranked)), data.notes
    )


def score_func(criterion: str | Criterion = "mi") -> Callable[[ArrayLike, ArrayLike], Values]:
    """A criterion, or its name, as the `score_func` of scikit-learn's `SelectKBest`: one score a column.

    The target may be numbers or, for mutual information and the delta test, classes. A sparse matrix is made
    dense a few columns at a time.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(300, 3))
        >>> int(score_func("mi")(X, np.abs(X[:, 2])).argmax())
        2
    """
    return partial(_score_columns, as_criterion(criterion))


def _score_columns(criterion: Criterion, X: ArrayLike, y: ArrayLike) -> Values:
    if np.asarray(y).dtype.kind not in "fiu" or hasattr(y, "cat"):
        y = for_criterion(criterion, _target_alone(y))
    if not is_sparse(X):
        return _alone(criterion, X, y)
    matrix = X.tocsc()  # type: ignore[union-attr]
    columns, step = matrix.shape[1], max(SMALL_CELLS // max(matrix.shape[0], 1), 1)
    return np.concatenate(
        [_alone(criterion, matrix[:, j : j + step].toarray(), y) for j in range(0, columns, step)]
    )


def _alone(criterion: Criterion, X: ArrayLike, y: ArrayLike) -> Values:
    return relevance.scorer(criterion, X, y)((), [(column,) for column in range(np.shape(X)[1])])


def _target_alone(y: ArrayLike) -> Data:
    """A target as `select` reads it, beside a column that only numbers the rows."""
    data = prepare(np.arange(len(np.asarray(y))), y)
    if len(data) < len(np.asarray(y)):
        raise ValueError("The target has gaps: leave those rows out first.")
    return data
