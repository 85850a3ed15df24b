"""Random forests as models."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.pickling import exported
from ..._core.scalars import count, one_of
from ..._core.streams import Seed
from ..._models.fitting import with_rows
from ..._models.learner import cheapest
from ..._models.trees.forest import ClassForestLearner, ResponseForestLearner
from ..shared.models.classes import Classifier, LearnedModel, Regressor
from ..shared.models.functions import checked_model
from ..shared.models.options import PARALLEL, ModelOptions, lacking, speed_only, switch_option
from ..shared.models.setup import setting
from ..shared.options import Option, OptionTable, output_count, outputs
from ._methods import METHOD, EitherKind

_ALL = one_of("all")
_OWN_FOREST = "use scikit-learn's RandomForestClassifier or RandomForestRegressor"
_OPTIONS = (
    Option("NumTrees", count),
    Option("Method", METHOD, "classification"),
    Option(
        "NumPredictorsToSample",
        lambda value, name: _ALL(value, name) if isinstance(value, str) else count(value, name),
        words=_ALL.words,
    ),
    switch_option("OOBPrediction"),
    # Its name in older scripts, which is no unique beginning.
    speed_only("OOBPred"),
    lacking("NVarToSample", "write 'NumPredictorsToSample'"),
    *(
        lacking(name, "use scikit-learn's permutation_importance, or relieff", "off")
        for name in ("OOBPredictorImportance", "OOBVarImp")
    ),
    lacking("InBagFraction", _OWN_FOREST, 1),
    lacking("SampleWithReplacement", _OWN_FOREST, "on"),
    lacking("MaxNumSplits", "limit the trees with MinLeafSize"),
    lacking("Surrogate", "rows with NaN go the way that suits each split", "off"),
    lacking("PredictorSelection", "every split of the sampled columns is tried", "allsplits"),
    lacking("NumPrint", "", 0),
    PARALLEL,
)
_OOB_ERROR = OptionTable(Option("Mode", one_of("cumulative", "individual", "ensemble"), "cumulative"))
_WANTED = "what TreeBagger gives"


def _sizes(options: Mapping[str, Any]) -> tuple[int, int, float | None]:
    sampled = options["NumPredictorsToSample"]
    return options["NumTrees"], options["MinLeafSize"], math.inf if sampled == "all" else sampled


class Forest(LearnedModel):
    NumTrees, Method, MinLeafSize = setting("NumTrees"), setting("Method"), setting("MinLeafSize")

    @abstractmethod
    def _row_losses(self, answers: Floats) -> Array: ...

    @abstractmethod
    def _default_answer(self) -> Floats:
        """For a row that every tree saw."""

    @property
    def NumPredictorsToSample(self) -> int:
        """The predictors that each split chooses among."""
        return int(self._learner.sampled_of(len(self.PredictorNames)))

    def _each_out_of_bag(self) -> Iterator[tuple[Mask, Floats]]:
        yield from self._trained.out_of_bag(self._data.X, self._data.W > 0)

    def _growing_means(self) -> Iterator[Floats]:
        """For the first tree, the first two and so on: each row's mean answer from those that missed it."""
        means, counts = (
            np.tile(self._default_answer(), (len(self._data.y), 1)),
            np.zeros((len(self._data.y), 1)),
        )
        totals = np.zeros(means.shape)
        for unseen, answers in self._each_out_of_bag():
            totals[unseen] += answers[unseen]
            counts[unseen] += 1
            yield np.divide(totals, counts, out=means, where=counts > 0)

    def _final_means(self) -> Floats:
        *_, means = self._growing_means()
        return means

    @abstractmethod
    def oobPredict(self, *, nargout: int = 1) -> Any: ...

    @public
    def oobError(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """See `octstats.oobError`."""
        output_count(nargout)
        mode, W = self._parsed(_OOB_ERROR, pairs, keywords)["Mode"], self._data.W
        if mode == "ensemble":
            return float(W @ self._row_losses(self._final_means()))
        if mode == "cumulative":
            return np.array([W @ self._row_losses(means) for means in self._growing_means()])
        with np.errstate(invalid="ignore"):
            own = (((W * unseen), self._row_losses(answers)) for unseen, answers in self._each_out_of_bag())
            return np.array([weights @ losses / weights.sum() for weights, losses in own])


@exported
class ClassificationForest(Forest, Classifier):
    """What `TreeBagger` gives by default."""

    _most_outputs = 2
    _options = ModelOptions(*_OPTIONS, Option("MinLeafSize", count, 1))

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> ClassForestLearner:
        return ClassForestLearner(*_sizes(options))

    def _default_answer(self) -> Floats:
        return self.Prior[self.Prior > 0]

    def _codes_and_scores(self, answers: Floats) -> tuple[Ints, Floats]:
        scores = with_rows(answers.T, self.Prior > 0, 0).T
        return cheapest(scores, self._data.cost).argmax(axis=1), scores

    def _row_losses(self, answers: Floats) -> Array:
        return np.asarray(self._codes_and_scores(answers)[0] != self._data.y)

    @public
    def oobPredict(self, *, nargout: int = 1) -> Any:
        """See `octstats.oobPredict`."""
        codes, scores = self._codes_and_scores(self._final_means())
        return outputs(output_count(nargout, 2), self._labels(codes), scores)


@exported
class RegressionForest(Forest, Regressor):
    """What `TreeBagger` gives with ``'Method', 'regression'``."""

    _options = ModelOptions(*_OPTIONS, Option("MinLeafSize", count, 5), classifies=False)

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> ResponseForestLearner:
        return ResponseForestLearner(*_sizes(options))

    def _default_answer(self) -> Floats:
        return np.array([self._data.W @ self._data.y])

    def _row_losses(self, answers: Floats) -> Array:
        return np.square(answers[:, 0] - self._data.y)

    @public
    def oobPredict(self, *, nargout: int = 1) -> Any:
        """See `octstats.oobPredict`."""
        output_count(nargout)
        return self._setup.source.shaped(self._final_means()[:, 0])


_BY_METHOD = EitherKind("Method", ClassificationForest, RegressionForest)


@public
def TreeBagger(
    NumTrees: int,
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Grow scikit-learn's random forest, seeded by one number from the stream. The trees are not MATLAB's.

    Labels come back in the type that they came in, where MATLAB gives text. Rows with NaN are kept, and a
    categorical predictor has a column for each level.

    Parameters
    ----------
    NumTrees : int
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    Method : {'classification', 'regression'}
    MinLeafSize : int, default 1, or 5 in a regression
    NumPredictorsToSample : int or 'all'
        For each split. By default the root of their number, or in a regression a third, rounded up.
    OOBPrediction, OOBPred : 'on' or 'off'
        `oobError` and `oobPredict` work with either.
    Options
        Accepted, and changes no result.

    Returns
    -------
    ClassificationForest or RegressionForest
    """
    kind = _BY_METHOD.chosen(pairs, keywords, dialect)
    pairs = (*pairs, "NumTrees", count(NumTrees, "NumTrees"))
    return kind._from_call("TreeBagger", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def oobPredict(forest: Forest, *, nargout: int = 1) -> Any:
    """For each training row, ``[label, score]`` or the response, from the trees that did not see it.

    A row that every tree saw gets the priors, or the mean response.
    """
    return checked_model(forest, Forest, _WANTED).oobPredict(nargout=nargout)


@public
def oobError(forest: Forest, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
    """The weighted error rate, or mean squared error, of `oobPredict`.

    Parameters
    ----------
    forest : what `TreeBagger` gives
    Mode : {'cumulative', 'individual', 'ensemble'}
        A value for the first tree, the first two and so on; for each tree, on the rows that it did not see;
        or one for the whole forest.
    """
    return checked_model(forest, Forest, _WANTED).oobError(*pairs, nargout=nargout, **keywords)
