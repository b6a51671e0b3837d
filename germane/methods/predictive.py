"""`goal="predict"`: a path of sizes, and the smallest on it that predicts as well as any."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING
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
_TREES_ORDERS, _LINEAR_ORDERS, _OWN_ORDERS = (0,), (0, 1, 2), (0, 1)  # places in `crossing.ORDERS`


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
            default each size is judged by the better of a regularised linear model and boosted trees;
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
        judges, count = self._judges(seed), len(data.names)
        most, size = min(self.max_features or count, count), len(data.keep)
        best = {count: crossing.best(count, judges)}
        while True:
            runtime.progress.say(f"Trying {size} of {count} features")
            best[size] = best.get(size) or crossing.best(size, judges)
            errors = {each: found.errors for each, found in best.items()}
            if (larger := stopping.next_size(errors, size, most)) is None:
                break
            size = larger
        chosen = stopping.choose_size({each: found.errors for each, found in best.items() if each <= most})

        def subset(size: int) -> Subset:
            return crossing.order(best[size].order)[:size]

        sizes = tuple(
            Size(size, *found.summary, found.model, () if size == count else data.named(subset(size)))
            for size, found in sorted(best.items())
        )
        if added := subset(chosen)[len(data.keep) :]:
            yield Step.of(data, subset(chosen), added, score=1 - best[chosen].summary[0])
        losses = dict.fromkeys(_LOSSES.get(target.kind, "Brier score") for target in data.targets)
        yield Ending(
            tuple(Feature.of(data, feature) for feature in subset(chosen)),
            _reason(chosen, count, limited=stopping.choose_size(errors) > most),
            notes=crossing.notes,
            path=Path(sizes, chosen, " and ".join(losses), len(crossing.held)),
        )

    def _judges(self, seed: int) -> "dict[str, tuple[Judge, Subset]]":
        """Each model by name, with the orders that it is tried on."""
        from germane.models import judges

        built_in = {
            "linear": (judges.linear, _LINEAR_ORDERS),
            "trees": (partial(judges.trees, seed), _OWN_ORDERS if self.model else _TREES_ORDERS),
        }
        if isinstance(self.model, str | None):
            return {name: judge for name, judge in built_in.items() if self.model in (None, name)}
        return {type(self.model).__name__: (partial(judges.own, self.model), _OWN_ORDERS)}


def _reason(chosen: int, count: int, *, limited: bool) -> str:
    if limited:
        return "More features than max_features allows would predict better."
    if not chosen:
        return "No selection predicts held-out rows clearly better than their average does."
    if chosen == count:
        return "Fewer features predict held-out rows worse."
    return "More features do not predict held-out rows clearly better, and fewer predict them worse."
