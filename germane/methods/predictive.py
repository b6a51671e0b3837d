"""`goal="predict"`: a path of sizes, and the smallest on it that predicts as well as any."""

from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import numpy as np
from attrs import field, frozen

import stopping
from germane.extras import require
from germane.methods import names
from germane.methods.gaps import gap_notes
from germane.methods.method import ALPHA, Ending, Method
from germane.result import Feature, Step
from germane.result.path import Path, Size
from germane.result.settings import Parts
from germane.run import Runtime
from germane.table.data import Data, Subset, Values

if TYPE_CHECKING:
    from germane.methods.crossing import Crossing
    from germane.models.errors import Errors
    from germane.models.judges import Judge

_LOSSES = {"number": "squared error", "survival": "discordance"}
# The orders that each model is tried on.
_ORDERS = {"linear": ("preconditioned", "ridge", "mixed"), "trees": ("trees", "mixed", "evidence")}
_OWN_ORDERS = ("preconditioned", "mixed", "evidence")
# On a small table one dealing into folds is much a matter of luck, and the built-in models are cheap. So the
# rows are dealt again, until so many were predicted, and the path is long whatever its first sizes show.
_ENOUGH_ROWS = 750
_MOST_DEALINGS = 3
_MOST_CELLS = 2_000_000  # of a table that is dealt again


class _Trial(NamedTuple):
    model: str
    judge: "Judge"
    order: str


_Curves = dict[_Trial, dict[int, "Errors"]]


def _model(model: object) -> object:
    if isinstance(model, str) and model not in ("linear", "trees"):
        raise ValueError(f"There is no model {model!r}; the names are 'linear' and 'trees'.")
    return model if model is None or isinstance(model, str) else names.as_estimator(model)


def _folds(folds: int) -> int:
    return stopping.whole(folds, "folds", least=2)


