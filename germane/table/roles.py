"""The columns that are not features: the targets, the event, the weights and the group labels."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

import stopping
from germane.arguments import Name
from germane.notes import Note
from germane.table import target
from germane.table.cells import Column, interpret
from germane.table.data import Indices, Values
from germane.table.inputs import Table
from germane.table.options import ROW_KINDS, TableOptions
from germane.table.screening import check_magnitude
from germane.wording import listed

Mask = NDArray[np.bool_]


@frozen(eq=False)
class Roles:
    """One value of each for every row, with NaN for gaps.

    Attributes:
        taken: The columns of the table that have a role, and so are no features.
        source_rows: For each row, its position in the user's table.
    """

    targets: dict[Name, Column]
    event: Values | None
    weights: Values | None
    labels: Values | None
    source_rows: Indices
    taken: frozenset[int]
    notes: tuple[Note, ...]

    def __len__(self) -> int:
        return len(self.source_rows)

    def take(self, rows: Mask) -> "Roles":
        targets = {name: column._replace(values=column.values[rows]) for name, column in self.targets.items()}
        own = {"event": self.event, "weights": self.weights, "labels": self.labels}
        taken = {role: values[rows] for role, values in own.items() if values is not None}
        return evolve(self, targets=targets, source_rows=self.source_rows[rows], **taken)  # type: ignore[arg-type]

    def incomplete_rows(self) -> Iterator[tuple[Mask, str]]:
        """Each kind of row that lacks part of its outcome, with the words for it."""
        for name, column in self.targets.items():
            yield np.isnan(column.values), f"without a value of {name!r}"
        if self.event is not None:
            yield np.isnan(self.event), "without a value of the event"

    def check(self) -> None:
        """Refuse the gaps that remain once the unusable rows are gone."""
        if self.labels is not None and (unlabelled := np.isnan(self.labels)).any():
            raise ValueError(f"Data row {self.source_rows[unlabelled.argmax()] + 1} has no group label.")
        if self.weights is not None and (wrong := ~(self.weights > 0)).any():
            row, weight = self.source_rows[wrong.argmax()] + 1, self.weights[wrong.argmax()]
            what = "no weight" if np.isnan(weight) else f"a negative weight, {weight:g}"
            raise ValueError(f"Data row {row} has {what}: give it one of 0 or more, where 0 leaves it out.")

    def outcome(self) -> tuple[stopping.Outcome, tuple[target.Target, ...]]:
        """The targets as one outcome, and how each was read."""
        read = [target.outcome_of(name, column, self.event) for name, column in self.targets.items()]
        outcomes, targets = zip(*read, strict=True)
        return (stopping.Several(outcomes) if outcomes[1:] else outcomes[0]), targets

    def relative_weights(self) -> Values | None:
        """The weights with a mean of 1, or None if they are all equal."""
        if self.weights is None or np.ptp(self.weights) == 0:
            return None
        shares = self.weights / self.weights.max()
        return shares / shares.mean()


def roles_of(table: Table, y: object, options: TableOptions) -> Roles:
    """Read the columns that have a role, whether they are named or passed beside the table."""
    reader, event = _Reader(table, options), options.event
    if survival := target.split_survival(y):
        if event is not None:
            raise ValueError("y holds the events already, so leave event out.")
        y, event = survival
    targets = reader.targets(y)
    if event is not None and len(targets) > 1:
        raise ValueError(f"An event goes with one time, but there are {len(targets)} targets.")
    events = None if event is None else reader.events(event)
    weights = None if options.weights is None else reader.weights(options.weights)
    labels = None if options.row_kind else reader.labels(options.rows)
    rows = np.arange(table.length)
    return Roles(targets, events, weights, labels, rows, frozenset(reader.taken), tuple(reader.notes))


class _Reader:
    def __init__(self, table: Table, options: TableOptions) -> None:
        self._table, self._options = table, options
        self.taken: set[int] = set()
        self.notes: list[Note] = []

    def targets(self, y: object) -> dict[Name, Column]:
        table, coded = self._table, set(self._table.locate_all(self._options.categorical))
        if (names := target.names_of_targets(y, table)) is None:
            columns = {
                name: self._read(name, cells) for name, cells in target.given_targets(y, table).items()
            }
        else:
            columns = {
                table.names[j]: self._read(table.names[j], table.columns[j], categorical=j in coded)
                for j in table.locate_all(names)
            }
            self.taken.update(table.locate_all(names))
        for name, column in columns.items():
            check_magnitude(name, column.values)
            self.notes += [Note("spelling", text, (name,)) for text in column.notes]
        return columns

    def events(self, event: object) -> Values:
        name = _name(event, "event")
        values = target.events(name, self._read(name, self._cells(event, "event")))
        self._leave_out_source(event, values, "the event was")
        return values

    def weights(self, weights: object) -> Values:
        name = _name(weights, "weights")
        column = self._read(name, self._cells(weights, "weights"))
        values = target.yes_or_no(column) if column.kind == "category" else np.asarray(column.values, float)
        if values is None or column.kind == "time":
            what = f"labels such as {column.levels[0]!r}" if column.levels else "times"
            raise ValueError(f"Weights must be numbers, but {name!r} holds {what}.")
        check_magnitude(name, values)
        if not (values != 0).any():
            raise ValueError("Every weight is zero, so no row is left.")
        self._leave_out_source(weights, values, "the weights were")
        return values

    def labels(self, rows: object) -> Values:
        if isinstance(rows, str) and rows not in self._table:
            raise ValueError(f"rows must be {listed(ROW_KINDS)}, group labels or a column, not {rows!r}.")
        return self._read("rows", self._cells(rows, "rows"), categorical=True).values

    def _read(self, name: Name, cells: object, *, categorical: bool = False) -> Column:
        na = self._options.na
        column = interpret(name, cells, categorical=categorical, na=na)
        values = np.array(column.values, float)
        if column.kind == "number":
            self.notes += evolve(na, detect=False).blank([(values[:, None], [0], [name])])
        return column._replace(values=values)

    def _cells(self, column: object, role: str) -> object:
        """A column of the table by name, which is then no feature, or one passed beside it."""
        if not self._table.is_name(column):
            return self._table.beside(column, role)
        position = self._table.locate(column)
        if position in self.taken and role == "event":
            raise ValueError(f"Column {column!r} cannot be both the time and the event.")
        self.taken.add(position)
        return self._table.columns[position]

    def _leave_out_source(self, given: object, values: Values, what: str) -> None:
        """A series such as `table.status == 2` keeps the name of its column, which would give it away."""
        name = getattr(given, "name", None)
        if not isinstance(name, str) or name not in self._table.names:
            return
        position = self._table.locate(name)
        spoken_for = position in {*self.taken, *self._table.locate_all(self._options.keep)}
        if not spoken_for and _determines(self._table.columns[position], values):
            self.taken.add(position)
            self.notes.append(Note("role", f"Left out {name!r}, from which {what} made.", (name,)))


def _determines(cells: object, values: Values) -> bool:
    """Whether rows with equal cells have equal values."""
    import pandas as pd

    return bool(pd.Series(values).groupby(pd.factorize(cells)[0]).nunique().max() <= 1)


def _name(column: object, role: str) -> str:
    return column if isinstance(column, str) else str(getattr(column, "name", None) or role)
