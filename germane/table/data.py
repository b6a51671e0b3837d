"""A table as arrays, and what they stand for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from germane.arguments import Name
from germane.notes import Note
from germane.table.target import Target
from stopping import Outcome, Several, Survival, by_first_appearance

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Values = NDArray[np.float64]
Indices = NDArray[np.intp]
Subset = tuple[int, ...]


class Layout(TypedDict):
    """The keywords by which the core packages learn what the columns of X are."""

    groups: tuple[Subset, ...]
    categorical: Subset


@frozen(eq=False)
class Meaning:
    """What the numbers in a column of `X` stand for.

    Attributes:
        kind: "category", "instant", "duration" or "time of day".
        labels: Of a category, the labels in their own order: that of a factor, or else of appearance.
        places: For each level code, its place in `labels`.
        ordered: Whether that order was declared.
    """

    kind: str
    labels: tuple[str, ...] = ()
    places: Indices = field(factory=lambda: np.empty(0, np.intp))
    ordered: bool = False

    def recoded(self, codes: Values) -> "Meaning":
        """Apply `recode` to a category's codes, and follow it."""
        return evolve(self, places=self.places[recode(codes)])


@frozen(eq=False)
class Whole:
    """A table too large for memory, of which some `Data` is a sample.

    Attributes:
        rows: How many rows the test uses.
        gaps: How many of them have a gap, in each column of `X`.
        blocks: Those rows, as sources for the default test.
        checksum: Of their cells.
    """

    rows: int
    gaps: Indices
    blocks: Sequence[Any]
    checksum: int


@frozen(eq=False, kw_only=True)
class Data:
    """What every method and workflow works on. A feature is an index into `groups`, `names` and `positions`.

    Attributes:
        X: Rows by columns, with NaN for gaps. A categorical column holds level codes from 0.
        sparse: Further columns of numbers, numbered on from those of `X`; each is one of the last features.
            None unless the reader of the table asked for them.
        y: What is to be explained. It has no gaps.
        targets: The name of each target in `y`, and how it was read.
        groups: For each feature, its columns in `X`.
        categorical: The columns of `X` that hold level codes.
        times: The columns of `X` that hold instants, in seconds since 1970.
        names: For each feature, what the user calls it.
        positions: For each feature, its columns in the user's table.
        header: The names of all columns of the user's table.
        source_rows: For each row, its position in the user's table.
        weights: For each row, its sampling weight; these are positive, with a mean of 1. None if equal.
        coordinates: The columns of `X` that were declared to place a row on a map.
        labels: For each row, a code from 0 for its group (well, patient), or None.
        declared_series: Whether the user said that the rows are a series.
        notes: What was left out or reinterpreted.
        twins: For the name of a feature, the exact copies of it that were left out.
        constants: The names of the features that were left out as constant.
        left_out: For each column or group that is no feature and has no role, why, in a word or two.
        meanings: For each column of `X` that holds no plain numbers, what it does hold.
        keep: The features that the user wants in the selection.
        whole: The table that these rows are a sample of, if they are.
    """

    X: Values
    sparse: "csc_array | None" = None
    y: Outcome
    targets: tuple[Target, ...]
    groups: tuple[Subset, ...]
    categorical: Subset
    times: Subset
    names: tuple[Name, ...]
    positions: tuple[Subset, ...]
    header: tuple[Name, ...]
    source_rows: Indices
    weights: Values | None = None
    coordinates: Subset = ()
    labels: Indices | None = None
    declared_series: bool = False
    notes: tuple[Note, ...] = ()
    twins: Mapping[Name, tuple[Name, ...]] = field(factory=dict)
    constants: tuple[Name, ...] = ()
    left_out: Mapping[Name, str] = field(factory=dict)
    meanings: Mapping[int, Meaning] = field(factory=dict)
    keep: Subset = ()
    whole: Whole | None = None

    def __len__(self) -> int:
        return len(self.X)

    @property
    def n_rows(self) -> int:
        """The rows that a test sees, of which these may be a sample."""
        return self.whole.rows if self.whole else len(self)

    @property
    def target(self) -> str:
        """What the user calls `y`."""
        return ", ".join(str(target.name) for target in self.targets)

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """The outcome of each target."""
        return self.y.outcomes if isinstance(self.y, Several) else (self.y,)

    @property
    def target_varies(self) -> bool:
        """Whether there is anything to explain. On some of the rows, a rare class or event may be absent."""
        if isinstance(self.y, Survival):
            return bool(self.y.event.any() and (np.ptp(self.y.time) or not self.y.event.all()))
        return any(np.ptp(outcome.values) for outcome in self.outcomes)

    @property
    def layout(self) -> Layout:
        return Layout(groups=self.groups[: self._dense_features], categorical=self.categorical)

    @property
    def _dense_features(self) -> int:
        return len(self.groups) - (0 if self.sparse is None else self.sparse.shape[1])

    @property
    def sparse_arrays(self) -> tuple[NDArray[np.generic], ...]:
        """The arrays that hold the sparse columns, if there are any."""
        return () if self.sparse is None else (self.sparse.data, self.sparse.indices, self.sparse.indptr)

    @property
    def features(self) -> range:
        return range(len(self.names))

    @property
    def column_names(self) -> tuple[Name, ...]:
        """The user's name for each column of `X`."""
        return self.columns(range(self._dense_features))

    def cells(self, column: int) -> Values:
        """One column, be it in `X` or sparse."""
        if self.sparse is None or column < self.X.shape[1]:
            return self.X[:, column]
        return self.sparse[:, [column - self.X.shape[1]]].toarray()[:, 0]

    def columns(self, features: Iterable[int]) -> tuple[Name, ...]:
        """The names of the user's columns that make up these features."""
        return tuple(self.header[position] for feature in features for position in self.positions[feature])

    def named(self, features: Iterable[int]) -> tuple[Name, ...]:
        """The names of these features."""
        return tuple(self.names[feature] for feature in features)

    def noted(self, *notes: Note) -> "Data":
        """The same data, with further notes."""
        return evolve(self, notes=(*self.notes, *notes))

    def take(self, positions: ArrayLike) -> "Data":
        """The same features on the rows at these positions."""
        rows = np.asarray(positions)
        X = np.array(self.X[rows], order="F")
        meanings = {**self.meanings, **{j: self.meanings[j].recoded(X[:, j]) for j in self.categorical}}
        labels = None if self.labels is None else by_first_appearance(self.labels[rows])
        weights = None if self.weights is None else self.weights[rows] / self.weights[rows].mean()
        return evolve(
            self,
            X=X,
            sparse=None if self.sparse is None else self.sparse[rows].sorted_indices(),
            y=self.y.take(rows),
            meanings=meanings,
            labels=labels,
            weights=weights,
            source_rows=self.source_rows[rows],
        )

    def require_features(self) -> None:
        """Refuse a table that has nothing left to measure."""
        if not self.names:
            raise ValueError(f"No column is left to work with. {' '.join(note.text for note in self.notes)}")


def recode(levels: Values) -> Indices:
    """Number levels from 0 in order of appearance, in place, so that their spelling changes nothing.

    Returns the old code of each new one.
    """
    seen = ~np.isnan(levels)
    old = levels[seen]
    levels[seen] = new = by_first_appearance(old)
    places = np.empty(new.max(initial=-1) + 1, np.intp)
    places[new] = old
    return places
