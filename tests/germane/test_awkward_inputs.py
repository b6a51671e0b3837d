"""Inputs that trip up selection tools. Each is tried in Python, in the selector and on the command line."""

import json
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import germane
import relevance
from germane.cli import run


def flags(options):
    for name, value in options.items():
        if name == "groups":
            yield from chain.from_iterable(("--group", ",".join(members)) for members in value)
        else:
            yield from (f"--{name.replace('_', '-')}", str(value))


@pytest.fixture
def cli(tmp_path, capsys):
    """The JSON that a command prints for a table; a ValueError with its message if it refuses."""

    def call(command, X, y, **options):
        pd.concat([X, pd.Series(y, name="y")], axis=1).to_csv(tmp_path / "table.csv", index=False)
        status = run([command, str(tmp_path / "table.csv"), "--target", "y", "--json", *flags(options)])
        out, err = capsys.readouterr()
        if status:
            assert (status, out) == (2, "")
            raise ValueError(err.splitlines()[-1])
        return out

    return call


@pytest.fixture(params=["python", "selector", "cli"])
def select(request, cli):
    return {
        "python": germane.select,
        "selector": lambda X, y, **options: germane.Selector(**options).fit(X, y).result_,
        "cli": lambda X, y, **options: germane.Result.from_json(cli("select", X, y, **options)),
    }[request.param]


@pytest.fixture(params=["python", "score_func", "cli"])
def mi(request, cli):
    """The mutual information of one column and a target."""
    return {
        "python": lambda x, y: relevance.MutualInformation()(x[:, None], y),
        "score_func": lambda x, y: germane.score_func()(x[:, None], y)[0],
        "cli": lambda x, y: json.loads(cli("score", pd.DataFrame({"x": x}), y))["scores"][0],
    }[request.param]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def normals(rng, rows=200, columns=4):
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")


@pytest.fixture
def table(rng):
    """x0 and x1 matter; x2 and x3 do not."""
    X = normals(rng)
    return X, (X.x0 + X.x1**2 + 0.3 * rng.normal(size=len(X))).to_numpy()


def noted(result, *words):
    return any(all(word in note for word in words) for note in result.notes)


class TestScores:
    @pytest.mark.parametrize("rows", [10, 300])
    def test_a_constant_scores_zero(self, mi, rng, rows):
        assert mi(np.full(rows, 0.1), rng.normal(size=rows)) == 0

    def test_type_offset_and_unit_do_not_matter(self, mi, rng):
        x = rng.integers(0, 1000, 300)
        y = x + 200 * rng.normal(size=300)
        assert mi(x, y) == mi(x.astype(np.float32), y) == mi(x + 1e9, y) == mi(x * 2.54e-7, y) > 0.3

    def test_a_monotone_change_keeps_the_closed_form(self, mi, rng):
        x, noise = rng.normal(size=(2, 2000))
        assert mi(np.exp(5 * x), np.exp(0.8 * x + 0.6 * noise)) == pytest.approx(0.511, abs=0.06)

    def test_tied_values_give_the_true_figure_at_every_call(self, mi, rng):
        x = rng.integers(0, 2, 2000)
        y = x ^ (rng.random(2000) < 0.1)
        true = np.log(2) + 0.1 * np.log(0.1) + 0.9 * np.log(0.9)
        assert mi(x, y) == mi(x, y) == pytest.approx(true, abs=0.05)

    def test_a_zero_inflated_target(self, mi, rng):
        x = rng.normal(size=2000)
        y = np.where(x > 0, rng.exponential(size=2000), 0)
        assert mi(x, y) == pytest.approx(np.log(2), abs=0.05)

    def test_independent_columns_scatter_around_zero(self, mi, rng):
        scores = [mi(*rng.normal(size=(2, 500))) for _ in range(10)]
        assert -0.08 < min(scores) < 0 < max(scores) < 0.08

    def test_the_target_itself_scores_finitely(self, mi, rng):
        y = rng.normal(size=200)
        assert 2 < mi(y, y) < np.inf

    def test_the_order_of_rows_does_not_matter(self, mi, rng):
        x, order = rng.normal(size=300).round(1), rng.permutation(300)
        y = x + rng.normal(size=300)
        assert mi(x[order], y[order]) == pytest.approx(mi(x, y), abs=1e-12)


