"""Best-subset and nested searches. R's leaps is timed if `Rscript`, with that package, is on the path."""

import math
import shutil
import subprocess
import tempfile
from functools import partial

import numpy as np

from octstats import bestsubset, criteria, cvpartition, nestedfs, sequentialfs
from tests.benchmarks.timing import ceiling, duration, peak_bytes, regression_data, seconds, speedup

# The least of a few runs, each of them the search alone.
_LEAPS = """
data <- as.matrix(read.table(commandArgs(TRUE)[1])); X <- data[, -1]; y <- data[, 1]
search <- function() leaps::regsubsets(X, y, nvmax = ncol(X), really.big = TRUE)
times <- c()
while (sum(times) < 2 && length(times) < 20) times <- c(times, system.time(fit <- search())[["elapsed"]])
cat(min(times), which(summary(fit)$which[which.min(summary(fit)$bic), -1]))
"""


def leaps_seconds(X, y, selected):
    with tempfile.NamedTemporaryFile() as file:
        np.savetxt(file.name, np.column_stack([y, X]))
        run = subprocess.run(["Rscript", "-e", _LEAPS, file.name], capture_output=True, text=True, check=True)
    taken, *columns = run.stdout.split()
    assert list(map(int, columns)) == (np.flatnonzero(selected) + 1).tolist()
    return float(taken)


def subsets():
    from mlxtend.feature_selection import ExhaustiveFeatureSelector
    from sklearn.linear_model import LinearRegression

    fun, cv = criteria.least_squares(), cvpartition(263, "KFold", 10, rng=0)
    X, y = regression_data(263, 19, 0.7)
    peer = ExhaustiveFeatureSelector(LinearRegression(), 9, 9, False, "neg_mean_squared_error", cv)
    each = seconds(lambda: peer.fit(X[:, :12], y)) / math.comb(12, 9)
    ours = seconds(lambda: bestsubset(fun, X, y, cv=cv))
    yield speedup(
        "`bestsubset`, least squares, 263 x 19, 10 folds",
        ours,
        "mlxtend, timed in part",
        each * 2**19,
        10_000,
    )
    X, y = regression_data(263, 25, 0.7)
    peak = peak_bytes(lambda: bestsubset(fun, X, y, cv=cv))
    yield ceiling("The same, 25 columns: memory", f"{peak / 1e6:.3g} MB", "500 MB", peak / 500e6, 1)

    if shutil.which("Rscript"):
        cases = {"independent": regression_data(1000, 40), "correlated": regression_data(1000, 40, 0.7)}
        for name, (X, y) in cases.items():
            search = partial(bestsubset, criteria.bic(), X, y, cv="none")
            yield speedup(
                f"`bestsubset`, BIC, 1000 x 40, {name} columns",
                seconds(search),
                "R's leaps",
                leaps_seconds(X, y, search()),
                1,
            )

    X, y = regression_data(1000, 50)
    for name, criterion, response in (("least squares", fun, y), ("5 neighbours", criteria.knn(5), y > 0)):
        one, nested = (
            seconds(partial(run, criterion, X, response, nfeatures=10, rng=0))
            for run in (sequentialfs, nestedfs)
        )
        yield ceiling(
            f"`nestedfs`, 5 outer sets, {name}, 1000 x 50",
            duration(nested),
            f"one search, {duration(one)}",
            nested / one,
            7,
        )


TABLES = {"subsets": subsets}
