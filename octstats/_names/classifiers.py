"""Classifiers, and what all models share."""

from ..octave.classifiers.fitcdiscr import ClassificationDiscriminant, fitcdiscr, templateDiscriminant
from ..octave.classifiers.fitcknn import ClassificationKNN, fitcknn, templateKNN
from ..octave.classifiers.fitcnb import ClassificationNaiveBayes, fitcnb, templateNaiveBayes
from ..octave.shared.model_classes import Classifier
from ..octave.shared.model_functions import (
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
from ..octave.shared.model_partitioned import ClassificationPartitionedModel, RegressionPartitionedModel
from ..octave.shared.model_template import Template

__all__ = [
    "ClassificationDiscriminant",
    "ClassificationKNN",
    "ClassificationNaiveBayes",
    "ClassificationPartitionedModel",
    "Classifier",
    "RegressionPartitionedModel",
    "Template",
    "edge",
    "fitcdiscr",
    "fitcknn",
    "fitcnb",
    "kfoldEdge",
    "kfoldLoss",
    "kfoldMargin",
    "kfoldPredict",
    "kfoldfun",
    "loss",
    "margin",
    "predict",
    "resubEdge",
    "resubLoss",
    "resubMargin",
    "resubPredict",
    "templateDiscriminant",
    "templateKNN",
    "templateNaiveBayes",
]