class TestNumbers:
    def test_a_constant_is_named(self, select, table):
        result = select(table[0].assign(flat=0.1), table[1])
        assert sorted(result.features) == ["x0", "x1"]
        assert noted(result, "constant", "flat")

    def test_only_constants(self, select, table):
        result = select(table[0] * 0, table[1])
        assert result.features == []
        assert "left out" in result.reason

    def test_type_offset_and_unit_do_not_matter(self, select, table):
        X, y = (100 * table[0]).round().astype("int64"), table[1]
        results = [select(same, y) for same in (X, X.astype("float32"), X + 1e9, X * 2.54e-7, X * 1e-200)]
        assert sorted(results[0].features) == ["x0", "x1"]
        gains = [{feature.name: feature.gain for feature in result.selected} for result in results]
        assert gains == [pytest.approx(gains[0])] * 5

    def test_the_target_in_disguise(self, select, table):
        result = select(table[0].assign(leak=table[1]), table[1])
        assert result.features == ["leak"]
        assert noted(result, "leak", "disguise")

    def test_reordered_rows_and_columns(self, select, table, rng):
        order = rng.permutation(200)
        X = table[0].iloc[order, ::-1].reset_index(drop=True)
        assert sorted(select(X, table[1][order]).features) == ["x0", "x1"]

    def test_every_row_three_times(self, select, rng):
        rows = rng.permutation(np.repeat(np.arange(150), 3))
        result = select(normals(rng, 150).iloc[rows].reset_index(drop=True), rng.normal(size=150)[rows])
        assert result.features == []
        assert noted(result, "300", "repeat")

    def test_an_all_discrete_table_keeps_its_rows(self, select, rng):
        X = pd.DataFrame(rng.integers(0, 2, (400, 4))).add_prefix("x")
        result = select(X, (X.x0 + X.x2 + rng.integers(0, 3, 400)).to_numpy())
        assert (sorted(result.features), result.n_rows) == (["x0", "x2"], 400)

    def test_an_exact_copy(self, select, table):
        result = select(table[0].assign(twin=table[0].x0), table[1])
        assert (sorted(result.features), result.stand_ins) == (["x0", "x1"], {"x0": ["twin"]})
        assert noted(result, "twin", "copy")

    @pytest.mark.parametrize("value", [np.inf, -np.inf, 1e300])
    def test_huge_values(self, select, table, value):
        table[0].loc[4, "x2"] = value
        with pytest.raises(ValueError, match=r"'x2' has .* in data row 5"):
            select(*table)


