"""R functions as the callables that germane takes.

Each arrives wrapped by the R package: it takes arrays as bytes, and answers None if it failed. R has then
kept the condition, and signals it again once Python has returned.
"""

from collections.abc import Callable
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from germane.arguments import several

RFunction = Callable[..., object]


def packed(values: ArrayLike) -> dict[str, object]:
    """An array of numbers for R: its shape, and its cells column by column."""
    array = np.asarray(values, float)
    return {"shape": list(array.shape), "cells": bytearray(array.tobytes(order="F"))}


def answer(function: RFunction, *arguments: object) -> object:
    """What an R function returns."""
    if (value := function(*arguments)) is None:
        raise RuntimeError("The R function failed.")
    return value


def criterion(function: RFunction, name: str, takes_k: bool) -> Callable[..., object]:
    """A function `(x, y)` as a criterion. The reading grid varies a `k`, if it sees one."""

    def without_k(X: ArrayLike, y: ArrayLike) -> object:
        return answer(function, packed(X), packed(y), None)

    def with_k(X: ArrayLike, y: ArrayLike, k: int | None = None) -> object:
        return answer(function, packed(X), packed(y), k)

    chosen = with_k if takes_k else without_k
    # Results name it by these. Outside our own modules, it also stays on R's thread.
    chosen.__module__, chosen.__name__, chosen.__qualname__ = "R", name, name
    return chosen


def chooser(function: RFunction) -> Callable[..., object]:
    """A function from the numbers of the training rows to columns, as a subset of `validate`."""

    def choose(X: pd.DataFrame, y: object) -> object:
        return several(answer(function, packed(X.index + 1)))

    return choose


class _Model:
    """An R function that fits a model, and returns the function that predicts with it."""

    train: RFunction

    def fit(self, X: ArrayLike, y: NDArray) -> "_Model":
        return self._fit(X, y, None)

    def _fit(self, X: ArrayLike, y: NDArray, weights: ArrayLike | None) -> "_Model":
        kind = {"V": "survival", "i": "classes"}.get(y.dtype.kind, "number")
        cells = np.column_stack([y["time"], y["event"]]) if kind == "survival" else y
        given = None if weights is None else packed(weights)
        self._predict = cast(RFunction, answer(self.train, packed(X), packed(cells), kind, given))
        return self

    def predict(self, X: NDArray) -> NDArray:
        """Numbers, risks, or a column of probabilities for each class."""
        cells = cast(bytearray, answer(self._predict, packed(X)))
        return np.frombuffer(cells).reshape(len(X), -1, order="F")

    predict_proba = predict

    def __repr__(self) -> str:
        return f"R.{type(self).__name__}"


class _WeightedModel(_Model):
    def fit(self, X: ArrayLike, y: NDArray, sample_weight: ArrayLike | None = None) -> _Model:
        return self._fit(X, y, sample_weight)


def model(function: RFunction, name: str, takes_weights: bool) -> _Model:
    """A function `(x, y)` as an estimator. Results name it by its class."""
    base = _WeightedModel if takes_weights else _Model
    return type(name, (base,), {"train": staticmethod(function), "__module__": "R"})()
