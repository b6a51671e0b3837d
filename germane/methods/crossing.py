"""A cross-validation in which the features are put in order again within each fold."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import field, frozen

import stopping
from germane.methods.orders import ORDERS, ordered
from germane.models.errors import Errors
from germane.models.judges import Held, Judge
from germane.notes import Note
from germane.run import Runtime
from germane.table.data import Data, Subset, Values

MOST_ROWS = 20_000  # they measure an error to about the difference that counts as negligible
MOST_ORDERING_ROWS = 5000  # of a fold; what they cannot rank is too weak to count
FEWEST_TRAINING_ROWS = 3
FEWEST_RARE = 300  # rows of the rarest class, or events, for whose sake a sample is enlarged
ALL_ROWS = -1  # in place of a fold


@frozen(eq=False)
class Crossing:
    """One dealing of rows into folds. Orders and predictions are made side by side, and checkpointed."""

    data: Data
    rows: stopping.Rows
    held: list[Held]
    notes: tuple[Note, ...]
    runtime: Runtime
    seed: int
    dealing: int
    _orders: dict[tuple[str, int], Subset] = field(factory=dict)
    _predictions: dict[tuple[str, int, Subset], Values] = field(factory=dict)

    @classmethod
    def of(
        cls, data: Data, rows: stopping.Rows, count: int, runtime: Runtime, seed: int, dealing: int = 0
    ) -> "Crossing":
        rng, notes = np.random.default_rng([seed, 5, dealing]), []
        if len(data) > MOST_ROWS:
            drawn = _sample(data, rows, MOST_ROWS, rng)
            notes.append(Note("sample", f"The sizes were compared on {len(drawn):,} of {len(data):,} rows."))
            data, rows = data.take(drawn), rows.take(drawn)
        ties, manner = _for_folds(rows, data)
        folds = stopping.folds(ties, len(data), min(count, len(data)), rng, strata=_strata(data))
        if min(len(fold.train) for fold in folds) < FEWEST_TRAINING_ROWS:
            raise ValueError("The groups leave a fold too few rows to learn from.")
        notes += [Note("split", manner)] if manner else []
        return cls(data, rows, [Held.of(data, fold) for fold in folds], tuple(notes), runtime, seed, dealing)

    @property
    def tests(self) -> frozenset[bytes]:
        """The rows that each fold holds out. A series, or a few groups, can be dealt in one way only."""
        return frozenset(each.fold.test.tobytes() for each in self.held)

    @property
    def held_out(self) -> float:
        """The number of held-out rows; with weights, Kish's (Σ w)² / Σ w²."""
        rows = np.concatenate([each.fold.test for each in self.held])
        weights = np.ones(len(rows)) if self.data.weights is None else self.data.weights[rows]
        return float(weights.sum() ** 2 / (weights @ weights))

    def order(self, order: str, fold: int = ALL_ROWS) -> Subset:
        """The features in one of the `ORDERS`, from the training rows of a fold."""
        if (order, fold) not in self._orders:
            self.runtime.progress.say("Putting the features in order")
            folds = [fold] if fold == ALL_ROWS else list(range(len(self.held)))
            names = next(names for names in ORDERS if order in names)

            def computed(*_: object) -> list[list[Subset]]:
                return list(self.runtime.map(operator.call, (self._ordering(names, each) for each in folds)))

            found = self.runtime.remember("orders", computed)(self.dealing, names, folds)
            for each, orders in zip(folds, found, strict=True):
                for name, features in zip(names, np.asarray(orders).tolist(), strict=True):
                    self._orders[name, each] = tuple(features)
        return self._orders[order, fold]

    def _ordering(self, names: tuple[str, ...], fold: int) -> Callable[[], list[Subset]]:
        chosen = np.arange(len(self.data)) if fold == ALL_ROWS else self.held[fold].fold.train
        data, rows = self.data.take(chosen), self.rows.take(chosen)
        if len(data) > MOST_ORDERING_ROWS:
            drawn = _sample(data, rows, MOST_ORDERING_ROWS, np.random.default_rng([self.seed, 6]))
            data, rows = data.take(drawn), rows.take(drawn)
        return partial(ordered, names, data, rows, self.seed)

    def errors(self, name: str, judge: Judge, order: str, size: int) -> Errors:
        """Those of a model on the first `size` features of each fold's order."""
        folds = range(len(self.held))
        predicted = self._predicted(name, judge, [self.order(order, fold)[:size] for fold in folds])
        without = self._predicted(name, judge, [()] * len(folds))
        return Errors.of(predicted, without, [each.tests for each in self.held])

    def _predicted(self, name: str, judge: Judge, subsets: list[Subset]) -> list[Values]:
        """For each fold. Orders often begin with the same features, which are then fitted once."""
        keys = [(name, fold, tuple(sorted(subset))) for fold, subset in enumerate(subsets)]

        def computed(_: int, new: list[tuple[str, int, Subset]]) -> list[Values]:
            tasks = (
                self.held[fold].task(judge, tuple(j for feature in subset for j in self.data.groups[feature]))
                for _, fold, subset in new
            )
            return list(self.runtime.map(operator.call, tasks))

        if new := [key for key in keys if key not in self._predictions]:
            found = self.runtime.remember("predictions", computed)(self.dealing, new)
            self._predictions.update(zip(new, map(np.asarray, found), strict=True))
        return [self._predictions[key] for key in keys]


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
    grouped = isinstance(rows, stopping.Grouped)
    series = rows.between if isinstance(rows, stopping.Grouped) else rows
    whole = "The folds hold whole groups." * grouped
    if not isinstance(series, stopping.Series):
        return rows, whole
    if data.declared_series or series.clock is not None:
        return rows, f"{whole} Each fold was predicted from earlier rows only.".strip()
    if isinstance(rows, stopping.Grouped):
        stretches = stopping.stretches(series, int(rows.labels.max()) + 1)
        return stopping.Grouped(stretches.labels[rows.labels]), "The folds hold whole stretches of groups."
    manner = 'The folds hold whole stretches of rows. To predict from earlier rows only, set rows="series".'
    return stopping.stretches(series, len(data)), manner
