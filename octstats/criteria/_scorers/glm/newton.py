"""Newton's method for many generalised linear models that share most of their columns and rows.

With scores s and information i of the rows, a step solves (A' diag(i) A) d = A's (McCullagh and Nelder,
Generalized Linear Models, 2.5). Once steps are small the Hessian hardly changes, and its inverse is used
again (the chord method: Kelley, Iterative Methods for Linear and Nonlinear Equations, 5.4).

The answer must be that of `fit_finite`: the fit to the softened responses if the rows are separated, and
else to the true ones. Softening only takes a constant vector from A's. So each step sees how far that would
move the fit, and aims at the softened optimum unless that is plainly next to the true one.
"""

import math

import numpy as np

from ...._arrays import EPS, Floats, Ints, Mask
from ...._core.partition import slices
from ...._models.basis import inverses, squared_lengths
from ...._models.glm.likelihood import SOFTENING, Likelihood
from ...._models.glm.regression import Responses
from .moves import Models

# Predictors are made in blocks of about this many, which stay in the processor's cache, but a few at least.
_BLOCK, _LEAST_FITS = 2**15, 4
_MOST_STEPS = 60
# The next step is taken to shrink by no better than this times the ratio of the last two.
_RATE_MARGIN = 4
# The Hessian is used again after a step that moved no row by more than the first, and shrank by the second.
_SMALL_STEP, _FAST_RATE = 0.03, 0.05
# A curvature this far below the usual one may be a lack of rank. One this far above it comes of a mean
# outside its range, and makes steps tiny however long the way.
_MOST_CONDITION = 1e10
# The usual curvature of a count is taken as at least this, although all rows may be separated.
_LEAST_INFORMATION = 0.1
# The roundings that reach an entry of A's, in this fit and in the plain call's (measured).
_ROUNDINGS = 10
# If softening moves no row by more than this, the rows are plainly not separated.
_HARMLESS_SOFTENING = 0.05
# Separation is plain if it holds, or fails, with the step this many times shorter or longer.
_SEPARATION_MARGIN = 1.2
# On a log or logit scale, the curvature that a step was based on says little beyond this distance.
_LONGEST_MOVE = 2.5
# A row is well fitted beyond the first depth on its own side, and has no say in a fit beyond the second.
_WELL_FITTED, _NO_SAY = 3, 2 - math.log(SOFTENING)


