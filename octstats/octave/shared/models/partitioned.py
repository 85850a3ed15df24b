"""A model fitted to each training set of a partition, with its answers for the rows that were held out."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from ...._arrays import Array, Floats, Ints, Mask
from ...._core.calls import check_parameters, serially
from ...._core.data import as_floats, take_rows
from ...._core.errors import BadType, BadValue, public, shown
from ...._core.labels import MISSING
from ...._core.partition import Partition
from ...._core.pickling import exported
from ...._core.scalars import function, one_of
from ...._core.scheme import Kind
from ...._core.sets import over_rows
from ...._core.streams import Seed
from ...._random.generators import Uniforms
from ...cvpartition import cvpartition, unwrapped, wrapped
from ..options import Option, OptionTable, from_one, output_count, outputs
from ..partition_arguments import at_most_one, read_scheme
from .judging import CLASS_LOSS, RESPONSE_LOSS, Decisions, Estimates, warn_if_unscored
from .options import PARALLEL
from .setup import OnClasses, OnRows, Setup

_KINDS: dict[str, Kind] = {"KFold": "kfold", "Holdout": "holdout", "Leaveout": "leaveout"}
_POOLING = (Option("Mode", one_of("average", "individual"), "average"), Option("Folds"), PARALLEL)
_EDGE, _PREDICT = OptionTable(*_POOLING), OptionTable(PARALLEL)
_CLASS_LOSS, _RESPONSE_LOSS = OptionTable(CLASS_LOSS, *_POOLING), OptionTable(RESPONSE_LOSS, *_POOLING)


def chosen_partition(options: Mapping[str, Any]) -> str | None:
    return at_most_one(options, *_KINDS, "CVPartition")


class PartitionedModel(OnRows):
    """What `crossval` makes of a model."""

    Trained: tuple[Any, ...]
    """The model of each training set."""
    Partition: cvpartition
    _splits: Any
    _answers: list[Any]
    """Of each model, for its test rows."""

    def __init__(self, kind: Any, setup: Setup, options: Mapping[str, Any], rng: Seed) -> None:
        vars(self).update(_setup=setup)
        stream, numbers = setup.recipe.dialect.uniforms(rng), count()
        partition = self._drawn(options, stream)
        splits = _on_used_rows(unwrapped(partition)[0], setup.source.used)

        def fit_fold(train: Ints, test: Ints) -> tuple[Any, Any]:
            return self._fold(kind, replace(setup, fold=(splits, next(numbers))), test, stream)

        trained, answers = zip(*over_rows(fit_fold, "crossval", splits, serially))
        vars(self).update(Trained=trained, Partition=partition, _splits=splits, _answers=list(answers))

    def _fold(self, kind: Any, fold: Setup, test: Ints, stream: Uniforms) -> tuple[Any, Any]:
        """The model of one training set, and its answers for the test rows."""
        learner = fold.recipe.learner
        fit = kind._fitted(learner, fold.cut(), stream)
        answers = self._answer(fit, take_rows(fold.whole.X, test))
        return kind._made(fold, None if learner.keeps_rows else fit), answers

    def _drawn(self, options: Mapping[str, Any], stream: Uniforms) -> cvpartition:
        chosen = chosen_partition(options) or "KFold"
        if chosen == "CVPartition":
            if not isinstance(given := options[chosen], cvpartition):
                raise BadType(f"CVPartition must be a cvpartition, not {shown(given)}")
            return given
        subject = self.Y if len(self._data.classes) else self.NumObservations
        dialect = self._setup.recipe.dialect
        scheme = read_scheme("crossval", subject, _KINDS[chosen], options[chosen], dialect=dialect)
        return wrapped(scheme.draw(stream), scheme, dialect)

    @staticmethod
    @abstractmethod
    def _answer(fit: Any, X: Floats) -> Any: ...

    @abstractmethod
    def kfoldPredict(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any: ...

    @abstractmethod
    def kfoldLoss(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any: ...

    @property
    def KFold(self) -> int:
        """The number of test sets."""
        return len(self.Trained)

    def _described(self) -> dict[str, Any]:
        return {"CrossValidatedModel": self.Trained[0], "KFold": self.KFold} | super()._described()

    def _gathered(self, parts: Sequence[Array], fill: float) -> Array:
        """The folds' answers in the order of the rows."""
        whole = np.full((self._splits.rows, *parts[0].shape[1:]), fill, dtype=parts[0].dtype)
        whole[self._splits.tested_rows] = np.concatenate(parts)
        return whole

    def _pooled(
        self, judged: Decisions | Estimates, measure: Callable[[Any], float], options: Mapping[str, Any]
    ) -> Any:
        given = options["Folds"]
        folds = range(self.KFold) if given is None else from_one(given, "Folds", self.KFold).tolist()
        tests = [self._splits.test_rows(fold) for fold in folds]
        if options["Mode"] == "individual":
            return np.array([measure(judged.among(rows)) if len(rows) else np.nan for rows in tests])
        return measure(judged.among(np.unique(np.concatenate(tests))))

    @public
    def kfoldfun(self, fun: Callable[..., Any], *, nargout: int = 1) -> Floats:
        """``fun(model, Xtrain, Ytrain, Wtrain, Xtest, Ytest, Wtest)`` for each fold; a row each."""
        output_count(nargout)
        names = [stem + side for side in ("train", "test") for stem in "XYW"]
        check_parameters(function(fun, "fun"), "fun", ["model", *names])
        models, X, Y, W = iter(self.Trained), self.X, self.Y, self.W

        def call(*sides: Ints) -> Floats:
            parts = (part for rows in sides for part in (take_rows(X, rows), Y[rows], W[rows]))
            return as_floats(fun(next(models), *parts), "what fun returns").ravel(order="F")

        values = over_rows(call, "fun", self._splits, serially)
        if len(sizes := {len(value) for value in values}) > 1:
            raise BadValue(f"fun must return as many values on each fold, not {sorted(sizes)}")
        return np.concatenate(values) if sizes == {1} else np.array(values)


