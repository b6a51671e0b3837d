"""What `ifsmir` and `frequencies` return."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from attrs import frozen

from germane.arguments import Name
from germane.notes import Note
from germane.result.record import Record
from germane.result.settings import Settings
from germane.result.view import View
from germane.wording import counted
from stopping import KChoice

if TYPE_CHECKING:
    import pandas as pd


@frozen
class Tally:
    """How many runs selected a feature, and the narrowest set that it is in: "fine", "coarse" or ""."""

    name: Name
    columns: tuple[Name, ...]
    count: int
    set: str


@frozen
class Separation:
    """For one k, the feature whose scores stand furthest from its scores with y permuted, and how far."""

    k: int
    t: float
    feature: Name
    resampled: tuple[float, ...]
    permuted: tuple[float, ...]


def separations_of(choice: KChoice, names: Sequence[Name]) -> tuple[Separation, ...]:
    """For each k that `choose_k` tried, its best feature."""
    rows = zip(choice.ks, choice.t, choice.resampled, choice.permuted, choice.t.argmax(axis=1), strict=True)
    return tuple(
        Separation(k, float(t[j]), names[j], tuple(real[j].tolist()), tuple(permuted[j].tolist()))
        for k, t, real, permuted, j in rows
    )


@frozen(repr=False)
class Consensus(Record):
    """What repeated selections agree on. It prints as a table.

    Attributes:
        target: The name of the target.
        n_rows: The number of rows that the runs drew from.
        share: The share of them in each run.
        fine_threshold: The least share of runs that selected a feature of the fine set.
        coarse_threshold: The same for the coarse set, which includes the fine one.
        tallies: Every feature: the most often selected first, and equals by how early they entered.
        runs: The features that each run selected, in order of entry.
        k: The number of neighbours that `ifsmir` used.
        separations: What it was chosen from, unless it was given.
        remarks: What was left out, reinterpreted or decided. `notes` has the same as sentences.
        settings: What each run ran. The seed fixes the runs' rows and their own seeds.
    """

    kind: ClassVar[str] = "consensus"
    derived: ClassVar[tuple[str, ...]] = ("features", "fine", "coarse", "counts")

    target: str
    n_rows: int
    share: float
    fine_threshold: float
    coarse_threshold: float
    tallies: tuple[Tally, ...]
    runs: tuple[tuple[Name, ...], ...]
    k: int | None
    separations: tuple[Separation, ...]
    remarks: tuple[Note, ...]
    settings: Settings

    @property
    def fine(self) -> list[Name]:
        """The columns that nearly every run selected."""
        return [column for tally in self.tallies if tally.set == "fine" for column in tally.columns]

    @property
    def coarse(self) -> list[Name]:
        """The fine columns, then those that most runs selected."""
        return [column for tally in self.tallies if tally.set for column in tally.columns]

    @property
    def features(self) -> list[Name]:
        """The fine set."""
        return self.fine

    @property
    def counts(self) -> dict[Name, int]:
        """For every column that could be selected, the number of runs that did select it."""
        return {column: tally.count for tally in self.tallies for column in tally.columns}

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each feature: feature, count, frequency, fine and coarse."""
        import pandas as pd

        rows = [
            (t.name, t.count, t.count / len(self.runs), t.set == "fine", bool(t.set)) for t in self.tallies
        ]
        types = {"feature": object, "count": int, "frequency": float, "fine": bool, "coarse": bool}
        return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)

    def view(self) -> View:
        chosen = [tally for tally in self.tallies if tally.set]
        fine = sum(tally.set == "fine" for tally in chosen)
        shown = [tally for tally in self.tallies[: len(chosen) + 3] if tally.count]
        rarer = sum(tally.count > 0 for tally in self.tallies) - len(shown)
        draws = f"{counted(len(self.runs), 'run')} on {self.share:.0%} of {self.n_rows:,} rows"
        return View(
            title=f"{fine} fine and {len(chosen)} coarse of {counted(len(self.tallies), 'feature')} for "
            f"{self.target}, from {draws}.",
            header=("feature", "runs", "set"),
            rows=[(tally.name, tally.count, tally.set) for tally in shown],
            footer=[
                *([f"{counted(rarer, 'other feature')} came up no more often than these."] if rarer else []),
                f"Fine: in {self.fine_threshold:.0%} of the runs. Coarse: in {self.coarse_threshold:.0%}."
                + (f" Neighbours: k = {self.k}." if self.k else ""),
            ],
            align="<><",
        )
