"""Laws that any criterion should obey, and Hypothesis strategies for the data to try them on.

A law is a function `(criterion, X, y)` that raises `AssertionError` if it is broken. `check` runs them all:

    >>> from relevance import AdjustedR2
    >>> check(AdjustedR2())
"""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from relevance.scoring import scorer

try:
    import hypothesis
    from hypothesis import strategies
except ImportError as error:
    raise ImportError("relevance.testing needs Hypothesis: run `pip install hypothesis`.") from error

__all__ = [
    "batch_equals_single",
    "check",
    "column_order",
    "invariance",
    "purity",
    "regression_data",
    "row_order",
    "signal_above_noise",
]

Function = Callable[[NDArray, NDArray], float]

_SMOOTH = {"normal": lambda z: z, "heavy": lambda z: np.exp(1.5 * z)}
_TIED = {
    "rounded": lambda z: np.round(z, 1),
    "counts": lambda z: np.round(np.abs(2 * z)),
    "binary": lambda z: 1.0 * (z > np.median(z)),
    "zero-inflated": lambda z: np.maximum(z - np.median(z), 0),
}
_CHANGES = {
    "affine": lambda X: X * np.geomspace(0.03, 70, X.shape[1]) + np.arange(1, X.shape[1] + 1),
    "monotone": lambda X: np.arcsinh(X) ** 3,
}


@strategies.composite
def regression_data(
    draw: strategies.DrawFn,
    *,
    min_rows: int = 60,
    max_rows: int = 120,
    max_columns: int = 4,
    ties: bool = True,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A strategy for `(X, y)`: correlated columns, and a target that depends on them more or less.

    Each is normal or heavy-tailed or, with `ties`, also rounded, counts, binary or zero-inflated.
    """
    shapes = _SMOOTH | _TIED if ties else _SMOOTH
    rows = draw(strategies.integers(min_rows, max(min_rows, max_rows)))
    kinds = draw(
        strategies.lists(strategies.sampled_from(list(shapes)), min_size=2, max_size=max_columns + 1)
    )
    shared, signal = (draw(strategies.sampled_from([0.0, 0.5, 2.0])) for _ in range(2))
    rng = np.random.default_rng(draw(strategies.integers(0, 2**32 - 1)))
    Z = (rng.normal(size=(len(kinds), rows)) + shared * rng.normal(size=rows)) / math.hypot(1, shared)
    Z[-1] = rng.normal(size=rows) + signal * (Z[0] + np.sin(2 * Z[-2]))
    *columns, y = (shapes[kind](z) for kind, z in zip(kinds, Z, strict=True))
    return np.column_stack(columns), y


def _require_same(first: float, second: float, change: str) -> None:
    if not math.isclose(first, second, rel_tol=1e-6, abs_tol=1e-8):
        raise AssertionError(f"The score went from {first:.9g} to {second:.9g} {change}.")


def purity(criterion: Function, X: NDArray, y: NDArray) -> None:
    """The same data gives the same finite score, and is left as it was."""
    given = X.copy(), y.copy()
    first = criterion(*given)
    if not (np.array_equal(given[0], X) and np.array_equal(given[1], y)):
        raise AssertionError("The criterion changed its arguments.")
    if not math.isfinite(first):
        raise AssertionError(f"The score is {first}.")
    if (second := criterion(*given)) != first:
        raise AssertionError(f"The score went from {first} to {second} at a second call.")


def row_order(criterion: Function, X: NDArray, y: NDArray) -> None:
    """The order of the rows does not matter."""
    order = np.random.default_rng(0).permutation(len(y))
    _require_same(criterion(X, y), criterion(X[order], y[order]), "when the rows were shuffled")


def column_order(criterion: Function, X: NDArray, y: NDArray) -> None:
    """The order of the columns does not matter."""
    _require_same(criterion(X, y), criterion(np.roll(X, 1, axis=1), y), "when the columns were reordered")


def invariance(criterion: Function, X: NDArray, y: NDArray, kinds: Iterable[str] | None = None) -> None:
    """Changing the columns of X in the ways that the criterion declares does not matter.

    The kinds are "affine" (other units and origins) and "monotone" (any increasing function).
    By default they are read from the criterion's attribute `invariances`.
    """
    kinds = getattr(criterion, "invariances", ()) if kinds is None else kinds
    for kind in [kinds] if isinstance(kinds, str) else kinds:
        if kind not in _CHANGES:
            raise ValueError(f"An invariance is 'affine' or 'monotone', not {kind!r}.")
        _require_same(criterion(X, y), criterion(_CHANGES[kind](X), y), f"under a change that is {kind}")


def batch_equals_single(criterion: Function, X: NDArray, y: NDArray) -> None:
    """Through `scorer`, each subset of a batch scores what it scores alone."""
    score, p = scorer(criterion, X, y), X.shape[1]
    for size in range(p):
        base, additions = tuple(range(size)), [(column,) for column in range(size, p)]
        for addition, batched in zip(additions, score(base, additions), strict=True):
            _require_same(criterion(X[:, base + addition], y), batched, f"in a batch on the base {base}")


def signal_above_noise(criterion: Function, X: NDArray, y: NDArray) -> None:
    """A column that nearly determines the target scores above the same column shuffled."""
    rng, levels = np.random.default_rng(0), np.unique(X[:, 0], return_inverse=True)[1]
    column = (levels / levels.std())[:, None]  # with its ties, but evenly spaced and on the target's scale
    target = column[:, 0] + 0.2 * rng.normal(size=len(y))
    signal, noise = criterion(column, target), criterion(rng.permutation(column), target)
    if not signal > noise:
        raise AssertionError(
            f"A column scored {signal:.9g}, but {noise:.9g} when shuffled: higher must be better."
        )


def check(
    criterion: Function,
    *,
    invariances: Iterable[str] | None = None,
    data: strategies.SearchStrategy | None = None,
    examples: int = 30,
) -> None:
    """Try every law on generated data, and raise `AssertionError` for the simplest case that breaks one.

    Args:
        criterion: Any function `(X, y) -> float`.
        invariances: "affine", "monotone" or both. By default, the criterion's attribute of that name.
        data: A strategy for `(X, y)`. By default `regression_data()`.
        examples: How many data sets to try. They are the same at every run.
    """
    declared = partial(invariance, kinds=invariances)
    laws = purity, row_order, column_order, declared, batch_equals_single, signal_above_noise

    @hypothesis.settings(
        max_examples=examples, deadline=None, derandomize=True, database=None, report_multiple_bugs=False
    )
    @hypothesis.given(regression_data() if data is None else data)
    def obeys_the_laws(case: tuple[NDArray, NDArray]) -> None:
        for law in laws:
            law(criterion, *case)

    with np.printoptions(threshold=12, precision=3):  # for the failing case in the report
        obeys_the_laws()
