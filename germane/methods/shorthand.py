"""The method that the arguments of `select` stand for."""

from attrs import evolve

import relevance
import search as searches
import stopping
from germane.arguments import Arguments
from germane.methods import names
from germane.methods.method import ALPHA, Method
from germane.methods.predictive import Predictive
from germane.methods.related import Related
from germane.methods.scored import Scored
from germane.methods.stepwise import ALPHA_OR_FDR, Stepwise
from germane.run import is_ours
from germane.wording import listed

GOALS: dict[str, type[Method]] = {"needed": Stepwise, "related": Related, "predict": Predictive}


def method_for(arguments: Arguments) -> Method:
    """The method among the arguments of a workflow, which passes its `locals()`. None means not given.

    Either `method` is given, or any of `goal`, `model`, `criterion`, `search` and `stop`. `alpha`, `fdr`,
    `max_features` and `min_gain` replace the method's own.
    """

    def given(*keys: str) -> Arguments:
        return {key: arguments[key] for key in keys if arguments.get(key) is not None}

    parts, limits = given("criterion", "search", "stop"), given("alpha", "fdr", "max_features", "min_gain")
    goal = arguments.get("goal")
    if "alpha" in limits and "fdr" in limits:
        raise ValueError(ALPHA_OR_FDR)
    if (method := arguments.get("method")) is None:
        method = _for_goal(parts, given("max_features"), **given("goal", "model"))
    elif not isinstance(method, Method):
        raise TypeError(f"method must be a value such as germane.Stepwise(), not {method!r}.")
    elif clash := [*parts, *given("model"), *(["goal"] if goal not in (None, method.parts().goal) else [])]:
        raise ValueError(f"Give either method or {clash[0]}, which is shorthand for a method.")
    return _limited(method, limits)


def _for_goal(parts: Arguments, size: Arguments, goal: str = "needed", model: object = None) -> Method:
    if not isinstance(goal, str) or goal not in GOALS:
        raise ValueError(f"goal must be one of {listed(list(GOALS))}, not {goal!r}.")
    if goal == "predict":
        if parts:
            raise ValueError(f'goal="predict" judges by a model, so it takes no {next(iter(parts))}.')
        return Predictive(model)
    if model is not None:
        raise ValueError('A model judges only predictions: add goal="predict".')
    if _means_stepwise(**parts):
        return GOALS[goal](**{"test" if key == "stop" else key: part for key, part in parts.items()})
    if goal == "related":
        raise ValueError('goal="related" needs a test and the stepwise search, not a score and a rule.')
    return Scored(**parts, **size)


def _limited(method: Method, limits: Arguments) -> Method:
    """`alpha` and `fdr` replace each other."""
    if isinstance(method, Predictive) and (rate := limits.keys() & {"alpha", "fdr"}):
        raise ValueError(f'goal="predict" claims no error rate, so it takes no {rate.pop()}.')
    if not isinstance(method, Stepwise):
        if "fdr" in limits:
            raise ValueError("fdr needs a test and the stepwise search, not a score and a rule.")
        return evolve(method, **limits)
    replaced = {"alpha": ALPHA, "fdr": None} if limits.keys() & {"alpha", "fdr"} else {}
    return evolve(method, **{**replaced, **limits})


def _means_stepwise(criterion: object = None, search: object = None, stop: object = None) -> bool:
    conditional = stop == "conditional" or names.bare(stop) is stopping.conditional_test
    if search == "stepwise" or names.bare(search) is searches.stepwise:
        own_test = callable(stop) and not is_ours(stop) and not isinstance(stop, stopping.AllOf)
        return stop is None or conditional or own_test
    if search is not None or stop is not None:
        return search is None and conditional
    # The default is built on mutual information. Any other criterion, given alone, is meant to decide alone.
    return isinstance(names.as_criterion(criterion or "mi"), relevance.MutualInformation)  # type: ignore[arg-type]
