"""`ifsmir` and `frequencies`."""

from concurrent.futures import Executor
from functools import partial

from attrs import evolve

import relevance
import stopping
from germane.arguments import Columns, Groups
from germane.consensus.result import Consensus, separations_of
from germane.consensus.runs import Plan
from germane.methods import Method, Scored, method_for
from germane.methods.names import Criterion, Search, Stop
from germane.methods.outcomes import for_criterion
from germane.methods.rows import read
from germane.result.settings import Settings
from germane.run import Runtime
from germane.table.data import Data
from germane.table.options import TableOptions

KS = (1, 2, 3, 4, 6, 8, 10, 15, 20)
_RESAMPLES = 10  # for the choice of k
_ROWS_PER_NEIGHBOUR = 4  # with fewer rows, a neighbourhood is no longer local


def ifsmir(
    X: object,
    y: object,
    *,
    event: object = None,
    weights: object = None,
    runs: int = 10,
    share: float = 0.6,
    fine: float = 0.8,
    coarse: float = 0.6,
    k: int | None = None,
    alpha: float = 0.01,
    stop: Stop = "t-test",
    seed: int = 0,
    max_features: int | None = None,
    keep: Columns = (),
    rows: object = "auto",
    missing: str = "fill",
    na: object = "auto",
    categorical: Columns = (),
    groups: Groups = None,
    exclude: Columns = (),
    coordinates: Columns = (),
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Consensus:
    """Fine and coarse sets of features, by the method of Sulaiman and Labadin.

    It chooses k, then repeats a forward search on mutual information until the best candidate's scores on
    resamples no longer beat its permuted ones by a t-test. That rule admits columns that only repeat others;
    `frequencies` repeats the default method instead.

    The arguments not listed are those of `frequencies`.

    Args:
        share: The share of the rows in each run; by default, that which the paper trains on.
        k: The number of neighbours. By default, the one from 1 to 20 that `stopping.choose_k` finds.
        alpha: The level of the test.
        stop: Another rule or its name; "permutation" sets the one observed score against permutations.
    """
    options, plan = TableOptions.among(locals()), Plan.of(runs, share, fine, coarse)
    method = Scored("mi", "forward", stop, alpha=alpha, max_features=max_features)  # type: ignore[arg-type]
    data, dependence = read(X, y, options, seed)
    seed = stopping.whole(seed, "seed")
    data = method.ready(plan.checked(data), seed)
    with Runtime(method, threads=threads, executor=executor, progress=progress) as runtime:
        choice = _choose_k(data, dependence, plan, seed, runtime) if k is None else None
        k = choice.k if choice else stopping.whole(k or 0, "k", 1)
        method = evolve(method, criterion=relevance.MutualInformation(k=k))
        settings = Settings.of_run(options, seed, method.parts())
        separations = separations_of(choice, data.names) if choice else ()
        return plan.carry_out(method, data, dependence, settings, runtime, k=k, separations=separations)


def frequencies(
    X: object,
    y: object,
    *,
    event: object = None,
    weights: object = None,
    runs: int = 10,
    share: float = 0.8,
    fine: float = 0.8,
    coarse: float = 0.6,
    goal: str | None = None,
    alpha: float | None = None,
    fdr: float | None = None,
    model: object = None,
    seed: int = 0,
    max_features: int | None = None,
    min_gain: float | None = None,
    keep: Columns = (),
    method: Method | None = None,
    criterion: str | Criterion | None = None,
    search: str | Search | None = None,
    stop: Stop | None = None,
    rows: object = "auto",
    missing: str = "fill",
    na: object = "auto",
    categorical: Columns = (),
    groups: Groups = None,
    exclude: Columns = (),
    coordinates: Columns = (),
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
    options, method = TableOptions.among(locals()), method_for(locals())
    plan, settings = Plan.of(runs, share, fine, coarse), Settings.of_run(options, seed, method.parts())
    data, dependence = read(X, y, options, seed)
    data = method.ready(plan.checked(data), settings.seed)
    with Runtime(method, threads=threads, executor=executor, progress=progress) as runtime:
        return plan.carry_out(method, data, dependence, settings, runtime)


def _choose_k(data: Data, rows: stopping.Rows, plan: Plan, seed: int, runtime: Runtime) -> stopping.KChoice:
    runtime.progress.say("Choosing k")
    ks = [k for k in KS if _ROWS_PER_NEIGHBOUR * k <= plan.size(data)]
    return stopping.choose_k(
        {k: partial(relevance.scorer, relevance.MutualInformation(k=k), threads=1) for k in ks},
        data.X,
        for_criterion(relevance.MutualInformation(), data),
        **data.layout,
        rows=rows,
        seed=seed,
        resamples=_RESAMPLES,
        share=plan.share,
        map=runtime.map,
    )
