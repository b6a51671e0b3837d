"""An outcome in the form that a criterion, or a test of the user's own, can take."""

import numpy as np

import relevance
import stopping
from germane.methods.names import Criterion, label
from germane.table.data import Data, Values

_INSTEAD = "The default method of `select` takes"


def for_criterion(criterion: Criterion, data: Data) -> Values:
    """The target as the `y` of a criterion. What it cannot take is refused.

    Mutual information and the delta test take several columns, so unordered classes become an indicator
    each, and no coding matters. A user's function gets their codes.
    """
    name = f"The criterion {label(criterion)}"
    if data.weights is not None:
        raise ValueError(f"{name} cannot take weights. {_INSTEAD} them.")
    if isinstance(data.y, stopping.Survival):
        raise ValueError(f"{name} cannot take censored times. {_INSTEAD} them.")
    if isinstance(criterion, relevance.AdjustedR2 | relevance.NonlinearR2):
        return numbers(data, name)
    takes_columns = isinstance(criterion, relevance.MutualInformation | relevance.DeltaTest)
    columns = [
        1.0 * (each.values[:, None] == np.unique(each.values))
        if takes_columns and _unordered(each)
        else each.values
        for each in data.outcomes
    ]
    return columns[0] if len(columns) == 1 else np.column_stack(columns)


def numbers(data: Data, taker: str) -> Values:
    """The target as one column of numbers, for a `taker` that takes nothing else. Two classes are 0 and 1."""
    obstacles = {
        "weights": data.weights is not None,
        "censored times": isinstance(data.y, stopping.Survival),
        "several targets": len(data.targets) > 1,
        "more than two unordered classes": _unordered(data.y),
    }
    if obstacle := next((words for words, present in obstacles.items() if present), None):
        raise ValueError(f"{taker} cannot take {obstacle}. {_INSTEAD} them.")
    return data.y.values


def for_test(data: Data) -> Values | stopping.Outcome:
    """The `y` of a user's test: an array of numbers or class codes, or else the outcome as a value."""
    return data.y.values if isinstance(data.y, stopping.Number | stopping.Classes) else data.y


def _unordered(outcome: stopping.Outcome) -> bool:
    return isinstance(outcome, stopping.Classes) and not outcome.ordered and outcome.values.max() > 1
