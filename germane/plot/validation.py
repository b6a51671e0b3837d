"""Pictures of a validation."""

import numpy as np

from germane.plot import canvas
from germane.plot.canvas import INK, Axes, text
from germane.validation import Validation


def errors(result: Validation, ax: Axes | None = None) -> Axes:
    """The test error of each model on each subset, against that of always predicting the mean."""
    ax = canvas.axes(ax, canvas.height_for(2 * len(result.subsets) + 1))
    places, marks = np.arange(len(result.subsets)), {}
    for index, fits in enumerate(zip(*(subset.fits for subset in result.subsets), strict=True)):
        lengths = [fit.rmse for fit in fits]
        marks[fits[0].model] = ax.barh(places + 0.25 * (index - 1), lengths, 0.23, color=canvas.colour(index))
    marks["the mean"] = ax.axvline(result.baseline, color=INK, linestyle="--", linewidth=1)
    canvas.label_lines(ax, [f"{text(subset.name, 22)} ({len(subset.features)})" for subset in result.subsets])
    canvas.legend(ax, list(marks.values()), list(marks), columns=4)
    ax.set_xlabel(f"test RMSE of {text(result.target)} (shorter is better)")
    return ax


def costs(result: Validation, ax: Axes | None = None, *, model: str = "gradient descent") -> Axes:
    """The training cost at each pass over the rows, for each subset, of "gradient descent" or "network"."""
    if model not in ("gradient descent", "network"):
        raise ValueError(f"Only 'gradient descent' and 'network' have a cost curve, not {model!r}.")
    ax, lines = canvas.axes(ax), {}
    for index, subset in enumerate(result.subsets):
        if cost := next(fit.cost for fit in subset.fits if fit.model == model):
            (lines[subset.name],) = ax.plot(range(1, len(cost) + 1), cost, color=canvas.colour(index))
    canvas.legend(ax, list(lines.values()), [text(name, 18) for name in lines], columns=2)
    ax.set(ylim=(0, None), xlabel=f"pass of the {model}", ylabel="training cost")
    ax.set_xlim(0.9, max(10, ax.get_xlim()[1]))
    canvas.log_x(ax)
    return ax
