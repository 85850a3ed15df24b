"""fitcsvm and fitcecoc."""

import pickle
import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist

import octstats as o
from octstats._models.svm import kernels
from tests.refusals import assert_refused

IRIS = o.load("fisheriris")
X, SPECIES = IRIS.meas, IRIS.species
TWO = X[50:], SPECIES[50:]
KERNELS = {
    "linear": ({}, {"kernel": "linear"}),
    "rbf": ({}, {"kernel": "rbf", "gamma": 1}),
    "gaussian": ({}, {"kernel": "rbf", "gamma": 1}),
    "polynomial": ({"PolynomialOrder": 2}, {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
}


def scores(model, rows=X):
    return model.predict(rows, nargout=2)[1]


def test_published_figures():
    model = o.fitcsvm(X[50:, 2:], SPECIES[50:])
    assert round(model.Bias, 4) == -14.4149
    assert model.IsSupportVector.sum() == len(model.Alpha) == len(model.SupportVectors) == 24
    assert round(o.resubEdge(o.fitcecoc(X, SPECIES, Learners=o.templateSVM(Standardize=True))), 4) == 0.7440


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernels_weights_priors_and_costs_against_libsvm(kernel):
    svm = pytest.importorskip("sklearn.svm")
    ours, theirs = KERNELS[kernel]
    weights, second = np.random.default_rng(0).uniform(0.5, 2, 100), np.arange(100) >= 50
    model = o.fitcsvm(
        *TWO,
        **ours,
        KernelFunction=kernel,
        KernelScale=2,
        BoxConstraint=3,
        Standardize=True,
        Weights=weights,
        Prior=[0.3, 0.7],
        Cost=[[0, 4], [1, 0]],
    )
    W = weights * np.where(second, 0.7 / weights[50:].sum(), 0.3 / weights[:50].sum())
    mean, deviation = W @ TWO[0], np.sqrt(np.diag(np.cov(TWO[0].T, aweights=W)))
    bounds = 3 * 100 * W * np.where(second, 1, 4) / (0.3 * 4 + 0.7)
    peer = svm.SVC(**theirs, tol=1e-8).fit((TWO[0] - mean) / deviation / 2, second, bounds)
    f = peer.decision_function((TWO[0] - mean) / deviation / 2)
    assert_allclose(
        scores(model, TWO[0]), np.column_stack([-f, f]), atol=1e-4 if kernel == "linear" else 1e-2
    )
    assert_allclose([model.Mu, model.Sigma], [mean, deviation])
    assert_allclose(model.BoxConstraints, bounds)
    assert_array_equal(np.flatnonzero(model.IsSupportVector), np.sort(peer.support_))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_properties_rebuild_the_scores(kernel):
    if kernel != "linear":
        pytest.importorskip("sklearn")
    model = o.fitcsvm(*TWO, KernelFunction=kernel, KernelScale="auto", Standardize=True)
    scale = model.KernelParameters.Scale
    distances = pdist(o.zscore(TWO[0]))
    assert_allclose(scale, np.median(distances[distances > 0]))
    rows, vectors = (X - model.Mu) / model.Sigma / scale, model.SupportVectors / scale
    products = rows @ vectors.T if kernel == "linear" else np.exp(-cdist(rows, vectors, "sqeuclidean"))
    f = scores(model)[:, 1]
    assert_allclose(products @ (model.Alpha * model.SupportVectorLabels) + model.Bias, f, atol=1e-6)
    if kernel == "linear":
        assert_allclose(rows @ model.Beta + model.Bias, f)
    else:
        assert model.Beta.size == 0


def test_a_model_still_pickles_by_lasting_names_once_it_has_been_read():
    model = o.fitcecoc(X, SPECIES)
    alpha, stored = model.BinaryLearners[0].Alpha, pickle.dumps(model)
    assert b"octstats._" not in stored
    assert_array_equal(pickle.loads(stored).BinaryLearners[0].Alpha, alpha)


def test_a_hard_margin_lies_midway():
    model = o.fitcsvm(X[:100, 2], SPECIES[:100], "BoxConstraint", np.inf)
    # Setosa's longest petal is 1.9, and versicolor's shortest 3.
    assert_allclose([model.Beta[0], -model.Bias / model.Beta[0]], [2 / 1.1, 2.45])
    assert sorted(model.SupportVectors[:, 0]) == [1.9, 3]


def test_a_hard_margin_with_a_kernel():
    pytest.importorskip("sklearn")
    hard = {"KernelFunction": "rbf", "BoxConstraint": np.inf}
    assert o.resubMargin(o.fitcsvm(*TWO, **hard)).min() == pytest.approx(2, abs=0.01)
    assert_refused(lambda: o.fitcsvm([0, 0, 1], [1, 2, 2], **hard), ValueError, "fitcsvm", "no hard margin")


def test_a_useless_column_gives_exact_ties_and_a_faint_one_does_not():
    x = np.array([-1.3, 1.3, -0.4, 0.4, -0.7, 0.7]) + 5
    assert not scores(o.fitcsvm(x[:4], [1, 1, 2, 2]), x).any()
    assert (scores(o.fitcsvm(x, [1, 1, 2, 2, 1, 1]), x) == [1, -1]).all()
    assert o.fitcsvm(X[:100] * 1e-6, SPECIES[:100]).resubLoss() < 0.1


def test_a_row_on_the_boundary_goes_to_the_first_class():
    for middle in np.arange(11, 60) / 10:
        x = middle + np.array([-0.9, -0.3, -0.3, 0.3, 0.7])
        model = o.fitcsvm(x, [1, 1, 1, 2, 2], BoxConstraint=100)
        assert model.predict([[middle], [middle + 1e-6]]).tolist() == [1, 2]


@pytest.mark.parametrize("shape", [(40, 3), (30, 40), (12, 15)])
@pytest.mark.parametrize("size", [1e9, 1e15, 1e30])
def test_a_vast_outlier_gives_the_right_machine_or_an_error(shape, size):
    """Once an outlier is large, it only fixes the sign of its column's beta, so its size does not matter."""
    refusals = []
    for seed in range(25):
        random = np.random.default_rng(seed)
        rows = random.normal(size=shape)
        y, far = rows[:, 0] + random.normal(size=len(rows)) > 0.5, np.zeros(shape)
        far[seed % 5, seed % 2], others = random.choice([-1, 1]), np.arange(len(rows)) != seed % 5
        try:
            model = o.fitcsvm(rows + size * far, y)
        except ValueError as error:
            refusals.append(str(error))
            continue
        assert model.margin(rows + size * far, y)[~others] > 1.999
        assert_allclose(model.Beta, o.fitcsvm(rows + 1e6 * far, y).Beta, atol=1e-3)
    assert len(refusals) <= (0 if size < 1e15 else 3)
    assert all("vast outlier" in message for message in refusals)


def test_more_columns_than_rows():
    wide = np.random.default_rng(0).normal(size=(12, 5000))
    model, signs = o.fitcsvm(wide, np.arange(12) % 2), np.arange(12) % 2 * 2 - 1
    # All rows are on the margin, so the machine is the shortest beta that puts them there.
    assert_allclose(model.Beta, np.linalg.pinv(wide - wide.mean(axis=0), 1e-10) @ signs, atol=1e-10)


@pytest.mark.parametrize("kernel", ["rbf", "polynomial"])
def test_no_kernel_matrix_is_built_past_the_limit(kernel, monkeypatch):
    pytest.importorskip("sklearn")
    rows = np.random.default_rng(0).normal(size=(1000, 2)) + 0.5
    fit = lambda: o.fitcsvm(rows, rows[:, 0] > rows[:, 1] ** 2, KernelFunction=kernel)  # noqa: E731
    expected = scores(fit(), rows)
    monkeypatch.setattr(kernels, "MATRIX_BYTES", 8 * 1000**2 - 1)
    tracemalloc.start()
    model, peak = fit(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6
    assert_allclose(scores(model, rows), expected, atol=0.02, rtol=0.01)


def test_a_gaussian_kernel_keeps_its_digits_beside_an_outlier():
    pytest.importorskip("sklearn")
    near, far = (np.vstack([TWO[0], [[size] * 4]]) for size in (100, 1e10))
    found = [scores(o.fitcsvm(rows, [*TWO[1], "virginica"], KernelFunction="rbf")) for rows in (near, far)]
    assert_allclose(*found, atol=1e-3)


def test_libsvm_troubles_are_named_and_numpy_is_left_alone(monkeypatch):
    pytest.importorskip("sklearn")
    huge = TWO[0] * 1e9, TWO[1], "KernelFunction", "polynomial"
    assert_refused(lambda: o.fitcsvm(*huge), ValueError, "fitcsvm", "overflows")
    monkeypatch.setattr(kernels, "_LEAST_ITERATION_LIMIT", 1)
    before = pickle.dumps(np.random.get_state())
    with pytest.warns(o.OctstatsWarning, match="without converging") as caught:
        o.fitcsvm(TWO[0] * 10, np.arange(100) % 2, "KernelFunction", "polynomial")
    assert len(caught) == 1
    assert pickle.dumps(np.random.get_state()) == before


def test_a_factor_is_a_column_for_each_level():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame(
        {"length": X[:, 0], "width": np.array(["a", "b", "c"])[X[:, 3].astype(int)], "y": SPECIES}
    )
    dummies = np.column_stack([X[:, 0], np.eye(3)[X[:, 3].astype(int)]])
    model = o.fitcecoc(table, "y")
    assert_allclose(scores(model, table), scores(o.fitcecoc(dummies, SPECIES), dummies))
    assert model.BinaryLearners[2].SupportVectors.shape[1] == 4
    assert_refused(lambda: model.predict(table.assign(width="z")), ValueError, "predict", "'z'")
    assert_refused(lambda: model.predict(table[["width"]]), ValueError, "predict", "'length'")


FITS = {
    "svm": o.fitcsvm,
    "discriminant": o.fitcdiscr,
    "knn": o.fitcknn,
    "naivebayes": o.fitcnb,
    "tree": o.fitctree,
}


@pytest.mark.parametrize("coding", ["onevsone", "onevsall"])
@pytest.mark.parametrize("name", FITS)
def test_codes_are_decoded_from_learners_fitted_alone(name, coding):
    rows, y = X[20:], np.repeat([0, 1, 2, 3], [30, 50, 20, 30])
    own = np.eye(4, dtype=int)
    matrix = 2 * own - 1 if coding == "onevsall" else np.array([a - b for a, b in combinations(own, 2)]).T
    model = o.fitcecoc(rows, y, Learners=name, Coding=coding)
    alone = [FITS[name](rows[code[y] != 0], code[y][code[y] != 0]) for code in matrix.T]
    s = np.column_stack([scores(learner)[:, 1] for learner in alone])
    losses = (
        np.maximum(0, 1 - matrix * s[:, None]) if name == "svm" else (1 - matrix * (2 * s[:, None] - 1)) ** 2
    )
    _, found, binary = model.predict(X, nargout=3)
    assert_array_equal(model.CodingMatrix, matrix)
    assert_allclose(found, -(losses / 2 * abs(matrix)).sum(axis=2) / abs(matrix).sum(axis=1), atol=1e-6)
    assert_allclose(binary, s, atol=1e-6)
    for part, learner in zip(model.BinaryLearners, alone, strict=True):
        assert_array_equal(part.Y, learner.Y)
        assert_allclose(part.resubMargin(), learner.resubMargin(), atol=1e-6)


def test_codes_hand_priors_and_costs_to_their_learners():
    prior, cost = np.array([0.2, 0.3, 0.5]), np.array([[0, 1, 2], [3, 0, 4], [5, 6, 0]])
    pair = o.fitcecoc(X, SPECIES, Prior=prior, Cost=cost).BinaryLearners[2]
    assert_allclose(pair.Beta, -o.fitcsvm(*TWO, Prior=prior[1:], Cost=cost[1:, 1:]).Beta)
    # Versicolor's cost is the mean over its rivals, by their priors.
    weights = np.repeat(prior * [1, (0.2 * 3 + 0.5 * 4) / 0.7, 6], 50)
    against_all = o.fitcecoc(X, SPECIES, Prior=prior, Cost=cost, Coding="onevsall").BinaryLearners[1]
    assert_allclose(against_all.Beta, o.fitcsvm(X, SPECIES == "versicolor", Weights=weights).Beta)


def test_a_class_without_rows_or_prior_takes_no_part():
    expected = o.fitcsvm(*TWO)
    model = o.fitcsvm(X, SPECIES, Prior=[0, 1, 1])
    assert_array_equal(model.IsSupportVector, np.append(np.zeros(50, bool), expected.IsSupportVector))
    codes = o.fitcecoc(X, SPECIES, Prior=[0, 1, 1])
    assert codes.CodingMatrix.tolist() == [[0], [1], [-1]]
    assert_allclose(codes.BinaryLearners[0].Alpha, expected.Alpha, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "arguments", "piece"),
    [
        ("fitcsvm", (X, SPECIES), "use fitcecoc"),
        ("fitcsvm", (X[:50], SPECIES[:50]), "only the class 'setosa'"),
        ("fitcecoc", (X[:50], SPECIES[:50]), "only the class 'setosa'"),
        ("fitcsvm", (*TWO, "BoxConstraint", np.inf), "no hard margin"),
        ("fitcsvm", (*TWO, "BoxConstraint", 1e-300), "did not converge"),
        ("fitcsvm", (*TWO, "BoxConstraint", 0), "BoxConstraint must be positive"),
        ("fitcsvm", (*TWO, "KernelScale", np.inf), "KernelScale must be finite"),
        ("fitcsvm", (*TWO, "KernelFunction", "sigmoid"), "'polynomial'"),
        ("fitcsvm", (*TWO, "PolynomialOrder", 2), "needs 'KernelFunction', 'polynomial'"),
        ("fitcsvm", (*TWO, "OutlierFraction", 0.1), "OutlierFraction is not available"),
        ("fitcsvm", (*TWO, "Cost", [[0, 0], [1, 0]]), "class 'versicolor' free"),
        ("fitcsvm", (TWO[0] * 1e200, TWO[1]), "past the limit"),
        ("fitcsvm", (TWO[0].T * 1e200, [1, 1, 2, 2], "Standardize", True), "past the limit"),
        ("fitcecoc", (np.arange(201), np.arange(201)), "past the limit of 200"),
        ("fitcecoc", (np.maximum(X, 2), SPECIES, "Learners", "naivebayes"), "with 'setosa' as class 1 and"),
        ("fitcecoc", (X, SPECIES, "Learners", "kernel"), "unless it is a template"),
        ("fitcecoc", (X, SPECIES, "Learners", o.templateECOC()), "ClassificationECOC"),
        ("fitcecoc", (X, SPECIES, "Learners", o.templateTree(Type="regression")), "RegressionTree"),
        ("fitcecoc", (X, SPECIES, "Learners", o.templateSVM(Prior="uniform")), "not in its template"),
    ],
)
def test_refusals(name, arguments, piece):
    assert_refused(lambda: getattr(o, name)(*arguments), ValueError, name, piece)
