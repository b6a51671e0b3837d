"""`goal="predict"`: a path of sizes, and the smallest on it that predicts as well as any."""

from collections.abc import Iterator
from functools import partial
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
    from germane.models.judges import Judge

_LOSSES = {"number": "squared error", "survival": "discordance"}
# The orders that each model is tried on. The very first is chosen unless another is clearly better.
_ORDERS = {"linear": ("heavy ridge", "light ridge", "evidence"), "trees": ("evidence",)}
_ORDERS_ALONE = ("heavy ridge", "evidence")  # for a slow model that judges alone


class _Trial(NamedTuple):
    model: str
    judge: "Judge"
    order: str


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

        crossing = Crossing.of(data, rows, self.folds, runtime, seed)
        trials, count = self._trials(seed), len(data.names)
        curves = [{count: crossing.errors(*trial, count)} for trial in trials]
        most = min(self.max_features or count, count)
        size: int | None = len(data.keep)
        while size is not None:
            runtime.progress.say(f"Trying {size} of {count} features")
            for place in stopping.contenders(curves):
                curves[place][size] = crossing.errors(*trials[place], size)
            size = stopping.next_size(curves, size, most)
        place, chosen = stopping.choose_size(curves, most)
        whole = min(range(len(trials)), key=lambda each: curves[each][count].mean())

        def subset(size: int) -> Subset:
            return crossing.order(trials[place].order)[:size]

        def summary(curve: int, size: int) -> Size:
            errors, features = curves[curve][size], data.named(subset(size) if size < count else ())
            return Size(
                size, float(errors.mean()), stopping.standard_error(errors), trials[curve].model, features
            )

        sizes = tuple(summary(place if each < count else whole, each) for each in sorted(curves[place]))
        if added := subset(chosen)[len(data.keep) :]:
            yield Step.of(data, subset(chosen), added, score=1 - curves[place][chosen].mean())
        losses = dict.fromkeys(_LOSSES.get(target.kind, "Brier score") for target in data.targets)
        yield Ending(
            tuple(Feature.of(data, feature) for feature in subset(chosen)),
            _reason(chosen, count, limited=stopping.choose_size(curves).size > most),
            notes=crossing.notes,
            path=Path(sizes, chosen, " and ".join(losses), len(crossing.held)),
        )

    def _trials(self, seed: int) -> list[_Trial]:
        from germane.models import judges

        built_in: dict[str, Judge] = {"linear": judges.linear, "trees": partial(judges.trees, seed)}
        if self.model is None or self.model == "linear":
            models = [name for name in built_in if self.model in (None, name)]
            return [_Trial(name, built_in[name], order) for name in models for order in _ORDERS[name]]
        name = self.model if isinstance(self.model, str) else type(self.model).__name__
        judge = built_in[name] if name is self.model else partial(judges.own, self.model)
        return [_Trial(name, judge, order) for order in _ORDERS_ALONE]


def _reason(chosen: int, count: int, *, limited: bool) -> str:
    if limited:
        return "More features than max_features allows would predict better."
    if not chosen:
        return "No selection predicts held-out rows clearly better than their average does."
    if chosen == count:
        return "Fewer features predict held-out rows worse."
    return "More features do not predict held-out rows clearly better, and fewer predict them worse."
