"""Classifiers that weigh a density for each class."""

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from .._arrays import Array, Floats, Ints
from .._core.partition import slices
from .learner import ClassFit, cheapest

# Rows are scored in blocks of about this many numbers, which stay in the processor's cache.
_BLOCK = 2**15
# So that wide rows still make products of matrices, and not of vectors.
_LEAST_ROWS = 256
# Past this many rows, comparing whole classes beats argmax, which goes row by row.
_MANY_ROWS = 1000
# Multiplied out, a squared distance keeps 12 digits if its class is within this one of the origin.
EXPANSION_LIMIT = 1e4


class DensityFit(ClassFit):
    @abstractmethod
    def _block_logs(self, X: Floats) -> Floats:
        """Shape (classes, rows): log(prior * density), less any term that is the same for all classes."""

    def _by_blocks(self, X: Floats, reduced: Callable[[Floats], Array]) -> Array:
        # A row that is infinitely far from every class becomes NaN.
        with np.errstate(all="ignore"):
            if X.size <= _BLOCK:
                return reduced(self._block_logs(X))
            step = max(_BLOCK // X.shape[1], _LEAST_ROWS)
            return np.hstack([reduced(self._block_logs(X[rows])) for rows in slices(len(X), step)])

    def logs(self, X: Floats) -> Floats:
        return self._by_blocks(X, np.asarray)

    def scores(self, X: Floats) -> Floats:
        return _posteriors(self.logs(X))

    def decide(self, X: Floats, cost: Floats | None) -> tuple[Ints, Floats]:
        logs = self.logs(X)
        if cost is None:
            return highest(logs), _posteriors(logs)
        scores = _posteriors(logs)
        return cheapest(scores, cost).argmax(axis=1), scores

    def quick_classes(self, X: Floats) -> Ints | None:
        codes = self._by_blocks(X, _highest_if_finite)
        return codes if np.minimum.reduce(codes) >= 0 else None


def _highest_if_finite(logs: Floats) -> Ints:
    return highest(logs) if math.isfinite(np.minimum.reduce(logs, None)) else np.array([-1])


def class_blocks(classes: int, X: Floats) -> list[slice]:
    """Classes that can be scored together: all of them if the rows are few, to save calls."""
    return [slice(None)] if classes * X.size <= _BLOCK else slices(classes, _BLOCK // X.size)


def highest(logs: Floats) -> Ints:
    """For each column, the first row that has its highest value."""
    if logs.shape[1] < _MANY_ROWS:
        return np.asarray(logs.argmax(axis=0))
    best, found = logs.max(axis=0), np.zeros(logs.shape[1], dtype=np.intp)
    short = np.ones(len(best), dtype=bool)
    for row in logs[:-1]:
        short &= row < best
        found += short
    return found


def _posteriors(logs: Floats) -> Floats:
    """Shape (rows, classes). It overwrites `logs`."""
    with np.errstate(invalid="ignore"):
        logs -= logs.max(axis=0)
    np.exp(logs, out=logs)
    logs /= logs.sum(axis=0)
    return logs.T