class TestEdgesOfASearch:
    def test_nothing_matters(self, select, rng):
        result = select(normals(rng), rng.normal(size=200))
        assert (result.features, result.steps) == ([], ())
        assert "chance" in result.reason
        assert result.rejected.p_value > result.rejected.threshold

    @pytest.mark.parametrize("columns", [1, 3])
    def test_everything_matters(self, select, rng, columns):
        X = normals(rng, columns=columns)
        result = select(X, X.sum(axis=1).to_numpy() + 0.3 * rng.normal(size=200))
        assert (sorted(result.features), result.rejected) == (list(X), None)

    def test_ten_rows_and_no_fewer(self, select, table):
        X, y = table
        assert select(X[:10], y[:10]).complete
        with pytest.raises(ValueError, match="At least 10 rows"):
            select(X[:9], y[:9])

    def test_far_more_columns_than_rows(self, select, rng):
        X = normals(rng, columns=2000)
        assert select(X, X.x5.to_numpy() + 0.3 * rng.normal(size=200)).features == ["x5"]

    def test_a_constant_target(self, select, table):
        with pytest.raises(ValueError, match="target 'y' is constant"):
            select(table[0], np.ones(200))

    @pytest.mark.parametrize("search", ["floating-forward", "floating-backward"])
    def test_a_floating_search_ends_among_equal_scores(self, select, table, search):
        X = pd.DataFrame({f"x{j}": table[0].x0 * (j + 1) for j in range(5)})
        assert len(select(X, table[1], search=search, stop="size", max_features=3).features) == 3

    def test_a_kept_column_is_conditioned_on(self, select, table, rng):
        X = table[0].assign(echo=table[0].x0 + 0.3 * rng.normal(size=200))
        result = select(X, table[1], keep="x0")
        assert result.features == ["x0", "x1"]
        assert [feature.kept for feature in result.selected] == [True, False]

    def test_an_alpha_out_of_reach(self, select, table):
        with pytest.raises(ValueError, match=r"\d.* permutations"):
            select(*table, stop="permutation", alpha=1e-9)

    def test_an_exhaustive_search_of_sixty_columns(self, select, rng):
        with pytest.raises(ValueError, match=r"1,152,921,504,606,846,97\d"):
            select(normals(rng, columns=60), rng.normal(size=200), search="exhaustive")

    def test_threads_do_not_matter(self, select, rng):
        X = normals(rng, columns=150)
        y = (X.x0 + X.x149**2).to_numpy()
        assert select(X, y, threads=1) == select(X, y, threads=2)


class TestTables:
    def test_spelling_and_order_of_levels_do_not_matter(self, select, table, rng):
        codes, flag = rng.integers(0, 4, 200), rng.random(200) < 0.5
        y = np.array([0, 2, -1, 1])[codes] + flag + 0.3 * rng.normal(size=200)
        words, others = np.array(list("abcd"))[codes], np.array(["z", "y", "a b", "M"])[codes]
        factor = pd.Categorical(words, categories=list("dbxca"), ordered=True)
        first = select(table[0].assign(kind=words, flag=flag), y)
        assert sorted(first.features) == ["flag", "kind"]
        for kind in others, factor:
            result = select(table[0].assign(kind=kind, flag=np.where(flag, "no", "yes")), y)
            assert evolve(result, member_effects=first.member_effects) == first  # the effects name the levels
            assert result.effects()["size"].tolist() == first.effects()["size"].tolist()
        declared = select(table[0].assign(kind=codes * 7, flag=flag), y, categorical="kind")
        assert declared.selected == first.selected

    def test_one_hot_columns_enter_together(self, select, table, rng):
        dummies = pd.get_dummies(rng.integers(0, 3, 200), prefix="is", dtype=int)
        y = 2 * dummies.is_1.to_numpy() + rng.normal(size=200)
        result = select(table[0].join(dummies), y, groups=[list(dummies)])
        assert (result.features, result.indices, len(result.steps)) == (list(dummies), [4, 5, 6], 1)

    def test_an_identifier(self, select, table):
        result = select(table[0].assign(who=[f"id-{row}" for row in range(200)]), table[1])
        assert sorted(result.features) == ["x0", "x1"]
        assert noted(result, "identifier", "who")

    def test_a_date(self, select, table, rng):
        days = rng.permutation(200)
        X = table[0].assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"))
        result = select(X, np.sin(days / 30) + 0.2 * rng.normal(size=200))
        assert result.features == ["day"]
        assert noted(result, "time", "day")

    def test_a_stray_word(self, select, table):
        X = table[0].astype({"x2": object})
        X.loc[16, "x2"] = "broken"
        with pytest.raises(ValueError, match="'x2' holds numbers, but data row 17 has 'broken'"):
            select(X, table[1])

    @pytest.mark.parametrize("gap", ["", "NA", "?", pd.NA])
    def test_a_gap_costs_other_columns_no_rows(self, select, table, gap):
        X, y = table[0].astype({"x3": object}), np.r_[table[1][:-2], np.nan, np.nan]
        X.loc[:160, "x3"] = gap
        result = select(X, y)
        assert (sorted(result.features), result.n_rows) == (["x0", "x1"], 198)
        assert noted(result, "2 rows without")

    @pytest.mark.parametrize("telling", [False, True])
    def test_sharing_gaps_counts_once_if_they_tell_and_else_not_at_all(self, select, rng, telling):
        X, absent = normals(rng, 400), rng.random(400) < 0.5
        y = X.x0.to_numpy() + 3 * absent * telling + 0.3 * rng.normal(size=400)
        X.loc[absent, ["x2", "x3"]] = np.nan
        result = select(X, y)
        stand_ins = {name: list(result.stand_ins.get(name, ())) for name in result.features}
        assert stand_ins.pop("x0") == []
        assert stand_ins in ([{"x2": ["x3"]}, {"x3": ["x2"]}] if telling else [{}])

    @pytest.mark.parametrize("fit", [germane.select, lambda X, y: germane.Selector().fit(X, y)])
    def test_a_target_with_another_index(self, fit, table):
        with pytest.raises(ValueError, match="index of y differs"):
            fit(table[0], pd.Series(table[1])[::-1])

    def test_two_columns_of_one_name(self, select, table):
        with pytest.raises(ValueError, match=r"2 columns are named 'a'|'a' 2 times"):
            select(table[0].set_axis(list("abac"), axis=1), table[1])

    def test_an_unknown_target(self, table):
        with pytest.raises(ValueError, match="no column 'Strenght'; the nearest is 'strength'"):
            germane.select(table[0].assign(strength=table[1]), "Strenght")

    def test_a_text_target(self, select, table):
        assert select(table[0], np.where(table[1] > 0, "high", "low")).targets[0].kind == "classes"
        with pytest.raises(ValueError, match="data row 2 has 'oops'"):
            select(table[0], [1.5, "oops", *np.asarray(table[1])[2:].tolist()])
        with pytest.raises(ValueError, match="is an identifier"):
            select(table[0], [f"plot {row}" for row in range(len(table[1]))])


