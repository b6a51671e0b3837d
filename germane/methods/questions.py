"""What a search may ask about some data."""

from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import frozen

import stopping
from germane.methods.answers import Answers
from germane.methods.binding import Test
from germane.run import Runtime
from germane.table.data import Data, Subset


@frozen
class Questions:
    """A test and those of its helpers that it has, with their answers kept in the checkpoint.

    Attributes:
        source: The test as it was made.
    """

    source: Test
    answers: Answers
    suspects: Test | None
    inclusion: Callable[[Subset, Subset], dict[int, float]] | None

    @classmethod
    def of(cls, test: Test, runtime: Runtime, seed: int) -> "Questions":
        screen, scan = getattr(test, "screen", None), getattr(test, "suspects", None)
        return cls(
            test,
            Answers.of(runtime.remember("test", test), screen and runtime.remember("screen", screen)),
            scan and runtime.remember("suspects", lambda *sets: [*map(np.array, scan(*sets))]),
            partial(stopping.inclusion, test, seed=seed)
            if isinstance(test, stopping.ConditionalTest)
            else None,
        )

    @property
    def test(self) -> Test:
        return self.answers.test

    @property
    def screen(self) -> Test | None:
        return None if self.answers.screen is self.answers.test else self.answers.screen


def alike_in(data: Data) -> Callable[[Subset], list[dict[int, float]]]:
    """For each of some features, those that resemble it."""
    if data.sparse is not None:
        return partial(stopping.sparse_likeness, data.X, data.sparse, **data.layout)
    return stopping.likeness(data.X, **data.layout)
