"""When germane is imported from R, lend reticulate the conversions in reticulate.R."""

import json
import sys
from pathlib import Path


def lend_conversions() -> None:
    """Run reticulate.R in the R session that embeds this Python."""
    session = getattr(sys.modules["__main__"], "r", None)  # reticulate's handle, which evaluates R code
    if type(session).__name__ == "R":
        script = json.dumps(str(Path(__file__).with_suffix(".R")), ensure_ascii=False)
        session[f"sys.source({script}, new.env(parent = baseenv())); NULL"]  # type: ignore[index]
