"""Discriminants, neighbours and naive Bayes as models and as templates, against scikit-learn."""

from functools import partial

import octstats
from octstats import criteria, crossval, cvpartition, fitcdiscr, kfoldLoss, load, predict, sequentialfs
from tests.benchmarks.timing import classes_of, regression_data, seconds, speedup

timed = partial(seconds, budget=0.25)


def three_classes(rows, columns):
    X, y = regression_data(rows, columns)
    return X, classes_of(y, 3)


def pairs():
    """Each name, our fit function, and the same model in scikit-learn."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier

    return {
        "`fitcdiscr`": (fitcdiscr, LinearDiscriminantAnalysis),
        "`fitcdiscr`, quadratic": (
            partial(fitcdiscr, DiscrimType="quadratic"),
            QuadraticDiscriminantAnalysis,
        ),
        "`fitcknn`, 5": (partial(octstats.fitcknn, NumNeighbors=5), KNeighborsClassifier),
        "`fitcnb`": (octstats.fitcnb, GaussianNB),
    }


def fit_and_predict(work, fit, peer, X, y, target):
    ours = timed(lambda: predict(fit(X, y), X))
    return speedup(work, ours, "scikit-learn", timed(lambda: peer().fit(X, y).predict(X)), target)


def models():
    import pandas as pd

    iris, ionosphere = load("fisheriris"), load("ionosphere")
    shapes = {
        "iris, 150 x 4": (iris.meas, iris.species, 5),
        "iris as a DataFrame": (pd.DataFrame(iris.meas, columns=list("abcd")), pd.Series(iris.species), 2),
        "ionosphere, 351 x 32": (ionosphere.X[:, 2:], ionosphere.Y, 2),
        "10,000 x 50": (*three_classes(10_000, 50), 2),
        "100,000 x 5": (*three_classes(100_000, 5), 2),
    }
    for name, (fit, peer) in pairs().items():
        for shape, (X, y, target) in shapes.items():
            yield fit_and_predict(f"{name} and `predict`, {shape}", fit, peer, X, y, target)


def cross_validated():
    from sklearn.model_selection import cross_val_score

    X, y = three_classes(1000, 20)
    cv = cvpartition(y, "KFold", 10, rng=0)
    for name, (fit, peer) in pairs().items():
        yield speedup(
            f"`kfoldLoss(crossval(...))` of {name}, 1000 x 20",
            timed(lambda fit=fit: kfoldLoss(crossval(fit(X, y), "CVPartition", cv))),
            "`cross_val_score`",
            timed(lambda peer=peer: cross_val_score(peer(), X, y, cv=cv)),
            5 if fit is fitcdiscr else 2,
        )


def searches():
    from sklearn.feature_selection import SequentialFeatureSelector

    X, y = three_classes(1000, 50)
    cv = cvpartition(y, "KFold", 10, rng=0)

    def ours(fun):
        return timed(lambda: sequentialfs(fun, X, y, "CV", cv, "NFeatures", 10))

    def theirs(name):
        selector = SequentialFeatureSelector(pairs()[name][1](), n_features_to_select=10, cv=list(cv.split()))
        return timed(lambda: selector.fit(X, y))

    discriminant, bayes = theirs("`fitcdiscr`"), theirs("`fitcnb`")
    rows = {
        "a lambda with `fitcdiscr` and `predict`": (
            lambda XT, yT, Xt, yt: (predict(fitcdiscr(XT, yT), Xt) != yt).sum(), discriminant, 5
        ),
        "a lambda with `fitcdiscr` and `loss`": (
            lambda XT, yT, Xt, yt: octstats.loss(fitcdiscr(XT, yT), Xt, yt) * len(yt), discriminant, 5
        ),
        "`templateDiscriminant`": (criteria.estimator(octstats.templateDiscriminant()), discriminant, 500),
        "`templateNaiveBayes`": (criteria.estimator(octstats.templateNaiveBayes()), bayes, 500),
    }  # fmt: skip
    for work, (fun, peer, target) in rows.items():
        yield speedup(f"A search by {work}, 1000 x 50, to 10", ours(fun), "scikit-learn", peer, target)


TABLES = {"classifiers": models, "classifiers-crossval": cross_validated, "classifiers-search": searches}
