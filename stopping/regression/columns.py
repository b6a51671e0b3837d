"""The columns of a table, in the forms from which their basis functions are made."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray
from scipy.special import ndtri

from stopping.arrays import Array, Indices, Mask, Singles, Subset, by_frequency, compiled, fill_quantiles

NEARLY_NORMAL = 0.9  # a column that correlates less with its normal scores is replaced by them
DENSE_LEVELS = 33  # a category with more levels is handled through its group means, not its indicators
BINS = 32  # quantile bins of a number: enough for ten full waves
SMALL = 64  # whole numbers below this are sorted by counting
CHUNK_CELLS = 2_000_000  # a wide table is worked on so many cells at a time, which bounds the memory

Cycles = tuple[Array, Array]  # the time of each row, and frequencies in cycles per unit of that time


@compiled
def _forms(
    values: Array, order: Indices, tables: Array, line: Singles, wave: Singles, bins: NDArray[np.uint8]
) -> tuple[int, bool]:
    """Fill in one column's forms from its observed rows in rising order. `tables` holds Φ⁻¹(u) and cos πu."""
    seen, size = len(order), tables.shape[1] - 1
    share = np.empty(len(values))
    distinct = fill_quantiles(values, order, share)
    if distinct < 2:
        return distinct, False
    centre, width = values[order[seen // 2]] / 2, values[order[-1]] / 2 - values[order[0]] / 2
    x = z = xx = zz = xz = 0.0
    for i in order:
        value, score = (values[i] / 2 - centre) / width, tables[0, round(share[i] * size)]
        x, z, xx, zz, xz = x + value, z + score, xx + value**2, zz + score**2, xz + value * score
    x, z = x / seen, z / seen
    x_spread, z_spread = np.sqrt(xx / seen - x**2), np.sqrt(zz / seen - z**2)
    skewed = xz / seen - x * z < NEARLY_NORMAL * x_spread * z_spread
    place, previous = 0, share[order[0]]
    for i in order:
        entry = round(share[i] * size)
        place, previous = place + (share[i] != previous), share[i]
        line[0, i] = ((values[i] / 2 - centre) / width - x) / x_spread
        line[1, i] = (tables[0, entry] - z) / z_spread if skewed else line[0, i]
        wave[i] = tables[1, entry]
        bins[i] = place if distinct <= 2 * BINS else int(share[i] * BINS)
    return distinct, skewed


@compiled
def _counted(values: Array, order: Indices) -> bool:
    """Fill in the order by a counting sort, if the values are small whole numbers or infinite."""
    starts = np.zeros(SMALL + 2, np.intp)
    for value in values:
        if not (value == np.inf or (0 <= value < SMALL and value == int(value))):
            return False
        starts[int(min(value, SMALL)) + 1] += 1
    starts = np.cumsum(starts)
    for i, value in enumerate(values):
        key = int(min(value, SMALL))
        order[starts[key]] = i
        starts[key] += 1
    return True


def _orders(columns: Array) -> Indices:
    """The order of each column. numpy's sort is slow on ties, as in genotypes and level codes."""
    orders = np.empty(columns.shape, np.intp)
    others = [
        j
        for j, (column, order) in enumerate(zip(columns, orders, strict=True))
        if not _counted(column, order)
    ]
    if len(others) == len(columns):
        return np.argsort(columns)
    orders[others] = np.argsort(columns[others])
    return orders


@frozen(eq=False)
class Columns:
    """Columns by rows. A gap in a number is NaN in `line`; a gap in a category is one more level.

    Attributes:
        line: The standardised values or, for a skewed column, its normal scores. For a category, codes from
            0 with the commonest first; the levels seen once share the last.
        wave: cos(π · quantile).
        bins: The quantile bin of a number or, if it has few values, the rank of its value.
        distinct: How many values or levels each column has.
        category: Whether it is a category of three levels or more. Two levels have no order to invent.
        gapped: Whether a number has gaps.
        gap_code: For a category with gaps, their level; otherwise -1.
        raw: For each skewed column, its standardised values.
        cycles: For each column of times that has cycles, those.
    """

    line: Singles
    wave: Singles
    bins: NDArray[np.uint8]
    distinct: Indices
    category: Mask
    gapped: Mask
    gap_code: Indices
    raw: Mapping[int, Singles]
    cycles: Mapping[int, Cycles]

    @classmethod
    def of(
        cls, values: Array, categorical: Iterable[int] = (), cycles: Mapping[int, Cycles] | None = None
    ) -> "Columns":
        """From values as columns by rows, with NaN for gaps."""
        (p, n), coded = values.shape, set(categorical)
        line, wave = np.zeros((2, p, n), np.float32)
        bins, distinct = np.zeros((p, n), np.uint8), np.zeros(p, np.intp)
        (category, gapped), gap_code, raw = np.zeros((2, p), bool), np.full(p, -1), {}
        shares = np.arange(2 * n + 1) / (2 * n)
        tables = np.stack([ndtri(shares.clip(0.5 / n, 1 - 0.5 / n)), np.cos(np.pi * shares)])
        for start in range(0, p, step := max(CHUNK_CELLS // n, 1)):
            chunk = np.array(values[start : start + step], float, order="C")
            for j in coded.intersection(range(start, start + step)):
                missing = np.isnan(chunk[j - start])
                chunk[j - start] = _level_codes(chunk[j - start])
                gap_code[j] = chunk[j - start, missing.argmax()] if missing.sum() > 1 else -1
            gaps = np.isnan(chunk)
            chunk[gaps] = np.inf
            orders, counts = _orders(chunk), (n - gaps.sum(axis=1)).tolist()
            for j, column, order, seen in zip(count(start), chunk, orders, counts):
                lines = np.zeros((2, n), np.float32)
                lines[:, order[seen:]] = np.nan
                distinct[j], skewed = _forms(column, order[:seen], tables, lines, wave[j], bins[j])
                category[j], gapped[j] = j in coded and distinct[j] > 2, seen < n
                line[j] = column if category[j] else lines[1]
                if skewed and not category[j]:
                    raw[j] = lines[0].copy()
        return cls(
            line, wave, bins, distinct, category, gapped, np.where(category, gap_code, -1), raw, cycles or {}
        )

    @property
    def wide(self) -> Mask:
        """Which columns are categories with too many levels for an indicator each."""
        return self.category & (self.distinct > DENSE_LEVELS)

    def gaps(self, column: int) -> Mask:
        """The rows in which a column has no value."""
        line = self.line[column]
        return line == self.gap_code[column] if self.category[column] else np.isnan(line)

    def codes(self, column: int) -> Indices:
        """The level of each row in a category, or its bin in a number, where gaps have a bin of their own."""
        if self.category[column]:
            return self.line[column].astype(np.intp)
        return np.where(np.isnan(self.line[column]), 2 * BINS, self.bins[column]).astype(np.intp)

    def take(self, columns: Sequence[int]) -> "Columns":
        """Some columns, numbered afresh."""
        chosen = list(columns)
        arrays = (self.line, self.wave, self.bins, self.distinct, self.category, self.gapped, self.gap_code)
        return Columns(
            *(array[chosen] for array in arrays),  # type: ignore[call-arg, arg-type]
            {new: self.raw[old] for new, old in enumerate(chosen) if old in self.raw},
            {new: self.cycles[old] for new, old in enumerate(chosen) if old in self.cycles},
        )

    def on(self, rows: Indices) -> "Columns":
        """Some rows, in the forms that all the rows gave them."""
        return evolve(
            self,
            line=self.line.take(rows, axis=1),
            wave=self.wave.take(rows, axis=1),
            bins=self.bins.take(rows, axis=1),
            raw={j: values[rows] for j, values in self.raw.items()},
            cycles={j: (times[rows], frequencies) for j, (times, frequencies) in self.cycles.items()},
        )


def _level_codes(values: Array) -> Indices:
    codes = by_frequency(values)
    return np.minimum(codes, int((np.bincount(codes) > 1).sum()))


@frozen(eq=False)
class Features:
    """Features, each made of one or more of `columns`."""

    columns: Columns
    groups: tuple[Subset, ...]

    @classmethod
    def each(cls, columns: Columns) -> "Features":
        """Every column as a feature."""
        return cls(columns, tuple(zip(range(len(columns.line)))))

    @property
    def rows(self) -> int:
        return self.columns.line.shape[1]

    def joined(self, sets: Iterable[Subset]) -> "Features":
        """Each set of features as one feature."""
        return Features(self.columns, tuple(sum((self.groups[f] for f in each), ()) for each in sets))

    def compact(self) -> "Features":
        """The same with only the columns in use, so that it travels light."""
        places = count()
        groups = tuple(tuple(islice(places, len(group))) for group in self.groups)
        return Features(self.columns.take([j for group in self.groups for j in group]), groups)
