"""An outcome as the responses whose means, probabilities or hazards are described, and the rows to use."""

from typing import Literal

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, by_first_appearance, quantiles, standardised
from stopping.dependence.rows import Grouped, Places, Rows, Series
from stopping.effects.likelihoods import Cox, Gaussian, Likelihood, Logistic
from stopping.outcomes.classes import Binary, Classes
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.survival import Hazard, Survival

Scale = Literal["mean", "probability", "log hazard"]

MOST_CLASSES = 10  # each costs a fit
MOST_SPLITS = 3  # of ordered classes
ALL_ROWS = 2500  # up to so many are all used; of more, a share that falls as their square root
STRETCHES = 20  # of a series, which count as clusters


@frozen(eq=False)
class Response:
    """What one model describes.

    Attributes:
        likelihood: That of the model.
        scale: What its effects are measured on.
        level: For a probability, the code of the class; of ordered classes, the lowest that counts.
        centre: With `unit`, turns the model's predictions into the target's units.
    """

    likelihood: Likelihood
    scale: Scale
    level: int | None = None
    centre: float = 0.0
    unit: float = 1.0


def responses(outcome: Outcome, weights: Array, shown: int | None = None) -> list[Response]:
    """Of two classes, the one `shown`; of more, each against the rest, or a few splits of their order."""
    values = outcome.values
    if isinstance(outcome, Survival):
        hazard = Hazard(np.unique(outcome.time, return_inverse=True)[1], outcome.event)
        return [Response(Cox(hazard, weights), "log hazard")]
    if not isinstance(outcome, Classes):
        standard = standardised(values)
        low, high = standard.argmin(), standard.argmax()
        unit = (values[high] - values[low]) / max(standard[high] - standard[low], 1e-300)
        return [Response(Gaussian(standard, weights), "mean", None, values[low] - unit * standard[low], unit)]
    codes, counts = np.unique(values, return_counts=True)
    if len(codes) <= 2:
        events = {int(level): values == level for level in [codes[-1] if shown is None else shown]}
    elif outcome.ordered:
        even = np.argsort(np.abs(np.cumsum(counts)[:-1] / len(values) - 0.5), kind="stable")[:MOST_SPLITS]
        events = {int(level): values >= level for level in codes[1 + even]}
    else:
        events = {
            int(level): values == level for level in codes[np.argsort(-counts, kind="stable")[:MOST_CLASSES]]
        }
    everyone = np.ones(len(values), bool)
    return [
        Response(Logistic(Binary(1.0 * yes, everyone), weights), "probability", level)
        for level, yes in events.items()
    ]


def sample(outcome: Outcome, rows: Rows, rng: np.random.Generator) -> tuple[Indices, Array]:
    """Rows in their own order, and how many each stands for. Rare classes and events are kept whole."""
    n = len(outcome)
    size = min(n, int(np.sqrt(ALL_ROWS * n)))
    if size > 0.8 * n:
        return np.arange(n), np.ones(n)
    if isinstance(rows, Series):
        stretches = rows.timeline(n).place * 5 * STRETCHES // n
        chosen = np.flatnonzero(np.diff(np.arange(5 * STRETCHES + 1) * size // n)[stretches])
    elif isinstance(rows, Grouped) and rows.labels.max() >= 10 * STRETCHES:
        chosen = rows.subsample(n, size, rng)
    elif isinstance(outcome, Classes | Survival):
        strata = np.unique(getattr(outcome, "event", outcome.values), return_inverse=True)[1]
        sizes = np.bincount(strata)
        chances = np.minimum(size / n * np.maximum(n / (4 * len(sizes) * sizes), 1), 1)[strata]
        chosen = np.flatnonzero(rng.random(n) < chances)
        return chosen, 1 / chances[chosen]
    else:
        chosen = np.sort(rng.choice(n, size, replace=False))
    return (chosen, np.ones(len(chosen))) if len(chosen) >= size / 4 else (np.arange(n), np.ones(n))


def clusters_of(rows: Rows, n: int) -> Indices | None:
    """Sets of rows that are nearly independent of each other: groups, stretches of time, or regions."""
    if isinstance(rows, Grouped):
        return np.array(rows.labels)
    if isinstance(rows, Series):
        return rows.timeline(n).place * STRETCHES // n
    if not isinstance(rows, Places):
        return None
    axes = rows.points.reshape(n, -1).T[:2]
    side = round(STRETCHES ** (1 / len(axes)) + 0.5)
    cells = np.array([quantiles(each) * side for each in axes]).astype(np.intp)
    return by_first_appearance(side ** np.arange(len(axes)) @ cells)
