"""Sparse matrices and frames, too large to be simply made dense."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.signal import lfilter
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import germane
from germane.report import page
from germane.table.options import TableOptions
from germane.table.reading import prepare

N, P = 1000, 2100
RNG = np.random.default_rng(0)
X = sparse.csr_array(RNG.poisson(np.geomspace(0.4, 0.001, P), (N, P)))
TRUE = {3, 500, 800}
INDEX = X[:, sorted(TRUE)] @ np.array([1.0, 2.0, 3.0])
Y = INDEX + RNG.normal(size=N)
STRICT = {"alpha": 0.001}


@pytest.fixture(scope="module")
def result():
    return germane.select(X, Y, **STRICT)


def test_the_answer_and_its_threshold_are_those_of_the_dense_table(result):
    dense = germane.select(X.toarray(), Y, **STRICT)
    assert set(result.features) == set(dense.features) == TRUE
    assert result.n_candidates == dense.n_candidates
    assert result.rejected.threshold == dense.rejected.threshold
    ours, theirs = (each.to_frame().set_index("feature").sort_index() for each in (result, dense))
    assert np.allclose(np.log(ours.p_value), np.log(theirs.p_value), rtol=1e-3)
    ours, theirs = (each.candidates().set_index("feature").sort_index() for each in (result, dense))
    assert ours.verdict.equals(theirs.verdict)


def test_it_explains_itself(result):
    assert germane.Result.from_json(result.to_json()) == result
    assert set(result.effects()["shape"]) == {"rises"}
    assert "<svg" in (html := page(result, X, Y)) or "<img" in html


def test_a_small_matrix_is_the_dense_one():
    assert germane.select(X[:, :30], Y) == germane.select(X[:, :30].toarray(), Y)


@pytest.mark.parametrize("form", ["coo", "lil", "dok", "bsr", "csc"])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_every_format_and_type_is_read_alike(form, dtype):
    matrix = sparse.csr_matrix(X).astype(dtype)
    data = prepare(matrix.asformat(form), Y, sparse=True)
    assert data.sparse.shape[1] > 0.8 * P
    assert np.array_equal(
        np.hstack([data.X, data.sparse.toarray()])[:, 300:], matrix[:, data.names[300:]].toarray()
    )


@pytest.mark.parametrize("missing", ["fill", "drop"])
def test_reading_agrees_with_the_dense_table(missing):
    table = X.toarray().astype(float)
    table[:, 900], table[:, 901], table[5, 902], table[[7, 8], 600] = 0, table[:, 500], np.nan, -999
    table[:, 903], table[0, 903] = 0, 1
    y, options = (
        np.r_[np.nan, Y[1:]],
        TableOptions(missing=missing, exclude=[4], keep=[700], groups=[[9, 950]]),
    )
    ours, theirs = (prepare(each, y, options, sparse=True) for each in (sparse.csr_array(table), table))
    assert ours.left_out == theirs.left_out
    assert ours.twins == theirs.twins
    assert {note.text for note in ours.notes} == {note.text for note in theirs.notes}
    assert ours.named(ours.keep) == (700,)
    for name in (3, 500, 600, 700, 902, "9+950") if missing == "fill" else (3, 500, "9+950"):
        cells = [each.cells(each.groups[each.names.index(name)][-1]) for each in (ours, theirs)]
        assert np.array_equal(*cells, equal_nan=True)


def test_repeated_entries_add_up_and_the_matrix_is_left_alone():
    entries = np.r_[1.0, 2.0, 0.0], np.r_[4, 4, 2], np.r_[0, np.full(P, 3)]
    matrix = sparse.csc_array(entries, (N, P))
    data = prepare(matrix, Y, sparse=True)
    assert (data.names, data.cells(0)[4], matrix.nnz) == ((0,), 3, 3)


def _survival():
    times, ends = RNG.exponential(np.exp(-INDEX)), RNG.exponential(size=N)
    return np.minimum(times, ends), {"event": times < ends}


LABELS = np.arange(N) // 5
CALLS = {
    "classes": (np.array(list("abc"))[np.digitize(Y, [0.5, 2.5])], {}),
    "survival": _survival(),
    "several": (np.c_[RNG.normal(size=N), Y], {}),
    "weights": (Y, {"weights": RNG.uniform(0.5, 2, N)}),
    "labels": (Y + 6 * RNG.normal(size=N)[LABELS], {"rows": LABELS}),
    "keep": (Y, {"keep": [500]}),
    "fdr": (Y, {"fdr": 0.002, "alpha": None}),
}


@pytest.mark.parametrize("name", CALLS)
def test_outcomes_and_options(name):
    y, arguments = CALLS[name]
    assert set(germane.select(X, y, **STRICT | arguments).features) == TRUE


def test_related_columns():
    table = sparse.hstack([X, X[:, [500]], X[:, [500]] + X[:, [700]]])
    found = germane.select(table, Y, goal="related", **STRICT)
    assert {each.name: each.goes_with for each in found.selected if each.redundant} == {
        P: (500,),
        P + 1: (500,),
    }


def test_columns_that_only_share_a_drift_stay_out():
    rng = np.random.default_rng(1)
    bursts = sparse.random_array((N // 20, P), density=0.05, format="csr", random_state=1)[np.arange(N) // 20]
    found = germane.select(bursts, lfilter([1], [1, -0.95], rng.normal(size=N)), **STRICT)
    assert (found.features, found.dependence == "independent") == ([], False)


def test_copied_rows_count_once():
    found = germane.select(sparse.vstack([X[:, 1000:]] * 3), np.tile(Y, 3), **STRICT)
    assert (found.features, found.n_rows) == ([], N)


def test_a_checkpoint_knows_the_sparse_columns(tmp_path, result):
    assert germane.select(X, Y, checkpoint=tmp_path / "run", **STRICT) == result
    other = X.copy()
    other.data[-1] += 1
    with pytest.raises(ValueError, match="other data"):
        germane.select(other, Y, checkpoint=tmp_path / "run", **STRICT)


def test_a_frame_of_sparse_and_other_columns():
    frame = pd.DataFrame.sparse.from_spmatrix(X).add_prefix("w")
    assert sparse.issparse(germane.Selector(**STRICT).fit_transform(frame, Y))
    site = RNG.choice(["north", "south", "west"], N)
    frame = pd.concat([frame, pd.DataFrame({"site": site, "y": Y + (site == "west")})], axis=1)
    assert set(germane.select(frame, "y", **STRICT).features) == {"site", *(f"w{j}" for j in TRUE)}


def test_after_a_vectoriser():
    texts = [" ".join(f"w{j}" for j in row.nonzero()[0]) for row in X.toarray()]
    pipeline = make_pipeline(TfidfVectorizer(), germane.Selector(**STRICT), LogisticRegression())
    pipeline.fit(texts, Y > 1.5)
    assert set(pipeline[:2].get_feature_names_out()) == {f"w{j}" for j in TRUE}
    assert sparse.issparse(pipeline[:2].transform(texts))


def test_after_an_encoder_nothing_is_made_dense():
    codes = RNG.integers(0, [5, 8000, 8000], (8000, 3))
    encoded, y = OneHotEncoder().fit_transform(codes), (codes[:, 0] == 2) + RNG.normal(size=8000)
    tracemalloc.start()
    selector = germane.Selector(**STRICT).fit(encoded, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert selector.result_.features == [2]
    assert peak < 8 * np.prod(encoded.shape) / 3


def test_scores_of_a_sparse_matrix():
    score = germane.score_func("r2")
    assert np.allclose(score(X, Y), score(X.toarray(), Y))


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: germane.select(X, y, goal="predict"),
        lambda X, y: germane.select(X, y, search="forward"),
        germane.ifsmir,
        germane.reading_grid,
    ],
)
def test_what_cannot_take_it_says_so(call):
    with pytest.raises(TypeError, match=r"sparse.*toarray"):
        call(sparse.eye_array(N, 100_000), Y)


def test_bad_cells_are_named():
    table = X.astype(float).tolil()
    table[6, 1500] = np.nan
    with pytest.raises(ValueError, match="Column 1500 has no value in data row 7"):
        germane.select(table, Y, missing="refuse")
    table[6, 1500] = -np.inf
    with pytest.raises(ValueError, match="Column 1500 has -inf in data row 7"):
        germane.select(table, Y)
