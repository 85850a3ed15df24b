"""Octave's sequentialfs, cvpartition, crossval and statset, with Octave's numbers."""

from . import criteria, selection
from ._core.errors import OctstatsWarning
from ._core.struct import Struct
from ._names import classifiers as _classifiers
from ._names import core as _core_names
from ._names import files as _files
from ._names import filters as _filters
from ._names import regressions as _regressions
from ._names import searches as _searches
from ._names import svm_trees as _svm_trees
from ._names.classifiers import *  # noqa: F403
from ._names.core import *  # noqa: F403
from ._names.files import *  # noqa: F403
from ._names.filters import *  # noqa: F403
from ._names.regressions import *  # noqa: F403
from ._names.searches import *  # noqa: F403
from ._names.svm_trees import *  # noqa: F403
from .octave.classifiers.classify import classify
from .octave.classifiers.confusionmat import confusionmat
from .octave.cvpartition import cvpartition, repartition, summary, test, training
from .octave.data.grp2idx import grp2idx
from .octave.data.load import load
from .octave.data.random import rand, randi, randn, randperm, rng
from .octave.data.zscore import zscore
from .octave.history import History
from .octave.regressions.glmfit import glmfit
from .octave.regressions.glmval import glmval
from .octave.regressions.mldivide import mldivide
from .octave.regressions.regress import regress
from .octave.regressions.ridge import ridge
from .octave.searches.crossval import crossval
from .octave.searches.sequentialfs import sequentialfs
from .octave.statset import statget, statset

__version__ = "0.1.0"

__all__ = [
    "History", "OctstatsWarning", "Struct", "classify", "confusionmat", "criteria", "crossval", "cvpartition",
    "glmfit", "glmval", "grp2idx", "load", "mldivide", "rand", "randi", "randn", "randperm", "regress",
    "repartition", "ridge", "rng", "selection", "sequentialfs", "statget", "statset", "summary", "test",
    "training", "zscore",
]  # fmt: skip
__all__ += _files.__all__
__all__ += _core_names.__all__
__all__ += _classifiers.__all__
__all__ += _svm_trees.__all__
__all__ += _regressions.__all__
__all__ += _filters.__all__
__all__ += _searches.__all__
