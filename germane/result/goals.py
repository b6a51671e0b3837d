"""Which question a result answers, in words."""

from germane.result.path import Path
from germane.result.settings import Settings
from germane.wording import counted

QUESTIONS = {
    "needed": "which columns tell something that no others do",
    "related": "which columns tell anything, alone or with others, copies included",
    "predict": "which are the fewest columns that predict as well as any",
}


def question(settings: Settings) -> str:
    """The question, and the error rate that the answer claims."""
    if settings.fdr is not None:
        rate = f"At most {100 * settings.fdr:g}% of the selected are expected to be false."
    elif settings.alpha is not None:
        rate = f"The chance of any false one is about {100 * settings.alpha:g}%."
    else:
        rate = "No error rate is claimed."
    return f"The question was {QUESTIONS[settings.goal]}. {rate}"


def errors(path: Path) -> str:
    """The error of the selection beside that of all features."""
    own, whole = (
        f"{each.error:.3f} ± {each.standard_error:.3f} with {count} ({each.model})"
        for each, count in (
            (path.selection, counted(path.chosen, "feature")),
            (path.everything, f"all {path.everything.size:,}"),
        )
    )
    return f"Held-out {path.loss}, where no feature gives 1: {own}, {whole}."
