"""The target against each selected column: medians for numbers, rates for classes, and survival curves."""

import numpy as np
from attrs import frozen

import stopping
from germane.plot import canvas
from germane.plot.canvas import BLUE, ORANGE, Axes, text
from germane.result import Result, Target
from germane.table.data import Data, Indices, Values
from germane.table.inputs import Table, as_table
from germane.table.options import TableOptions
from germane.table.reading import prepare

_MOST_POINTS, _MOST_LEVELS, _MOST_BINS = 3000, 20, 12
_ROWS_PER_MEDIAN, _ROWS_PER_RATE = 25, 50
_MOST_LINES = len(canvas.SERIES)
_SURVIVAL_BINS = 3
_ROOM_FOR_LABELS = 20  # characters across a panel


@frozen(eq=False)
class _Panel:
    """One column beside one target, on the rows where it has a value. `cells` are as the user wrote them."""

    x: Values
    cells: np.ndarray
    categorical: bool
    y: stopping.Outcome
    target: Target
    weights: Values

    def bins(self, count: int) -> Indices:
        """Codes from 0 for its levels, or for about `count` stretches of equally many rows."""
        levels, codes = np.unique(self.x, return_inverse=True)
        if self.categorical or len(levels) <= count:
            return codes
        ranks = np.searchsorted(np.sort(self.x), self.x)  # equal values stay together
        bins = np.unique(ranks * count // len(self.x), return_inverse=True)[1]
        return bins if bins.any() else np.intp(1) * (self.x == levels[-1])

    def medians(self, values: Values, bins: Indices) -> Values:
        return np.array([_median(values[bins == b], self.weights[bins == b]) for b in range(bins.max() + 1)])

    def cell(self, row: np.intp) -> str:
        """A row's value, in few characters."""
        cell = self.cells[row]
        if self.categorical:
            return text(cell, 20)
        return (
            str(cell)[:10]
            if self.is_date
            else np.format_float_positional(self.x[row], 3, fractional=False, trim="-")
        )

    @property
    def is_date(self) -> bool:
        return self.cells.dtype.kind == "M" or hasattr(self.cells[0], "year")


def relations(
    result: Result,
    X: object,
    y: object,
    axes: Axes | None = None,
    *,
    event: object = None,
    weights: object = None,
) -> np.ndarray:
    """The target against each selected column. Gaps are left out.

    Numbers are shown with their median along the way, classes as their rates, and times to an event as
    Kaplan-Meier curves for the column's levels or thirds. Of several targets, a column is shown with the
    first for which it matters.

    Args:
        result: A result of `select`.
        X: The table that it was given.
        y: Its target.
        axes: One for each column to show, from the first.
        event: Its `event`, unless that was the name of a column.
        weights: The same for its `weights`.
    """
    axes = canvas.panels(len(result.features)) if axes is None else np.ravel(axes)
    table, names = as_table(X), result.features[: len(axes)]
    if names:
        data = _read_again(result, table, X, y, event, weights)
    targets = {column: feature.targets for feature in result.selected for column in feature.columns}
    for ax, name in zip(axes, names, strict=False):
        place = [target.name for target in data.targets].index(targets[name][0]) if targets[name] else 0
        panel = _panel(data, table, data.names.index(name), place)
        draw = {"number": _numbers, "survival": _survival}.get(panel.target.kind, _rates)
        across, up = draw(canvas.axes(ax), panel, text(name, 28 if len(axes) <= 12 else 20))
        first = (spec := ax.get_subplotspec()) is None or spec.is_first_col()
        ax.set(xlabel=across, ylabel=up if first or len(data.targets) > 1 else "")
    canvas.blank_rest(axes, len(names), "Nothing was selected.")
    if names and len(data.targets) == 1 and data.targets[0].levels and len(axes) > 1:
        for ax in axes[1 : len(names)]:  # their colours mean the same
            if ax.figure is axes[0].figure and (legend := ax.get_legend()):
                legend.remove()
    return axes


def _read_again(result: Result, table: Table, X: object, y: object, event: object, weights: object) -> Data:
    """The selected columns and the target, as `select` read them."""
    settings, selected = result.settings, result.features
    options = TableOptions(
        keep=selected,
        exclude=[name for name in table.names if name not in selected],
        categorical=settings.categorical,
        na=settings.na or "auto",
        event=settings.event if event is None and settings.event != "values" else event,
        weights=settings.weights if weights is None and settings.weights != "values" else weights,
    )
    for role in ("event", "weights"):
        if getattr(settings, role) and getattr(options, role) is None:
            raise ValueError(f"The selection was given values as {role}=, so pass them here too.")
    return prepare(X, y, options)


def _panel(data: Data, table: Table, column: int, target: int) -> _Panel:
    seen = np.flatnonzero(~np.isnan(data.X[:, column]))
    cells = np.asarray(table.columns[table.locate(data.names[column])])[data.source_rows[seen]]
    weights = np.ones(len(seen)) if data.weights is None else data.weights[seen]
    outcome = data.outcomes[target].take(seen)
    return _Panel(
        data.X[seen, column], cells, column in data.categorical, outcome, data.targets[target], weights
    )


def _median(values: Values, weights: Values) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _numbers(ax: Axes, panel: _Panel, name: str) -> tuple[str, str]:
    x, y = panel.x, panel.y.values
    bins = panel.bins(int(np.clip(len(x) // _ROWS_PER_MEDIAN, 2, _MOST_BINS)))
    medians = panel.medians(y, bins)
    places = _place_bins(ax, panel, bins, medians)
    if panel.categorical:
        x = places[bins] + np.random.default_rng(0).uniform(-0.25, 0.25, len(y))
    some = np.random.default_rng(0).permutation(len(x))[:_MOST_POINTS]
    alpha = float(np.clip(12 / np.sqrt(len(some)), 0.2, 0.8))
    ax.scatter(x[some], y[some], s=7, color=BLUE, alpha=alpha, linewidths=0, rasterized=True)
    if panel.categorical:
        ax.hlines(medians, places - 0.4, places + 0.4, color=ORANGE, linewidth=1.8)
    else:
        ax.plot(places, medians, color=ORANGE, linewidth=1.8)
    return name, text(panel.target.name, 22)


def _rates(ax: Axes, panel: _Panel, name: str) -> tuple[str, str]:
    """The share of each class in each bin. Of two classes, one is shown, with its 95% Wilson interval."""
    from statsmodels.stats.proportion import proportion_confint

    target, weights = panel.target, panel.weights
    bins = panel.bins(int(np.clip(len(weights) // _ROWS_PER_RATE, 5, _MOST_BINS)))
    totals, shown = np.bincount(bins, weights), _classes_to_show(target)
    rates = np.array([np.bincount(bins, weights * (panel.y.values == code)) / totals for code in shown])
    places = _place_bins(ax, panel, bins, rates[0])
    if len(shown) == 1:
        rows = totals**2 / np.bincount(bins, weights**2)  # Kish's effective number
        ends = proportion_confint(rates[0] * rows, rows, method="wilson")
        ax.vlines(places, *ends, color=canvas.LIGHT_BLUE, linewidth=2)
    if panel.categorical and shown[1:]:
        starts = np.cumsum(rates, axis=0) - rates
        marks = [ax.bar(places, r, 0.7, starts[i], color=canvas.colour(i)) for i, r in enumerate(rates)]
    else:
        style = {
            "linestyle": "" if panel.categorical else "-",
            "marker": "o",
            "markersize": 3.5,
            "clip_on": False,
        }
        marks = [ax.plot(places, r, color=canvas.colour(i), **style)[0] for i, r in enumerate(rates)]
    ax.set_ylim(0, min(1, ax.get_ylim()[1]))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    if not shown[1:]:
        return name, f"{text(target.name, 16)} = {text(target.levels[shown[0]], 12)}"
    _key(ax, marks, [text(target.levels[code], 14) for code in shown])
    return name, f"share of {text(target.name, 16)}"


def _classes_to_show(target: Target) -> list[int]:
    """Of two classes the yes, the higher or the rarer; of more, the commonest, in their own order."""
    if target.described is not None:
        return [target.described]
    commonest = np.argsort(target.counts, kind="stable")[::-1][:_MOST_LINES].tolist()
    return sorted(commonest, key=None if target.is_ranked else target.levels.__getitem__)


def _survival(ax: Axes, panel: _Panel, name: str) -> tuple[str, str]:
    from statsmodels.duration.survfunc import SurvfuncRight

    bins, lines, labels = panel.bins(_SURVIVAL_BINS), [], []
    commonest = np.argsort(-np.bincount(bins), kind="stable")[:_MOST_LINES]
    for index, rows in enumerate(np.flatnonzero(bins == b) for b in sorted(commonest)):
        time, event = panel.y.time[rows], panel.y.event[rows]  # type: ignore[attr-defined]
        curve = SurvfuncRight(time, event, freq_weights=panel.weights[rows]) if event.any() else None
        times, shares = (curve.surv_times, curve.surv_prob) if curve else ([], [])
        start, shares = min(panel.y.values.min(), 0), np.r_[1, shares]
        lines += ax.step(
            np.r_[start, times, time.max()],
            np.r_[shares, shares[-1]],
            where="post",
            color=canvas.colour(index),
        )
        ends = (panel.cell(rows[pick(panel.x[rows])]) for pick in (np.argmin, np.argmax))
        labels.append(" to ".join(dict.fromkeys(ends)))
    ax.set_ylim(0, 1.02)
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.set_title(name, fontsize="medium", fontweight="bold")
    _key(ax, lines, labels)
    return text(panel.target.name, 22), "without the event"


def _key(ax: Axes, marks: list[object], labels: list[str]) -> None:
    """A small legend inside a panel. A leading space keeps matplotlib from dropping a label such as _a."""
    style = {
        "fontsize": "x-small",
        "framealpha": 0.7,
        "edgecolor": "none",
        "handlelength": 1,
        "labelspacing": 0.2,
    }
    ax.legend(marks, [f" {label}" for label in labels], loc="best", handletextpad=0.1, **style)


def _place_bins(ax: Axes, panel: _Panel, bins: Indices, heights: Values) -> Values:
    """Where each bin stands. Categories have no order of their own, so they stand in that of `heights`."""
    if not panel.categorical:
        places = panel.medians(panel.x, bins)
        if panel.is_date:
            ends = [panel.x.argmin(), panel.x.argmax()]
            ax.set_xticks(panel.x[ends], list(map(panel.cell, ends)))
        return places
    places = np.argsort(np.argsort(heights)).astype(float)
    ax.set_xticks([])
    ax.set_xlim(-0.6, len(places) - 0.4)
    if len(places) <= _MOST_LEVELS:
        labels = list(map(panel.cell, np.unique(bins, return_index=True)[1]))
        crowded = len(labels) * max(map(len, labels)) > _ROOM_FOR_LABELS
        slant = (
            {"rotation": 35, "ha": "right"} if len(labels) <= 8 else {"rotation": 90, "fontsize": "x-small"}
        )
        ax.set_xticks(places, labels, **(slant if crowded else {}))
    return places
