"""What `validate` returns."""

from typing import TYPE_CHECKING, ClassVar

from attrs import Factory, field, frozen

from germane.arguments import Name
from germane.notes import Note
from germane.result.record import SPARSE, Record
from germane.result.settings import Reading
from germane.result.view import View

if TYPE_CHECKING:
    import pandas as pd

EVERYTHING = "all columns"
HIGHER_IS_BETTER = ("AUC", "concordance")
_BASELINES = {
    "RMSE": "Always predicting the training mean",
    "AUC": "Guessing",
    "log loss": "Always predicting the classes' shares",
    "concordance": "Guessing",
}
_DIRECTIONS = {"log loss": " Lower is better."} | dict.fromkeys(HIGHER_IS_BETTER, " A perfect model gives 1.")


@frozen
class Fit:
    """One model on one subset.

    Attributes:
        model: Its name.
        rmse: The root mean squared error on the test rows, in the unit of the target. For classes it is that
            of the probabilities, and None where a model gives none.
        validation_rmse: The same on the validation rows.
        cost: Half the mean squared training error of the standardised target, at each pass over the rows.
        metric: What the model is judged by: "RMSE", "AUC", "log loss" or "concordance".
        score: That figure on the test rows.
        validation_score: The same on the validation rows.
    """

    model: str
    rmse: float | None
    validation_rmse: float | None
    cost: tuple[float, ...]
    metric: str = field(default="RMSE", metadata=SPARSE)
    score: float = field(default=Factory(lambda fit: fit.rmse, takes_self=True), metadata=SPARSE)
    validation_score: float = field(
        default=Factory(lambda fit: fit.validation_rmse, takes_self=True), metadata=SPARSE
    )

    @property
    def validation_loss(self) -> float:
        """The validation score, with the sign by which lower is better."""
        return -self.validation_score if self.metric in HIGHER_IS_BETTER else self.validation_score


@frozen
class Candidate:
    """A named subset of columns, and the models fitted to it."""

    name: str
    features: tuple[Name, ...]
    fits: tuple[Fit, ...]

    @property
    def best(self) -> Fit:
        """The model that did best on the validation rows."""
        return min(self.fits, key=lambda fit: fit.validation_loss)


@frozen(repr=False)
class Validation(Record):
    """Test scores of each model on each subset. It prints as a table.

    Attributes:
        target: The name of the target.
        sizes: The numbers of training, validation and test rows.
        baseline: The test score without any column: that of always predicting the training mean.
        subsets: Those that were asked for, and last all columns.
        remarks: What was left out, reinterpreted or decided. `notes` has the same as sentences.
        settings: How the table was read, and the seed.
    """

    kind: ClassVar[str] = "validate"
    derived: ClassVar[tuple[str, ...]] = ("features", "metric")

    target: str
    sizes: tuple[int, ...]
    baseline: float
    subsets: tuple[Candidate, ...]
    remarks: tuple[Note, ...]
    settings: Reading

    @property
    def features(self) -> list[Name]:
        """The columns in any of the subsets that were asked for."""
        return list(dict.fromkeys(name for subset in self.subsets[:-1] for name in subset.features))

    @property
    def metric(self) -> str:
        """What the models are judged by: "RMSE", "AUC" (two classes), "log loss" or "concordance"."""
        return self.subsets[0].fits[0].metric

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each subset and model, and their test and validation scores."""
        import pandas as pd

        figures = ["rmse", "validation_rmse"]
        figures = figures if self.metric == "RMSE" else ["score", "validation_score", *figures]
        rows = [
            (s.name, len(s.features), f.model, *(getattr(f, figure) for figure in figures))
            for s in self.subsets
            for f in s.fits
        ]
        types = {"subset": object, "columns": int, "model": object} | dict.fromkeys(figures, float)
        return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)

    def view(self) -> View:
        train, validation, test = self.sizes
        return View(
            title=f"Test {self.metric} for {self.target}, on {test:,} rows held out from {train:,} for "
            f"training and {validation:,} for validation.",
            header=("subset", "columns", *(fit.model for fit in self.subsets[0].fits)),
            rows=[(s.name, len(s.features), *(error(fit.score) for fit in s.fits)) for s in self.subsets],
            footer=[
                f"{_BASELINES[self.metric]} gives {error(self.baseline)}.{_DIRECTIONS.get(self.metric, '')}"
            ],
        )


def error(rmse: float) -> str:
    """An error to three figures, or to the unit if it is large."""
    return f"{rmse:,.0f}" if 99.95 <= rmse < 1e9 else f"{rmse:#.3g}"
