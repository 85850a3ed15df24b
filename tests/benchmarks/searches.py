"""Searches and cross-validation with the built-in criteria, against their targets."""

import time

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from octstats import criteria, crossval, cvpartition, selection, sequentialfs
from tests.benchmarks.timing import (
    ceiling,
    classes_of,
    duration,
    memory,
    peak_bytes,
    regression_data,
    seconds,
    speedup,
)
from tests.recorded import sse

MSE = "neg_mean_squared_error"
LEAST_SQUARES = criteria.least_squares()


def ten_folds(X):
    return cvpartition(len(X), "KFold", 10, rng=0)


def search(criterion, X, y, cv, size=10, direction="forward"):
    return lambda: sequentialfs(criterion, X, y, "CV", cv, "NFeatures", size, "Direction", direction)


def against_sklearn(work, criterion, model, scoring, X, y, target, direction="forward"):
    cv = ten_folds(X)
    peer = SequentialFeatureSelector(
        model, n_features_to_select=10, direction=direction, scoring=scoring, cv=list(cv.split())
    )
    return speedup(
        work,
        seconds(search(criterion, X, y, cv, 10, direction)),
        "scikit-learn",
        seconds(lambda: peer.fit(X, y)),
        target,
    )


def loop_seconds(X, y, cv, size, forward=True, sample=None):
    """A plain numpy search. With `sample`, each step tries only that many candidates and is scaled up."""
    splits, selected, total = list(cv.split()), np.full(X.shape[1], not forward), 0
    while selected.sum() != size:
        candidates = np.flatnonzero(selected != forward)
        losses = []
        start = time.perf_counter()
        for column in candidates[:sample]:
            trial = selected.copy()
            trial[column] = forward
            chosen = X[:, np.flatnonzero(trial)]
            losses.append(sum(sse(chosen[train], y[train], chosen[test], y[test]) for train, test in splits))
        total += (time.perf_counter() - start) * len(candidates) / len(losses)
        selected[candidates[np.argmin(losses)]] = forward
    return total


def against_loop(work, X, y, cv, size, target, direction="forward", sample=None):
    peer = loop_seconds(X, y, cv, size, direction == "forward", sample)
    ours = seconds(search(LEAST_SQUARES, X, y, cv, size, direction))
    return speedup(work, ours, "loop (part, scaled up)" if sample else "loop", peer, target)


def with_redundant_columns(X, y):
    X = X.copy()
    X[:, -1], X[:, -5:-1] = X[:, 0], np.eye(4)[np.arange(len(X)) % 4]
    return X, y + X[:, -5:-1] @ [1, -1, 2, 0]


def linear():
    X, y = usual = regression_data(1000, 50)
    small = regression_data(500, 40)
    yield against_sklearn(
        "least squares, 1000 x 50, forward to 10", LEAST_SQUARES, LinearRegression(), MSE, X, y, 1000
    )
    peer = MlxtendSelector(LinearRegression(), 10, scoring=MSE, cv=list(ten_folds(X).split()))
    yield speedup(
        "the same",
        seconds(search(LEAST_SQUARES, X, y, ten_folds(X))),
        "mlxtend",
        seconds(lambda: peer.fit(*usual)),
    )
    yield against_sklearn("ridge, the same", criteria.ridge(1), Ridge(1), MSE, X, y, 1000)
    yield against_sklearn(
        "least squares, 500 x 40, backward to 10",
        LEAST_SQUARES,
        LinearRegression(),
        MSE,
        *small,
        800,
        "backward",
    )
    yield against_loop(
        "1000 x 50 with a copy and a one-hot block", *with_redundant_columns(X, y), ten_folds(X), 10, 15
    )
    yield against_loop(
        "500 x 40 backward, the same",
        *with_redundant_columns(*small),
        ten_folds(small[0]),
        10,
        15,
        "backward",
    )
    yield against_loop(
        "300 x 30, leave-one-out, forward to 5",
        *regression_data(300, 30),
        cvpartition(300, "LeaveOut"),
        5,
        500,
    )
    X, y = regression_data(200, 20_000)
    yield against_loop("200 x 20,000, forward to 10", X, y, ten_folds(X), 10, 200, sample=300)
    yield memory("its extra memory", search(LEAST_SQUARES, X, y, 10), X, 3)
    X, y = regression_data(1_000_000, 50)
    ours, product = seconds(search(LEAST_SQUARES, X, y, 10)), seconds(lambda: X.T @ X)
    yield ceiling(
        "1,000,000 x 50, forward to 10", duration(ours), f"`X.T @ X`, {duration(product)}", ours / product, 6
    )
    yield memory("its extra memory", search(LEAST_SQUARES, X, y, 10), X, 0.25)


