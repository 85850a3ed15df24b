from ..octave.classifiers.confusionchart import ConfusionMatrixChart, confusionchart
from ..octave.classifiers.perfcurve import perfcurve
from ..octave.classifiers.relieff import relieff
from ..octave.data.corr import corr
from ..octave.data.dummyvar import dummyvar
from ..octave.data.ecdf import ecdf
from ..octave.data.pca import pca
from ..octave.data.rmmissing import rmmissing
from ..octave.data.ttest2 import ttest2
from ..octave.regressions.lasso import lasso
from ..octave.regressions.lasso_plot import lassoPlot

__all__ = [
    "ConfusionMatrixChart", "confusionchart", "corr", "dummyvar", "ecdf", "lasso", "lassoPlot", "pca",
    "perfcurve", "relieff", "rmmissing", "ttest2",
]  # fmt: skip