@frozen
class Predictive(Method):
    """The fewest features that predict as well as any: `goal="predict"`. It also takes `max_features`.

    In each fold the features are put in order, and models are fitted to more and more of them. The result's
    `path` has the error for each size.

    Attributes:
        model: An estimator with `fit` and `predict`, which is given standardised numbers without gaps. By
            default the path is that of the better of a regularised linear model and boosted trees;
            "linear" or "trees" names one of those.
        folds: The number of folds.

    Examples:
        >>> import germane
        >>> from sklearn.linear_model import Ridge
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> germane.select(X[:, 1:], X[:, 0] + 3 * X[:, 2], method=Predictive(Ridge(), folds=10)).features
        [1]
    """

    model: object = field(default=None, converter=_model)
    folds: int = field(default=5, converter=_folds, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.alpha != ALPHA or self.min_gain:
            raise ValueError('goal="predict" tests nothing, so it takes neither alpha nor min_gain.')

    def ready(self, data: Data, seed: int) -> Data:
        require("sklearn", "sklearn")
        from germane.models.estimators import suited

        data = suited(super().ready(data, seed), [] if isinstance(self.model, str | None) else [self.model])
        return data.noted(*gap_notes(data, "Gave {} the mean of the training rows, and told the models so"))

    def parts(self) -> Parts:
        return Parts(
            alpha=None,
            max_features=self.max_features,
            min_gain=0.0,
            criterion=None,
            search=None,
            stop=f"{self.folds}-fold cross-validation",
            goal="predict",
            model=None if self.model is None else names.label(self.model),
        )

    def probe(self, data: Data) -> Values:
        """A model that draws at random answers differently each time, so its parameters stand for it."""
        parameters = self.model.get_params() if hasattr(self.model, "get_params") else {}
        text = names.label(sorted((name, names.label(value)) for name, value in parameters.items()))
        return np.array([crc32(text.encode()) % 10**9], float)

    def run(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Iterator[Step | Ending]:
        from germane.methods.crossing import Crossing

        deal = partial(Crossing.of, data, rows, self.folds, runtime, seed)
        crossings, count = [first := deal()], len(data.names)
        most = min(self.max_features or count, count)
        thorough = isinstance(self.model, str | None) and len(data) < _ENOUGH_ROWS
        curves = _followed(crossings, self._trials(seed), most, thorough=thorough)
        if thorough and data.X.size <= _MOST_CELLS:
            others = map(deal, range(1, min(ceil(_ENOUGH_ROWS / len(data)), _MOST_DEALINGS)))
            crossings += [each for each in others if each.tests != first.tests]
        if crossings[1:]:  # the evidence takes longer than all else, so it goes on only if it leads
            leader = _choice(curves, first, most)[0]
            trials = [trial for trial in curves if trial.order != "evidence" or trial is leader]
            curves = _followed(crossings, trials, most, thorough=True)
        trial, chosen = _choice(curves, first, most)
        whole = min(curves, key=lambda each: curves[each][count].mean)

        def subset(size: int) -> Subset:
            return first.order(trial.order)[:size]

        def summary(of: _Trial, size: int) -> Size:
            errors, features = curves[of][size], data.named(subset(size) if size < count else ())
            return Size(size, errors.mean, errors.standard_error, of.model, features)

        sizes = tuple(summary(trial if each < count else whole, each) for each in sorted(curves[trial]))
        if added := subset(chosen)[len(data.keep) :]:
            yield Step.of(data, subset(chosen), added, score=1 - curves[trial][chosen].mean)
        losses = dict.fromkeys(_LOSSES.get(target.kind, "Brier score") for target in data.targets)
        yield Ending(
            tuple(Feature.of(data, feature) for feature in subset(chosen)),
            _reason(chosen, count, limited=_choice(curves, first)[1] > most),
            notes=first.notes,
            path=Path(sizes, chosen, " and ".join(losses), len(first.held)),
        )

    def _trials(self, seed: int) -> list[_Trial]:
        from germane.models import judges

        built_in: dict[str, Judge] = {"linear": judges.linear, "trees": partial(judges.trees, seed)}
        if isinstance(self.model, str | None):
            models = [name for name in built_in if self.model in (None, name)]
            return [_Trial(name, built_in[name], order) for name in models for order in _ORDERS[name]]
        judge = partial(judges.own, self.model)
        return [_Trial(type(self.model).__name__, judge, order) for order in _OWN_ORDERS]


def _followed(crossings: list["Crossing"], trials: list[_Trial], most: int, *, thorough: bool) -> _Curves:
    """Each trial's errors with all features, and with more and more of them while that may pay."""
    from germane.models.errors import Errors

    def errors(trial: _Trial, size: int) -> Errors:
        return Errors.pooled([each.errors(*trial, size) for each in crossings])

    first = crossings[0]
    count = len(first.data.names)
    curves = {trial: {count: errors(trial, count)} for trial in trials}
    size: int | None = len(first.data.keep)
    while size is not None:
        first.runtime.progress.say(f"Trying {size} of {count} features")
        for place in range(len(trials)) if thorough else stopping.contenders(_residuals(curves)):
            curves[trials[place]][size] = errors(trials[place], size)
        size = stopping.next_size(_residuals(curves), first.held_out, size, most, thorough=thorough)
    return curves


def _residuals(curves: _Curves) -> list[dict[int, Values]]:
    return [{size: errors.residuals for size, errors in curve.items()} for curve in curves.values()]


def _choice(curves: _Curves, crossing: "Crossing", most: int | None = None) -> tuple[_Trial, int]:
    place, size = stopping.choose_size(_residuals(curves), crossing.held_out, most)
    return list(curves)[place], size


def _reason(chosen: int, count: int, *, limited: bool) -> str:
    if limited:
        return "More features than max_features allows would predict better."
    if not chosen:
        return "No selection predicts held-out rows clearly better than their average does."
    if chosen == count:
        return "Fewer features predict held-out rows worse."
    return "More features do not predict held-out rows clearly better, and fewer predict them worse."
