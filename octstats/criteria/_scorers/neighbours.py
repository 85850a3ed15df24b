"""The fast scorer of nearest neighbours: squared distances add up column by column."""

import math

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.partition import slices
from ..._models.neighbours import (
    BLOCK,
    NEAR_TIE,
    exact_nearest,
    inverse_variances,
    majority,
    smallest,
    squared_distances,
    tree_pays,
)
from ..._search.moves import changed
from .base import Problem, SetBySet


class KnnScorer(SetBySet):
    def __init__(self, problem: Problem, k: int, standardize: bool) -> None:
        self._problem, self._k, self._standardize = problem, k, standardize
        X = problem.X
        # Sums of small whole numbers are exact in any order, so their ties are real ones.
        self._exact = not standardize and bool((np.rint(X) == X).all()) and np.ptp(X, axis=0).sum() < 2**26

    def _set_losses(self, selected: Mask, candidates: Ints, number: int) -> Floats:
        X, y, k = self._problem.X, self._problem.y, self._k
        sides = self._problem.validation.sides(number)
        train_rows, test_rows = sides[0], sides[-1]
        adding, size = not selected[candidates[0]], int(selected.sum())
        if k >= len(train_rows) or tree_pays(
            len(train_rows) / (3 if size else 1), len(test_rows), size + (1 if adding else -1)
        ):
            return np.full(len(candidates), np.nan)
        train, test, votes = X[train_rows], X[test_rows], y[train_rows]
        weights = inverse_variances(train) if self._standardize else None
        chosen = np.ascontiguousarray(train[:, selected])
        by_candidate = np.ascontiguousarray(train.T[candidates])
        factors = None if weights is None else weights[candidates]
        predicted = np.empty((len(test), len(candidates)), dtype=np.intp)
        unsure = np.empty(predicted.shape, dtype=bool)
        for rows in slices(
            len(test), min(16 * BLOCK // len(train), 8 * BLOCK // (len(candidates) * (k + 1)))
        ):
            base = squared_distances(
                test[rows][:, selected], chosen, None if weights is None else weights[selected]
            )
            step = _Step(base, by_candidate, test[rows][:, candidates], factors, adding)
            places, values = step.nearest(k + 1, prune=adding and size > 0)
            predicted[rows] = majority(votes[places[..., :k]].reshape(-1, k)).reshape(len(base), -1)
            magnitudes = values[..., k] if adding else base.max(axis=1, keepdims=True)
            unsure[rows] = ~(values[..., k] - values[..., k - 1] > NEAR_TIE * magnitudes)
        if not (self._exact or (adding and not size and weights is None)):
            for place in np.flatnonzero(unsure.any(axis=0)).tolist():
                columns, again = changed(selected, candidates[place]), unsure[:, place]
                found = exact_nearest(
                    train[:, columns],
                    test[again][:, columns],
                    k,
                    None if weights is None else weights[columns],
                )
                predicted[again, place] = majority(votes[found])
        return np.asarray((predicted != y[test_rows, None]).sum(axis=0), dtype=float)


class _Step:
    """Distances from some test rows to the training rows, with one candidate added or removed."""

    def __init__(
        self, base: Floats, train: Floats, test: Floats, factors: Floats | None, adding: bool
    ) -> None:
        self._base, self._train, self._test, self._factors = base, train, test, factors
        self._join = np.add if adding else np.subtract

    def nearest(self, k: int, prune: bool) -> tuple[Ints, Floats]:
        """The k nearest for each test row and candidate."""
        places, values = np.empty((*self._test.shape, k), dtype=np.intp), np.empty((*self._test.shape, k))
        shortlist = math.ceil(1.3 * math.sqrt(k * self._base.shape[1]))
        open_pairs = np.ones(self._test.shape, dtype=bool)
        if prune and 4 * shortlist < self._base.shape[1] and len(self._train) > 4:
            open_pairs = self._among_closest(shortlist, places, values)
        rows, candidates = open_pairs.nonzero()
        for part in slices(len(rows), BLOCK // self._base.shape[1]):
            pair = rows[part], candidates[part]
            gaps = self._train.take(pair[1], axis=0)
            gaps -= self._test[pair][:, None]
            gaps *= gaps
            if self._factors is not None:
                gaps *= self._factors[pair[1], None]
            places[pair], values[pair] = smallest(
                self._join(self._base.take(pair[0], axis=0), gaps, out=gaps), k
            )
        return places, values

    def _among_closest(self, length: int, places: Ints, values: Floats) -> Mask:
        """A new column only adds distance, so the rows that are closest now usually settle it.

        Fills in `places` and `values`, and returns the pairs of row and candidate that are still open.
        """
        order = np.argpartition(self._base, length, axis=1)
        beyond = np.take_along_axis(self._base, order[:, length, None], 1)
        closest = np.sort(order[:, :length], axis=1)
        base = np.take_along_axis(self._base, closest, 1)
        candidates, k = len(self._train), places.shape[2]
        for rows in slices(len(base), BLOCK // (length * candidates)):
            gaps = self._train.take(closest[rows], axis=1)
            gaps -= self._test[rows].T[:, :, None]
            gaps *= gaps
            if self._factors is not None:
                gaps *= self._factors[:, None, None]
            gaps += base[rows]
            found, distances = smallest(gaps.reshape(-1, length), k)
            by_row = found.reshape(candidates, -1, k).transpose(1, 0, 2)
            places[rows] = closest[np.arange(rows.start, rows.stop)[:, None, None], by_row]
            values[rows] = distances.reshape(candidates, -1, k).transpose(1, 0, 2)
        return ~(values[..., -1] < beyond)
