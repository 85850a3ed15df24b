"""What surrounds every learner: absent classes, categorical columns, and rows that cannot be scored."""

from dataclasses import dataclass

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.errors import BadValue
from .._core.pickling import stored
from .._random.generators import Uniforms
from .learner import ClassFit, ClassLearner, Fitted, ModelLearner, ResponseLearner
from .training import Training, dummies

LARGEST = 1e100
"""The squares of larger predictors could overflow."""


def is_ordinary(X: Floats) -> bool:
    """True only if X has no NaN, no Inf and nothing past LARGEST. It takes one pass."""
    flat = X.ravel("K")
    return float(np.vdot(flat, flat)) < LARGEST**2


@stored
@dataclass(eq=False)
class Constant(ClassFit):
    """The fit to no column or to one class: the priors, or the mean response."""

    value: Floats

    def scores(self, X: Floats) -> Floats:
        return np.tile(self.value, (len(X), 1))

    def predict(self, X: Floats) -> Floats:
        return np.full(len(X), self.value)


@dataclass(eq=False)
class _Surrounded:
    learner: ModelLearner
    levels: tuple[int, ...] | None

    def _readable(self, X: Floats) -> tuple[Floats, Mask | None]:
        """The rows that the learner can take, in its form, and which they are unless they are all."""
        kept: Mask | None = None
        if not is_ordinary(X):
            kept = np.asarray(((np.abs(X) <= LARGEST) | (np.isnan(X) & self.learner.takes_nan)).all(axis=1))
            X = X[kept]
        if self.levels is not None and self.learner.categories == "dummies":
            X = dummies(X, self.levels)
        return X, kept


@stored
@dataclass(eq=False)
class Classification(_Surrounded):
    learner: ClassLearner
    fit: ClassFit
    prior: Floats
    cost: Floats | None
    present: Mask | None
    """The classes that `fit` knows, unless it knows all."""

    def decide(self, X: Floats, needs_scores: bool = True) -> tuple[Ints, Floats]:
        """Classes and scores. A row that cannot be scored gets NaN, and the class of highest prior.

        Scores that are not needed may have no columns, if all rows could be scored.
        """
        rows, kept = self._readable(X)
        present, classes = self.present, len(self.prior)
        cost = self.cost if self.learner.gives_posteriors else None
        if not needs_scores and kept is None and cost is None and len(rows):
            quick = self.fit.quick_classes(rows)
            if quick is not None:
                return quick if present is None else present.nonzero()[0][quick], np.empty((len(X), 0))
        if present is not None and cost is not None:
            cost = cost[np.ix_(present, present)]
        codes: Ints
        scores: Floats
        if not len(rows):
            codes, scores = np.zeros(0, dtype=np.intp), np.zeros((0, classes))
        else:
            codes, scores = self.fit.decide(rows, cost)
            if present is not None:
                wide = np.full((len(rows), classes), 0.0 if self.learner.gives_posteriors else -np.inf)
                wide[:, present] = scores
                codes, scores = present.nonzero()[0][codes], wide
        if kept is not None:
            codes, scores = with_rows(codes, kept, 0), with_rows(scores, kept, np.nan)
        if np.count_nonzero(np.isnan(scores)):
            unscored = np.isnan(scores).any(axis=1)
            codes[unscored], scores[unscored] = self.prior.argmax(), np.nan
        return codes, scores

    def predict(self, X: Floats) -> Ints:
        return self.decide(X, needs_scores=False)[0]


@stored
@dataclass(eq=False)
class Estimation(_Surrounded):
    fit: Fitted

    def predict(self, X: Floats) -> Floats:
        """NaN for a row that the learner cannot take."""
        rows, kept = self._readable(X)
        values = self.fit.predict(rows) if len(rows) else np.zeros(0)
        return values if kept is None else with_rows(values, kept, np.nan)


def with_rows(values: Array, kept: Mask, fill: float) -> Array:
    whole = np.full((len(kept), *values.shape[1:]), fill, dtype=values.dtype)
    whole[kept] = values
    return whole


def _shaped_for(learner: ModelLearner, data: Training) -> Training:
    if data.levels is not None and learner.categories == "refused":
        raise BadValue(
            f"the predictor {data.column_name(np.flatnonzero(data.levels)[0])} is categorical, but this "
            "model takes numbers only; use dummyvar, or fitctree, fitcnb or fitcsvm"
        )
    return data.with_dummies() if learner.categories == "dummies" else data


def fit_classes(learner: ClassLearner, data: Training, stream: Uniforms) -> Classification:
    """Not every class need occur, and a prior may be 0."""
    present = None if np.count_nonzero(data.prior) == len(data.prior) else data.prior > 0
    if present is not None and not present.any():
        raise BadValue("every class among the training rows has a Prior of 0")
    seen = _shaped_for(learner, data if present is None else data.of_classes(present))
    fit = learner.train(seen, stream) if len(seen.classes) > 1 and seen.X.size else Constant(seen.prior)
    return Classification(learner, data.levels, fit, data.prior, data.cost, present)


def fit_responses(learner: ResponseLearner, data: Training, stream: Uniforms) -> Estimation:
    fit = learner.train(_shaped_for(learner, data), stream) if data.X.size else Constant(data.W @ data.y)
    return Estimation(learner, data.levels, fit)
