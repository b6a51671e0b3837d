"""What may make an answer useless: leaks, identifiers, an ambiguous order, and too few rows."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

import stopping
from germane.arguments import Name
from germane.explain.candidates import Evidence
from germane.methods import Ending
from germane.methods.rows import CLOCKS, words_in
from germane.result import Alert, Explained, Target
from germane.table.data import Data, Subset
from germane.wording import counted, listed

_STRONG = 0.1  # nats alone; among independent rows, a column with fewer is far from determining a target
_MOST_SUSPECTS = 12
_LARGE = 3  # with fewer rows than this times z², only an effect that explains over a quarter can be found
_IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|idx|index|key|rownames|rowid|rownum)|id .*"
    r"|(row|record|case|obs|serial)( no| nr| num| number)?"
)
_AXES = {"depth", "age", "distance", "position", "step", "hour", "minute", "second"}
_HOW = {
    "copy": "is nearly a copy of {}, perhaps in other units",
    "bands": "sorts the rows into the same bands as {}",
    "levels": "nearly determines {}",
    "gaps": "gives away {} by which of its cells are missing",
}


def leaks(
    evidence: Evidence, data: Data, rows: stopping.Rows, explained: Sequence[Explained]
) -> Iterator[Alert]:
    """Among the features that are strongest alone. A test of tied rows, or of times, may understate them."""
    strongest = sorted(evidence.alone, key=lambda j: -evidence.alone[j][0])[:_MOST_SUSPECTS]
    suspects = [j for j in strongest if evidence.alone[j][0] > _STRONG]
    if type(rows) is not stopping.Independent or isinstance(data.y, stopping.Survival):
        suspects += [j for j in strongest if j in evidence.selected][:4] + _clocks(data, rows)
    grouping = getattr(rows, "owner", None)
    for target, outcome, fit in zip(data.targets, data.outcomes, explained, strict=True):
        for feature in dict.fromkeys(suspects):
            for j, name in zip(data.groups[feature], data.columns([feature]), strict=True):
                category = j in data.categorical
                leak = stopping.find_leak(data.cells(j), outcome, category=category, explained=fit.share)
                # An outcome that is constant for each patient is not leaked by the patient's name.
                if leak and not (j == grouping and leak.kind == "levels"):
                    yield _leak(leak, (name, *data.twins.get(data.names[feature], ())), target)


def _clocks(data: Data, rows: stopping.Rows) -> list[int]:
    columns = {getattr(each, "column", None) for each in stopping.layers(rows)}
    return [feature for feature in data.features if data.groups[feature][0] in columns]


def _leak(leak: stopping.Leak, columns: tuple[Name, ...], target: Target) -> Alert:
    how = _HOW[leak.kind].format("the event" if leak.event else repr(target.name))
    advice = "If it is made from the target, or known only after it, exclude it and select again."
    return Alert("leak", f"{columns[0]!r} {how}. {advice}", columns)


def identifiers(selected: Subset, data: Data, rows: stopping.Rows) -> Iterator[Alert]:
    """Selected columns that number the rows, or are named as identifiers are."""
    for feature in selected:
        for j, name in zip(data.groups[feature], data.columns([feature]), strict=True):
            if j not in data.times and (
                what := _identifies(data, j, words_in(name), getattr(rows, "owner", None))
            ):
                yield Alert(
                    "identifier",
                    f"{name!r} was selected, but looks like {what}. It stands for the order or origin of "
                    "the rows, and says nothing of new ones: exclude it, unless it measures something.",
                    (name,),
                )


def _identifies(data: Data, column: int, words: list[str], grouping: int | None) -> str | None:
    values, named = data.cells(column), bool(_IDENTIFIER.fullmatch(" ".join(words)))
    if column in data.meanings:
        levels = len(data.meanings[column].places)
        many = levels > len(data) / 2 or (named and (levels >= 10 or column == grouping))
        return "an identifier" if many else None
    if values[0] % 1 or (values % 1).any() or (_AXES | CLOCKS).intersection(words):
        return None
    distinct = len(np.unique(values))
    if distinct == len(values) >= 20 and np.ptp(values) < 1.25 * (np.ptp(data.source_rows) + 1):
        return "a row number"
    scored = words[-1:] == ["index"] and len(words) > 1 and distinct < len(values)  # such as a heat index
    return "an identifier" if named and distinct >= 10 and not scored else None


def order(
    ending: Ending, data: Data, rows: stopping.Rows, rerun: Callable[[stopping.Rows], Sequence[Name]] | None
) -> Iterator[Alert]:
    """Where the rows may be a series or a sorted table, the selection is made under the other reading too."""
    ours = [feature.name for feature in ending.selected]
    numbers = [j for name in ours for j in data.groups[data.names.index(name)] if j not in data.categorical]
    numbers = [j for j in numbers if j < data.X.shape[1]]  # a sparse column is mostly 0, and so cannot drift
    if rerun is None or not stopping.order_is_ambiguous(data.X, data.y, rows, numbers):
        return
    as_series = isinstance(rows, stopping.Series)
    theirs = list(rerun(stopping.Independent() if as_series else stopping.Series()))
    if differing := [name for name in (*ours, *theirs) if (name in ours) != (name in theirs)]:
        readings = ['a sorted table (rows="independent")', 'a series in time (rows="series")']
        yield Alert(
            "order",
            f"The order of the rows changes the answer. They were read as {readings[as_series]}, "
            f"which selects {listed(ours) or 'nothing'}. As {readings[not as_series]}, they select "
            f"{listed(theirs) or 'nothing'}. Say which they are.",
            differing,
            alternative=tuple(theirs),
        )


def little_information(data: Data, information: float, z: float) -> Iterator[Alert]:
    """Too few rows, groups or events for anything but a large effect."""
    if information >= _LARGE * z**2:
        return
    target, what = data.targets[0], counted(len(data), "row")
    if target.kind == "survival":
        what = counted(target.counts[1], "event")
    elif target.counts and len(data.targets) == 1 and max(target.counts) > len(data) * 2 / 3:
        what = f"{counted(len(data) - max(target.counts), 'row')} outside the commonest class"
    elif information < 0.7 * len(data) and not target.counts:
        what = f"the worth of {counted(round(information), 'independent row')}"
    text = f"With {what} for {counted(len(data.names), 'feature')}, only large effects can be found."
    yield Alert("few_rows", f"{text} That a column was left out says little.")
