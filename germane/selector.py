"""`select` as a scikit-learn transformer."""

import os
import warnings
from concurrent.futures import Executor
from copy import copy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Columns, Groups
from germane.extras import require
from germane.methods import Method
from germane.methods.names import Criterion, Search, Stop
from germane.run.checkpoint import OnePerRun
from germane.selection import select
from germane.table.arrow import as_narwhals
from germane.table.sparse import omits_zeros
from germane.wording import printable

if TYPE_CHECKING:
    from narwhals import DataFrame
else:
    require("sklearn", "sklearn")

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data


class Selector(SelectorMixin, BaseEstimator):
    """Selects the columns that matter for the target. The arguments are those of `select`.

    `transform` returns those columns in the order of the table, with their values and gaps as they are.
    A sparse matrix, or a frame of sparse columns, gives a sparse matrix.

    Attributes:
        result_: The `Result` of the last fit.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> Selector().fit(X, X[:, 1] + X[:, 4] ** 2).get_support(indices=True).tolist()
        [1, 4]
    """

    _output: str | None = None  # as chosen by `set_output`
    _is_clone = False

    def __init__(
        self,
        *,
        event: object = None,
        weights: object = None,
        goal: str | None = None,
        alpha: float | None = None,
        fdr: float | None = None,
        model: object = None,
        seed: int = 0,
        max_features: int | None = None,
        min_gain: float | None = None,
        keep: Columns = (),
        method: Method | None = None,
        criterion: str | Criterion | None = None,
        search: str | Search | None = None,
        stop: Stop | None = None,
        rows: object = "auto",
        missing: str = "fill",
        na: object = "auto",
        categorical: Columns = (),
        groups: Groups = None,
        exclude: Columns = (),
        coordinates: Columns = (),
        threads: int | None = None,
        executor: Executor | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        progress: bool | None = False,
    ) -> None:
        self.event = event
        self.weights = weights
        self.goal = goal
        self.alpha = alpha
        self.fdr = fdr
        self.model = model
        self.seed = seed
        self.max_features = max_features
        self.min_gain = min_gain
        self.keep = keep
        self.method = method
        self.criterion = criterion
        self.search = search
        self.stop = stop
        self.rows = rows
        self.missing = missing
        self.na = na
        self.categorical = categorical
        self.groups = groups
        self.exclude = exclude
        self.coordinates = coordinates
        self.threads = threads
        self.executor = executor
        self.checkpoint = checkpoint
        self.progress = progress

    def fit(
        self, X: object, y: object, sample_weight: object = None, *, rows: object = None, event: object = None
    ) -> Self:
        """Select on these data. Weights, group labels and events passed here follow the splits of the rows.

        For survival, `y` may also be a record array of events and times, as in scikit-survival.
        """
        if (frame := _other_frame(X)) is not None:
            X = frame.to_native()
        elif not hasattr(X, "columns") and not isinstance(X, list):
            X = check_array(X, accept_sparse=True, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X if frame is None else _heading(frame), y, skip_check_array=True)
        passed = {"weights": sample_weight, "rows": rows, "event": event}
        own = {name: values for name, values in passed.items() if values is not None}
        if self._is_clone and self.checkpoint is not None:  # the folds of a cross-validation cannot share one
            own["checkpoint"] = OnePerRun(self.checkpoint)
        self.result_ = select(X, y, **self.get_params(deep=False) | own)
        for alert in self.result_.warnings:
            if alert.kind == "leak":  # inside a pipeline nobody prints the result
                warnings.warn(printable(alert.text), stacklevel=2)
        return self

    def transform(self, X: object) -> object:
        """The selected columns of `X`."""
        frame, output = _other_frame(X), self._output or get_config()["transform_output"]
        if frame is None and not hasattr(X, "iloc"):
            return super().transform(X)
        # scikit-learn would first cast the whole frame to one type, which dates and factors do not survive.
        positions = np.flatnonzero(self.get_support()).tolist()
        validate_data(self, X if frame is None else _heading(frame), skip_check_array=True, reset=False)
        if frame is None:
            reduced = X.iloc[:, positions]  # type: ignore[attr-defined]
            if output != "default":
                return reduced
            is_sparse = positions and all(map(omits_zeros, X.dtypes))  # type: ignore[attr-defined]
            return reduced.sparse.to_coo().tocsr() if is_sparse else np.array(reduced)
        if not positions:
            return np.empty((len(frame), 0))
        reduced = frame[:, positions]
        return {"pandas": reduced.to_pandas, "polars": reduced.to_polars}.get(output, reduced.to_numpy)()

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container that `transform` returns: "default", "pandas" or "polars"."""
        self._output = transform or self._output
        return super().set_output(transform=transform)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "result_")
        return np.isin(np.arange(self.n_features_in_), self.result_.indices)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_clone__(self) -> Self:
        """An executor cannot be copied, so clones share it."""
        clone = BaseEstimator.__sklearn_clone__(copy(self)).set_params(executor=self.executor)
        clone._is_clone = True
        return clone.set_output(transform=self._output)

    def __getstate__(self) -> dict[str, object]:
        """An executor does not outlive its process, so a pickle goes without."""
        return {**super().__getstate__(), "executor": None}


def _other_frame(X: object) -> "DataFrame[Any] | None":
    """A frame of polars or Arrow, collected. narwhals would refuse some names that pandas allows."""
    return None if hasattr(X, "iloc") else as_narwhals(X)


def _heading(frame: "DataFrame[Any]") -> object:
    """The names of a frame, in a form in which every release of scikit-learn finds them."""
    import pandas as pd

    return pd.DataFrame(np.empty((1, frame.shape[1])), columns=frame.columns)
