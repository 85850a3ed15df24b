"""What fitlm, fitglm and the stepwise functions return."""

import numpy as np

from ..._arrays import Floats
from ..._core.pickling import exported
from ..._core.scalars import fraction, one_of
from ..._core.struct import Struct
from ..shared.models.options import switch_option
from ..shared.options import Option, OptionTable
from .model_methods import TermsModel, brief
from .result_table import ResultTable

_BOUNDS = (
    Option("Alpha", fraction, 0.05),
    Option("Prediction", one_of("curve", "observation"), "curve"),
    switch_option("Simultaneous"),
)


@exported
class LinearModel(TermsModel):
    """A linear regression, from `fitlm` or `stepwiselm`."""

    _predict_options = OptionTable(*_BOUNDS)

    @property
    def Fitted(self) -> Floats:
        """The prediction for each row that was given."""
        return self._shaped(self._etas())

    @property
    def Residuals(self) -> ResultTable:
        """Raw, Pearson (raw over RMSE), Studentized and Standardized; NaN for a row that was left out."""
        own = self._analysis
        with np.errstate(all="ignore"):
            pearson = own.pearson / self.RMSE
        return self._by_row(
            Raw=own.raw, Pearson=pearson, Studentized=own.studentised, Standardized=own.standardised
        )

    def _lines(self) -> tuple[list[str], list[str]]:
        ordinary, adjusted = self.Rsquared.values()
        return ["Linear regression model:", self.Formula], [
            f"Number of observations: {self.NumObservations}, Error degrees of freedom: {self.DFE}",
            f"Root Mean Squared Error: {brief(self.RMSE)}",
            f"R-squared: {brief(ordinary)},  Adjusted R-Squared: {brief(adjusted)}",
        ]


@exported
class GeneralizedLinearModel(TermsModel):
    """A generalised linear regression, from `fitglm` or `stepwiseglm`."""

    _predict_options = OptionTable(*_BOUNDS, Option("Offset"), Option("BinomialSize"))

    @property
    def Distribution(self) -> Struct:
        """Its Name."""
        return Struct(Name=self._learner.glm.likelihood.distribution.title())

    @property
    def Link(self) -> Struct:
        """Its Name: a word, a power, or 'custom'."""
        spec = self._learner.glm.likelihood.link_spec
        return Struct(
            Name="custom" if isinstance(spec, tuple) else spec if isinstance(spec, str) else f"{spec:g}"
        )

    @property
    def Dispersion(self) -> float:
        """Pearson's statistic over DFE if it is estimated, and otherwise 1."""
        return self._analysis.dispersion

    @property
    def DispersionEstimated(self) -> bool:
        """Whether it is."""
        return self._learner.estimates_dispersion

    @property
    def Fitted(self) -> ResultTable:
        """Response and LinearPredictor for each row that was given; if binomial, also Probability."""
        eta, likelihood = self._etas(), self._learner.glm.likelihood
        with np.errstate(all="ignore"):
            mean = likelihood.link.inverse(eta)
        columns = {"Response": mean * self._data.rows.trials, "LinearPredictor": eta}
        columns |= {"Probability": mean} if likelihood.distribution == "binomial" else {}
        return ResultTable.of({name: self._shaped(values) for name, values in columns.items()})

    @property
    def Residuals(self) -> ResultTable:
        """Raw, Pearson, Anscombe and Deviance; NaN for a row that was left out."""
        own = self._analysis
        return self._by_row(
            Raw=own.raw, Pearson=own.pearson, Anscombe=own.anscombe, Deviance=own.deviance_residuals
        )

    def _lines(self) -> tuple[list[str], list[str]]:
        kind = f"Distribution = {self.Distribution.Name}, Link = {self.Link.Name}"
        return ["Generalized linear regression model:", self.Formula, kind], [
            f"{self.NumObservations} observations, {self.DFE} error degrees of freedom",
            f"{'Estimated ' * self.DispersionEstimated}Dispersion: {brief(self.Dispersion)}",
        ]
