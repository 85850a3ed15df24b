"""Every other public function, against its nearest peer, at three sizes."""

import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import sparse, stats
from sklearn import feature_selection, linear_model, metrics, model_selection, preprocessing
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

import octstats as oc
from octstats import criteria, selection
from octstats.sklearn import SequentialSelector
from tests.benchmarks.timing import (
    classes_of,
    duration,
    factor,
    peak_bytes,
    regression_data,
    seconds,
    speedup,
)
from tests.recorded import predict_linear, sse, with_ones

OCTAVE = shutil.which(os.environ.get("OCTAVE", "octave-cli"))
SIZES = ((150, 4), (10_000, 30), (100_000, 30))


def octave(code):
    return subprocess.run([OCTAVE, "-q", "--eval", code], capture_output=True, text=True, check=True).stdout


def octave_seconds(code):
    return float(octave(f"t = Inf; for i = 1:7, s = tic; {code}; t = min(t, toc(s)); end; disp(t)"))


def visit(c):
    for i in range(1, c.NumTestSets + 1):
        c.training(i), c.test(i)


def targets():
    rows = np.empty((1_000_000, 0))
    ours = seconds(lambda: visit(oc.cvpartition(len(rows), "KFold", 10)))
    peer = seconds(lambda: sum(1 for _ in model_selection.KFold(10, shuffle=True).split(rows)))
    yield speedup("build and visit 10 folds of 1,000,000 rows", ours, "shuffled `KFold`", peer, 2)
    small, large = (peak_bytes(lambda n=n: visit(oc.cvpartition(n, "LeaveOut"))) / n for n in (2000, 20_000))
    yield (
        f"| leave-one-out on 20,000 rows: memory | {large:.0f} bytes a row | "
        f"2000 rows, {small:.0f} bytes a row | | O(n) |"
    )
    for n, p in ((150, 4), (10_000, 50)):
        cases = model_cases(n, p)
        for name in ("`classify`", "`glmfit`, binomial"):
            ours, peer_name, peer = cases[name]
            yield speedup(f"{name}, {n:,} x {p}", seconds(ours), peer_name, seconds(peer), 2)


def partition_cases(n, p):
    random = np.random.default_rng(1)
    X, few, many = np.empty((n, 1)), random.integers(3, size=n), random.permutation(n) // 10
    text = np.array(["oak", "ash", "elm"])[few]
    c = oc.cvpartition(few, "KFold", 5)
    folds = c.test("all").argmax(axis=1)
    ms = model_selection

    def pair(arguments, splitter, *data):
        return (
            lambda: visit(oc.cvpartition(*arguments)),
            f"`{type(splitter).__name__}`",
            lambda: list(splitter.split(X, *data)),
        )

    stratified, grouped = ms.StratifiedKFold(5, shuffle=True), ("GroupingVariables", many)
    return {
        "`cvpartition`, k-fold": pair((n, "KFold", 5), ms.KFold(5, shuffle=True)),
        "holdout": pair((n, "HoldOut", 0.2), ms.ShuffleSplit(1, test_size=0.2)),
        "stratified, text labels": pair((text, "KFold", 5), stratified, text),
        "stratified, n / 10 classes": pair((many, "KFold", 5), stratified, many),
        "stratified holdout": pair((few, "HoldOut", 0.2), ms.StratifiedShuffleSplit(1, test_size=0.2), few),
        "n / 10 groups": pair((n, "KFold", 5, *grouped), ms.GroupKFold(5), None, many),
        "grouped holdout": pair(
            (n, "HoldOut", 0.2, *grouped), ms.GroupShuffleSplit(1, test_size=0.2), None, many
        ),
        "stratified and grouped": pair((few, "KFold", 5, *grouped), ms.StratifiedGroupKFold(5), few, many),
        "`repartition`": (
            lambda: visit(c.repartition()),
            "`StratifiedKFold`",
            lambda: list(stratified.split(X, few)),
        ),
        "`summary`": (c.summary, "`pandas.crosstab`", lambda: pd.crosstab(folds, few)),
    }


