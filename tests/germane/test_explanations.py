"""What a result says beyond the selection: effects, candidates, warnings, and their pictures."""

import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_iris, load_wine
from typer.testing import CliRunner

import germane
from germane import plot
from germane.cli.commands import app
from germane.report import page

N = 1000


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def X(rng):
    return pd.DataFrame(rng.uniform(-1, 1, (N, 6)), columns=list("abcdef"))


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def rich():
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.uniform(-1, 1, (N, 5)), columns=list("abcde"))
    X["size"] = pd.Categorical(
        rng.choice(["small", "medium", "large"], N), ["small", "medium", "large"], True
    )
    X = X.assign(
        proxy=X.a + rng.normal(0, 0.3, N), twin=X.a, flat=1, name=[f"p{i}" for i in range(N)], old=X.e**3
    )
    y = 10 * X.a - 5 * X.b**2 + 8 * X.c * X.d + 3 * (X["size"] == "medium") + rng.normal(size=N)
    return X, y.rename("yield"), germane.select(X, y.rename("yield"), exclude="old", alpha=0.01)


def kinds(result):
    return {(warning.kind, warning.columns) for warning in result.warnings}


def test_effects(rich):
    effects = rich[2].effects().set_index("feature")
    assert effects["shape"].to_dict() == {
        "a": "rises",
        "b": "bends",
        "c": "joint",
        "d": "joint",
        "size": "levels",
    }
    assert effects["size"].to_dict() == pytest.approx(
        {"a": 18, "b": 4.05, "c": 13, "d": 13, "size": 3}, rel=0.1
    )
    assert effects.interacts_with.to_dict() == {"a": [], "b": [], "c": ["d"], "d": ["c"], "size": []}
    assert rich[2].explained[0].share == pytest.approx(1 - 1 / rich[1].var(), abs=0.005)


def test_candidates_hold_every_column(rich):
    X, _, result = rich
    table = result.candidates().set_index("feature")
    assert sorted(table.index) == sorted(X.columns) and list(table.index[table.selected]) == result.features
    assert table.verdict[~table.selected].to_dict() == {
        **{"proxy": "explained", "e": "not significant", "twin": "copy"},
        **{"flat": "constant", "name": "identifier", "old": "excluded"},
    }
    assert table.explained_by.proxy == table.explained_by.twin == ["a"] and table.explained_by.e == []
    assert table.p_alone.proxy < 1e-20 and table.p_value[["proxy", "e"]].min() > result.rejected.threshold
    assert list(table.p_value[table.selected]) == [feature.p_value for feature in result.selected]
    assert (table.read_as["size"], table.read_as.a) == ("category", "number")


def test_the_json_holds_it_all_and_none_of_the_rows(rich):
    X, y, result = rich
    text = result.to_json()
    loaded, content = germane.Result.from_json(text), json.loads(text)
    assert loaded.to_json() == text and str(loaded) == str(result)
    assert loaded.effects().equals(result.effects()) and loaded.candidates().equals(result.candidates())
    assert all(
        len(each["means"]) == len(each["values"] or each["labels"]) <= 26 for each in content["effects"]
    )
    assert not any(f"{value:.9f}"[:-1] in text for value in (*X.a, *X.b, *y))


def test_an_old_result_says_what_it_lacks():
    old = germane.Result.from_json((Path(__file__).parent / "stored" / "result-1.json").read_text())
    for lacking in (old.effects, old.candidates, lambda: plot.effects(old)):
        with pytest.raises(ValueError, match="an earlier version"):
            lacking()
    assert old.warnings == () and "holds no effects" in page(old)


def test_a_column_that_entered_with_a_team_names_it(X, rng):
    result = germane.select(X, np.sign(X.a * X.b) + rng.normal(size=N), alpha=0.01)
    assert {feature.name: feature.team for feature in result.selected} == {"a": ("b",), "b": ("a",)}
    assert sorted(line.split()[3] for line in str(result).splitlines()[3:5]) == ["a", "b"]


