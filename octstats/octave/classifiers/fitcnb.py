"""Naive Bayes as a model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._arrays import Array
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.pickling import exported
from ..._core.scalars import one_of
from ..._core.streams import Seed
from ..._core.struct import Struct
from ..._models.naive_bayes import Frequencies, NaiveBayes
from ..shared.models.options import ModelOptions, lacking
from ..shared.models.template import Template
from ..shared.options import Option
from ._resettable import Resettable

_DISTRIBUTION = one_of("normal", "mvmn", "kernel")


def _distributions(value: Any, name: str) -> str | tuple[str, ...]:
    return (
        tuple(_DISTRIBUTION(item, name) for item in value) if np.ndim(value) else _DISTRIBUTION(value, name)
    )


@exported
class ClassificationNaiveBayes(Resettable):
    """What `fitcnb` gives."""

    _options = ModelOptions(
        Option("DistributionNames", _distributions, "normal", words=_DISTRIBUTION.words),
        lacking("Kernel", "the kernel is normal", "normal"),
        lacking("Support", "transform the column, as by a logarithm", "unbounded"),
        lacking("Width", "the widths follow from each class's spread"),
        lacking("Standardize", "the densities follow each column's own scale", False),
    )

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> NaiveBayes:
        return NaiveBayes(options["DistributionNames"])

    @property
    def DistributionNames(self) -> list[str]:
        """The distribution of each predictor."""
        return list(self._learner.names(self._data))

    @property
    def DistributionParameters(self) -> Array:
        """For each class and predictor: the mean and deviation, each level's probability, or the kernel's."""
        fit, classes = self._trained, np.flatnonzero(self._fit.prior)
        cells = np.full((len(self.ClassNames), len(self.PredictorNames)), None)
        for place, code in enumerate(classes):
            for column, *moments in zip(
                fit.normal_columns, fit.normals.means[place], fit.normals.deviations[place]
            ):
                cells[code, column] = np.array(moments)
            for column, density in fit.others.items():
                if isinstance(density, Frequencies):
                    cells[code, column] = density.shares[place].copy()
                else:
                    cells[code, column] = Struct(Kernel="normal", Bandwidth=density.classes[place][2])
        return cells

    @property
    def CategoricalLevels(self) -> list[Array | None]:
        """For each 'mvmn' predictor, the levels that its probabilities are of."""
        factors = self._setup.source.variables.levels
        found: list[Array | None] = [None] * len(self.PredictorNames)
        for column, density in self._trained.others.items():
            if isinstance(density, Frequencies):
                own = density.levels
                found[column] = factors[column][own.astype(np.intp)] if column in factors else own.copy()
        return found


@public
def fitcnb(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Fit a density to each predictor within each class. A NaN is skipped, in fitting and in predicting.

    Parameters
    ----------
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    DistributionNames : {'normal', 'mvmn', 'kernel'}, or one for each predictor
        'normal' refuses a predictor with no variance in a class. 'mvmn' counts each level once more than it
        occurs, and is always used for a categorical predictor. 'kernel' smooths with normals of width
        ``sigma * (4 / (3 * n)) ** 0.2``, where sigma comes from the class's median absolute deviation.

    Returns
    -------
    ClassificationNaiveBayes
        Setting its ``Prior`` or ``Cost`` fits it again.

    Examples
    --------
    >>> from octstats import fitcnb, load
    >>> d = load("fisheriris")
    >>> fitcnb(d.meas, d.species).DistributionParameters[0, 0].round(4)
    array([5.006 , 0.3525])
    """
    return ClassificationNaiveBayes._from_call("fitcnb", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def templateNaiveBayes(*pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Template:
    """The options of `fitcnb`, without data. See `Template`.

    Examples
    --------
    >>> from octstats import criteria, load, templateNaiveBayes
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateNaiveBayes())(d.meas, d.species)
    6
    """
    return Template(ClassificationNaiveBayes, pairs, keywords, dialect, nargout)
