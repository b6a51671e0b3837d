"""Any criterion with any search and any stopping rule, given as values or by name."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import attrs

import relevance
import search as searches
import stopping
from germane.default import Default
from germane.problem import Problem
from germane.procedure import Ending, Move, Procedure, Runtime, Subset
from germane.wording import listed
from search.scores import step_to
from stopping.rows import Rows
from stopping.rules import Rule, ask

CRITERIA: dict[str, Any] = {
    "mi": relevance.MutualInformation(),
    "mi2": relevance.MutualInformation(variant=2),
    "delta": relevance.DeltaTest(),
    "r2": relevance.AdjustedR2(),
    "nlr2": relevance.NonlinearR2(),
}
SEARCHES: dict[str, Callable[..., Any]] = {
    "stepwise": searches.stepwise,
    "ranking": searches.ranking,
    "forward": searches.forward,
    "backward": searches.backward,
    "forward-backward": searches.forward_backward,
    "floating-forward": searches.floating_forward,
    "floating-backward": searches.floating_backward,
    "exhaustive": searches.exhaustive,
}
RULES: dict[str, Callable[..., Any]] = {
    "conditional": stopping.conditional_test,
    "size": stopping.FixedSize,
    "rising": stopping.Rising,
    "gain": stopping.LeastGain,
    "permutation": stopping.PermutationTest,
    "t-test": stopping.ResampledTTest,
    "max-permutation": stopping.MaxPermutationTest,
}
_IMPLIED_RULE = "No stop was given: a feature had to raise the score, and to pass the max-permutation test."


def criterion_named(criterion: Any, k: int | None = None) -> Any:
    """A criterion from its name or itself, with `k` neighbours if that is given."""
    value = _value(criterion, CRITERIA, "criterion")
    if k is None:
        return value
    if (changed := with_k(value, k)) is None:
        raise ValueError(f"The criterion {criterion!r} has no k to set.")
    return changed


def with_k(criterion: Any, k: int) -> Any:
    """The criterion with `k` neighbours, or None if it has neither a field nor a parameter for that."""
    if attrs.has(type(criterion)):
        fields = attrs.fields_dict(type(criterion))
        change = {name: value for name, value in (("k", k), ("ks", (k,))) if name in fields}
        return attrs.evolve(criterion, **change) if change else None
    return partial(criterion, k=k) if "k" in inspect.signature(criterion).parameters else None


def procedure(
    problem: Problem,
    *,
    criterion: Any,
    search: Any,
    stop: Any,
    alpha: float,
    max_features: int | None,
    rows: Rows,
    min_gain: float = 0.0,
) -> Procedure:
    """The procedure that these arguments of `select` describe; None stands for one that was not given."""
    if max_features is not None and len(problem.keep) > max_features:
        raise ValueError(f"keep holds {len(problem.keep)} features, more than max_features allows.")
    criterion = None if criterion is None else criterion_named(criterion)
    search = None if search is None else _value(search, SEARCHES, "search")
    if _is_default(criterion, search, stop):
        return Default(rows, alpha, max_features, min_gain, criterion)
    criterion, search = criterion or CRITERIA["mi"], search or searches.forward
    rule = _rule(stop, alpha, max_features, min_gain)
    _refuse_senseless(problem, criterion, search, rule)
    limits: list[Rule] = [] if max_features is None else [stopping.FixedSize(max_features)]
    limits += [stopping.LeastGain(min_gain)] if min_gain else []
    return Classic(
        criterion,
        _sized(search, rule, len(problem.names), max_features),
        stopping.AllOf([*limits, rule]),
        rows,
        notes=(_IMPLIED_RULE,) if stop is None else (),
    )


def require_features(problem: Problem) -> None:
    """Refuse a table that has nothing left to measure."""
    if not problem.names:
        raise ValueError(f"No column is left to work with. {' '.join(problem.notes)}")


def _value(given: Any, known: Mapping[str, Any], role: str) -> Any:
    if isinstance(given, str):
        if given not in known:
            raise ValueError(f"There is no {role} {given!r}; the names are {listed(list(known), most=10)}.")
        return known[given]
    if isinstance(given, type):
        raise TypeError(f"{role} is the class {given.__name__}; call it, as in {given.__name__}(...).")
    if not callable(given):
        raise TypeError(f"{role} must be a name or a callable, not {given!r}.")
    return given


def _is_default(criterion: Any, search: Any, stop: Any) -> bool:
    stepwise, conditional = search is searches.stepwise, stop in ("conditional", stopping.conditional_test)
    if stepwise and not (conditional or stop is None):
        raise ValueError("The stepwise search is steered by the conditional test, so it takes no other stop.")
    if conditional and not (stepwise or search is None):
        raise ValueError(
            "The conditional test judges moves, not subsets, so only the stepwise search can use it."
        )
    # The default is built on mutual information. Any other criterion, given alone, is meant to decide alone.
    fits = criterion is None or isinstance(criterion, relevance.MutualInformation)
    return stepwise or conditional or (search is None and stop is None and fits)


def _rule(stop: Any, alpha: float, max_features: int | None, min_gain: float) -> Rule:
    if stop is None:
        return stopping.AllOf([stopping.Rising(), stopping.MaxPermutationTest(alpha)])
    rule = _value(stop, RULES, "stop")
    if not isinstance(stop, str):
        return rule
    if stop == "size" and max_features is None:
        raise ValueError("The stop 'size' needs max_features, the number of features to select.")
    arguments: dict[str, list[Any]] = {
        "size": [max_features],
        "rising": [],
        "gain": [min_gain] if min_gain else [],
    }
    return rule(*arguments.get(stop, [alpha]))


def _plain(search: Any) -> Any:
    """A search without the options that `partial` gave it."""
    return getattr(search, "func", search)


def _refuse_senseless(problem: Problem, criterion: Any, search: Any, rule: Rule) -> None:
    if isinstance(rule, stopping.FixedSize) and rule.size < len(problem.keep):
        raise ValueError(f"keep holds {len(problem.keep)} features, more than a size of {rule.size} allows.")
    shrinks = _plain(search) in (searches.backward, searches.floating_backward)
    rows, columns = problem.X.shape
    if (
        shrinks
        and isinstance(criterion, relevance.AdjustedR2 | relevance.NonlinearR2)
        and columns + 1 >= rows
    ):
        raise ValueError(
            f"A backward search starts from all {columns} columns, which fit any {rows} rows exactly, "
            "so R² cannot tell them apart; use a forward search."
        )


def _sized(search: Any, rule: Rule, features: int, max_features: int | None) -> Any:
    """The search, told which sizes the rule could accept if it would otherwise try them all."""
    if search is not searches.exhaustive:
        return search
    most = min(features, max_features or features)
    sizes = [min(rule.size, most)] if isinstance(rule, stopping.FixedSize) else range(1, most + 1)
    return partial(search, sizes=sizes)


@attrs.frozen
class Classic:
    """Run a search on a criterion's scores until a rule turns a step down."""

    criterion: Any
    search: Callable[..., Any]
    rule: Rule
    rows: Rows
    notes: tuple[str, ...] = ()

    def __call__(
        self, problem: Problem, runtime: Runtime, *, keep: Subset, seed: int
    ) -> Iterator[Move | Ending]:
        layout: dict[str, Any] = {"groups": problem.groups, "categorical": problem.categorical}
        bind = runtime.bind(self.criterion)
        score = bind(problem.X, problem.y, **layout)
        trial = stopping.Trial(bind, problem.X, problem.y, rows=self.rows, seed=seed, **layout)
        steps = self.search(score, range(len(problem.groups)), **({"keep": keep} if keep else {}))
        persist = _plain(self.search) is searches.exhaustive
        entries: dict[int, Move | None] = {}
        held, refused = keep, None
        for verdict in stopping.follow(steps, self.rule, trial, persist=persist):
            if not verdict.taken:
                refused = refused or verdict
            elif verdict.gain is not None:
                yield (move := _move(verdict, held))
                judged_alone = verdict.ruling and len(move.added) == 1 and not move.removed
                entries |= dict.fromkeys(move.added, move if judged_alone else None)
                refused = None
            held = verdict.held
        support = {
            j: entries.get(j) or self._given_rest(j, held, score, trial) for j in held if j not in keep
        }
        reason = _reason(refused, everything=len(held) == len(problem.groups))
        yield Ending(held, reason, support, _move(refused, held) if refused else None, notes=self.notes)

    def _given_rest(self, feature: int, held: Subset, score: Any, trial: stopping.Trial) -> Move:
        """The evidence for a member that was never judged on entering alone."""
        rest = tuple(other for other in held if other != feature)
        without, whole = map(float, score(rest, [(), (feature,)]))
        ruling = ask(self.rule, stopping.Claim(held, rest, whole - without), trial)
        return Move(held, (feature,), (), whole - without, ruling.p_value, ruling.threshold, whole)


def _move(verdict: stopping.Verdict, held: Subset) -> Move:
    step, ruling = step_to(held, verdict.step.subset, verdict.step.score), verdict.ruling
    test = (ruling.p_value, ruling.threshold) if ruling else (None, None)
    return Move(step.subset, step.added, step.removed, verdict.gain, *test, step.score)


def _reason(refused: stopping.Verdict | None, *, everything: bool) -> str:
    if refused is None or refused.ruling is None:
        return "Every column was selected." if everything else "The search has no move left."
    if refused.ruling.holds:
        return "Even the feature that would be missed least earns its place."
    return f"The next addition does not {refused.ruling.demand}."
