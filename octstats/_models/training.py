"""The rows that a model is fitted to, with their weights, priors and costs."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.data import take_rows
from .._core.errors import shown
from .._core.pickling import stored
from .._core.variables import Variables


@stored
@dataclass(eq=False)
class Training:
    """Never changed once made. None stands for each default, so that the usual case costs nothing."""

    X: Floats
    y: Array
    """Places in `classes`, or responses."""
    weights: Floats | None = None
    """As the user gave them; most learners want `W`."""
    classes: Array = field(default_factory=lambda: np.empty(0))
    """The labels; none in a regression."""
    given_prior: Floats | None = None
    cost: Floats | None = None
    """Of calling the row's class the column's. None is 1 for every error."""
    levels: tuple[int, ...] | None = None
    """For each column, the number of its categories, or 0 for a numeric one. Not all need occur."""
    names: tuple[str, ...] | None = None

    @cached_property
    def totals(self) -> Array:
        """The weight, or else the count, of each class."""
        return np.bincount(self.y, self.weights, len(self.classes))

    @cached_property
    def prior(self) -> Floats:
        """It adds up to 1 over the classes that occur."""
        if self.given_prior is None and self.weights is None:
            return self.totals / len(self.y)
        shares = self.totals if self.given_prior is None else self.given_prior * (self.totals > 0)
        return np.asarray(shares / (shares.sum() or 1))

    @cached_property
    def W(self) -> Floats:
        """Row weights that add up to 1, and within each class to its prior."""
        if self.given_prior is not None:
            return balanced(self.y, self.weights, self.prior)
        return (
            np.full(len(self.y), 1 / len(self.y))
            if self.weights is None
            else self.weights / self.weights.sum()
        )

    @property
    def cost_matrix(self) -> Floats:
        return 1 - np.eye(len(self.classes)) if self.cost is None else self.cost

    def class_name(self, code: int) -> str:
        """As a message quotes it."""
        return shown(self.classes[code])

    def column_name(self, column: int) -> str:
        return f"x{column + 1}" if self.names is None else self.names[column]

    def among(self, rows: Ints) -> "Training":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, X=take_rows(self.X, rows), y=self.y[rows], weights=weights)

    def of_classes(self, kept: Mask) -> "Training":
        """The rows of these classes, which are numbered afresh."""
        part = self.among(kept[self.y].nonzero()[0])
        return replace(
            part,
            y=(np.cumsum(kept) - 1)[part.y],
            classes=self.classes[kept],
            given_prior=None if self.given_prior is None else self.given_prior[kept],
            cost=None if self.cost is None else self.cost[np.ix_(kept, kept)],
        )

    def with_dummies(self) -> "Training":
        """Each dummy counts as a categorical column of two levels."""
        if self.levels is None:
            return self
        sources = np.repeat(np.arange(len(self.levels)), np.maximum(self.levels, 1)).tolist()
        return replace(
            self,
            X=dummies(self.X, self.levels),
            levels=tuple(2 if self.levels[column] else 0 for column in sources),
            names=tuple(map(self.column_name, sources)),
        )

    def standardised(self) -> tuple[Floats, Floats]:
        """The mean and deviation of each column under `W`; 0 and 1 if categorical, and 1 if constant."""
        mean, variance = moments(self.X, self.W)
        deviation = np.where(variance > 0, np.sqrt(variance), 1)
        if self.levels is None:
            return mean, deviation
        return np.where(self.levels, 0, mean), np.where(self.levels, 1, deviation)


def balanced(y: Ints, weights: Floats | None, prior: Floats) -> Floats:
    """Row weights that add up to the prior within each class that occurs."""
    totals = np.bincount(y, weights, len(prior))
    shares: Floats = (prior / (totals + (totals == 0)))[y]
    return shares if weights is None else shares * weights


def level_counts(variables: Variables) -> tuple[int, ...] | None:
    """The `levels` of a `Training`."""
    places = range(len(variables.names))
    return tuple(len(variables.levels.get(place, ())) for place in places) if variables.levels else None


def moments(X: Floats, shares: Floats, out: Floats | None = None) -> tuple[Floats, Floats]:
    """Column means and unbiased variances, for row weights w that add up to 1.

    The variance is sum w (x - mean)^2 / (1 - sum w^2), which for equal weights divides by n - 1.
    `out` is room to work in, and may be X.
    """
    # Measured from a row, a constant column is exactly 0, and a large offset costs no digits.
    first = X[0].copy()
    gaps: Floats = np.subtract(X, first, out=out)
    shift = shares @ gaps
    gaps -= shift
    return first + shift, shares @ np.square(gaps, out=gaps) / ((1 - shares @ shares) or 1)


def dummies(X: Floats, levels: tuple[int, ...]) -> Floats:
    """X with a 0/1 column for each level in place of each categorical column."""
    columns = (X[:, [place]] for place in range(len(levels)))
    return np.hstack(
        [x == np.arange(count) if count else x for x, count in zip(columns, levels)], dtype=float
    )
