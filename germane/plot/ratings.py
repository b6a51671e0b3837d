"""Pictures of a reading grid."""

from itertools import product
from typing import TYPE_CHECKING

from germane.grid.result import PROPERTIES, RATINGS, Grid
from germane.plot import canvas
from germane.plot.canvas import BLUE, INK, Axes, text
from germane.wording import listed

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.lines import Line2D

_SHADES = dict(zip(RATINGS, ("#9cc5ea", "#d9e9f7", "#fbe7c9", "#f2b68c"), strict=True))


def grid(result: Grid, ax: Axes | None = None) -> Axes:
    """The rating of each criterion for each property, as a coloured table."""
    ax, ratings = canvas.axes(ax), result.ratings
    for (column, criterion), (row, code) in product(enumerate(result.criteria), enumerate(PROPERTIES)):
        rating = ratings[criterion][code]
        ax.barh(row, 0.96, 0.9, left=column - 0.48, color=_SHADES[rating])
        ax.text(column, row, rating, ha="center", va="center", color=INK)
    canvas.label_lines(ax, [f"{code} {name}" for code, name in PROPERTIES.items()])
    room = max(8, 54 // len(result.criteria))
    ax.set_xticks(range(len(result.criteria)), [text(criterion, room) for criterion in result.criteria])
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.set_xlim(-0.5, len(result.criteria) - 0.5)
    ax.spines[:].set_visible(False)
    return ax


def curves(
    result: Grid, property: str, criterion: str | None = None, ax: Axes | None = None, *, noise_in: str = "y"
) -> Axes:
    """The measurements behind one rating.

    P1 and P2 are the share of probes found, and P4 the time over the rows. The others have a line for each
    feature, in a band of one standard deviation: its score over k (P3), over the rows (P5), and over the
    share of noisy rows (P6; fainter lines for weaker noise).

    Args:
        result: A result of `reading_grid`.
        property: "P1" to "P6".
        criterion: The label of a criterion; by default, the first.
        ax: Where to draw.
        noise_in: For P6, "X" or "y".
    """
    criterion = result.criteria[0] if criterion is None else criterion
    for given, known in ((criterion, result.criteria), (noise_in, ("X", "y"))):
        if given not in known:
            raise ValueError(f"{given!r} is not one of {listed(known)}.")
    frame, ax = result.curves(property), canvas.axes(ax)
    if frame.empty or (frame := frame[frame.criterion == criterion]).empty:
        return canvas.blank(ax, "No k to set." if property == "P3" else "Not measured.")
    if property in ("P1", "P2"):
        ax.bar(frame.probe, 100 * frame.found, 0.6, color=BLUE)
        ax.set(ylim=(0, 100), ylabel="found, in % of draws")
    elif property == "P4":
        ax.plot(frame.rows, 1000 * frame.seconds, "o-", color=BLUE, markersize=4)
        ax.set(xlim=(0, None), ylim=(0, 1100 * frame.seconds.max()), xlabel="rows", ylabel="ms a feature")
        ax.locator_params(axis="x", nbins=3)
    elif property == "P6":
        _noise(ax, frame[frame.noise_in == noise_in].assign(share=lambda part: 100 * part.share))
        ax.set(xlabel=f"% of rows with noise in {noise_in}", ylabel=text(criterion, 22))
    else:
        along = "k" if property == "P3" else "rows"
        _name_lines(ax, _lines(ax, frame, along))
        ax.set(xlabel=along, ylabel=text(criterion, 22))
        canvas.log_x(ax)
    return ax


def _noise(ax: Axes, frame: "pd.DataFrame") -> None:
    for amplitude, part in frame.groupby("amplitude"):
        lines = _lines(ax, part, "share", strength=amplitude / frame.amplitude.max())
    _name_lines(ax, lines)


def _lines(ax: Axes, frame: "pd.DataFrame", along: str, strength: float = 1.0) -> dict[object, "Line2D"]:
    lines = {}
    for index, (feature, part) in enumerate(frame.groupby("feature", sort=False)):
        colour, low, high = canvas.colour(index), part.score - part.spread, part.score + part.spread
        (lines[feature],) = ax.plot(part[along], part.score, color=colour, alpha=strength)
        if strength == 1:
            ax.fill_between(part[along], low, high, color=colour, alpha=0.15, linewidth=0)
    return lines


def _name_lines(ax: Axes, lines: dict[object, "Line2D"]) -> None:
    canvas.legend(ax, list(lines.values()), [text(feature, 24) for feature in lines])
