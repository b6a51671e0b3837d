"""What `select` returns."""

from collections.abc import Iterable
from math import isfinite
from typing import TYPE_CHECKING, ClassVar

from attrs import field, frozen

from germane import wording
from germane.arguments import Name
from germane.notes import Note
from germane.result.record import SPARSE, Record
from germane.result.settings import Settings
from germane.result.view import View
from germane.table.data import Data
from germane.table.target import Target

if TYPE_CHECKING:
    import pandas as pd


def _finite(value: float | None) -> float | None:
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
    gain: float | None = field(converter=_finite)
    p_value: float | None = field(converter=_finite)
    threshold: float | None = field(converter=_finite)
    score: float | None = field(converter=_finite)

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


@frozen
class Feature:
    """A selected column, or group of columns.

    Attributes:
        name: The name of the column or group.
        columns: The names of its columns.
        indices: Their positions in the table, from 0.
        gain: What it adds, as in `Step`.
        p_value: Its p-value, if it was tested.
        stand_ins: Other features that could take its place.
        kept: Whether `keep` put it in the selection.
        targets: Of several targets, those for which it matters.
    """

    name: Name
    columns: tuple[Name, ...]
    indices: tuple[int, ...]
    gain: float | None = field(converter=_finite)
    p_value: float | None = field(converter=_finite)
    stand_ins: tuple[Name, ...]
    kept: bool
    targets: tuple[Name, ...] = field(default=(), metadata=SPARSE)

    @staticmethod
    def of(
        data: Data,
        feature: int,
        gain: float | None = None,
        p_value: float | None = None,
        stand_ins: Iterable[int] = (),
        targets: Iterable[int] = (),
    ) -> "Feature":
        """A feature of `data`. Its exact copies stand in for it too."""
        name = data.names[feature]
        others = (*data.twins.get(name, ()), *data.named(stand_ins))
        return Feature(
            name,
            data.columns([feature]),
            data.positions[feature],
            gain,
            p_value,
            others,
            feature in data.keep,
            tuple(data.targets[target].name for target in targets),
        )


@frozen(repr=False)
class Result(Record):
    """A selection, and how it came about. It prints as a table.

    Attributes:
        target: The name of the target, or those of several between commas.
        n_rows: The number of rows used.
        n_candidates: The number of features that could have been selected.
        selected: Each selected feature, in order of entry.
        steps: Each move taken.
        rejected: The best move that was turned down.
        reason: Why the search stopped.
        complete: False if the run was interrupted or failed.
        remarks: What was left out, reinterpreted or decided. `notes` has the same as sentences.
        settings: How the table was read and what ran, the seed among them.
        dependence: How the rows were taken, such as "independent", "series" or "grouped".
        targets: How each target was read.
    """

    kind: ClassVar[str] = "select"
    derived: ClassVar[tuple[str, ...]] = ("features", "indices")

    target: str
    n_rows: int
    n_candidates: int
    selected: tuple[Feature, ...]
    steps: tuple[Step, ...]
    rejected: Step | None
    reason: str
    complete: bool
    remarks: tuple[Note, ...]
    settings: Settings
    dependence: str | None = None
    targets: tuple[Target, ...] = ()

    @property
    def features(self) -> list[Name]:
        """The selected columns' names, or positions for a bare array, in order of entry."""
        return [column for feature in self.selected for column in feature.columns]

    @property
    def indices(self) -> list[int]:
        """The selected columns' positions, from 0, in order of entry."""
        return [index for feature in self.selected for index in feature.indices]

    @property
    def stand_ins(self) -> dict[Name, list[Name]]:
        """For each selected feature that has any, the others that could take its place."""
        return {feature.name: list(feature.stand_ins) for feature in self.selected if feature.stand_ins}

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each selected feature: feature, gain, p_value and stand_ins.

        Of several targets, a column `targets` names those for which each feature matters.
        """
        import pandas as pd

        rows = [(f.name, f.gain, f.p_value, ", ".join(map(str, f.stand_ins))) for f in self.selected]
        frame = pd.DataFrame(rows, columns=["feature", "gain", "p_value", "stand_ins"], dtype=object)
        if len(self.targets) > 1:
            frame["targets"] = pd.Series(
                [", ".join(map(str, f.targets)) for f in self.selected], dtype=object
            )
        return frame.astype({"gain": float, "p_value": float})  # text stays `object`, which R can convert

    def view(self) -> View:
        count = f"{len(self.selected)} of {wording.counted(self.n_candidates, 'feature')}"
        verb = "Selected" if self.complete else "Unfinished: so far"
        columns = {
            "feature": [f"{f.name} (kept)" if f.kept else str(f.name) for f in self.selected],
            "gain": [wording.figure(f.gain) for f in self.selected],
            "p-value": [wording.p_value(f.p_value) for f in self.selected],
            "matters for": [_some(f.targets) for f in self.selected],
            "stand-ins": [_some(f.stand_ins) for f in self.selected],
        }
        shown = {heading: cells for heading, cells in columns.items() if any(cells) or heading == "feature"}
        turned_down = [f"Turned down: {describe(self.rejected)}."] if self.rejected else []
        return View(
            title=f"{verb} {count} for {self.target}, from {self.n_rows:,} rows.",
            header=list(shown),
            rows=list(zip(*shown.values(), strict=True)),
            footer=[*turned_down, self.reason],
            align="".join(">" if heading in ("gain", "p-value") else "<" for heading in shown),
        )


def _some(names: tuple[Name, ...], most: int = 4) -> str:
    return ", ".join(map(str, names[:most])) + (f" and {len(names) - most} more" if names[most:] else "")


def in_words(step: Step) -> str:
    """What a move adds or removes."""
    added, removed = _some(step.added), _some(step.removed)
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
