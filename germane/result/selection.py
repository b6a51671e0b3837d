"""What `select` returns."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, TypeVar

from attrs import field, frozen

from germane import wording
from germane.arguments import Name
from germane.notes import Note
from germane.result import goals, table, words
from germane.result.explanation import Alert, Candidate, Effect, Explained
from germane.result.path import Path
from germane.result.record import KEY, SPARSE, Record
from germane.result.settings import Settings
from germane.result.step import Step, describe, finite
from germane.result.view import View
from germane.table.data import Data
from germane.table.target import Target

if TYPE_CHECKING:
    import pandas as pd

Item = TypeVar("Item")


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
        team: The members that it entered with, because they are significant only together.
        redundant: Under `goal="related"`, whether it tells no more than the needed features do.
        goes_with: If so, the needed features that it resembles, the closest first.
    """

    name: Name
    columns: tuple[Name, ...]
    indices: tuple[int, ...]
    gain: float | None = field(converter=finite)
    p_value: float | None = field(converter=finite)
    stand_ins: tuple[Name, ...]
    kept: bool
    targets: tuple[Name, ...] = field(default=(), metadata=SPARSE)
    team: tuple[Name, ...] = field(default=(), metadata=SPARSE, kw_only=True)
    redundant: bool = field(default=False, metadata=SPARSE, kw_only=True)
    goes_with: tuple[Name, ...] = field(default=(), metadata=SPARSE, kw_only=True)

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
        path: Under `goal="predict"`, the cross-validated error for each number of features.
        warnings: What may make the answer useless. Each has a `kind`, a `text` and `columns`.
        explained: For each target, how much of it the selection explains, and what could have been missed.
        member_effects: What `effects()` shows, with each curve and its band; None if the result lacks them.
        all_candidates: What `candidates()` shows; None if the result lacks it.
    """

    kind: ClassVar[str] = "select"
    derived: ClassVar[tuple[str, ...]] = ("goal", "features", "indices", "summary")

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
    warnings: tuple[Alert, ...] = field(default=(), kw_only=True)
    explained: tuple[Explained, ...] = field(default=(), kw_only=True)
    member_effects: tuple[Effect, ...] | None = field(default=None, kw_only=True, metadata={KEY: "effects"})
    all_candidates: tuple[Candidate, ...] | None = field(
        default=None, kw_only=True, metadata={KEY: "candidates"}
    )
    path: Path | None = field(default=None, metadata=SPARSE, kw_only=True)

    @property
    def goal(self) -> str:
        """The question that was answered: "needed", "related" or "predict"."""
        return self.settings.goal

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
        if self.goal == "related":
            frame["needed"] = pd.Series([not f.redundant for f in self.selected], dtype=bool)
            frame["goes_with"] = pd.Series(
                [", ".join(map(str, f.goes_with)) for f in self.selected], dtype=object
            )
        return frame.astype({"gain": float, "p_value": float})  # text stays `object`, which R can convert

    def effects(self) -> "pd.DataFrame":
        """What each selected feature does, adjusted for the others: feature, shape, size and interacts_with.

        It also has the `scale` of the size and, for a probability, the class in `level`. Where `clear` is
        false, the shape is a guess. Of several targets, a feature has a row for each `target` that it moves.
        """
        names = ["feature", "shape", "size", "interacts_with", "scale", "level", "clear"]
        names += ["target"] * (len(self.targets) > 1)
        return table.frame(self.curves(), names, {"size": float, "clear": bool})

    def curves(self) -> tuple[Effect, ...]:
        """The same as values, each with its curve, its band, its interactions and a sentence."""
        return self._held(self.member_effects, "effects")

    def candidates(self) -> "pd.DataFrame":
        """Every column: feature, selected, gain and p_value given the selection, p_alone, and explained_by.

        It also says how each was read (`read_as`), what it tells alone (`gain_alone`), and why it is in
        or out (`verdict`).
        """
        figures = dict.fromkeys(("gain", "p_value", "p_alone", "gain_alone"), float)
        names = [
            "feature",
            "selected",
            "gain",
            "p_value",
            "p_alone",
            "explained_by",
            "gain_alone",
            "read_as",
            "verdict",
        ]
        return table.frame(self._held(self.all_candidates, "candidates"), names, figures | {"selected": bool})

    def _held(self, items: tuple[Item, ...] | None, what: str) -> tuple[Item, ...]:
        if items is None:
            raise ValueError(
                f"This result holds no {what}, since {self._why_unexplained}. Select again to get them."
            )
        return items

    @property
    def _why_unexplained(self) -> str:
        return "an earlier version of germane wrote it" if self.complete else "the run did not finish"

    @property
    def summary(self) -> tuple[str, ...]:
        """The sentences under the table: what it explains, how to read it, and what it may miss."""
        tested = any(feature.p_value is not None for feature in self.selected)
        sentences = (
            goals.question(self.settings) if self.goal != "needed" or self.settings.fdr else "",
            goals.errors(self.path) if self.path else "",
            words.share_explained(self.explained)
            if self.selected and self.explained and not self.path
            else "",
            words.meaning_of_size(self.member_effects) if self.member_effects else "",
            "P-values come after selection, so they overstate the evidence." if tested else "",
            f"Turned down: {describe(self.rejected)}." if self.rejected else "",
            self.reason,
            words.could_have_missed(self.explained),
            f"This result holds no effects, candidates or warnings, since {self._why_unexplained}."
            if self.member_effects is None
            else "",
        )
        return tuple(filter(None, sentences))

    def view(self) -> View:
        count = f"{len(self.selected)} of {wording.counted(self.n_candidates, 'feature')}"
        verb, shown = "Selected" if self.complete else "Unfinished: so far", table.columns_of(self)
        return View(
            title=f"{verb} {count} for {self.target}, from {self.n_rows:,} rows.",
            header=list(shown),
            rows=list(zip(*shown.values(), strict=True)),
            footer=self.summary,
            align="".join(">" if heading in table.FIGURES else "<" for heading in shown),
            warnings=[warning.text for warning in self.warnings],
        )
