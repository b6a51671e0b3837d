"""The pictures of each report, as data URLs."""

import warnings
from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO

import numpy as np

from germane import plot
from germane.consensus import Consensus
from germane.extras import require
from germane.grid import Grid
from germane.plot import adjusted, canvas
from germane.plot.canvas import HEIGHT, WIDTH, Axes, height_for, panel_layout, share_legend, text
from germane.plot.consensus import leading
from germane.report.selection import by_size
from germane.result import Result
from germane.validation import Validation

Drawn = Iterator[tuple[str, Axes]]  # a name for the template, and axes of the figure

MOST_PANELS = 48
PANEL_WIDTH, PANEL_HEIGHT, PATH_WIDTH = 2.9, 2.0, 4.8  # inches, which a phone can show
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "germane", "font.size": 8.5}


def pictures(result: object, X: object, y: object, **roles: object) -> dict[str, str]:
    """Each picture that suits the result, by name."""
    with require("matplotlib.style", "plot").context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser sets the text, with its own fonts
        return {name: _url(np.ravel(axes)[0]) for name, axes in _draw(result, X, y, roles)}


def _draw(result: object, X: object, y: object, roles: dict[str, object]) -> Drawn:
    match result:
        case Result():
            return _selection(result, X, y, roles)
        case Consensus():
            return _consensus(result)
        case Grid():
            return _grid(result)
        case Validation():
            return _validation(result)
    raise TypeError(f"There is no report for {type(result).__name__}; pass a result of germane.")


def _axes(height: float, shape: tuple[int, int] = (1, 1), width: float = WIDTH) -> Axes:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained").subplots(*shape)


def _panel(height: float) -> Axes:
    return canvas.axes(_axes(height, width=PANEL_WIDTH))


def _url(ax: Axes) -> str:
    svg = BytesIO()
    ax.figure.savefig(
        svg, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"


def _selection(result: Result, X: object, y: object, roles: dict[str, object]) -> Drawn:
    """Each panel is a picture of its own, so that a narrow screen can stack them."""
    effects = by_size(result)[:MOST_PANELS]
    for place, effect in enumerate(effects):
        ax = _panel(max(PANEL_HEIGHT, 0.9 + 0.15 * min(len(effect.labels), adjusted.MOST_LEVELS)))
        adjusted.draw_effect(ax, effect, adjusted.shared_limits(effect, effects))
        yield f"effect {place}", ax
    for place, pair in enumerate(adjusted.distinct_interactions(effects)[:MOST_PANELS]):
        adjusted.draw_interaction(ax := _panel(PANEL_HEIGHT + 0.7), *pair)
        yield f"interaction {place}", ax
    if result.features and X is not None:
        panels = [_panel(PANEL_HEIGHT) for _ in result.features[:MOST_PANELS]]
        for place, ax in enumerate(plot.relations(result, X, y, panels, **roles)):
            yield f"relation {place}", ax
    if result.path:
        yield "sizes", plot.sizes(result, _axes(HEIGHT))
    elif result.steps or result.rejected:
        yield "path", plot.path(result, _axes(height_for(len(result.steps) + 1), width=PATH_WIDTH))


def _consensus(result: Consensus) -> Drawn:
    yield "frequencies", plot.frequencies(result, _axes(height_for(len(leading(result)))))
    if result.separations:
        left, right = _axes(2.6, (1, 2))
        yield "k", (plot.separation(result, left), plot.distributions(result, right))


def _grid(result: Grid) -> Drawn:
    for property, noise_in in (("P3", "y"), ("P4", "y"), ("P5", "y"), ("P6", "y"), ("P6", "X")):
        if criteria := list(dict.fromkeys(p.criterion for p in result.points if p.property == property)):
            shape, height = panel_layout(len(criteria))
            axes = np.ravel(_axes(height, shape))
            for ax, criterion in zip(axes, criteria, strict=False):
                plot.curves(result, property, criterion, ax, noise_in=noise_in)
                ax.set(title=text(criterion, 26), ylabel=ax.get_ylabel() if property == "P4" else "score")
            for ax in axes[len(criteria) :]:
                ax.set_axis_off()
            share_legend(list(axes))
            yield f"P6 {noise_in}" if property == "P6" else property, axes


def _validation(result: Validation) -> Drawn:
    yield "errors", plot.errors(result, _axes(height_for(2 * len(result.subsets) + 1)))
    if any(fit.cost for fit in result.subsets[-1].fits):
        left, right = _axes(2.8, (1, 2))
        share_legend([plot.costs(result, left), plot.costs(result, right, model="network")])
        yield "costs", left
