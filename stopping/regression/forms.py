"""Further rows, in the forms that a sample gave its columns."""

from collections.abc import Iterable, Mapping

import numpy as np
from attrs import astuple, evolve, frozen
from numpy.typing import NDArray
from scipy.special import ndtr

from stopping.arrays import Array, Indices, Singles, compiled
from stopping.regression.columns import Columns, Cycles

KNOTS = 2048  # of a number. They are evenly spaced in its normal scores, so the tails keep every value.
REACH = 4.5  # the normal score of the outermost
SAMPLED_ROWS = 64_000  # of a long table. They place any quantile to within 0.002.
LONG_CELLS = 4_000_000  # the forms of a smaller table take under 50 MB
_OTHER_BYTES = 140  # that a row takes beside its cells: its outcome in several forms, and its position
_WORKING_BYTES = 150e6  # of fits, beyond the 200 MB that are allowed for them
_GAP = -1e300  # the code under which a category's gaps are looked up


@compiled
def _lower_knots(values: Array, knots: Array) -> NDArray[np.uint32]:
    """A binary search for all values in step, so that no comparison waits for another."""
    low, size = np.zeros(len(values), np.uint32), len(knots)
    while size > 1:
        half = np.uint32(size // 2)
        for i in range(len(values)):
            low[i] += half * np.uint32(knots[low[i] + half] <= values[i])
        size -= size // 2
    return low


@compiled
def _interpolate(values: Array, low: NDArray[np.uint32], knots: Array, forms: Array, out: Singles) -> None:
    """Fill in the line, the raw line and the wave, each from its value and slope at a knot; and the bin."""
    for i in range(len(values)):
        form, beyond = forms[low[i]], max(values[i] - knots[low[i]], 0.0)
        out[0, i], out[1, i] = form[0] + beyond * form[4], form[1] + beyond * form[5]
        out[2, i], out[3, i] = form[2] + beyond * form[6], form[3]


@frozen(eq=False)
class _Form:
    """One column's values in rising order; for each its line, raw line, wave and bin, and then their slopes.

    Attributes:
        other: For a category, the knot that stands for the levels which the sample lacks: its rarest.
    """

    knots: Array
    forms: Array
    other: int | None

    @classmethod
    def of(cls, values: Array, columns: Columns, j: int, *, coded: bool) -> "_Form":
        values = np.nan_to_num(values, nan=_GAP if coded or np.isnan(values).all() else np.nan)
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        if not coded and columns.distinct[j] > KNOTS:
            shares = np.r_[0, ndtr(np.linspace(-REACH, REACH, KNOTS - 2)), 1]
            order = order[np.rint(shares * (len(order) - 1)).astype(np.intp)]
        knots, first = np.unique(values[order], return_index=True)
        rows, line = order[first], columns.line[j]
        each = (line, columns.raw.get(j, line), columns.wave[j], columns.bins[j])
        forms = np.nan_to_num(np.column_stack([form[rows] for form in each]).astype(float))
        slopes = np.zeros_like(forms)
        if not coded:
            slopes[:-1] = np.diff(forms, axis=0) / np.maximum(np.diff(knots), 1e-300)[:, None]
        return cls(knots, np.hstack([forms, slopes]), int(line[rows].argmax()) if coded else None)

    def __call__(self, values: Array, *, gapped: bool) -> Singles:
        """A gap where the sample had none gets the middle value."""
        gaps, out = np.flatnonzero(np.isnan(values)), np.empty((4, len(values)), np.float32)
        values = np.array(values, float)
        values[gaps] = self.knots[len(self.knots) // 2] if self.other is None else _GAP
        low = _lower_knots(values, self.knots)
        if self.other is not None:
            low[self.knots[low] != values] = self.other
        _interpolate(values, low, self.knots, self.forms, out)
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
        """From the arguments of `Columns.of`."""
        coded = set(categorical)
        columns = Columns.of(values, coded, cycles)
        each = tuple(_Form.of(column, columns, j, coded=j in coded) for j, column in enumerate(values))
        return cls(columns.on(np.empty(0, np.intp)), each)

    def __call__(self, values: Array, rows: Indices | slice = slice(None)) -> Columns:
        """Of some rows, from values as columns by rows, with NaN for gaps."""
        like, raw, shape = self.columns, {}, (len(values), values[:0, rows].shape[1])
        line, wave, bins = np.empty(shape, np.float32), np.empty(shape, np.float32), np.empty(shape, np.uint8)
        for j, form in enumerate(self._each):
            line[j], own, wave[j], bins[j] = form(values[j][rows], gapped=like.gapped[j])
            if j in like.raw:
                raw[j] = own.copy()
        cycles = {j: (np.array(values[j][rows]), frequencies) for j, (_, frequencies) in like.cycles.items()}
        return evolve(like, line=line, wave=wave, bins=bins, raw=raw, cycles=cycles)


@frozen(eq=False)
class Unformed(Columns):
    """The columns of a long table, which get their forms only block by block, from `on`."""

    values: Array
    forms: Forms

    def on(self, rows: Indices) -> Columns:
        return self.forms(self.values, rows)

    @property
    def room(self) -> float:
        """The share of the rows whose forms may be kept, for all to take at most four times the user's table.

        That is taken to have 1 byte a cell in a category, 4 where a column shows no more digits than single
        precision has, and else 8.
        """
        p, n = self.values.shape
        some = np.nan_to_num(self.values[:, :: max(n // 100, 1)]).clip(-1e38, 1e38)
        table = np.select([self.category, (some == some.astype(np.float32)).all(axis=1)], [1, 4], 8).sum()
        return (3 * table - 8 * p - _OTHER_BYTES - _WORKING_BYTES / n) / (9 * p + 4 * len(self.raw))


def columns_of(values: Array, categorical: Iterable[int], cycles: Mapping[int, Cycles]) -> Columns:
    """As `Columns.of`; but a long table is `Unformed`, and only a sample of its rows is ranked."""
    n, coded = values.shape[1], set(categorical)
    if values.size < LONG_CELLS or n < 3 * SAMPLED_ROWS:
        return Columns.of(values, coded, cycles)
    drawn = np.random.default_rng(0).choice(n, SAMPLED_ROWS, replace=False)
    shown = (_witnesses(column, drawn, coded=j in coded) for j, column in enumerate(values))
    rows = np.unique(np.concatenate([drawn, *shown]))
    forms = Forms.of(values[:, rows], coded, cycles)
    line, *others = astuple(forms.columns, recurse=False)
    return Unformed(np.broadcast_to(line.dtype.type(0), values.shape), *others, values, forms)  # type: ignore[call-arg]


def _witnesses(column: Array, drawn: Indices, *, coded: bool) -> Indices:
    """Rows that show what those drawn may lack: two gaps, and the extremes or two rows of each level."""
    gaps = np.isnan(column)
    if gaps.all():
        return drawn[:0]
    if not coded:
        ends = ((column == end.reduce(column)).argmax() for end in (np.fmin, np.fmax))
        return np.r_[np.flatnonzero(gaps)[:2], *ends]
    levels, counts = np.unique(column[drawn], return_counts=True)
    rare = np.flatnonzero(~np.isin(column, levels[counts > 1]) & ~gaps)
    ends = (each[np.unique(column[each], return_index=True)[1]] for each in (rare, rare[::-1]))
    return np.r_[np.flatnonzero(gaps)[:2], *ends]
