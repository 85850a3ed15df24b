"""The deviance of a generalised linear model, as a criterion."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Floats, Mask
from .._core.data import as_floats
from .._core.errors import BadValue
from .._models.families import FAMILIES, read_family, read_response
from .._models.glm import Model, Sample, Span, fit_glm
from .._models.least_squares import held_out_squared_error
from .._models.links import LINKS, read_link
from ._criterion import Criterion, finite_where_used
from ._scorers.base import FoldScorer, Problem
from ._scorers.deviance import DevianceScorer
from ._scorers.linear import LinearScorer
from ._scorers.on_basis import OnBasis


@dataclass(frozen=True)
class deviance(Criterion):
    """The deviance, on the test rows, of the model that `octstats.glmfit` fits to the training rows.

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
        return {"distribution": read_family(self.distribution, "distribution").name}

    @property
    def _model(self) -> Model:
        family = FAMILIES[self.distribution]
        return Model(family, read_link(family.canonical_link if self.link is None else self.link, "link"))

    @property
    def _is_linear(self) -> bool:
        return self.distribution == "normal" and self._model.link is LINKS["identity"]

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        responses = []
        for name, value in values.items():
            given = as_floats(value, name)
            if rows is not None and not rows.all():
                given = given.copy()
                given[~rows] = 1
            y, trials = read_response(FAMILIES[self.distribution], finite_where_used(given, name, None), name)
            responses.append(y[:, None] if self._is_linear else np.column_stack([y, trials]))
        return self, responses

    def loss(self, Xtrain: Floats, ytrain: Floats, Xtest: Floats, ytest: Floats) -> float:
        if self._is_linear:
            return held_out_squared_error(Xtrain, ytrain, Xtest, ytest, 0, True)
        if not ytrain[:, 1].any():
            raise BadValue("the training rows have no trials")
        model = self._model
        span, Q = Span.of(Xtrain, intercept=True)
        y, trials = np.ascontiguousarray(ytrain.T)
        fit = fit_glm(Sample(model, Q, y, trials))
        y, trials = np.ascontiguousarray(ytest.T)
        with np.errstate(all="ignore"):
            return float(model.deviance(y, model.mean(span.columns(Xtest) @ fit.coordinates), trials))

    def scorer(self, problem: Problem) -> FoldScorer:
        if self._is_linear:
            return LinearScorer(problem, 0, True)
        return OnBasis(DevianceScorer(problem, self._model), problem)