def test_the_table_has_shapes_and_honest_words(rich):
    lines = str(rich[2]).splitlines()
    assert lines[2].split()[:4] == ["feature", "shape", "size", "with"]
    assert "after selection" in str(rich[2]) and "could have been missed" in str(rich[2])


def test_an_empty_selection_says_how_large_an_effect_it_could_miss(X, rng):
    noise = 3 * rng.normal(size=N)
    limits = [germane.select(X[:n], noise[:n], alpha=0.01).explained[0].detectable for n in (N // 4, N)]
    assert limits[1] == pytest.approx(3.29 * 4.5 * 3 / N**0.5, rel=0.1) and 1.8 < limits[0] / limits[1] < 2.2


def test_a_full_selection_promises_nothing_of_the_rest(X):
    result = germane.select(X, X.a + 0.5 * X.b, max_features=1)
    assert result.candidates().set_index("feature").verdict.b == "significant"
    assert "missed" not in str(result)


def test_classes_name_the_class_that_a_column_moves(X, rng):
    y = (np.c_[4 * X.a, 4 * X.b, np.zeros(N)] + rng.gumbel(size=(N, 3))).argmax(axis=1)
    effects = germane.select(X, np.array(["cat", "dog", "eel"])[y], alpha=0.01).effects().set_index("feature")
    assert effects.level.to_dict() == {"a": "cat", "b": "dog"} and set(effects["shape"]) == {"rises"}
    grades = pd.Categorical(pd.cut(2 * X.a + rng.logistic(size=N), [-99, -1, 1, 99], labels=["C", "B", "A"]))
    (effect,) = germane.select(X, grades, alpha=0.01).curves()
    assert effect.shape == "rises" and effect.level in ("A", "B or higher")


def test_several_targets_and_survival(X, rng):
    targets = {"price": X.a + rng.normal(0, 0.2, N), "sold": rng.random(N) < expit(-3 * X.b)}
    effects = germane.select(X, pd.DataFrame(targets), alpha=0.01).effects()
    assert set(zip(effects.feature, effects.target, effects["shape"], effects.scale, strict=True)) == {
        ("a", "price", "rises", "mean"),
        ("b", "sold", "falls", "probability"),
    }
    result = germane.select(X, rng.exponential(size=N) / np.exp(X.a), event=rng.random(N) < 0.9, alpha=0.01)
    assert result.effects()["size"][0] == pytest.approx(1.8, rel=0.15) and "hazard ratio" in str(result)


def test_indicators_in_a_group_are_levels_and_a_time_has_its_cycles(X, rng):
    region, when = rng.choice(["n", "s", "w"], N), pd.date_range("2024-01-01", periods=N, freq="h")
    table = pd.get_dummies(region, dtype=int).assign(when=when, a=X.a)
    y = 4 * (region == "s") + np.cos(2 * np.pi * (when.hour.to_numpy() - 15) / 24) + rng.normal(0, 0.3, N)
    effects = {each.feature: each for each in germane.select(table, y, groups={"region": [*"nsw"]}).curves()}
    assert effects["region"].labels[-1] == "s" and effects["region"].size == pytest.approx(4, rel=0.05)
    assert "time of day" in effects["when"].text and effects["when"].size == pytest.approx(2, rel=0.1)


def test_places_on_a_map_are_explained(X, rng):
    y = X.a + np.sin(9 * X.e) * np.cos(7 * X.f) + rng.normal(0, 0.3, N)
    result = germane.select(X, y, coordinates=["e", "f"])
    assert result.dependence == "places"
    assert result.effects().set_index("feature")["size"].a == pytest.approx(1.8, rel=0.1)


def test_labels_follow_their_levels_when_rows_are_left_out(rng):
    table = pd.DataFrame({"kind": rng.choice(["x", "y", "z"], 300), "noise": rng.normal(size=300)})
    table["y"] = table.kind.map({"x": 5, "y": 0, "z": 9}) + rng.normal(size=300)
    table = pd.concat([pd.DataFrame({"kind": ["gone", "z"]}), table, table, table], ignore_index=True)
    assert germane.select(table, "y").curves()[0].labels == ("y", "x", "z")


LEAKS = {
    "noisy copy": lambda y, rng: y + 0.2 * y.std() * rng.normal(size=N),
    "bands": lambda y, rng: pd.qcut(y, 3, labels=["low", "middle", "high"]).astype(str),
    "gaps": lambda y, rng: np.where(y > 0.3, rng.normal(size=N), np.nan),
    "row number": lambda y, rng: np.arange(N),
    "other units": lambda y, rng: np.exp(y),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_flagged_above_the_table(leak, X, rng):
    y = X.a + X.b + rng.normal(size=N)
    order = np.argsort(y.to_numpy()) if leak == "row number" else np.arange(N)
    result = germane.select(X.iloc[order].assign(extra=LEAKS[leak](y, rng)), y.iloc[order])
    assert [each.columns for each in result.warnings if each.kind == "leak"] == [("extra",)]
    assert str(result).index("Warning: 'extra'") < str(result).index("  feature")
    assert germane.Result.from_json(result.to_json()).warnings == result.warnings


def test_a_cause_of_death_gives_the_event_away(X, rng):
    died = rng.random(N) < 0.3
    X["cause"] = np.where(died, rng.choice(["heart", "cancer"], N), None)
    assert ("leak", ("cause",)) in kinds(germane.select(X, died))
    assert ("leak", ("cause",)) in kinds(germane.select(X, rng.exponential(size=N), event=died))


@pytest.mark.parametrize("formula", ["a + b + c", "30 * a + b", "a * b", "a - 0.1 * b"])
def test_an_exact_formula_is_no_leak(formula, X):
    assert germane.select(X, X.eval(formula)).warnings == ()


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_sound_tables_stored_class_by_class_have_no_warning(load):
    X, y = load(return_X_y=True, as_frame=True)
    assert germane.select(X, y.astype(str)).warnings == germane.select(X, y == 0).warnings == ()


def test_a_selected_row_number_is_flagged_and_a_year_is_not(X, rng):
    y, shuffled = np.linspace(0, 3, N) + rng.normal(size=N), rng.permutation(N)
    for name, expected in (("case", {("identifier", ("case",))}), ("year", set())):
        result = germane.select(X.assign(**{name: np.arange(N) + 1001}).iloc[shuffled], y[shuffled])
        assert result.features == [name] and kinds(result) == expected


def test_few_rows_or_events_are_flagged(X, rng):
    assert kinds(germane.select(X[:20], rng.normal(size=20))) == {("few_rows", ())}
    (warning,) = germane.select(X, np.isin(np.arange(N), rng.choice(N, 6, replace=False))).warnings
    assert warning.kind == "few_rows" and "6 rows outside" in warning.text


def test_an_ambiguous_order_gives_both_selections(rng):
    walks = pd.DataFrame(rng.normal(size=(400, 5)).cumsum(axis=0)).add_prefix("walk")
    state = np.repeat(["off", "on", "off", "on"], 100)
    result = germane.select(walks, state)
    (warning,) = (each for each in result.warnings if each.kind == "order")
    other = germane.select(
        walks, state, rows="series" if result.dependence == "independent" else "independent"
    )
    assert list(warning.alternative) == other.features != result.features
    assert not other.warnings


def test_other_methods_are_explained_too(X, rng):
    y = 2 * X.a + rng.normal(0, 0.5, N)
    for arguments in (
        {"criterion": "r2", "stop": "size", "max_features": 1},
        {"fdr": 0.01},
        {"goal": "related"},
    ):
        result = germane.select(X.assign(near=X.a + rng.normal(0, 0.3, N)), y, **arguments)
        assert result.effects()["size"][0] == pytest.approx(3.6, rel=0.1)
        assert result.candidates().set_index("feature").explained_by.near == ["a"]


def test_pictures_show_the_results_curves(rich):
    result = rich[2]
    panels = dict(zip(result.features, plot.effects(result), strict=False))
    curve = next(each for each in result.curves() if each.feature == "b")
    assert tuple(panels["b"].lines[0].get_ydata()) == curve.means
    assert panels["b"].get_ylim() == panels["a"].get_ylim()
    assert [label.get_text() for label in panels["size"].get_yticklabels()] == ["small", "medium", "large"]
    (pair,) = plot.interactions(result)
    slopes = [np.polyfit(*line.get_data(), 1)[0] for line in pair.lines if len(line.get_xdata())]
    assert slopes == pytest.approx([-7.2, 0, 7.2], abs=0.7)


def test_a_report_needs_no_data_and_leads_with_the_largest_effect(rich):
    html = page(germane.Result.from_json(rich[2].to_json()))
    answer = html[html.index('class="answer"') : html.index("<h2>")]
    assert (
        answer.index("<b>a</b>") < answer.index("<b>size</b>") and "the average of yield rises from" in answer
    )
    assert html.count("<img") == 5 + 1 + 1 and "accounted for by a." in html


@pytest.mark.parametrize("seed", range(24))
def test_awkward_tables_are_explained_without_a_fault(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([12, 40, 300])
    table = pd.DataFrame(
        {
            "wild": rng.standard_cauchy(n) ** 5,
            "rare": 1.0 * (np.arange(n) == 3),
            "zeros": rng.exponential(size=n) * (np.arange(n) % 25 == 1),
            "gaps": np.where(np.arange(n) % 3, np.nan, rng.integers(1 + seed % 3, size=n)),
            "wide": rng.integers(n // 4, size=n).astype(str),
            "flag": rng.random(n) < 0.5,
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=n), "s"),
            "wait": pd.to_timedelta(rng.integers(10**4, size=n), "s"),
        }
    )
    y = [
        table.wild + rng.normal(size=n),
        table.flag,
        rng.permutation(np.arange(n) % 4).astype(str),
        rng.random(n),
    ][seed % 4]
    arguments = {"event": np.arange(n) % 4 > 0} if seed % 4 == 3 else {}
    arguments |= [{}, {"rows": "series"}, {"rows": np.arange(n) // 3}, {"weights": rng.exponential(size=n)}][
        seed // 4 % 4
    ]
    keep = list(rng.choice(table.columns, rng.integers(1, 9), replace=False))
    with np.errstate(divide="raise", invalid="raise"):
        result = germane.select(table, np.asarray(y), keep=keep, **arguments)
    assert germane.Result.from_json(result.to_json()) == result
    assert all(np.isfinite([each.size, *each.low, *each.high]).all() for each in result.curves())
    assert len(plot.effects(result)) >= len(result.selected)


def test_the_command_line_prints_warnings_and_candidates(X, rng, tmp_path):
    y = X.a + rng.normal(size=N)
    X.assign(y=y, fahrenheit=32 + 1.8 * y).to_csv(path := tmp_path / "table.csv", index=False)
    command = ["select", str(path), "-t", "y"]
    lines = CliRunner().invoke(app, [*command, "--candidates"]).stdout.splitlines()
    assert lines[2].startswith("Warning: 'fahrenheit'")
    assert next(line.split() for line in lines if line.startswith("  a "))[2::4] == [
        "explained",
        "fahrenheit",
    ]
    done = CliRunner().invoke(app, [*command, "--json"])
    assert json.loads(done.stdout)["warnings"][0]["kind"] == "leak" and "Warning: 'fahrenheit'" in done.stderr


def test_a_selector_warns_of_a_leak(X, rng):
    y = X.a + rng.normal(size=N)
    with pytest.warns(UserWarning, match="'twice' is nearly a copy"):
        germane.Selector().fit(X.assign(twice=2 * y), y)
