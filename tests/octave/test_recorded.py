"""Every answer recorded from Octave."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from tests.recorded import call, cases, seed

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(some folds lack a class|MCReps is set to 1|criterion of NaN|the search ended only because)"
    ":octstats.OctstatsWarning"
)


def assert_close(actual, expected, rtol=1e-9):
    assert np.shape(actual) == np.shape(expected)
    assert_allclose(actual, expected, rtol=rtol, atol=1e-13)


@pytest.mark.parametrize("case", cases("random"))
def test_random(case):
    seed(case)
    for (name, *args), expected in zip(case["args"], case["expect"]["values"], strict=True):
        actual = call(name, args)
        assert np.shape(actual) == np.shape(expected)
        assert_allclose(actual, expected, rtol=1e-14 if name == "randn" else 0)


def rows_of(mask):
    return (np.flatnonzero(mask) + 1).tolist()


def sets_of(c):
    return [rows_of(octstats.test(c, i + 1)) for i in range(c.NumTestSets)]


@pytest.mark.parametrize("case", cases("cvpartition"))
def test_cvpartition(case):
    seed(case)
    c, expect = call("cvpartition", case["args"]), case["expect"]
    for name in ("NumObservations", "NumTestSets", "Type", "IsCustom", "IsGrouped", "IsStratified"):
        assert getattr(c, name) == expect[name]
    for name in ("TrainSize", "TestSize"):
        assert np.atleast_1d(getattr(c, name)).tolist() == expect[name]
    assert f"\n{c}\n\n" == expect["disp"]
    assert sets_of(c) == expect["test"]
    assert rows_of(octstats.training(c, 1)) == expect["training_1"]
    if "repartition_test" in expect:
        assert sets_of(octstats.repartition(c)) == expect["repartition_test"]
    assert octstats.rand() == expect["next_rand"]


@pytest.mark.parametrize("case", cases("sequentialfs"))
def test_sequentialfs(case, capsys):
    seed(case)
    (tf, history), expect = call("sequentialfs", case["args"], nargout=2), case["expect"]
    assert capsys.readouterr().out == expect["display"]
    assert tf.dtype == history.In.dtype == bool
    assert tf.tolist() == expect["tf"]
    assert history.In.tolist() == expect["In"]
    assert_allclose(history.Crit, expect["Crit"], rtol=1e-9)
    assert octstats.rand() == expect["next_rand"]


@pytest.mark.parametrize("case", cases("crossval"))
def test_crossval(case):
    seed(case)
    assert_close(call("crossval", case["args"]), case["expect"]["value"])
    assert octstats.rand() == case["expect"]["next_rand"]


@pytest.mark.parametrize("case", cases("statset"))
def test_statset(case):
    expected = [(name, None if value == [] else value) for name, value in case["expect"]["value"].items()]
    assert list(call("statset", case["args"]).items()) == expected


@pytest.mark.parametrize("case", cases("models"))
def test_models(case):
    results = call(case["call"], case["args"], nargout=case["nargout"])
    rtol = 1e-6 if case["call"] == "glmfit" else 1e-9
    for actual, expected in zip(
        results if case["nargout"] > 1 else [results], case["expect"]["outputs"], strict=True
    ):
        if isinstance(expected, dict):
            for name, value in expected.items():
                assert_close(actual[name], value, rtol)
        elif np.asarray(expected).dtype.kind == "U":
            assert_array_equal(actual, expected)
        else:
            assert_close(actual, expected, rtol)
