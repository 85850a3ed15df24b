"""The one fast scorer of least squares, ridge, AIC and BIC.

It works on cross products, which is quick but loses digits where columns, or the response, are nearly
explained by the selection. It then goes back to the data, takes the selection out of every column
there, and carries on from the products of what is left.
"""

from dataclasses import dataclass

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.partition import IN_NO_SET, Partition, Splits
from ..._models.basis import SMALLEST_LENGTH, inverses, rounding_noise
from .base import FoldScorer, Problem
from .elimination import MOST_CANCELLATION, Elimination, Leverages
from .moments import Columns, FullMoments, Moments, full_moments, moments_of
from .residuals import residuals_of

_NO_CHANGE = -1
_MOST_CELLS = 2**25
# The plain call's own rounding grows with the ratio of raw to orthogonalised columns, at about this rate.
_PLAIN_ERROR = 0.1


@dataclass
class _State:
    elimination: Elimination | Leverages
    places: Ints
    """Each column's place in the elimination, or _NO_CHANGE if adding or removing it keeps the span."""


def _sizes(squares: Floats, magnitudes: Floats, noise: Floats) -> Floats:
    """The last term keeps clear of where the plain call would find that a column adds no rank."""
    return (
        squares
        + _PLAIN_ERROR * np.sqrt(squares) * magnitudes
        + MOST_CANCELLATION * (10 * noise + SMALLEST_LENGTH) ** 2
    )


