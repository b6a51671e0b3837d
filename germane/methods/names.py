"""Criteria, searches and rules by name, and as text."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import attrs

import relevance
import search
import stopping
from germane.wording import listed

T = TypeVar("T")
Criterion = Callable[..., float]
Search = Callable[..., object]
Stop = str | Callable[..., object]  # a rule, a test, or the name of one

CRITERIA: dict[str, Criterion] = {
    "mi": relevance.MutualInformation(),
    "mi2": relevance.MutualInformation(variant=2),
    "delta": relevance.DeltaTest(),
    "r2": relevance.AdjustedR2(),
    "nlr2": relevance.NonlinearR2(),
}
SEARCHES: dict[str, Search] = {
    "stepwise": search.stepwise,
    "ranking": search.ranking,
    "forward": search.forward,
    "backward": search.backward,
    "forward-backward": search.forward_backward,
    "floating-forward": search.floating_forward,
    "floating-backward": search.floating_backward,
    "exhaustive": search.exhaustive,
}
RULES: dict[str, Callable[..., object]] = {
    "conditional": stopping.conditional_test,
    "size": stopping.FixedSize,
    "rising": stopping.Rising,
    "gain": stopping.LeastGain,
    "permutation": stopping.PermutationTest,
    "t-test": stopping.ResampledTTest,
    "max-permutation": stopping.MaxPermutationTest,
}


def looked_up(given: str | T, known: Mapping[str, T], role: str) -> T:
    """A part, from its name or itself."""
    if isinstance(given, str):
        if given not in known:
            raise ValueError(f"There is no {role} {given!r}; the names are {listed(list(known), most=10)}.")
        return known[given]
    if isinstance(given, type):
        raise TypeError(f"{role} is the class {given.__name__}; call it, as in {given.__name__}(...).")
    if not callable(given):
        raise TypeError(f"{role} must be a name or a callable, not {given!r}.")
    return given


def as_criterion(criterion: str | Criterion) -> Criterion:
    return looked_up(criterion, CRITERIA, "criterion")


def as_search(given: str | Search) -> Search:
    return looked_up(given, SEARCHES, "search")


def as_estimator(model: object) -> object:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise TypeError(f"model must be an estimator with fit and predict, such as Ridge(), not {model!r}.")
    return model


def criterion_named(criterion: str | Criterion, k: int | None = None) -> Criterion:
    """A criterion from its name or itself, with `k` neighbours if that is given."""
    value = as_criterion(criterion)
    if k is None:
        return value
    if (changed := with_k(value, k)) is None:
        raise ValueError(f"The criterion {criterion!r} has no k to set.")
    return changed


def with_k(criterion: Criterion, k: int) -> Criterion | None:
    """The criterion with `k` neighbours, or None if it has neither a field nor a parameter for that."""
    if attrs.has(type(criterion)):
        fields = attrs.fields_dict(type(criterion))  # type: ignore[arg-type]
        change = {name: value for name, value in (("k", k), ("ks", (k,))) if name in fields}
        return attrs.evolve(criterion, **change) if change else None  # type: ignore[misc]
    return partial(criterion, k=k) if "k" in inspect.signature(criterion).parameters else None


def bare(part: object) -> object:
    """A function without the arguments that `partial` gave it."""
    return part.func if isinstance(part, partial) else part


def label(part: object) -> str:
    """A criterion, search, rule or test as text that is the same in every run: its name, if it has one."""
    if isinstance(part, str):
        return part
    known = (name for names in (CRITERIA, SEARCHES, RULES) for name, value in names.items() if value == part)
    if name := next(known, None):
        return name
    if isinstance(part, partial):
        keywords = (f"{key}={_argument(value)}" for key, value in part.keywords.items())
        return f"{label(part.func)}({', '.join([*map(_argument, part.args), *keywords])})"
    if hasattr(part, "__qualname__"):
        return f"{part.__module__}.{part.__qualname__}"
    return _argument(part)


def _argument(value: object) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(value).split()))
