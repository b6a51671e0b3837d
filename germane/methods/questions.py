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

_AHEAD_ROWS = 1000  # with fewer, threads that work ahead only compete for the interpreter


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
    def of(cls, test: Test, rows: int, runtime: Runtime, seed: int) -> "Questions":
        screen, glance, scan = (getattr(test, name, None) for name in ("screen", "glance", "suspects"))
        built_in = isinstance(test, stopping.ConditionalTest)  # any other may not bear several threads

        def kept(name: str, question: Test) -> Test:
            remembered = runtime.remember(name, question)
            return runtime.ahead(remembered) if built_in and rows >= _AHEAD_ROWS else remembered

        return cls(
            test,
            Answers.of(
                kept("test", test), screen and kept("screen", screen), glance and kept("glance", glance)
            ),
            scan and runtime.remember("suspects", lambda *sets: [*map(np.array, scan(*sets))]),
            partial(stopping.inclusion, test, seed=seed) if built_in else None,  # type: ignore[arg-type]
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
