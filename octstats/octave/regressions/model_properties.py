"""The properties that linear and generalised linear models share."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.design import Design
from ..._core.dialect import Dialect
from ..._core.errors import shown, warn
from ..._core.formula import name_text
from ..._core.struct import Struct
from ..._models.glm.regression import Analysis
from ..._models.inference import explained_shares, information_criteria
from ...criteria._terms_model import TermsFit, TermsLearner
from ..shared.models.base import Model
from ..shared.models.setup import read_only
from ..shared.rows import with_gaps
from .glmfit import warn_of_status
from .model_call import RegressionData
from .result_table import ResultTable


class TermsProperties(Model):
    """What a `LinearModel` and a `GeneralizedLinearModel` both hold."""

    _learner: TermsLearner
    _data: RegressionData
    _chosen: TermsFit
    _dialect: Dialect

    @classmethod
    def _made(cls, learner: TermsLearner, data: RegressionData, chosen: TermsFit, dialect: Dialect) -> Self:
        model = object.__new__(cls)
        vars(model).update(_learner=learner, _data=data, _chosen=chosen, _dialect=dialect)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("_learner", "_data", "_chosen", "_dialect")}

    def _warn_of_faults(self, caller: str) -> Self:
        design, fit = self._chosen.design, self._chosen.fit
        if (left_out := fit.span.left_out).any():
            names = np.array(self.CoefficientNames)[left_out].tolist()
            warn(
                f"{caller}: the model has rank {len(fit.coordinates)} but {len(left_out)} coefficients; "
                f"those that add no rank are 0, with NaN statistics: {shown(names)[1:-1]}"
            )
        if design.variables.levels and 0 in design.sizes:
            name = design.term_names[design.sizes.index(0)]
            warn(f"{caller}: the term {shown(name)} has no coefficient, since a factor has only one level")
        if not design.intercept and (factors := [v for v in design.variables.levels if (v,) in design.terms]):
            name = design.variables.names[factors[0]]
            warn(
                f"{caller}: without an intercept, the first level of {shown(name)} still has no coefficient, "
                "so its effect is held at 0; for a coefficient at each level, use dummyvar"
            )
        warn_of_status(caller, fit.status)
        return self

    @cached_property
    def _analysis(self) -> Analysis:
        coded, rows = self._data.kept_rows()
        X = self._chosen.design.matrix(coded)
        return Analysis(self._chosen.fit, X, rows, self._learner.estimates_dispersion)

    def _shaped(self, values: Floats) -> Floats:
        return values[:, None] if self._data.is_column else values

    def _by_row(self, **columns: Floats) -> ResultTable:
        return ResultTable.of(
            {name: self._shaped(with_gaps(own, self._data.kept)) for name, own in columns.items()}
        )

    def _etas(self) -> Floats:
        """Of every row whose predictors are known."""
        with np.errstate(all="ignore"):
            X = self._chosen.design.matrix(self._data.coded)
            return self._chosen.fit.linear_predictor(X, self._data.rows.offset)

    @property
    def Formula(self) -> str:
        """As text that the fit function takes."""
        return self._formula(self._chosen.design)

    def _formula(self, design: Design) -> str:
        return f"{name_text(self._data.response)} ~ {design.formula_side}"

    @property
    def ResponseName(self) -> str:
        """The name of the response."""
        return self._data.response

    @property
    def PredictorNames(self) -> list[str]:
        """The variables that the terms are made of."""
        return [self._data.variables.names[place] for place in self._predictors.nonzero()[0]]

    @property
    def _predictors(self) -> Mask:
        used = np.zeros_like(self._data.variables.used)
        used[list(set().union(*self._chosen.design.terms))] = True
        return used

    @property
    def CoefficientNames(self) -> list[str]:
        """The intercept's first, and a factor's dummies as ``Soil_clay``."""
        design = self._chosen.design
        return ["(Intercept)"] * design.intercept + design.column_names

    @property
    def Coefficients(self) -> ResultTable:
        """Estimate, SE, tStat and pValue."""
        own = self._analysis.estimates
        columns = {
            "Estimate": own.values.copy(),
            "SE": self._analysis.errors,
            "tStat": own.t.copy(),
            "pValue": own.p,
        }
        return ResultTable.of(columns, self.CoefficientNames)

    @property
    def CoefficientCovariance(self) -> Floats:
        """0 for a coefficient that adds no rank."""
        return self._analysis.estimates.covariance

    @property
    def NumCoefficients(self) -> int:
        """With those that add no rank."""
        return len(self._chosen.fit.span.left_out)

    @property
    def NumEstimatedCoefficients(self) -> int:
        """The rank of the model."""
        return self._analysis.rank

    @property
    def NumObservations(self) -> int:
        """The number of rows that were fitted."""
        return self._analysis.observations

    @property
    def RowsUsed(self) -> Mask:
        """A mask of them among the rows that were given."""
        return read_only(self._data.kept)

    @property
    def DFE(self) -> int:
        """The degrees of freedom of the error."""
        return self._analysis.freedom

    @property
    def SSE(self) -> float:
        """The weighted sum of squared errors; of the proportions, if binomial."""
        return self._analysis.squared_error

    @property
    def SSR(self) -> float:
        """That of the fitted values about the mean response."""
        return self._analysis.rows.squares_about_mean(self._analysis.mean)

    @property
    def SST(self) -> float:
        """That of the responses about their mean, with or without an intercept."""
        return self._analysis.rows.squares_about_mean(self._analysis.rows.y)

    @property
    def MSE(self) -> float:
        """SSE over DFE."""
        return self.SSE / self.DFE if self.DFE else math.nan

    @property
    def RMSE(self) -> float:
        """The root of MSE."""
        return math.sqrt(self.MSE)

    @property
    def Rsquared(self) -> Struct:
        """Ordinary, which is 1 - SSE / SST, and Adjusted."""
        shares = explained_shares(self.SSE, self.SST, self._analysis.rank, self.NumObservations)
        return Struct({name: float(share) for name, share in shares.items()})

    @property
    def Deviance(self) -> float:
        """For a linear model, SSE."""
        return self._analysis.deviance

    @property
    def LogLikelihood(self) -> float:
        """Where the distribution has a dispersion, it is taken as Deviance over NumObservations."""
        return self._analysis.log_likelihood

    @property
    def ModelCriterion(self) -> Struct:
        """AIC, AICc, BIC and CAIC. They count the estimated coefficients, and not the dispersion."""
        values = information_criteria(self.LogLikelihood, self._analysis.rank, self.NumObservations)
        return Struct({name: float(value) for name, value in values.items()})

    @property
    @abstractmethod
    def Residuals(self) -> ResultTable: ...

    @property
    def Diagnostics(self) -> ResultTable:
        """Leverage and CooksDistance, which are 0 and NaN for a row that was left out."""
        table = self._by_row(Leverage=self._analysis.leverage, CooksDistance=self._analysis.cooks_distances)
        table.Leverage[~self._data.kept] = 0
        return table

    @property
    def Steps(self) -> Struct | None:
        """Of a stepwise fit: Start, Lower, Upper, Criterion, PEnter, PRemove, and the table History."""
        if (steps := self._chosen.steps) is None:
            return None
        bounds = {name: self._formula(steps[name]) for name in ("Start", "Lower", "Upper")}
        return Struct(steps | bounds, History=ResultTable.from_rows(steps["History"]))
