import numpy as np
import pytest

from relevance import AdjustedR2, DeltaTest, MutualInformation, NonlinearR2, entropy, noise_variance, scorer

SCALED = [
    MutualInformation(),
    MutualInformation(variant=2),
    MutualInformation(scale="standard"),
    DeltaTest(),
    DeltaTest("ranks"),
    AdjustedR2(),
    NonlinearR2(),
]
AS_GIVEN = [MutualInformation(scale=None), DeltaTest(None), NonlinearR2(scale=None)]
every_criterion = pytest.mark.parametrize("criterion", SCALED + AS_GIVEN, ids=repr)


@pytest.fixture
def whole_numbers(rng):
    X = rng.integers(0, [8, 60, 3000], (300, 3))
    return X, X @ [300, 40, 1] // 100 + rng.integers(0, 9, 300)


@every_criterion
@pytest.mark.parametrize("rows", [10, 333])
def test_a_constant_column_scores_exactly_zero_and_adds_nothing(rng, criterion, rows):
    X, y = np.column_stack([np.full(rows, 0.1), rng.normal(size=rows)]), rng.normal(size=rows)
    score = scorer(criterion, X, y)
    assert criterion(X[:, 0], y) == 0
    assert score((), [(0,), ()]).tolist() == [0, 0]
    assert score((1,), [(0,)])[0] == pytest.approx(criterion(X[:, 1], y), abs=1e-12)


@every_criterion
def test_nothing_tells_about_a_constant_target(rng, criterion):
    assert criterion(rng.normal(size=(50, 2)), np.full(50, 0.1)) == 0


@every_criterion
def test_types_and_shifts_do_not_matter(criterion, whole_numbers):
    X, y = whole_numbers
    expected = pytest.approx(criterion(X, y), abs=1e-9)
    assert criterion(X.astype(np.float32), y.astype(np.float32)) == expected
    assert criterion(X + 1e9, y + 1e9) == expected
    assert criterion(X.tolist(), y.tolist()) == expected


@pytest.mark.parametrize("criterion", SCALED, ids=repr)
@pytest.mark.parametrize("unit", [2.54, -0.1, 1e296, 1e-300])
def test_units_do_not_matter(criterion, whole_numbers, unit):
    X, y = whole_numbers
    for columns in ([0], [1], [0, 1, 2]):
        assert criterion(X[:, columns] * unit, y * unit) == pytest.approx(
            criterion(X[:, columns], y), abs=1e-9
        )


@pytest.mark.parametrize("criterion", AS_GIVEN, ids=repr)
@pytest.mark.parametrize("unit", [0.1, 1e296, 1e-300])
def test_a_common_unit_does_not_matter_for_columns_as_given(criterion, whole_numbers, unit):
    X, y = whole_numbers
    assert criterion(X * unit, y * unit) == pytest.approx(criterion(X, y), abs=1e-9)


@every_criterion
def test_outliers_near_the_largest_double_give_a_score_or_name_the_column(rng, criterion):
    X, y = rng.normal(size=(200, 20)), rng.normal(size=200)
    X[:2, 1] = 1.7e308, -1.7e308
    if criterion == MutualInformation(scale=None):
        with pytest.raises(ValueError, match="Column 1 of X"):
            criterion(X, y)
    else:
        assert np.isfinite(scorer(criterion, X, y)((0, 1), [(c,) for c in range(2, 20)])).all()


@every_criterion
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_named(rng, criterion, value):
    X = rng.normal(size=(50, 3))
    X[7, 2] = value
    with pytest.raises(ValueError, match="Column 2 of X is not finite: row 7"):
        criterion(X, X[:, 0])


@every_criterion
def test_a_target_equal_to_a_column_scores_high_and_finite(rng, criterion):
    x = rng.normal(size=300)
    assert 0.9 < criterion(x, x) < 6


@every_criterion
def test_the_codes_of_a_category_have_no_order(rng, criterion):
    codes, x = rng.integers(0, 7, 200), rng.normal(size=200)
    y = rng.normal(size=7)[codes] + x
    first, second = (
        scorer(criterion, np.column_stack([spelling, x]), y, categorical=[0])((), [(0,), (0, 1)])
        for spelling in (codes, 10.5 * rng.permutation(7)[codes])
    )
    assert first == pytest.approx(second, abs=1e-9)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: MutualInformation(k=0), ValueError, "k must be a whole number of at least 1"),
        (lambda: MutualInformation(k=2.5), ValueError, "k must be a whole number"),
        (lambda: MutualInformation(k="6"), TypeError, "k must be a whole number"),
        (lambda: MutualInformation(variant=3), ValueError, "variant must be 1 or 2"),
        (lambda: DeltaTest(scale="unit"), ValueError, "scale must be"),
        (lambda: NonlinearR2(ks=[]), ValueError, "at least one"),
        (lambda: NonlinearR2(ks=5)(range(5), range(5)), ValueError, "at least 6 rows"),
        (lambda: MutualInformation()(range(6), range(6)), ValueError, "at least 7 rows"),
        (lambda: entropy(range(6)), ValueError, "at least 7 rows"),
        (lambda: AdjustedR2()(range(6), range(5)), ValueError, "6 rows but y has 5"),
        (lambda: DeltaTest()(np.ones((4, 2, 2)), range(4)), ValueError, "one or two dimensions"),
        (lambda: DeltaTest()(["a", "b"], [1, 2]), TypeError, "real numbers"),
        (lambda: DeltaTest()([1j, 2j], [1, 2]), TypeError, "real numbers"),
        (lambda: DeltaTest()([1], [1]), ValueError, "at least 2 rows"),
        (lambda: noise_variance([1, 2], [0, 1e300]), ValueError, "would overflow"),
    ],
)
def test_bad_input_gets_one_sentence(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_whole_numbers_may_come_as_doubles():
    assert MutualInformation(k=6.0, variant=1.0) == MutualInformation()
    assert NonlinearR2(ks=np.array([40.0, 20.0])) == NonlinearR2(ks=(20, 40))
