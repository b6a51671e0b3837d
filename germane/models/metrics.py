"""How well predictions fit each kind of outcome. Rows count by their weights, if they have any."""

import numpy as np

from germane.table.data import Values

_LEAST_PROBABILITY = 1e-6  # so that one class that the training rows lack does not make the loss infinite
_FEW_ROWS = 128  # whose pairs are sooner listed than halved again


def rmse(predicted: Values | float, y: Values, weights: Values | None = None) -> float:
    """The root mean squared error."""
    return float(np.sqrt(np.average((predicted - y) ** 2, weights=weights)))


def auc(score: Values, y: Values, weights: Values | None = None) -> float:
    """The chance that a row of class 1 scores above one of class 0; a tie counts half."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(y, score, sample_weight=weights))


def log_loss(probabilities: Values, codes: Values, weights: Values | None = None) -> float:
    """The mean of −log P(the row's own class), from rows by classes."""
    own = probabilities[np.arange(len(codes)), codes.astype(np.intp)]
    return float(np.average(-np.log(np.maximum(own, _LEAST_PROBABILITY)), weights=weights))


def concordance(risk: Values, time: Values, event: Values, weights: Values | None = None) -> float:
    """Harrell's C: of the pairs where one row is known to fail first, the share where its risk is higher.

    A tie in risk counts half. A row that is censored at the time of an event outlasts it.
    """
    moments = 2 * np.unique(time, return_inverse=True)[1] + (event == 0)
    order = np.argsort(moments, kind="stable")
    rows = np.array([moments, risk, event, np.ones(len(time)) if weights is None else weights])[:, order]
    concordant, comparable = _pairs(rows)
    return float(concordant / comparable) if comparable else 0.5


def _pairs(rows: Values) -> Values:
    """The weights of concordant and of comparable pairs: those within each half in time, and those across."""
    moments, risk, event, weight = rows
    if moments[0] == moments[-1] or not event.any():
        return np.zeros(2)
    if len(moments) <= _FEW_ROWS:
        pairs = np.outer(event * weight, weight) * (moments[:, None] < moments)
        return np.array([np.sum(pairs * ((risk[:, None] > risk) + (risk[:, None] == risk) / 2)), pairs.sum()])
    middle = moments[len(moments) // 2]
    cut = int(np.searchsorted(moments, middle, "right" if middle == moments[0] else "left"))
    later = cut + np.argsort(risk[cut:])
    below = np.r_[0, np.cumsum(weight[later])]
    beaten = sum(below[np.searchsorted(risk[later], risk[:cut], side)] for side in ("left", "right")) / 2  # type: ignore[call-overload]
    failing = (event * weight)[:cut]
    across = np.array([failing @ beaten, failing.sum() * below[-1]])
    return across + _pairs(rows[:, :cut]) + _pairs(rows[:, cut:])
