"""A cross-validation in which the features are put in order again within each fold."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import field, frozen

import relevance
import search as searches
import stopping
from germane.methods.stepwise import Stepwise
from germane.models.judges import Held, Judge
from germane.notes import Note
from germane.run import Runtime
from germane.table.data import Data, Subset, Values

MOST_ROWS = 20_000  # they measure an error to about the difference that counts as negligible
MOST_ORDERING_ROWS = 5000  # of a fold; what they cannot rank is too weak to count
CAUTION = 3.0  # the heavy ridge's least penalty for each column; from 1 to 5 did alike on wide tables
FEWEST_TRAINING_ROWS = 3
FEWEST_RARE = 300  # rows of the rarest class, or events, for whose sake a sample is enlarged


def _by_evidence(data: Data, rows: stopping.Rows, seed: int) -> Subset:
    test = stopping.for_prediction(Stepwise().test_for(data, rows, seed, map))  # type: ignore[arg-type]
    return searches.forward_order(test.screen, data.features, keep=data.keep, suspects=test.suspects)


def _by_ridge(caution: float, data: Data, rows: stopping.Rows, seed: int) -> Subset:
    whole = Held.of(data, stopping.Fold(np.arange(len(data)), np.arange(0)))
    starts = np.searchsorted(whole.inputs.owners, np.arange(data.X.shape[1] + 1))
    groups = [[i for j in group for i in range(starts[j], starts[j + 1])] for group in data.groups]
    importance = relevance.ridge_importance(
        whole.inputs.values, whole.responses, groups=groups, weights=data.weights, caution=caution
    )
    return searches.elimination_order(importance, data.features, keep=data.keep)


ORDERS: dict[str, Callable[[Data, stopping.Rows, int], Subset]] = {
    "heavy ridge": partial(_by_ridge, CAUTION),  # for many noisy columns
    "light ridge": partial(_by_ridge, 0.0),  # for precise columns that differ by little
    "evidence": _by_evidence,  # for bends and interactions
}


def _ordered(order: str, data: Data, rows: stopping.Rows, seed: int) -> Subset:
    if not data.target_varies:
        return (*data.keep, *(feature for feature in data.features if feature not in data.keep))
    return ORDERS[order](data, rows, seed)


@frozen(eq=False)
class Crossing:
    """The folds of some data. Orders and losses are computed side by side, and kept in the checkpoint."""

    data: Data
    rows: stopping.Rows
    held: list[Held]
    notes: tuple[Note, ...]
    runtime: Runtime
    seed: int
    _orders: dict[str, list[Subset]] = field(factory=dict)
    _losses: dict[tuple[str, int, Subset], Values] = field(factory=dict)

    @classmethod
    def of(cls, data: Data, rows: stopping.Rows, count: int, runtime: Runtime, seed: int) -> "Crossing":
        rng, notes = np.random.default_rng([seed, 5]), []
        if len(data) > MOST_ROWS:
            drawn = _sample(data, rows, MOST_ROWS, rng)
            notes.append(Note("sample", f"The sizes were compared on {len(drawn):,} of {len(data):,} rows."))
            data, rows = data.take(drawn), rows.take(drawn)
        ties, manner = _for_folds(rows, data)
        folds = stopping.folds(ties, len(data), min(count, len(data)), rng, strata=_strata(data))
        if min(len(fold.train) for fold in folds) < FEWEST_TRAINING_ROWS:
            raise ValueError("The groups leave a fold too few rows to learn from.")
        notes += [Note("split", manner)] if manner else []
        return cls(data, rows, [Held.of(data, fold) for fold in folds], tuple(notes), runtime, seed)

    def order(self, order: str, fold: int = -1) -> Subset:
        """The features in one of the `ORDERS`, from the training rows of a fold, or else from all rows."""
        if order not in self._orders:
            self.runtime.progress.say("Putting the features in order, in each fold")
            found = self.runtime.remember("orders", self._each_order)(order)
            self._orders[order] = [tuple(np.asarray(each).tolist()) for each in found]
        return self._orders[order][fold]

    def _each_order(self, order: str) -> list[Subset]:
        def task(chosen: np.ndarray) -> Callable[[], Subset]:
            data, rows = self.data.take(chosen), self.rows.take(chosen)
            if len(data) > MOST_ORDERING_ROWS:
                drawn = _sample(data, rows, MOST_ORDERING_ROWS, np.random.default_rng([self.seed, 6]))
                data, rows = data.take(drawn), rows.take(drawn)
            return partial(_ordered, order, data, rows, self.seed)

        trainings = [*(each.fold.train for each in self.held), np.arange(len(self.data))]
        return list(self.runtime.map(operator.call, map(task, trainings)))

    def errors(self, name: str, judge: Judge, order: str, size: int) -> Values:
        """In each fold, a model's loss over the mean loss without inputs, averaged over the targets."""
        losses = self._loss(name, judge, [self.order(order, fold)[:size] for fold in range(len(self.held))])
        without = self._loss(name, judge, [()] * len(self.held))
        null = without.mean(axis=0)
        if len(null) > 1:  # a target that cannot be predicted must not count against a flexible model
            losses = np.where(losses.mean(axis=0) > null, without, losses)
        return np.divide(losses, null, np.ones_like(losses), where=null > 0).mean(axis=1)

    def _loss(self, name: str, judge: Judge, subsets: list[Subset]) -> Values:
        """Folds by targets. Orders often begin with the same features, which are then fitted once."""
        keys = [(name, fold, tuple(sorted(subset))) for fold, subset in enumerate(subsets)]

        def computed(new: list[tuple[str, int, Subset]]) -> list[Values]:
            tasks = (
                self.held[fold].task(judge, tuple(j for feature in subset for j in self.data.groups[feature]))
                for _, fold, subset in new
            )
            return list(self.runtime.map(operator.call, tasks))

        if new := [key for key in keys if key not in self._losses]:
            self._losses.update(
                zip(new, map(np.asarray, self.runtime.remember("losses", computed)(new)), strict=True)
            )
        return np.stack([self._losses[key] for key in keys])


def _strata(data: Data) -> Values:
    return data.y.event if isinstance(data.y, stopping.Survival) else data.y.values


def _sample(data: Data, rows: stopping.Rows, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` rows, or more where those would hold too few of a rare class or event."""
    if not isinstance(data.outcomes[0], stopping.Number):
        rarest = np.unique(_strata(data), return_counts=True)[1].min()
        size = max(size, int(len(data) * min(FEWEST_RARE / rarest, 1)))
    return rows.subsample(len(data), min(size, len(data)), rng)


def _for_folds(rows: stopping.Rows, data: Data) -> tuple[stopping.Rows, str]:
    """Rows that merely look like a series are often batches, and the last batch is no future to foretell."""
    past = "Each fold was predicted from earlier rows only."
    if isinstance(rows, stopping.Grouped):
        return (
            rows,
            f"The folds hold whole groups. {past * isinstance(rows.between, stopping.Series)}".strip(),
        )
    if not isinstance(rows, stopping.Series):
        return rows, ""
    if data.declared_series or rows.clock is not None:
        return rows, past
    manner = 'The folds hold whole stretches of rows. To predict from earlier rows only, set rows="series".'
    return stopping.stretches(rows, len(data)), manner
