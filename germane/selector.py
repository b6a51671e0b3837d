"""`select` as a scikit-learn transformer."""

from concurrent.futures import Executor
from copy import copy
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from germane.extras import require
from germane.selection import select

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_array, check_is_fitted, validate_data


class Selector(SelectorMixin, BaseEstimator):
    """Selects the columns that matter for the target. The arguments are those of `select`.

    `transform` returns those columns in the order of the table, with their values and gaps as they are.

    Attributes:
        result_: The `Result` of the last fit.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> Selector().fit(X, X[:, 1] + X[:, 4] ** 2).get_support(indices=True).tolist()
        [1, 4]
    """

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        seed: int = 0,
        max_features: int | None = None,
        min_gain: float = 0.0,
        keep: Any = (),
        criterion: Any = None,
        search: Any = None,
        stop: Any = None,
        rows: Any = "auto",
        missing: str = "fill",
        categorical: Any = (),
        groups: Any = None,
        exclude: Any = (),
        threads: int | None = None,
        executor: Executor | None = None,
        checkpoint: Any = None,
        progress: bool | None = False,
    ) -> None:
        self.alpha = alpha
        self.seed = seed
        self.max_features = max_features
        self.min_gain = min_gain
        self.keep = keep
        self.criterion = criterion
        self.search = search
        self.stop = stop
        self.rows = rows
        self.missing = missing
        self.categorical = categorical
        self.groups = groups
        self.exclude = exclude
        self.threads = threads
        self.executor = executor
        self.checkpoint = checkpoint
        self.progress = progress

    def fit(self, X: Any, y: Any, rows: Any = None) -> Self:
        """Select on these data. Group labels passed here as `rows` follow the splits of cross-validation."""
        if not hasattr(X, "columns") and not isinstance(X, list):
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, y, skip_check_array=True)
        self.result_ = select(X, y, **self.get_params(deep=False) | ({} if rows is None else {"rows": rows}))
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of `X`."""
        if not hasattr(X, "columns"):
            return super().transform(X)
        # scikit-learn would first cast the whole frame to one type, which dates and factors do not survive.
        support = self.get_support()
        validate_data(self, X, skip_check_array=True, reset=False)
        reduced = _safe_indexing(X, support, axis=1)
        output = getattr(self, "_sklearn_output_config", {}).get(
            "transform", get_config()["transform_output"]
        )
        return np.array(reduced) if output == "default" else reduced

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "result_")
        return np.isin(np.arange(self.n_features_in_), self.result_.indices)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __sklearn_clone__(self) -> Self:
        """An executor cannot be copied, so clones share it."""
        return BaseEstimator.__sklearn_clone__(copy(self)).set_params(executor=self.executor)

    def __getstate__(self) -> dict[str, Any]:
        """An executor does not outlive its process, so a pickle goes without."""
        return {**super().__getstate__(), "executor": None}
