"""germane inside scikit-learn."""

import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import germane
import relevance

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(240, 5)), columns=list("abcde"))
y = 2 * X.d + X.b**2 + 0.2 * RNG.normal(size=240)


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore::sklearn.exceptions.SkipTestWarning")
def test_the_checks_of_scikit_learn():
    results = check_estimator(germane.Selector())
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_takes_the_arguments_of_select():
    defaults = {name: p.default for name, p in list(inspect.signature(germane.select).parameters.items())[2:]}
    assert germane.Selector().get_params() == defaults | {"progress": False}


def test_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(germane.Selector(), KNeighborsRegressor())
    search = GridSearchCV(pipeline, {"selector__max_features": [1, 2]}, cv=3, error_score="raise").fit(X, y)
    assert search.best_estimator_[0].get_feature_names_out().tolist() == ["b", "d"]


def test_group_labels_follow_the_folds():
    wells = np.arange(240) // 6
    pipeline = make_pipeline(germane.Selector(), KNeighborsRegressor())
    options = {"params": {"selector__rows": wells}, "return_estimator": True, "error_score": "raise"}
    fits = cross_validate(pipeline, X, y, groups=wells, cv=GroupKFold(2), **options)["estimator"]
    assert [fit[0].result_.settings.rows for fit in fits] == ["labels", "labels"]


def test_gaps_and_types_pass_through():
    kind = pd.Categorical(np.where(X.b > 0, "up", "down"))
    mixed = X.assign(
        b=kind, d=X.d.mask(X.index % 10 == 0), day=pd.Timestamp("2024"), n=pd.array([1, None, 2] * 80)
    )
    target = X.d + 2 * (X.b > 0)
    selector = germane.Selector().fit(mixed, target)
    np.testing.assert_array_equal(selector.transform(mixed)[:, 1].astype(float), mixed.d)
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(mixed), mixed[["b", "d"]])


def test_dates_beside_numbers():
    dated = X.assign(day=pd.Timestamp("2024") + pd.to_timedelta(RNG.permutation(240), "D"))
    np.testing.assert_array_equal(germane.Selector().fit_transform(dated, y), X[["b", "d"]])


def test_polars_in_and_out():
    frame = pl.from_pandas(X)
    assert germane.Selector().set_output(transform="polars").fit_transform(frame, y).equals(frame["b", "d"])


def test_an_executor_is_shared_by_clones_and_left_out_of_pickles():
    with ThreadPoolExecutor(1) as executor:
        selector = clone(germane.Selector(executor=executor, criterion=None).set_output(transform="pandas"))
        assert selector.fit(X, y).executor is executor
    loaded = pickle.loads(pickle.dumps(selector))
    assert (loaded.result_, loaded.executor) == (selector.result_, None)
    assert list(loaded.transform(X)) == ["b", "d"]


def squared_correlation(X, y):
    return np.corrcoef(X[:, 0], y)[0, 1] ** 2


@pytest.mark.parametrize(
    "criterion",
    [
        relevance.MutualInformation(),
        relevance.DeltaTest(),
        relevance.AdjustedR2(),
        relevance.NonlinearR2(),
        squared_correlation,
    ],
)
def test_any_criterion_serves_select_k_best(criterion):
    best = pickle.loads(pickle.dumps(SelectKBest(germane.score_func(criterion), k=1))).fit(X, y)
    assert best.get_feature_names_out().tolist() == ["d"]
    assert best.scores_ == pytest.approx([criterion(X[[name]].to_numpy(), y.to_numpy()) for name in X])
