"""The reading grid of Degeest, Frénay and Verleysen: six properties of a criterion, measured on a table."""

from germane.grid.result import Grid
from germane.grid.workflow import reading_grid

__all__ = ["Grid", "reading_grid"]
