"""The learner behind fitlm and fitglm: a GLM on the columns of some terms."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from .._arrays import Floats
from .._core.design import Design
from .._core.errors import BadValue
from .._core.pickling import stored
from .._core.terms import MODEL_NAMES, Term, named_terms
from .._core.variables import Variables, variable_names
from .._models.glm.regression import Glm, GlmFit, Responses
from .._models.learner import ResponseLearner
from .._models.training import Training
from .._random.generators import Uniforms
from ._glm_arguments import read_response

ModelSpec: TypeAlias = str | tuple[Term, ...]
"""A model's name, which stands for its terms in all the variables that are used, or the terms themselves."""


@stored
@dataclass(frozen=True, eq=False)
class TermsFit:
    design: Design
    fit: GlmFit
    steps: dict[str, Any] | None = None
    """The record of the search that chose the terms, if one did."""

    def predict(self, X: Floats, offset: Floats | float = 0) -> Floats:
        return self.fit.predict(self.design.matrix(X), offset)


@stored
@dataclass(frozen=True)
class TermsLearner(ResponseLearner):
    glm: Glm
    estimates_dispersion: bool
    model: ModelSpec

    categories = "codes"

    @property
    def is_least_squares(self) -> bool:
        """Whether on numeric columns it is `criteria.least_squares`."""
        return self.glm.likelihood.is_linear and self.model == "linear"

    @property
    def models(self) -> tuple[ModelSpec, ...]:
        return (self.model,)

    def for_any_columns(self) -> "TermsLearner":
        """For a search, which gives it other columns. A sum of variables only chose them."""
        if all(model in MODEL_NAMES for model in self.models):
            return self
        if len(self.models) == 1 and isinstance(self.model, tuple) and set(map(len, self.model)) == {1}:
            return replace(self, model="linear")
        raise BadValue(
            "the model's terms are tied to its own columns; use crossval(model), "
            "or fit a model with a name, such as 'linear' or 'interactions'"
        )

    def design(self, model: ModelSpec, variables: Variables) -> Design:
        if model == "linear":
            return Design.of(variables, intercept=self.glm.intercept)
        terms = named_terms(model, variables.used.nonzero()[0].tolist()) if isinstance(model, str) else model
        return Design.of(variables, terms, self.glm.intercept)

    def fit_rows(self, variables: Variables, coded: Floats, rows: Responses) -> TermsFit:
        design = self.design(self.model, variables)
        return TermsFit(design, self.glm.fit_rows(design.finite_matrix(coded), rows))

    def train(self, data: Training, stream: Uniforms) -> TermsFit:
        width = data.X.shape[1]
        levels = {place: np.arange(count) for place, count in enumerate(data.levels or ()) if count}
        variables = Variables(data.names or tuple(variable_names(data.X)), levels, np.ones(width, bool), None)
        y, _ = read_response(self.glm.likelihood.distribution, data.y, "y")
        return self.fit_rows(variables, data.X, Responses.of(y, data.weights))