class Newton:
    """The fits of some sets, which weight the same rows differently, after each of some moves."""

    def __init__(
        self,
        likelihood: Likelihood,
        rows: Responses,
        weights: Floats,
        models: Models,
        moves: Ints,
        starts: Floats,
    ) -> None:
        """`weights` and `starts`, which are fits of the shared columns, go by set."""
        self._likelihood, self._y, self._weights, self._models = likelihood, rows.y, weights, models
        self._offset = rows.offset if rows.offset.any() else None
        self._softens = likelihood.is_canonical and not likelihood.family.has_dispersion
        softening = (rows.y - likelihood.softened(rows.y)) * self._softens
        self._sides = np.sign(softening)
        scores, information = likelihood.derivatives(
            rows.y, starts @ models.shared.train.T + rows.offset, weights
        )
        parts = (
            *models.at_start(starts, scores, information, moves),
            models.set_gradients(softening * weights, moves),
        )
        # From here on, all arrays go by fit.
        self._fits, self._gradients, hessians, self._pulls = (
            part.reshape(-1, *part.shape[2:]) for part in parts
        )
        self._sets, self._moves = np.repeat(np.arange(len(starts)), len(moves)), np.tile(moves, len(starts))
        least = 0 if likelihood.family.has_dispersion else _LEAST_INFORMATION * weights.mean()
        self._usual = np.maximum(np.abs(information).mean(axis=1), least)[self._sets]
        self._inverses, self._left = inverses(hessians), np.zeros(len(self._fits))
        self._is_finite = np.zeros(len(self._fits), dtype=bool)

    def settled(self, tolerance: float) -> Floats:
        """By set and move, the fit to within this share of its length, or NaN."""
        fits = self._fits
        active, before, is_settled = (
            np.arange(len(fits)),
            np.zeros(len(fits)),
            np.zeros(len(fits), dtype=bool),
        )
        for _ in range(_MOST_STEPS):
            inverse, reaches = self._inverses[active], self._models.reaches[self._moves[active]]
            steps, softening = _times(inverse, self._gradients[active]), _times(inverse, self._pulls[active])
            is_soft = (_lengths(softening) * reaches > _HARMLESS_SOFTENING) & ~self._is_finite[active]
            steps[is_soft] -= softening[is_soft]
            lengths = _lengths(steps)
            for part in self._parts((lengths * reaches > _LONGEST_MOVE) & self._softens):
                steps[part] *= self._safe_shares(active[part], steps[part])
            fits[active] += steps
            rates, before[active] = np.fmin(lengths / before[active], 1), lengths
            flatness = inverse.diagonal(0, 1, 2) * self._usual[active, None]
            is_sound = np.isfinite(lengths) & (np.abs(np.log(flatness)) < math.log(_MOST_CONDITION)).all(
                axis=1
            )
            self._left[active] = left = lengths * np.minimum(_RATE_MARGIN * rates, 1)
            is_done = is_sound & (left <= tolerance * _lengths(fits[active]))
            for part in self._parts(is_done & is_soft):
                is_done[part], is_sound[part] = self._separation(active[part], softening[part])
                self._is_finite[active[part]], before[active[part]] = is_sound[part], 0
            is_settled[active[is_done]] = True
            goes_on, is_stale = is_sound & ~is_done, (lengths * reaches > _SMALL_STEP) | (rates > _FAST_RATE)
            for with_hessians in (False, True):
                for part in self._parts(goes_on & (is_stale == with_hessians)):
                    self._differentiate(active[part], with_hessians)
            if not len(active := active[goes_on]):
                break
        for part in self._parts(is_settled & (not self._softens)):
            eta = self._eta(part)
            is_settled[part] = self._likelihood.allows(eta) or [self._likelihood.allows(row) for row in eta]
        return np.where(is_settled[:, None], fits, np.nan).reshape(len(self._weights), -1, fits.shape[1])

    def errors(self, gradients: Floats, growths: Floats) -> Floats:
        """About how far a function of each settled fit is off, given its gradient by set and move.

        Some of the way is left. And each entry of A's errs by eps times a row's score, which is about the
        root of its information, times how much the rounding of each move's columns has grown.
        """
        flat = gradients.reshape(self._fits.shape)
        rounding = (
            _ROUNDINGS
            * EPS
            * np.tile(growths, len(gradients))
            * np.sqrt(self._usual)
            * _lengths(_times(self._inverses, flat))
        )
        return np.asarray(rounding + _lengths(flat) * self._left / _RATE_MARGIN).reshape(gradients.shape[:2])

    def _parts(self, wanted: Mask) -> list[Ints]:
        places = wanted.nonzero()[0]
        return [places[part] for part in slices(len(places), max(_BLOCK // len(self._y), _LEAST_FITS))]

    def _eta(self, which: Ints) -> Floats:
        eta = self._models.predictors(self._fits[which], self._moves[which])
        return eta if self._offset is None else eta + self._offset

    def _changes(self, which: Ints, steps: Floats) -> Floats:
        """How far these steps move each training row."""
        changes = self._models.predictors(steps, self._moves[which])
        changes *= self._weights.take(self._sets[which], axis=0) > 0
        return changes

    def _differentiate(self, which: Ints, with_hessians: bool) -> None:
        weights, moves = self._weights.take(self._sets[which], axis=0), self._moves[which]
        if self._softens and not with_hessians:
            # With a canonical link the scores are the weighted residuals, which cost half as much.
            scores = self._likelihood.link.inverse(self._eta(which))
            np.subtract(self._y, scores, out=scores)
            scores *= weights
        else:
            scores, information = self._likelihood.derivatives(self._y, self._eta(which), weights)
            if with_hessians:
                self._inverses[which] = inverses(self._models.hessians(information, moves))
        self._gradients[which] = self._models.gradients(scores, moves)

    def _separation(self, which: Ints, steps: Floats) -> tuple[Mask, Mask]:
        """Whether plainly separated, and plainly not, by the steps from the soft to the true optimum."""
        eta, changes, runs_off = self._eta(which), self._changes(which, steps), self._likelihood.runs_off
        return runs_off(self._y, eta, changes / _SEPARATION_MARGIN), ~runs_off(
            self._y, eta, changes * _SEPARATION_MARGIN
        )

    def _safe_shares(self, which: Ints, steps: Floats) -> Floats:
        """How much of each step to take, so that no row that has a say in the fit moves too far.

        A well-fitted row may go any distance outwards, and a row that is far out may first come back.
        """
        depths, changes = self._eta(which) * self._sides, self._changes(which, steps)
        moved: Floats = np.where(depths > _WELL_FITTED, -self._sides * changes, np.abs(changes))
        moved /= _LONGEST_MOVE + np.maximum(np.maximum(depths - _NO_SAY, -depths), 0)
        return np.asarray(1 / moved.max(axis=1, initial=1, keepdims=True))


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(squared_lengths(vectors)))


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("ijk,ik->ij", matrices, vectors))
