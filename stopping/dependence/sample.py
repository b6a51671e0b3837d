"""A table as the recognition of dependent rows sees it."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices, standardised
from stopping.dependence.noise import White
from stopping.dependence.pilot import Pilot
from stopping.dependence.serial import calendar_cycles
from stopping.regression.basis import basis_of
from stopping.regression.columns import Columns
from stopping.regression.span import Span

ROWS = 10_000  # dependence that so many rows do not show is too weak to matter
SMOOTH = 12  # basis functions that take out a column's own effect


@frozen(eq=False)
class Sample:
    """The arguments of `infer_rows`, with `X` as columns by rows, and one response as `y`."""

    X: Array
    y: Array
    categorical: tuple[int, ...] = ()
    times: tuple[int, ...] = ()
    clocks: tuple[int, ...] = ()
    coordinates: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Indices) -> "Sample":
        return self if len(rows) == len(self) else evolve(self, X=self.X[:, rows], y=self.y[rows])

    @cached_property
    def head_rows(self) -> Indices:
        """A few long stretches of rows."""
        if len(self) <= ROWS:
            return np.arange(len(self))
        return (
            np.linspace(0, len(self) - ROWS // 4, 4).astype(np.intp)[:, None] + np.arange(ROWS // 4)
        ).ravel()

    @cached_property
    def head(self) -> "Sample":
        return self.take(self.head_rows)

    @cached_property
    def pilot(self) -> Pilot:
        cycles = {j: (self.X[j], calendar_cycles(self.X[j])) for j in self.times}
        return Pilot(Columns.of(self.X, self.categorical, cycles))

    @cached_property
    def target(self) -> Array:
        return standardised(self.y)

    @cached_property
    def residual(self) -> Array:
        """What the columns leave of y, if the rows are taken as independent."""
        return self.pilot.fit(self.target, White()).residual

    @cached_property
    def lines(self) -> Array:
        """Each column as one bounded number with mean 0."""
        waves = self.pilot.columns.wave
        return waves - waves.mean(axis=1, keepdims=True, dtype=float)

    def beyond(self, values: Array, number: Array) -> Array:
        """What no smooth function of `number` explains of `values`."""
        smooth = basis_of(number, min(SMOOTH, len(np.unique(number)) // 3 + 1)).values
        return Span.of(np.vstack([np.ones(len(self)), smooth])).residual(values)

    def is_lattice(self, column: int) -> bool:
        """Whether a column's values are about evenly spaced, as codes and rounded measurements are."""
        values = self.X[column]
        steps = np.diff(np.unique(values[~np.isnan(values)]))
        return len(steps) > 0 and bool(np.median(steps) < 3.5 * np.quantile(steps, 0.02))