def _on_used_rows(given: Partition, used: Mask) -> Partition:
    """A partition may be of the rows that the fit was given, or of those that it kept."""
    if given.rows == (kept := np.count_nonzero(used)):
        return given
    if given.rows != len(used):
        raise BadValue(f"CVPartition is of {given.rows} rows, but the model has {kept}")
    splits = Partition(given.folds[used], given.sets, resubstitutes=given.resubstitutes)
    if not splits.train_sizes.all():
        raise BadValue("CVPartition has an empty training set, once the rows that the fit left out are gone")
    return splits


@exported
class ClassificationPartitionedModel(OnClasses, PartitionedModel):
    """A cross-validated classifier: see `kfoldLoss`."""

    @staticmethod
    def _answer(fit: Any, X: Floats) -> Any:
        return fit.decide(X)

    def _judged(self, caller: str) -> Decisions:
        codes, scores = zip(*self._answers)
        warn_if_unscored(caller, np.concatenate(scores))
        data, answers = self._data, (self._gathered(codes, MISSING), self._gathered(scores, np.nan))
        return Decisions(data.y, data.W, *answers, data.cost, self.Trained[0]._learner.gives_posteriors)

    @public
    def kfoldPredict(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """``[label, score, cost]`` of each row, by the model that did not see it."""
        self._parsed(_PREDICT, pairs, keywords)
        judged = self._judged("kfoldPredict")
        wanted = output_count(nargout, 3 if judged.are_posteriors else 2)
        classes = self.ClassNames
        if self._setup.source.categories is None and MISSING in judged.predicted:
            gap = {"U": "", "S": b"", "O": None}.get(classes.dtype.kind, np.nan)
            classes = np.append(classes, [gap])
        labels = self._setup.source.labels(classes, judged.predicted)
        return outputs(wanted, labels, judged.scores, wanted == 3 and judged.scores @ self.Cost)

    @public
    def kfoldLoss(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """The loss on the rows that were held out. See `octstats.kfoldLoss`."""
        output_count(nargout)
        options = self._parsed(_CLASS_LOSS, pairs, keywords)
        fun = options["LossFun"] or "classiferror"
        return self._pooled(self._judged("kfoldLoss"), lambda rows: rows.loss(fun), options)

    @public
    def kfoldMargin(self, *, nargout: int = 1) -> Floats:
        """The margin of each row, by the model that did not see it."""
        output_count(nargout)
        return self._setup.source.shaped(self._judged("kfoldMargin").margins())

    @public
    def kfoldEdge(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """The weighted mean of those margins. See `octstats.kfoldEdge`."""
        output_count(nargout)
        options = self._parsed(_EDGE, pairs, keywords)
        return self._pooled(self._judged("kfoldEdge"), Decisions.edge, options)


@exported
class RegressionPartitionedModel(PartitionedModel):
    """A cross-validated regression: see `kfoldLoss`."""

    @staticmethod
    def _answer(fit: Any, X: Floats) -> Any:
        return fit.predict(X)

    @public
    def kfoldPredict(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """The response of each row, by the model that did not see it."""
        output_count(nargout)
        self._parsed(_PREDICT, pairs, keywords)
        return self._setup.source.shaped(self._gathered(self._answers, np.nan))

    @public
    def kfoldLoss(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """The mean squared error on the rows that were held out. See `octstats.kfoldLoss`."""
        output_count(nargout)
        options = self._parsed(_RESPONSE_LOSS, pairs, keywords)
        judged = Estimates(self._data.y, self._data.W, self._gathered(self._answers, np.nan))
        return self._pooled(judged, lambda rows: rows.loss(options["LossFun"]), options)
