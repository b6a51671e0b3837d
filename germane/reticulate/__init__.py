"""germane as R meets it: through `reticulate::import("germane")`, and through the R package.

Both convert their data with conversions.R and `columns`. The package calls Python through `calls` alone.
"""

import json
import sys
from pathlib import Path

CONVERSIONS = str(Path(__file__).with_name("conversions.R"))


def lend_conversions() -> None:
    """Register the conversions in the R session that embeds this Python."""
    session = getattr(sys.modules["__main__"], "r", None)  # reticulate's handle, which evaluates R code
    if type(session).__name__ == "R":
        source = f"sys.source({json.dumps(CONVERSIONS, ensure_ascii=False)}, environment())"
        session[f"local({{{source}; lend_conversions(); NULL}}, new.env(parent = baseenv()))"]  # type: ignore[index]
