"""Support vector machines, output codes, trees and forests, against scikit-learn."""

from functools import partial

import numpy as np

import octstats as o
from tests.benchmarks.classifiers import fit_and_predict
from tests.benchmarks.real_data import ARRHYTHMIA
from tests.benchmarks.timing import CLOCK, classes_of, regression_data, speedup

RBF = {"KernelFunction": "rbf"}


def peers():
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    return (
        partial(SVC, kernel="linear"),
        partial(SVC, gamma=1),
        partial(DecisionTreeClassifier, min_samples_split=10),
        partial(DecisionTreeRegressor, min_samples_split=10),
    )


def arrhythmia():
    """Without the five columns that have gaps."""
    table = np.genfromtxt(ARRHYTHMIA, delimiter=",")
    return table[:, ~np.isnan(table).any(axis=0)][:, :-1], table[:, -1]


def once(work):
    start = CLOCK()
    result = work()
    return CLOCK() - start, result


def models():
    import pandas as pd
    from sklearn.ensemble import RandomForestClassifier

    linear, rbf, tree, regression_tree = peers()
    iris, ionosphere = o.load("fisheriris"), o.load("ionosphere")
    frame, two = pd.DataFrame(iris.meas, columns=list("abcd")), iris.species == "virginica"
    (X, y), (tall, response), (wide, few) = (
        regression_data(*shape) for shape in [(10_000, 50), (100_000, 5), (100, 5000)]
    )
    rows = [
        ("`fitcsvm`", o.fitcsvm, linear, "iris, 150 x 4", iris.meas, two, 5),
        ("`fitcsvm`", o.fitcsvm, linear, "ionosphere, 351 x 34", ionosphere.X, ionosphere.Y, 2),
        ("`fitcsvm`", o.fitcsvm, linear, "100 x 5,000", wide, few > 0, 2),
        ("`fitcsvm`", o.fitcsvm, linear, "10,000 x 50", X, y > 0, 2),
        ("`fitcsvm`, rbf", partial(o.fitcsvm, **RBF), rbf, "ionosphere", ionosphere.X, ionosphere.Y, 2),
        ("`fitcsvm`, rbf", partial(o.fitcsvm, **RBF), rbf, "3,000 x 10", X[:3000, :10], y[:3000] > 0, 2),
        ("`fitcecoc`", o.fitcecoc, linear, "iris", iris.meas, iris.species, 5),
        ("`fitcecoc`", o.fitcecoc, linear, "10,000 x 50", X, classes_of(y, 3), 2),
        ("`fitctree`", o.fitctree, tree, "iris", iris.meas, iris.species, 2),
        ("`fitctree`", o.fitctree, tree, "iris as a DataFrame", frame, pd.Series(iris.species), 2),
        ("`fitctree`", o.fitctree, tree, "ionosphere", ionosphere.X, ionosphere.Y, 2),
        ("`fitctree`", o.fitctree, tree, "10,000 x 50", X, classes_of(y, 3), 2),
        ("`fitctree`", o.fitctree, tree, "100,000 x 5", tall, response > 0, 2),
        ("`fitrtree`", o.fitrtree, regression_tree, "150 x 4", X[:150, :4], y[:150], 2),
        ("`fitrtree`", o.fitrtree, regression_tree, "10,000 x 50", X, y, 2),
        (
            "`TreeBagger` of 50",
            partial(o.TreeBagger, 50),
            partial(RandomForestClassifier, 50),
            "ionosphere",
            ionosphere.X,
            ionosphere.Y,
            None,
        ),
    ]
    if ARRHYTHMIA.exists():
        rows += [
            (
                "`fitcsvm`",
                o.fitcsvm,
                linear,
                "arrhythmia, 452 x 274",
                arrhythmia()[0],
                arrhythmia()[1] > 1,
                2,
            ),
            ("`fitcecoc`", o.fitcecoc, linear, "arrhythmia, 13 classes", *arrhythmia(), 2),
            ("`fitctree`", o.fitctree, tree, "the same", *arrhythmia(), 2),
        ]
    for name, fit, peer, shape, *data in rows:
        yield fit_and_predict(f"{name} and `predict`, {shape}", fit, peer, *data)


