"""The fast scorer of nearest neighbours.

A query is a test row and a move. Quick, rough searches (`neighbour_searches`) settle nearly all queries of a
step. Where the k-th and the next neighbour are too close to tell apart, the plain call's own search decides.
"""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._models.learner import cheapest
from ...._models.neighbours import (
    inverse_variances,
    majority,
    nearest,
    smallest,
    squared_distances,
    tree_pays,
)
from ...._search.moves import changed
from ..base import Problem
from ..pools import Pool, PoolScorer
from .searches import Rows, listed_nearest, swept_votes

# The most distances that are found at once by their definition, and the most weights that are remembered.
_MOST_DISTANCES, _MOST_WEIGHTS = 2**18, 2**21
# From this many rows, sorting each single column beats trying every row.
_SORTING_PAYS = 300
# A sweep shares its work among its moves, so a tree needs this many times the rows to beat it.
_SWEEP_ADVANTAGE = 3
# Moves that share one base of distances; fewer are quicker one by one.
_FEW_MOVES = 3
# A training set's sum of squares is found by subtraction while at least this share of the pool's is left.
_LEAST_SHARE_LEFT = 0.05


class KnnScorer(PoolScorer):
    def __init__(self, problem: Problem, k: int, standardize: bool, prior: Floats | None = None) -> None:
        super().__init__(problem)
        self._k, self._standardize, self._prior = k, standardize, prior
        X, self._codes = problem.X, problem.y.astype(np.min_scalar_type(-problem.y.max() - 1))
        # The middle value of a column takes off its offset, and leaves whole numbers whole.
        self._middles = np.partition(X, len(X) // 2, axis=0)[len(X) // 2].copy()
        is_whole = (np.rint(X) == X).all(axis=0) & (not standardize)
        self._whole_ranges = np.where(is_whole, np.ptp(X, axis=0), np.inf)

        @lru_cache(max(_MOST_WEIGHTS // max(X.shape[1], 1), 1))
        def exact_weights(pool: Pool, index: int) -> Floats:
            return inverse_variances(X[pool.train_rows(index)])

        self._exact_weights = exact_weights

    def pool_losses(self, pool: Pool, selected: Mask, blocks: Ints) -> Floats:
        adding, chosen = not selected[blocks[0, 0]], selected.nonzero()[0]
        width = len(chosen) + blocks.shape[1] * (1 if adding else -1)
        if (
            len(blocks) < _FEW_MOVES
            or self._k >= len(pool.rows)
            or (width <= 1 and len(pool.rows) >= _SORTING_PAYS)
            or tree_pays(len(pool.rows) / _SWEEP_ADVANTAGE, len(pool.tested), width)
        ):
            return np.column_stack(
                [self.selection_losses(pool, changed(selected, block)) for block in blocks]
            )
        squares = np.square(self._whole_ranges)
        largest = squares[chosen].sum() + squares[blocks].sum(axis=1)
        rows = self._rows(pool, chosen), self._rows(pool, blocks.T.ravel())
        predicted, unsure = swept_votes(*rows, adding, largest, self._k, partial(self._vote, pool))
        for place in np.flatnonzero(unsure.any(axis=1)).tolist():
            again = unsure[place].nonzero()[0]
            predicted[place, again] = self._by_definition(pool, changed(selected, blocks[place]), again)
        return self._errors(pool, predicted).T

    def selection_losses(self, pool: Pool, selected: Mask) -> Floats:
        columns, unsure = selected.nonzero()[0], np.arange(len(pool.tested))
        predicted: Ints = np.empty(len(unsure), dtype=np.intp)
        if len(columns) == 1 or (pool.holds_out and tree_pays(len(pool.rows), len(unsure), len(columns))):
            places, is_unsure = listed_nearest(self._rows(pool, columns), self._k)
            predicted, unsure = self._vote(pool, places, slice(None)), unsure[is_unsure]
        if len(unsure):
            predicted[unsure] = self._by_definition(pool, selected, unsure)
        return self._errors(pool, predicted)

    def _errors(self, pool: Pool, predicted: Ints) -> Floats:
        return np.add.reduceat(predicted != self.problem.y[pool.tested], pool.starts, axis=-1, dtype=float)

    def _by_definition(self, pool: Pool, selected: Mask, queries: Ints) -> Ints:
        """What the plain call predicts for these of the pool's test rows, ties and all."""
        X, k = self.problem.X[:, selected], self._k
        tested, testers = pool.tested[queries], pool.testers[queries]
        ends = [0, *(np.flatnonzero(testers[1:] != testers[:-1]) + 1).tolist(), len(queries)]
        runs = [(int(testers[start]), slice(start, end)) for start, end in pairwise(ends)]

        def weights(index: int) -> Floats | None:
            return self._exact_weights(pool, index)[selected] if self._standardize else None

        if len(queries) * len(pool.rows) <= _MOST_DISTANCES:
            distances, train, test = pool.barriers(queries).astype(float), X[pool.rows], X[tested]
            for index, run in runs if self._standardize else [(0, slice(len(test)))]:
                distances[run] += squared_distances(test[run], train, weights(index))
            places = smallest(distances, k)[0]
        elif not self._standardize and pool.holds_out and pool.sizes.max() == 1:
            # Leave-one-out: a row is among its own k + 1 nearest, unless as many earlier rows equal it.
            found = np.sort(nearest(X[pool.rows], X[tested], k + 1, None), axis=1)
            is_self = pool.rows[found] == tested[:, None]
            is_self[:, k] |= ~is_self.any(axis=1)
            places = found[~is_self].reshape(-1, k)
        else:
            places = np.empty((len(queries), k), dtype=np.intp)
            for index, run in runs:
                own = np.flatnonzero(pool.owners != index)
                places[run] = own[nearest(X[pool.rows[own]], X[tested[run]], k, weights(index))]
        return self._vote(pool, places.T, queries)

    def _vote(self, pool: Pool, places: Ints, queries: slice | Ints) -> Ints:
        """The winning classes. `places` among the pool's rows go by rank first, and by `queries` last."""
        y = self.problem.y
        votes = self._codes[pool.rows].take(places)
        if self._prior is None:
            return majority(votes.reshape(self._k, -1).T).reshape(votes.shape[1:])
        # A training row's vote weighs its class's prior over the size of that class.
        sets, classes = len(pool.sizes), len(self._prior)
        held_out = np.bincount(pool.testers * classes + y[pool.tested], minlength=sets * classes)
        sizes = np.bincount(y[pool.rows], minlength=classes) - held_out.reshape(sets, -1) * pool.holds_out
        weights = (self._prior / sizes.clip(1))[pool.testers[queries]]
        scores = np.stack([(votes == code).sum(axis=0) for code in range(classes)], axis=-1) * weights
        return np.asarray(cheapest(scores.reshape(-1, classes), None).argmax(axis=1).reshape(votes.shape[1:]))

    def _rows(self, pool: Pool, columns: Ints) -> Rows:
        X = self.problem.X.take(columns, axis=1)
        train, test = X[pool.rows] - self._middles[columns], X[pool.tested] - self._middles[columns]
        if not self._standardize:
            return Rows(pool, train, test, None)
        if pool.holds_out:
            weights = self._downdated_weights(pool, columns, train, test)
        else:
            weights = self._exact_weights(pool, 0)[None, columns]
        # In units that keep the values within the range of single precision.
        units = np.abs(train).max(axis=0)
        units[units == 0] = 1
        return Rows(pool, train / units, test / units, weights * units * units)

    def _downdated_weights(self, pool: Pool, columns: Ints, train: Floats, test: Floats) -> Floats:
        """One over each set's variances. Its sums are the pool's less those of its test rows."""
        counts, whole = (len(train) - pool.sizes)[:, None], np.square(train).sum(axis=0)
        sums = train.sum(axis=0) - np.add.reduceat(test, pool.starts)
        squares = whole - np.add.reduceat(np.square(test), pool.starts) - np.square(sums) / counts
        weights = np.where(whole > 0, (counts - 1) / squares, 0)
        for index in np.flatnonzero((squares < _LEAST_SHARE_LEFT * whole).any(axis=1)).tolist():
            weights[index] = self._exact_weights(pool, index)[columns]
        return weights
