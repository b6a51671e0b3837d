"""What an estimation of effects returns."""

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Subset
from stopping.effects.power import CENTRAL_RANGE
from stopping.effects.responses import Scale
from stopping.effects.shapes import Shape


@frozen(eq=False)
class Surface:
    """An interaction: the adjusted effect of its first column, with the others held at a few values.

    Attributes:
        columns: Those that interact.
        held: For each line, the values of the other columns.
        means: Lines by the values of the first column's effect.
    """

    columns: Subset
    held: Array
    means: Array


@frozen(eq=False)
class ColumnEffect:
    """What one column does to one response, adjusted for the other columns.

    Attributes:
        shape: Its name.
        size: Its range over the central 90% of the column. For "spread", that of the standard deviation; for
            "joint", the largest with its partners held low or high.
        clear: Whether the range is beyond chance. If not, the shape is a guess.
        level: For a probability, the code of the class; of ordered classes, the lowest that counts.
        values: The column's values or level codes; NaN is a gap.
        means: The mean prediction at each. For "spread", the standard deviation.
        low: With `high`, a 95% band.
        surfaces: Its interactions.
    """

    shape: Shape
    size: float
    clear: bool
    level: int | None
    values: Array
    means: Array
    low: Array
    high: Array
    surfaces: tuple[Surface, ...]


@frozen(eq=False)
class Effects:
    """What `estimate_effects` returns.

    Attributes:
        scale: That of the effects: "mean", "probability" or "log hazard".
        columns: For each column, its effect on the response that it moves most.
        explained: The share of the outcome's variation that the columns explain.
        noise: The standard error, on the scale of the effects, of the slope per standard deviation that a
            further column would get, were it independent of these and from row to row.
        information: The number of rows of a numeric target that would measure an effect as well.
        rows: How many rows the model was fitted to.
    """

    scale: Scale
    columns: tuple[ColumnEffect, ...]
    explained: float
    noise: float
    information: float
    rows: int

    def detectable(self, z: float) -> float:
        """The size of a further straight effect, in a normal column, whose slope has `z` standard errors."""
        size = float(CENTRAL_RANGE * z * self.noise)
        return (
            float(np.tanh(size)) if self.scale == "probability" else size
        )  # which bends before it reaches 1
