import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import germane
import stopping

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.uniform(-1, 1, (250, 5)), columns=list("abcde"))
y = (3 * X.d + 3 * X.b**2 + 0.2 * rng.normal(size=250)).rename("out")


@pytest.fixture(scope="module")
def result():
    return germane.ifsmir(X, y, runs=5)


def test_ifsmir_finds_the_true_features_in_order_of_entry(result):
    assert result.fine == result.coarse == result.features == ["d", "b"]
    assert result.counts == {name: sum(name in run for run in result.runs) for name in X}
    assert result.k == max(result.separations, key=lambda each: each.t).k


def test_a_consensus_prints_and_loads_back(result):
    assert "2 fine and 2 coarse of 5 features for out, from 5 runs on 60% of 250 rows" in str(result)
    assert result.to_frame().iloc[0].tolist() == ["d", 5, 1.0, True, True]
    content = json.loads(result.to_json())
    assert (content["features"], content["settings"]["seed"]) == (["d", "b"], 0)
    assert type(result).from_json(result.to_json()) == result


def test_a_process_pool_gives_the_same_result(result):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert germane.ifsmir(X, y, runs=5.0, executor=pool) == result


def test_noise_gives_empty_sets():
    result = germane.ifsmir(X, np.roll(y, 9), k=6)
    assert (result.fine, result.coarse, result.separations) == ([], [], ())


def test_frequencies_repeats_the_default():
    result = germane.frequencies(X, y, runs=3, keep="a")
    assert (result.fine, result.k) == (["a", "d", "b"], None)


def rows_seen(**options):
    seen = []

    def criterion(columns, target):
        seen.append(tuple(target))
        return 1.0

    germane.frequencies(X[["a"]], y, runs=4, share=0.4, criterion=criterion, stop="rising", **options)
    return [np.flatnonzero(y.isin(target)) for target in dict.fromkeys(seen)]


def test_each_run_draws_its_own_rows_without_replacement():
    assert list(map(len, rows_seen())) == [100] * 4


def test_group_labels_govern_the_draws():
    labels = np.arange(250) % 25
    assert [len(set(labels[rows])) for rows in rows_seen(rows=labels)] == [10] * 4


def test_a_failure_keeps_the_finished_runs():
    seen = set()

    def criterion(columns, target):
        seen.add(tuple(target))
        return 1 / (len(seen) < 3)

    with pytest.raises(ZeroDivisionError) as caught:
        germane.frequencies(X, y, criterion=criterion, stop="rising")
    assert len(caught.value.result.runs) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "runs must be"),
        ({"share": 1}, "share must be"),
        ({"share": 0.02}, "at least 10 rows"),
        ({"fine": 0.5}, "must not be above fine"),
        ({"alpha": 1e-6, "stop": "permutation"}, "999999 permutations"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        germane.ifsmir(X, y, **options)


def test_a_table_of_constants_is_refused():
    with pytest.raises(ValueError, match="No column is left"):
        germane.ifsmir(X * 0, y)


def test_ifsmir_stops_by_the_t_test_unless_told_otherwise(result):
    assert (result.settings.stop, result.settings.alpha) == ("t-test", 0.01)
    assert germane.ifsmir(X, y, runs=5, stop=stopping.ResampledTTest(0.01)).runs == result.runs
    variant = germane.ifsmir(X, y, runs=2, k=4, stop="permutation")
    assert (variant.fine, variant.settings.stop) == (["d", "b"], "permutation")
    assert "k=4" in variant.settings.criterion
