"""The method that the arguments of `select` stand for."""

from attrs import evolve

import relevance
import search as searches
import stopping
from germane.arguments import Arguments
from germane.methods import names
from germane.methods.method import Method
from germane.methods.scored import Scored
from germane.methods.stepwise import Stepwise
from germane.run import is_ours


def method_for(arguments: Arguments) -> Method:
    """The method among the arguments of a workflow, which passes its `locals()`. None means not given.

    Either `method` is given, or any of `criterion`, `search` and `stop`. `alpha`, `max_features` and
    `min_gain` replace the method's own.
    """

    def given(*keys: str) -> Arguments:
        return {key: arguments[key] for key in keys if arguments.get(key) is not None}

    parts, limits = given("criterion", "search", "stop"), given("alpha", "max_features", "min_gain")
    if (method := arguments.get("method")) is not None:
        if not isinstance(method, Method):
            raise TypeError(f"method must be a value such as germane.Stepwise(), not {method!r}.")
        if parts:
            raise ValueError(f"Give either method or {next(iter(parts))}, which is shorthand for a method.")
        return evolve(method, **limits)
    if _means_stepwise(**parts):
        return Stepwise(parts.pop("stop", "conditional"), **parts, **limits)
    return Scored(**parts, **limits)


def _means_stepwise(criterion: object = None, search: object = None, stop: object = None) -> bool:
    conditional = stop == "conditional" or names.bare(stop) is stopping.conditional_test
    if search == "stepwise" or names.bare(search) is searches.stepwise:
        own_test = callable(stop) and not is_ours(stop) and not isinstance(stop, stopping.AllOf)
        return stop is None or conditional or own_test
    if search is not None or stop is not None:
        return search is None and conditional
    # The default is built on mutual information. Any other criterion, given alone, is meant to decide alone.
    return isinstance(names.as_criterion(criterion or "mi"), relevance.MutualInformation)  # type: ignore[arg-type]
