"""Reads the cases in compat_fixtures/, whose README gives their format."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import octstats

FIXTURES = Path(__file__).parent.parent / "compat_fixtures"


def cases(name):
    return [pytest.param(case, id=case["id"]) for case in json.loads((FIXTURES / f"{name}.json").read_text())]


@cache
def _data():
    return (
        json.loads((FIXTURES / "data.json").read_text()) | octstats.load("hald") | octstats.load("fisheriris")
    )


def data(name):
    return np.array(_data()[name])


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def predict_linear(Xtrain, ytrain, Xtest):
    return with_ones(Xtest) @ np.linalg.lstsq(with_ones(Xtrain), ytrain, rcond=None)[0]


def sse(Xtrain, ytrain, Xtest, ytest):
    return np.sum((ytest - predict_linear(Xtrain, ytrain, Xtest)) ** 2)


def noisy_sse(*parts):
    return sse(*parts) + 10 * octstats.rand()


def weighted_sse(Xtrain, ytrain, wtrain, Xtest, ytest, wtest):
    roots = np.sqrt(wtrain)
    b = np.linalg.lstsq(with_ones(Xtrain) * roots[:, None], ytrain * roots, rcond=None)[0]
    return wtest @ (ytest - with_ones(Xtest) @ b) ** 2


def bic(X, y):
    return len(y) * np.log(sse(X, y, X, y) / len(y)) + (X.shape[1] + 1) * np.log(len(y))


def centroid_errors(Xtrain, ytrain, Xtest, ytest):
    classes = np.unique(ytrain)
    means = np.array([Xtrain[ytrain == label].mean(axis=0) for label in classes])
    return np.sum(classes[((Xtest[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)] != ytest)


def mean_shift(Xtrain, Xtest):
    return Xtest.mean(axis=0) - Xtrain.mean(axis=0)


def argument(value):
    if isinstance(value, list):
        return np.array(value)
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "data":
        return data(content)
    if kind == "struct":
        return content
    if kind == "table":
        return lambda X, *rest: content[int(X[0].sum())]
    if kind == "fun":
        return globals()[content]
    return call(kind, content)


def call(name, args, **keywords):
    return getattr(octstats, name)(*map(argument, args), **keywords)


def seed(case):
    if "seed" in case:
        call(case["seed"][0], case["seed"][1:])
