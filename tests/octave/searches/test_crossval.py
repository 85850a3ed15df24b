import numpy as np
import pytest
from numpy.testing import assert_allclose

from octstats import OctstatsWarning, classify, crossval, cvpartition, rand, rng, templateDiscriminant
from tests.recorded import predict_linear

GIVEN = [1, 1, 1, 2, 2, 3]


def test_results_of_changing_size_name_the_folds():
    with pytest.raises(ValueError, match=r"^crossval: .*fold 1 gave shape \(3,\) and fold 2 gave \(2,\)"):
        crossval(lambda train, test: test, np.arange(6), "Given", GIVEN)


def test_a_matrix_is_flattened_by_column():
    result = crossval(lambda train, test: [[1, 2], [3, len(test)]], np.arange(6), "Given", GIVEN)
    assert result.tolist() == [[1, 3, 2, 3], [1, 3, 2, 2], [1, 3, 2, 1]]


def test_a_reused_buffer_is_copied():
    buffer = np.zeros(2)
    assert crossval(lambda train, test: buffer.fill(len(test)) or buffer, np.arange(6), given=GIVEN)[
        :, 0
    ].tolist() == [3, 2, 1]


@pytest.mark.parametrize("y_shape", [(6,), (6, 1)])
@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_mse_averages_the_folds_whatever_the_shapes(y_shape, shape):
    y = np.array([1, 1, 1, 2, 2, 3]).reshape(y_shape)
    error = crossval(
        "mse", y, y, y, predfun=lambda A, B, y, C, D: np.zeros(len(C)).reshape(shape), given=GIVEN
    )
    assert error == pytest.approx((1 + 4 + 9) / 3)


def test_each_repetition_is_drawn_after_the_one_before_has_run():
    drawn = crossval(lambda train, test: rand(), np.arange(4), "KFold", 2, "MCReps", 2)
    rng(0)
    assert_allclose(drawn, rand(1, 12).reshape(2, 6)[:, 4:], rtol=0)


def test_fewer_than_ten_rows_by_default():
    assert crossval(lambda train, test: len(test), np.arange(4)).tolist() == [1] * 4


def test_warnings():
    with pytest.warns(OctstatsWarning, match="^crossval: MCReps is set to 1"):
        assert crossval(lambda train, test: 1, np.arange(6), "Leaveout", 1, "MCReps", 3).shape == (6,)
    with pytest.warns(OctstatsWarning, match="^crossval: some folds lack a class"):
        crossval(lambda train, test: 1, np.arange(6), "Stratify", GIVEN, "KFold", 2)


def test_exceptions_pass_through_with_a_note(hald):
    with pytest.raises(ZeroDivisionError) as caught:
        crossval(
            "mse",
            *hald,
            predfun=lambda X, y, Xtest: 1 / (len(Xtest) - 6) * predict_linear(X, y, Xtest),
            kfold=2,
        )
    assert caught.value.__notes__ == ["in Predfun, on fold 2"]


def test_rows_with_a_missing_label_are_not_judged():
    y = np.array(["a", "a", None, "b", "b"], dtype=object)
    assert (
        crossval("mcr", y, y, predfun=lambda X, y, Xtest: ["a", "new"], partition=cvpartition(y, "KFold", 2))
        == 0.5
    )


def test_a_template_counts_its_models_errors(iris):
    c = cvpartition(iris[1], "KFold", 4)
    expected = [(classify(iris[0][b], iris[0][a], iris[1][a]) != iris[1][b]).sum() for a, b in c.split()]
    assert crossval(templateDiscriminant("Prior", "uniform"), *iris, partition=c).tolist() == expected
