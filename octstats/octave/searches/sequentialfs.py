"""Sequential feature selection."""

from collections.abc import Callable
from typing import Any, Literal, overload

from ..._arrays import Mask
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.streams import Seed
from ..history import History
from ..shared.options import output_count, outputs, split_at_options
from .arguments import OPTIONS, Wording, search_data
from .assembly import searched


@overload
def sequentialfs(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: Literal[1] = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Mask: ...
@overload
def sequentialfs(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: Literal[2],
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> tuple[Mask, History]: ...
@public
def sequentialfs(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: int = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Select columns one at a time, by a cross-validated criterion.

    Parameters
    ----------
    fun : callable
        ``fun(Xtrain, ytrain, Xtest, ytest)`` gives a loss *summed* over the test rows; lower is better.
        With other data it gets all the training parts, then all the test parts. `octstats.criteria`
        has fast ready ones.
    *arguments
        The data, such as X of shape (n, p) and y of shape (n,), then name/value pairs. Columns of the
        first data argument are selected. Of equal candidates the first wins, and NaN loses to every number.

        CV
            A number of folds (10), not stratified; a `cvpartition`; a scikit-learn splitter or (train, test)
            index pairs; 'resubstitution'; or 'none', which takes ``fun(X, y)`` as it is.
        MCReps
            How many random partitions to sum over (1).
        Direction
            'forward' (the default) or 'backward'.
        KeepIn, KeepOut
            Columns always or never selected: a bool mask, numbers from 1, or a DataFrame's column labels as
            text or as a pandas Index. A bool Series goes by its labels.
        NFeatures
            Go on until this many columns are selected, whatever the criterion and MaxIter.
        NullModel
            Whether the selection may be empty (False).
        FeatureGroups
            A label for each column. Columns of one label move together, and NFeatures counts groups. With a
            built-in criterion, a DataFrame's text or categorical column is such a group of dummies.
        StopRule
            'tolerance' (the default) stops when a step from c0 to c has c > c0 - TolFun (abs(c0) +
            sqrt(eps)), or for 'abs' c > c0 - TolFun. 'min' and '1se' walk the whole path, or up to NFeatures,
            and return the best selection, or the smallest within one standard error of it.
        Floating
            After each step, take earlier ones back while that gives the best selection yet of its size.
        Options
            A `statset` struct. It reads Display ('off'), MaxIter (Inf), TolFun (1e-6 forward, 0 backward),
            TolTypeFun ('rel') and UseParallel (False).
        Progress
            False turns off the bar that a long search shows in a terminal or notebook.
    nargout : {1, 2}
    rng : int or numpy.random.Generator, optional
        A private source of random numbers for the folds.
    **keywords
        Any of the options, such as ``keep_in=[1]``.

    Returns
    -------
    tf : ndarray of bool, shape (p,)
        The selected columns.
    history : History
        With ``nargout=2``.

    Examples
    --------
    >>> from octstats import criteria, cvpartition, load, sequentialfs
    >>> d = load("hald")
    >>> cv = cvpartition(13, "LeaveOut")
    >>> tf, history = sequentialfs(criteria.least_squares(), d.ingredients, d.heat, "CV", cv, nargout=2)
    >>> tf, history.Added
    (array([ True,  True, False,  True]), array([4, 1, 2]))
    """
    wanted = output_count(nargout, 2)
    values, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    result = searched(
        *search_data(fun, values, "sequentialfs"), options, Wording("sequentialfs"), False, rng, dialect
    )
    return outputs(wanted, result.selected, result.history)
