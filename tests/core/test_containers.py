"""Data as people hold it gives the clean array's result, or a message that names the cause."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import octstats as oc
from octstats import criteria, selection
from tests.recorded import sse

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")

RANDOM = np.random.default_rng(1)
X = RANDOM.integers(120, size=(30, 3)).astype(float)
Y = (X[:, 0] // 2 + RANDOM.integers(60, size=30)).astype(float)
CLASSES = (Y // 40).astype(int)
SHUFFLED = RANDOM.permutation(30)


def pandas():
    return pytest.importorskip("pandas")


def in_pandas(values, **options):
    return (pandas().DataFrame if values.ndim == 2 else pandas().Series)(values, index=SHUFFLED, **options)


def read_only(values):
    return np.broadcast_to(values, values.shape)


HOLDERS = {
    "list": np.ndarray.tolist,
    "int8": lambda values: values.astype(np.int8),
    "uint8": lambda values: values.astype(np.uint8),
    "float32": lambda values: values.astype(np.float32),
    "big-endian": lambda values: values.astype(">f8"),
    "object": lambda values: values.astype(object),
    "fortran": np.asfortranarray,
    "view": lambda values: np.repeat(values[::-1], 2, axis=0)[::-2],
    "read-only": read_only,
    "column": lambda values: values.reshape(30, -1),
    "row": lambda values: values[None] if values.ndim == 1 else values,
    "matrix": lambda values: np.matrix(values.reshape(30, -1)),
    "masked": np.ma.array,
    "sparse": lambda values: sparse.csc_matrix(values.reshape(30, -1)),
    "sparse array": lambda values: sparse.coo_array(values) if values.ndim == 2 else values,
    "pandas": in_pandas,
    "nullable": lambda values: in_pandas(values).astype("Int64"),
    "categorical": lambda values: in_pandas(values).astype("category"),
}


def dense_sse(*parts):
    X, y, Xtest, ytest = (
        np.asarray(part.toarray() if sparse.issparse(part) else part, float) for part in parts
    )
    return sse(X, y.ravel(), Xtest, ytest.ravel())


def search(fun, X, y):
    return oc.sequentialfs(fun, X, y, cv=4, nfeatures=2, nargout=2)[1].Scores


CALLS = {
    "own function": lambda X, y, g: search(dense_sse, X, y),
    "least_squares": lambda X, y, g: search(criteria.least_squares(), X, y),
    "discriminant": lambda X, y, g: search(criteria.discriminant(), X, g),
    "knn": lambda X, y, g: search(criteria.knn(), X, g),
    "deviance": lambda X, y, g: search(criteria.deviance("poisson"), X, y),
    "plain call": lambda X, y, g: criteria.ridge(1)(X, y, X, y),
    "mse": lambda X, y, g: oc.crossval(
        "mse", X, y, predfun=lambda X, y, Z: np.ones(Z.shape[0], "u1"), stratify=g, kfold=4
    ),
    "mcr": lambda X, y, g: oc.crossval("mcr", X, g, predfun=oc_classify, kfold=4),
    "cvpartition": lambda X, y, g: oc.cvpartition(g, "HoldOut", 0.3).test(),
    "groups": lambda X, y, g: oc.cvpartition(30, "KFold", 3, "GroupingVariables", X).test(),
    "custom": lambda X, y, g: oc.cvpartition("CustomPartition", g).test(),
    "regress": lambda X, y, g: oc.regress(y, X, nargout=4)[3],
    "ridge": lambda X, y, g: oc.ridge(y, X, 1),
    "glmfit": lambda X, y, g: oc.glmfit(X, y, "poisson", offset=g),
    "glmval": lambda X, y, g: oc.glmval([1, 2, 3, 4], X, "identity", offset=y),
    "classify": lambda X, y, g: oc.classify(X, X, g, nargout=3)[2],
    "confusionmat": lambda X, y, g: oc.confusionmat(g, CLASSES[::-1]),
    "grp2idx": lambda X, y, g: oc.grp2idx(g),
    "zscore": lambda X, y, g: oc.zscore(X),
    "mldivide": lambda X, y, g: oc.mldivide(X, y),
    "gridErrors": lambda X, y, g: selection.gridErrors([1, 9], X, y, 4),
    "alignScore": lambda X, y, g: selection.alignScore(X, y),
    "stratified": lambda X, y, g: selection.stratified(X, g, 3),
}
MAKE_FACTORS = {"least_squares", "discriminant", "knn", "deviance", "plain call"}


def oc_classify(X, y, Xtest):
    return oc.classify(Xtest, X, y)


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("call", CALLS)
def test_same_result(call, holder):
    expected = CALLS[call](X, Y, CLASSES)
    oc.rng(0)
    held = [HOLDERS[holder](values) for values in (X, Y, CLASSES)]
    if holder == "categorical" and call in MAKE_FACTORS:
        held[0] = in_pandas(X)
    try:
        actual = CALLS[call](*held)
    except ValueError as error:
        if holder != "row" or ".ravel()" not in str(error):
            raise
    else:
        assert_allclose(np.ravel(actual), np.ravel(expected), rtol=1e-10)


def test_bool_predictors():
    assert_allclose(
        search(criteria.least_squares(), X > 60, Y > 60),
        (oc.rng(0), search(sse, (X > 60) * 1.0, (Y > 60) * 1.0))[1],
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: ["é", None, "z", "é", "z"],
        lambda: ["é", np.nan, "z", "é", "z"],
        lambda: np.array(["é", "", "z", "é", "z"]),
        lambda: np.ma.masked_equal([2, 9, 1, 2, 1], 9),
        lambda: np.array(["2021", "NaT", "2020", "2021", "2020"], "M8[Y]"),
        lambda: pandas().Series(["é", None, "z", "é", "z"], dtype="string"),
        lambda: pandas().Series([True, None, False, True, False], dtype="boolean"),
        lambda: pandas().array([2, None, 1, 2, 1], dtype="Int64"),
        lambda: pandas().Series(pandas().Categorical(["é", None, "z", "é", "z"], ["z", "unused", "é"])),
        lambda: pandas().Categorical(["é", None, "z", "é", "z"]),
    ],
)
def test_missing_labels(make):
    expected = oc.cvpartition([2, np.nan, 1, 2, 1], "KFold", 2, rng=1)
    assert_array_equal(oc.cvpartition(make(), "KFold", 2, rng=1).training("all"), expected.training("all"))


def test_nullable_numbers_with_a_gap():
    frame = in_pandas(X).astype("Float64")
    frame.iloc[4, 1] = None
    assert_allclose(oc.regress(Y, frame), oc.regress(np.delete(Y, 4), np.delete(X, 4, 0)))
    with pytest.raises(ValueError, match="NaN in row 5, column 2"):
        search(criteria.least_squares(), frame, Y)


@pytest.mark.parametrize("holder", ["sparse", "sparse array", "pandas"])
@pytest.mark.parametrize("cv", [3, "resubstitution"])
def test_the_function_gets_its_own_copy_in_the_same_container(holder, cv):
    data = HOLDERS[holder](X.copy())
    totals = []

    def overwrite(train, test):
        assert type(train) is type(test) is type(data)
        totals.append(np.sum(train.sum()) + np.sum(test.sum()))
        for part in (train, test):
            (part.data if sparse.issparse(part) else part.iloc)[:] = 0
        return 0

    for _ in range(2):
        oc.sequentialfs(overwrite, data, cv=cv, direction="backward")
        oc.crossval(overwrite, data, partition=oc.cvpartition(30, "Resubstitution"))
    assert min(totals) > 0
    assert np.sum(data.sum()) == X.sum()


def test_frames_by_name(hald):
    frame = pandas().DataFrame(hald[0], columns=list("abcd"), index=np.arange(13)[::-1])
    frame["c"] = "text, which may be kept out"
    heat = pandas().Series(hald[1], index=[0] * 13)
    _, history = oc.sequentialfs(
        criteria.least_squares(), frame, heat, cv=13, keep_in="d", keep_out=frame.columns[[2]], nargout=2
    )
    table = history.to_frame()
    assert (table.index.tolist(), table.Action.tolist(), table.Name.tolist()[1:]) == (
        [1, 2, 3],
        ["start", "added", "added"],
        ["a", "b"],
    )
    assert_allclose(table.Crit, [91.8629, 9.32495, 6.56547], rtol=1e-5)
    assert pandas().DataFrame(oc.summary(oc.cvpartition(heat > 95, "KFold", 2))).shape == (10, 5)
    with pytest.raises(TypeError, match=r"frame\[c.test\(1\)\]"):
        frame[oc.cvpartition(13).test]


@pytest.mark.parametrize("common", [3, 50, 3000])
def test_text_labels_both_common_and_rare(common, random):
    labels = random.integers(common, size=3000).astype(str)
    labels[[1, 2, 4, 5]] = ["", "a", "!", "a"]
    numbers, names = oc.grp2idx(labels, nargout=2)
    assert names.tolist() == [label for label in dict.fromkeys(labels) if label]
    assert np.flatnonzero(np.isnan(numbers)).tolist() == [1]
    assert_array_equal(names[np.delete(numbers, 1).astype(int) - 1], np.delete(labels, 1))


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_sparse_matrix_that_memory_cannot_hold():
    code = """
import resource, numpy, scipy.sparse, octstats
resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
for shape in ((2**15, 2**15), (2**19, 2**10)):
    X, y = scipy.sparse.coo_array(shape), numpy.arange(shape[0])
    search = lambda X: octstats.sequentialfs(octstats.criteria.least_squares(), X, y)
    for call in (octstats.zscore, search):
        try:
            call(X)
        except ValueError as error:
            print(error)
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert [line.partition(":")[0] for line in printed.splitlines()] == ["zscore", "sequentialfs"] * 2
    assert printed.count("not enough memory to work on a dense copy") == 4
