"""germane from R. The package's own tests are in r/tests; these need a second process, or Python's answer."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import germane

PACKAGE = Path(__file__).parents[2] / "r"
MESSAGE = "cat(tryCatch(germane::germane(mpg ~ ., mtcars), germane_python_error = conditionMessage))"


def test_the_module_through_reticulate(rscript):
    assert "all checks passed" in rscript(Path(__file__).with_name("from_r.R").read_text())


def test_both_packages_have_one_version():
    assert re.findall(r"^Version: (.*)$", (PACKAGE / "DESCRIPTION").read_text(), re.M) == [
        germane.__version__
    ]


def test_a_result_equals_pythons_and_outlives_it(rscript, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.integers(0, 999, 200) / 8, "b": rng.choice(["u", "v", "w"], 200)})
    table["c"] = rng.integers(0, 999, 200) / 8
    table["y"] = table.a + 50 * (table.b == "v") + rng.integers(0, 99, 200) / 4
    table.loc[:9, "a"] = np.nan
    table.to_csv(tmp_path / "table.csv", index=False)
    printed = rscript("""
        fit <- germane::germane(y ~ ., read.csv("table.csv"))
        saveRDS(fit, "fit.rds")
        cat(attr(fit, "json"))
    """)
    expected = germane.select(table, "y")
    assert json.loads(printed) == json.loads(expected.to_json())

    printed = rscript(
        """
        library(germane)
        fit <- readRDS("fit.rds")
        print(fit)
        plot(fit)
        text <- capture.output(summary(fit), as.data.frame(fit), lm(formula(fit), read.csv("table.csv")))
        cat(fit$features, "reticulate" %in% loadedNamespaces())
        """,
        RETICULATE_PYTHON=str(tmp_path / "no python"),
    )
    assert printed == f"{expected}\n{' '.join(expected.features)} FALSE"


@pytest.mark.parametrize(
    ("module", "fault"),
    [
        ("raise ModuleNotFoundError(\"No module named 'germane'\")", "is not installed"),
        ("", "is not installed"),
        ("import a_lost_dependency", "a_lost_dependency"),
        ("__version__ = '0.0.1'", f"has version 0.0.1, but the R package has {germane.__version__}"),
        (f"__version__ = {germane.__version__!r}", "does not load"),
    ],
)
def test_a_faulty_python_side_names_the_command(rscript, tmp_path, module, fault):
    (tmp_path / "path").mkdir()
    (tmp_path / "path" / "germane.py").write_text(module)
    message = rscript(MESSAGE, PYTHONPATH=str(tmp_path / "path"))
    assert fault in message
    assert str(Path(sys.executable).parent) in message
    assert message.endswith("\n  germane::install_germane()")
