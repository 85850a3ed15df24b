"""Octave's sequentialfs, cvpartition, crossval and statset, with Octave's numbers."""

from . import criteria, selection
from ._core.errors import OctstatsWarning
from ._core.struct import Struct
from .octave.classify import classify
from .octave.confusionmat import confusionmat
from .octave.crossval import crossval
from .octave.cvpartition import cvpartition, repartition, summary, test, training
from .octave.glmfit import glmfit
from .octave.glmval import glmval
from .octave.grp2idx import grp2idx
from .octave.history import History
from .octave.load import load
from .octave.mldivide import mldivide
from .octave.random import rand, randi, randn, randperm, rng
from .octave.regress import regress
from .octave.ridge import ridge
from .octave.sequentialfs import sequentialfs
from .octave.statset import statget, statset
from .octave.zscore import zscore

__version__ = "0.1.0"

__all__ = [
    "History", "OctstatsWarning", "Struct", "classify", "confusionmat", "criteria", "crossval", "cvpartition",
    "glmfit", "glmval", "grp2idx", "load", "mldivide", "rand", "randi", "randn", "randperm", "regress",
    "repartition", "ridge", "rng", "selection", "sequentialfs", "statget", "statset", "summary", "test",
    "training", "zscore",
]  # fmt: skip
