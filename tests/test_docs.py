"""Every example in the README, the manual and the docstrings."""

import doctest
import importlib
import pkgutil
import re
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from octstats import criteria, sequentialfs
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


def test_iris_with_noise():
    e = example("iris_with_noise")
    assert e.history.Added[:2].tolist() == [7, 5]
    _, built_in = sequentialfs(
        criteria.discriminant("quadratic", "uniform"), e.X, e.species, cv=e.c, nargout=2
    )
    assert_allclose(e.history.Crit, built_in.Crit)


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


def test_filter_then_search():
    e = example("filter_then_search")
    assert sorted(e.chosen) == [0, 1, 2]
    # The best possible rate, for means 1.5 apart in three columns, is 0.097.
    assert e.err < 0.2


def test_confusion_matrix():
    e = example("confusion_matrix")
    assert_array_equal(e.C, [[50, 0, 0], [0, 48, 2], [0, 1, 49]])
    assert e.mcr == pytest.approx(3 / 150)


def test_ridge_from_file():
    e = example("ridge_from_file")
    A = with_ones(e.X)
    penalty = np.diag([0, *(e.ks[e.best] * e.X.var(axis=0, ddof=1))])
    assert_allclose(e.b, np.linalg.solve(A.T @ A + penalty, A.T @ e.y))
    assert 0 < e.best < 10
