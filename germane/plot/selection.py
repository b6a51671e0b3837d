"""The path of a selection."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from germane.plot import canvas
from germane.plot.canvas import BLUE, GREY, ORANGE, Axes, text
from germane.plot.prediction import sizes
from germane.result import Result, Step

_P_TICKS = {0: "1", 1: "0.1", 2: "0.01", 3: "0.001", 5: "1e-5", 10: "1e-10", 30: "1e-30", 100: "1e-100"}


def path(result: Result, ax: Axes | None = None) -> Axes:
    """Each step of the search, and the one turned down: its p-value against its threshold.

    Where no step was tested, the score after each step is shown instead; for `goal="predict"`, `sizes`.
    """
    if result.path:
        return sizes(result, ax)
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
