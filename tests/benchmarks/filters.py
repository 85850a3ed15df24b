"""The lasso, relieff, and the functions that filter and prepare columns."""

import warnings
from functools import partial

import numpy as np

import octstats as oc
from tests.benchmarks.real_data import ARRHYTHMIA
from tests.benchmarks.timing import classes_of, memory, regression_data, seconds, speedup


def _lasso_cases():
    yield "5000 x 60", *regression_data(5000, 60), 1, 2
    yield "200 x 2000", *regression_data(200, 2000), 1, 2
    yield "50,000 x 60, correlated", *regression_data(50_000, 60, 0.9), 1, None
    yield "2000 x 500", *regression_data(2000, 500), 1, None
    yield "5000 x 60, Alpha 0.5", *regression_data(5000, 60), 0.5, None
    yield "200 x 2000, Alpha 0.5", *regression_data(200, 2000), 0.5, None
    hald = oc.load("hald")
    yield "hald", hald.ingredients, hald.heat, 1, None
    if ARRHYTHMIA.exists():
        table = oc.rmmissing(np.genfromtxt(ARRHYTHMIA, delimiter=","), 2)
        yield "arrhythmia", table[:, :-1], 1.0 * (table[:, -1] > 1), 1, None


def lasso():
    """LassoCV has its default tolerance, which is quicker and less accurate than an exact path."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import ElasticNetCV

    warnings.simplefilter("ignore", ConvergenceWarning)
    for name, X, y, alpha, target in _lasso_cases():
        X, c = oc.zscore(X, 1), oc.cvpartition(len(y), "KFold", 10, rng=0)
        ours = partial(oc.lasso, X, y, alpha=alpha, cv=c, nargout=2)
        peer = ElasticNetCV(l1_ratio=alpha, alphas=ours()[1].Lambda, cv=c)
        yield speedup(
            f"`lasso`, 10 folds, {name}",
            seconds(ours, 0.2),
            "`LassoCV`" if alpha == 1 else "`ElasticNetCV`",
            seconds(partial(peer.fit, X, y), 0.2),
            target,
        )


def relieff():
    from skrebate import ReliefF

    for rows, width, classes, target in (
        (2000, 100, 2, 10),
        (150, 4, 3, None),
        (200, 2000, 2, None),
        (500, 50, 0, None),
    ):
        X, y = regression_data(rows, width)
        y, method = (classes_of(y, classes), "classification") if classes else (y, "regression")
        ours = seconds(partial(oc.relieff, X, y, 10, method=method), 0.2)
        peer = seconds(partial(ReliefF(n_neighbors=10).fit, X, y), 0.2)
        yield speedup(f"`relieff`, {method}, {rows} x {width}", ours, "skrebate", peer, target)
    X, y = regression_data(50_000, 100)
    yield memory("`relieff`, 50,000 x 100, 200 updates", lambda: oc.relieff(X, y > 0, 10, updates=200), X, 2)


def _thin_calls(rows, width):
    import pandas as pd
    from scipy import stats
    from sklearn import decomposition, metrics, preprocessing

    X, y = regression_data(rows, width)
    first, second, labels, groups = X[y > 0], X[y <= 0], y > X[:, 1], classes_of(y, 5) + 1
    gaps = np.where(X > 2.5, np.nan, X)
    frame, few = pd.DataFrame(gaps), X[:, :4]
    encoder = preprocessing.OneHotEncoder(sparse_output=False)
    return {
        "`ttest2`": (
            lambda: oc.ttest2(first, second, nargout=2),
            "scipy",
            lambda: stats.ttest_ind(first, second),
        ),
        "`corr`": (lambda: oc.corr(X), "numpy", lambda: np.corrcoef(X.T)),
        "`corr` with y, and p-values": (
            lambda: oc.corr(X, y, nargout=2),
            "scipy",
            lambda: stats.pearsonr(X, y[:, None]),
        ),
        "`corr`, Spearman": (
            lambda: oc.corr(X, type="spearman", nargout=2),
            "scipy",
            lambda: stats.spearmanr(X),
        ),
        "`corr`, Kendall, 4 columns": (
            lambda: oc.corr(few, type="kendall"),
            "pandas",
            lambda: pd.DataFrame(few).corr("kendall"),
        ),
        "`corr`, pairwise, DataFrame": (lambda: oc.corr(frame, rows="pairwise"), "pandas", frame.corr),
        "`ecdf`": (lambda: oc.ecdf(y, nargout=2), "scipy", lambda: stats.ecdf(y)),
        "`pca`": (lambda: oc.pca(X, nargout=3), "scikit-learn", lambda: decomposition.PCA().fit_transform(X)),
        "`dummyvar`": (
            lambda: oc.dummyvar(groups),
            "scikit-learn",
            lambda: encoder.fit_transform(groups[:, None]),
        ),
        "`rmmissing`, DataFrame": (lambda: oc.rmmissing(frame), "pandas", frame.dropna),
        "`perfcurve`": (
            lambda: oc.perfcurve(labels, y, True, nargout=4),
            "scikit-learn",
            lambda: metrics.roc_curve(labels, y),
        ),
    }


def filters():
    for rows, width in ((150, 4), (5000, 50), (50_000, 50)):
        for name, (ours, peer_name, peer) in _thin_calls(rows, width).items():
            yield speedup(
                f"{name}, {rows:,} x {width}", seconds(ours, 0.05), peer_name, seconds(peer, 0.05), 2
            )


TABLES = {"lasso": lasso, "relieff": relieff, "filters": filters}
