from ..octave.regressions.fitlm import anova, coefCI, coefTest, fitglm, fitlm, plotResiduals
from ..octave.regressions.linear_model import GeneralizedLinearModel, LinearModel
from ..octave.regressions.result_table import ResultTable
from ..octave.regressions.stepwisefit import stepwisefit
from ..octave.regressions.stepwiselm import stepwiseglm, stepwiselm

__all__ = [
    "GeneralizedLinearModel", "LinearModel", "ResultTable", "anova", "coefCI", "coefTest", "fitglm", "fitlm",
    "plotResiduals", "stepwisefit", "stepwiseglm", "stepwiselm",
]  # fmt: skip
