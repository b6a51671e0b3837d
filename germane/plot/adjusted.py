"""Each selected feature's effect, adjusted for the others, and its interactions. These need no data."""

from collections.abc import Sequence

import numpy as np

from germane.plot import canvas
from germane.plot.canvas import BLUE, GREY, LIGHT_BLUE, Axes, text
from germane.result import Effect, Interaction, Result, words

MOST_LEVELS = 14  # of more, those at both ends are drawn
_GAP_OFFSET = 0.16  # of a column's range: how far to the right of it a gap is drawn
_MOST_LOG = 7.0  # a hazard ratio beyond about 1000 is drawn at the edge
_RATIOS = (0.001, 0.01, 0.03, 0.1, 0.2, 0.5, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 5, 10, 30, 100, 1000)

Limits = tuple[float, float]


def effects(result: Result, axes: Axes | None = None) -> np.ndarray:
    """The effect of each selected feature over its central 90%, adjusted for the others, with a 95% band.

    Effects on the same quantity share a scale, so that their sizes can be compared.

    Args:
        result: A result of `select`.
        axes: One for each effect to show, from the first.
    """
    found = result.curves()
    axes = canvas.panels(len(found)) if axes is None else np.ravel(axes)
    for ax, effect in zip(axes, found, strict=False):
        draw_effect(canvas.axes(ax), effect, shared_limits(effect, found))
    return canvas.blank_rest(axes, len(found), "Nothing was selected.")


def interactions(result: Result, axes: Axes | None = None) -> np.ndarray:
    """For each interaction, one feature's effect with its partners held low, middle and high, or at levels.

    Args:
        result: A result of `select`.
        axes: One for each interaction to show, from the first.
    """
    found = distinct_interactions(result.curves())
    axes = canvas.panels(len(found), height=1.25) if axes is None else np.ravel(axes)
    for ax, (effect, interaction) in zip(axes, found, strict=False):
        draw_interaction(canvas.axes(ax), effect, interaction)
    return canvas.blank_rest(axes, len(found), "No interaction was found.")


def distinct_interactions(effects: Sequence[Effect]) -> list[tuple[Effect, Interaction]]:
    """Each interaction once, seen along the feature that gives the best curve: a number with many values."""
    best: dict[object, tuple[Effect, Interaction]] = {}
    for effect in sorted(effects, key=lambda each: (-len(each.values), -len(each.labels))):
        for interaction in effect.interactions:
            members = frozenset([effect.feature, *interaction.partners])
            best.setdefault((effect.target, members), (effect, interaction))
    return list(best.values())


def shared_limits(effect: Effect, effects: Sequence[Effect]) -> Limits:
    """The range of all effects on the same quantity. A band may widen it, but not swamp it."""
    alike = [
        e for e in effects if (e.target, e.scale, e.level) == (effect.target, effect.scale, effect.level)
    ]
    means, lows, highs = (
        np.concatenate([getattr(e, part) for e in alike]) for part in ("means", "low", "high")
    )
    room = max(np.ptp(means) / 3, np.median(highs - lows))
    return max(lows.min(), means.min() - room), min(highs.max(), means.max() + room)


def draw_effect(ax: Axes, effect: Effect, limits: Limits) -> None:
    """A number runs across; the levels of a category stand one under another, so that labels have room."""
    means, low, high = map(np.array, (effect.means, effect.low, effect.high))
    if effect.labels:
        shown = _levels(ax, effect)
        ax.hlines(range(len(shown)), low[shown], high[shown], color=LIGHT_BLUE, linewidth=3)
        ax.plot(means[shown], range(len(shown)), "o", color=BLUE, markersize=4.5, clip_on=False)
    else:
        x, line = _across(ax, effect)
        dots = slice(0 if line.stop <= 2 else line.stop, None)
        if line.stop > 2:
            ax.fill_between(x[line], low[line], high[line], color=LIGHT_BLUE, alpha=0.55, linewidth=0)
        ax.vlines(x[dots], low[dots], high[dots], color=LIGHT_BLUE, linewidth=3)
        ax.plot(x[line], means[line], color=BLUE, linewidth=1.8 if line.stop > 2 else 0.8)
        ax.plot(x[dots], means[dots], "o", color=BLUE, markersize=4.5)
    _scale(ax, effect, limits)
    remark = {"joint": " (on average)"}.get(effect.shape, "") if effect.clear else " (unclear)"
    ax.set_title(text(effect.column, 30 - len(remark)) + remark, fontsize="medium", fontweight="bold")


