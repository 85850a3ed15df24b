"""What every model is to the rest of the package: arrays in, a fitted object out."""

from typing import Protocol

from .._arrays import Array, Floats


class Fitted(Protocol):
    def predict(self, X: Floats) -> Array:
        """For each row, the code of its class or its mean response."""


class Learner(Protocol):
    """A model's options, without data. It is immutable, and pickles."""

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Fitted:
        """`y` holds class codes from 0, not all of which need occur, or responses."""
