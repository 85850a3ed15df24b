"""sequentialfs, cvpartition, crossval and the models that they call, with Octave's numbers.

`octstats.matlab` has the same names, with MATLAB's.
"""

# cloudpickle copies a class whole, and so gives workers another one, unless its module has been imported.
from . import criteria, selection, stored  # noqa: F401
from ._core.errors import OctstatsWarning
from ._core.struct import Struct
from .octave.classifiers.classify import classify
from .octave.classifiers.confusionchart import ConfusionMatrixChart, confusionchart
from .octave.classifiers.confusionmat import confusionmat
from .octave.classifiers.fitcdiscr import ClassificationDiscriminant, fitcdiscr, templateDiscriminant
from .octave.classifiers.fitcecoc import ClassificationECOC, fitcecoc, templateECOC
from .octave.classifiers.fitcknn import ClassificationKNN, fitcknn, templateKNN
from .octave.classifiers.fitcnb import ClassificationNaiveBayes, fitcnb, templateNaiveBayes
from .octave.classifiers.fitcsvm import ClassificationSVM, fitcsvm, templateSVM
from .octave.classifiers.fitctree import (
    ClassificationTree,
    RegressionTree,
    fitctree,
    fitrtree,
    predictorImportance,
    templateTree,
    view,
)
from .octave.classifiers.perfcurve import perfcurve
from .octave.classifiers.relieff import relieff
from .octave.classifiers.treebagger import (
    ClassificationForest,
    RegressionForest,
    TreeBagger,
    oobError,
    oobPredict,
)
from .octave.cvpartition import cvpartition, repartition, summary, test, training
from .octave.data.corr import corr
from .octave.data.dlmread import csvread, dlmread
from .octave.data.dummyvar import dummyvar
from .octave.data.ecdf import ecdf
from .octave.data.grp2idx import grp2idx
from .octave.data.load import load
from .octave.data.pca import pca
from .octave.data.random import rand, randi, randn, randperm, rng
from .octave.data.readers import readmatrix, readtable
from .octave.data.rmmissing import rmmissing
from .octave.data.ttest2 import ttest2
from .octave.data.zscore import zscore
from .octave.history import History
from .octave.regressions.fitlm import anova, coefCI, coefTest, fitglm, fitlm, plotResiduals
from .octave.regressions.glmfit import glmfit
from .octave.regressions.glmval import glmval
from .octave.regressions.lasso import lasso
from .octave.regressions.lasso_plot import lassoPlot
from .octave.regressions.linear_model import GeneralizedLinearModel, LinearModel
from .octave.regressions.mldivide import mldivide
from .octave.regressions.regress import regress
from .octave.regressions.result_table import ResultTable
from .octave.regressions.ridge import ridge
from .octave.regressions.stepwisefit import stepwisefit
from .octave.regressions.stepwiselm import stepwiseglm, stepwiselm
from .octave.searches.bestsubset import bestsubset
from .octave.searches.crossval import crossval
from .octave.searches.nested import NestedResult
from .octave.searches.nestedfs import nestedfs
from .octave.searches.sequentialfs import sequentialfs
from .octave.shared.models.classes import Classifier
from .octave.shared.models.functions import (
    compact,
    edge,
    kfoldEdge,
    kfoldfun,
    kfoldLoss,
    kfoldMargin,
    kfoldPredict,
    loss,
    margin,
    predict,
    resubEdge,
    resubLoss,
    resubMargin,
    resubPredict,
)
from .octave.shared.models.partitioned import ClassificationPartitionedModel, RegressionPartitionedModel
from .octave.shared.models.template import Template
from .octave.statset import statget, statset

__version__ = "0.2.0"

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
