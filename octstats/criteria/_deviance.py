"""The deviance of a generalised linear model, as a criterion."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Floats, Mask
from .._core.data import as_floats
from .._core.errors import warn
from .._models.glm.likelihood import Likelihood
from .._models.glm.regression import Glm, GlmFit, Responses
from .._models.least_squares import held_out_squared_error
from ._criterion import Criterion, finite_where_used
from ._glm_arguments import likelihood_of, read_distribution, read_link, read_response
from ._scorers.base import FoldScorer, Problem
from ._scorers.glm.scorer import DevianceScorer
from ._scorers.linear.scorer import LinearScorer
from ._scorers.on_basis import OnBasis


@dataclass(frozen=True)
class deviance(Criterion):
    """The deviance, on the test rows, of the model that `octstats.glmfit` fits to the training rows.

    Where the predictors separate the training rows, the best coefficients are infinite. The model is then
    the best fit with each response of 0 or 1 moved inwards by 1e-6. A fit that does not converge gives NaN
    and a warning, and a test row that the model rules out gives Inf.

    Parameters
    ----------
    distribution : {'normal', 'binomial', 'poisson', 'gamma', 'inverse gaussian'}
        A binomial ``y`` is 0 or 1, or has two columns: successes and trials.
    link : str or float, optional
        As for `octstats.glmfit`; by default the canonical one.
    """

    distribution: str
    link: Any = None

    def _checked_fields(self) -> dict[str, Any]:
        if self.link is not None:
            read_link(self.link, "link")
        return {"distribution": read_distribution(self.distribution, "distribution")}

    @property
    def likelihood(self) -> Likelihood:
        return likelihood_of(self.distribution, None if self.link is None else read_link(self.link, "link"))

    @property
    def as_ridge(self) -> tuple[float, bool] | None:
        return (0, True) if self.likelihood.is_linear else None

    @property
    def depends_on_span(self) -> bool:
        return True

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        responses = []
        for name, value in values.items():
            given = as_floats(value, name)
            if rows is not None and not rows.all():
                given = given.copy()
                given[~rows] = 1
            y, trials = read_response(
                self.distribution, finite_where_used(given, name, None, None, value), name
            )
            responses.append(y[:, None] if self.likelihood.is_linear else np.column_stack([y, trials]))
        return self, responses

    @property
    def learner(self) -> Glm:
        return Glm(self.likelihood, finite=True)

    def loss_of_fit(self, fitted: GlmFit, X: Floats, y: Floats, weights: Floats | None = None) -> float:
        if fitted.status == "unconverged":
            warn("deviance: a fit did not converge, so its loss is NaN; try another link")
            return math.nan
        return fitted.deviance(X, Responses.of(y, weights))

    def loss(self, Xtrain: Floats, ytrain: Floats, Xtest: Floats, ytest: Floats) -> float:
        if self.likelihood.is_linear and ytrain.shape[1] == 1:
            # The same to the last bit as `least_squares`, which also knows an exact fit from rounding.
            return held_out_squared_error(Xtrain, ytrain, Xtest, ytest, 0, True)
        return super().loss(Xtrain, ytrain, Xtest, ytest)

    def scorer(self, problem: Problem) -> FoldScorer:
        if self.likelihood.is_linear:
            return LinearScorer(problem, 0, True)
        return deviance_scorer(problem, self.likelihood)


def deviance_scorer(problem: Problem, likelihood: Likelihood) -> FoldScorer:
    return OnBasis(DevianceScorer(problem, likelihood), problem)
