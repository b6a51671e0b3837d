"""A result as one self-contained HTML page, for a reader who does not know the method."""

from functools import cache
from typing import TYPE_CHECKING

import germane
from germane import wording
from germane.extras import require
from germane.grid.ratings import THRESHOLDS
from germane.grid.result import PROPERTIES
from germane.report.pictures import MOST_PANELS, pictures
from germane.report.selection import MARKS, by_size, relative_size, why_left
from germane.result import words
from germane.result.goals import errors, question
from germane.result.record import Record, plain
from germane.result.step import describe
from germane.validation.result import error

if TYPE_CHECKING:
    from jinja2 import Environment

__all__ = ["page"]


def page(
    result: Record, X: object = None, y: object = None, *, event: object = None, weights: object = None
) -> str:
    """The HTML for a result of `select`, `ifsmir`, `frequencies`, `reading_grid` or `validate`.

    Args:
        result: What to report.
        X: The table that `select` was given. With it the page also shows the target against each selected
            column, and so shows some of the data.
        y: Its target.
        event: Its `event`, unless that was the name of a column.
        weights: The same for its `weights`.
    """
    drawn = pictures(result, X, y, event=event, weights=weights)
    template = _templates().get_template(f"{result.kind}.html")
    settings = {name: value for name, value in plain(result)["settings"].items() if value not in (None, [])}
    return template.render(result=result, pictures=drawn, settings=settings)


@cache
def _templates() -> "Environment":
    jinja2 = require("jinja2", "plot")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "counted": wording.counted,
        "figure": wording.figure,
        "p_value": wording.p_value,
        "text": wording.printable,
        "describe": describe,
        "by_size": by_size,
        "relative_size": relative_size,
        "why_left": why_left,
        "share_explained": words.share_explained,
        "could_have_missed": words.could_have_missed,
        "error": error,
        "errors": errors,
        "question": question,
        "percent": "{:.0%}".format,
    }
    templates.globals |= {
        "version": germane.__version__,
        "properties": PROPERTIES,
        "marks": MARKS,
        "limits": THRESHOLDS,
        "most_panels": MOST_PANELS,
    }
    return templates
