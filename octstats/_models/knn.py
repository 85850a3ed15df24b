"""The nearest-neighbour classifier, with any distance, weights and rule for ties."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.data import float_vector
from .._core.errors import BadValue
from .._core.partition import slices
from .._core.pickling import stored
from .._random.generators import Uniforms
from .basis import basis_of, centred
from .distances import ANGLES, POWERS, Metric, Pairs
from .fitting import with_rows
from .learner import ClassFit, ClassLearner, Unfittable, cheapest
from .neighbours import inverse_variances
from .training import Training

_MOST_PAIRS = 2**22
_INVERSE_POWERS = {"inverse": 1, "squaredinverse": 2}


@stored
@dataclass(frozen=True)
class NearestNeighbours(ClassLearner):
    k: int = 1
    standardize: bool = False
    distance: str | Callable[..., Any] | None = None
    """By default 'euclidean', or 'hamming' for categorical columns."""
    exponent: float = 2
    weighting: str | Callable[..., Any] = "equal"
    ties: str = "smallest"
    includes_ties: bool = False

    categories = "codes"

    @property
    def keeps_rows(self) -> bool:
        return self.ties != "random"

    def check_rows(self, rows: int) -> None:
        if self.k > rows:
            raise BadValue(f"k = {self.k} neighbours is more than the {rows} training rows")

    def distance_for(self, data: Training) -> str | Callable[..., Any]:
        if data.levels is None:
            return self.distance or "euclidean"
        if not all(data.levels) or self.distance not in (None, "hamming"):
            raise BadValue(
                f"the predictor {data.column_name(np.flatnonzero(data.levels)[0])} is categorical, so all "
                "must be, and the Distance 'hamming'; or use dummyvar"
            )
        return "hamming"

    def _metric(self, data: Training) -> Metric:
        name, X = self.distance_for(data), data.X
        if name == "mahalanobis":
            A, centre = centred(X)
            if len((basis := basis_of(A, centre.rough, most=len(A) - 1)).kept) < X.shape[1]:
                raise Unfittable("the covariance of X is singular, so there is no 'mahalanobis' distance")
            return Metric("euclidean", centre=centre.mean, transform=basis.whitener * math.sqrt(len(A) - 1))
        is_weighted = data.weights is not None or data.given_prior is not None
        if name == "seuclidean" or (name == "euclidean" and self.standardize and not is_weighted):
            return Metric("euclidean", weights=inverse_variances(X))
        if isinstance(name, str) and name in POWERS:
            metric = Metric("minkowski", POWERS[name])
        else:
            metric = Metric(name, self.exponent)
        if self.standardize:
            metric.centre, deviations = data.standardised()
            # A constant column counts for nothing, whatever a new row has there.
            metric.transform = (X[0] != X).any(axis=0) / deviations
        return metric

    def fit(self, X: Floats, y: Ints, weights: Floats | None = None) -> "Neighbourhood":
        return self._fit(Training(X, y, weights, np.arange(y.max() + 1)), 0)

    def train(self, data: Training, stream: Uniforms) -> "Neighbourhood":
        return self._fit(data, int(stream.random(1)[0] * 2**53) if self.ties == "random" else 0)

    def _fit(self, data: Training, seed: int) -> "Neighbourhood":
        self.check_rows(len(data.y))
        metric = self._metric(data)
        rows, y, W = metric.embedded(data.X), data.y, data.W
        if metric.name in ANGLES:
            directed = ~np.isnan(rows[:, 0])
            if np.count_nonzero(directed) < self.k:
                raise Unfittable(
                    f"fewer than {self.k} training rows vary enough for a {metric.name!r} distance"
                )
            rows, y, W = rows[directed], y[directed], W[directed]
        return Neighbourhood(self, metric, rows, y, W, len(data.classes), seed)


@stored
@dataclass(eq=False)
class Neighbourhood(ClassFit):
    learner: NearestNeighbours
    metric: Metric
    rows: Floats
    y: Ints
    W: Floats
    classes: int
    seed: int
    """Of random ties, so that a fitted model always gives the same answers."""

    def scores(self, X: Floats) -> Floats:
        return self.decide(X, None)[1]

    def predict(self, X: Floats) -> Ints:
        return self.decide(X, None)[0]

    def decide(self, X: Floats, cost: Floats | None) -> tuple[Ints, Floats]:
        learner, metric, test = self.learner, self.metric, self.metric.embedded(X)
        directed = ~np.isnan(test[:, 0]) if metric.name in ANGLES else None
        test = test if directed is None else test[directed]
        if learner.includes_ties:
            blocks = metric.within_kth(test, self.rows, learner.k)
        else:
            measured = learner.weighting != "equal" or learner.ties == "nearest"
            parts = slices(len(test), _MOST_PAIRS // learner.k)
            blocks = ((part, metric.nearest(test[part], self.rows, learner.k, measured)) for part in parts)
        codes, scores = np.empty(len(test), dtype=np.intp), np.empty((len(test), self.classes))
        for part, pairs in blocks:
            scores[part] = self._shares(pairs, part.stop - part.start)
            codes[part] = self._winners(cheapest(scores[part], cost), pairs, part.start)
        if directed is None:
            return codes, scores
        return with_rows(codes, directed, 0), with_rows(scores, directed, np.nan)

    def _shares(self, pairs: Pairs, count: int) -> Floats:
        rows, places, distances = pairs
        votes = self.W[places]
        if distances is not None and self.learner.weighting != "equal":
            votes *= self._closeness(rows, distances)
        sums = np.bincount(self.y[places] * count + rows, votes, self.classes * count).reshape(-1, count)
        totals = sums.sum(axis=0)
        return np.asarray(sums / np.where(totals > 0, totals, np.nan)).T

    def _closeness(self, rows: Ints, distances: Floats) -> Floats:
        weighting = self.learner.weighting
        with np.errstate(divide="ignore", over="ignore"):
            if isinstance(weighting, str):
                weights: Floats = 1 / distances ** _INVERSE_POWERS[weighting]
            else:
                weights = float_vector(weighting(distances.copy()), "what DistanceWeight returns")
        if weights.shape != distances.shape or not (weights >= 0).all():
            raise BadValue("DistanceWeight must return a weight of at least 0 for each distance")
        # Neighbours of infinite weight, as at distance 0, share the whole vote.
        infinite = np.isinf(weights)
        return np.where(np.bincount(rows, infinite)[rows] > 0, infinite, weights)

    def _winners(self, tied: Mask, pairs: Pairs, first_row: int) -> Ints:
        rows, places, distances = pairs
        if self.learner.ties == "random":
            return np.asarray(
                (tied * np.random.default_rng([self.seed, first_row]).random(tied.shape)).argmax(axis=1)
            )
        winners: Ints = tied.argmax(axis=1)
        if self.learner.ties == "nearest" and distances is not None:
            order = np.lexsort((places, distances, rows))
            order = order[tied[rows, self.y[places]][order]]
            decided, firsts = np.unique(rows[order], return_index=True)
            winners[decided] = self.y[places[order[firsts]]]
        return winners
