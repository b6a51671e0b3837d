"""A selection repeated on subsamples: the method of Sulaiman and Labadin, and the same for any procedure."""

from concurrent.futures import Executor
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from attrs import evolve, frozen

import relevance
import stopping
from germane import classic
from germane.consensus import Consensus, Separation, Tally, separations_of
from germane.problem import Problem
from germane.procedure import Subset
from germane.runs import repeat, subsamples
from germane.runtime import Runtime
from germane.settings import Settings, is_ours
from germane.table.reading import MIN_ROWS, read
from stopping.checks import fraction, whole
from stopping.rows import Rows

KS = (1, 2, 3, 4, 6, 8, 10, 15, 20)


def ifsmir(
    X: Any,
    y: Any,
    *,
    runs: int = 10,
    share: float = 0.6,
    fine: float = 0.8,
    coarse: float = 0.6,
    k: int | None = None,
    alpha: float = 0.01,
    seed: int = 0,
    max_features: int | None = None,
    keep: Any = (),
    rows: Any = "auto",
    missing: str = "fill",
    categorical: Any = (),
    groups: Any = None,
    exclude: Any = (),
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Consensus:
    """Fine and coarse sets of features, by the method of Sulaiman and Labadin.

    It chooses k, then repeats a forward search on mutual information with the papers' permutation test. That
    test admits columns that only repeat others; `frequencies` repeats the default procedure instead.

    The arguments not listed are those of `frequencies`.

    Args:
        share: The share of the rows in each run; by default, that which the paper trains on.
        k: The number of neighbours. By default, the one from 1 to 20 that `stopping.choose_k` finds.
        alpha: The level of the permutation test.
    """
    plan = _Plan.of(runs, share, fine, coarse)
    reading = {"seed": seed, "rows": rows, "missing": missing, "keep": keep}
    reading |= {"categorical": categorical, "groups": groups, "exclude": exclude}
    test = stopping.PermutationTest(alpha)
    test = evolve(test, permutations=test.permutations // 2)  # the runs average out the coarser p-values
    method: dict[str, Any] = {"criterion": "mi", "search": "forward", "stop": test, "alpha": alpha}
    settings = Settings(max_features=max_features, min_gain=0.0, **method, **reading)
    problem, dependence = plan.checked(*read(X, y, **reading))
    procedure: Any = classic.procedure(problem, max_features=settings.max_features, rows=dependence, **method)
    with Runtime(threads=threads, executor=executor, progress=progress) as runtime:
        separations = _separations(problem, dependence, plan, settings.seed, runtime) if k is None else ()
        k = max(separations, key=lambda each: each.t).k if k is None else whole(k, "k", 1)
        procedure = evolve(procedure, criterion=relevance.MutualInformation(k=k))
        conclude = partial(plan.consensus, problem, settings, k=k, separations=separations)
        draws = subsamples(problem, procedure, plan.size(problem), settings.seed, plan.runs)
        return repeat(draws, plan.runs, conclude, runtime, local=executor is None, ours=True)


def frequencies(
    X: Any,
    y: Any,
    *,
    runs: int = 10,
    share: float = 0.8,
    fine: float = 0.8,
    coarse: float = 0.6,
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
    progress: bool | None = None,
) -> Consensus:
    """How often `select` picks each feature, over subsamples of the rows.

    The arguments not listed are those of `select`. If the work is interrupted or fails, the exception holds
    the consensus of the finished runs as its attribute `result`.

    Args:
        runs: How many selections to make.
        share: The share of the rows that each run draws, without replacement: single rows, a stretch of a
            series, or whole groups.
        fine: The share of the runs that must select a feature for it to be in the fine set.
        coarse: The same for the coarse set.
    """
    plan = _Plan.of(runs, share, fine, coarse)
    reading = {"seed": seed, "rows": rows, "missing": missing, "keep": keep}
    reading |= {"categorical": categorical, "groups": groups, "exclude": exclude}
    method = {"criterion": criterion, "search": search, "stop": stop}
    settings = Settings(alpha=alpha, max_features=max_features, min_gain=min_gain, **method, **reading)
    problem, dependence = plan.checked(*read(X, y, **reading))
    limits: dict[str, Any] = {name: getattr(settings, name) for name in ("alpha", "max_features", "min_gain")}
    procedure = classic.procedure(problem, rows=dependence, **method, **limits)
    ours = all(map(is_ours, method.values()))
    with Runtime(threads=threads if ours else 1, executor=executor, progress=progress) as runtime:
        conclude = partial(plan.consensus, problem, settings)
        draws = subsamples(problem, procedure, plan.size(problem), settings.seed, plan.runs)
        return repeat(draws, plan.runs, conclude, runtime, local=executor is None, ours=ours)


@frozen
class _Plan:
    """How many runs to make, on how many rows, and how to count their votes."""

    runs: int
    share: float
    fine: float
    coarse: float

    @classmethod
    def of(cls, runs: float, share: float, fine: float, coarse: float) -> "_Plan":
        fine, coarse = fraction(fine, "fine", one=True), fraction(coarse, "coarse", one=True)
        if coarse > fine:
            raise ValueError(f"coarse ({coarse}) must not be above fine ({fine}).")
        return cls(whole(runs, "runs", 1), fraction(share, "share"), fine, coarse)

    def size(self, problem: Problem) -> int:
        return round(self.share * len(problem.y))

    def checked(self, problem: Problem, rows: Rows) -> tuple[Problem, Rows]:
        classic.require_features(problem)
        if self.size(problem) < MIN_ROWS:
            raise ValueError(
                f"Each run needs at least {MIN_ROWS} rows, but {self.share:.0%} of {len(problem.y)} "
                f"is {self.size(problem)}."
            )
        return problem, rows

    def consensus(
        self,
        problem: Problem,
        settings: Settings,
        subsets: list[Subset],
        *,
        k: int | None = None,
        separations: tuple[Separation, ...] = (),
    ) -> Consensus:
        sets = dict.fromkeys(stopping.consensus(subsets, self.coarse), "coarse")
        sets |= dict.fromkeys(stopping.consensus(subsets, self.fine), "fine")
        counts = stopping.counts(subsets)
        by_entry = [j for j in chain(*zip_longest(*subsets), range(len(problem.names))) if j is not None]
        order = sorted(dict.fromkeys(by_entry), key=lambda j: -counts.get(j, 0))
        tallies = (
            Tally(problem.names[j], problem.columns([j]), counts.get(j, 0), sets.get(j, "")) for j in order
        )
        return Consensus(
            target=problem.target,
            n_rows=len(problem.y),
            share=self.share,
            fine_threshold=self.fine,
            coarse_threshold=self.coarse,
            tallies=tuple(tallies),
            runs=tuple(tuple(problem.names[j] for j in subset) for subset in subsets),
            k=k,
            separations=separations,
            notes=problem.notes,
            settings=settings,
        )


def _separations(
    problem: Problem, rows: Rows, plan: _Plan, seed: int, runtime: Runtime
) -> tuple[Separation, ...]:
    runtime.progress.say("Choosing k")
    criteria = {k: relevance.MutualInformation(k=k) for k in KS if 4 * k <= plan.size(problem)}
    choice = stopping.choose_k(
        {k: partial(relevance.scorer, criterion, threads=1) for k, criterion in criteria.items()},
        problem.X,
        problem.y,
        groups=problem.groups,
        categorical=problem.categorical,
        rows=rows,
        seed=seed,
        resamples=10,
        share=plan.share,
        map=runtime.map,
    )
    return separations_of(choice, problem.names)