def random_cases(n, p):
    legacy, size = np.random.RandomState(0), n * p

    def old():
        oc.rand("seed", 1)
        oc.rand(size, 1)

    return {
        "`rand`": (lambda: oc.rand(size, 1), "`RandomState`", lambda: legacy.random_sample(size)),
        "`randn`": (lambda: oc.randn(size, 1), "`RandomState`", lambda: legacy.standard_normal(size)),
        "`randi`": (lambda: oc.randi(10, size, 1), "`RandomState`", lambda: legacy.randint(10, size=size)),
        "`randperm`": (lambda: oc.randperm(size), "`RandomState`", lambda: legacy.permutation(size)),
        "`rand('seed')`, the old generator": (old, "Octave", f"rand('seed', 1); x = rand({size}, 1)"),
    }


def model_cases(n, p):
    X, y = regression_data(n, p, 0.3, seed=2)
    design, three, two = with_ones(X), classes_of(y, 3), classes_of(y + 3 * np.sin(np.arange(n)), 2)
    text = np.array(["oak", "ash", "elm"])[three]
    fitted = sm.GLM(two, design, sm.families.Binomial()).fit()
    half = X[::2], three[::2], X[1::2], three[1::2]
    return {
        "`classify`": (
            lambda: oc.classify(X, X, three),
            "scikit-learn",
            lambda: LinearDiscriminantAnalysis().fit(X, three).predict(X),
        ),
        "`classify`, quadratic, text labels": (
            lambda: oc.classify(X, X, text, "quadratic"),
            "scikit-learn",
            lambda: QuadraticDiscriminantAnalysis().fit(X, text).predict(X),
        ),
        "`glmfit`, binomial": (
            lambda: oc.glmfit(X, two, "binomial"),
            "statsmodels",
            lambda: sm.GLM(two, design, sm.families.Binomial()).fit(),
        ),
        "`glmval`": (
            lambda: oc.glmval(fitted.params, X, "logit"),
            "statsmodels",
            lambda: fitted.predict(sm.add_constant(X)),
        ),
        "`regress`, 5 outputs": (
            lambda: oc.regress(y, design, nargout=5),
            "statsmodels",
            lambda: sm.OLS(y, design).fit().conf_int(),
        ),
        "`ridge`": (
            lambda: oc.ridge(y, X, 1),
            "scikit-learn",
            lambda: linear_model.Ridge().fit(preprocessing.scale(X), y),
        ),
        "`mldivide`": (lambda: oc.mldivide(X, y), "`lstsq`", lambda: np.linalg.lstsq(X, y, rcond=None)),
        "`zscore`": (lambda: oc.zscore(X), "scipy", lambda: stats.zscore(X, ddof=1)),
        "`confusionmat`": (
            lambda: oc.confusionmat(three, two),
            "scikit-learn",
            lambda: metrics.confusion_matrix(three, two),
        ),
        "`grp2idx`, text": (lambda: oc.grp2idx(text), "`pandas.factorize`", lambda: pd.factorize(text)),
        "`criteria.knn`, one call, 4 columns": (
            lambda: criteria.knn(5)(half[0][:, :4], half[1], half[2][:, :4], half[3]),
            "scikit-learn",
            lambda: KNeighborsClassifier().fit(half[0][:, :4], half[1]).predict(half[2][:, :4]),
        ),
        "`criteria.knn`, one call, 500 test rows": (
            lambda: criteria.knn(5)(*half[:2], half[2][:500], half[3][:500]),
            "scikit-learn",
            lambda: KNeighborsClassifier().fit(*half[:2]).predict(half[2][:500]),
        ),
    }


