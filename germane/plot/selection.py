"""Pictures of a selection."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from germane.extras import require
from germane.plot import canvas
from germane.plot.canvas import BLUE, GREY, ORANGE, Axes, text
from germane.result import Result, Step
from germane.table.inputs import as_table
from germane.table.options import TableOptions
from germane.table.reading import prepare

_MOST_POINTS, _MOST_LEVELS = 3000, 12
_P_TICKS = {0: "1", 1: "0.1", 2: "0.01", 3: "0.001", 5: "1e-5", 10: "1e-10", 30: "1e-30", 100: "1e-100"}


def path(result: Result, ax: Axes | None = None) -> Axes:
    """Each step of the search, and the one turned down: its p-value against its threshold.

    Where no step was tested, the score after each step is shown instead.
    """
    steps = [*result.steps, *([result.rejected] if result.rejected else [])]
    ax = canvas.axes(ax, canvas.height_for(len(steps)))
    if not steps:
        return canvas.blank(ax, "The search made no step.")
    tested = any(step.p_value is not None for step in steps)
    values = (
        _strength(step.p_value for step in steps) if tested else np.array([s.score for s in steps], float)
    )
    places, taken = np.arange(len(steps)), len(result.steps)
    marks = {
        "taken": ax.scatter(values[:taken], places[:taken], color=BLUE, zorder=3, clip_on=False),
        "turned down": ax.scatter(values[taken:], places[taken:], color=GREY, zorder=3, clip_on=False),
    }
    if tested:
        thresholds = _strength(step.threshold for step in steps)
        marks["threshold"] = ax.scatter(thresholds, places, marker="|", s=220, color=ORANGE, zorder=2)
        ax.hlines(places, 0, values, color=GREY, linewidth=0.8)
        _p_value_axis(ax, np.nanmax([*values, *thresholds]))
    else:
        ax.plot(values, places, color=GREY, linewidth=0.8)
        ax.set_xlabel("score after the step")
    canvas.label_lines(ax, [_move(step) for step in steps])
    canvas.legend(ax, list(marks.values()), list(marks))
    return ax


def _strength(p_values: Iterable[float | None]) -> NDArray[np.float64]:
    return -np.log10(np.maximum(np.array(list(p_values), dtype=float), 1e-300))


def _p_value_axis(ax: Axes, strongest: float) -> None:
    """A scale that has room both for 0.05 and for 1e-100."""
    ax.set_xscale("asinh", linear_width=2)
    crowded = (2, 5) if strongest > 20 else ()
    ticks = {place: label for place, label in _P_TICKS.items() if place not in crowded}
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set_xticks([], minor=True)
    ax.set_xlim(0, 1.15 * max(strongest, 2))
    ax.set_xlabel("p-value (further right is stronger evidence)")


def _move(step: Step) -> str:
    parts = [f"+ {name}" for name in step.added] + [f"− {name}" for name in step.removed]
    return ", ".join(text(part, 36 // len(parts[:2])) for part in parts[:2]) + (", …" if parts[2:] else "")


def relations(result: Result, X: object, y: object, axes: Axes | None = None) -> np.ndarray:
    """The target against each selected column, with its median along the way. Gaps are left out.

    Args:
        result: A result of `select`.
        X: The table that it was given.
        y: Its target.
        axes: One for each column to show, from the first.
    """
    axes = _panels(len(result.features)) if axes is None else np.ravel(axes)
    table, names = as_table(X), result.features[: len(axes)]
    if names:
        others = [name for name in table.names if name not in names]
        data = prepare(
            X, y, TableOptions(keep=names, exclude=others, categorical=result.settings.categorical)
        )
    for ax, name in zip(axes, names, strict=False):
        column = data.names.index(name)
        seen = ~np.isnan(data.X[:, column])
        x, target = data.X[seen, column], data.y[seen]
        cells = np.asarray(table.columns[table.locate(name)])[data.source_rows][seen]
        if column in data.categorical:
            _levels(canvas.axes(ax), x, target, cells)
        else:
            _scatter(canvas.axes(ax), x, target, cells)
        ax.set_xlabel(text(name, 28 if len(axes) <= 12 else 20))
        if (spec := ax.get_subplotspec()) is None or spec.is_first_col():
            ax.set_ylabel(text(result.target, 22))
    for ax in axes[len(names) :]:
        canvas.blank(ax, "Nothing was selected." if ax is axes[0] else "")
    return axes


def _panels(count: int) -> np.ndarray:
    shape, height = canvas.panel_layout(count)
    return np.ravel(
        require("matplotlib.pyplot", "plot").subplots(
            *shape, figsize=(canvas.WIDTH, height), layout="constrained"
        )[1]
    )


def _dots(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    some = np.random.default_rng(0).permutation(len(x))[:_MOST_POINTS]
    alpha = float(np.clip(12 / np.sqrt(len(some)), 0.2, 0.8))
    ax.scatter(x[some], y[some], s=7, color=BLUE, alpha=alpha, linewidths=0, rasterized=True)


def _scatter(ax: Axes, x: np.ndarray, y: np.ndarray, cells: np.ndarray) -> None:
    _dots(ax, x, y)
    bins = (
        np.searchsorted(np.sort(x), x) * np.clip(len(x) // 25, 2, 12) // len(x)
    )  # equal values stay together
    medians = [(np.median(x[bins == each]), np.median(y[bins == each])) for each in np.unique(bins)]
    ax.plot(*zip(*medians, strict=True), color=ORANGE, linewidth=1.8)
    if cells.dtype.kind == "M" or hasattr(cells[0], "year"):
        ends = [x.argmin(), x.argmax()]
        ax.set_xticks(x[ends], [str(cell)[:10] for cell in cells[ends]])


def _levels(ax: Axes, codes: np.ndarray, y: np.ndarray, cells: np.ndarray) -> None:
    """Categories have no order of their own, so they stand in that of their medians."""
    _, first, level = np.unique(codes, return_index=True, return_inverse=True)
    medians = np.array([np.median(y[level == each]) for each in range(len(first))])
    places = np.argsort(np.argsort(medians))
    _dots(ax, places[level] + np.random.default_rng(0).uniform(-0.25, 0.25, len(y)), y)
    ax.hlines(medians, places - 0.4, places + 0.4, color=ORANGE, linewidth=1.8)
    ax.set_xticks([])
    if len(first) <= _MOST_LEVELS:
        labels = [text(cell, 12) for cell in cells[first]]
        ax.set_xticks(
            places, labels, **({"rotation": 35, "ha": "right"} if len("".join(labels)) > 20 else {})
        )
