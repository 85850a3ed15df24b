"""The search as a scikit-learn transformer. (A `cvpartition` serves as ``cv=`` without this module.)"""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ._arrays import Mask
from ._core.errors import BadValue, import_extra, named
from .criteria import Criterion, estimator, least_squares
from .octave.cvpartition import cvpartition
from .octave.searches.sequentialfs import sequentialfs

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn", "octstats.sklearn")

from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

__all__ = ["SequentialSelector"]


class SequentialSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the columns that `octstats.sequentialfs` selects. Columns count from 0 here.

    Parameters
    ----------
    criterion : criterion, estimator or callable, optional
        One of `octstats.criteria`, a scikit-learn estimator, or ``fun(Xtrain, ytrain, Xtest, ytest)``
        giving a summed loss. By default, least squares.
    n_features_to_select : int, optional
        By default the search stops when the criterion no longer falls by ``tol``.
    direction : {'forward', 'backward'}
    cv : int, cvpartition, splitter, iterable, 'resubstitution' or 'none'
        An int gives that many random folds, as in `octstats.sequentialfs`.
    tol : float, optional
        The relative tolerance: 1e-6 forward and 0 backward by default.
    keep_in, keep_out : mask, indices from 0 or column names, optional
    null_model : bool
        Whether the selection may be empty.
    mc_reps : int
        How many random partitions to sum over.
    parallel : bool
        Spread an estimator or a function over joblib's workers.
    random_state : int, numpy Generator or RandomState, or None
        Seeds the folds, as ``rng(random_state)`` would. None uses the stream that `octstats.rng` seeds.

    Attributes
    ----------
    support_ : ndarray of bool, shape (columns,)
    history_ : History
        As `octstats.sequentialfs` gives it, so its column numbers count from 1.
    order_ : ndarray of int
        The columns added or removed, in order, counting from 0.

    Examples
    --------
    >>> from octstats import cvpartition, load
    >>> from octstats.sklearn import SequentialSelector
    >>> d = load("hald")
    >>> selector = SequentialSelector(cv=cvpartition(13, "LeaveOut")).fit(d.ingredients, d.heat)
    >>> selector.order_, selector.transform(d.ingredients).shape
    (array([3, 0, 1]), (13, 3))
    """

    def __init__(
        self,
        criterion: Any = None,
        *,
        n_features_to_select: int | None = None,
        direction: str = "forward",
        cv: Any = 10,
        tol: float | None = None,
        keep_in: Any = None,
        keep_out: Any = None,
        null_model: bool = False,
        mc_reps: int = 1,
        parallel: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.criterion = criterion
        self.n_features_to_select = n_features_to_select
        self.direction = direction
        self.cv = cv
        self.tol = tol
        self.keep_in = keep_in
        self.keep_out = keep_out
        self.null_model = null_model
        self.mc_reps = mc_reps
        self.parallel = parallel
        self.random_state = random_state

    @named("SequentialSelector")
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Run the search. ``groups`` goes to a splitter such as ``GroupKFold``."""
        criterion = least_squares() if self.criterion is None else self.criterion
        if not isinstance(criterion, Criterion) and hasattr(criterion, "fit"):
            criterion = estimator(criterion)
        # The criterion judges NaN: a pipeline may impute it, and a column may be kept out.
        checked, y = validate_data(
            self, X, y, accept_sparse="csr", ensure_min_samples=2, ensure_all_finite=False, multi_output=True
        )
        cv = self.cv
        if groups is not None:
            if not hasattr(cv, "split") or isinstance(cv, str | cvpartition):
                raise BadValue(
                    "groups needs a splitter as cv, such as GroupKFold(), or its rows would be split"
                )
            cv = cv.split(checked, y, groups)
        seed = self.random_state
        self.support_, self.history_ = sequentialfs(
            criterion,
            X if hasattr(X, "iloc") else checked,
            y,
            cv=cv,
            mc_reps=self.mc_reps,
            direction=self.direction,
            keep_in=self._from_one(self.keep_in, "keep_in"),
            keep_out=self._from_one(self.keep_out, "keep_out"),
            n_features=self.n_features_to_select,
            null_model=self.null_model,
            options={"TolFun": self.tol, "UseParallel": self.parallel},
            rng=int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else seed,
            nargout=2,
        )
        self.order_ = np.append(self.history_.Added, self.history_.Removed) - 1
        return self

    def _from_one(self, columns: Any, name: str) -> Any:
        given = np.asarray(columns)
        if given.dtype.kind not in "iuf" or not given.size:
            return columns
        if given.min() < 0 or given.max() >= self.n_features_in_:
            raise BadValue(
                f"{name} counts from 0, so it must be from 0 to {self.n_features_in_ - 1}, not {columns}"
            )
        if given.size > len(np.unique(given)):
            raise BadValue(f"{name} repeats a column; use .astype(bool) if it is a 0/1 mask")
        return given + 1

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.keep_out is not None or _may_impute(self.criterion)
        return tags


def _may_impute(criterion: Any) -> bool:
    if hasattr(criterion, "predict"):
        criterion = estimator(criterion)
    return isinstance(criterion, estimator) and criterion.imputes
