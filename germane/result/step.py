"""One move of a search, and its wording."""

from collections.abc import Iterable
from math import isfinite

from attrs import field, frozen

from germane import wording
from germane.arguments import Name
from germane.result import table
from germane.table.data import Data


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and isfinite(value) else None


@frozen
class Step:
    """One move of the search, taken or turned down.

    Attributes:
        added: The features that entered.
        removed: The features that left.
        subset: The features held after the move.
        gain: What the move adds: nats in the default procedure, otherwise the criterion's unit.
        p_value: The p-value of the move, if it was tested.
        threshold: The p-value that it had to beat.
        score: The criterion's score of `subset`, if the search is driven by one.
    """

    added: tuple[Name, ...]
    removed: tuple[Name, ...]
    subset: tuple[Name, ...]
    gain: float | None = field(converter=finite)
    p_value: float | None = field(converter=finite)
    threshold: float | None = field(converter=finite)
    score: float | None = field(converter=finite)

    @staticmethod
    def of(
        data: Data,
        subset: Iterable[int],
        added: Iterable[int] = (),
        removed: Iterable[int] = (),
        *,
        gain: float | None = None,
        p_value: float | None = None,
        threshold: float | None = None,
        score: float | None = None,
    ) -> "Step":
        """A move between features of `data`, in the user's names."""
        return Step(
            data.named(added), data.named(removed), data.named(subset), gain, p_value, threshold, score
        )


def in_words(step: Step) -> str:
    """What a move adds or removes."""
    added, removed = table.some(step.added), table.some(step.removed)
    return f"{added} in place of {removed}" if added and removed else added or f"removing {removed}"


def describe(step: Step) -> str:
    """A move in words, with its figures."""
    figures = {
        "gain": wording.figure(step.gain),
        "p-value": wording.p_value(step.p_value),
        "needed": wording.p_value(step.threshold),
    }
    details = ", ".join(f"{label} {text}" for label, text in figures.items() if text)
    return f"{in_words(step)} ({details})" if details else in_words(step)
