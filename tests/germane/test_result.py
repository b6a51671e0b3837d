"""Results: how they print, and their JSON."""

import json
from html.parser import HTMLParser
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest

import germane
from germane.consensus import Consensus
from germane.grid import Grid
from germane.result.view import View
from germane.validation import Validation

STORED = Path(__file__).parent / "stored" / "result-1.json"
HOSTILE = ["<script>alert(1)</script>", "[bold]$x$", "=1+1\x1b[31m"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 4)), columns=[*HOSTILE, "plain"])
    return X, X[HOSTILE].sum(axis=1) + 0.1 * rng.normal(size=200)


def test_features_index_the_table(table):
    X, y = table
    result = germane.select(X, y)
    assert X[result.features].equals(X.iloc[:, result.indices])
    assert germane.select(X.to_numpy(), y.to_numpy()).features == result.indices
    assert result.to_frame().feature.tolist() == result.features
    assert [step.added for step in result.steps] == [(name,) for name in result.features]


def test_a_result_cannot_be_changed(table):
    result = germane.select(*table)
    result.features.clear()
    assert len(result.features) == 3
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        result.reason = "none"


@pytest.mark.parametrize(
    "options",
    [
        {"seed": 3.0, "keep": "plain", "groups": {"pair": HOSTILE[:2]}, "rows": np.arange(200) // 4},
        {
            "criterion": lambda X, y: float(X.shape[1]),
            "search": "forward",
            "stop": "size",
            "max_features": 2.0,
        },
    ],
)
def test_json_is_strict_and_loads_back_equal(table, options):
    result = germane.select(*table, **options)
    content = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert (content["version"], content["features"]) == (1, result.features)
    assert content["settings"]["seed"] == options.get("seed", 0)
    assert germane.Result.from_json(result.to_json()) == result


def test_a_stored_result_of_version_1_opens_and_prints():
    result = germane.Result.from_json(STORED.read_text())
    assert (result.features, result.indices, result.settings.seed) == (["age", "water"], [2, 0], 4)
    assert json.loads(result.to_json()).items() >= json.loads(STORED.read_text()).items()
    assert str(result).splitlines() == [
        "Selected 2 of 3 features for strength, from 1,030 rows.",
        "",
        "  feature   gain  p-value  stand-ins",
        "  age      0.412  <1e-300",
        "  water    0.050  3.1e-07  moisture",
        "",
        "P-values come after selection, so they overstate the evidence.",
        "Turned down: slag (gain 0.004, p-value 0.2, needed 0.04).",
        "No other column tells more about the target than chance would.",
        "This result holds no effects, candidates or warnings, since an earlier version of germane wrote it.",
        "Note: Left out 'moisture', an exact copy of 'water'.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "not a result"),
        ('{"kind": "select", "version": 2}', "version 2"),
        ('{"kind": "select", "version": 1}', "not a complete result"),
    ],
)
def test_other_json_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        germane.Result.from_json(text)


def test_hostile_names_stay_text(table):
    result = germane.select(*table)
    shown = [name.replace("\x1b", "\\x1b") for name in HOSTILE]
    assert all(name in str(result) for name in shown)

    tags, text, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (lambda tag, _: tags.add(tag)), text.append
    parser.feed(result._repr_html_())
    assert "table" in tags
    assert "script" not in tags
    assert all(name in "".join(text) for name in shown)
    assert "$x$" not in result._repr_html_()


def test_wide_characters_keep_the_columns_aligned():
    assert View("", ["a", "b"], [["強度", 1]]).text().splitlines()[-2:] == ["  a     b", "  強度  1"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"alpha": 5}, ValueError, "alpha must be above 0 and below 1"),
        ({"alpha": "0.05"}, TypeError, "alpha must be a number"),
        ({"seed": -1}, ValueError, "seed must be a whole number"),
        ({"max_features": 1.5}, ValueError, "max_features must be a whole number"),
        ({"max_features": 1, "keep": HOSTILE}, ValueError, "more than max_features"),
        ({"min_gain": np.nan}, ValueError, "min_gain"),
        ({"threads": 0}, ValueError, "threads"),
        ({"executor": "dask"}, TypeError, "concurrent.futures.Executor"),
        ({"progress": "yes"}, TypeError, "progress"),
    ],
)
def test_bad_settings_get_one_sentence(table, options, error, message):
    with pytest.raises(error, match=message):
        germane.select(*table, **options)


def test_notes_are_data_and_sentences(table):
    X, y = table
    result = germane.select(X.assign(flat=1, twin=X.plain), y)
    about = {note.kind: note.columns for note in result.remarks}
    assert (about["constant"], about["copy"]) == (("flat",), ("twin",))
    assert result.notes[0] == "Left out as constant: 'flat'."
    assert json.loads(result.to_json())["notes"] == [note.text for note in result.remarks]


@pytest.mark.parametrize("cls", [Consensus, Validation, Grid])
def test_the_other_results_of_the_first_release_open_whole(cls):
    text = STORED.with_name(f"{cls.kind}-1.json").read_text()
    assert json.loads(cls.from_json(text).to_json()).items() >= json.loads(text).items()


@pytest.mark.parametrize(
    ("criterion", "treatment"), [(None, "Left 3 missing cells unfilled"), ("r2", "Filled 3")]
)
def test_a_note_names_the_columns_with_gaps_and_what_became_of_them(table, criterion, treatment):
    X, y = table
    result = germane.select(X.assign(plain=X.plain.mask(X.index < 3)), y, criterion=criterion)
    (note,) = (note for note in result.remarks if note.kind == "gaps")
    assert note.columns == ("plain",) and note.text.startswith(treatment)
