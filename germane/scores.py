"""Each feature scored on its own."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any, ClassVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import relevance
from germane.arguments import Name
from germane.classic import criterion_named
from germane.record import Record, View
from germane.runtime import Runtime
from germane.settings import label
from germane.table.reading import read
from germane.wording import figure


@frozen
class Scores(Record):
    """Features from the highest score to the lowest, with those scores."""

    kind: ClassVar[str] = "score"

    target: str
    criterion: str | None
    seed: int
    features: tuple[Name, ...]
    scores: tuple[float, ...]
    notes: tuple[str, ...]

    def view(self) -> View:
        rows = list(zip(self.features, map(figure, self.scores), strict=True))
        title = f"Each feature alone against {self.target}, by {self.criterion}."
        return View(title, ("feature", "score"), rows, [f"Note: {note}" for note in self.notes])


def score_features(
    X: Any,
    y: Any,
    criterion: Any,
    *,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    **layout: Any,
) -> Scores:
    """Score each feature of a table. The keywords are those of `select`."""
    criterion = criterion_named(criterion)
    problem, _ = read(X, y, seed=seed, **layout)
    scores = dict.fromkeys(problem.constants, 0.0)
    if problem.names:
        with Runtime(threads=threads, executor=executor, progress=progress) as runtime:
            bind = runtime.bind(criterion)
            score = bind(problem.X, problem.y, groups=problem.groups, categorical=problem.categorical)
            singles = score((), [(feature,) for feature in range(len(problem.names))])
        for name, value in zip(problem.names, singles.tolist(), strict=True):
            scores |= dict.fromkeys((name, *problem.twins.get(name, ())), value)
    ranked = tuple(sorted(scores, key=lambda name: -scores[name]))
    return Scores(
        problem.target, label(criterion), seed, ranked, tuple(map(scores.__getitem__, ranked)), problem.notes
    )


def score_func(criterion: Any = "mi") -> Callable[[Any, Any], NDArray[np.float64]]:
    """A criterion, or its name, as the `score_func` of scikit-learn's `SelectKBest`: one score a column.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(300, 3))
        >>> int(score_func("mi")(X, np.abs(X[:, 2])).argmax())
        2
    """
    return partial(_score_columns, criterion_named(criterion))


def _score_columns(criterion: Any, X: Any, y: Any) -> NDArray[np.float64]:
    return relevance.scorer(criterion, X, y)((), [(column,) for column in range(np.shape(X)[1])])
