"""Support vector machines, output codes, trees and forests."""

from ..octave.classifiers.fitcecoc import ClassificationECOC, fitcecoc, templateECOC
from ..octave.classifiers.fitcsvm import ClassificationSVM, fitcsvm, templateSVM
from ..octave.classifiers.fitctree import (
    ClassificationTree,
    RegressionTree,
    fitctree,
    fitrtree,
    predictorImportance,
    templateTree,
    view,
)
from ..octave.classifiers.treebagger import (
    ClassificationForest,
    RegressionForest,
    TreeBagger,
    oobError,
    oobPredict,
)

__all__ = [
    "ClassificationECOC",
    "ClassificationForest",
    "ClassificationSVM",
    "ClassificationTree",
    "RegressionForest",
    "RegressionTree",
    "TreeBagger",
    "fitcecoc",
    "fitcsvm",
    "fitctree",
    "fitrtree",
    "oobError",
    "oobPredict",
    "predictorImportance",
    "templateECOC",
    "templateSVM",
    "templateTree",
    "view",
]
