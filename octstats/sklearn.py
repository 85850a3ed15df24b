"""The search as a scikit-learn transformer. (A `cvpartition` serves as ``cv=`` without this module.)"""

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ._arrays import Mask
from ._core.data import check_aligned, is_pandas, is_table
from ._core.dialect import OCTAVE
from ._core.errors import BadValue, import_extra, named
from ._core.scalars import at_least_zero, flag, is_default
from ._models.recipe import HasRecipe
from .criteria import estimator, least_squares
from .octave.cvpartition import cvpartition
from .octave.searches.arguments import Wording, search_data
from .octave.searches.assembly import searched
from .octave.searches.nested import nested
from .octave.searches.nestedfs import OPTIONS

if not TYPE_CHECKING:
    import_extra("sklearn", "sklearn", "octstats.sklearn")

from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

__all__ = ["SequentialSelector"]

_WORDS = Wording(
    "SequentialSelector",
    first=0,
    names={
        "CV": "cv", "MCReps": "mc_reps", "Direction": "direction", "KeepIn": "keep_in", "KeepOut": "keep_out",
        "NFeatures": "n_features_to_select", "NullModel": "null_model", "FeatureGroups": "feature_groups",
        "StopRule": "stop_rule", "Floating": "floating", "Search": "search", "OuterCV": "outer_cv",
        "OuterFun": "outer_criterion",
    },
)  # fmt: skip


class SequentialSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the columns that `sequentialfs` or `bestsubset` selects. Columns count from 0 here.

    Parameters
    ----------
    criterion : criterion, estimator or callable, optional
        One of `octstats.criteria`, a template, a scikit-learn estimator, or ``fun(Xtrain, ytrain, Xtest,
        ytest)`` giving a summed loss. By default, least squares.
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
    feature_groups : array, optional
        A label for each column. Columns of one label move together, and count as one.
    stop_rule : {'tolerance', 'min', '1se'}
    floating : bool
    search : {'sequentialfs', 'bestsubset'}
    outer_cv : int, cvpartition, splitter or iterable, optional
        Also estimate the error of the whole search, as `octstats.nestedfs` does.
    outer_criterion : criterion, estimator or callable, optional
        The loss on the outer test rows, if not ``criterion``.

    Attributes
    ----------
    support_ : ndarray of bool, shape (columns,)
    history_ : History
        As `octstats.sequentialfs` gives it, so its column numbers count from 1.
    order_ : ndarray of int
        The columns added or removed, in order, counting from 0. Empty for 'bestsubset', which makes no moves.
    nested_ : NestedResult or None
        With ``outer_cv``.

    Examples
    --------
    >>> from octstats import cvpartition, load
    >>> from octstats.sklearn import SequentialSelector
    >>> d = load("hald")
    >>> selector = SequentialSelector(cv=cvpartition(13, "LeaveOut")).fit(d.ingredients, d.heat)
    >>> selector.order_, selector.transform(d.ingredients).shape
    (array([3, 0, 1]), (13, 3))
    """

    # The defaults of a selector that was pickled without these parameters.
    feature_groups: Any = None
    stop_rule, floating, search = "tolerance", False, "sequentialfs"
    outer_cv: Any = None
    outer_criterion: Any = None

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
        feature_groups: Any = None,
        stop_rule: str = "tolerance",
        floating: bool = False,
        search: str = "sequentialfs",
        outer_cv: Any = None,
        outer_criterion: Any = None,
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
        self.feature_groups = feature_groups
        self.stop_rule = stop_rule
        self.floating = floating
        self.search = search
        self.outer_cv = outer_cv
        self.outer_criterion = outer_criterion

    @named("SequentialSelector")
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Run the search. ``groups`` goes to a splitter such as ``GroupKFold``."""
        criterion = _as_criterion(self.criterion)
        check_aligned(X=X, y=y, groups=groups)
        # The criterion judges the values: it may encode text or take NaN, and a column may be kept out.
        if is_table(X):
            validate_data(self, X, y, skip_check_array=True)
            y = y if is_pandas(y) else check_array(y, ensure_2d=False, dtype=None, input_name="y")
        else:
            X, y = validate_data(
                self,
                X,
                y,
                accept_sparse="csr",
                ensure_min_samples=2,
                ensure_all_finite=False,
                multi_output=True,
                dtype=None if isinstance(criterion, estimator) else "numeric",
            )
        (criterion, data), options = search_data(criterion, [X, y], _WORDS.caller), self._options()
        for level in () if groups is None else ("CV", "OuterCV")[: 1 + (self.outer_cv is not None)]:
            # Under 'none' an outer split is the only one.
            if self.outer_cv is None or not isinstance(options[level], str):
                options[level] = _with_groups(options[level], _WORDS[level], X, y, groups)
        seed = self.random_state
        seed = int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else seed
        self.nested_ = None
        if self.outer_cv is None:
            result = searched(
                criterion, data, options, _WORDS, options["Search"] == "bestsubset", seed, OCTAVE
            )
            self.support_, self.history_ = result.selected, result.history
        else:
            self.nested_ = nested(criterion, data, options, _WORDS, seed, OCTAVE)
            self.support_, self.history_ = self.nested_.tf, self.nested_.History
        self.order_ = self.history_.Moved[: len(self.history_.Crit)].nonzero()[1]
        return self

    def _options(self) -> dict[str, Any]:
        tolerance = None if self.tol is None else at_least_zero(self.tol, "tol")
        settings = {"TolFun": tolerance, "UseParallel": flag(self.parallel, "parallel")}
        options = OPTIONS.parse([], {"options": settings})
        for option, parameter in _WORDS.names.items():
            if not is_default(value := getattr(self, parameter)):
                options[option] = OPTIONS.find(option).convert(value, parameter)
        if self.outer_criterion is not None:
            options["OuterFun"] = _as_criterion(self.outer_criterion)
        return options

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        criterion = _as_criterion(self.criterion)
        tags.input_tags.allow_nan = self.keep_out is not None or (
            isinstance(criterion, estimator) and criterion.takes_nan
        )
        return tags


def _as_criterion(given: Any) -> Any:
    if given is None:
        return least_squares()
    return estimator(given) if isinstance(given, HasRecipe) or hasattr(given, "fit") else given


def _with_groups(cv: Any, name: str, X: Any, y: Any, groups: Any) -> Any:
    if isinstance(cv, str) or not hasattr(cv, "split"):
        raise BadValue(f"groups needs a splitter as {name}, such as GroupKFold(), or its rows would be split")
    splits = cv.split(X, y, groups)
    # A partition has only checked that it keeps the groups whole, and can still be drawn again.
    return cv if isinstance(cv, cvpartition) else splits
