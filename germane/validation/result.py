"""What `validate` returns."""

from typing import TYPE_CHECKING, ClassVar

from attrs import frozen

from germane.arguments import Name
from germane.notes import Note
from germane.result.record import Record
from germane.result.settings import Reading
from germane.result.view import View

if TYPE_CHECKING:
    import pandas as pd

EVERYTHING = "all columns"


@frozen
class Fit:
    """One model on one subset.

    Attributes:
        model: "gradient descent", "normal equation" or "network".
        rmse: The root mean squared error on the test rows, in the unit of the target.
        validation_rmse: The same on the validation rows.
        cost: Half the mean squared training error of the standardised target, at each pass over the rows.
    """

    model: str
    rmse: float
    validation_rmse: float
    cost: tuple[float, ...]


@frozen
class Candidate:
    """A named subset of columns, and the three models fitted to it."""

    name: str
    features: tuple[Name, ...]
    fits: tuple[Fit, ...]

    @property
    def best(self) -> Fit:
        """The model that did best on the validation rows."""
        return min(self.fits, key=lambda fit: fit.validation_rmse)


@frozen(repr=False)
class Validation(Record):
    """Test errors of three models on each subset. It prints as a table.

    Attributes:
        target: The name of the target.
        sizes: The numbers of training, validation and test rows.
        baseline: The test error of always predicting the training mean.
        subsets: Those that were asked for, and last all columns.
        remarks: What was left out, reinterpreted or decided. `notes` has the same as sentences.
        settings: How the table was read, and the seed.
    """

    kind: ClassVar[str] = "validate"
    derived: ClassVar[tuple[str, ...]] = ("features",)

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

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each subset and model, and their test and validation errors."""
        import pandas as pd

        rows = [
            (s.name, len(s.features), f.model, f.rmse, f.validation_rmse)
            for s in self.subsets
            for f in s.fits
        ]
        types = {"subset": object, "columns": int, "model": object, "rmse": float, "validation_rmse": float}
        return pd.DataFrame(rows, columns=list(types), dtype=object).astype(types)

    def view(self) -> View:
        train, validation, test = self.sizes
        return View(
            title=f"Test RMSE for {self.target}, on {test:,} rows held out from {train:,} for training and "
            f"{validation:,} for validation.",
            header=("subset", "columns", *(fit.model for fit in self.subsets[0].fits)),
            rows=[(s.name, len(s.features), *(error(fit.rmse) for fit in s.fits)) for s in self.subsets],
            footer=[f"Always predicting the training mean gives {error(self.baseline)}."],
        )


def error(rmse: float) -> str:
    """An error to three figures, or to the unit if it is large."""
    return f"{rmse:,.0f}" if 99.95 <= rmse < 1e9 else f"{rmse:#.3g}"
