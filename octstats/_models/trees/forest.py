"""Random forests, grown by scikit-learn."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.errors import BadValue, import_extra
from ..._core.pickling import stored
from ..._random.generators import Uniforms
from ..learner import ClassFit, ClassLearner, ModelLearner, ResponseLearner
from ..training import Training, dummies
from .tree import uneven_weights

_SEEDS = 2**32
_SINGLE = np.finfo(np.float32)


@stored
@dataclass(eq=False)
class Columns:
    """X as scikit-learn's trees need it.

    They work in single precision, and take values within 1e-7 for equal. Cuts do not depend on a column's
    offset and units, so each is measured from its median, in units of the median distance from that.
    """

    levels: tuple[int, ...] | None
    centres: Floats
    units: Floats

    @classmethod
    def of(cls, data: Training) -> "Columns":
        columns = [x[~np.isnan(x)] for x in data.with_dummies().X.T]
        centres = np.array([np.median(x) if len(x) else 0 for x in columns])
        distances = (np.abs(x[x != centre] - centre) for x, centre in zip(columns, centres))
        return cls(data.levels, centres, np.array([np.median(own) if len(own) else 1 for own in distances]))

    def __call__(self, X: Floats) -> Floats:
        scaled = ((X if self.levels is None else dummies(X, self.levels)) - self.centres) / self.units
        return np.ascontiguousarray(scaled.clip(_SINGLE.min, _SINGLE.max), dtype=np.float32)


@stored
@dataclass(eq=False)
class ForestFit(ClassFit):
    columns: Columns
    forest: Any
    classifies: bool

    def answers(self, X: Floats) -> Iterator[Floats]:
        """Each tree's class shares, or its response as one column."""
        X = self.columns(X)
        for tree in self.forest.estimators_:
            yield (tree.predict_proba if self.classifies else tree.predict)(X, check_input=False).reshape(
                len(X), -1
            )

    def scores(self, X: Floats) -> Floats:
        return np.asarray(sum(self.answers(X)) / len(self.forest.estimators_))

    def predict(self, X: Floats) -> Floats:
        """Of a regression."""
        return self.scores(X)[:, 0]

    def out_of_bag(self, X: Floats, fitted: Mask) -> Iterator[tuple[Mask, Floats]]:
        """For each tree, the rows that it did not see, and its answers for all. The forest saw `fitted`."""
        rows = fitted.nonzero()[0]
        for drawn, answers in zip(self.forest.estimators_samples_, self.answers(X)):
            yield np.bincount(rows[drawn], minlength=len(X)) == 0, answers


@dataclass(frozen=True)
class _Forest(ModelLearner):
    trees: int
    least_leaf: int
    sampled: float | None
    """The predictors that each split chooses among. Inf is all, and None the usual number."""

    takes_nan = True
    categories = "codes"

    def sampled_of(self, width: int) -> int:
        if self.sampled is None:
            return math.ceil(math.sqrt(width) if isinstance(self, ClassLearner) else width / 3)
        if width < self.sampled < math.inf:
            raise BadValue(f"NumPredictorsToSample is {self.sampled}, but there are {width} predictors")
        return int(min(self.sampled, width))

    def train(self, data: Training, stream: Uniforms) -> ForestFit:
        ensemble = import_extra("sklearn.ensemble", "sklearn", "TreeBagger")
        classifies, columns, width = isinstance(self, ClassLearner), Columns.of(data), data.X.shape[1]
        X, weights = columns(data.X), uneven_weights(data)
        forest = (ensemble.RandomForestClassifier if classifies else ensemble.RandomForestRegressor)(
            self.trees,
            min_samples_leaf=self.least_leaf,
            max_features=math.ceil(self.sampled_of(width) * X.shape[1] / width),
            random_state=int(stream.random(1)[0] * _SEEDS),
        )
        return ForestFit(
            columns, forest.fit(X, data.y, None if weights is None else weights * len(X)), classifies
        )


@stored
class ClassForestLearner(_Forest, ClassLearner):
    pass


@stored
class ResponseForestLearner(_Forest, ResponseLearner):
    pass
