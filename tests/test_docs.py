"""Every example in the README, the manual and the docstrings."""

import doctest
import importlib
import pkgutil
import re
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist

import octstats
import octstats.matlab
from octstats import sequentialfs
from tests.pages import PAGES, ROOT, pieces, printed_by
from tests.recorded import with_ones

EXTRAS = {"pandas", "sklearn", "dask", "matplotlib", "statsmodels", "joblib"}
MODULES = ["octstats", *(module.name for module in pkgutil.walk_packages(octstats.__path__, "octstats."))]


def lines(text):
    return [line.rstrip() for line in text.strip().splitlines()]


@pytest.mark.parametrize("page", [page for page in PAGES if pieces(page)], ids=lambda page: page.stem)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        printed = list(printed_by(page))
    except ImportError as error:
        if (missing := (error.__cause__ or error).name.partition(".")[0]) in EXTRAS:
            pytest.importorskip(missing)
        raise
    assert list(map(lines, printed)) == [lines(output) for _, output in pieces(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_function():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name in octstats.__all__ if name[0].islower() and f"`{name}`" not in text] == []


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    if name == "octstats.sklearn":
        pytest.importorskip("sklearn")
    assert doctest.testmod(importlib.import_module(name)).failed == 0


def example(name):
    return octstats.Struct(runpy.run_path(str(ROOT / "docs/examples" / f"{name}.py")))


def test_matlab_iris_svm():
    e = example("matlab_iris_svm")
    assert e.history.Added.tolist() == [7, 5, 1, 3]
    assert_allclose(e.history.Crit * 150, [6, 5, 4, 2])
    _, by_template = sequentialfs(octstats.templateECOC(), e.X, e.y, cv=e.c, nargout=2)
    assert_allclose(by_template.Crit, e.history.Crit)


def test_logistic_by_deviance():
    e = example("logistic_by_deviance")
    assert np.flatnonzero(e.tf).tolist() == [0, 3, 5]
    assert (abs(e.b - [0, 1.5, -1, 0.8]) < 3 * e.stats.se).all()


def counts(true, predicted):
    """The confusion matrix of two masks."""
    return np.bincount(2 * true + predicted, minlength=4).reshape(2, 2)


def test_svm_with_holdout():
    svm = pytest.importorskip("sklearn.svm")
    e = example("svm_with_holdout")
    tested, good = e.c.test(), e.Y == "g"
    f = svm.SVC(gamma=1 / 2**2, tol=1e-8).fit(e.X[~tested], good[~tested]).decision_function(e.X[tested])
    assert_array_equal(e.C, counts(good[tested], f > 0))
    assert e.auc == pytest.approx(np.mean(f[good[tested], None] > f[~good[tested]]), abs=1e-3)


def test_table_with_factor():
    pytest.importorskip("pandas")
    e = example("table_with_factor")
    X, cylinders, y = e.T[["MPG", "Weight"]].to_numpy(), e.T.Cylinders.to_numpy(), e.T.American.to_numpy()
    logs = np.zeros((2, len(y)))
    for train, test in e.cv.Partition.split():
        for code, rows in enumerate((train[~y[train]], train[y[train]])):
            normal = stats.norm(np.nanmean(X[rows], axis=0), np.nanstd(X[rows], axis=0, ddof=1))
            same = (cylinders[test, None] == cylinders[rows]).sum(axis=1)
            shares = (1 + same) / (len(set(cylinders[train])) + len(rows))
            logs[code, test] = np.nansum(normal.logpdf(X[test]), axis=1) + np.log(shares)
    assert_array_equal(e.C, counts(y, logs[1] > logs[0]))
    assert e.err == pytest.approx(1 - np.mean(e.C.diagonal() / e.C.sum(axis=1)))


def test_filter_then_search():
    e = example("filter_then_search")
    classes, tested = (e.XT[e.yT == 1], e.XT[e.yT == 2]), e.c.test()
    assert_allclose(e.p, stats.ttest_ind(*classes, equal_var=False).pvalue)
    assert sorted(e.chosen) == [0, 1, 2]
    first, second = (
        stats.multivariate_normal(rows[:, :3].mean(axis=0), np.cov(rows[:, :3].T)).pdf(e.X[tested, :3])
        for rows in classes
    )
    assert e.err == pytest.approx(np.mean(1 + (second > first) != e.y[tested]))


def test_nested_run():
    e = example("nested_run")
    good, distances = e.Y == "g", cdist(e.X, e.X, "cityblock")

    def errors(k, train, test):
        nearest = train[distances[np.ix_(test, train)].argsort(axis=1, kind="stable")[:, :k]]
        return np.sum((good[nearest].mean(axis=1) > 0.5) != good[test])

    octstats.matlab.rng(1)
    wrong = 0
    for train, test in octstats.matlab.cvpartition(e.Y, "KFold", 5).split():
        inner = list(octstats.matlab.cvpartition(e.Y[train], "KFold", 5).split())
        totals = [sum(errors(k, train[fit], train[held]) for fit, held in inner) for k in e.ks]
        wrong += errors(e.ks[np.argmin(totals)], train, test)
    assert_allclose(e.L * len(train), totals)
    assert e.wrong == wrong


def test_tree_by_leaf_size():
    trees = pytest.importorskip("sklearn.tree")
    e = example("tree_by_leaf_size")
    known = ~np.isnan(e.d.MPG)
    X, y, mse = e.X[known], e.d.MPG[known], []
    # A whole number that lies on a cut goes right here, and in scikit-learn only if it is raised a little.
    raised = X + 0.1
    for size in e.leaves:
        peer = trees.DecisionTreeRegressor(min_samples_leaf=size, min_samples_split=10, random_state=0)
        gaps = [
            peer.fit(X[fit], y[fit]).predict(raised[held]) - y[held] for fit, held in e.t.Partition.split()
        ]
        mse.append(np.mean(np.concatenate(gaps) ** 2))
    assert_allclose(e.mse, mse)


def test_ridge_from_file():
    e = example("ridge_from_file")
    A = with_ones(e.X)
    penalty = np.diag([0, *(e.ks[e.best] * e.X.var(axis=0, ddof=1))])
    assert_allclose(e.b, np.linalg.solve(A.T @ A + penalty, A.T @ e.y))
    assert 0 < e.best < 10
