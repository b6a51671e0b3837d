"""Pictures of a validation."""

import numpy as np

from germane.plot import canvas
from germane.plot.canvas import INK, Axes, text
from germane.validation import Validation
from germane.validation.result import HIGHER_IS_BETTER


def errors(result: Validation, ax: Axes | None = None) -> Axes:
    """The test score of each model on each subset, against that without any column."""
    ax = canvas.axes(ax, canvas.height_for(2 * len(result.subsets) + 1))
    places, marks, count = np.arange(len(result.subsets)), {}, len(result.subsets[0].fits)
    for index, fits in enumerate(zip(*(subset.fits for subset in result.subsets), strict=True)):
        centres, lengths = places + 0.75 * (index - (count - 1) / 2) / count, [fit.score for fit in fits]
        marks[text(fits[0].model, 28)] = ax.barh(centres, lengths, 0.69 / count, color=canvas.colour(index))
    baseline = "the mean" if result.metric == "RMSE" else "no column"
    marks[baseline] = ax.axvline(result.baseline, color=INK, linestyle="--", linewidth=1)
    canvas.label_lines(ax, [f"{text(subset.name, 22)} ({len(subset.features)})" for subset in result.subsets])
    canvas.legend(ax, list(marks.values()), list(marks), columns=4)
    better = "longer" if result.metric in HIGHER_IS_BETTER else "shorter"
    ax.set_xlabel(f"test {result.metric} of {text(result.target)} ({better} is better)")
    if result.metric in HIGHER_IS_BETTER:
        ax.set_xlim(0, 1)
    return ax


def costs(result: Validation, ax: Axes | None = None, *, model: str = "gradient descent") -> Axes:
    """The training cost at each pass over the rows, for each subset, of "gradient descent" or "network"."""
    if model not in ("gradient descent", "network"):
        raise ValueError(f"Only 'gradient descent' and 'network' have a cost curve, not {model!r}.")
    ax, lines = canvas.axes(ax), {}
    if not any(fit.model == model for fit in result.subsets[0].fits):
        return canvas.blank(ax, "These models have no cost curve.")
    for index, subset in enumerate(result.subsets):
        if cost := next(fit.cost for fit in subset.fits if fit.model == model):
            (lines[subset.name],) = ax.plot(range(1, len(cost) + 1), cost, color=canvas.colour(index))
    canvas.legend(ax, list(lines.values()), [text(name, 18) for name in lines], columns=2)
    ax.set(ylim=(0, None), xlabel=f"pass of the {model}", ylabel="training cost")
    ax.set_xlim(0.9, max(10, ax.get_xlim()[1]))
    canvas.log_x(ax)
    return ax
