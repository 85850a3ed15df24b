"""Support vector machines as models."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.pickling import exported
from ..._core.scalars import count, one_of, positive
from ..._core.streams import Seed
from ..._core.struct import Struct
from ..._models.fitting import with_rows
from ..._models.svm.kernels import Kernel
from ..._models.svm.machine import SvmLearner
from ..._models.svm.planes import Sample
from ..shared.models.classes import Classifier
from ..shared.models.options import ModelOptions, lacking, speed_only, switch_option
from ..shared.models.setup import read_only
from ..shared.models.template import Template
from ..shared.options import Option

_AUTO = one_of("auto")
_DEFAULT_ORDER = 3
_DEFAULT_ITERATIONS = 1e6
_TO_THE_END = "the solver always runs until it converges"


def _kernel_scale(value: object, name: str) -> float | str:
    scale = _AUTO(value, name) if isinstance(value, str) else positive(value, name)
    if scale == math.inf:
        raise BadValue(f"{name} must be finite")
    return scale


def _no_early_stop(value: object, name: str) -> None:
    """Scripts raise the limit so that the original converges."""
    if positive(value, name) < _DEFAULT_ITERATIONS:
        raise BadValue(f"an {name} below {_DEFAULT_ITERATIONS:,.0f} is not available; {_TO_THE_END}")


@exported
class ClassificationSVM(Classifier):
    """What `fitcsvm` gives. A categorical predictor has a column for each of its levels."""

    _most_outputs = 2
    _options = ModelOptions(
        Option("KernelFunction", one_of("linear", "gaussian", "rbf", "polynomial"), "linear"),
        Option("PolynomialOrder", count),
        Option("KernelScale", _kernel_scale, 1, words=_AUTO.words),
        Option("BoxConstraint", positive, 1),
        switch_option("Standardize"),
        lacking("Solver", "leave it out, since all solvers seek the same machine", "smo", "l1qp"),
        lacking("KernelOffset", "it changes nothing in a machine with a bias, so leave it out", 0),
        lacking("Nu", "for one class, use scikit-learn's OneClassSVM"),
        lacking("OutlierFraction", "leave such rows out, or lower BoxConstraint", 0),
        lacking("RemoveDuplicates", "leave it out, since it changes no score", False),
        lacking("Verbose", "", 0),
        *(
            lacking(name, _TO_THE_END)
            for name in ("Alpha", "DeltaGradientTolerance", "GapTolerance", "KKTTolerance")
        ),
        Option("IterationLimit", _no_early_stop, listed=False),
        *map(speed_only, ("CacheSize", "ShrinkagePeriod", "SaveSupportVectors")),
    )

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> SvmLearner:
        name, order, scale = options["KernelFunction"], options["PolynomialOrder"], options["KernelScale"]
        if order is not None and name != "polynomial":
            raise BadValue(f"PolynomialOrder needs 'KernelFunction', 'polynomial', not {name!r}")
        kernel = (
            None if name == "linear" else Kernel(order or _DEFAULT_ORDER if name == "polynomial" else None)
        )
        return SvmLearner(
            kernel, options["BoxConstraint"], None if scale == "auto" else scale, options["Standardize"]
        )

    @cached_property
    def _solved(self) -> tuple[Sample, Floats]:
        """The rows as the solver saw them, and their multipliers."""
        sample = self._learner.prepared(self._data.of_classes(self._fit.prior > 0).with_dummies())[1]
        return sample, self._trained.multipliers(sample)

    def _by_row(self, values: Floats) -> Floats:
        """With 0 for the rows of a class whose prior is 0."""
        return with_rows(values, (self._fit.prior > 0)[self._data.y], 0)

    @property
    def Beta(self) -> Floats:
        """The linear machine's score is ``(x / KernelScale) @ Beta + Bias``. Empty with another kernel."""
        return np.empty(0) if self._learner.kernel else read_only(self._trained.form)

    @property
    def Bias(self) -> float:
        """The constant in the score."""
        return float(self._trained.bias)

    @property
    def IsSupportVector(self) -> Mask:
        """A mask of the rows of ``X``."""
        return self._by_row(self._solved[1]) > 0

    @property
    def Alpha(self) -> Floats:
        """The multiplier of each support vector, which is positive."""
        alpha = self._solved[1]
        return alpha[alpha > 0]

    @property
    def SupportVectors(self) -> Floats:
        """Their rows, standardised if the model is."""
        X = self._data.with_dummies().X[self.IsSupportVector]
        return np.asarray(self._trained.scaling.standardised(X))

    @property
    def SupportVectorLabels(self) -> Floats:
        """-1 for those of the first class, 1 for the second."""
        sample, alpha = self._solved
        return sample.signs[alpha > 0]

    @property
    def BoxConstraints(self) -> Floats:
        """The bound of each row's multiplier."""
        return self._by_row(self._solved[0].bounds)

    @property
    def KernelParameters(self) -> Struct:
        """``Function``, ``Scale``, and a polynomial's ``Order``."""
        kernel = self._learner.kernel
        name = "linear" if kernel is None else "polynomial" if kernel.order else "gaussian"
        order = {"Order": kernel.order} if name == "polynomial" else {}
        return Struct(Function=name, Scale=self._trained.scaling.scale, **order)

    @property
    def Mu(self) -> Floats:
        """The weighted means of the columns; empty unless they are standardised."""
        return self._moment(0)

    @property
    def Sigma(self) -> Floats:
        """Their weighted deviations, with 1 for a constant or categorical column."""
        return self._moment(1)

    def _moment(self, which: int) -> Floats:
        moments = self._trained.scaling.moments
        return np.empty(0) if moments is None else read_only(moments[which])


@public
def fitcsvm(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Fit a support vector machine to two classes. Its scores are ``[-f, f]``.

    Parameters
    ----------
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    KernelFunction : {'linear', 'gaussian', 'rbf', 'polynomial'}
        ``x @ z``, ``exp(-|x - z|^2)`` under two names, or ``(1 + x @ z)^q``. All but the first need
        scikit-learn. Past 256 MiB (5,792 rows) the kernel matrix is not built, and the fit is slower.
    PolynomialOrder : int, default 3
    KernelScale : float or 'auto', default 1
        X is divided by it. 'auto' is the median distance between unequal rows, of up to 300 that are evenly
        spaced. That is not MATLAB's rule, which is unpublished, and it draws no random number.
    BoxConstraint : float, default 1
        Row j's multiplier is at most ``BoxConstraint * n * W[j]``, where ``Cost`` scales each class's weight.
        Inf is a hard margin, and an error if the classes cannot be separated.
    Standardize : bool, default False
        By the weighted mean and deviation of each numeric column.
    CacheSize, ShrinkagePeriod, SaveSupportVectors
        Accepted, and change no result.

    Returns
    -------
    ClassificationSVM

    Examples
    --------
    >>> from octstats import fitcsvm, load
    >>> d = load("fisheriris")
    >>> model = fitcsvm(d.meas[50:, 2:], d.species[50:])
    >>> round(model.Bias, 4), len(model.SupportVectors)
    (-14.4149, 24)
    """
    return ClassificationSVM._from_call("fitcsvm", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def templateSVM(*pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Template:
    """The options of `fitcsvm`, without data. See `Template`.

    Examples
    --------
    >>> from octstats import criteria, load, templateSVM
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateSVM("Standardize", True))(d.meas[50:], d.species[50:])
    4
    """
    return Template(ClassificationSVM, pairs, keywords, dialect, nargout)
