"""The command line."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import germane
import relevance
from germane.cli import run
from germane.cli.job import announce_compiling
from germane.methods import names

HOSTILE = ["<script>alert(1)</script>", "[bold]$x$", "=1+1"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """table.csv in the working folder: a and b matter."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 4)).round(4), columns=["a", "b", "c, or so", "d"])
    frame["y"] = (frame.a + frame.b**2 + 0.2 * rng.normal(size=200)).round(4)
    monkeypatch.chdir(tmp_path)
    frame.to_csv("table.csv", index=False)
    return frame


@pytest.fixture
def cli(capsys):
    announce_compiling()  # or the first command of a first run would write one more line
    capsys.readouterr()

    def call(line, *more, status=0):
        returned = run([*line.split(), *more])
        out, err = capsys.readouterr()
        assert returned == status, err
        return out, err

    return call


def test_json_is_the_result_of_python_and_notes_go_to_standard_error(cli, table):
    out, err = cli("select table.csv --target y --json")
    assert germane.Result.from_json(out) == germane.select(table, "y")
    assert "Note: " in err
    assert "Note: " not in cli("select table.csv --target y")[0]


def test_columns_are_named_between_commas_or_whole(cli):
    out, _ = cli("select table.csv -t y --json --exclude a,b --keep", "c, or so")
    assert json.loads(out)["features"] == ["c, or so"]


def test_demo_states_its_answer(cli):
    assert cli("demo")[0].endswith("The true features are x1, x2, x3, x4; germane selected exactly these.\n")
    assert sorted(json.loads(cli("demo --json")[0])["features"]) == ["x1", "x2", "x3", "x4"]


def test_score_ranks_the_columns(cli, table):
    content = json.loads(cli("score table.csv -t y --json --columns a,d --k 9")[0])
    expected = [
        relevance.MutualInformation(k=9)(table[[name]].to_numpy(), table.y.to_numpy()) for name in "ad"
    ]
    assert (content["features"], content["scores"]) == (["a", "d"], pytest.approx(expected))


@pytest.mark.parametrize(
    "command",
    ["select", "ifsmir --runs 3", "grid --criterion mi --repeats 2", "validate --subset " + HOSTILE[2]],
)
def test_each_workflow_gives_json_and_a_report_in_which_names_stay_text(cli, table, tmp_path, command):
    table.iloc[:, [0, 1, 2, 4]].set_axis([*HOSTILE, "y"], axis=1).to_csv("table.csv", index=False)
    content = json.loads(
        cli(f"{command} table.csv -t y --json --report out.html")[0], parse_constant=pytest.fail
    )
    assert content["version"] == 1
    assert set(HOSTILE[:2]) <= set(content["features"])
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert HOSTILE[0] not in page


def test_names_stay_text_in_a_terminal(cli, table):
    table.set_axis([*HOSTILE, "d", "y"], axis=1).to_csv("table.csv", index=False)
    out, _ = cli("select table.csv -t y")
    assert all(f"  {name} " in out for name in HOSTILE[:2])


def test_output_holds_the_selection_and_the_target(cli, table):
    features = json.loads(cli("select table.csv -t y --json --output reduced.csv")[0])["features"]
    pd.testing.assert_frame_equal(pd.read_csv("reduced.csv"), table[[*features, "y"]], check_exact=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("select table.csv", "--target"),
        ("selct table.csv", "selct"),
        ("select absent.csv -t y", "Cannot read 'absent.csv': No such file"),
        ("select . -t y", "Cannot read '.'"),
        ("select table.csv -t yy", "the nearest is 'y'"),
        ("select table.csv -t y --alpha much", "--alpha"),
        ("select table.csv -t y --search sideways", "sideways"),
        ("select table.csv -t y --encoding none", "no encoding"),
        ("select table.csv -t y --output table.csv", "is the input"),
        ("select table.csv -t y --output link.csv", "is the input"),
        ("select table.csv -t y --checkpoint ./table.csv", "is the input"),
        ("select table.csv -t y --report results.csv", "must end in .html"),
        ("select table.csv -t y --checkpoint a.html --report a.html", "file of their own"),
        ("select table.csv -t y --output nowhere/a.csv", "Cannot write"),
        ("select table.csv -t y --output a.doc", "must end in"),
        ("select table.csv -t y --output a.csv --keep e", "no column 'e'"),
    ],
)
def test_bad_input_exits_with_2_and_one_sentence_and_writes_nothing(cli, tmp_path, line, message):
    (tmp_path / "link.csv").hardlink_to("table.csv")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    out, err = cli(line, status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("module", "extra", "line"),
    [
        ("matplotlib", "plot", "select --report a.html"),
        ("openpyxl", "io", "select --output a.xlsx"),
        ("pyarrow", "io", "select --output a.parquet"),
        ("distributed", "dask", "select --scheduler unused"),
        ("sklearn", "sklearn", "validate"),
    ],
)
def test_a_missing_extra_says_what_to_install(cli, monkeypatch, module, extra, line):
    monkeypatch.setitem(sys.modules, module, None)
    out, err = cli(f"{line} table.csv -t y", status=2)
    assert (out, err.count("\n")) == ("", 1)
    assert f"germane[{extra}]" in err


@pytest.mark.parametrize("compiled", [False, True])
def test_only_the_first_run_says_that_it_is_compiling(cli, monkeypatch, compiled):
    monkeypatch.setattr(relevance, "is_compiled", lambda: compiled)
    assert ("compiling" in cli("select table.csv -t y")[1]) != compiled


def test_help_names_every_criterion_search_and_rule(cli):
    text = "".join(cli("select --help")[0].split())
    assert all(name in text for name in (*names.CRITERIA, *names.SEARCHES, *names.RULES))


def imported_by(*arguments, **options):
    command = [sys.executable, "-X", "importtime", "-m", "germane", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    out, modules = imported_by("--help")
    assert "select" in out
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "numba"}


def test_select_reads_standard_input_and_imports_only_what_it_needs(table):
    out, modules = imported_by("select", "-", "-t", "y", "--json", input=table.to_csv(index=False))
    assert sorted(json.loads(out)["features"]) == ["a", "b"]
    assert not modules & {"statsmodels", "sklearn", "matplotlib", "scipy.stats", "distributed"}


@pytest.mark.parametrize(
    ("name", "target", "wanted", "unwanted"),
    [
        ("concrete", "strength", {"age", "cement", "water"}, set()),
        ("communities", "ViolentCrimesPerPop", set(), {"fold", "communityname"}),
        ("forestfires", "area", set(), set()),
    ],
)
def test_real_tables_run_as_they_are(cli, data, name, target, wanted, unwanted):
    result = germane.Result.from_json(cli(f"select --json -t {target}", str(data / f"{name}.csv"))[0])
    assert wanted <= set(result.features)
    assert not unwanted & set(result.features)
    assert result.n_rows >= len(pd.read_csv(data / f"{name}.csv").drop_duplicates())
