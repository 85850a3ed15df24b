"""Searches and cross-validation with the built-in criteria, against their targets."""

import warnings
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np

from octstats import criteria, crossval, cvpartition, selection, sequentialfs
from tests.benchmarks.real_data import real_data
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

PART = "(part, scaled up)"
MSE = "neg_mean_squared_error"
LEAST_SQUARES = criteria.least_squares()


def ten_folds(X):
    return cvpartition(len(X), "KFold", 10, rng=0)


def search(criterion, X, y, cv, size=10, direction="forward", **options):
    return partial(sequentialfs, criterion, X, y, cv=cv, nfeatures=size, direction=direction, **options)


def scaled_seconds(rate, run):
    """The time of a search that calls `rate(X)` for each candidate, from up to 5 steps of our own path."""
    X, forward = run.args[1], run.keywords["direction"] == "forward"
    path = run(nargout=2)[1].In[0 if forward else 1 :]
    sizes = path.sum(axis=1)
    timed = np.unique(np.linspace(0, len(path) - 1, 5).round().astype(int))
    with warnings.catch_warnings(action="ignore"):
        times = [seconds(partial(rate, X[:, path[step]]), 0) for step in timed]
    return np.interp(np.arange(len(path)), timed, times) @ (1 + (X.shape[1] - sizes if forward else sizes))


def against_sklearn(work, criterion, model, scoring, X, y, target=None, direction="forward", size=10):
    """Its `SequentialFeatureSelector` is one `cross_val_score` for each candidate."""
    from sklearn.model_selection import cross_val_score

    cv = ten_folds(X)
    run = search(criterion, X, y, cv, size, direction)
    peer = scaled_seconds(partial(cross_val_score, model, y=y, cv=list(cv.split()), scoring=scoring), run)
    return speedup(work, seconds(run, 0.2), f"scikit-learn {PART}", peer, target)


def loop_seconds(loss, run):
    """A plain loop over candidates and folds."""
    y, splits = run.args[2], list(run.keywords["cv"].split())
    return scaled_seconds(
        lambda X: [loss(X[train], y[train], X[test], y[test]) for train, test in splits], run
    )


def against_loop(work, X, y, cv, size, target, direction="forward"):
    run = search(LEAST_SQUARES, X, y, cv, size, direction)
    return speedup(work, seconds(run, 0.2), f"loop {PART}", loop_seconds(sse, run), target)


def against_mlxtend(work, X, y, target, floating=False, groups=None):
    from mlxtend.feature_selection import SequentialFeatureSelector
    from sklearn.linear_model import LinearRegression

    cv = ten_folds(X)
    members = None if groups is None else [np.flatnonzero(groups == g).tolist() for g in np.unique(groups)]
    peer = SequentialFeatureSelector(
        LinearRegression(), 10, floating=floating, feature_groups=members, scoring=MSE, cv=list(cv.split())
    )
    ours = seconds(search(LEAST_SQUARES, X, y, cv, floating=floating, feature_groups=groups), 0.2)
    return speedup(work, ours, "mlxtend", seconds(partial(peer.fit, X, y)), target)


def with_redundant_columns(X, y):
    X = X.copy()
    X[:, -1], X[:, -5:-1] = X[:, 0], np.eye(4)[np.arange(len(X)) % 4]
    return X, y + X[:, -5:-1] @ [1, -1, 2, 0]


