"""Ready criteria for `sequentialfs` and `crossval`.

Each is a small immutable, picklable object that is an ordinary criterion:
``c(Xtrain, ytrain, Xtest, ytest)`` is a loss summed over the test rows, and ``c(X, y)`` the loss on the
rows it was fitted to. In a search most of them rate all the candidates of a step at once, with the
result of calling them fold by fold.
"""

from ._classifiers import discriminant, knn
from ._criterion import Criterion
from ._deviance import deviance
from ._estimator import estimator
from ._information import adjusted_r2, aic, aicc, bic, cp
from ._regressions import least_squares, ridge, tuned_ridge

__all__ = [
    "Criterion",
    "adjusted_r2",
    "aic",
    "aicc",
    "bic",
    "cp",
    "deviance",
    "discriminant",
    "estimator",
    "knn",
    "least_squares",
    "ridge",
    "tuned_ridge",
]
