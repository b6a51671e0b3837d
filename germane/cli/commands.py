"""The commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

import germane
from germane.cli.job import Columns, Job, announce_compiling, columns_option, show, table_command, tell
from germane.extras import require

if TYPE_CHECKING:
    from collections.abc import Callable

app = Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)

_CRITERIA = "mi, mi2, delta, r2 or nlr2"
_SEARCHES = (
    "stepwise, ranking, forward, backward, forward-backward, floating-forward, floating-backward "
    "or exhaustive"
)
_RULES = "conditional, size, rising, gain, permutation, t-test or max-permutation"


def _ready_to_report(path: Path | None) -> Path | None:
    if path:
        if path.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"A report is a web page, so its name must end in .html, unlike {str(path)!r}.")
        require("matplotlib", "plot")
        require("jinja2", "plot")
    return path


Alpha = Annotated[float, Option(help="The significance level.")]
Goal = Annotated[
    str | None, Option(help="The question: which columns are needed, related, or predict.  [default: needed]")
]
ErrorRate = Annotated[float | None, Option(help="The chance of any false feature.  [default: 0.05]")]
Fdr = Annotated[float | None, Option(help="In place of --alpha, the expected share of false features.")]
Model = Annotated[str | None, Option(help="For --goal predict, judge by linear or trees alone.")]
MaxFeatures = Annotated[int | None, Option(help="The most features to select.")]
Keep = Annotated[Columns, columns_option("Columns that are selected from the start.")]
Criterion = Annotated[str | None, Option(help=f"{_CRITERIA}.")]
Search = Annotated[str | None, Option(help=f"{_SEARCHES}.")]
Stop = Annotated[str | None, Option(help=f"{_RULES}.")]
Neighbours = Annotated[int | None, Option("--k", help="The number of neighbours.")]
Runs = Annotated[int, Option(help="How many selections to make, each on its own draw of rows.")]
Report = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also write a self-contained HTML page.", callback=_ready_to_report),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"germane {germane.__version__}")
        raise Exit


@app.callback()
def _program(
    version: Annotated[bool, Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Which columns of a table matter for a target, what they do, and how sure that is."""


@app.command()
@table_command
def select(
    job: Job,
    goal: Goal = None,
    alpha: ErrorRate = None,
    fdr: Fdr = None,
    model: Model = None,
    max_features: MaxFeatures = None,
    min_gain: Annotated[float, Option(help="The least gain for which a feature is added.")] = 0.0,
    keep: Keep = None,
    criterion: Criterion = None,
    search: Search = None,
    stop: Stop = None,
    k: Neighbours = None,
    candidates: Annotated[bool, Option("--candidates", help="Also print every column's evidence.")] = False,
    report: Report = None,
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Write the selected columns and the target.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Record the work here; resume from it.")
    ] = None,
) -> None:
    """Find the columns that matter for the target."""
    from germane.files.writing import writer_for
    from germane.methods import method_for
    from germane.result.table import candidates_view

    write = writer_for(output) if output else None
    job.leave_large_on_disk()
    with job.arguments(report, output, checkpoint) as arguments:
        method = method_for(locals() | {"criterion": _criterion(criterion, k)})
        try:
            result = germane.select(**arguments, method=method, keep=job.names(keep), checkpoint=checkpoint)
        except BaseException as error:
            if (partial_result := getattr(error, "result", None)) and not isinstance(error, ValueError):
                job.deliver(partial_result)
            raise
    job.deliver(result, report)
    if candidates and not job.json:
        print(f"\n{candidates_view(result).text()}")
    for note in write(job.contents, [*map(str, result.features), *job.roles()]) if write else ():
        tell(f"Note: {note}")


def _criterion(name: str | None, k: int | None) -> "str | Callable[..., float] | None":
    from germane.methods.names import criterion_named

    return name if k is None else criterion_named(name or "mi", k)


@app.command()
def demo(
    seed: Annotated[int, Option(help="Which table to generate.")] = 0,
    json: Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")] = False,
) -> None:
    """Select on a generated table whose answer is known."""
    from germane.demo import example
    from stopping import whole

    announce_compiling()
    X, y, truth, formula = example(whole(seed, "seed"))
    say = tell if json else print
    say(f"Generated {len(X)} rows of {X.shape[1]} columns, with {formula}.")
    result = germane.select(X, y)
    show(result, json=json)
    verdict = "exactly these" if set(result.features) == set(truth) else "a different set"
    say(f"The true features are {', '.join(truth)}; germane selected {verdict}.")


@app.command()
@table_command
def score(job: Job, criterion: Criterion = "mi", k: Neighbours = None) -> None:
    """Score each column, or group of columns, on its own."""
    from germane.scores import score_features

    with job.arguments() as arguments:
        job.deliver(score_features(criterion=_criterion(criterion, k) or "mi", **arguments))


@app.command()
@table_command
def ifsmir(
    job: Job,
    runs: Runs = 10,
    alpha: Alpha = 0.01,
    stop: Annotated[str, Option(help="The paper's t-test, or another rule such as permutation.")] = "t-test",
    k: Neighbours = None,
    max_features: MaxFeatures = None,
    keep: Keep = None,
    report: Report = None,
) -> None:
    """Fine and coarse sets by the method of Sulaiman and Labadin."""
    with job.arguments(report) as arguments:
        arguments |= {"alpha": alpha, "stop": stop, "max_features": max_features, "keep": job.names(keep)}
        job.deliver(germane.ifsmir(runs=runs, k=k, **arguments), report)


@app.command()
@table_command
def grid(
    job: Job,
    criterion: Annotated[list[str] | None, Option(help=f"{_CRITERIA}; once for each to compare.")] = None,
    repeats: Annotated[int, Option(help="How many draws each measurement averages.")] = 10,
    report: Report = None,
) -> None:
    """Measure six properties of each criterion on this table."""
    with job.arguments(report) as arguments:
        job.deliver(germane.reading_grid(criteria=criterion or None, repeats=repeats, **arguments), report)


@app.command()
@table_command
def validate(
    job: Job,
    subset: Annotated[
        Columns, columns_option("Columns to compare with the selection; once a subset.")
    ] = None,
    goal: Goal = None,
    alpha: ErrorRate = None,
    fdr: Fdr = None,
    max_features: MaxFeatures = None,
    criterion: Criterion = None,
    search: Search = None,
    stop: Stop = None,
    report: Report = None,
) -> None:
    """Select on training rows; compare test scores with all columns."""
    from germane.methods import method_for

    require("sklearn", "sklearn")
    with job.arguments(report) as arguments:
        options = {name: value for name, value in arguments.items() if name not in ("X", "y")}
        selection = partial(germane.select, method=method_for(locals()), **options)
        subsets = {"selected": selection, **{text: job.names([text]) for text in subset or ()}}
        job.deliver(germane.validate(subsets=subsets, **arguments), report)