def selection_cases(n, p):
    X, y = regression_data(n, p, 0.3, seed=3)
    labels, penalties, train = classes_of(y, 3), np.logspace(-2, 2, 10), selection.outFold(X, 5, 0)
    model, blocks = linear_model.Ridge(fit_intercept=False), model_selection.KFold(5)
    select = feature_selection.SelectKBest(feature_selection.f_regression, k=2)
    return {
        "`foldIds`": (lambda: selection.foldIds(X, 5), "`KFold`", lambda: list(blocks.split(X))),
        "`inFold` and `outFold`, 5 folds": (
            lambda: [(selection.inFold(X, 5, f), selection.outFold(X, 5, f)) for f in range(5)],
            "`KFold`",
            lambda: list(blocks.split(X)),
        ),
        "`stratified`": (
            lambda: selection.stratified(X, labels, 5),
            "`StratifiedKFold`",
            lambda: list(model_selection.StratifiedKFold().split(X, labels)),
        ),
        "`heldRidge`": (
            lambda: selection.heldRidge(1, X, y, train),
            "`Ridge`",
            lambda: model.fit(X, y, train),
        ),
        "`foldError`": (
            lambda: selection.foldError(1, X, y, 5, 0),
            "`Ridge`",
            lambda: model.fit(X[train], y[train]).score(X[~train], y[~train]),
        ),
        "`crossError`": (
            lambda: selection.crossError(1, X, y, 5),
            "`cross_val_score`",
            lambda: model_selection.cross_val_score(model, X, y, cv=blocks),
        ),
        "`tunedRidge`, 10 penalties": (
            lambda: selection.tunedRidge(penalties, X, y, 5),
            "`RidgeCV`",
            lambda: linear_model.RidgeCV(penalties, fit_intercept=False, cv=blocks).fit(X, y),
        ),
        "`spreadScore`": (lambda: selection.spreadScore(X), "numpy", lambda: X.var(axis=0, ddof=1)),
        "`alignScore`, `keepBest`": (
            lambda: selection.keepBest(selection.alignScore(X, y), 2),
            "`SelectKBest`",
            lambda: select.fit(X, y).get_support(),
        ),
        "`keptColumns`": (lambda: selection.keptColumns(X, X[0] > 0), "numpy", lambda: X * (X[0] > 0)),
    }


def interface_cases(n, p):
    X, y = regression_data(n, min(p, 10), 0.3, seed=4)
    frame, series, thin = pd.DataFrame(X).add_prefix("x"), pd.Series(y), sparse.csr_array(X * (X > 1))
    model, built_in = linear_model.LinearRegression(), criteria.least_squares()
    peer = feature_selection.SequentialFeatureSelector(model, n_features_to_select=2, cv=5)

    def on_frames(*parts):
        return sse(*(part.to_numpy() for part in parts))

    def on_sparse(Xtrain, ytrain, Xtest, ytest):
        return sse(Xtrain.toarray(), ytrain, Xtest.toarray(), ytest)

    def search(fun, X, y):
        return lambda: oc.sequentialfs(fun, X, y, cv=5, nfeatures=2), "scikit-learn", lambda: peer.fit(X, y)

    return {
        "`sequentialfs`, built-in, array": search(built_in, X, y),
        "built-in, DataFrame": search(built_in, frame, series),
        "built-in, sparse": search(built_in, thin, y),
        "own function, array": search(sse, X, y),
        "own function, DataFrame": search(on_frames, frame, series),
        "own function, sparse": search(on_sparse, thin, y),
        "`criteria.estimator`": search(criteria.estimator(model), X, y),
        "`SequentialSelector`": (
            lambda: SequentialSelector(n_features_to_select=2, cv=5).fit(frame, y),
            "scikit-learn",
            lambda: peer.fit(frame, y),
        ),
        "`crossval('mse')`": (
            lambda: oc.crossval("mse", X, y, "Predfun", predict_linear, "KFold", 5),
            "`cross_val_score`",
            lambda: model_selection.cross_val_score(model, X, y, cv=5),
        ),
    }


def every_function():
    for cases_at in (partition_cases, random_cases, model_cases, selection_cases, interface_cases):
        by_size = [cases_at(*size) for size in SIZES]
        for name, (_, peer_name, _) in by_size[0].items():
            cells = []
            for ours, _, peer in (cases[name] for cases in by_size):
                oc.rng(0)
                own = seconds(ours, 0.1)
                theirs = seconds(peer, 0.1) if callable(peer) else OCTAVE and octave_seconds(peer)
                cells.append(duration(own) + (f", {factor(theirs / own)}" if theirs else ""))
            yield f"| {name} | {peer_name} | {' | '.join(cells)} |"


every_function.header = (
    "| Function | Peer |" + "".join(f" {n:,} x {p} |" for n, p in SIZES) + "\n|---|---|---|---|---|"
)


TABLES = {"targets": targets, "functions": every_function}
