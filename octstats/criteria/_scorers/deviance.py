"""The fast scorer of generalised linear models: Newton steps for all candidates at once.

Every candidate starts from the fit of the current selection. One that does not settle quickly, or ends
near the edge of the distribution, is left to the plain call.
"""

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.partition import slices
from ..._models.basis import SMALLEST_LENGTH, centred, column_lengths, inverses
from ..._models.glm import Design, Fit, Model, Sample, fit_glm
from .base import Problem, SetBySet

_BATCH_CELLS = 2**16
_MOST_PAIR_CELLS = 2**24
_MOST_STEPS = 40
# Columns that lose more than this to the selection are too noisy for two methods to agree on.
_MOST_GROWTH = 1e4


class DevianceScorer(SetBySet):
    def __init__(self, problem: Problem, model: Model) -> None:
        self._problem, self._model = problem, model

    def _set_losses(self, selected: Mask, candidates: Ints, number: int) -> Floats:
        X, model, adding = self._problem.X, self._model, not selected[candidates[0]]
        sides = self._problem.validation.sides(number)
        train, test = X[sides[0]], X[sides[-1]]
        (y, trials), (ytest, test_trials) = (
            np.ascontiguousarray(self._problem.y[rows].T) for rows in (sides[0], sides[-1])
        )
        losses = np.full(len(candidates), np.nan)
        size = int(selected.sum())
        if size + 2 >= len(y) or not trials.any():
            return losses
        chosen = train[:, selected]
        design, Q = Design.of(chosen, intercept=True)
        assert design.centre is not None
        magnitudes = column_lengths(design.centre.removed_from(chosen)) + 1e-7 * np.abs(design.centre.rough)
        if Q.shape[1] <= size or (magnitudes @ np.abs(design.transform)).max(initial=0) > _MOST_GROWTH:
            return losses
        sample = Sample(model, Q, y, trials)
        fit = fit_glm(sample, tolerance=1e-4, most_steps=_MOST_STEPS)
        if fit.status != "converged":
            return losses
        Qtest = design.columns(test[:, selected])
        if np.abs(Qtest).max() > _MOST_GROWTH * Q[0, 0]:
            return losses
        newton = _Newton(sample, fit)
        for part in slices(len(candidates), max(_BATCH_CELLS // len(y), 4)):
            if adding:
                extra, extra_test = _orthogonalised(
                    train[:, candidates[part]], test[:, candidates[part]], Q, Qtest
                )
                coordinates = newton.settled(extra=extra)
                eta = coordinates[:, :-1] @ Qtest.T + coordinates[:, -1:] * extra_test
            else:
                dropped = design.transform[np.searchsorted(selected.nonzero()[0], candidates[part])]
                dropped /= np.abs(dropped).max(axis=1, keepdims=True)
                eta = newton.settled(constraints=np.pad(dropped, ((0, 0), (1, 0)))) @ Qtest.T
            mu = model.mean(eta)
            losses[part] = model.deviance(ytest, mu, test_trials)
            if model.family.name == "binomial":
                # 1 - mu has few digits left there, and they would show in the deviance.
                losses[part][((mu > 1 - 1e-5) & (ytest < 1)).any(axis=1)] = np.nan
        # The deviance of a nearly exact fit is mostly rounding.
        losses[losses < model.deviance(ytest, (0.997 * ytest).clip(*model.family.bounds), test_trials)] = (
            np.nan
        )
        return losses


def _orthogonalised(train: Floats, test: Floats, Q: Floats, Qtest: Floats) -> tuple[Floats, Floats]:
    """Candidates as rows, less their fit on Q and of length 1; NaN where too little is left."""
    A, centre = centred(train)
    coefficients = A.T @ Q
    extra, extra_test = A.T - coefficients @ Q.T, centre.removed_from(test).T - coefficients @ Qtest.T
    lengths = np.sqrt(np.einsum("ij,ij->i", extra, extra))
    magnitudes = np.sqrt(np.einsum("ij,ij->j", A, A)) + 1e-7 * np.abs(centre.rough) * len(A) ** 0.5
    lengths[lengths * _MOST_GROWTH <= magnitudes + SMALLEST_LENGTH] = np.nan
    return extra / lengths[:, None], extra_test / lengths[:, None]


class _Newton:
    def __init__(self, sample: Sample, start: Fit) -> None:
        self._sample, self._start = sample, start
        Q = sample.Q
        self._upper = np.triu_indices(Q.shape[1])
        fits = len(Q) * len(self._upper[0]) <= _MOST_PAIR_CELLS
        self._pairs = Q.T[self._upper[0]] * Q.T[self._upper[1]] if fits else None

    def settled(self, extra: Floats | None = None, constraints: Floats | None = None) -> Floats:
        """The coefficients with one extra column each, or held to `constraints @ b = 0`; NaN if unsure."""
        model, Q = self._sample.model, self._sample.Q
        per_candidate = extra if extra is not None else constraints
        assert per_candidate is not None
        shared = Q.shape[1]
        current = np.zeros((len(per_candidate), shared + (extra is not None)))
        current[:, :shared] = self._start.coordinates
        result = np.full(current.shape, np.nan)
        active = np.arange(len(current))
        eta, mu = self._start.eta[None], self._start.mu[None]
        before = np.zeros(len(current))
        for number in range(_MOST_STEPS):
            information, scores = model.working(eta, mu, self._sample.y, self._sample.weights)
            scores *= information
            hessians, gradients = np.empty((*current.shape, current.shape[1])), np.empty(current.shape)
            hessians[:, :shared, :shared], gradients[:, :shared] = self._hessians(information), scores @ Q
            if extra is not None:
                weighted = information * per_candidate
                hessians[:, -1, :-1] = hessians[:, :-1, -1] = weighted @ Q
                hessians[:, -1, -1] = np.einsum("ij,ij->i", weighted, per_candidate)
                gradients[:, -1] = np.einsum("ij,ij->i", scores, per_candidate)
            inverse = inverses(hessians)
            steps = (inverse @ gradients[:, :, None])[:, :, 0]
            if constraints is not None:
                push = (inverse @ per_candidate[:, :, None])[:, :, 0]
                steps -= (
                    push
                    * (((current + steps) * per_candidate).sum(axis=1) / (push * per_candidate).sum(axis=1))[
                        :, None
                    ]
                )
            current += steps
            length = np.abs(steps).max(axis=1) / (np.abs(current).max(axis=1) + 1e-300)
            # The next step would shrink at least as much again.
            done = length * np.minimum(length / before, 1) < 1e-12 if number else length < 1e-12
            inside = (
                (mu.min(axis=1) > model.family.bounds[0]) & (mu.max(axis=1) < model.family.bounds[1])
            ) & np.isfinite(length)
            result[active[done & inside]] = current[done & inside]
            going = ~done & inside & ((length < 0.8 * before) | (number < 8))
            if not going.any():
                break
            before = length
            if not going.all():
                active, current, per_candidate, before = (
                    active[going],
                    current[going],
                    per_candidate[going],
                    length[going],
                )
            eta = current[:, :shared] @ Q.T
            if extra is not None:
                eta += current[:, -1:] * per_candidate
            mu = model.mean(eta)
        return result

    def _hessians(self, information: Floats) -> Floats:
        Q = self._sample.Q
        if self._pairs is None:
            return np.array([(rooted := Q * np.sqrt(weights)[:, None]).T @ rooted for weights in information])
        hessians = np.empty((len(information), Q.shape[1], Q.shape[1]))
        rows, columns = self._upper
        hessians[:, rows, columns] = hessians[:, columns, rows] = information @ self._pairs.T
        return hessians