CELLS = [
    st.floats(),
    st.floats(-3, 3),
    st.floats(-1e-300, 1e-300) | st.floats(-1e140, 1e140),
    st.integers(0, 2),
    st.integers(),
    st.booleans() | st.none(),
    st.sampled_from(["a", "b", "", "NA", "1", "2,5", "01/02/2024", "99:99", "<b>", "2024-13-01 x"]),
    st.text(max_size=3),
    st.dates() | st.none(),
    st.floats(-3, 3) | st.none(),
]


@st.composite
def small_frames(draw):
    rows = draw(st.sampled_from([10, 11, 14, 25, 10, 12, 0, 3]))

    def column(kinds):
        return draw(st.lists(draw(st.sampled_from(kinds)), min_size=rows, max_size=rows))

    X = pd.DataFrame({f"c{j}": column(CELLS) for j in range(draw(st.integers(1, 4)))})
    return X, column(CELLS[1:4] * 4 + CELLS)


@settings(max_examples=150)
@given(small_frames(), st.sampled_from(["fill", "drop"]), st.sampled_from(["auto", "independent", "series"]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_small_frame_ends_in_a_result_or_in_our_message(frame, missing, rows):
    try:
        result = germane.select(*frame, missing=missing, rows=rows)
    except ValueError as error:
        assert str(error).startswith(("Column '", "In column '", "The target ", "At least 10 rows"))
        return
    assert set(result.features) <= set(frame[0])
    for tested in (*result.selected, *result.steps, *filter(None, [result.rejected])):
        assert tested.gain is not None
        assert 0 < tested.p_value <= 1
    assert germane.Result.from_json(result.to_json()) == result
