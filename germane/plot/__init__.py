"""Pictures of results. Each function draws on the matplotlib axes that it is given, or on new ones, and
returns them."""

from germane.plot.adjusted import effects, interactions
from germane.plot.columns import relations
from germane.plot.consensus import distributions, frequencies, separation
from germane.plot.prediction import sizes
from germane.plot.ratings import curves, grid
from germane.plot.selection import path
from germane.plot.validation import costs, errors

__all__ = [
    "costs",
    "curves",
    "distributions",
    "effects",
    "errors",
    "frequencies",
    "grid",
    "interactions",
    "path",
    "relations",
    "separation",
    "sizes",
]
