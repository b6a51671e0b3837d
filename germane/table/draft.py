"""`Data` in the making."""

from collections.abc import Iterator

import numpy as np
from attrs import define, field
from numpy.typing import NDArray

from germane.arguments import Name
from germane.notes import Note
from germane.table import screening
from germane.table.cells import Kind, interpret
from germane.table.codes import Codes, Part
from germane.table.data import Data, Meaning
from germane.table.features import Features, features_of
from germane.table.inputs import Table
from germane.table.options import TableOptions
from germane.table.roles import Roles
from germane.table.screening import MAX_VALUE
from germane.table.store import Store, store_for
from germane.wording import counted, listed
from stopping import by_first_appearance

MIN_ROWS = 10
_ROW_NAMES = ("", "Unnamed: 0")  # the heading that R and pandas leave above their row names
_MOST_LISTED = 10


@define
class Draft:
    """What has been read so far. Columns are known by their positions in the table until `finish`."""

    table: Table
    roles: Roles
    store: Store = field(init=False)
    keep: tuple[int, ...] = ()
    coordinates: tuple[int, ...] = ()
    kinds: dict[int, Kind] = field(factory=dict)  # of the dense columns; the sparse ones hold numbers
    meanings: dict[int, Meaning] = field(factory=dict)
    left_out: dict[Name, str] = field(factory=dict)
    features: Features = field(factory=dict)
    twins: dict[Name, tuple[Name, ...]] = field(factory=dict)
    constants: list[Name] = field(factory=list)
    notes: list[Note] = field(factory=list)

    def _note(self, kind: str, text: str, *columns: Name) -> None:
        self.notes.append(Note(kind, text, columns))

    def choose_columns(self, options: TableOptions, *, sparse: bool) -> None:
        """Those that are features, and which of them stay sparse: none that an option names."""
        table, names = self.table, self.table.names
        set_aside = {*table.locate_all(options.exclude), *self.roles.taken}
        self.keep, self.coordinates = table.locate_all(options.keep), table.locate_all(options.coordinates)
        self.left_out |= {names[j]: "excluded" for j in sorted(set_aside - self.roles.taken)}
        if names[0] in _ROW_NAMES and 0 not in self.keep:
            set_aside.add(0)
            self.left_out[names[0]] = "row names"
            self._note("row_names", "Left out the first column, which has no name, as row names.", names[0])
        if clash := set_aside.intersection(self.keep):
            raise ValueError(
                f"Column {names[min(clash)]!r} cannot be kept: it is excluded, or not a feature."
            )
        self.features = features_of(table, options.groups, set_aside)
        named = {*self.keep, *self.coordinates, *table.locate_all(options.categorical)}
        named.update(j for own in self.features.values() if len(own) > 1 for j in own)
        self.store = store_for(table, self._columns(), named, options.na, takes_sparse=sparse)

    def read_columns(self, categorical: set[int], na: Codes) -> None:
        names, remarks = self.table.names, []
        for j in self.store.places:
            column = interpret(names[j], self.table.columns[j], categorical=j in categorical, na=na)
            self.store[j][:], self.kinds[j] = column.values, column.kind
            if column.kind != "number":
                places = np.arange(len(column.levels))
                self.meanings[j] = Meaning(
                    column.time_kind or "category", column.levels, places, column.ordered
                )
            if column.notes and not (column.kind == "category" and screening.is_identifier(column.values)):
                remarks += [Note("spelling", text, (names[j],)) for text in column.notes]
        self.notes += remarks[:_MOST_LISTED]
        if others := list(dict.fromkeys(note.columns[0] for note in remarks[_MOST_LISTED:])):
            self._note("spelling", f"There are such remarks on spelling for {listed(others)} too.", *others)
        low, high = self.store.ranges()
        for j in self._where((low < -MAX_VALUE) | (high > MAX_VALUE)):
            screening.check_magnitude(names[j], self.store[j])

    def _where(self, holds: NDArray[np.bool_]) -> list[int]:
        return np.array(self.store.columns, np.intp)[holds].tolist()

    def blank_codes(self, na: Codes) -> None:
        """Make gaps of codes such as -999, in the features and the targets."""
        targets = [(name, column) for name, column in self.roles.targets.items() if column.kind == "number"]
        parts: list[Part] = [(column.values[:, None], [0], [name]) for name, column in targets]
        places, names = self.store.places, [self.table.names[j] for j in self.store.places]
        self.notes += na.blank([(self.store.X, [places[j] for j in self._of_kind("number")], names), *parts])

    def check_coordinates(self) -> None:
        if len(self.coordinates) not in (0, 2, 3):
            raise ValueError(f"coordinates takes two or three columns, not {len(self.coordinates)}.")
        for j in self.coordinates:
            if self.kinds.get(j) != "number":
                why = "does not hold numbers" if j in self.kinds else "is excluded, or not a feature"
                raise ValueError(f"Column {self.table.names[j]!r} cannot be a coordinate: it {why}.")

    def _columns(self) -> list[int]:
        return [column for columns in self.features.values() for column in columns]

    def drop_rows(self, unwanted: NDArray[np.bool_], which: str, fewest: int = MIN_ROWS) -> None:
        if unwanted.any():
            self._note("rows_left_out", f"Left out {counted(int(unwanted.sum()), 'row')} {which}.")
            self.store.keep_rows(~unwanted)
            self.roles = self.roles.take(~unwanted)
        if len(self.roles) < fewest:
            after = f" after leaving out those {which}" if unwanted.any() else ""
            raise ValueError(
                f"At least {fewest} rows are needed; there are {len(self.roles)} samples{after}."
            )

    def leave_out_useless(self) -> None:
        low, high = self.store.ranges()
        empty = set(self._where(low > high))
        if clash := empty.intersection(self.keep):
            raise ValueError(f"Column {self.table.names[min(clash)]!r} cannot be kept: it is empty.")
        self._leave_out(empty, "empty", "as empty")
        self.constants += self._leave_out(set(self._where(low >= high)), "constant", "as constant")
        identifiers = {j for j in self._of_kind("category") if screening.is_identifier(self.store[j])}
        self._leave_out(identifiers, "identifier", "as an identifier (nearly every row has its own value)")
        for j in empty.intersection(self.store.places):  # one may remain, as a member of a group
            self.store[j][:] = 0

    def _leave_out(self, columns: set[int], kind: str, why: str) -> list[Name]:
        """Drop the features that have no column but these, and name them."""
        columns = columns.difference(self.keep)
        names = [name for name, own in self.features.items() if columns.issuperset(own)] if columns else []
        for name in names:
            del self.features[name]
            self.left_out[name] = kind
        if names:
            self._note(kind, f"Left out {why}: {listed(names, most=_MOST_LISTED)}.", *names)
        return names

    def _of_kind(self, kind: Kind) -> list[int]:
        return [j for j in self._columns() if self.kinds.get(j) == kind]

    def remove_gaps(self, *, refuse: bool) -> None:
        first = self.store.first_gaps(self._columns())
        if refuse and first.max() >= 0:
            row = (first >= 0).argmax()
            raise ValueError(
                f"Column {self.table.names[first[row]]!r} has no value in data row "
                f"{self.roles.source_rows[row] + 1}, and missing is set to 'refuse'."
            )
        self.drop_rows(first >= 0, "with a missing cell")
        self.leave_out_useless()

    def leave_out_copies(self) -> None:
        for j in self._of_kind("category"):
            self.meanings[j] = self.meanings[j].recoded(self.store[j])
        alone = {own[0]: name for name, own in self.features.items() if len(own) == 1}
        kept_first = sorted(alone, key=lambda j: j not in self.keep)
        pairs = []
        for is_category in (False, True):
            alike = [j for j in kept_first if (self.kinds.get(j) == "category") == is_category]
            found = self.store.copies(alike).items()
            pairs += [(alone[copy], alone[first]) for copy, first in found if copy not in self.keep]
        twins: dict[Name, list[Name]] = {}
        for copy, first in pairs:
            del self.features[copy]
            self.left_out[copy] = "copy"
            twins.setdefault(first, []).append(copy)
        self.twins = {first: tuple(copies) for first, copies in twins.items()}
        for copy, first in pairs[:_MOST_LISTED]:
            self._note("copy", f"Left out {copy!r}, an exact copy of {first!r}.", copy)
        if others := [copy for copy, _ in pairs[_MOST_LISTED:]]:
            self._note("copy", f"Left out as exact copies too: {listed(others)}.", *others)

    def finish(self) -> Data:
        self.store.keep_columns(set(self._columns()))
        X, columns = self.store.X, self.store.columns
        if columns != self._columns():  # the dense features come first
            place = {j: i for i, j in enumerate(columns)}
            self.features = dict(sorted(self.features.items(), key=lambda item: place[item[1][0]]))
        for cells in X.T:
            cells[np.isnan(cells)] = np.nan  # R's NA is a signalling NaN, at which arithmetic warns
        (y, targets), labels = self.roles.outcome(), self.roles.labels
        places = iter(range(len(columns)))
        meanings = {i: self.meanings[j] for i, j in enumerate(columns) if j in self.meanings}
        return Data(
            X=X,
            sparse=self.store.matrix,
            y=y,
            groups=tuple(tuple(next(places) for _ in own) for own in self.features.values()),
            categorical=tuple(i for i, j in enumerate(columns) if self.kinds.get(j) == "category"),
            times=tuple(i for i, meaning in meanings.items() if meaning.kind == "instant"),
            meanings=meanings,
            left_out=self.left_out,
            names=tuple(self.features),
            positions=tuple(self.features.values()),
            targets=targets,
            weights=self.roles.relative_weights(),
            coordinates=tuple(columns.index(j) for j in self.coordinates if j in columns),
            labels=None if labels is None else by_first_appearance(labels),
            notes=(
                *(note for target in targets for note in target.notes()),
                *self.notes,
                *self._remarks([self.table.names[j] for j in columns]),
            ),
            header=self.table.names,
            twins=self.twins,
            constants=tuple(self.constants),
            keep=self._kept_features(),
            source_rows=self.roles.source_rows,
        )

    def _kept_features(self) -> tuple[int, ...]:
        if not self.keep:
            return ()
        feature_of = {j: feature for feature, own in enumerate(self.features.values()) for j in own}
        return tuple(dict.fromkeys(feature_of[j] for j in self.keep))

    def _remarks(self, names: list[Name]) -> Iterator[Note]:
        kinds: dict[Kind, str] = {"category": "categories", "time": "time values"}
        for kind, plural in kinds.items():
            if columns := [self.table.names[j] for j in self._of_kind(kind)]:
                yield Note(kind, f"Read as {plural}: {listed(columns)}.", columns)
        X = self.store.X
        found = {j for target in self.roles.targets.values() for j in screening.disguises(X, target.values)}
        if alike := [names[j] for j in sorted(found)]:
            text = f"{listed(alike)} may be the target in disguise: the rows rank exactly as by the target."
            yield Note("disguise", text, alike)
