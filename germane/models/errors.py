"""The errors of held-out predictions, as shares of those that are made without any feature."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from scipy.stats import rankdata

import stopping
from germane.models import metrics
from germane.models.estimators import Training, indicators
from germane.models.judges import responses
from germane.table.data import Values


@frozen(eq=False)
class Errors:
    """How a model did in a cross-validation.

    Attributes:
        folds: In each fold, its loss over the mean loss without features: the squared error, of the
            probabilities for classes, or else the discordance.
        residuals: Those of all held-out rows, whose squares sum to 1 without features.
        standard_error: That of the mean over the folds.
    """

    folds: Values
    residuals: Values
    standard_error: float

    @property
    def mean(self) -> float:
        return float(self.folds.mean())

    @classmethod
    def of(
        cls, predicted: Sequence[Values], without: Sequence[Values], truths: Sequence[Sequence[Training]]
    ) -> "Errors":
        """From each fold's predictions with features and without, and its targets, which count equally."""
        folds, residuals, start = [], [], 0
        for target in zip(*truths, strict=True):
            columns = slice(start, start := start + (target[0].classes or 1))
            own, null = (
                _misses([each[:, columns] for each in made], target) for made in (predicted, without)
            )
            if len(truths[0]) > 1 and own[0].sum() > null[0].sum():
                own = null  # a target that cannot be predicted must not count against a flexible model
            folds.append(own[0] / null[0].mean() if null[0].any() else np.ones(len(target)))
            residuals.append(own[1] / (np.linalg.norm(null[1]) or 1))
        shares = np.mean(folds, axis=0)
        return cls(shares, np.concatenate(residuals) / np.sqrt(len(folds)), stopping.standard_error(shares))

    @classmethod
    def pooled(cls, dealings: Sequence["Errors"]) -> "Errors":
        """Dealings of the same rows are no new evidence, so the standard error is that of one."""
        return cls(
            np.concatenate([each.folds for each in dealings]),
            np.concatenate([each.residuals for each in dealings]) / np.sqrt(len(dealings)),
            float(np.mean([each.standard_error for each in dealings])),
        )


def _misses(predicted: Sequence[Values], truths: Sequence[Training]) -> tuple[Values, Values]:
    """One target's loss in each fold, and its weighted residuals in all."""
    roots = [np.sqrt(_weights(truth))[:, None] for truth in truths]
    if isinstance(truths[0].y, stopping.Survival):
        return _survival_misses([each[:, 0] for each in predicted], truths, np.concatenate(roots)[:, 0])
    residuals = [
        root
        * ((indicators(truth.y.values, truth.classes) if truth.classes else truth.y.values[:, None]) - each)
        for each, truth, root in zip(predicted, truths, roots, strict=True)
    ]
    return np.array([np.sum(each**2) for each in residuals]), np.concatenate(residuals).ravel()


def _survival_misses(
    risks: Sequence[Values], truths: Sequence[Training], roots: Values
) -> tuple[Values, Values]:
    """A risk has no scale, so the residuals are the log-rank scores' from a rising line in its ranks."""
    losses = [
        _weights(truth).sum() * (1 - metrics.concordance(risk, truth.y.time, truth.y.event, truth.weights))  # type: ignore[attr-defined]
        for risk, truth in zip(risks, truths, strict=True)
    ]
    scores = roots * np.concatenate([responses(truth)[:, 0] for truth in truths])
    ranks = roots * np.concatenate([(rankdata(risk) - 0.5) / len(risk) - 0.5 for risk in risks])
    slope = max(ranks @ scores, 0) / (ranks @ ranks or 1)
    return np.array(losses), scores - slope * ranks


def _weights(truth: Training) -> Values:
    return np.ones(len(truth.y)) if truth.weights is None else truth.weights
