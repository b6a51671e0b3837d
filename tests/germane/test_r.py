"""germane from R, through reticulate."""

from pathlib import Path


def test_the_r_script(rscript):
    assert "all checks passed" in rscript(Path(__file__).with_name("from_r.R").read_text())