def linear():
    from sklearn.linear_model import LinearRegression, Ridge

    X, y = regression_data(1000, 50)
    small = regression_data(500, 40)
    yield against_sklearn(
        "least squares, 1000 x 50, forward to 10", LEAST_SQUARES, LinearRegression(), MSE, X, y, 1000
    )
    yield against_mlxtend("the same, floating", X, y, 1000, floating=True)
    factors = np.r_[:30, 30 + np.arange(20) // 4]
    yield against_mlxtend("the same, with 5 groups of 4 columns", X, y, 1000, groups=factors)
    yield against_mlxtend("the same, in 25 groups of 2 columns", X, y, 1000, groups=np.arange(50) // 2)
    for count in (10, 50):
        tuned = criteria.tuned_ridge(np.logspace(-3, 3, count))
        run = search(tuned, X, y, ten_folds(X))
        work = f"`tuned_ridge`, {count} penalties, 1000 x 50, forward to 10"
        yield speedup(work, seconds(run, 0.2), f"its plain call {PART}", loop_seconds(tuned, run), 20)
    yield against_sklearn("ridge, 1000 x 50, forward to 10", criteria.ridge(1), Ridge(1), MSE, X, y, 1000)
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
    yield against_loop("200 x 20,000, forward to 10", X, y, ten_folds(X), 10, 200)
    yield memory("its extra memory", search(LEAST_SQUARES, X, y, 10), X, 3)
    few, many = (peak_bytes(search(LEAST_SQUARES, X, y, 10, 1, mcreps=count)) for count in (10, 100))
    work = "its memory in a step with `MCReps` 100"
    yield ceiling(work, f"{many / 1e6:.3g} MB", f"with 10, {few / 1e6:.3g} MB", many / few, 1.1)
    X, y = regression_data(1_000_000, 50)
    ours, product = seconds(search(LEAST_SQUARES, X, y, 10)), seconds(lambda: X.T @ X)
    yield ceiling(
        "1,000,000 x 50, forward to 10", duration(ours), f"`X.T @ X`, {duration(product)}", ours / product, 6
    )
    yield memory("its extra memory", search(LEAST_SQUARES, X, y, 10), X, 0.25)
    X, y = with_redundant_columns(X, y)
    X[:, 20] = 1
    nearly_exact = X[:, :10].sum(axis=1) + 1e-5 * y[::-1]
    for work, response, direction in (
        ("the same with ones, a one-hot block and a copy", y, "forward"),
        ("the same, backward", y, "backward"),
        ("the same with R² near 1, forward", nearly_exact, "forward"),
        ("the same, backward", nearly_exact, "backward"),
    ):
        yield memory(work, search(LEAST_SQUARES, X, response, 10, 12, direction), X, 0.25)


def real():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
    from sklearn.neighbors import KNeighborsClassifier

    for name, X, y, classes in real_data():
        size, shape = min(10, X.shape[1] // 2), f"{len(X)} x {X.shape[1]}"
        for work, *models, response in (
            (f"{name}, {shape}, forward to {size}: least squares", LEAST_SQUARES, LinearRegression(), MSE, y),
            ("ridge", criteria.ridge(1), Ridge(1), MSE, y),
            (
                "linear discriminant",
                criteria.discriminant(),
                LinearDiscriminantAnalysis(),
                "accuracy",
                classes,
            ),
            (
                "logistic deviance",
                criteria.deviance("binomial"),
                LogisticRegression(C=np.inf),
                "neg_log_loss",
                classes,
            ),
            ("5 nearest neighbours", criteria.knn(5), KNeighborsClassifier(5), "accuracy", classes),
        ):
            yield against_sklearn(work, *models, X, response, 2, size=size)
        for direction in ("forward", "backward"):
            times = []
            for criterion, cv in (
                (LEAST_SQUARES, ten_folds(X)),
                (criteria.ridge(1), ten_folds(X)),
                (criteria.bic(), "none"),
            ):
                runs = (
                    search(criterion, *data, cv, size, direction)
                    for data in ((X, y), regression_data(*X.shape))
                )
                times.append((*(seconds(run, 0.05) for run in runs), type(criterion).__name__))
            ours, normal, worst = max(times, key=lambda entry: entry[0] / entry[1])
            work = f"the worst of least squares, ridge and BIC, {direction}: `{worst}`"
            yield ceiling(work, duration(ours), f"normal data, {duration(normal)}", ours / normal, 3)


def classifiers():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
    from sklearn.naive_bayes import GaussianNB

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
    ):
        yield against_sklearn(work, criterion, model, "accuracy", X, three, target)
    X, y = regression_data(50_000, 16)
    holdout = cvpartition(len(X), "HoldOut", 0.02, rng=0)
    peak = peak_bytes(search(criteria.knn(5), X, classes_of(y, 3), holdout, 15, "backward"))
    yield (
        "| nearest neighbours, 50,000 x 16, a backward step: extra "
        f"memory | {peak / 1e6:.0f} MB | | | bounded |"
    )


def validation():
    from sklearn.linear_model import LinearRegression, Ridge
    from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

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
        some = list(islice(cv.split(), 200))
        peer = seconds(partial(cross_val_score, model, X, y, cv=some, scoring=MSE), 0) * len(X) / len(some)
        work = f"`crossval`, {name}, leave-one-out, 5000 x 20"
        yield speedup(work, ours, f"`cross_val_score` {PART}", peer, 100)


def busy(*parts):
    return sse(*parts) + 0 * sum(range(500_000))


def own_function():
    X, y = regression_data(1000, 50)
    inside = [0.0]

    def timed(Xtrain, ytrain, Xtest, ytest):
        start = perf_counter()
        loss = sse(Xtrain, ytrain, Xtest, ytest)
        inside[0] += perf_counter() - start
        return loss

    runs = []
    for _ in range(5):
        inside[0], start = 0, perf_counter()
        search(timed, X, y, 10)()
        runs.append((perf_counter() - start, inside[0]))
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
            run = search(criterion, X, response(y), ten_folds(X), size, direction)
            ratios.append((seconds(run, 0.05), loop_seconds(criterion, run), criterion))
        ours, plain, worst = max(ratios, key=lambda times: times[0] / times[1])
        yield speedup(
            f"{name}; the least gain is by `{type(worst).__name__}`", ours, f"its plain call {PART}", plain, 1
        )


TABLES = {
    "linear": linear,
    "real": real,
    "criteria-classifiers": classifiers,
    "validation": validation,
    "own": own_function,
    "shapes": untuned_shapes,
}
