import json

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.duration.hazard_regression import PHReg

import germane
from germane.models.metrics import concordance
from germane.report import page

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(300, 3)) * [1, 1000, 1], columns=list("abc"))
y = (50 + 2 * X.a + 0.003 * X.b + 2 * np.abs(X.c) + 0.1 * rng.normal(size=300)).rename("out")


@pytest.fixture(scope="module")
def result():
    return germane.validate(X, y, {"two": ["b", "a"], "none": []}, rows="series")


def test_linear_models_match_least_squares_on_the_same_split(result):
    design = np.column_stack([np.ones(300), X.a, X.b])
    errors = design[240:] @ np.linalg.lstsq(design[:180], y[:180])[0] - y[240:]
    descent, normal, _ = result.subsets[0].fits
    assert result.sizes == (180, 60, 60)
    assert normal.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert descent.rmse == pytest.approx(normal.rmse, rel=1e-3)
    assert (np.diff(descent.cost) <= 1e-12).all()


def test_only_the_network_follows_a_curve(result):
    _, normal, network = result.subsets[-1].fits
    assert network.rmse < 0.4 * normal.rmse


def test_no_columns_predict_the_training_mean(result):
    assert result.baseline == pytest.approx(np.sqrt(np.mean((y[240:] - y[:180].mean()) ** 2)))
    assert [fit.rmse for fit in result.subsets[1].fits] == pytest.approx([result.baseline] * 3)


def test_a_validation_prints_and_loads_back(result):
    assert "all columns" in str(result)
    assert result.to_frame().shape == (9, 5)
    assert json.loads(result.to_json())["features"] == ["b", "a"]
    assert type(result).from_json(result.to_json()) == result


def test_nothing_but_the_test_error_depends_on_the_test_rows():
    table = X.assign(kind=np.array(list("uvw"))[np.arange(300) % 3])
    table.loc[::4, ["a", "kind"]] = np.nan
    changed, target = table.copy(), y.copy()
    changed.loc[240:, ["a", "b"]] += 1e4
    changed.loc[240:, "kind"] = "unseen"
    target[240:] *= 7

    def learnt(table, target):
        result = germane.validate(table, target, {}, rows="series")
        return [evolve(fit, rmse=0, score=0) for fit in result.subsets[0].fits]

    assert learnt(table, y) == learnt(changed, target)


def test_a_function_sees_only_training_rows_and_whole_groups():
    seen, labels = [], np.arange(300) % 10

    def choose(X, y):
        seen.append((X, y))
        return germane.select(X, y, criterion="r2", stop="size", max_features=1)

    result = germane.validate(X, y, {"best": choose}, rows=labels)
    ((rows, target),) = seen
    assert result.features == ["b"]
    assert len(rows) == 180 and rows.index.equals(target.index)
    assert len(set(labels[rows.index])) == 6


def test_a_copy_stands_for_its_twin_and_a_constant_is_noted():
    result = germane.validate(X[["a"]].assign(copy=X.a, flat=1), y, {"mine": ["copy", "flat"]})
    assert result.subsets[0].fits == result.subsets[1].fits
    assert "without 'flat'" in result.notes[-1]


def test_wrong_subsets_are_refused():
    with pytest.raises(TypeError, match="must map a name"):
        germane.validate(X, y, ["a"])
    with pytest.raises(ValueError, match="no column 'aa'"):
        germane.validate(X, y, {"mine": ["aa"]})
    with pytest.raises(ValueError, match="is taken"):
        germane.validate(X, y, {"all columns": ["a"]})


W = rng.uniform(0.2, 3, 300)
TRAIN, TEST = slice(180), slice(240, None)


def test_weights_count_in_the_fit_and_in_the_error():
    predicted = LinearRegression().fit(X[TRAIN], y[TRAIN], W[TRAIN]).predict(X[TEST])
    expected = np.sqrt(np.average((predicted - y[TEST]) ** 2, weights=W[TEST]))
    descent, normal, _ = germane.validate(X, y, {}, weights=W, rows="series").subsets[0].fits
    own = germane.validate(
        X, y, {}, weights=W, rows="series", model=make_pipeline(StandardScaler(), LinearRegression())
    )
    assert [normal.rmse, own.subsets[0].fits[0].rmse] == pytest.approx([expected] * 2)
    assert descent.rmse == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("classes", "metric"), [(2, "AUC"), (3, "log loss")])
def test_classes_are_scored_as_scikit_learn_scores_them(classes, metric):
    labels = np.array(list("uvw"))[pd.qcut(y, classes, labels=False)]
    chances = (
        make_pipeline(StandardScaler(), LogisticRegression())
        .fit(X[TRAIN], labels[TRAIN])
        .predict_proba(X[TEST])
    )
    expected = roc_auc_score(labels[TEST], chances[:, 1]) if classes == 2 else log_loss(labels[TEST], chances)
    result = germane.validate(X, labels, {"none": []}, rows="series")
    assert (result.metric, result.to_frame().score[2]) == (metric, pytest.approx(expected, rel=1e-3))
    assert result.subsets[0].best.score == pytest.approx(result.baseline)
    assert type(result).from_json(result.to_json()) == result
    assert metric in page(result)


def test_a_classifier_makes_whole_numbers_classes_and_each_part_gets_a_rare_class():
    codes = np.where(y.rank() > 294, 5, np.arange(300) % 2)
    assert germane.validate(X, codes, {}, model=LogisticRegression(), rows="independent").metric == "log loss"
    for seed in range(10):
        assert (
            germane.validate(
                X, codes == 5, {}, model=LogisticRegression(), rows="independent", seed=seed
            ).baseline
            == 0.5
        )


def pairwise_concordance(risk, time, event, weights):
    later = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    pairs = np.outer(event * weights, weights) * later
    return np.sum(pairs * (1 + np.sign(risk[:, None] - risk)) / 2) / pairs.sum()


def test_concordance_counts_every_pair_with_ties_and_weights():
    risk, time, event = np.random.default_rng(1).integers(0, [[9], [30], [2]], (3, 300))
    assert concordance(risk, time, event, W) == pytest.approx(pairwise_concordance(risk, time, event == 1, W))


def test_survival_is_scored_as_a_cox_fit_and_a_selection_gets_the_events():
    failure, end = np.random.default_rng(2).exponential([np.exp(-X.a - X.c), np.full(300, 2)])
    time, event = np.minimum(failure, end), failure < end
    risk = X[TEST].to_numpy() @ PHReg(time[TRAIN], X[TRAIN], event[TRAIN]).fit().params
    result = germane.validate(X, time, {"selected": germane.select}, event=event, rows="series")
    cox, trees = result.subsets[-1].fits
    assert cox.score == pytest.approx(
        pairwise_concordance(risk, time[TEST], event[TEST], np.ones(60)), abs=0.005
    )
    assert (result.metric, result.baseline, set(result.features)) == ("concordance", 0.5, {"a", "c"})
    assert 0.65 < trees.score <= result.subsets[-1].best.score + 0.1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"model": LinearRegression}, TypeError, "must be an estimator"),
        ({"model": LogisticRegression()}, ValueError, "does not hold classes"),
        ({"model": KNeighborsRegressor(), "weights": W}, ValueError, "cannot take weights"),
    ],
)
def test_a_model_that_does_not_fit_the_task_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        germane.validate(X, y, {}, **options)
