"""`goal="predict"`."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVC

import germane
from germane.report import page


def table(n=300, p=8, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)), rng.normal(size=n)


def predict(X, y, **arguments):
    return germane.select(X, y, goal="predict", **arguments)


def test_the_path_has_the_errors_that_theory_gives():
    X, noise = table(3000)
    result = predict(X, 2 * X[:, 5] + X[:, 2] + noise, model=LinearRegression())
    assert result.features == [5, 2]
    frame = result.path.to_frame().set_index("size")
    assert frame.error[[0, 1, 2, 8]].tolist() == pytest.approx([1, 2 / 6, 1 / 6, 1 / 6], abs=0.02)
    assert frame.index[frame.chosen].tolist() == [2]
    assert 0 < result.path.selection.standard_error < 0.02
    assert result.settings.alpha is None
    assert "No error rate is claimed" in str(result)
    assert germane.Result.from_json(result.to_json()) == result


def test_selection_within_folds_keeps_wide_noise_from_looking_predictive():
    X, noise = table(60, 1000)
    assert min(each.error for each in predict(X, noise, model="linear").path.sizes) > 0.85


def test_the_model_decides_what_predicts():
    X, noise = table(500, 5)
    y = X[:, 0] + 1.5 * X[:, 1] ** 2 + 0.5 * noise
    assert predict(X, y, model=LinearRegression()).features == [0]
    assert set(predict(X, y, model=KNeighborsRegressor()).features) == {0, 1}
    assert predict(X, y).path.selection.model == "trees"


def test_a_pair_that_matters_only_together_is_found():
    X, noise = table(600, 30)
    assert set(predict(X, X[:, 7] * X[:, 19] + 0.3 * noise > 0).features) == {7, 19}


def test_a_classifier_without_probabilities_takes_two_classes():
    X, noise = table()
    assert predict(X, 3 * X[:, 1] + noise > 0, model=LinearSVC()).features == [1]
    with pytest.raises(ValueError, match="does not hold classes"):
        predict(X, noise, model=LinearSVC())
    with pytest.raises(ValueError, match="cannot take weights"):
        predict(X, noise, model=KNeighborsRegressor(), weights=np.arange(300) + 1)


def test_a_column_that_only_recognises_groups_does_not_predict_new_ones():
    X, noise = table(400, 3)
    labels, rng = np.arange(400) // 20, np.random.default_rng(1)
    badge, offset = np.linalg.qr(np.c_[np.ones(20), rng.normal(size=(20, 2))])[0].T[1:]  # uncorrelated
    X[:, 0] = badge[labels]
    y = 7 * offset[labels] + 2 * X[:, 1] + 0.3 * noise
    assert predict(X, y, rows=labels).features == [1]
    assert set(predict(X, y, rows="independent").features) == {0, 1}


def test_a_series_is_predicted_from_its_past():
    class Watcher(LinearRegression):
        def fit(self, X, y):
            self.latest_ = X[:, 0].max()
            return super().fit(X, y)

        def predict(self, X):
            ahead.append(X[:, 0].min() > self.latest_)
            return super().predict(X)

    ahead, (X, noise) = [], table(200, 3)
    X[:, 0] = np.arange(200)
    predict(X, X[:, 1] + noise, rows="series", keep=[0], model=Watcher())
    assert ahead
    assert all(ahead)


def test_categories_gaps_and_groups_of_columns_predict():
    X, noise = table(1500, 5)
    rng, X = np.random.default_rng(1), pd.DataFrame(X, columns=["gappy", "p", "q", "e", "f"])
    shops, gaps = rng.integers(60, size=1500), rng.random(1500) < 0.3
    y = rng.normal(size=60)[shops] + 2 * gaps + X.p + 0.5 * noise
    X = X.assign(shop=[f"s{k}" for k in shops], gappy=X.gappy.mask(gaps))
    result = predict(X, y, groups={"both": ["p", "q"]}, rows="independent", model="linear")
    assert set(result.features) == {"shop", "gappy", "p", "q"}
    assert result.path.selection.error < 0.15


def test_limits_hold_and_say_so():
    X, noise = table()
    result = predict(X, X[:, :4] @ [4, 3, 2, 2] + noise, keep=[7], max_features=3, model="linear")
    assert result.features == [7, 0, 1]
    assert "max_features" in result.reason


@pytest.mark.parametrize("p", [1, 3])
def test_the_smallest_tables_have_a_path_and_a_picture(p):
    X, noise = table(12, p)
    result = predict(X, X[:, 0] + 0.01 * noise)
    assert result.features == [0]
    assert "How many columns prediction takes" in page(result)
    rare = predict(X, np.arange(12) == 3, model="linear")
    assert rare.path.sizes[0].error == pytest.approx(1)


def test_the_plot_shows_the_path_beside_all_features():
    from matplotlib.figure import Figure

    X, noise = table()
    result = predict(X, X[:, 0] + noise, model="linear")
    curve, everything = germane.plot.sizes(result, Figure().subplots()).lines
    assert curve.get_xydata().tolist() == [[each.size, each.error] for each in result.path.sizes]
    assert everything.get_ydata()[0] == result.path.everything.error


def test_other_processes_give_the_same():
    X, noise = table(100, 3)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert predict(X, X[:, 0] + noise, executor=executor) == predict(X, X[:, 0] + noise)


def test_outliers_in_needless_columns_do_not_ruin_the_choice():
    X, noise = table(150, 14)
    y = X[:, 0] + X[:, 1] + noise
    X[np.arange(12), np.arange(2, 14)] = 1000
    result = predict(X, y, model="linear")
    assert {0, 1} <= set(result.features)
    assert result.path.selection.error < 0.5


def test_many_noisy_measures_of_one_cause_give_neither_none_nor_all():
    X, noise = table(1070, 300)
    cause = np.random.default_rng(1).normal(size=1070)
    X[:, :100] += 0.7 * cause[:, None]
    y = cause + 0.7 * noise
    chosen = predict(X[:70], y[:70]).indices
    assert 8 <= len(chosen) <= 48
    assert np.corrcoef(X[70:, chosen].mean(axis=1), cause[70:])[0, 1] ** 2 > 0.75


def test_many_classes_are_told_apart():
    X, noise = table(900, 10)
    y = np.char.add((X[:, 3] > 0).astype(str), np.digitize(X[:, 6] + 0.1 * noise, [-0.7, 0, 0.7]).astype(str))
    assert set(predict(X, y, model="trees").features) == {3, 6}


def test_a_checkpoint_spares_every_fit(tmp_path, monkeypatch):
    X, noise = table(100, 4)
    first = predict(X, X[:, 0] + noise, checkpoint=tmp_path / "run")
    monkeypatch.delattr("relevance.ridge_regression")
    monkeypatch.delattr("relevance.preconditioned_order")
    assert predict(X, X[:, 0] + noise, checkpoint=tmp_path / "run") == first
