"""What every model is to the rest of the package: arrays in, a fitted object out."""

from abc import ABC, abstractmethod
from typing import Literal, Protocol

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.errors import BadValue
from .._random.generators import Uniforms
from .training import Training

# Scores this close, relatively, are the same weights added up in another order.
_TIE = 1e-13


class Fitted(Protocol):
    def predict(self, X: Floats) -> Array:
        """For each row, the code of its class or its mean response."""


class Learner(Protocol):
    """A model's options, without data. It is immutable, and pickles."""

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Fitted:
        """`y` holds class codes from 0, not all of which need occur, or responses."""


class Unfittable(BadValue):
    """These columns admit no fit, as when a class has no variance. A search passes over them."""


class ModelLearner:
    """The learner behind a fit function: a frozen dataclass of its own options.

    The properties say what it can be given. A subclass overrides them with plain class attributes.
    """

    @property
    def takes_nan(self) -> bool:
        """Otherwise it never sees a row with NaN, in fitting or in predicting."""
        return False

    @property
    def categories(self) -> Literal["refused", "codes", "dummies"]:
        """How a categorical column reaches it: as numbers from 0, or as a 0/1 column for each level."""
        return "refused"

    @property
    def keeps_rows(self) -> bool:
        """Whether its fit is little but a copy of the rows, which is better made again than kept."""
        return False


class ResponseLearner(ModelLearner, ABC):
    @abstractmethod
    def train(self, data: Training, stream: Uniforms) -> Fitted:
        """`data` has at least one column, and positive weights."""


class ClassFit(ABC):
    """What a `ClassLearner` has fitted."""

    @abstractmethod
    def scores(self, X: Floats) -> Floats:
        """Shape (rows, classes); higher is likelier. A row that cannot be scored is NaN."""

    def decide(self, X: Floats, cost: Floats | None) -> tuple[Ints, Floats]:
        """Each row's class, and the scores. There is a `cost` only if they are posteriors."""
        scores = self.scores(X)
        return cheapest(scores, cost).argmax(axis=1), scores

    def quick_classes(self, X: Floats) -> Ints | None:
        """The classes of `decide` with no cost, if they come quicker alone and every row can be scored."""
        return None


class ClassLearner(ModelLearner, ABC):
    @property
    def gives_posteriors(self) -> bool:
        """Otherwise the highest score wins, and it is for `train` to heed the costs."""
        return True

    @abstractmethod
    def train(self, data: Training, stream: Uniforms) -> ClassFit:
        """`data` has at least one column and two classes; every class occurs, and `W` is positive."""


def cheapest(scores: Floats, cost: Floats | None) -> Mask:
    """For each row, the classes that tie for the least expected cost, or else for the highest score."""
    gains = scores.T.copy() if cost is None else -(cost.T @ scores.T)
    best = gains.max(axis=0)
    return np.asarray(gains >= best - _TIE * np.abs(best)).T
