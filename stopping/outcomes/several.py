"""Several outcomes at once. Each has an equal share of alpha, which holds however they correlate."""

from collections.abc import Iterable

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike

from stopping.arrays import Array, Indices
from stopping.outcomes.number import Number
from stopping.outcomes.protocol import Outcome, Part


def as_outcome(y: Outcome | ArrayLike) -> Outcome:
    """An outcome as it is; numbers as a `Number`, or as `Several` if they have columns."""
    if hasattr(y, "parts"):
        return y  # type: ignore[return-value]
    values = np.asarray(y, float)
    return Several(values.T) if values.ndim == 2 else Number(values)


def _outcomes(outcomes: Iterable[Outcome | ArrayLike]) -> tuple[Outcome, ...]:
    each = tuple(map(as_outcome, outcomes))
    if len({len(outcome) for outcome in each}) != 1:
        raise ValueError("Several needs one or more outcomes, of the same length.")
    return each


@frozen(eq=False)
class Several:
    """Outcomes of any kinds, for the same rows. A feature matters if it does for any of them."""

    outcomes: tuple[Outcome, ...] = field(converter=_outcomes)

    @property
    def values(self) -> Array:
        """Those of the first outcome."""
        return self.outcomes[0].values

    def __len__(self) -> int:
        return len(self.outcomes[0])

    def take(self, rows: Indices) -> "Several":
        """The same on some rows."""
        return Several(outcome.take(rows) for outcome in self.outcomes)

    def parts(self) -> tuple[Part, ...]:
        """The hypotheses to test."""
        return tuple(
            evolve(part, share=part.share / len(self.outcomes), target=target)
            for target, outcome in enumerate(self.outcomes)
            for part in outcome.parts()
        )
