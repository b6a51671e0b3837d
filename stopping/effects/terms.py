"""The terms of an additive model, each evaluated on the rows and then on a grid of its variable's values.

A number has a straight line and the hinges of a natural cubic spline (Hastie, Tibshirani and Friedman, "The
Elements of Statistical Learning", section 5.2). A hinge changes the slope by 1 / (the spacing of its knots),
so a ridge penalty on the hinges is one on second differences, whatever the column's scale or skew.
"""

from math import floor, log10

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Subset
from stopping.regression.basis import orthonormalised
from stopping.regression.columns import DENSE_LEVELS

CENTRAL = (0.05, 0.95)  # the quantiles between which an effect is described
GRID = 25  # points of a curve
FEW_VALUES = 12  # a number with no more values is evaluated at those
RARE = 0.02  # unless they have less than this share of the rows
FARTHEST = 1000.0  # central ranges from the middle; beyond, the cubes of a spline would lose all precision
FACTOR_LEVELS = 5  # of a category, the commonest levels, which may interact
COARSE = (0.1, 0.37, 0.63, 0.9)  # among the knots, the places of those for interactions
LEAST_KNOT_GAP = 1e-4  # of the central range


@frozen(eq=False)
class Block:
    """Terms that share a penalty. Each is the product of one function of each of `variables`.

    Attributes:
        variables: One for a main effect, several for an interaction, none for a nuisance term.
        functions: For each variable: terms by rows, then by the points of its grid.
        values: Terms by rows.
        shrunk: Whether the penalty is learned from the data; if not, it is slight.
    """

    variables: Subset
    functions: tuple[Array, ...]
    values: Array
    shrunk: bool


@frozen(eq=False)
class Variable:
    """One column, as the model sees it.

    Attributes:
        grid: The values, or level codes, at which its effect is reported. NaN, last, stands for a gap.
        counts: Of a category, the rows of each level; otherwise None.
        plain: Its functions that are not shrunk: by rows, then by the points of the grid.
        shrunk: Those that are.
        factors: A few orthonormal functions for interactions, the smoothest first.
        codes: For a category too wide for indicators, each row's place in `grid`; otherwise None.
    """

    grid: Array
    counts: Indices | None
    plain: Array
    shrunk: Array
    factors: Array
    codes: Indices | None = None

    @classmethod
    def of(cls, values: Array, category: bool, knots: int) -> "Variable":
        return _category(values) if category else _number(values, knots)

    @property
    def category(self) -> bool:
        return self.counts is not None

    def blocks(self, place: int, *, shrink_all: bool) -> list[Block]:
        rows = self.plain.shape[1] - len(self.grid)
        pairs = ((self.plain, shrink_all), (self.shrunk, True))
        return [Block((place,), (each,), each[:, :rows], shrunk) for each, shrunk in pairs if len(each)]


def _category(values: Array) -> Variable:
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    n, places = len(values), np.concatenate([codes, np.arange(len(levels))])
    commonest = np.argsort(-counts, kind="stable")[: min(FACTOR_LEVELS, len(levels) - 1)]
    factors = _orthonormal(1.0 * (places == commonest[:, None]), n)
    if len(levels) > DENSE_LEVELS:
        return Variable(levels, counts, factors[:0], factors[:0], factors[:0], codes)
    if len(levels) <= 2:
        return Variable(levels, counts, factors, factors[:0], factors)
    indicators = (places == np.arange(len(levels))[:, None]) - counts[:, None] / n
    return Variable(levels, counts, factors[:0], indicators, factors)


def _number(values: Array, most_knots: int) -> Variable:
    n, ordered = len(values), np.sort(values)
    seen = ordered[: np.searchsorted(ordered, np.nan)]
    if not len(seen) or seen[0] == seen[-1]:
        return _category(values)
    grid = _grid(seen)
    low, width = grid[0], grid[-1] - grid[0]
    grid = grid if len(seen) == n else np.append(grid, np.nan)
    x = ((np.concatenate([values, grid]) - low) / width).clip(-FARTHEST, FARTHEST)
    knots = _knots(((seen - low) / width).clip(-FARTHEST, FARTHEST), most_knots)
    coarse = knots if len(knots) <= 5 else _quantiles(knots, COARSE)
    functions = np.concatenate([x[None], _hinges(x, coarse), _hinges(x, knots)])
    smooth, gaps = max(len(coarse) - 1, 1), np.isnan(x)
    if len(seen) < n:  # a gap has the mean of each function, and an indicator of its own
        functions[:, gaps] = functions[:, :n][:, ~gaps[:n]].mean(axis=1, keepdims=True)
    factors = _orthonormal(functions[:smooth], n)
    hinges = functions[smooth:] - functions[smooth:, :n].sum(axis=1, keepdims=True) / n
    hinges -= np.outer(hinges[:, :n] @ factors[0, :n] / n, factors[0])
    plain = (
        factors[:1] if len(seen) == n else np.concatenate([factors[:1], _orthonormal(1.0 * gaps[None], n)])
    )
    return Variable(grid, None, plain, hinges, factors)


