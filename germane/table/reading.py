"""The one way from a user's table to the arrays of the core."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import define, field
from numpy.typing import NDArray

from germane.default import settle_rows
from germane.gaps import fill
from germane.problem import Name, Problem
from germane.table import screening
from germane.table.cells import Kind, Values, interpret, interpret_target
from germane.table.features import Features, features_of
from germane.table.inputs import Table, as_table
from germane.wording import counted, listed
from stopping.checks import whole
from stopping.rows import Rows, by_first_appearance

MIN_ROWS = 10
MAX_VALUE = 1e150  # sums of squares must stay finite
ROW_KINDS = ("auto", "independent", "series")
MISSING = ("fill", "drop", "refuse")
_ROW_NAMES = ("", "Unnamed: 0")  # the heading that R and pandas leave above their row names


def read(X: Any, y: Any, *, rows: Any = "auto", **options: Any) -> tuple[Problem, Rows]:
    """`prepare` a table, then leave out its copied rows and settle how the others relate."""
    return settle_rows(prepare(X, y, rows=rows, **options), rows if is_row_kind(rows) else "auto")


def prepare(
    X: Any,
    y: Any,
    *,
    categorical: Any = (),
    groups: Any = None,
    exclude: Any = (),
    keep: Any = (),
    rows: Any = "auto",
    missing: str = "fill",
    seed: int = 0,
) -> Problem:
    """Turn a table and a target into finite arrays. The arguments are those of `germane.select`.

    Constants, identifiers and exact copies are left out, with a note. Repeated rows stay.
    """
    if not (isinstance(missing, str) and missing in MISSING):
        raise ValueError(f"missing must be one of {listed(MISSING)}, not {missing!r}.")
    table = as_table(X)
    draft = _Draft(table, set(table.locate_all(exclude)), table.locate_all(keep))
    draft.read_target(y)
    draft.read_labels(rows)
    draft.read_columns(set(table.locate_all(categorical)), groups)
    draft.drop_rows(np.isnan(draft.y), f"without a value of {draft.target!r}")
    draft.leave_out_useless()
    if missing != "fill":
        draft.remove_gaps(refuse=missing == "refuse")
    draft.leave_out_copies()
    return draft.finish(whole(seed, "seed"))


def is_row_kind(rows: Any) -> bool:
    """Whether `rows` says how rows depend on each other, rather than giving their groups."""
    return isinstance(rows, str) and rows in ROW_KINDS


@define
class _Draft:
    """A problem in the making. Columns stay at their positions in the table until `finish`."""

    table: Table
    set_aside: set[int]
    keep: tuple[int, ...]
    target: str = "y"
    y: Values = field(init=False)
    X: Values = field(init=False)
    labels: Values | None = None
    source_rows: NDArray[np.intp] = field(init=False)
    kinds: dict[int, Kind] = field(factory=dict)
    features: Features = field(factory=dict)
    twins: dict[Name, tuple[Name, ...]] = field(factory=dict)
    constants: list[Name] = field(factory=list)
    notes: list[str] = field(factory=list)

    def read_target(self, y: Any) -> None:
        name = y if isinstance(y, str) else getattr(y, "name", None)
        self.target = "y" if name is None or name == "" else str(name)
        self.y = interpret_target(self.target, self._own_or_given(y, "y"))
        self.source_rows = np.arange(len(self.y))
        _check_magnitude(self.target, self.y)

    def read_labels(self, rows: Any) -> None:
        if isinstance(rows, str) and rows not in self.table.names and rows not in ROW_KINDS:
            raise ValueError(f"rows must be {listed(ROW_KINDS)}, group labels or a column, not {rows!r}.")
        if not is_row_kind(rows):
            self.labels = interpret("rows", self._own_or_given(rows, "rows"), categorical=True).values
            if (unlabelled := np.isnan(self.labels) & ~np.isnan(self.y)).any():
                raise ValueError(f"Data row {unlabelled.argmax() + 1} has no group label.")

    def _own_or_given(self, column: Any, role: str) -> Any:
        """A column of the table by name, which is then no feature, or one passed beside it."""
        if not isinstance(column, str):
            return self.table.beside(column, role)
        position = self.table.locate(column)
        self.set_aside.add(position)
        return self.table.columns[position]

    def read_columns(self, categorical: set[int], groups: Any) -> None:
        names = self.table.names
        if names[0] in _ROW_NAMES and 0 not in self.keep:
            self.set_aside.add(0)
            self.notes.append("Left out the first column, which has no name, as row names.")
        if clash := self.set_aside.intersection(self.keep):
            raise ValueError(
                f"Column {names[min(clash)]!r} cannot be kept: it is excluded, or not a feature."
            )
        self.features = features_of(self.table, groups, self.set_aside)
        self.X = np.zeros((self.table.length, len(names)), order="F")
        for j in self._columns():
            column = interpret(names[j], self.table.columns[j], categorical=j in categorical)
            self.X[:, j], self.kinds[j] = column.values, column.kind
            if column.lookalikes and not screening.is_identifier(column.values):
                self.notes.append(f"In {names[j]!r}, these count as two levels: {listed(column.lookalikes)}.")
        for j in np.flatnonzero(np.maximum(*np.abs(_ranges(self.X))) > MAX_VALUE).tolist():
            _check_magnitude(names[j], self.X[:, j])

    def _columns(self) -> list[int]:
        return [column for columns in self.features.values() for column in columns]

    def drop_rows(self, unwanted: NDArray[np.bool_], which: str) -> None:
        if unwanted.any():
            self.notes.append(f"Left out {counted(int(unwanted.sum()), 'row')} {which}.")
            self.X = np.compress(~unwanted, self.X.T, axis=1).T
            self.y, self.source_rows = self.y[~unwanted], self.source_rows[~unwanted]
            self.labels = None if self.labels is None else self.labels[~unwanted]
        if len(self.y) < MIN_ROWS:
            after = f" after leaving out those {which}" if unwanted.any() else ""
            raise ValueError(f"At least {MIN_ROWS} rows are needed; there are {len(self.y)} samples{after}.")
        if self.y.min() == self.y.max():
            raise ValueError(f"The target {self.target!r} is constant, so no column can tell anything of it.")

    def leave_out_useless(self) -> None:
        low, high = _ranges(self.X)
        empty = set(np.flatnonzero(low > high).tolist())
        if clash := empty.intersection(self.keep):
            raise ValueError(f"Column {self.table.names[min(clash)]!r} cannot be kept: it is empty.")
        self._leave_out(empty, "as empty")
        self.constants += self._leave_out(set(np.flatnonzero(low >= high).tolist()), "as constant")
        identifiers = {j for j in self._of_kind("category") if screening.is_identifier(self.X[:, j])}
        self._leave_out(identifiers, "as an identifier (nearly every row has its own value)")
        self.X[:, list(empty)] = 0  # one may remain, as a member of a group

    def _leave_out(self, columns: set[int], why: str) -> list[Name]:
        """Drop the features that have no column but these, and name them."""
        columns = columns.difference(self.keep)
        names = [name for name, own in self.features.items() if columns.issuperset(own)] if columns else []
        for name in names:
            del self.features[name]
        if names:
            self.notes.append(f"Left out {why}: {listed(names, most=10)}.")
        return names

    def _of_kind(self, kind: Kind) -> list[int]:
        return [j for j in self._columns() if self.kinds[j] == kind]

    def remove_gaps(self, *, refuse: bool) -> None:
        columns = self._columns()
        gaps = np.isnan(self.X)[:, columns]
        if refuse and gaps.any():
            row, column = np.unravel_index(gaps.argmax(), gaps.shape)
            raise ValueError(
                f"Column {self.table.names[columns[column]]!r} has no value in data row "
                f"{self.source_rows[row] + 1}, and missing is set to 'refuse'."
            )
        self.drop_rows(gaps.sum(axis=1) > 0, "with a missing cell")
        self.leave_out_useless()

    def leave_out_copies(self) -> None:
        for j in self._of_kind("category"):
            seen = ~np.isnan(self.X[:, j])
            self.X[seen, j] = by_first_appearance(self.X[seen, j])
        alone = {own[0]: name for name, own in self.features.items() if len(own) == 1}
        kept_first = sorted(alone, key=lambda j: j not in self.keep)
        pairs = []
        for is_category in (False, True):
            alike = (j for j in kept_first if (self.kinds[j] == "category") == is_category)
            found = screening.copies(self.X, alike).items()
            pairs += [(alone[copy], alone[first]) for copy, first in found if copy not in self.keep]
        for copy, first in pairs:
            del self.features[copy]
            self.twins[first] = (*self.twins.get(first, ()), copy)
        self.notes += [f"Left out {copy!r}, an exact copy of {first!r}." for copy, first in pairs[:10]]
        if pairs[10:]:
            self.notes.append(f"Left out as exact copies too: {listed([copy for copy, _ in pairs[10:]])}.")

    def finish(self, seed: int) -> Problem:
        columns = self._columns()
        X = self.X if columns == list(range(self.X.shape[1])) else self.X.T[columns].T
        names = [self.table.names[j] for j in columns]
        places = iter(range(len(columns)))
        groups = tuple(tuple(next(places) for _ in own) for own in self.features.values())
        gaps = np.isnan(X)
        fill(X, gaps, groups, seed)
        return Problem(
            X=X,
            y=self.y,
            groups=groups,
            categorical=tuple(i for i, j in enumerate(columns) if self.kinds[j] == "category"),
            names=tuple(self.features),
            positions=tuple(self.features.values()),
            target=self.target,
            gaps=gaps if gaps.any() else None,
            labels=None if self.labels is None else by_first_appearance(self.labels),
            notes=(*self.notes, *self._remarks(names, X, gaps)),
            header=self.table.names,
            twins=self.twins,
            constants=tuple(self.constants),
            keep=self._kept_features(),
            source_rows=self.source_rows,
        )

    def _kept_features(self) -> tuple[int, ...]:
        if not self.keep:
            return ()
        feature_of = {j: feature for feature, own in enumerate(self.features.values()) for j in own}
        return tuple(dict.fromkeys(feature_of[j] for j in self.keep))

    def _remarks(self, names: list[Name], X: Values, gaps: NDArray[np.bool_]) -> Iterator[str]:
        kinds: dict[Kind, str] = {"category": "categories", "time": "time values"}
        for kind, plural in kinds.items():
            if columns := self._of_kind(kind):
                yield f"Read as {plural}: {listed([self.table.names[j] for j in columns])}."
        if gapped := [names[j] for j in np.flatnonzero(gaps.any(axis=0))]:
            cells = counted(int(gaps.sum()), "missing cell")
            yield f"Filled {cells} with random draws from the same column: {listed(gapped)}."
        if suspects := [names[j] for j in screening.disguises(X, self.y)]:
            yield f"{listed(suspects)} may be the target in disguise: the rows rank exactly as by the target."


def _ranges(X: Values) -> tuple[Values, Values]:
    """The least and greatest value of each column; for one without values, MAX_VALUE and its negative."""
    return np.fmin.reduce(X, axis=0, initial=MAX_VALUE), np.fmax.reduce(X, axis=0, initial=-MAX_VALUE)


def _check_magnitude(name: Name, values: Values) -> None:
    if (huge := np.abs(values) > MAX_VALUE).any():
        raise ValueError(
            f"Column {name!r} has {values[huge.argmax()]:g} in data row {huge.argmax() + 1}: "
            f"values must be finite, and at most {MAX_VALUE:g} in size."
        )
