"""What `reading_grid` returns."""

from typing import TYPE_CHECKING, ClassVar

from attrs import astuple, fields, frozen

from germane.arguments import Name
from germane.notes import Note
from germane.result.record import Record
from germane.result.settings import Reading
from germane.result.view import View
from germane.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd

PROPERTIES = {
    "P1": "multivariate",
    "P2": "nonlinear",
    "P3": "insensitive to k",
    "P4": "fast",
    "P5": "robust to few rows",
    "P6": "robust to noise",
}
RATINGS = ("Excellent", "Good", "Fair", "Poor")


@frozen
class Point:
    """One measurement. The fields that do not apply to its property are None.

    Attributes:
        property: "P1" to "P6".
        criterion: The criterion's label.
        probe: The generated problem (P1, P2).
        feature: The feature that was scored (P3, P5, P6).
        k: The number of neighbours (P3).
        rows: The number of rows (P4, P5).
        noise_in: "X" or "y" (P6).
        amplitude: The largest noise added, in standard deviations of the column (P6).
        share: The share of the rows that got noise (P6).
        found: The share of the draws in which the probe's answer was found (P1, P2).
        seconds: The time to score one feature (P4).
        score: The feature's mean score over the draws.
        spread: The standard deviation of that score.
        agreement: How far the draws order the features as the whole, clean table does, from 0 to 1.
    """

    property: str
    criterion: str
    probe: str | None = None
    feature: Name | None = None
    k: int | None = None
    rows: int | None = None
    noise_in: str | None = None
    amplitude: float | None = None
    share: float | None = None
    found: float | None = None
    seconds: float | None = None
    score: float | None = None
    spread: float | None = None
    agreement: float | None = None


@frozen
class Measure:
    """One figure that sums up a criterion's points for a property, and the rating that it earns, if any."""

    property: str
    criterion: str
    measure: str
    value: float
    rating: str | None


@frozen(repr=False)
class Grid(Record):
    """Six properties of each criterion, rated from measurements. It prints as a table.

    Attributes:
        target: The name of the target.
        n_rows: The number of rows measured on.
        repeats: The number of draws behind each point.
        measured: The features measured on.
        criteria: The labels of the criteria.
        summary: The figures behind the ratings.
        points: Every measurement.
        remarks: What was left out, reinterpreted or decided. `notes` has the same as sentences.
        settings: How the table was read, and the seed.
    """

    kind: ClassVar[str] = "grid"
    derived: ClassVar[tuple[str, ...]] = ("features", "ratings")

    target: str
    n_rows: int
    repeats: int
    measured: tuple[Name, ...]
    criteria: tuple[str, ...]
    summary: tuple[Measure, ...]
    points: tuple[Point, ...]
    remarks: tuple[Note, ...]
    settings: Reading

    @property
    def features(self) -> list[Name]:
        """The features measured on."""
        return list(self.measured)

    @property
    def ratings(self) -> dict[str, dict[str, str]]:
        """For each criterion and property, the lowest rating of its measures."""
        ratings: dict[str, dict[str, str]] = {criterion: {} for criterion in self.criteria}
        for each in self.summary:
            if each.rating:
                row = ratings[each.criterion]
                row[each.property] = max(each.rating, row.get(each.property, each.rating), key=RATINGS.index)
        return ratings

    @property
    def leaders(self) -> list[str]:
        """The criteria that rate best on P1 and P2, which are essential, and then on the other four."""
        places = {
            name: [RATINGS.index(own[code]) for code in PROPERTIES] for name, own in self.ratings.items()
        }
        totals = {name: (sum(own[:2]), sum(own[2:])) for name, own in places.items()}
        return [name for name, total in totals.items() if total == min(totals.values())]

    def to_frame(self) -> "pd.DataFrame":
        """The grid as a pandas frame: a row for each property, and a column for each criterion."""
        import pandas as pd

        view = self.view()
        return pd.DataFrame(list(view.rows), columns=list(view.header), dtype=object)

    def measures(self) -> "pd.DataFrame":
        """A tidy frame of the figures behind the ratings: property, criterion, measure, value, rating."""
        return _frame(Measure, self.summary)

    def curves(self, property: str) -> "pd.DataFrame":
        """A tidy frame of the measurements for one property, "P1" to "P6", with the columns that apply."""
        if property not in PROPERTIES:
            raise ValueError(f"The properties are {listed(list(PROPERTIES), most=6)}, not {property!r}.")
        frame = _frame(Point, tuple(point for point in self.points if point.property == property))
        return frame.drop(columns="property").dropna(axis="columns", how="all")

    def view(self) -> View:
        ratings = self.ratings.values()
        return View(
            title=f"Reading grid for {self.target}, measured on {counted(len(self.measured), 'feature')} and "
            f"{self.n_rows:,} rows.",
            header=("property", *self.criteria),
            rows=[(f"{code} {name}", *(each[code] for each in ratings)) for code, name in PROPERTIES.items()],
            align="<" * (len(self.criteria) + 1),
        )


def _frame(kind: type, records: tuple[Point, ...] | tuple[Measure, ...]) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(map(astuple, records), columns=[field.name for field in fields(kind)], dtype=object)
    text = ("property", "criterion", "probe", "feature", "noise_in", "measure", "rating")
    return frame.assign(**{name: pd.to_numeric(frame[name]) for name in frame if name not in text})
