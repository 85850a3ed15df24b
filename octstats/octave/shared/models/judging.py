"""Predictions set against the truth: what loss, margin and edge do, for new rows, own rows and folds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...._arrays import Array, Floats, Ints
from ...._core.errors import BadValue, warn
from ...._core.scalars import real
from ...._models.losses import LOSSES, margins, row_losses
from .options import word_or_function

LossFun = str | Callable[..., Any] | None
CLASS_LOSS, RESPONSE_LOSS = word_or_function("LossFun", *LOSSES), word_or_function("LossFun", "mse")


def _relative(weights: Floats) -> Floats:
    if not (largest := weights.max(initial=0)) > 0:
        raise BadValue("no row counts: each lacks its response, or has no weight")
    return np.asarray(weights / largest)


def _shares(weights: Floats) -> Floats:
    relative = _relative(weights)
    return np.asarray(relative / relative.sum())


def _mean(values: Floats, weights: Floats) -> float:
    """Rounding must not decide a search: equal weights become exactly 1, and the terms are added in order."""
    relative = _relative(weights)
    # A row of no weight may have an infinite loss.
    return float(np.sort(relative * np.where(weights, values, 0)).sum() / relative.sum())


@dataclass
class Decisions:
    """A classifier's answers for some rows, with their true classes and weights."""

    y: Ints
    weights: Floats
    predicted: Ints
    scores: Floats
    cost: Floats | None
    are_posteriors: bool

    def among(self, rows: Array) -> "Decisions":
        y, weights, predicted, scores = (
            self.y[rows],
            self.weights[rows],
            self.predicted[rows],
            self.scores[rows],
        )
        return Decisions(y, weights, predicted, scores, self.cost, self.are_posteriors)

    def loss(self, fun: LossFun) -> float:
        if callable(fun):
            identity = np.eye(self.scores.shape[1])
            cost = 1 - identity if self.cost is None else self.cost.copy()
            value = fun(identity[self.y] > 0, self.scores.copy(), _shares(self.weights), cost)
            return real(value, "what LossFun returns")
        name = fun or ("mincost" if self.are_posteriors else "classiferror")
        losses = row_losses(name, self.y, self.predicted, self.scores, self.cost)
        return _mean(losses, self.weights)

    def margins(self) -> Floats:
        return margins(self.y, self.scores)

    def edge(self) -> float:
        return _mean(self.margins(), self.weights)


@dataclass
class Estimates:
    """A regression's answers for some rows, with their responses and weights."""

    y: Floats
    weights: Floats
    predicted: Floats

    def among(self, rows: Array) -> "Estimates":
        return Estimates(self.y[rows], self.weights[rows], self.predicted[rows])

    def loss(self, fun: LossFun) -> float:
        if callable(fun):
            value = fun(self.y.copy(), self.predicted.copy(), _shares(self.weights))
            return real(value, "what LossFun returns")
        return _mean(np.square(self.y - self.predicted), self.weights)


def warn_if_unscored(caller: str, scores: Floats) -> None:
    if scores.size and (count := np.count_nonzero(np.isnan(scores[:, 0]))):
        warn(
            f"{caller}: {count} of {len(scores)} rows cannot be scored, as when a predictor is NaN or Inf; "
            "they get NaN scores and the class of highest prior"
        )
