"""The default procedure: the stepwise search, driven by the conditional test."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, frozen

import relevance
import search
import stopping
from germane.problem import Problem
from germane.procedure import Ending, Move, Runtime, Subset
from search.significance import Decision, Finding, Outcome
from stopping.conditional.suspects import CURVES, Scan
from stopping.rows import Rows

REASONS = {
    "chance": "No other column tells more about the target than chance would.",
    "small": "The best remaining column is significant, but gains less than min_gain.",
    "full": "The selection reached max_features.",
    "exhausted": "Every column was selected.",
}
NOTHING = "No column tells more about the target than chance would."
SERIES = (
    "The rows were taken as a series, since neighbouring rows resemble each other more than the columns "
    'explain. If their order means nothing, set rows="independent".'
)
INDEPENDENT = "The rows were taken as independent."


def settle_rows(problem: Problem, rows: str) -> tuple[Problem, Rows]:
    """Leave out copied rows, and decide how the rest relate to each other."""
    if rows == "independent" and problem.labels is None:
        return problem, stopping.Independent()
    problem = _without_copies(problem)
    if problem.labels is not None:
        return problem, stopping.Grouped(problem.labels)
    if rows == "series":
        return problem, stopping.Series()
    kind = stopping.infer_rows(problem.X, problem.y, categorical=problem.categorical)
    return _noted(problem, SERIES if isinstance(kind, stopping.Series) else INDEPENDENT), kind


def _without_copies(problem: Problem) -> Problem:
    # The values drawn for gaps differ between copies of a row.
    X = problem.X if problem.gaps is None else np.where(problem.gaps, np.finfo(float).min, problem.X)
    X = X if problem.labels is None else np.column_stack([X, problem.labels])
    kept = stopping.original_rows(X, problem.y)
    if not (copies := len(problem.y) - len(kept)):
        return problem
    if len(kept) < 3:
        raise ValueError(f"The table is copies of only {len(kept)} rows, which is too few to select from.")
    rows = "1 row repeats" if copies == 1 else f"{copies} rows repeat"
    return _noted(problem.take(kept), f"{rows} an earlier row; each distinct row was counted once.")


def _noted(problem: Problem, note: str) -> Problem:
    return evolve(problem, notes=(*problem.notes, note))


@frozen
class Default:
    """Add, drop and swap features until each member is significant given the others, and no outsider is."""

    rows: Rows
    alpha: float = 0.05
    max_features: int | None = None
    min_gain: float = 0.0
    criterion: Any = None

    def __call__(
        self, problem: Problem, runtime: Runtime, *, keep: Subset, seed: int
    ) -> Iterator[Move | Ending]:
        test = stopping.conditional_test(
            partial(relevance.scorer, self.criterion or relevance.MutualInformation(), threads=1),
            problem.X,
            problem.y,
            groups=problem.groups,
            categorical=problem.categorical,
            rows=self.rows,
            seed=seed,
            map=runtime.map,
        )
        steps = search.stepwise(
            runtime.remember("test", test),
            range(len(problem.groups)),
            self.alpha,
            keep=keep,
            suspects=runtime.remember("suspects", lambda *sets: tuple(map(np.array, test.suspects(*sets)))),
            max_features=self.max_features,
            min_gain=self.min_gain,
        )
        outcome = yield from _moves(steps)
        outside = len(problem.groups) - len(outcome.subset)
        notes = _limits(test.scan(outside), outside, len(problem.y)) + _team_notes(outcome, problem, keep)
        yield _ending(outcome, notes)


def _move(finding: Finding, subset: Subset, added: Subset, removed: Subset = ()) -> Move:
    return Move(subset, added, removed, finding.gain, finding.p_value, finding.level)


def _moves(steps: Generator[Decision, None, Outcome]) -> Generator[Move, None, Outcome]:
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        yield evolve(_move(step.finding, step.subset, step.added, step.removed), score=step.score)


def _ending(outcome: Outcome, notes: tuple[str, ...]) -> Ending:
    subset, best = outcome.subset, outcome.rejected
    return Ending(
        subset,
        NOTHING if outcome.reason == "chance" and not subset else REASONS[outcome.reason],
        {member: _move(finding, subset, (member,)) for member, finding in outcome.support.items()},
        _move(best, subset + best.features, best.features) if best else None,
        {member: others for member, others in outcome.stand_ins.items() if others},
        notes,
    )


def _limits(scan: Scan, outside: int, rows: int) -> tuple[str, ...]:
    cuts = [
        f"the {scan.features} most promising of {outside} columns" if scan.features < outside else "",
        f"{scan.rows} of {rows} rows" if scan.rows < rows else "",
        "the simplest shapes of interaction" if scan.curves < CURVES else "",
    ]
    if outside < 2 or not any(cuts):
        return ()
    return (
        f"The scan for pairs that matter only together was cut short, to {' and '.join(filter(None, cuts))}.",
    )


def _team_notes(outcome: Outcome, problem: Problem, keep: Subset) -> tuple[str, ...]:
    return tuple(
        f"{problem.names[member]!r} is not significant by itself; it stays for a set of columns that is."
        for member, finding in outcome.support.items()
        if member not in keep and finding.p_value >= finding.level
    )
