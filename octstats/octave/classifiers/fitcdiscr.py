"""Discriminant analysis as a model."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from ..._arrays import Array, Floats
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.pickling import exported
from ..._core.scalars import at_least_zero, one_of
from ..._core.streams import Seed
from ..._core.struct import Struct
from ..._models.discriminant import KINDS, Gaussian
from ..shared.models.options import ModelOptions, lacking, speed_only
from ..shared.models.setup import setting
from ..shared.models.template import Template
from ..shared.options import Option
from ._resettable import Resettable

_TYPES = {
    name.lower(): name
    for name in ("linear", "quadratic", "diagLinear", "diagQuadratic", "pseudoLinear", "pseudoQuadratic")
}
_TYPE = one_of(*_TYPES)


def _share(value: object, name: str) -> float:
    if (share := at_least_zero(value, name)) > 1:
        raise BadValue(f"{name} must be from 0 to 1, not {share}")
    return share


@exported
class ClassificationDiscriminant(Resettable):
    """What `fitcdiscr` gives."""

    _settable = (*Resettable._settable, "DiscrimType", "Gamma")
    _options = ModelOptions(
        Option("DiscrimType", lambda value, name: _TYPES[_TYPE(value, name)], "linear", words=_TYPE.words),
        Option("Gamma", _share, 0),
        lacking("Delta", "choose the columns with sequentialfs", 0),
        speed_only("FillCoeffs"),
        speed_only("SaveMemory"),
    )

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> Gaussian:
        name, gamma = options["DiscrimType"].lower(), options["Gamma"]
        kind = KINDS[name.removeprefix("pseudo")]
        if gamma == 1 or kind.diagonal:
            return Gaussian(replace(kind, diagonal=True), strict=False)
        return Gaussian(kind, not name.startswith("pseudo"), gamma)

    def _giving_way_to(self, name: str) -> dict[str, Any]:
        # A diag type and a Gamma of 1 are two ways to say the same.
        if name == "Gamma":
            return {"DiscrimType": self.DiscrimType.removeprefix("diag")}
        return {"Gamma": 0} if name == "DiscrimType" and self.Gamma == 1 else {}

    DiscrimType = setting("DiscrimType")

    @property
    def Gamma(self) -> float:
        """The share of the diagonal in the covariance."""
        return 1 if self._learner.kind.diagonal else float(self._learner.gamma)

    @property
    def Mu(self) -> Floats:
        """The class means, a row each."""
        return self._by_class(self._trained.origin + self._trained.means)

    @property
    def Sigma(self) -> Floats:
        """The covariance, or its diagonal. For the quadratic types, the last axis is the class."""
        covariances = np.array(self._learner.covariances(self._data.of_classes(self._fit.prior > 0)))
        return (
            covariances[0] if self._learner.kind.pooled else np.moveaxis(self._by_class(covariances), 0, -1)
        )

    @property
    def Coeffs(self) -> Array:
        """``Coeffs[i, j]`` is the boundary ``Const + x @ Linear + x @ Quadratic @ x = 0`` of two classes.

        It is positive where class i is the likelier. The linear types have no ``Quadratic``.
        """
        classes, fitted = self.ClassNames, np.flatnonzero(self._fit.prior).tolist()
        fields = ("Const", "Linear") if self._learner.kind.pooled else ("Const", "Linear", "Quadratic")
        polynomials = dict(zip(fitted, map(self._trained.polynomial, range(len(fitted)))))
        boundaries = np.full((len(classes), len(classes)), None)
        for i, j in product(fitted, fitted):
            terms = {name: a - b for name, a, b in zip(fields, polynomials[i], polynomials[j])}
            boundaries[i, j] = Struct(
                DiscrimType=self.DiscrimType, **terms, Class1=classes[i], Class2=classes[j]
            )
        return boundaries


@public
def fitcdiscr(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Fit a normal density to each class.

    Parameters
    ----------
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    DiscrimType : {'linear', 'quadratic', 'diagLinear', 'diagQuadratic', 'pseudoLinear', 'pseudoQuadratic'}
        The linear types pool the covariance, and the diag types keep only its diagonal. The first two
        refuse a singular one. The others work round it, as `criteria.discriminant` does.
    Gamma : float, default 0
        The share of the covariance that gives way to its diagonal. Between 0 and 1, for up to 5,000 columns.
    FillCoeffs, SaveMemory
        Accepted, and change no result.

    Returns
    -------
    ClassificationDiscriminant
        Setting its ``Prior``, ``Cost``, ``DiscrimType`` or ``Gamma`` fits it again.

    Examples
    --------
    >>> from octstats import fitcdiscr, load, resubEdge
    >>> d = load("fisheriris")
    >>> round(resubEdge(fitcdiscr(d.meas, d.species)), 4)
    0.9454
    """
    return ClassificationDiscriminant._from_call("fitcdiscr", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def templateDiscriminant(
    *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> Template:
    """The options of `fitcdiscr`, without data. See `Template`.

    Examples
    --------
    >>> from octstats import criteria, load, templateDiscriminant
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateDiscriminant("DiscrimType", "quadratic"))(d.meas, d.species)
    3
    """
    return Template(ClassificationDiscriminant, pairs, keywords, dialect, nargout)
