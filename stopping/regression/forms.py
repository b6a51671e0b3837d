"""Further rows, in the forms that a sample gave its columns."""

from collections.abc import Iterable, Mapping

import numpy as np
from attrs import evolve, frozen
from scipy.special import ndtr

from stopping.arrays import Array, Singles, compiled
from stopping.regression.columns import Columns, Cycles

KNOTS = 2048  # of a number. They are evenly spaced in its normal scores, so the tails keep every value.
REACH = 4.5  # the normal score of the outermost
_GAP = -1.0  # the code under which a category's gaps are looked up


@compiled
def _interpolate(values: Array, knots: Array, forms: Singles, out: Singles) -> None:
    """Fill in the line, the raw line and the wave between two knots, and the bin of the lower one."""
    last = len(knots) - 1
    for i, value in enumerate(values):
        low, size = 0, len(knots)
        while size > 1:
            half = size // 2
            low, size = low + half * (knots[low + half] <= value), size - half
        high = min(low + 1, last)
        share = max(value - knots[low], 0) / (knots[high] - knots[low]) if low < high else 0.0
        for k in range(3):
            out[k, i] = forms[low, k] + share * (forms[high, k] - forms[low, k])
        out[3, i] = forms[low, 3]


@frozen(eq=False)
class _Form:
    """One column's values in rising order, and for each its line, raw line, wave and bin.

    Attributes:
        other: For a category, the code that stands for the levels which the sample lacks: its rarest.
    """

    knots: Array
    forms: Singles
    other: float | None

    @classmethod
    def of(cls, values: Array, columns: Columns, j: int, *, coded: bool) -> "_Form":
        values = np.nan_to_num(values, nan=_GAP if coded else np.nan)
        order = np.argsort(values)[: max(np.count_nonzero(~np.isnan(values)), 1)]
        if not coded and columns.distinct[j] > KNOTS:
            shares = np.r_[0, ndtr(np.linspace(-REACH, REACH, KNOTS - 2)), 1]
            order = order[np.rint(shares * (len(order) - 1)).astype(np.intp)]
        knots, first = np.unique(values[order], return_index=True)
        rows, line = order[first], columns.line[j]
        forms = np.column_stack([each[rows] for each in (line, columns.raw.get(j, line), columns.wave[j])])
        forms = np.nan_to_num(np.column_stack([forms, columns.bins[j, rows]]))
        return cls(knots, forms, knots[line[rows].argmax()] if coded else None)

    def __call__(self, values: Array, *, gapped: bool) -> Singles:
        """A gap where the sample had none gets the middle value."""
        gaps, out = np.isnan(values), np.empty((4, len(values)), np.float32)
        values = np.where(gaps, self.knots[len(self.knots) // 2] if self.other is None else _GAP, values)
        if self.other is not None:
            values[~np.isin(values, self.knots)] = self.other
        _interpolate(values, self.knots, self.forms, out)
        if gapped:
            out[:, gaps] = np.array([[np.nan], [np.nan], [0], [0]])
        return out


@frozen(eq=False)
class Forms:
    """What `Columns.of` made of a sample, as a function of a column's value.

    Other rows then get the same level codes and basis functions, so that their sums add to the sample's.
    """

    columns: Columns
    _each: tuple[_Form, ...]

    @classmethod
    def of(cls, values: Array, categorical: Iterable[int], cycles: Mapping[int, Cycles]) -> "Forms":
        """From the arguments of `Columns.of`. Level codes must be 0 or more."""
        coded = set(categorical)
        columns = Columns.of(values, coded, cycles)
        each = tuple(_Form.of(column, columns, j, coded=j in coded) for j, column in enumerate(values))
        return cls(columns.on(np.empty(0, np.intp)), each)

    def __call__(self, values: Array) -> Columns:
        """From values as columns by rows, with NaN for gaps."""
        like, raw = self.columns, {}
        line, wave, bins = (np.empty(values.shape, kind) for kind in (np.float32, np.float32, np.uint8))
        for j, form in enumerate(self._each):
            line[j], own, wave[j], bins[j] = form(values[j], gapped=like.gapped[j])
            if j in like.raw:
                raw[j] = own.copy()
        cycles = {j: (np.array(values[j]), frequencies) for j, (_, frequencies) in like.cycles.items()}
        return evolve(like, line=line, wave=wave, bins=bins, raw=raw, cycles=cycles)
