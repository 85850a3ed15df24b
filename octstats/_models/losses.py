"""The losses of classifiers, row by row."""

from collections.abc import Callable

import numpy as np

from .._arrays import Floats, Ints

# Each is a function of the score of the row's true class.
_OF_SCORE: dict[str, Callable[[Floats], Floats]] = {
    "hinge": lambda score: np.maximum(1 - score, 0),
    "logit": lambda score: np.logaddexp(0, -score),
    "quadratic": lambda score: np.square(1 - score),
    "exponential": lambda score: np.exp(-score),
    "binodeviance": lambda score: np.logaddexp(0, -2 * score),
}
LOSSES_OF_CLASS = ("classiferror", "classifcost", "mincost")
LOSSES = (*LOSSES_OF_CLASS, *_OF_SCORE)


def row_losses(name: str, y: Ints, predicted: Ints, scores: Floats, cost: Floats | None) -> Floats:
    """`predicted` is the model's own choice, which for posteriors is the class of least expected cost."""
    if name in _OF_SCORE:
        with np.errstate(all="ignore"):
            return _OF_SCORE[name](scores[np.arange(len(y)), y])
    if cost is None or name == "classiferror":
        return np.asarray(predicted != y, dtype=float)
    return np.asarray(cost[y, predicted])


def margins(y: Ints, scores: Floats) -> Floats:
    """The true class's score less the best other."""
    own = (np.arange(len(y)), y)
    others = scores.copy()
    others[own] = -np.inf
    return np.asarray(scores[own] - others.max(axis=1))
