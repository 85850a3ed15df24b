"""Trees, against the same rules written out node by node."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import fitctree, fitrtree


def impurity(y, w, criterion):
    if criterion == "mse":
        return np.average(np.square(y - np.average(y, weights=w)), weights=w) * (np.ptp(y) > 0)
    shares = np.bincount(y, w)[np.unique(y)] / w.sum()
    return (1 - shares @ shares if criterion == "gdi" else -shares @ np.log2(shares)) * (len(shares) > 1)


def ways_to_split(x, is_categorical):
    values = np.unique(x[~np.isnan(x)])
    if is_categorical:
        return [
            (np.nan, np.isin(x, left))
            for size in range(1, len(values))
            for left in combinations(values, size)
        ]
    return [(cut, x < cut) for cut in (values[:-1] + values[1:]) / 2]


def best_split(X, y, w, rows, criterion, least_leaf, categorical=()):
    own, best = impurity(y[rows], w[rows], criterion), {"gain": 0}
    for column, x in enumerate(X[rows].T):
        for cut, left in ways_to_split(x, column in categorical):
            sides = rows[left], rows[~left & ~np.isnan(x)]
            if own and min(map(len, sides)) >= least_leaf:
                gain = sum(w[side].sum() * (own - impurity(y[side], w[side], criterion)) for side in sides)
                if gain > best["gain"] + 1e-10 * own * w[rows].sum():
                    best = {"gain": gain, "column": column, "cut": cut, "sides": sides}
    return best


def slow_tree(X, y, w, criterion, least_parent, least_leaf, budget, merges):
    """The nodes, level by level."""
    levels = [[{"rows": np.arange(len(y))}]]
    while levels[-1]:
        for node in levels[-1]:
            large = len(node["rows"]) >= least_parent
            node.update(best_split(X, y, w, node["rows"], criterion, least_leaf) if large else {"gain": 0})
        for node in sorted(levels[-1], key=lambda node: -round(node["gain"], 11)):
            if node["gain"] and budget:
                node["children"], budget = [{"rows": rows} for rows in node["sides"]], budget - 1
        levels.append([child for node in levels[-1] for child in node.get("children", ())])

    def risk(node):
        totals = np.bincount(y[node["rows"]], w[node["rows"]])
        return totals.sum() - totals.max()

    for node in (node for level in reversed(levels) for node in level if merges and "children" in node):
        are_leaves = not any("children" in child for child in node["children"])
        if are_leaves and sum(map(risk, node["children"])) >= risk(node) - 1e-12:
            del node["children"]
    nodes = levels[0]
    for node in nodes:
        nodes.extend(node.get("children", ()))
    return nodes


def drawn(random, criterion, rows=45):
    X = random.normal(size=(rows, 3)).round(random.integers(3))
    X[:, 2] = X[:, random.integers(3)]
    y = X[:, 0] + X[:, 1] ** 2 + random.normal(size=rows)
    X[random.random(X.shape) < random.choice([0, 0.15]) * random.integers(2, size=3)] = np.nan
    y = y.round(1) if criterion == "mse" else y.argsort().argsort() * random.choice([2, 3, 7]) // rows
    return X, y, random.uniform(0.2, 3, rows) if random.random() < 0.5 else None


@pytest.mark.parametrize("criterion", ["gdi", "deviance", "mse"])
@pytest.mark.parametrize("seed", range(20))
def test_trees_follow_the_rules(criterion, seed):
    random = np.random.default_rng(seed)
    X, y, w = drawn(random, criterion)
    parent, leaf, budget = (
        random.choice([2, 6, 10]),
        random.choice([1, 1, 4]),
        random.choice([2, 4, 6, 99, 99]),
    )
    merges = criterion != "mse" and random.random() < 0.7
    tree = (fitrtree if criterion == "mse" else fitctree)(
        X,
        y,
        Weights=w,
        SplitCriterion=criterion,
        MinParentSize=parent,
        MinLeafSize=leaf,
        MaxNumSplits=budget,
        MergeLeaves=merges,
    )
    w = np.full(len(y), 1 / len(y)) if w is None else w / w.sum()
    nodes = slow_tree(X, y, w, criterion, parent, leaf, budget, merges)
    branches = [node for node in nodes if "children" in node]
    assert tree.NodeSize.tolist() == [len(node["rows"]) for node in nodes]
    assert tree.CutPredictor.tolist() == [
        f"x{node['column'] + 1}" if "children" in node else "" for node in nodes
    ]
    assert_allclose(tree.CutPoint[tree.IsBranchNode], [node["cut"] for node in branches], atol=1e-14)
    gains = np.bincount([node["column"] for node in branches], [node["gain"] for node in branches], 3)
    assert_allclose(tree.predictorImportance(), gains / max(len(branches), 1))
    targets = y[:, None] if criterion == "mse" else np.eye(y.max() + 1)[y]
    expected = np.empty(targets.shape)
    for node in nodes:
        expected[node["rows"]] = np.average(targets[node["rows"]], 0, w[node["rows"]])
    found = tree.predict(X)[:, None] if criterion == "mse" else tree.predict(X, nargout=2)[1]
    assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("criterion", ["gdi", "deviance", "mse"])
@pytest.mark.parametrize("seed", range(5))
def test_each_categorical_split_is_the_best_subset(criterion, seed):
    random = np.random.default_rng(seed)
    X, y, w = drawn(random, criterion, 60)
    X[:, 0] = np.where(np.isnan(X[:, 0]), np.nan, np.nan_to_num(2 * X[:, 0]).round() * 3 % 5)
    fit = fitrtree if criterion == "mse" else fitctree
    tree = fit(
        X,
        y,
        Weights=w,
        SplitCriterion=criterion,
        CategoricalPredictors=[1],
        MergeLeaves="off",
        MinParentSize=15,
    )
    members = {1: np.arange(60)}
    for place in np.flatnonzero(tree.IsBranchNode):
        rows, cut = members[place + 1], tree.CutPoint[place]
        x = X[rows, int(tree.CutPredictor[place][1]) - 1]
        masks = (
            [np.isin(x, side) for side in tree.CutCategories[place]] if np.isnan(cut) else (x < cut, x >= cut)
        )
        sides, own = [rows[mask] for mask in masks], impurity(y[rows], tree.W[rows], criterion)
        members.update(zip(tree.Children[place], sides))
        gain = sum(tree.W[side].sum() * (own - impurity(y[side], tree.W[side], criterion)) for side in sides)
        assert_allclose(gain, best_split(X, y, tree.W, rows, criterion, 1, [0])["gain"])
    assert tree.NodeSize.tolist() == [len(members[number + 1]) for number in range(tree.NumNodes)]


def test_many_categories_of_many_classes_are_still_told_apart():
    x = np.arange(300) % 30
    tree = fitctree(x, x * 7 % 30 % 3, CategoricalPredictors="all")
    assert (tree.NumNodes, tree.resubLoss()) == (5, 0)


def test_units_offsets_and_the_order_of_rows_change_nothing():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 4)).round(2)
    y, order = (X[:, 0] * X[:, 1] + random.normal(size=300)).round(), random.permutation(300)
    plain, moved = (
        fitrtree(X, y),
        fitrtree((X * [1e-200, 1e90, 1, 1] + [0, 0, 1e9, 0])[order], y[order] + 1e12),
    )
    assert_array_equal(plain.NodeSize, moved.NodeSize)
    assert_array_equal(plain.CutPredictor, moved.CutPredictor)


def test_a_huge_response_does_not_blur_the_other_nodes():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(80, 2)), random.normal(size=80)
    far = np.vstack([X - 100, X]), np.append(1e15 * (9 + y), y)
    assert_allclose(fitrtree(*far).predict(X), fitrtree(X, y).predict(X))


def test_neighbouring_floats_are_cut_apart():
    x = np.repeat([1, np.nextafter(1, 2)], 5)
    assert fitctree(x, x > 1).resubLoss() == 0


def test_a_large_tree_is_scikit_learns():
    trees = pytest.importorskip("sklearn.tree")
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 20)).astype(np.float32)
    y = X[:, 0] * X[:, 19] + X[:, 7] + random.normal(size=4000)
    peer = trees.DecisionTreeRegressor(min_samples_leaf=15).fit(X, y)
    assert_allclose(fitrtree(X, y, MinLeafSize=15).predict(X), peer.predict(X), atol=1e-12)