def classifiers():
    X, y = regression_data(1000, 50)
    three = classes_of(y, 3)
    for work, criterion, model, target in (
        (
            "linear discriminant, 1000 x 50, 3 classes, forward to 10",
            criteria.discriminant(),
            LinearDiscriminantAnalysis(),
            300,
        ),
        (
            "quadratic discriminant, the same",
            criteria.discriminant("quadratic"),
            QuadraticDiscriminantAnalysis(),
            100,
        ),
        (
            "diagonal quadratic discriminant, the same",
            criteria.discriminant("diagquadratic"),
            GaussianNB(),
            100,
        ),
        ("5 nearest neighbours, the same", criteria.knn(5), KNeighborsClassifier(5), 10),
    ):
        yield against_sklearn(work, criterion, model, "accuracy", X, three, target)
    logistic = criteria.deviance("binomial"), LogisticRegression(C=np.inf), "neg_log_loss"
    yield against_sklearn("logistic deviance, the same with 2 classes", *logistic, X, classes_of(y, 2), 20)
    X, y = regression_data(50_000, 16)
    holdout = cvpartition(len(X), "HoldOut", 0.02, rng=0)
    peak = peak_bytes(search(criteria.knn(5), X, classes_of(y, 3), holdout, 15, "backward"))
    yield (
        "| nearest neighbours, 50,000 x 16, a backward step: extra "
        f"memory | {peak / 1e6:.0f} MB | | | bounded |"
    )


def validation():
    X, y = regression_data(5000, 100)
    penalties = np.logspace(-3, 3, 50)
    grid = GridSearchCV(
        Ridge(fit_intercept=False), {"alpha": penalties}, scoring=MSE, cv=KFold(10), refit=False
    )
    ours = seconds(lambda: selection.gridErrors(penalties, X, y, 10))
    yield speedup(
        "`gridErrors`, 5000 x 100, 50 penalties", ours, "GridSearchCV", seconds(lambda: grid.fit(X, y)), 100
    )
    X, y = regression_data(5000, 20)
    cv = cvpartition(5000, "LeaveOut")
    for name, criterion, model in (
        ("least squares", LEAST_SQUARES, LinearRegression()),
        ("ridge", criteria.ridge(1), Ridge(1)),
    ):
        ours = seconds(lambda criterion=criterion: crossval(criterion, X, y, "Partition", cv))
        peer = seconds(lambda model=model: cross_val_score(model, X, y, cv=cv, scoring=MSE))
        yield speedup(f"`crossval`, {name}, leave-one-out, 5000 x 20", ours, "`cross_val_score`", peer, 100)


def busy(*parts):
    return sse(*parts) + 0 * sum(range(500_000))


def own_function():
    X, y = regression_data(1000, 50)
    inside = [0.0]

    def timed(Xtrain, ytrain, Xtest, ytest):
        start = time.perf_counter()
        loss = sse(Xtrain, ytrain, Xtest, ytest)
        inside[0] += time.perf_counter() - start
        return loss

    runs = []
    for _ in range(5):
        inside[0], start = 0, time.perf_counter()
        search(timed, X, y, 10)()
        runs.append((time.perf_counter() - start, inside[0]))
    whole, own = min(runs)
    yield ceiling(
        "your own least squares, 1000 x 50, forward to 10",
        duration(whole),
        f"time inside it, {duration(own)}",
        whole / own,
        1.15,
    )
    serial, parallel = (
        min(
            seconds(
                lambda flag=flag: sequentialfs(busy, X[:, :30], y, nfeatures=3, options={"UseParallel": flag})
            )
            for _ in range(3)
        )
        for flag in (False, True)
    )
    yield speedup(
        "a slow function with `UseParallel`, 2 cores, workers started", parallel, "serial", serial, 1.7
    )


def untuned_shapes():
    """Each built-in against its own plain call, on data that none was tuned on."""
    built_ins = (
        (LEAST_SQUARES, lambda y: y),
        (criteria.ridge(0.1), lambda y: y),
        (criteria.discriminant(), lambda y: classes_of(y, 4)),
        (criteria.discriminant("quadratic"), lambda y: classes_of(y, 2)),
        (criteria.knn(3), lambda y: classes_of(y, 3)),
        (criteria.deviance("binomial"), lambda y: classes_of(y + np.sin(np.arange(len(y))) * 2 * y.std(), 2)),
    )
    correlated, tall = regression_data(700, 24, 0.99), regression_data(8000, 8, 0.5)
    X, y = regression_data(300, 12)
    shapes = (
        ("40 x 5, forward", *regression_data(40, 5), 3, "forward"),
        ("700 x 24, correlation 0.99, forward", *correlated, 6, "forward"),
        ("700 x 24, correlation 0.99, backward", *correlated, 20, "backward"),
        ("8000 x 8, forward", *tall, 3, "forward"),
        ("60 x 300, forward", *regression_data(60, 300, 0.7), 3, "forward"),
        ("300 x 12, rounded, with copies, backward", *with_redundant_columns(X.round(1), y), 6, "backward"),
        ("300 x 12, powers of one column, forward", (X[:, :1] + 5) ** np.arange(1, 13), y, 9, "forward"),
    )
    for name, X, y, size, direction in shapes:
        ratios = []
        for criterion, response in built_ins:
            rest = X, response(y), ten_folds(X), size, direction
            plain = seconds(search(lambda *parts, criterion=criterion: criterion(*parts), *rest), 0.1)
            ratios.append((seconds(search(criterion, *rest), 0.1), plain, criterion))
        ours, plain, worst = max(ratios, key=lambda times: times[0] / times[1])
        yield speedup(
            f"{name}; the least gain is by `{type(worst).__name__}`", ours, "its plain call", plain, 1
        )


TABLES = {
    "linear": linear,
    "classifiers": classifiers,
    "validation": validation,
    "own": own_function,
    "shapes": untuned_shapes,
}
