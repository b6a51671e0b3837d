"""Pictures of repeated runs, and of the choice of k."""

import numpy as np

from germane.consensus.result import Consensus, Separation, Tally, separations_of
from germane.plot import canvas
from germane.plot.canvas import BLUE, GREY, INK, LIGHT_BLUE, ORANGE, Axes, text
from stopping import KChoice

_RUNNERS_UP = 10


def frequencies(result: Consensus, ax: Axes | None = None) -> Axes:
    """How often the coarse set's features and the next ten were selected, against both thresholds."""
    tallies = leading(result)
    ax = canvas.axes(ax, canvas.height_for(len(tallies)))
    colours = [{"fine": BLUE, "coarse": LIGHT_BLUE, "": GREY}[tally.set] for tally in tallies]
    ax.barh(range(len(tallies)), [100 * t.count / len(result.runs) for t in tallies], 0.7, color=colours)
    thresholds = {"fine": (result.fine_threshold, "-"), "coarse": (result.coarse_threshold, "--")}
    lines = [ax.axvline(100 * share, color=ORANGE, linestyle=style) for share, style in thresholds.values()]
    canvas.legend(ax, lines, [f"{name}: {share:.0%}" for name, (share, _) in thresholds.items()])
    canvas.label_lines(ax, [text(tally.name) for tally in tallies])
    ax.set(xlim=(0, 101), xlabel=f"selected in % of {len(result.runs)} runs")
    return ax


def leading(result: Consensus) -> tuple[Tally, ...]:
    """The features that `frequencies` shows."""
    return result.tallies[: sum(bool(tally.set) for tally in result.tallies) + _RUNNERS_UP]


def separation(result: Consensus | KChoice, ax: Axes | None = None) -> Axes:
    """For each k, the largest t of any feature, from `ifsmir` or `stopping.choose_k`."""
    tried, chosen = _tried(result), _at(result, None)
    ax = canvas.axes(ax)
    ax.plot([each.k for each in tried], [each.t for each in tried], "o-", color=BLUE, markersize=4)
    mark = ax.scatter(chosen.k, chosen.t, s=130, facecolor="none", edgecolor=ORANGE, linewidth=2)
    canvas.legend(ax, [mark], [f"chosen: k = {chosen.k}"])
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.set(xlabel="neighbours, k", ylabel="separation from chance, t")
    return ax


def distributions(result: Consensus | KChoice, ax: Axes | None = None, *, k: int | None = None) -> Axes:
    """The best feature's scores on subsamples against those with y permuted, at the chosen k or another."""
    shown = _at(result, k)
    ax = canvas.axes(ax)
    edges = np.histogram_bin_edges(shown.resampled + shown.permuted, 24)
    bars = [
        ax.hist(scores, edges, color=colour, edgecolor=INK, linewidth=0.3, alpha=0.85)[2]
        for scores, colour in ((shown.permuted, GREY), (shown.resampled, BLUE))
    ]
    canvas.legend(ax, bars, ["target permuted", "resampled"])
    ax.yaxis.get_major_locator().set_params(integer=True)
    ax.set(xlabel=f"score of {text(shown.feature, 26)}, k = {shown.k}", ylabel="subsamples")
    return ax


def _tried(result: Consensus | KChoice) -> tuple[Separation, ...]:
    if isinstance(result, KChoice):
        return separations_of(result, [f"feature {j}" for j in range(result.t.shape[1])])
    if not result.separations:
        raise ValueError("This result holds no choice of k: only ifsmir makes one, when it is not given k.")
    return result.separations


def _at(result: Consensus | KChoice, k: int | None) -> Separation:
    tried = {each.k: each for each in _tried(result)}
    if (wanted := result.k if k is None else k) not in tried:
        raise ValueError(f"k = {k} was not tried; these were: {', '.join(map(str, tried))}.")
    return tried[wanted]
