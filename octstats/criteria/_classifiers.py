"""Criteria that count misclassified rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.data import float_vector
from .._core.errors import BadValue
from .._core.labels import encode_together
from .._core.priors import read_prior
from .._core.scalars import count, flag, one_of
from .._models.discriminant import KINDS, Gaussian
from .._models.neighbours import inverse_variances, majority, nearest
from ._criterion import Criterion
from ._scorers.base import FoldScorer, Problem
from ._scorers.discriminant import DiscriminantScorer
from ._scorers.neighbours import KnnScorer
from ._scorers.on_basis import OnBasis


class _Classifier(Criterion):
    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        parts = encode_together(values)
        for name, labels in zip(values, parts):
            labels.check_complete(name, True if rows is None else rows)
        # A missing label in a row that no set uses may count as any class.
        return self._for_classes(parts[0].levels), [np.maximum(labels.codes, 0) for labels in parts]

    def _for_classes(self, levels: Array) -> Self:
        return self


@dataclass(frozen=True)
class discriminant(_Classifier):
    """The rows that a Gaussian discriminant misclassifies.

    Parameters
    ----------
    kind : {'linear', 'quadratic', 'diaglinear', 'diagquadratic', 'mahalanobis'}
        As for `octstats.classify`. A singular covariance is no error here: columns that add no rank are
        left out, and a class that still does not vary in some direction gets a tiny variance there.
    prior : 'empirical', 'uniform', vector or struct
        A vector follows the classes in sorted order; a struct has the fields ``group`` and ``prob``.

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
            prior = one_of("empirical", "uniform")(self.prior, "prior, as text,")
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

    def loss(self, Xtrain: Floats, ytrain: Ints, Xtest: Floats, ytest: Ints) -> float:
        model = Gaussian(KINDS[self.kind], False, 0, self._shares).fit(Xtrain, ytrain)
        return int(np.count_nonzero(model.predict(Xtest) != ytest))

    def scorer(self, problem: Problem) -> FoldScorer:
        scorer = DiscriminantScorer(problem, KINDS[self.kind], self._shares)
        return scorer if KINDS[self.kind].diagonal else OnBasis(scorer, problem)


@dataclass(frozen=True)
class knn(_Classifier):
    """The rows that a vote of the k nearest training rows misclassifies.

    Distances are Euclidean, on columns scaled by their training deviation if ``standardize``. Equal
    distances go to the earlier row, and equal votes to the first class in sorted order.
    """

    k: int = 1
    standardize: bool = False

    def _checked_fields(self) -> dict[str, Any]:
        return {"k": count(self.k, "k"), "standardize": flag(self.standardize, "standardize")}

    def _check_rows(self, rows: int) -> None:
        if self.k > rows:
            raise BadValue(f"k = {self.k} neighbours is more than the {rows} training rows")

    def loss(self, Xtrain: Floats, ytrain: Ints, Xtest: Floats, ytest: Ints) -> float:
        self._check_rows(len(Xtrain))
        weights = inverse_variances(Xtrain) if self.standardize else None
        return int(np.count_nonzero(majority(ytrain[nearest(Xtrain, Xtest, self.k, weights)]) != ytest))

    def scorer(self, problem: Problem) -> FoldScorer:
        self._check_rows(int(problem.validation.train_sizes.min()))
        return KnnScorer(problem, self.k, self.standardize)
