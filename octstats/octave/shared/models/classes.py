"""Classifiers and regressions that are one learner and one table of options, with all else written here."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from ...._arrays import Array, Floats, Ints
from ...._core.dialect import Dialect
from ...._core.errors import BadType, public, shown, warn
from ...._core.labels import MISSING
from ...._core.pickling import exported
from ...._core.streams import Seed
from ...._models.fitting import Classification, Constant, Estimation, fit_classes, fit_responses, with_rows
from ...._models.learner import ModelLearner
from ...._models.losses import LOSSES_OF_CLASS
from ...._models.recipe import Recipe
from ...._models.training import Training, balanced
from ...._random.generators import Uniforms
from ...cvpartition import check_row_order
from ..options import Option, OptionTable, output_count, outputs
from .base import Model
from .data import read_rows, read_training, response_and_pairs
from .judging import CLASS_LOSS, RESPONSE_LOSS, Decisions, Estimates, LossFun, warn_if_unscored
from .options import PARALLEL, PARTITION_OPTIONS, ModelOptions
from .partitioned import ClassificationPartitionedModel, RegressionPartitionedModel, chosen_partition
from .setup import OnClasses, OnRows, Setup

_WEIGHTS = Option("Weights")
_CROSSVAL, _EDGE = OptionTable(*PARTITION_OPTIONS, PARALLEL), OptionTable(_WEIGHTS)
_CLASS_LOSS, _RESUB_CLASS_LOSS = OptionTable(CLASS_LOSS, _WEIGHTS), OptionTable(CLASS_LOSS)
_RESPONSE_LOSS, _RESUB_RESPONSE_LOSS = OptionTable(RESPONSE_LOSS, _WEIGHTS), OptionTable(RESPONSE_LOSS)


class LearnedModel(OnRows, Model):
    """A subclass gives `_options` and `_learner_from`, and its own properties."""

    _options: ClassVar[ModelOptions]
    _partitioned: ClassVar[type[ClassificationPartitionedModel | RegressionPartitionedModel]]

    @classmethod
    @abstractmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> ModelLearner: ...

    @staticmethod
    @abstractmethod
    def _fitted(learner: Any, data: Training, stream: Uniforms) -> Any: ...

    @classmethod
    def _recipe_from(cls, options: Mapping[str, Any], dialect: Dialect) -> Recipe:
        learner, given = cls._learner_from(options, dialect), options.get
        marks = given("CategoricalPredictors") is not None
        return Recipe(
            learner, dialect, given("ClassNames"), given("Prior", "empirical"), given("Cost"), marks
        )

    @classmethod
    def _from_call(
        cls,
        caller: str,
        X: Any,
        Y: Any,
        pairs: Sequence[Any],
        keywords: Mapping[str, Any],
        dialect: Dialect,
        nargout: int,
        rng: Seed,
    ) -> Any:
        """All that a fit function does: it gives the model, or a partitioned one."""
        output_count(nargout)
        options = cls._options.for_fit.parse(pairs, keywords, dialect)
        recipe = cls._recipe_from(options, dialect)
        setup = Setup(recipe, cls._options.settings(options), *read_training(caller, X, Y, options, recipe))
        if (pairs or keywords) and (chosen_partition(options) or options["CrossVal"]):
            check_row_order(options["CVPartition"], "CVPartition", X, Y)
            return cls._partitioned(cls, setup, options, rng)
        return cls._fitted_to(setup, rng)

    @classmethod
    def _fitted_to(cls, setup: Setup, rng: Seed) -> Self:
        recipe = setup.recipe
        return cls._made(setup, cls._fitted(recipe.learner, setup.whole, recipe.dialect.uniforms(rng)))

    @classmethod
    def _made(cls, setup: Setup, fit: Classification | Estimation | None) -> Self:
        model = object.__new__(cls)
        vars(model).update({"_setup": setup} if fit is None else {"_setup": setup, "_fit": fit})
        return model

    @cached_property
    def _fit(self) -> Any:
        """Made here only for a fold whose learner `keeps_rows`."""
        return self._fitted(self._learner, self._data, self._setup.recipe.dialect.uniforms())

    @property
    def _learner(self) -> Any:
        return self._setup.recipe.learner

    @property
    def _trained(self) -> Any:
        """What the learner's `train` gave. It knows only the classes of `_fit.present`."""
        if isinstance(self._fit.fit, Constant):
            raise AttributeError(
                f"this {type(self).__name__} has one class or no predictor, so no parameters"
            )
        return self._fit.fit

    def _new_predictors(self, X: Any, pairs: Sequence[Any], keywords: Mapping[str, Any]) -> Floats:
        if pairs or keywords:
            first = shown((*pairs, *keywords)[0])
            raise BadType(f"takes no option, such as {first}, for a {self._title}; for scores, give nargout")
        return self._setup.source.coded(X)

    def _new_rows(
        self, table: OptionTable, X: Any, Y: Any, pairs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> tuple[Training, dict[str, Any]]:
        setup = self._setup
        Y, pairs = response_and_pairs(setup.source, X, Y, pairs)
        options = self._parsed(table, pairs, keywords)
        listed = setup.recipe.classes is not None
        return read_rows(setup.source, setup.whole, listed, X, Y, options["Weights"]), options

    @abstractmethod
    def resubPredict(self, *, nargout: int = 1) -> Any: ...

    @abstractmethod
    def resubLoss(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> float: ...

    @public
    def crossval(self, *pairs: Any, rng: Seed = None, nargout: int = 1, **keywords: Any) -> Any:
        """Fit each training set of a partition afresh. See `octstats.kfoldLoss`."""
        output_count(nargout)
        options = self._parsed(_CROSSVAL, pairs, keywords)
        return self._partitioned(type(self), self._setup.unfolded(), options, rng)


@exported
class Classifier(OnClasses, LearnedModel):
    """What all fitted classifiers share. The parameters are those of every fit function.

    Parameters
    ----------
    X : shape (n, p), or a table
        Rows with NaN are left out, but for trees and naive Bayes. `RowsUsed` says which. Values past
        1e100 are refused.
    Y : shape (n,), or text
        The labels. With a table, also the name of its column, or a formula such as ``'Y ~ a + b'``.
        A Series that is a column of the table is no predictor. Rows with a missing label are left out.
    ClassNames : vector
        The classes in order; rows of others are left out. By default sorted, or in a categorical's order.
    Prior : 'empirical', 'uniform', vector or struct
        A Series goes by label. A struct has the fields ``ClassNames`` and ``ClassProbs``.
    Cost : shape (classes, classes), or struct
        Of calling the row's class the column's. A DataFrame goes by label. A struct has the fields
        ``ClassNames`` and ``ClassificationCosts``.
    Weights : shape (n,), or the name of a column of the table
        Rows of weight 0 are left out.
    PredictorNames : list of text
        Names for a matrix's columns, or the columns of a table to use.
    ResponseName : text
    CategoricalPredictors : 'all', names, a mask, or numbers from 1
        A table's text, bool and categorical columns always are.
    CrossVal, KFold, Holdout, Leaveout, CVPartition
        Any of these gives a partitioned model in place of the model: see `kfoldLoss`.
    rng : int or numpy.random.Generator, optional
        A private source of random numbers, in place of the stream that `rng` seeds.
    """

    _partitioned = ClassificationPartitionedModel
    _fitted = staticmethod(fit_classes)
    _most_outputs: ClassVar[int] = 3

    def _by_class(self, values: Floats) -> Floats:
        """A row for each class that the learner saw, with NaN for any other."""
        return with_rows(values, self._fit.prior > 0, np.nan)

    def _later_outputs(self, X: Floats, codes: Ints, scores: Floats) -> tuple[Array, ...]:
        """Of predict, after the labels and the scores: the expected cost of each answer."""
        return (scores @ self.Cost,)

    def _decided(self, caller: str, X: Floats, needs_scores: bool) -> tuple[Ints, Floats]:
        codes, scores = self._fit.decide(X, needs_scores)
        warn_if_unscored(caller, scores)
        return codes, scores

    def _predictions(self, caller: str, X: Floats, nargout: int) -> Any:
        wanted = output_count(nargout, self._most_outputs)
        codes, scores = self._decided(caller, X, wanted > 1)
        later = self._later_outputs(X, codes, scores) if wanted > 2 else ()
        return outputs(wanted, self._labels(codes), scores, *later)

    def _judged(self, caller: str, rows: Training, needs_scores: bool = True) -> Decisions:
        """The rows that have a label, weighted so that each class has its prior."""
        if np.count_nonzero(missing := rows.y == MISSING):
            rows = rows.among((~missing).nonzero()[0])
        if self._fit.present is not None and (unseen := self._data.totals[rows.y] == 0).any():
            warn(
                f"{caller}: the class {rows.class_name(rows.y[unseen.argmax()])} had no training row, so its "
                "prior is 0 and its rows have no weight; to count their errors, compare predict with Y"
            )
        weights = balanced(rows.y, rows.weights, self._fit.prior)
        answers = self._decided(caller, rows.X, needs_scores)
        return Decisions(rows.y, weights, *answers, rows.cost, self._learner.gives_posteriors)

    def _loss(self, caller: str, rows: Training, fun: LossFun) -> float:
        return self._judged(caller, rows, fun is not None and fun not in LOSSES_OF_CLASS).loss(fun)

    @public
    def predict(self, X: Any, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """``[label, score, cost]`` for new rows. See `octstats.predict`."""
        return self._predictions("predict", self._new_predictors(X, pairs, keywords), nargout)

    @public
    def loss(self, X: Any, Y: Any = None, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
        """The weighted mean loss on new rows. See `octstats.loss`."""
        output_count(nargout)
        rows, options = self._new_rows(_CLASS_LOSS, X, Y, pairs, keywords)
        return self._loss("loss", rows, options["LossFun"])

    @public
    def margin(self, X: Any, Y: Any = None, *, nargout: int = 1) -> Floats:
        """Each row's true class's score less the best other. See `octstats.margin`."""
        output_count(nargout)
        rows, _ = self._new_rows(_EDGE, X, Y, (), {})
        margins = with_rows(self._judged("margin", rows).margins(), rows.y != MISSING, np.nan)
        return self._setup.source.shaped(margins)

    @public
    def edge(self, X: Any, Y: Any = None, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
        """The weighted mean margin. See `octstats.edge`."""
        output_count(nargout)
        return self._judged("edge", self._new_rows(_EDGE, X, Y, pairs, keywords)[0]).edge()

    @public
    def resubPredict(self, *, nargout: int = 1) -> Any:
        """`predict` on the training rows."""
        return self._predictions("resubPredict", self._data.X, nargout)

    @public
    def resubLoss(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
        """`loss` on the training rows."""
        output_count(nargout)
        fun = self._parsed(_RESUB_CLASS_LOSS, pairs, keywords)["LossFun"]
        return self._loss("resubLoss", self._data, fun)

    @public
    def resubMargin(self, *, nargout: int = 1) -> Floats:
        """`margin` on the training rows."""
        output_count(nargout)
        return self._setup.source.shaped(self._judged("resubMargin", self._data).margins())

    @public
    def resubEdge(self, *, nargout: int = 1) -> float:
        """`edge` on the training rows."""
        output_count(nargout)
        return self._judged("resubEdge", self._data).edge()


class Regressor(LearnedModel):
    """A fitted regression that has no coefficients to test, such as a tree."""

    _partitioned = RegressionPartitionedModel
    _fitted = staticmethod(fit_responses)

    def _predictions(self, X: Floats, nargout: int) -> Any:
        output_count(nargout)
        return self._setup.source.shaped(self._fit.predict(X))

    def _judged(self, rows: Training) -> Estimates:
        rows = rows.among((~np.isnan(rows.y)).nonzero()[0])
        weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
        return Estimates(rows.y, weights, self._fit.predict(rows.X))

    @public
    def predict(self, X: Any, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """The response of new rows. See `octstats.predict`."""
        return self._predictions(self._new_predictors(X, pairs, keywords), nargout)

    @public
    def loss(self, X: Any, Y: Any = None, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
        """The weighted mean squared error on new rows. See `octstats.loss`."""
        output_count(nargout)
        rows, options = self._new_rows(_RESPONSE_LOSS, X, Y, pairs, keywords)
        return self._judged(rows).loss(options["LossFun"])

    @public
    def resubPredict(self, *, nargout: int = 1) -> Any:
        """`predict` on the training rows."""
        return self._predictions(self._data.X, nargout)

    @public
    def resubLoss(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
        """`loss` on the training rows."""
        output_count(nargout)
        return self._judged(self._data).loss(self._parsed(_RESUB_RESPONSE_LOSS, pairs, keywords)["LossFun"])
