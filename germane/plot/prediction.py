"""The path of `goal="predict"`."""

import numpy as np

from germane.plot import canvas
from germane.plot.canvas import BLUE, GREY, LIGHT_BLUE, ORANGE, Axes
from germane.result import Result

_TICKS = (0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000)


def sizes(result: Result, ax: Axes | None = None) -> Axes:
    """The cross-validated error against the number of features, beside that of all features."""
    if (path := result.path) is None:
        raise ValueError('Only a finished result of goal="predict" has a path of sizes.')
    ax, whole, chosen = canvas.axes(ax), path.everything, path.selection
    tried = path.sizes if chosen is whole or whole.size <= 2 * path.sizes[:-1][-1].size else path.sizes[:-1]
    size, error, spread = np.array([(each.size, each.error, each.standard_error) for each in tried]).T
    ax.axhspan(
        whole.error - whole.standard_error, whole.error + whole.standard_error, color=GREY, alpha=0.25, lw=0
    )
    ax.fill_between(size, error - spread, error + spread, color=LIGHT_BLUE, alpha=0.5, lw=0)
    marks = {
        "selected within each fold": ax.plot(size, error, color=BLUE, marker="o", markersize=3)[0],
        f"all {whole.size:,} features": ax.axhline(whole.error, color=GREY, linestyle="--"),
        f"chosen: {chosen.size}": ax.scatter([chosen.size], [chosen.error], s=70, color=ORANGE, zorder=3),
    }
    ax.set_xscale("asinh", linear_width=3)
    ticks = [tick for tick in _TICKS if size[0] <= tick <= size[-1]] or [int(size[0]), int(size[-1])]
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.set_xticks([], minor=True)
    ax.set(xlabel="number of features", xlim=(size[0] - 0.2, 1.05 * size[-1] + 0.1))
    ax.set_ylabel(f"held-out {path.loss}\n(1 without features)")
    canvas.legend(ax, list(marks.values()), list(marks))
    return ax
