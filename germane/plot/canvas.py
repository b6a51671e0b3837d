"""What the pictures share: axes, colours, and users' names as plain text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from germane.extras import require
from germane.wording import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist

Axes = Any  # matplotlib is an extra, and is imported only to draw

BLUE, LIGHT_BLUE, ORANGE, GREY, INK = "#1f63a8", "#8db8e0", "#d9730d", "#a8afb8", "#222b36"
SERIES = (BLUE, ORANGE, "#2a9176", "#a0519f", "#c0392b", "#6b7280")
WIDTH, HEIGHT = 7.0, 3.2  # inches


def axes(ax: Axes | None, height: float = HEIGHT) -> Axes:
    """`ax`, or the axes of a new figure, without the frame's top and right."""
    if ax is None:
        _, ax = require("matplotlib.pyplot", "plot").subplots(figsize=(WIDTH, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def height_for(lines: int) -> float:
    """The height of a picture with so many labelled lines."""
    return 1.3 + 0.24 * max(lines, 2)


def panel_layout(count: int) -> tuple[tuple[int, int], float]:
    """The rows and columns for so many small pictures, and the height of their figure."""
    columns = 4 if count > 12 else 2 if count == 4 else min(max(count, 1), 3)
    rows = max(1, -(-count // columns))
    return (rows, columns), (1.5 if count > 12 else 2.2) * rows + 0.3


def panels(count: int, height: float = 1.0) -> np.ndarray:
    """The axes of a new figure with room for so many small pictures, `height` times as tall as usual."""
    shape, inches = panel_layout(count)
    pyplot = require("matplotlib.pyplot", "plot")
    return np.ravel(pyplot.subplots(*shape, figsize=(WIDTH, inches * height), layout="constrained")[1])


def blank_rest(panels: np.ndarray, used: int, message: str) -> np.ndarray:
    """Clear the panels that were not used. If none was, the first says why."""
    for ax in panels[used:]:
        blank(ax, message if ax is panels[0] else "")
    return panels


def log_x(ax: Axes) -> None:
    """A logarithmic x axis with a few plain numbers, which stay apart however narrow the range."""
    from matplotlib import ticker

    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1,) if high > 100 * low else (1, 3)))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())


def text(name: object, most: int = 34) -> str:
    """A name that matplotlib will not read as a formula. A long one loses its middle, not its telling end."""
    whole = printable(name)
    short = whole if len(whole) <= most else f"{whole[: most // 2]}…{whole[-(most // 2 - 1) :]}"
    return short.replace("$", r"\$")


def label_lines(ax: Axes, labels: Sequence[str]) -> None:
    """Label the positions 0, 1, ... from the top down."""
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def legend(ax: Axes, handles: Sequence["Artist"], labels: Sequence[str], columns: int = 3) -> None:
    """A legend above the axes, where it hides nothing."""
    shown = [f" {label}" if label.startswith("_") else label for label in labels]  # or matplotlib drops it
    style = {"frameon": False, "fontsize": "small", "borderaxespad": 0.2, "columnspacing": 1.2}
    ax.legend(handles, shown, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, **style)


def share_legend(panels: Sequence[Axes]) -> None:
    """Replace the equal legends of a figure's panels with one above them all."""
    legends = [ax.get_legend() for ax in panels if ax.get_legend()]
    for each in legends:
        each.remove()
    if legends:
        labels = [label.get_text() for label in legends[0].texts]
        columns = 6 if sum(map(len, labels)) < 60 else 3
        place = {"loc": "outside upper center", "ncols": columns, "frameon": False}
        panels[0].figure.legend(legends[0].legend_handles, labels, **place)


def blank(ax: Axes, message: str) -> Axes:
    """Say why there is nothing to draw."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes)
    return ax


def colour(index: int) -> str:
    """The colour of one line among several."""
    return SERIES[index % len(SERIES)]
