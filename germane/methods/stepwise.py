"""The default method: the stepwise search, steered by a test."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial

import numpy as np
from attrs import evolve, field, frozen

import relevance
import search as searches
import stopping
from germane.methods import names
from germane.methods.answers import Answers
from germane.methods.binding import MakeTest, Test, made, takes_criterion
from germane.methods.gaps import filled, gap_notes
from germane.methods.method import ALPHA, Ending, Method
from germane.methods.names import Criterion, Search
from germane.methods.outcomes import for_test
from germane.methods.questions import Questions, alike_in
from germane.notes import Note
from germane.result import Feature, Step
from germane.result.settings import Parts
from germane.run import Runtime
from germane.table.data import Data, Subset, Values
from germane.wording import listed

REASONS = {
    "chance": "No other column adds enough to be told from chance.",
    "small": "The best remaining column is significant, but gains less than min_gain.",
    "full": "The selection reached max_features.",
    "undecided": "That column kept entering and leaving, so more was asked of it; its place is unsettled.",
    "exhausted": "Every column was selected.",
}
NOTHING = "No column tells enough about the target to be told from chance."
ALPHA_OR_FDR = "Give either alpha, the chance of any false feature, or fdr, their expected share; not both."
_UNCHECKED_SHARE = 0.5  # of fdr, for a search that averages no models: on wide tables it is too sure
_MOST_UNDECIDED = 5  # in a note
# The test hands it normal scores, which ranks would only flatten again. Nine neighbours did best on few rows.
JOINT_INFORMATION = relevance.MutualInformation(k=9, scale="standard")
_LIMITS = ("alpha", "max_features", "min_gain")


def _test(test: str | MakeTest) -> MakeTest:
    return (
        test if callable(test) else names.looked_up(test, {"conditional": stopping.conditional_test}, "test")
    )


def _fdr(rate: float | None) -> float | None:
    return None if rate is None else stopping.fraction(rate, "fdr")


@frozen
class Stepwise(Method):
    """Add, drop and swap features until each member is significant given the others, and no outsider is.

    `Stepwise()` is what `select` runs by default. It also takes `alpha`, `max_features` and `min_gain`.

    Attributes:
        test: A function `(X, y)` that returns `test(base, additions)`, which gives the gain and the log
            p-value of each addition. Of the keywords of `stopping.conditional_test`, it is given those that
            it has parameters for.
        criterion: The criterion, or its name, with which the built-in test looks for other shapes.
        search: `search.stepwise`, or a `partial` of it, whose own keywords then count.
        fdr: In place of `alpha`, the accepted share of false features among those selected.

    Examples:
        >>> import germane
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> sorted(germane.select(X, X[:, 1] + X[:, 4] ** 2, method=Stepwise(alpha=0.01)).features)
        [1, 4]
    """

    test: MakeTest = field(default=stopping.conditional_test, converter=_test)
    criterion: Criterion = field(default=JOINT_INFORMATION, converter=names.as_criterion, kw_only=True)
    search: Search = field(default=searches.stepwise, converter=names.as_search, kw_only=True)
    fdr: float | None = field(default=None, converter=_fdr, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.fdr is not None and (self.alpha != ALPHA or "alpha" in self._own_options()):
            raise ValueError(ALPHA_OR_FDR)
        if names.bare(self.search) is not searches.stepwise:
            raise ValueError("A test judges moves, not subsets, so only the stepwise search can use it.")

    @property
    def takes_sparse(self) -> bool:
        return names.bare(self.test) is stopping.conditional_test

    def ready(self, data: Data, seed: int) -> Data:
        data = super().ready(data, seed)
        if not takes_criterion(self.test):  # only the built-in test takes gaps
            return filled(data, seed)
        gaps = gap_notes(data, "Left {} unfilled, and tested whether being missing matters")
        return data.noted(*gaps, *_codes_notes(data))

    def parts(self) -> Parts:
        criterion = names.label(self.criterion) if takes_criterion(self.test) else None
        own = evolve(self, **{name: value for name, value in self._own_options().items() if name in _LIMITS})  # type: ignore[arg-type]
        return Parts(
            alpha=None if self.fdr else own.alpha,
            fdr=self.fdr,
            max_features=own.max_features,
            min_gain=own.min_gain,
            criterion=criterion,
            search=names.label(self.search),
            stop=names.label(self.test),
        )

    def probe(self, data: Data) -> Values:
        first, *others = data.features[:4]
        test = self.test_for(data, stopping.Independent(), 0, map)
        return np.array(test((first,) if others else (), [(j,) for j in others or [first]]), float).ravel()

    def run(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Iterator[Step | Ending]:
        yield (yield from self.needed(self.questions(data, rows, runtime, seed), data, runtime))

    def questions(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Questions:
        """The test for some data, with its answers kept in the checkpoint."""
        return Questions.of(self.test_for(data, rows, seed, runtime.map), len(data), runtime, seed)

    def needed(
        self, asked: Questions, data: Data, runtime: Runtime, *, proxies_are_false: bool = True
    ) -> Generator[Step, None, Ending]:
        """Yield the steps of the search, and return its ending."""
        test, parts = asked.source, self.parts()
        options = {name: getattr(parts, name) for name in _LIMITS} | {"keep": data.keep}
        options |= {"suspects": asked.suspects, "screen": asked.screen, **self._own_options()}
        search = self.search
        if self.fdr:
            del options["alpha"]
            rate = self.fdr if proxies_are_false else _UNCHECKED_SHARE * self.fdr
            search = partial(searches.discoveries, threshold=stopping.FalseDiscovery(rate))
            options |= {"alike": alike_in(data), "inclusion": asked.inclusion} if proxies_are_false else {}
        outcome = yield from _steps(search(asked.test, data.features, **options), data)  # type: ignore[arg-type]
        if not getattr(test, "uses_criterion", True):
            parts = evolve(parts, criterion=None)
        outside = len(data.names) - len(outcome.subset)
        cut = _cuts(test.scan(outside), outside, data.n_rows) if hasattr(test, "scan") else ()
        notes = (*cut, *_undecided(getattr(outcome, "undecided", ()), data), *_borderline(outcome, data))
        ending = _ending(outcome, data, notes, parts, _targets(test, outcome, data, runtime))
        return evolve(ending, answers=asked.answers)

    def answers(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Answers:
        """Its test, for explaining what another method has selected."""
        test = self.test_for(data, rows, seed, runtime.map)
        screen = getattr(test, "screen", None)
        return Answers.of(
            runtime.remember("explaining test", test),
            screen and runtime.remember("explaining screen", screen),
        )

    def _own_options(self) -> dict[str, object]:
        return self.search.keywords if isinstance(self.search, partial) else {}

    def test_for(
        self, data: Data, rows: stopping.Rows, seed: int, map: Callable[..., Iterable[object]]
    ) -> Test:
        bind = partial(relevance.scorer, self.criterion, threads=1)
        offered = {
            "bind": bind,
            **data.layout,
            "rows": rows,
            "seed": seed,
            "map": map,
            "weights": data.weights,
            "times": data.times,
        }
        if data.sparse is not None:
            fixed = {"pilot_columns": data.X.shape[1]}  # so that no answer depends on the working set

            def dense_test(X: Values, groups: tuple[Subset, ...]) -> stopping.ConditionalTest:
                return made(self.test, X, data.y, offered | {"groups": groups} | fixed, ())  # type: ignore[return-value]

            return stopping.SparseTest(dense_test, data.X, data.sparse, data.layout["groups"])
        needed = ["groups"] if len(data.groups) < data.X.shape[1] else []
        needed += [] if data.weights is None else ["weights"]
        test = made(
            self.test, data.X, data.y if takes_criterion(self.test) else for_test(data), offered, needed
        )
        return test.over(data.whole.blocks) if data.whole else test  # type: ignore[attr-defined]


def _codes_notes(data: Data) -> Iterator[Note]:
    for target, outcome in zip(data.targets, data.outcomes, strict=True):
        if isinstance(outcome, stopping.Number) and outcome.may_be_classes:
            values = f"{target.name!r} has {len(np.unique(outcome.values))} whole values"
            yield Note(
                "target", f"{values}, so it was tested both as a number and as classes.", (target.name,)
            )


def _step(data: Data, finding: searches.Finding, subset: Subset, added: Subset, removed: Subset = ()) -> Step:
    return Step.of(
        data,
        subset,
        added,
        removed,
        gain=finding.gain,
        p_value=finding.p_value,
        threshold=finding.level or None,
    )


def _steps(
    decisions: Generator[searches.Decision, None, searches.Outcome], data: Data
) -> Generator[Step, None, searches.Outcome]:
    while True:
        try:
            move = next(decisions)
        except StopIteration as end:
            return end.value
        yield evolve(_step(data, move.finding, move.subset, move.added, move.removed), score=move.score)


def _targets(test: Test, outcome: searches.Outcome, data: Data, runtime: Runtime) -> dict[int, Subset]:
    """Of several targets, those for which each member beats its level given the others; always its best."""
    by_target = getattr(test, "by_target", None)
    if len(data.targets) < 2 or by_target is None:
        return {}
    ask, found = runtime.remember("by_target", lambda *sets: [by_target(*sets)]), {}
    for member, finding in outcome.support.items():
        others = tuple(j for j in outcome.subset if j != member)
        log_p = np.asarray(ask(others, [(member,)])[0])[:, 0]
        found[member] = tuple(np.flatnonzero(log_p <= max(np.log(finding.level), log_p.min())).tolist())
    return found


def _ending(
    outcome: searches.Outcome, data: Data, notes: tuple[Note, ...], parts: Parts, targets: dict[int, Subset]
) -> Ending:
    subset, support, best = outcome.subset, outcome.support, outcome.rejected
    return Ending(
        tuple(
            Feature.of(
                data, j, support[j].gain, support[j].p_value, outcome.stand_ins[j], targets=targets.get(j, ())
            )
            for j in subset
        ),
        NOTHING if outcome.reason == "chance" and not subset else REASONS[outcome.reason],
        _step(data, best, subset + best.features, best.features) if best else None,
        notes,
        parts,
    )


def _cuts(scan: stopping.Scan, outside: int, rows: int) -> Iterator[Note]:
    cuts = [
        f"the {scan.features} most promising of {outside} columns" if scan.features < outside else "",
        f"{scan.rows} of {rows} rows" if scan.rows < rows else "",
        "the simplest shapes of interaction" if scan.simplified else "",
    ]
    if outside >= 2 and any(cuts):
        reach = " and ".join(filter(None, cuts))
        yield Note("scan", f"The scan for pairs that matter only together was cut short, to {reach}.")


def _borderline(outcome: searches.Outcome, data: Data) -> Iterator[Note]:
    if names := data.named(outcome.borderline):
        text = (
            f"Borderline: {listed(names)} left and came back, and then stayed on a looser level than others."
        )
        yield Note("borderline", text, names)


def _undecided(sets: tuple[Subset, ...], data: Data) -> Iterator[Note]:
    if sets:
        named = [data.named(features) for features in sets]
        shown = "; ".join(" or ".join(map(repr, each)) for each in named[:_MOST_UNDECIDED])
        more = f"; and {len(sets) - _MOST_UNDECIDED} more such sets" if sets[_MOST_UNDECIDED:] else ""
        text = (
            f"One of these seems to matter, but too little tells which, so none was selected: {shown}{more}."
        )
        yield Note("undecided", text, tuple(dict.fromkeys(name for each in named for name in each)))
