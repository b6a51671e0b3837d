"""The data on which a rule tries shuffled and resampled features."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import Any

import numpy as np
from attrs import evolve, field, frozen, validators
from numpy.typing import ArrayLike, NDArray

from stopping.arrays import Indices
from stopping.checks import whole
from stopping.dependence.rows import Independent, Rows

Subset = tuple[int, ...]
Floats = NDArray[np.float64]
Bind = Callable[..., Callable[[Subset, Sequence[Subset]], Any]]


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _table(values: ArrayLike) -> Floats:
    table = _floats(values)
    if table.ndim != 2:
        raise ValueError(f"X must be rows by columns, not of shape {table.shape}.")
    return table


def _columns(columns: ArrayLike) -> Subset:
    return tuple(map(int, np.atleast_1d(np.asarray(columns)).tolist()))


def _groups(groups: Iterable[ArrayLike] | None) -> tuple[Subset, ...]:
    return () if groups is None else tuple(map(_columns, groups))


def _rows(rows: Rows) -> Rows:
    if not isinstance(rows, Rows):
        raise TypeError(f"rows must be a value such as Independent() or Series(), not {rows!r}.")
    return rows


def _seed(seed: float) -> int:
    return whole(seed, "seed")


@frozen(eq=False)
class Trial:
    """A table, and the way to score it.

    Attributes:
        bind: `bind(X, y, groups=, categorical=)` gives a score, as `partial(relevance.scorer, criterion)`.
        X: Rows by columns.
        y: The target.
        groups: For each feature, its columns, which are shuffled together. By default, one each.
        categorical: The columns that hold level codes.
        rows: How the rows may be shuffled and drawn.
        seed: With the features in question, it decides every draw; the order of calls does not.
    """

    bind: Bind = field(validator=validators.is_callable())
    X: Floats = field(converter=_table)
    y: Floats = field(converter=_floats)
    groups: tuple[Subset, ...] = field(default=None, converter=_groups, kw_only=True)
    categorical: Subset = field(default=(), converter=_columns, kw_only=True)
    rows: Rows = field(default=Independent(), converter=_rows, kw_only=True)
    seed: int = field(default=0, converter=_seed, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.y.shape[:1] != self.X.shape[:1]:
            raise ValueError(f"X has {len(self.X)} rows, but y has shape {self.y.shape}.")
        if not self.groups:
            object.__setattr__(self, "groups", tuple((column,) for column in range(self.X.shape[1])))

    def rng(self, base: Subset, feature: int) -> np.random.Generator:
        """The source of the draws for one feature on one base."""
        return np.random.default_rng([self.seed, feature, len(base), *sorted(base)])

    def subsample(self, share: float, rng: np.random.Generator) -> "Trial":
        """The same trial on a share of the rows, drawn without replacement."""
        rows = self.rows.subsample(len(self.y), round(share * len(self.y)), rng)
        return evolve(self, X=self.X[rows], y=self.y[rows], rows=self.rows.take(rows))

    def only(self, features: Sequence[int]) -> "Trial":
        """The same trial on some of the features, numbered afresh."""
        return evolve(self, X=self.X[:, self._spanned(features)], **self._layout(features))

    def permuted(self, rng: np.random.Generator) -> "Trial":
        """The same trial with y in another order."""
        return evolve(self, y=self.y[next(self.rows.permutations(len(self.y), rng))])

    def alone(self) -> Floats:
        """The score of each feature by itself."""
        score = self.bind(self.X, self.y, groups=self.groups, categorical=self.categorical)
        return _floats(score((), [(feature,) for feature in range(len(self.groups))]))

    def scores(self, base: Subset, features: Subset, orders: Sequence[Indices]) -> Floats:
        """The score of `base` with each feature in each order of its rows: orders by features.

        They are one batch on one base, which is what a built-in criterion is fast at.
        """
        fixed, moved = self.X[:, self._spanned(base)], self.X[:, self._spanned(features)]
        sources = base + features * len(orders)
        table = np.hstack([fixed, *(moved[order] for order in orders)])
        score = self.bind(table, self.y, **self._layout(sources))
        additions = [(index,) for index in range(len(base), len(sources))]
        return _floats(score(tuple(range(len(base))), additions)).reshape(len(orders), len(features))

    def _layout(self, features: Sequence[int]) -> dict[str, Any]:
        """The groups and categorical columns of a table that holds these features side by side."""
        places, coded = count(), set(self.categorical)
        return {
            "groups": tuple(tuple(islice(places, len(self.groups[feature]))) for feature in features),
            "categorical": tuple(i for i, column in enumerate(self._spanned(features)) if column in coded),
        }

    def _spanned(self, features: Sequence[int]) -> list[int]:
        return [column for feature in features for column in self.groups[feature]]
