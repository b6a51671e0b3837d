"""Plots and reports, on a table whose names are hostile."""

import re
from base64 import b64decode
from html import unescape
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import germane
from germane import plot
from germane.report import page

NAMES = ["<script>alert(1)</script>", r"$\nope{x$", "_[bold]{{7*7}}"]
TARGET = "</title><b>$y$"
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(150, 3)), columns=NAMES)
y = (X @ [3, 2, 2] + 0.1 * rng.normal(size=150)).rename(TARGET)


@pytest.fixture(scope="module")
def results():
    return {
        "select": germane.select(X.assign(noise=rng.normal(size=150)), y, criterion="r2", stop="permutation"),
        "ifsmir": germane.ifsmir(X, y, runs=2, stop="permutation"),
        "grid": germane.reading_grid(X, y, {NAMES[1]: "mi"}, repeats=2),
        "validate": germane.validate(X, y, {name: [name] for name in NAMES}),
    }


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    plt.close("all")


def picture_texts(html):
    pictures = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', html)
    trees = [ElementTree.fromstring(b64decode(picture)) for picture in pictures]
    assert not any(element.tag.endswith("script") for tree in trees for element in tree.iter())
    return "\n".join(text for tree in trees for text in tree.itertext())


@pytest.mark.parametrize("kind", ["select", "ifsmir", "grid", "validate"])
def test_a_report_is_self_contained_and_names_stay_text(kind, results):
    html = page(results[kind], X, y)
    assert "<script" not in html and TARGET not in html
    assert not re.search(r'(src|href)="(?!data:)', html)
    assert TARGET in unescape(re.search("<h1>(.*)</h1>", html, re.DOTALL)[1])
    assert all(name in unescape(html) for name in NAMES)
    assert all(name in picture_texts(html) for name in NAMES[1:])


def test_a_report_says_when_nothing_was_selected():
    noise = np.roll(y, 11)
    assert "<h1>No column was selected for y</h1>" in page(germane.select(X, noise), X, noise)


def test_the_path_shows_each_p_value_against_its_threshold(results):
    result, (_, ax) = results["select"], plt.subplots()
    assert plot.path(result, ax) is ax
    taken, refused, thresholds = (10 ** -marks.get_offsets()[:, 0].data for marks in ax.collections[:3])
    assert taken == pytest.approx([step.p_value for step in result.steps])
    assert refused == pytest.approx([result.rejected.p_value])
    assert thresholds == pytest.approx([0.05] * 4)


def test_an_untested_path_shows_the_scores():
    result = germane.select(X, y, criterion="r2", stop="rising")
    assert plot.path(result).lines[0].get_xdata() == pytest.approx([step.score for step in result.steps])


def test_relations_show_observed_cells_levels_and_dates():
    table = pd.DataFrame({"gappy": X.iloc[:, 0].where(X.index >= 50), "kind": np.where(y > 0, "high", "low")})
    table = table.assign(day=pd.date_range("2020-01-01", periods=150), out=y)
    result = germane.select(table, "out", keep=["gappy", "kind", "day"], rows="independent")
    gappy, kind, day = plot.relations(result, table, "out")
    assert sorted(gappy.collections[0].get_offsets()[:, 0]) == sorted(table.gappy.dropna())
    assert {label.get_text(): label.get_position()[0] for label in kind.get_xticklabels()} == {
        "low": 0,
        "high": 1,
    }
    assert day.get_xticklabels()[0].get_text() == "2020-01-01"


def test_consensus_pictures_show_the_results_figures(results):
    result = results["ifsmir"]
    ax = plot.frequencies(result)
    assert [bar.get_width() for bar in ax.patches] == [50 * count for count in result.counts.values()]
    assert [line.get_xdata()[0] for line in ax.lines] == [80, 60]
    assert list(plot.separation(result).lines[0].get_ydata()) == [each.t for each in result.separations]
    assert sum(bar.get_height() for bar in plot.distributions(result, k=3).patches) == 20
    with pytest.raises(ValueError, match="was not tried"):
        plot.distributions(result, k=7)


def test_grid_and_validation_pictures_show_the_results_figures(results):
    grid, validation = results["grid"], results["validate"]
    assert [text.get_text() for text in plot.grid(grid).texts] == list(grid.ratings[NAMES[1]].values())
    assert len(plot.curves(grid, "P2").patches) == len(plot.curves(grid, "P5").lines) == 3
    assert sorted(bar.get_width() for bar in plot.errors(validation).patches) == sorted(
        validation.to_frame().rmse
    )
    assert tuple(plot.costs(validation).lines[0].get_ydata()) == validation.subsets[0].fits[0].cost