def part_of_search(rate, selections, every):
    """The time of a forward search that takes this path, from one candidate of every few steps."""
    times = []
    for selected in selections[every // 2 :: every]:
        candidate = selected.copy()
        candidate[np.flatnonzero(~selected)[(~selected).sum() // 2]] = True
        times.append(once(partial(rate, candidate))[0])
    return np.mean(times) * (~selections).sum()


def against_sklearn(work, fun, peer, X, y, size, target, every=1):
    """scikit-learn's selector calls `cross_val_score` for each candidate."""
    from sklearn.model_selection import cross_val_score

    cv = o.cvpartition(len(X), "KFold", 10, rng=0)
    fun = o.criteria.estimator(fun) if isinstance(fun, o.Template) else fun
    ours, (_, history) = once(lambda: o.sequentialfs(fun, X, y, "CV", cv, "NFeatures", size, nargout=2))
    path, splits = np.vstack([np.zeros(X.shape[1], bool), history.In[:-1]]), list(cv.split())
    theirs = part_of_search(lambda columns: cross_val_score(peer(), X[:, columns], y, cv=splits), path, every)
    return speedup(f"{work}, to {size}", ours, "scikit-learn (part, scaled up)", theirs, target)


def searches():
    linear, rbf, tree, regression_tree = peers()
    X, y = regression_data(1000, 50)
    two, three = classes_of(y, 2), classes_of(y, 3)
    svm, ecoc = o.templateSVM(), o.templateECOC()
    yield against_sklearn("`templateSVM`, 1000 x 50", svm, linear, X, two, 10, 20)
    yield against_sklearn("the same, X times 10", svm, linear, 10 * X, two, 10, 100, every=3)
    yield against_sklearn("`templateECOC`, 3 classes", ecoc, linear, X, three, 10, 20)
    yield against_sklearn("the same, X times 10", ecoc, linear, 10 * X, three, 10, 100, every=3)
    yield against_sklearn("`templateSVM`, rbf, 1000 x 50", o.templateSVM(**RBF), rbf, X, two, 5, 2)
    yield against_sklearn("`templateTree`, 1000 x 50", o.templateTree(), tree, X, two, 10, 2)
    yield against_sklearn(
        "the same, regression", o.templateTree(Type="regression"), regression_tree, X, y, 10, 2
    )


def real_searches():
    linear, rbf, tree, _ = peers()
    iris, ionosphere = o.load("fisheriris"), o.load("ionosphere")
    noisy = np.hstack([iris.meas, regression_data(150, 6)[0]])

    def ported(XT, yT, Xt, yt):
        return o.loss(o.fitcecoc(XT, yT), Xt, yt) * len(Xt)

    yield against_sklearn("A lambda with `fitcecoc`, 150 x 10", ported, linear, noisy, iris.species, 4, 2)
    yield against_sklearn("`templateECOC`, the same", o.templateECOC(), linear, noisy, iris.species, 4, 20)
    data = {"ionosphere": (ionosphere.X, ionosphere.Y, 5)}
    if ARRHYTHMIA.exists():
        X, y = arrhythmia()
        data["arrhythmia"] = (X, y > 1, 3)
    for name, arguments in data.items():
        yield against_sklearn(f"`templateSVM`, {name}", o.templateSVM(), linear, *arguments, 20)
        yield against_sklearn(f"`templateTree`, {name}", o.templateTree(), tree, *arguments, 2)
    yield against_sklearn("`templateSVM`, rbf, ionosphere", o.templateSVM(**RBF), rbf, *data["ionosphere"], 2)


TABLES = {"svm-trees": models, "svm-trees-search": searches, "svm-trees-real": real_searches}