def draw_interaction(ax: Axes, effect: Effect, interaction: Interaction) -> None:
    """One curve for each setting of the partners."""
    curves, marks = np.array(interaction.means), []
    if effect.labels:
        shown = _levels(ax, effect)
        for index, curve in enumerate(curves):
            style = {"color": canvas.colour(index), "markersize": 4, "linewidth": 0.6}
            marks += ax.plot(curve[shown], range(len(shown)), "o-", **style)
    else:
        x, line = _across(ax, effect)
        for index, curve in enumerate(curves):
            marks += ax.plot(x[line], curve[line], color=canvas.colour(index), linewidth=1.8)
            ax.plot(x[line.stop :], curve[line.stop :], "o", color=canvas.colour(index), markersize=4)
        ax.set_xlabel(text(effect.column))
    _scale(ax, effect, (curves.min(), curves.max()))
    canvas.legend(ax, marks, [text(line, 44) for line in interaction.lines], columns=1)
    if effect.labels:
        ax.set_ylabel(text(effect.column, 24))


def _levels(ax: Axes, effect: Effect) -> list[int]:
    """Label the levels from the top down, and say which are shown."""
    shown = list(range(len(effect.labels)))
    if len(shown) > MOST_LEVELS:
        shown = shown[: MOST_LEVELS // 2] + shown[-MOST_LEVELS // 2 :]
        ax.axhline(MOST_LEVELS // 2 - 0.5, color=GREY, linewidth=0.8, linestyle=":")
    canvas.label_lines(ax, [text(effect.labels[place], 24) for place in shown])
    ax.tick_params(axis="y", labelsize="small" if len(shown) > 8 else "medium")
    return shown


def _across(ax: Axes, effect: Effect) -> tuple[np.ndarray, slice]:
    """Label the horizontal axis. Returns the place of each point, and which of them form the curve."""
    from matplotlib.ticker import MaxNLocator

    seen = [value for value in effect.values if value is not None]
    gap, span = len(seen) < len(effect.values), words.span_of(seen)
    if len(seen) <= 4:
        ticks = seen
    elif effect.axis == "number":
        whole = all(value % 1 == 0 for value in seen)
        locator = MaxNLocator(4 if gap else 5, steps=[1, 2, 5, 10], integer=whole)
        last = seen[-1] - 0.25 * span * gap  # which leaves room for the word "missing"
        ticks = [tick for tick in locator.tick_values(seen[0], seen[-1]) if seen[0] <= tick <= last]
    else:
        ticks = seen[:: len(seen) // 2][: 2 if gap else 3]
    ticks = ticks if len(ticks) > 1 else [seen[0], seen[len(seen) // 2]]
    places = [*seen, *[seen[-1] + _GAP_OFFSET * span] * gap]
    labels = [words.point(tick, effect.axis, span).replace(" ", "\n") for tick in ticks]
    ax.set_xticks([*ticks, *places[len(seen) :]], [*labels, *["missing"] * gap])
    ax.margins(x=0.3 if len(seen) == 2 else 0.06)
    return np.array(places), slice(0, len(seen))


def _scale(ax: Axes, effect: Effect, limits: Limits) -> None:
    """The axis of the effect: the target's units, per cent, or hazard ratios on a logarithmic scale."""
    axis, set_limits = (ax.xaxis, ax.set_xlim) if effect.labels else (ax.yaxis, ax.set_ylim)
    low, high = np.clip(limits, -_MOST_LOG, _MOST_LOG) if effect.scale == "log hazard" else limits
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 1.0
    set_limits(low - margin, high + margin)
    axis.grid(color="#e8ebef", linewidth=0.7)
    ax.set_axisbelow(True)
    if effect.scale == "log hazard":
        ratios = _spaced(
            [ratio for ratio in _RATIOS if low - margin <= np.log(ratio) <= high + margin],
            (high - low) / (3.5 if effect.labels else 6),
        )
        axis.set_ticks(np.log(ratios), [f"×{ratio:g}" for ratio in ratios])
    else:
        ax.locator_params(axis="x" if effect.labels else "y", nbins=3 if effect.labels else 5)
        axis.set_major_formatter(
            lambda value, _: f"{100 * value:.3g}%" if effect.level else words.amount(value, high - low)
        )
    target, level = text(effect.target, 16), text(effect.level, 18)
    axis.set_label_text(
        {
            "mean": f"average {target}",
            "standard deviation": f"scatter (SD) of {target}",
            "probability": f"chance of {target} = {level}"
            if len(target + level) < 18
            else f"chance of {target}\n= {level}",
            "log hazard": "relative hazard",
        }[effect.scale]
    )


def _spaced(ratios: list[float], gap: float) -> list[float]:
    """Outwards from 1, the ratios that are far enough apart for their labels; the rounder ones first."""
    kept = [1.0]
    for ratio in sorted(
        ratios, key=lambda ratio: (ratio not in (0.01, 0.1, 0.5, 2, 10, 100), abs(np.log(ratio)))
    ):
        if min(abs(np.log(ratio / other)) for other in kept) > gap:
            kept.append(ratio)
    return sorted(kept)
