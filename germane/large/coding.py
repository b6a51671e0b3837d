"""The batches of a large table as numbers, each cell read as its like was read in the sample."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from attrs import evolve, frozen

import stopping
from germane.arguments import Name
from germane.table.cells import Column, Kind, interpret
from germane.table.codes import Codes
from germane.table.data import Data, Indices, Values
from germane.table.inputs import Table, as_table
from germane.table.options import TableOptions
from germane.table.roles import Roles, roles_of
from germane.table.screening import check_magnitude

NEW_LEVELS = 2**32  # the codes of levels that the sample lacks begin here
_EXAMPLES = 200  # cells of the sample that are read beside new ones, so that both get one format


@contextmanager
def numbered(positions: Sequence[int] | Indices) -> Iterator[None]:
    """Make an error about some rows name their places in the whole table."""
    try:
        yield
    except ValueError as error:
        row = re.compile(r"(?<=ata row )\d+")
        error.args = (row.sub(lambda found: str(positions[int(found[0]) - 1] + 1), str(error), count=1),)
        raise


@frozen(eq=False)
class _Reading:
    """How one column is read.

    Attributes:
        known: The distinct cells of the sample, unless they are plain numbers or times.
        values: What each of those was read as.
        codes: The numbers that were found to stand for a gap.
    """

    name: Name
    kind: Kind
    na: Codes
    known: pd.Index
    values: Values
    codes: Values

    @classmethod
    def of(cls, name: Name, cells: Any, column: Column, na: Codes, gaps: Values) -> "_Reading":
        """From the cells of the sample and their reading, before and after codes were made `gaps`."""
        plain = is_plain(cells, column.kind)
        first = pd.Series(cells[: 0 if plain else None]).reset_index(drop=True).dropna().drop_duplicates()
        known, values = pd.Index(first.to_numpy(object), dtype=object), np.asarray(column.values, float)
        known.get_indexer(known[:1])  # builds its table now, since threads would race to
        codes = np.unique(values[np.isnan(gaps) & ~np.isnan(values)])
        return cls(name, column.kind, na, known, values[first.index], codes)

    def __call__(self, cells: Any, positions: Indices) -> Values:
        if is_plain(cells, self.kind):
            values = np.array(interpret(self.name, cells).values, float)
        else:
            values = self._looked_up(cells, positions)
        if self.kind == "number" and (self.na.numbers or len(self.codes)):
            values[self.na.holds(values) | np.isin(values, self.codes)] = np.nan
        with numbered(positions):
            check_magnitude(self.name, values)
        return values

    def _looked_up(self, cells: Any, positions: Indices) -> Values:
        codes, distinct = pd.factorize(cells)
        distinct = np.asarray(distinct, object)
        places = self.known.get_indexer(pd.Index(distinct, dtype=object))
        values, new = np.append(self.values, np.nan)[places], places < 0
        if self.kind == "category":  # a code of its own for each new level, whichever batch it comes in
            values[new] = level_keys(distinct[new])
        elif new.any():
            first = np.unique(codes, return_index=True)[1][-len(distinct) :]
            values[new] = self._read(distinct[new], positions[first[new]])
        return np.append(values, np.nan)[codes]

    def _read(self, cells: Any, positions: Indices) -> Values:
        examples = self.known.to_numpy()[:: max(len(self.known) // _EXAMPLES, 1)]
        with numbered(np.r_[np.full(len(examples), positions[0]), positions]):
            column = interpret(self.name, np.concatenate([examples, cells]), na=self.na)
        if column.kind != self.kind:
            raise ValueError(
                f"Column {self.name!r} holds {self.kind}s, but other things from about data row "
                f"{positions[0] + 1}: correct those cells, exclude the column, or declare it categorical."
            )
        return column.values[len(examples) :]


def level_keys(levels: Any) -> Values:
    """For each of some distinct objects, a number that depends on it alone."""
    return NEW_LEVELS + (pd.util.hash_array(levels, categorize=False) >> 12).astype(float)


def is_plain(cells: Any, kind: Kind) -> bool:
    """Whether cells hold their numbers or times as such."""
    return cells.dtype.kind in "fiumM" and kind != "category"


class Coded(NamedTuple):
    """The usable rows of a batch, as columns by rows; their positions; and why the others are not."""

    table: Values
    positions: Indices
    left_out: Counter[str]


@frozen(eq=False)
class Coder:
    """Turns batches into tables whose columns are those of `data.X`, then the weights, the event, the targets
    and the labels, where there are such. Levels have codes of their own, which all batches share.
    """

    data: Data
    _roles: Roles
    _readings: tuple[_Reading, ...]
    _drops_gaps: bool

    @classmethod
    def of(cls, frame: pd.DataFrame, y: object, options: TableOptions, data: Data) -> "Coder":
        """From the frame that `data` was prepared from, with these arguments."""
        table, na = as_table(frame), options.na
        roles = roles_of(table, y, options)
        columns = [
            (name, interpret(name, _cells(table, name), categorical=j in data.categorical, na=na))
            for j, name in enumerate(data.column_names)
        ]
        searched = [column.kind == "number" for _, column in columns]
        others: list[tuple[Any, Values | None, Kind]] = [
            (options.weights, roles.weights, "number"),
            (options.event, roles.event, "category"),
            *((name, column.values, column.kind) for name, column in roles.targets.items()),
            (options.rows, roles.labels, "category"),
        ]
        for given, values, kind in others:
            if values is not None:
                columns.append((name := table.names[table.locate(given)], Column(values, kind)))
                searched.append(kind == "number" and name in roles.targets)
        gaps = np.array([column.values for _, column in columns], float)
        na.blank([(gaps.T, np.flatnonzero(searched).tolist(), [name for name, _ in columns])])
        readings = (
            _Reading.of(name, _cells(table, name), column, na, own)
            for (name, column), own in zip(columns, gaps, strict=True)
        )
        return cls(data, roles, tuple(readings), options.missing != "fill")

    @property
    def names(self) -> list[Name]:
        """The columns that it needs."""
        return list(dict.fromkeys(reading.name for reading in self._readings))

    @property
    def width(self) -> int:
        return len(self._readings)

    def __call__(self, frame: pd.DataFrame) -> Coded:
        """From a frame whose rows are labelled by their positions."""
        cells, positions = as_table(frame), frame.index.to_numpy()
        table = np.empty((self.width, len(frame)))
        for place, reading in enumerate(self._readings):
            table[place] = reading(_cells(cells, reading.name), positions)
        roles, usable, left_out = self.roles(table, positions), np.ones(len(frame), bool), Counter[str]()
        unwanted = list(roles.incomplete_rows())
        if roles.weights is not None:
            unwanted.append((roles.weights == 0, "with a weight of 0"))
        if self._drops_gaps:
            unwanted.append((np.isnan(self.features(table)).sum(axis=1) > 0, "with a missing cell"))
        for rows, which in unwanted:
            left_out[which] = int(np.count_nonzero(rows & usable))
            usable &= ~rows
        roles.take(usable).check()
        return Coded(table if usable.all() else table[:, usable], positions[usable], left_out)

    def features(self, table: Values) -> Values:
        """Rows by the columns of `data.X`."""
        return table[: self.data.X.shape[1]].T

    def roles(self, table: Values, positions: Indices | None = None) -> Roles:
        """The other columns."""
        like, columns = self._roles, iter(table[self.data.X.shape[1] :])
        weights, event = (None if each is None else next(columns) for each in (like.weights, like.event))
        targets = {name: column._replace(values=next(columns)) for name, column in like.targets.items()}
        rows = np.arange(table.shape[1]) if positions is None else positions
        labels = next(columns, None)
        return evolve(like, targets=targets, event=event, weights=weights, labels=labels, source_rows=rows)

    def outcome(self, roles: Roles) -> stopping.Outcome:
        """An outcome of the same kind as the sample's, whatever these rows alone would suggest."""
        targets = [column.values for column in roles.targets.values()]
        if roles.event is not None:
            return stopping.Survival(targets[0], roles.event)
        pairs = zip(self.data.outcomes, targets, strict=True)
        outcomes = [evolve(like, values=values) for like, values in pairs]  # type: ignore[misc]
        return stopping.Several(outcomes) if outcomes[1:] else outcomes[0]


def _cells(table: Table, name: Name) -> Any:
    return table.columns[table.locate(name)]
