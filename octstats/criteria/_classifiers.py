"""Criteria that count misclassified rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.data import float_vector, is_pandas
from .._core.priors import prior_word, read_prior
from .._core.scalars import count, flag, one_of
from .._models.discriminant import KINDS, Gaussian
from .._models.knn import NearestNeighbours
from ._criterion import Criterion
from ._labels import error_count, read_labels
from ._scorers.base import FoldScorer, Problem
from ._scorers.offers import offer_discriminant, offer_knn


class _Classifier(Criterion):
    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        levels, codes = read_labels(values, rows)
        return self._for_classes(levels), codes

    def loss_of_fit(self, fitted: Any, X: Floats, y: Ints, weights: Floats | None = None) -> float:
        return error_count(fitted.predict(X), y, weights)

    def _for_classes(self, levels: Array) -> Self:
        return self


@dataclass(frozen=True)
class discriminant(_Classifier):
    """The rows that a Gaussian discriminant misclassifies.

    Parameters
    ----------
    kind : {'linear', 'quadratic', 'diaglinear', 'diagquadratic', 'mahalanobis'}
        As for `octstats.classify`. A singular covariance is no error here: columns that add no rank are
        left out, and a class that still does not vary in some direction gets a tiny variance there. That is
        the model of the 'pseudo' types of `octstats.classify` and `octstats.fitcdiscr`.
    prior : 'empirical', 'uniform', vector or struct
        A vector follows the classes in sorted order, or in a categorical's own. A Series goes by label. A
        struct has the fields ``group`` and ``prob``.

    Examples
    --------
    >>> from octstats import criteria, load
    >>> d = load("fisheriris")
    >>> criteria.discriminant()(d.meas, d.species)
    3
    """

    kind: str = "linear"
    prior: Any = "empirical"

    def _checked_fields(self) -> dict[str, Any]:
        prior: Any
        if isinstance(self.prior, str):
            prior = prior_word(self.prior, "prior, as text,")
        elif is_pandas(self.prior):
            prior = self.prior.copy()
        elif isinstance(self.prior, Mapping):
            prior = {field: tuple(np.ravel(self.prior[field]).tolist()) for field in self.prior}
        else:
            prior = tuple(float_vector(self.prior, "prior").tolist())
        return {"kind": one_of(*KINDS)(self.kind, "kind"), "prior": prior}

    def _for_classes(self, levels: Array) -> Self:
        shares = read_prior(self.prior, levels)
        return self if shares is None else replace(self, prior=shares)

    @property
    def _shares(self) -> Floats | None:
        return None if isinstance(self.prior, str) else np.array(self.prior)

    @property
    def learner(self) -> Gaussian:
        return Gaussian(KINDS[self.kind], strict=False, prior=self._shares)

    @property
    def depends_on_span(self) -> bool:
        return not KINDS[self.kind].diagonal

    def scorer(self, problem: Problem) -> FoldScorer | None:
        return offer_discriminant(self.learner, problem, self._shares)


@dataclass(frozen=True)
class knn(_Classifier):
    """The rows that a vote of the k nearest training rows misclassifies.

    Distances are Euclidean, on columns scaled by their training deviation if ``standardize``. Equal
    distances go to the earlier row, and equal votes to the first class in sorted order, or in a
    categorical's own.
    """

    k: int = 1
    standardize: bool = False

    def _checked_fields(self) -> dict[str, Any]:
        return {"k": count(self.k, "k"), "standardize": flag(self.standardize, "standardize")}

    @property
    def learner(self) -> NearestNeighbours:
        return NearestNeighbours(self.k, self.standardize)

    def scorer(self, problem: Problem) -> FoldScorer | None:
        return offer_knn(self.learner, problem, None)
