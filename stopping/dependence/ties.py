"""How rows are tied, as a rule that carries over from a sample to the other rows of its table.

A table here is columns by rows. The features come first, as `infer_rows` numbered them, and then any others
that may name groups: the labels, and the targets.
"""

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices, by_first_appearance
from stopping.dependence.find_groups import group_labels
from stopping.dependence.rows import Grouped, Places, Rows, Series


@frozen(eq=False)
class Ties:
    """Some `Rows`, and the columns that their labels and clocks were read from.

    Attributes:
        key: The column of the groups' labels, or of a panel's units.
    """

    rows: Rows
    key: int | None = None
    within: "Ties | None" = None
    between: "Ties | None" = None

    @classmethod
    def of(cls, rows: Rows, table: Array) -> "Ties":
        """From the rows that were inferred from `table`."""
        if isinstance(rows, Grouped):
            between = cls.of(rows.between, _one_for_each(table, rows.labels))
            return cls(rows, _naming(table, rows.labels, rows.owner), cls.of(rows.within, table), between)
        if isinstance(rows, Series) and rows.units is not None:
            return cls(rows, _naming(table, rows.units))
        return cls(rows)

    def on(self, table: Array) -> Rows:
        """How other rows are tied, if they stand in the order of the whole table."""
        rows, labels = self.rows, None if self.key is None else group_labels(table[self.key])
        if isinstance(rows, Grouped) and self.within and self.between and labels is not None:
            between = self.between.on(_one_for_each(table, labels))
            return evolve(rows, labels=labels, within=self.within.on(table), between=between)
        if isinstance(rows, Series):
            return evolve(rows, clock=self.clock(table), units=labels)
        if isinstance(rows, Places):
            points = table[list(rows.columns)].T
            return evolve(rows, points=np.where(np.isnan(points), np.median(rows.points, axis=0), points))
        return rows

    def clock(self, table: Array) -> Array | None:
        """The time of each row, if these are a series with a clock. A row without one comes last."""
        rows = self.rows
        if not isinstance(rows, Series) or rows.clock is None or rows.column is None:
            return None
        return np.nan_to_num(table[rows.column], nan=rows.clock.max())


def _one_for_each(table: Array, labels: Indices) -> Array:
    return table[:, np.unique(labels, return_index=True)[1]]


def _naming(table: Array, labels: Indices, owner: int | None = None) -> int:
    """A column whose values cut the rows as `labels` do. Given labels come last, and are preferred."""
    for j in (len(table) - 1, *([] if owner is None else [owner]), *range(len(table) - 1)):
        if any(np.array_equal(codes(table[j]), labels) for codes in (group_labels, by_first_appearance)):
            return j
    raise ValueError("The rows seem to lie in groups that no one column names: say how, with rows=.")
