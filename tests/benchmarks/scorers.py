"""The fast scorers of classifiers and of deviance: against scikit-learn, and on awkward and real data."""

import math

import numpy as np

import octstats
from octstats import criteria, cvpartition, sequentialfs
from tests.benchmarks.real_data import real_data
from tests.benchmarks.timing import CLOCK, ceiling, classes_of, duration, regression_data, seconds, speedup

LINEAR, QUADRATIC = criteria.discriminant(), criteria.discriminant("quadratic")
KNN, LOGISTIC = criteria.knn(5), criteria.deviance("binomial")


def search(criterion, X, y, size=10, direction="forward", cv=None):
    cv = cv or cvpartition(len(X), "KFold", 10, rng=0)
    return lambda: sequentialfs(criterion, X, y, cv=cv, nfeatures=size, direction=direction, nargout=2)[1]


def selector_seconds(model, scoring, X, y, history, sample=3):
    """scikit-learn's selector is one `cross_val_score` for each candidate. This times a few of each step."""
    from sklearn.model_selection import cross_val_score

    splits, total = list(cvpartition(len(X), "KFold", 10, rng=0).split()), 0
    for selected in [np.zeros(X.shape[1], dtype=bool), *history.In[:-1]]:
        candidates, start = np.flatnonzero(~selected), CLOCK()
        for column in candidates[-sample:]:
            cross_val_score(model, X[:, [*selected.nonzero()[0], column]], y, cv=splits, scoring=scoring)
        total += (CLOCK() - start) * len(candidates) / sample
    return total


def against_sklearn():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier

    X, y = regression_data(1000, 50)
    for work, criterion, model, classes, target in (
        ("5 nearest neighbours, 1000 x 50, forward to 10", KNN, KNeighborsClassifier(5), 3, 100),
        ("logistic deviance, the same", LOGISTIC, LogisticRegression(C=np.inf), 2, 100),
        (
            "`templateDiscriminant`, the same",
            octstats.templateDiscriminant(),
            LinearDiscriminantAnalysis(),
            3,
            500,
        ),
        ("`templateNaiveBayes`, the same", octstats.templateNaiveBayes(), GaussianNB(), 3, 500),
    ):
        ours = search(criterion, X, labels := classes_of(y, classes))
        peer = selector_seconds(
            model, "neg_log_loss" if criterion is LOGISTIC else "accuracy", X, labels, ours()
        )
        yield speedup(work, seconds(ours), "scikit-learn (part, scaled up)", peer, target)


def against(work, hard, reference, easy, most=3):
    ours, usual = seconds(hard, 0.2), seconds(easy, 0.2)
    return ceiling(work, duration(ours), f"{reference}, {duration(usual)}", ours / usual, most)


def against_normal_data(work, criterion, X, y, *options):
    normal, response = regression_data(*X.shape)
    classes = np.sort(y)[response.argsort().argsort()]
    return against(
        work, search(criterion, X, y, *options), "normal data", search(criterion, normal, classes, *options)
    )


def awkward_data():
    X, y = regression_data(1000, 50)
    three = classes_of(y, 3)
    usual = search(QUADRATIC, X, three)
    few = np.where(np.arange(len(X)) < 3, 3, three)
    yield against(
        "quadratic discriminant, 1000 x 50, a class of 3 rows", search(QUADRATIC, X, few), "without", usual
    )
    dummy = np.column_stack([(three == 2) & (X[:, 0] > 0.5), X[:, 1:]])
    yield against("the same, a dummy seen in one class", search(QUADRATIC, dummy, three), "without", usual)

    def leave_one_out(rows, decimals):
        X, y = regression_data(rows, 4)
        return search(KNN, X.round(decimals), classes_of(y, 3), 3, cv=cvpartition(rows, "LeaveOut"))

    growth = math.ceil(10 * math.log(20_000) / math.log(2000))
    for work, decimals in (("`knn`, leave-one-out, 20,000 x 4", 15), ("the same, rounded to one decimal", 1)):
        yield against(
            work, leave_one_out(20_000, decimals), "2000 rows", leave_one_out(2000, decimals), growth
        )


def on_real_data():
    for name, X, _, y in real_data():
        for model, criterion in (("logistic deviance", LOGISTIC), ("linear discriminant", LINEAR)):
            yield against_normal_data(f"{name}, {model}, forward to 10", criterion, X, y)
            if name != "arrhythmia":
                yield against_normal_data(
                    "the same, 5 steps back", criterion, X, y, X.shape[1] - 5, "backward"
                )
        if name == "arrhythmia":
            start = CLOCK()
            size = sequentialfs(LOGISTIC, X, y, cv=cvpartition(len(X), "KFold", 10, rng=0)).sum()
            taken = duration(CLOCK() - start)
            yield f"| arrhythmia, logistic deviance, to the end at {size} columns | {taken} | | | ends |"


TABLES = {"scorers": against_sklearn, "awkward": awkward_data, "real_classes": on_real_data}
