"""From the end of a method to what explains it: effects, candidates and warnings."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from attrs import evolve

import stopping
from germane.arguments import Name
from germane.explain import alerts
from germane.explain.candidates import Evidence, candidates_of, left_out
from germane.explain.effects import effects_of
from germane.methods import Ending, Stepwise
from germane.methods.method import ALPHA
from germane.result import Alert, Candidate, Effect, Explained, Feature, Step
from germane.result.settings import Settings
from germane.run import Runtime
from germane.table.data import Data

__all__ = ["Explanation", "explanation", "with_teams"]


class Explanation(TypedDict, total=False):
    """The fields of a `Result` that explain it."""

    warnings: tuple[Alert, ...]
    member_effects: tuple[Effect, ...]
    all_candidates: tuple[Candidate, ...]
    explained: tuple[Explained, ...]


def explanation(
    ending: Ending,
    data: Data,
    rows: stopping.Rows,
    runtime: Runtime,
    settings: Settings,
    rerun: Callable[[stopping.Rows], Sequence[Name]] | None,
) -> Explanation:
    """Explain a selection. `rerun` selects with the rows read another way; None if they were declared."""
    if not data.names:
        return Explanation(member_effects=(), all_candidates=tuple(left_out(data, {})))
    seed, level = settings.seed, (settings.alpha or ALPHA) / len(data.names)
    if ending.answers and ending.rejected and ending.rejected.threshold:
        level = min(level, ending.rejected.threshold)
    answers = ending.answers or Stepwise().answers(data, rows, runtime, seed)
    evidence = Evidence.of(ending, data, answers, level)
    z = stopping.detectable_z(level)
    effects, explained, information = effects_of(
        ending.selected, data, rows, seed, z if evidence.settled and settings.goal != "predict" else None
    )
    warnings = (
        *alerts.order(ending, data, rows, rerun),
        *alerts.leaks(evidence, data, rows, explained),
        *alerts.identifiers(evidence.selected, data, rows),
        *alerts.little_information(data, information, z),
    )
    return Explanation(
        warnings=warnings,
        member_effects=effects,
        all_candidates=candidates_of(evidence, data),
        explained=explained,
    )


def with_teams(selected: tuple[Feature, ...], steps: Sequence[Step]) -> tuple[Feature, ...]:
    """Each member with the others that entered in the same step, and are still there."""
    entered, held = (
        {name: step.added for step in steps if step.gain is not None for name in step.added},
        {each.name for each in selected},
    )
    return tuple(
        evolve(each, team=tuple(name for name in entered.get(each.name, ()) if name in held - {each.name}))
        for each in selected
    )