def _grid(ordered: Array) -> Array:
    """Values across the central 90%; if that is all one value, across the central 90% of the others too."""
    low, high = _quantiles(ordered, CENTRAL)
    if low == high:
        ends = _quantiles(ordered[ordered != low], CENTRAL)
        low, high = min(low, ends[0]), max(low, ends[1])
    inside = ordered[np.searchsorted(ordered, low) : np.searchsorted(ordered, high, "right")]
    starts = np.flatnonzero(np.diff(inside, prepend=-np.inf, append=np.inf))
    if len(starts) - 1 <= min(FEW_VALUES, max(len(inside) // 3, 2)):
        common = np.diff(starts) >= RARE * len(ordered)
        common[[0, -1]] = True
        return inside[starts[:-1][common]]
    unit = 10.0 ** (
        floor(log10(high - low)) - 2
    )  # round ends are easier to read, and are no row's own values
    return np.linspace(round(low / unit) * unit, round(high / unit) * unit, GRID)


def _quantiles(ordered: Array, shares: Array | tuple[float, ...]) -> Array:
    return ordered[np.rint(np.multiply(shares, len(ordered) - 1)).astype(np.intp)]


def _knots(ordered: Array, most: int) -> Array:
    """At quantiles that crowd towards the ends, where the rows thin out. Few values get one each."""
    distinct = np.concatenate([ordered[:1], ordered[1:][np.diff(ordered) > LEAST_KNOT_GAP]])
    if len(distinct) <= most:
        return distinct
    shares = 0.5 + 0.5 * np.sin(np.linspace(-1.35, 1.35, most)) / np.sin(1.35)
    knots = _quantiles(ordered, shares)
    if np.count_nonzero(np.diff(knots) > LEAST_KNOT_GAP) < most // 2:  # one value fills most of the column
        knots = np.sort(np.concatenate([knots, _quantiles(distinct, shares[1::2])]))
    return np.concatenate([knots[:1], knots[1:][np.diff(knots) > LEAST_KNOT_GAP]])


def _hinges(x: Array, knots: Array) -> Array:
    """For each three knots in a row, the second divided difference of (x − knot)₊³, which ends straight."""
    if len(knots) < 3:
        return np.empty((0, len(x)))
    inside = np.minimum(x, knots[-1])
    beyond = np.maximum(inside - knots[:, None], 0)
    cubes = beyond * beyond * (beyond + 3 * (x - inside))  # continued along the tangent
    slopes = (cubes[:-1] - cubes[1:]) / (knots[1:] - knots[:-1])[:, None]
    return (slopes[:-1] - slopes[1:]) / (1.5 * (knots[2:] - knots[:-2]) ** 2)[:, None]


def _orthonormal(functions: Array, rows: int) -> Array:
    """With mean 0 over the rows, and without those that the earlier ones span."""
    centred = functions - functions[:, :rows].sum(axis=1, keepdims=True) / rows
    result = orthonormalised(centred, np.zeros(len(centred), np.intp))
    return result[result.any(axis=1)]


def products(variables: list[Variable], places: Subset) -> list[Block]:
    """An interaction: the product of straight lines, and apart from it those of all other factors."""
    chosen = [variables[j] for j in places]
    rows = chosen[0].factors.shape[1] - len(chosen[0].grid)
    counts = [len(each.factors) if len(places) == 2 or each.category else 1 for each in chosen]
    picks = np.indices(counts).reshape(len(places), -1)
    rough = np.any(
        [pick > 0 if not each.category else pick < 0 for pick, each in zip(picks, chosen, strict=True)],
        axis=0,
    )
    blocks = []
    for kept, shrunk in ((~rough, False), (rough, True)):
        if kept.any():
            functions = tuple(each.factors[pick[kept]] for each, pick in zip(chosen, picks, strict=True))
            values = functions[0][:, :rows]
            for each in functions[1:]:
                values = values * each[:, :rows]
            blocks.append(Block(places, functions, values, shrunk))
    return blocks
