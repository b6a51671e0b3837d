"""Any criterion with any search and any stopping rule."""

from collections.abc import Iterable, Iterator
from functools import partial

from attrs import field, frozen

import relevance
import search as searches
import stopping
from germane.methods import names
from germane.methods.gaps import filled
from germane.methods.method import Ending, Method
from germane.methods.names import Criterion, Search
from germane.methods.outcomes import for_criterion
from germane.notes import Note
from germane.result import Feature, Step
from germane.result.settings import Parts
from germane.run import Runtime
from germane.run.runtime import Score
from germane.table.data import Data, Subset, Values

_IMPLIED_RULE = Note(
    "rule", "No stop was given: a feature had to raise the score, and to pass the max-permutation test."
)


@frozen
class Scored(Method):
    """Run a search on a criterion's scores until a rule turns a step down.

    It also takes `alpha`, for a test that is given by name, and `max_features` and `min_gain`, which apply on
    top of any rule.

    Attributes:
        criterion: A criterion of `relevance`, its name, or a function `(X, y) -> float`.
        search: A search of `search`, its name, or your own.
        stop: A rule of `stopping`, its name, or your own. By default a feature must raise the score and pass
            the max-permutation test.

    Examples:
        >>> import germane, numpy as np
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> germane.select(X, X[:, 1] + X[:, 4] ** 2, method=Scored("delta", "backward", "rising")).features
        [1, 4]
    """

    criterion: Criterion = field(default=names.CRITERIA["mi"], converter=names.as_criterion)
    search: Search = field(default=searches.forward, converter=names.as_search)
    stop: str | stopping.Rule | None = None

    def __attrs_post_init__(self) -> None:
        if names.bare(self.search) is searches.stepwise:
            raise ValueError(
                "The stepwise search is steered by the conditional test, so it takes no other stop."
            )
        if self.stop == "conditional" or names.bare(self.stop) is stopping.conditional_test:
            raise ValueError(
                "The conditional test judges moves, not subsets, so only the stepwise search can use it."
            )
        self._rule()  # one that cannot be made is refused now

    def ready(self, data: Data, seed: int) -> Data:
        data, rule = super().ready(data, seed), self._rule()
        if isinstance(rule, stopping.FixedSize) and rule.size < len(data.keep):
            raise ValueError(f"keep holds {len(data.keep)} features, more than a size of {rule.size} allows.")
        shrinks = names.bare(self.search) in (searches.backward, searches.floating_backward)
        fits = isinstance(self.criterion, relevance.AdjustedR2 | relevance.NonlinearR2)
        if shrinks and fits and data.X.shape[1] + 1 >= len(data):
            raise ValueError(
                f"A backward search starts from all {data.X.shape[1]} columns, which fit any {len(data)} "
                "rows exactly, so R² cannot tell them apart; use a forward search."
            )
        for_criterion(self.criterion, data)
        return filled(data, seed)

    def parts(self) -> Parts:
        rule = self._rule()
        return Parts(
            alpha=min(_levels(rule), default=None),
            max_features=self.max_features,
            min_gain=self.min_gain,
            criterion=names.label(self.criterion),
            search=names.label(self.search),
            stop=names.label(self.stop or rule),
        )

    def probe(self, data: Data) -> Values:
        score = relevance.scorer(self.criterion, data.X, for_criterion(self.criterion, data), **data.layout)
        return score((), [(feature,) for feature in data.features[:3]])

    def run(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Iterator[Step | Ending]:
        bind, rule = runtime.bind(self.criterion), self._limited_rule()
        y = for_criterion(self.criterion, data)
        score = bind(data.X, y, **data.layout)
        trial = stopping.Trial(bind, data.X, y, rows=rows, seed=seed, **data.layout)
        persist = names.bare(self.search) is searches.exhaustive
        entries: dict[int, Step | None] = {}
        held, refused = data.keep, None
        for verdict in stopping.follow(self._proposals(score, data), rule, trial, persist=persist):
            if not verdict.taken:
                refused = refused or verdict
            elif verdict.gain is not None:
                yield (step := _step(verdict, held, data))
                judged_alone = verdict.ruling and len(step.added) == 1 and not step.removed
                entries |= dict.fromkeys(_beyond(verdict.held, held), step if judged_alone else None)
                refused = None
            held = verdict.held

        def member(feature: int) -> Feature:
            if feature in data.keep:
                return Feature.of(data, feature)
            if entry := entries.get(feature):
                return Feature.of(data, feature, entry.gain, entry.p_value)
            return Feature.of(data, feature, *_given_rest(feature, held, score, rule, trial))

        yield Ending(
            tuple(map(member, held)),
            _reason(refused, everything=len(held) == len(data.names)),
            _step(refused, held, data) if refused else None,
            (_IMPLIED_RULE,) if self.stop is None else (),
        )

    def _rule(self) -> stopping.Rule:
        if self.stop is None:
            return stopping.AllOf([stopping.Rising(), stopping.MaxPermutationTest(self.alpha)])
        rule = names.looked_up(self.stop, names.RULES, "stop")
        if not isinstance(self.stop, str):
            return rule  # type: ignore[return-value]
        if self.stop == "size" and self.max_features is None:
            raise ValueError("The stop 'size' needs max_features, the number of features to select.")
        arguments = {
            "size": [self.max_features],
            "rising": [],
            "gain": [self.min_gain] if self.min_gain else [],
        }
        return rule(*arguments.get(self.stop, [self.alpha]))  # type: ignore[return-value, misc]

    def _limited_rule(self) -> stopping.Rule:
        limits: list[stopping.Rule] = [stopping.FixedSize(self.max_features)] if self.max_features else []
        limits += [stopping.LeastGain(self.min_gain)] if self.min_gain else []
        return stopping.AllOf([*limits, self._rule()])

    def _proposals(self, score: Score, data: Data) -> Iterable[searches.Step]:
        """The search's steps. One that would try every size is told which sizes the rule could accept."""
        search, rule = self.search, self._rule()
        if search is searches.exhaustive:
            most = min(len(data.names), self.max_features or len(data.names))
            sizes = [min(rule.size, most)] if isinstance(rule, stopping.FixedSize) else range(1, most + 1)
            search = partial(search, sizes=sizes)
        return search(score, data.features, **({"keep": data.keep} if data.keep else {}))  # type: ignore[return-value]


def _levels(rule: object) -> list[float]:
    """The significance level of each test in a rule."""
    if isinstance(rule, stopping.AllOf):
        return [level for part in rule.rules for level in _levels(part)]
    return [rule.alpha] if isinstance(rule, stopping.PermutationTest | stopping.ResampledTTest) else []


def _beyond(subset: Subset, other: Subset) -> Subset:
    return tuple(feature for feature in subset if feature not in other)


def _given_rest(
    feature: int, held: Subset, score: Score, rule: stopping.Rule, trial: stopping.Trial
) -> tuple[float, float | None]:
    """The gain and p-value of a member that was never judged on entering alone."""
    rest = _beyond(held, (feature,))
    without, whole = map(float, score(rest, [(), (feature,)]))
    return whole - without, stopping.ask(rule, stopping.Claim(held, rest, whole - without), trial).p_value


def _step(verdict: stopping.Verdict, held: Subset, data: Data) -> Step:
    added, removed = _beyond(verdict.step.subset, held), _beyond(held, verdict.step.subset)
    ruling = verdict.ruling or stopping.Ruling(holds=True)
    test = {"p_value": ruling.p_value, "threshold": ruling.threshold}
    subset = _beyond(held, removed) + added
    return Step.of(data, subset, added, removed, gain=verdict.gain, score=verdict.step.score, **test)


def _reason(refused: stopping.Verdict | None, *, everything: bool) -> str:
    if refused is None or refused.ruling is None:
        return "Every column was selected." if everything else "The search has no move left."
    if refused.ruling.holds:
        return "Even the feature that would be missed least earns its place."
    return f"The next addition does not {refused.ruling.demand}."
