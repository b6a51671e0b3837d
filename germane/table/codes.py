"""Values that stand for a missing cell, such as −999: those that the user names, and those that show."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from germane.arguments import Name, several
from germane.notes import Note
from germane.table import spelling
from germane.wording import listed

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]
Part = tuple[Values, Sequence[int], Sequence[Name]]  # a matrix, its columns of numbers, and all its names
Found = dict[float, list[Name]]  # each code, and the columns that held it

_NINES = [10**digits - 1 for digits in range(2, 11)]
_OF_EITHER_SIGN = [
    *(nines - less for nines in _NINES for less in (0, 1, 2)),  # surveys tell refusals apart by 97, 98, 99
    *(nines + fraction for nines in _NINES for fraction in (0.9, 0.99, 0.999)),
    *(nines // 9 * digit for nines in _NINES[1:] for digit in (6, 7, 8)),
    *(32767, 2**31 - 1, 1e20, 1e30, 1e36, 9.96921e36, 1e38, 3.4028235e38),  # fill values of gridded data
]
_NEGATIVE = [7, 8, 9, 9.9, 9.99, 66, 77, 88, 999.25, 32768]  # -999.25 is the null of well logs
_EXACT = np.array([*_OF_EITHER_SIGN, 65535, *(-code for code in _OF_EITHER_SIGN + _NEGATIVE)])
_SINGLE = _EXACT.astype(np.float32).astype(float)
_USUAL = np.union1d(_EXACT, _SINGLE[(_SINGLE % 1 > 0) | (np.abs(_SINGLE) > 1e19)])  # not if rounded to 100000
# These may as well be settings of an experiment. -100 is the floor of a change in percent.
_ROUND = np.array([-digit * 10**zeros for digit in range(1, 10) for zeros in range(2, 7)][1:])

_MOST_CODES = 3  # at one end of one column
_NEIGHBOURS = 3  # a code lies further from the nearest value than that does from its third neighbour
_RUNGS = _MOST_CODES + _NEIGHBOURS + 1  # a column with as many distinct values counts as a measurement
# How far a code lies from the other values, in units of their range. A few levels say little of the range.
_FAR_FROM_MEASUREMENTS, _FAR_FROM_LEVELS = 0.5, 2.0
_BLOCK_CELLS = 2**22


@frozen
class Codes:
    """What the argument `na` says.

    Attributes:
        texts: Cells that are gaps, as written.
        numbers: Those of them that are numbers.
        detect: Whether to look for more.
    """

    texts: frozenset[str] = frozenset()
    numbers: tuple[float, ...] = ()
    detect: bool = True

    @classmethod
    def of(cls, na: Any) -> Self:
        """From one or several numbers and texts. Among them, "none" ends the search for others."""
        given = [] if na is False else list(several(na))
        if wrong := [code for code in given if isinstance(code, bool) or not isinstance(code, str | Real)]:
            raise TypeError(f"na holds numbers or texts that stand for a gap, or 'none'; not {wrong[0]!r}.")
        words = [" ".join(str(code).split()) for code in given]
        texts = sorted(set(words) - {"auto", "none", ""})
        numbers = spelling.numbers("na", texts, ".")
        is_off = not words or "none" in words or words == [""]
        return cls(frozenset(texts), tuple(numbers[~np.isnan(numbers)].tolist()), not is_off)

    @property
    def words(self) -> tuple[str, ...]:
        """An argument that says the same."""
        return (*sorted(self.texts), *["none"] * (not self.detect))

    def holds(self, values: NDArray[Any]) -> Mask:
        """Where `values` are named codes, also if they were once rounded to single precision."""
        with np.errstate(over="ignore"):
            rounded = [float(np.float32(code)) for code in self.numbers if code % 1 or abs(code) > 2**53]
        return np.isin(values, [*self.numbers, *rounded])

    def may_end(self, low: Values, high: Values) -> Mask:
        """Whether `blank` would look for codes in columns with these least and greatest values."""
        return (_looks_like_code(low) | _looks_like_code(high)) & self.detect

    def blank(self, parts: Sequence[Part]) -> list[Note]:
        """Turn the codes into NaN, in place. A code that shows in one of the `parts` counts in all."""
        named: Found = {}
        for X, columns, names in parts if self.numbers else ():
            for block in _blocks(X, np.asarray(columns, int)):
                _blank(X, block, self.holds(X[:, block]), names, named)
        detected = _blank_detected(parts) if self.detect else {}
        why = ": it lies far from all other values. If it is data, set na to 'none' (--na none)"
        return [
            Note("code", f"Took {code:.10g} for a missing cell in {listed(at)}{reason}.", tuple(at))
            for found, reason in ((named, ""), (detected, why))
            for code, at in found.items()
        ]


def _blank_detected(parts: Sequence[Part]) -> Found:
    """A code must be far from the other values, and repeated. Then it counts wherever it stands apart."""
    ends = [
        (X, names, block, end)
        for X, columns, names in parts
        for block in _blocks(X, _suspects(X, np.asarray(columns, int)))
        for end in _End.both(X[:, block])
    ]
    far = [X[:, block][end.beyond(X[:, block], end.is_far())] for X, _, block, end in ends]
    codes, counts = np.unique(np.concatenate([[], *far]), return_counts=True)
    found: Found = {}
    for X, names, block, end in ends if len(codes) else ():
        is_code = end.is_apart() & np.isin(end.sign * end.ladder[:_MOST_CODES], codes[counts > 1])
        _blank(X, block, end.beyond(X[:, block], is_code), names, found)
    return found


def _suspects(X: Values, columns: NDArray[np.intp]) -> NDArray[np.intp]:
    """The columns whose least or greatest value looks like a code."""
    low, high = np.fmin.reduce(X, axis=0, initial=np.inf), np.fmax.reduce(X, axis=0, initial=-np.inf)
    return columns[(_looks_like_code(low) | _looks_like_code(high))[columns]]


def _looks_like_code(values: Values) -> Mask:
    return np.isin(values, _USUAL) | np.isin(values, _ROUND)


def _blocks(X: Values, columns: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    step = max(1, _BLOCK_CELLS // max(1, len(X)))
    return (columns[start : start + step] for start in range(0, len(columns), step))


def _blank(X: Values, block: NDArray[np.intp], gaps: Mask, names: Sequence[Name], found: Found) -> None:
    values = X[:, block]
    for code in np.unique(values[gaps]).tolist():
        found.setdefault(code, []).extend(names[j] for j in block[(gaps & (values == code)).any(axis=0)])
    if gaps.any():
        X[:, block] = np.where(gaps, np.nan, values)


@frozen(eq=False)
class _End:
    """One end of each of some columns, multiplied by `sign` so that it is the low end.

    Row k of a verdict says whether the k + 1 outermost values are all codes.

    Attributes:
        ladder: The lowest distinct values, a row for each; NaN where a column has no more.
        top: The highest value that does not look like a code.
    """

    sign: int
    ladder: Values
    top: Values

    @classmethod
    def both(cls, X: Values) -> list[Self]:
        ladders = {sign: _lowest(sign * X) for sign in (1, -1)}
        ends = []
        for sign, ladder in ladders.items():
            highest = -ladders[-sign]
            top = np.fmax.reduce(np.where(_looks_like_code(sign * highest), np.nan, highest))
            ends.append(cls(sign, ladder, np.where(np.isnan(top), highest[-1], top)))
        return ends

    @property
    def _edge(self) -> Values:
        return self.ladder[1 : _MOST_CODES + 1]

    @property
    def _distance(self) -> Values:
        return self._edge - self.ladder[:_MOST_CODES]

    def is_apart(self) -> Mask:
        """Whether the values look like codes, and the step to the rest is longer than those that follow."""
        outer = self.ladder[:_MOST_CODES]
        codes = self.sign * outer
        is_outward = outer < 0  # 99 is no code at the low end of 200 to 300
        following = np.fmin(self.ladder[_NEIGHBOURS + 1 :], self.top) - self._edge
        is_notorious = (codes <= -999) & np.isin(codes, _USUAL)  # the steps in a tail can be long too
        is_step = self._distance > np.where(is_notorious, np.fmin(following, outer / -20), following)
        return np.logical_and.accumulate(_looks_like_code(codes)) & is_outward & is_step

    def is_far(self) -> Mask:
        """Whether they are also far from the rest, or are the only negative values."""
        codes, extent = self.sign * self.ladder[:_MOST_CODES], self.top - self._edge
        is_measured = ~np.isnan(self.ladder[-1])
        is_distant = self._distance > extent * np.where(is_measured, _FAR_FROM_MEASUREMENTS, _FAR_FROM_LEVELS)
        is_usual = np.isin(codes, _USUAL)
        alone_negative = (codes < 0) & (self._edge >= 0)
        unmistakable = is_usual & (codes <= -99)
        is_far = (is_distant & (np.abs(codes) > 10)) | alone_negative | unmistakable
        return self.is_apart() & is_far & (extent > 0) & (is_usual | is_measured)

    def beyond(self, X: Values, verdict: Mask) -> Mask:
        """The cells of `X` that hold the values which `verdict` calls codes."""
        return self.sign * X <= np.fmax.reduce(np.where(verdict, self.ladder[:_MOST_CODES], np.nan))


def _lowest(X: Values) -> Values:
    ladder = [np.fmin.reduce(X, axis=0)]
    while len(ladder) < _RUNGS:
        ladder.append(np.fmin.reduce(X, axis=0, where=ladder[-1] < X, initial=np.nan))
    return np.array(ladder)
