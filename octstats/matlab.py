"""Every name of `octstats`, with MATLAB's random numbers, folds and conventions."""

from typing import TYPE_CHECKING, TypeVar

import octstats as _octave

from . import (
    ClassificationDiscriminant,
    ClassificationECOC,
    ClassificationForest,
    ClassificationKNN,
    ClassificationNaiveBayes,
    ClassificationPartitionedModel,
    ClassificationSVM,
    ClassificationTree,
    Classifier,
    ConfusionMatrixChart,
    GeneralizedLinearModel,
    History,
    LinearModel,
    NestedResult,
    OctstatsWarning,
    RegressionForest,
    RegressionPartitionedModel,
    RegressionTree,
    ResultTable,
    Struct,
    Template,
    anova,
    coefCI,
    coefTest,
    compact,
    criteria,
    dummyvar,
    edge,
    grp2idx,
    kfoldEdge,
    kfoldfun,
    kfoldLoss,
    kfoldMargin,
    kfoldPredict,
    load,
    loss,
    margin,
    mldivide,
    oobError,
    oobPredict,
    plotResiduals,
    predict,
    predictorImportance,
    regress,
    repartition,
    resubEdge,
    resubLoss,
    resubMargin,
    resubPredict,
    ridge,
    selection,
    statget,
    summary,
    test,
    training,
    view,
)
from ._core.binding import bound_to
from ._core.dialect import MATLAB

_F = TypeVar("_F")


def _bound(original: _F) -> _F:
    return bound_to(MATLAB, __name__, original)


if TYPE_CHECKING:  # which must see a class here, and not a variable
    from . import cvpartition
else:
    cvpartition = _bound(_octave.cvpartition)

TreeBagger = _bound(_octave.TreeBagger)
bestsubset = _bound(_octave.bestsubset)
classify = _bound(_octave.classify)
confusionchart = _bound(_octave.confusionchart)
confusionmat = _bound(_octave.confusionmat)
corr = _bound(_octave.corr)
crossval = _bound(_octave.crossval)
csvread = _bound(_octave.csvread)
dlmread = _bound(_octave.dlmread)
ecdf = _bound(_octave.ecdf)
fitcdiscr = _bound(_octave.fitcdiscr)
fitcecoc = _bound(_octave.fitcecoc)
fitcknn = _bound(_octave.fitcknn)
fitcnb = _bound(_octave.fitcnb)
fitcsvm = _bound(_octave.fitcsvm)
fitctree = _bound(_octave.fitctree)
fitglm = _bound(_octave.fitglm)
fitlm = _bound(_octave.fitlm)
fitrtree = _bound(_octave.fitrtree)
glmfit = _bound(_octave.glmfit)
glmval = _bound(_octave.glmval)
lasso = _bound(_octave.lasso)
lassoPlot = _bound(_octave.lassoPlot)
nestedfs = _bound(_octave.nestedfs)
pca = _bound(_octave.pca)
perfcurve = _bound(_octave.perfcurve)
rand = _bound(_octave.rand)
randi = _bound(_octave.randi)
randn = _bound(_octave.randn)
randperm = _bound(_octave.randperm)
readmatrix = _bound(_octave.readmatrix)
readtable = _bound(_octave.readtable)
relieff = _bound(_octave.relieff)
rmmissing = _bound(_octave.rmmissing)
rng = _bound(_octave.rng)
sequentialfs = _bound(_octave.sequentialfs)
statset = _bound(_octave.statset)
stepwisefit = _bound(_octave.stepwisefit)
stepwiseglm = _bound(_octave.stepwiseglm)
stepwiselm = _bound(_octave.stepwiselm)
templateDiscriminant = _bound(_octave.templateDiscriminant)
templateECOC = _bound(_octave.templateECOC)
templateKNN = _bound(_octave.templateKNN)
templateNaiveBayes = _bound(_octave.templateNaiveBayes)
templateSVM = _bound(_octave.templateSVM)
templateTree = _bound(_octave.templateTree)
ttest2 = _bound(_octave.ttest2)
zscore = _bound(_octave.zscore)

__all__ = [
    "ClassificationDiscriminant", "ClassificationECOC", "ClassificationForest", "ClassificationKNN",
    "ClassificationNaiveBayes", "ClassificationPartitionedModel", "ClassificationSVM", "ClassificationTree",
    "Classifier", "ConfusionMatrixChart", "GeneralizedLinearModel", "History", "LinearModel", "NestedResult",
    "OctstatsWarning", "RegressionForest", "RegressionPartitionedModel", "RegressionTree", "ResultTable",
    "Struct", "Template", "TreeBagger", "anova", "bestsubset", "classify", "coefCI", "coefTest", "compact",
    "confusionchart", "confusionmat", "corr", "criteria", "crossval", "csvread", "cvpartition", "dlmread",
    "dummyvar", "ecdf", "edge", "fitcdiscr", "fitcecoc", "fitcknn", "fitcnb", "fitcsvm", "fitctree", "fitglm",
    "fitlm", "fitrtree", "glmfit", "glmval", "grp2idx", "kfoldEdge", "kfoldLoss", "kfoldMargin",
    "kfoldPredict", "kfoldfun", "lasso", "lassoPlot", "load", "loss", "margin", "mldivide", "nestedfs",
    "oobError", "oobPredict", "pca", "perfcurve", "plotResiduals", "predict", "predictorImportance", "rand",
    "randi", "randn", "randperm", "readmatrix", "readtable", "regress", "relieff", "repartition", "resubEdge",
    "resubLoss", "resubMargin", "resubPredict", "ridge", "rmmissing", "rng", "selection", "sequentialfs",
    "statget", "statset", "stepwisefit", "stepwiseglm", "stepwiselm", "summary", "templateDiscriminant",
    "templateECOC", "templateKNN", "templateNaiveBayes", "templateSVM", "templateTree", "test", "training",
    "ttest2", "view", "zscore",
]  # fmt: skip