class LinearScorer(FoldScorer):
    def __init__(self, problem: Problem, penalty: float, intercept: bool) -> None:
        self._X, self._Y, self._forward = problem.X, problem.y, False
        self._penalty, self._intercept = penalty, intercept
        validation = problem.validation
        self._sets = len(validation.test_sizes)
        self._repetitions: list[Splits] = list(validation.repetitions)
        self._left_out = _left_out_rows(self._repetitions)
        if self._left_out is not None:
            folds = np.full(len(self._X), IN_NO_SET, dtype=np.int8)
            folds[self._left_out] = 0
            self._repetitions = [Partition(folds, 1, resubstitutes=True)]
        self._shares = np.concatenate([splits.test_sizes for splits in self._repetitions]) / len(self._X)
        self._selected: Mask | None = None
        self._state: _State | None = None
        self._is_fresh = False
        self._spent = 0.0

    def losses(self, selected: Mask) -> Floats:
        return self._rated(selected, None)[:, 0]

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        return self._rated(selected, candidates)

    def _rated(self, selected: Mask, candidates: Ints | None) -> Floats:
        forward = (
            not selected[candidates[0]] if candidates is not None else self._forward or not selected.any()
        )
        if forward != self._forward:
            self._forward, self._selected = forward, None
        elif (
            self._selected is not None
            and (self._selected & ~selected if forward else selected & ~self._selected).any()
        ):
            self._selected = None
        self._move_to(selected)
        losses = self._read(candidates)
        doubtful = 0 if self._is_fresh else np.count_nonzero(np.isnan(losses))
        if doubtful:
            # Go back to the data once plain calls would have cost as much. Both are in nanoseconds, roughly.
            self._spent += doubtful * (1e5 + 10 * len(self._X) * (1 + int(selected.sum())))
            if self._spent > 1e6 + 15 * self._X.size:
                self._rebase(selected)
                return self._read(candidates)
        return losses

    def _read(self, candidates: Ints | None) -> Floats:
        state = self._state
        if state is None:
            return np.full((self._sets, 1 if candidates is None else len(candidates)), np.nan)
        if candidates is None:
            return state.elimination.losses()[:, None]
        places = state.places[candidates]
        losses = state.elimination.changed_losses().take(places, axis=1)
        if places.min() == _NO_CHANGE:
            losses[:, places == _NO_CHANGE] = state.elimination.losses()[:, None]
        return losses

    def _move_to(self, selected: Mask) -> None:
        if self._selected is None:
            self._selected = np.zeros_like(selected)
            if not self._forward:
                self._rebase(selected)
                return
            self._state = self._from_raw_columns()
        for column in (selected != self._selected).nonzero()[0].tolist():
            self._is_fresh = False
            if self._state is not None and self._state.places[column] != _NO_CHANGE:
                self._state.elimination.pivot(self._state.places[column])
            elif not self._forward:
                # A column that only repeated this one now matters.
                self._rebase(selected)
        self._selected = selected

    def _rebase(self, selected: Mask) -> None:
        self._selected, self._is_fresh, self._spent = selected, True, 0
        self._state = None
        size = int(selected.sum())
        fits = self._penalty or size + self._intercept < len(self._X)
        if fits and (self._forward or len(self._shares) * size**2 <= _MOST_CELLS):
            self._state = self._for_adding(selected) if self._forward else self._for_removing(selected)

    def _from_raw_columns(self) -> _State:
        """Needs no copy of the data. A rough mean will do, since the intercept takes the rest."""
        X, Y = self._X, self._Y
        sample = X[:: max(len(X) // 64, 1)]
        shift = np.ones(len(sample)) @ sample / len(sample) if self._intercept else np.zeros(X.shape[1])
        penalties = self._padded(np.full(X.shape[1], self._penalty))
        columns = Columns(X, Y - Y.mean(axis=0) if self._intercept else Y, self._intercept, shift, penalties)
        moments = moments_of(columns, self._repetitions)
        squares = np.add(*moments.diagonals).max(axis=0)
        sizes = _sizes(squares, 0 * squares, rounding_noise(0 * squares, self._padded(shift), len(X)))
        return _State(self._started(columns, moments, sizes, []), np.arange(X.shape[1]))

    def _padded(self, of_predictors: Floats) -> Floats:
        return np.concatenate([of_predictors, np.zeros(self._intercept + self._Y.shape[1])])

    def _started(
        self, columns: Columns, moments: Moments, sizes: Floats, chosen: list[int]
    ) -> Elimination | Leverages:
        responses = self._Y.shape[1]
        whole = Elimination(moments, responses, sizes, self._shares, np.ones(len(self._shares), dtype=bool))
        elimination: Elimination | Leverages = whole
        if self._left_out is not None:
            elimination = Leverages(
                whole, columns.block(self._left_out), np.zeros(self._sets), responses, True
            )
        for place in [columns.X.shape[1]] * self._intercept + chosen:
            elimination.pivot(place)
        return elimination

    def _with_constant(self, by_column: Floats, width: int, value: float) -> Floats:
        """Make room for the intercept, between the predictors and the responses."""
        return np.insert(by_column, width, value, axis=-1) if self._intercept else by_column

    def _penalty_rows(self, coefficients: Floats, width: int) -> Floats | None:
        return (
            self._with_constant(-np.sqrt(self._penalty) * coefficients, width, 0) if self._penalty else None
        )

    def _for_adding(self, selected: Mask) -> _State | None:
        width = len(selected)
        found = residuals_of(self._X, self._Y, selected.nonzero()[0], self._penalty, self._intercept)
        if found is None:
            return None
        penalty_rows = self._penalty_rows(found.coefficients, width)
        X, Y = np.ascontiguousarray(found.values[:, :width]), found.values[:, width:]
        columns = Columns(X, Y, self._intercept, 0, self._padded(self._penalty * ~selected), penalty_rows)
        sizes = self._with_constant(_sizes(found.squares, found.magnitudes, found.noise), width, 1)
        elimination = self._started(
            columns, moments_of(columns, self._repetitions), sizes, found.kept.tolist()
        )
        return _State(elimination, np.where(found.redundant, _NO_CHANGE, np.arange(width)))

    def _for_removing(self, selected: Mask) -> _State | None:
        chosen = selected.nonzero()[0]
        found = residuals_of(
            self._X[:, chosen], self._Y, np.arange(len(chosen)), self._penalty, self._intercept
        )
        if found is None:
            return None
        rank, responses, whitener = len(found.kept), self._Y.shape[1], found.whitener
        terms = rank + self._intercept
        used = np.append(found.kept, len(chosen) + np.arange(responses))
        penalty_rows = self._penalty_rows(found.coefficients[:, used], rank)
        columns = Columns(
            found.values[:, found.kept], found.values[:, -responses:], self._intercept, 0, 0, penalty_rows
        )
        moments = full_moments(columns, self._repetitions)
        inverse = inverses(moments.train[:, :terms, :terms])
        corrections = inverse @ moments.train[:, :terms, terms:]

        # The dual basis and the residuals of each set, in terms of the orthonormal columns.
        vectors = np.zeros((len(inverse), columns.width, rank + responses))
        vectors[:, :terms, :rank] = inverse[:, :, :rank] @ whitener.T
        vectors[:, :terms, rank:] = -corrections
        vectors[:, terms:, rank:] = np.eye(responses)
        train = np.zeros((len(inverse), rank + responses, rank + responses))
        train[:, :rank] = whitener @ vectors[:, :rank]
        train[:, :rank, rank:] -= found.coefficients[:, -responses:]
        train[:, rank:, :rank] = train[:, :rank, rank:].transpose(0, 2, 1)
        dual = FullMoments(train, vectors.transpose(0, 2, 1) @ moments.test @ vectors)

        stretch = np.abs(inverse).max(axis=(1, 2), initial=1)[:, None]
        own_sizes = _sizes(found.squares, found.magnitudes, found.noise)
        growth = stretch + own_sizes[found.kept].max(initial=0)
        sizes = np.hstack([dual.diagonals[0][:, :rank] * growth, own_sizes[-responses:] * stretch])
        whole = Elimination(dual, responses, sizes, self._shares, growth[:, 0] <= MOST_CANCELLATION)
        places = np.full(len(selected), _NO_CHANGE)
        places[chosen[found.kept]] = np.where(found.involved, _NO_CHANGE, np.arange(rank))
        if self._left_out is None:
            return _State(whole, places)
        block = columns.block(self._left_out)
        leverages = np.einsum("ij,ij->i", block[:, :terms] @ inverse[0], block[:, :terms])
        return _State(Leverages(whole, block @ vectors[0], leverages, responses, False), places)


def _left_out_rows(repetitions: list[Splits]) -> Ints | None:
    """The row of each set, if this is leave-one-out."""
    splits = repetitions[0]
    if (
        len(repetitions) > 1
        or not isinstance(splits, Partition)
        or len(splits) < 2
        or splits.train_sizes[0] != len(splits) - 1
    ):
        return None
    return splits.tested_rows if (splits.test_sizes == 1).all() else None
