"""The one door through which the R package calls Python.

An answer is JSON text, and so is an error: no version of reticulate has to convert a result or an exception.
"""

import inspect
import json
import math
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

import germane
import relevance
from germane import report, wording
from germane.arguments import Arguments, several
from germane.consensus import Consensus
from germane.grid import Grid
from germane.grid.result import PROPERTIES
from germane.methods.outcomes import for_criterion
from germane.result import Result
from germane.result.record import Record
from germane.scores import Scores, score_features
from germane.table.options import TableOptions
from germane.table.reading import prepare
from germane.validation import Validation

Plain = dict[str, object]


def call(name: str, arguments: Arguments) -> str:
    """`value`, or an `error` with what had been finished as `value`; and the `warnings` of the call."""
    answer: Plain
    with warnings.catch_warnings(record=True) as caught:
        try:
            function = _FUNCTIONS[name]
            _check_names(function, arguments)
            answer = {"value": _plain(function(**arguments))}
        except (Exception, KeyboardInterrupt) as error:
            failure = {"type": type(error).__name__, "message": str(error)}
            answer = {"error": failure, "value": _plain(getattr(error, "result", None))}
    return json.dumps(answer | {"warnings": [str(each.message) for each in caught]}, allow_nan=False)


def criterion(name: str, settings: Arguments) -> Callable[..., float]:
    """The criterion of `relevance` of this name."""
    settings = settings or {}
    if settings.get("ks") is not None:
        settings = settings | {"ks": several(settings["ks"])}
    return getattr(relevance, name)(**settings)


def _check_names(function: Callable[..., object], arguments: Arguments) -> None:
    known = set(inspect.signature(function).parameters)
    if "options" in known:
        known = known - {"options"} | set(inspect.signature(TableOptions).parameters)
    for name in arguments.keys() - known:
        raise TypeError(
            f"There is no argument {name!r}; the nearest is {wording.nearest(name, sorted(known))!r}."
        )


def _score(name: str, settings: Arguments, X: pd.DataFrame | None = None, y: object = None) -> float | None:
    """A criterion's score of all columns together. Without data, only its settings are checked."""
    scoring = criterion(name, settings)
    if X is None or not isinstance(y, pd.DataFrame):
        return None
    if all(dtype.kind in "fi" for dtype in (*X.dtypes, *y.dtypes)):
        return scoring(X.to_numpy(float), y.to_numpy(float))
    data = prepare(X, y, TableOptions(missing="refuse", na="none", keep=list(X)))  # type: ignore[arg-type]
    score = relevance.scorer(scoring, data.X, for_criterion(scoring, data), **data.layout)
    return float(score((), [tuple(data.features)])[0])


def _write_report(text: str, path: str) -> None:
    kinds = {kind.kind: kind for kind in (Result, Consensus, Grid, Validation)}
    page = report.page(kinds[json.loads(text)["kind"]].from_json(text))
    Path(path).write_text(page, encoding="utf-8")


_FUNCTIONS: dict[str, Callable[..., object]] = {
    "select": germane.select,
    "ifsmir": germane.ifsmir,
    "frequencies": germane.frequencies,
    "reading_grid": germane.reading_grid,
    "validate": germane.validate,
    "scores": score_features,
    "score": _score,
    "entropy": relevance.entropy,
    "noise_variance": relevance.noise_variance,
    "report": _write_report,
}


def _plain(value: object) -> object:
    """A result as its JSON, its text and its frames. A number is text, since JSON has no infinity."""
    if not isinstance(value, Record):
        return None if value is None else repr(float(value))  # type: ignore[arg-type]
    frames = {name: _columns(frame) for name, frame in _frames(value).items()}
    return {"json": value.to_json(), "text": str(value), "frames": frames}


def _frames(result: Record) -> Mapping[str, pd.DataFrame]:
    if isinstance(result, Scores):
        return {"table": pd.DataFrame({"feature": result.features, "score": np.array(result.scores, float)})}
    frames = {"table": result.to_frame()}  # type: ignore[attr-defined]
    if isinstance(result, Result) and result.member_effects is not None:
        frames |= {"effects": result.effects(), "candidates": result.candidates()}
    if path := getattr(result, "path", None):
        frames["path"] = path.to_frame()
    if isinstance(result, Grid):
        frames |= {"measures": result.measures(), **{code: result.curves(code) for code in PROPERTIES}}
    return frames


def _columns(frame: pd.DataFrame) -> Plain:
    """Each column with the type that it has in R, which an empty one could not show."""
    types = {"f": "double", "i": "integer", "b": "logical"}
    return {
        str(name): {"type": types.get(cells.dtype.kind, "character"), "cells": [*map(_cell, cells.tolist())]}
        for name, cells in frame.items()
    }


def _cell(value: object) -> object:
    """Several names are one text, so that the frame can be written to a file."""
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
