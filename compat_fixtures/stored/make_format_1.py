"""Writes the pickles beside it. It was run with octstats 0.1.0, numpy 1.26 and scikit-learn 1.6."""

import pickle
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

import octstats as oc
from octstats import criteria
from octstats.sklearn import SequentialSelector

assert oc.__version__ == "0.1.0"
hald, iris = oc.load("hald"), oc.load("fisheriris")
X, y = hald.ingredients, hald.heat
leave_out = oc.cvpartition(13, "LeaveOut")
partitions = [
    leave_out,
    oc.cvpartition(13, "KFold", 4, rng=1),
    oc.cvpartition(13, "Resubstitution"),
    oc.cvpartition(iris.species, "KFold", 3, rng=2),
    oc.cvpartition([1, 2, np.nan, 1, 2, 1, 2, 2], "HoldOut", 0.3, rng=3),
    oc.cvpartition(12, "KFold", 3, "GroupingVariables", np.arange(12) // 2, rng=4),
    oc.cvpartition("CustomPartition", [3, 1, 2, 1]),
]
searches = [
    {},
    {"direction": "backward"},
    {"nfeatures": 2},
    {"direction": "backward", "keep_out": [1, 2, 3, 4]},
]
histories = [
    oc.sequentialfs(criteria.least_squares(), X, y, cv=leave_out, nargout=2, **o)[1] for o in searches
]
regressions = [
    criteria.least_squares(False),
    criteria.ridge(2),
    criteria.tuned_ridge([1, 10], 3),
    criteria.aic(),
    criteria.bic(),
    criteria.deviance("gamma", "log"),
]
classifiers = [criteria.discriminant("quadratic", [1, 2, 3]), criteria.knn(5, True)]
selector = SequentialSelector(criteria.ridge(1), cv=leave_out, keep_out=[2]).fit(X, y)
# Each object stands beside what it gave when it was stored.
stored = {
    "plain": {
        "partitions": [
            (
                c,
                str(c),
                c.test("all"),
                c.training("all"),
                None if c.IsCustom else c.repartition(rng=5).test("all"),
            )
            for c in partitions
        ],
        "summary": (partitions[3].summary(), str(partitions[3].summary())),
        "histories": [(h, {**h, **vars(h)}) for h in histories],
        "options": oc.statset("Display", "iter", "MaxIter", 2),
        "loaded": [hald, iris],
        "regressions": [(c, c(X, y)) for c in regressions],
        "classifiers": [(c, c(iris.meas, iris.species)) for c in classifiers],
    },
    "sklearn": {
        "selector": (selector, selector.transform(X), selector.history_.Crit),
        "estimator": (criteria.estimator(Ridge(2)), criteria.estimator(Ridge(2))(X, y)),
    },
}
for name, objects in stored.items():
    Path(__file__).with_name(f"format_1_{name}.pickle").write_bytes(pickle.dumps(objects))
