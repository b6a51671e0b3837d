"""The path of `goal="predict"`: the number of features against the cross-validated error."""

from typing import TYPE_CHECKING

from attrs import asdict, frozen

from germane.arguments import Name

if TYPE_CHECKING:
    import pandas as pd


@frozen
class Size:
    """How well so many features predict, when they are selected again in each fold.

    Attributes:
        size: The number of features.
        error: The error on held-out rows, as a share of that without any feature. For a number, 1 − R².
        standard_error: That of `error`, over the folds.
        model: The model that judged them; for all features, the one that did best.
        features: Those that the same selection gives on all rows; empty for all features.
    """

    size: int
    error: float
    standard_error: float
    model: str
    features: tuple[Name, ...]


@frozen
class Path:
    """Every size that was tried.

    Attributes:
        sizes: From the smallest, and last all features.
        chosen: The number of features that were selected.
        loss: What the error is made of, such as "squared error".
        folds: The number of folds.
    """

    sizes: tuple[Size, ...]
    chosen: int
    loss: str
    folds: int

    @property
    def selection(self) -> Size:
        """The size that was chosen."""
        return next(each for each in self.sizes if each.size == self.chosen)

    @property
    def everything(self) -> Size:
        """All features."""
        return self.sizes[-1]

    def to_frame(self) -> "pd.DataFrame":
        """A pandas frame with a row for each size: size, error, standard_error, model, features, chosen."""
        import pandas as pd

        rows = [
            asdict(each)
            | {"features": ", ".join(map(str, each.features)), "chosen": each.size == self.chosen}
            for each in self.sizes
        ]
        return pd.DataFrame(rows).astype({"model": object, "features": object})
