"""MATLAB's random numbers and folds, and UseParallel with no thread variable set."""

import os
import subprocess
import sys
import time

import numpy as np

from octstats import matlab, sequentialfs
from tests.benchmarks.timing import regression_data, seconds, speedup


def dialect():
    from sklearn import model_selection as peers

    from tests.benchmarks.functions import visit

    legacy, n = np.random.RandomState(0), 1_000_000
    for name, ours, peer, target in (
        ("randn", lambda: matlab.randn(n, 1), lambda: legacy.standard_normal(n), 0.5),
        ("randi", lambda: matlab.randi(10, n, 1), lambda: legacy.randint(10, size=n), None),
        ("randperm", lambda: matlab.randperm(n), lambda: legacy.permutation(n), None),
    ):
        yield speedup(
            f"MATLAB's `{name}`, {n:,} draws", seconds(ours), "`RandomState`", seconds(peer), target
        )
    for n in (10_000, 1_000_000):
        X, labels = np.empty((n, 0)), np.array(["oak", "ash", "elm"])[legacy.randint(3, size=n)]
        for name, arguments, splitter in (
            ("10 folds", (n, "KFold", 10), peers.KFold(10, shuffle=True)),
            ("10 stratified folds", (labels, "KFold", 10), peers.StratifiedKFold(10, shuffle=True)),
            ("holdout", (n, "Holdout", 0.2), peers.ShuffleSplit(1, test_size=0.2)),
            ("stratified holdout", (labels, "Holdout", 0.2), peers.StratifiedShuffleSplit(1, test_size=0.2)),
        ):
            ours = seconds(lambda arguments=arguments: visit(matlab.cvpartition(*arguments)), 0.2)
            peer = seconds(lambda s=splitter, X=X, y=labels: sum(1 for _ in s.split(X, y)), 0.2)
            yield speedup(f"MATLAB's {name}, {n:,} rows", ours, f"`{type(splitter).__name__}`", peer, 2)


def kernel_ridge(Xtrain, ytrain, Xtest, ytest):
    def kernel(rows):
        return (1 + rows @ Xtrain.T / Xtrain.shape[1]) ** 2

    values, vectors = np.linalg.eigh(kernel(Xtrain))
    return ((ytest - kernel(Xtest) @ (vectors @ (ytrain @ vectors / (values + 1)))) ** 2).sum()


def cosine_series(Xtrain, ytrain, Xtest, ytest):
    def basis(rows):
        return np.cos(rows[:, :, None] * np.arange(60) / 4).reshape(len(rows), -1)

    return ((ytest - basis(Xtest) @ np.linalg.lstsq(basis(Xtrain), ytrain, rcond=None)[0]) ** 2).sum()


def print_search_times(fun, rows):
    X, y = regression_data(rows, 8)
    for flag in (False, True):
        times = []
        for _ in range(3):
            start = time.perf_counter()
            sequentialfs(fun, X, y, nfeatures=2, options={"UseParallel": flag}, rng=0)
            times.append(time.perf_counter() - start)
        print(min(times))


def parallel():
    """In a process of its own, since the other tables hold BLAS to one thread."""
    defaults = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    # The better a function's BLAS calls already use both cores, the less is left to gain.
    for name, fun, rows, target in (
        ("least squares on a cosine series", cosine_series, 2000, 1.6),
        ("kernel ridge", kernel_ridge, 400, None),
    ):
        code = f"from {__name__} import *; print_search_times({fun.__name__}, {rows})"
        serial, spread = map(
            float, subprocess.check_output([sys.executable, "-c", code], env=defaults).split()
        )
        work = f"{name}, {rows} rows, `UseParallel` on 2 cores, no thread variable set, workers started"
        yield speedup(work, spread, "serial", serial, target)


TABLES = {"dialect": dialect, "parallel": parallel}
