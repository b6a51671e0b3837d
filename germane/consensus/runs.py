"""One method, run on many subsamples side by side, and the count of the votes."""

from collections.abc import Iterator
from itertools import chain, zip_longest

import numpy as np
from attrs import evolve, frozen

import stopping
from germane.consensus.result import Consensus, Separation, Tally
from germane.methods import Ending, Method
from germane.notes import Note
from germane.result.settings import Settings
from germane.run import Runtime, salvaging
from germane.table.data import Data, Subset
from germane.table.draft import MIN_ROWS


@frozen(eq=False)
class _Run:
    method: Method
    data: Data
    rows: stopping.Rows
    seed: int

    def __call__(self, runtime: Runtime) -> Ending | None:
        if not self.data.target_varies:  # a rare event may miss a subsample, which then tells nothing
            return None
        *_, ending = self.method.run(self.data, self.rows, runtime, self.seed)
        return evolve(ending, answers=None)  # type: ignore[return-value, arg-type]


@frozen
class Plan:
    """How many runs to make, on how many rows, and how to count their votes."""

    runs: int
    share: float
    fine: float
    coarse: float

    @classmethod
    def of(cls, runs: float, share: float, fine: float, coarse: float) -> "Plan":
        fine, coarse = (
            stopping.fraction(fine, "fine", one=True),
            stopping.fraction(coarse, "coarse", one=True),
        )
        if coarse > fine:
            raise ValueError(f"coarse ({coarse}) must not be above fine ({fine}).")
        return cls(stopping.whole(runs, "runs", 1), stopping.fraction(share, "share"), fine, coarse)

    def size(self, data: Data) -> int:
        """The rows in each run."""
        return round(self.share * len(data))

    def checked(self, data: Data) -> Data:
        """`data`, if it has enough rows and features for the runs."""
        data.require_features()
        if self.size(data) < MIN_ROWS:
            raise ValueError(
                f"Each run needs at least {MIN_ROWS} rows, but {self.share:.0%} of {len(data)} "
                f"is {self.size(data)}."
            )
        return data

    def carry_out(
        self,
        method: Method,
        data: Data,
        rows: stopping.Rows,
        settings: Settings,
        runtime: Runtime,
        *,
        k: int | None = None,
        separations: tuple[Separation, ...] = (),
    ) -> Consensus:
        """What the runs agree on. Whatever ends them early takes the finished ones along."""
        endings: list[Ending | None] = []

        def consensus() -> Consensus:
            subsets = [_subset(ending, data) for ending in endings]
            ran = next((ending.parts for ending in endings if ending and ending.parts), None)
            return Consensus(
                target=data.target,
                n_rows=len(data),
                share=self.share,
                fine_threshold=self.fine,
                coarse_threshold=self.coarse,
                tallies=self._tallies(subsets, data),
                runs=tuple(map(data.named, subsets)),
                k=k,
                separations=separations,
                remarks=(*data.notes, *_blank_runs(endings)),
                settings=evolve(settings, criterion=ran.criterion) if ran else settings,
            )

        selections = runtime.repeat(_Run.__call__, self._draws(method, data, rows, settings.seed))
        with salvaging(
            lambda _: (consensus(), f"{len(endings)} of {self.runs} runs") if endings else (None, "")
        ):
            while len(endings) < self.runs:
                runtime.progress.say(f"Run {len(endings) + 1} of {self.runs}")
                endings.append(next(selections))
        return consensus()

    def _draws(self, method: Method, data: Data, rows: stopping.Rows, seed: int) -> Iterator[_Run]:
        for number in range(self.runs):
            rng = np.random.default_rng([seed, number])
            drawn = rows.subsample(len(data), self.size(data), rng)
            yield _Run(method, data.take(drawn), rows.take(drawn), int(rng.integers(2**32)))

    def _tallies(self, subsets: list[Subset], data: Data) -> tuple[Tally, ...]:
        sets = dict.fromkeys(stopping.consensus(subsets, self.coarse), "coarse")
        sets |= dict.fromkeys(stopping.consensus(subsets, self.fine), "fine")
        counts = stopping.counts(subsets)
        by_entry = [j for j in chain(*zip_longest(*subsets), data.features) if j is not None]
        order = sorted(dict.fromkeys(by_entry), key=lambda j: -counts.get(j, 0))
        return tuple(
            Tally(data.names[j], data.columns([j]), counts.get(j, 0), sets.get(j, "")) for j in order
        )


def _subset(ending: Ending | None, data: Data) -> Subset:
    return tuple(data.names.index(feature.name) for feature in ending.selected) if ending else data.keep


def _blank_runs(endings: list[Ending | None]) -> Iterator[Note]:
    if blank := endings.count(None):
        yield Note("runs", f"In {blank} of the runs the target was constant, so they could find nothing.")
