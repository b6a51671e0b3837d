import json

import numpy as np
import pandas as pd
import pytest
from attrs import evolve

import germane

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
        return [evolve(fit, rmse=0) for fit in result.subsets[0].fits]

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
