"""The scorers of support vector machines and trees give what the plain call gives."""

import numpy as np
import pytest

from octstats import criteria, templateECOC, templateSVM, templateTree
from tests import hard_data
from tests.criteria import contract

TEMPLATES = {
    "svm": (templateSVM(), "binary"),
    "codes": (templateECOC(), "classes"),
    "tree": (templateTree(), "classes"),
    "regression tree": (templateTree(Type="regression"), "real"),
    "scaled svm": (templateSVM(Standardize=True, KernelScale=2, BoxConstraint=30, Prior=[1, 3]), "binary"),
    "codes against all": (
        templateECOC(Learners=templateSVM(Standardize=True), Coding="onevsall", Prior="uniform"),
        "counts",
    ),
    "small tree": (templateTree(MaxNumSplits=4, MinParentSize=2, Prior=[1, 2, 3]), "classes"),
    "deviance tree": (templateTree(SplitCriterion="deviance", MinLeafSize=3, MergeLeaves="off"), "counts"),
}
CASES = {name: (criteria.estimator(template), response) for name, (template, response) in TEMPLATES.items()}
each_case = pytest.mark.parametrize("name", CASES)


@pytest.mark.parametrize(("place", "family"), list(enumerate(hard_data.FAMILIES)))
def test_hard_data(place, family):
    """Each family meets one kind of machine and one of tree."""
    machines, trees = ([name for name in CASES if ("tree" in name) == is_tree] for is_tree in (False, True))
    for name in (machines[place % 4], trees[place % 4]):
        contract.check_any_moves(*CASES[name], family, jumps=1)


@each_case
@pytest.mark.filterwarnings("ignore:.*MCReps is set to 1")
def test_searches(name):
    contract.check_family(*CASES[name], hard_data.whole_numbers, validations=1, leaveout=False)


@each_case
@pytest.mark.parametrize("validation", ["grouped", "missing", "overlapping"])
def test_any_moves(name, validation):
    contract.check_any_moves(*CASES[name], hard_data.plain, validation, jumps=1)


@each_case
def test_ordinary_data_is_left_to_the_scorer(name):
    assert contract.plain_calls_on_ordinary_data(*CASES[name], "forward") <= 8


@pytest.mark.parametrize("name", ["svm", "codes", "tree"])
def test_sets_that_lack_a_class(name):
    random = np.random.default_rng(0)
    y = np.repeat([0, 1] if name == "svm" else [0, 1, 2], [10, 30] if name == "svm" else [10, 20, 10])
    rows = np.arange(40)
    sets = [(rows[10:], rows[:10]), (rows[10:30], rows[30:]), (rows[::2], rows[1::2])]
    contract.assert_same_search(
        CASES[name][0], random.normal(size=(40, 3)) + y[:, None], y, cv=sets, nfeatures=2
    )


@pytest.mark.parametrize("name", ["tree", "regression tree", "deviance tree"])
def test_trees_with_gaps(name):
    def gappy(random):
        X, y = hard_data.rounded(random)
        return np.where(random.random(X.shape) < np.linspace(0, 1, 7), np.nan, X), y

    contract.check_any_moves(*CASES[name], gappy, jumps=3)


@pytest.mark.parametrize("name", ["svm", "codes", "regression tree"])
def test_enough_rows_for_drafts_and_several_passes(name, monkeypatch):
    for scorer in ("svm.LinearSvmScorer", "trees.TreeScorer"):
        monkeypatch.setattr(f"octstats.criteria._scorers.{scorer}._numbers_per_pass", 10_000)
    contract.check_larger_shape(*CASES[name], 800, 8, "forward", 3, 3, awkward=False)


def test_a_hard_margin_passes_over_columns_that_have_none():
    X = np.random.default_rng(0).normal(size=(40, 4))
    criterion = criteria.estimator(templateSVM(BoxConstraint=np.inf))
    with pytest.warns(UserWarning, match="columns 1 2 4 have a criterion of Inf"):
        contract.assert_same_search(criterion, X, X[:, 2] > 0, cv=4, nfeatures=2)


def test_three_classes_are_refused_in_a_search_too():
    with pytest.raises(ValueError, match="templateECOC"):
        contract.check_any_moves(CASES["svm"][0], "classes", hard_data.plain)
