"""The honest error of a search."""

from collections.abc import Callable
from typing import Any

from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.scalars import one_of
from ..._core.streams import Seed
from ..shared.options import Option, OptionTable, output_count, split_at_options
from . import arguments as search_arguments
from .arguments import Wording, folds_or_splits, search_data
from .nested import NestedResult, nested

OPTIONS = OptionTable(
    Option("OuterCV", folds_or_splits),
    Option("Search", one_of("sequentialfs", "bestsubset"), "sequentialfs"),
    Option("OuterFun"),
    *search_arguments.OPTIONS.options.values(),
)


@public
def nestedfs(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: int = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> NestedResult:
    """Estimate the error of a whole search, by running it again inside each outer training set.

    A search's own criterion is too good, since it chose the columns. The outer test rows chose nothing.

    Parameters
    ----------
    fun : callable
        As for `sequentialfs`.
    *arguments
        The data, then name/value pairs.

        OuterCV
            A number of folds, a `cvpartition`, a scikit-learn splitter or (train, test) index pairs. By
            default 5 folds; but if CV is a splitter, index pairs or a custom partition, then its sets, since
            random folds could split the groups or mix the times that it keeps apart.
        Search
            'sequentialfs' (the default) or 'bestsubset'.
        OuterFun
            The loss on the outer test rows. By default ``fun``; for AIC and its kin, the squared error or the
            deviance. Your own ``fun`` needs one under ``'CV', 'none'``. It may be a criterion or a template.
        CV
            The inner validation. A random partition is drawn again on each training set, and given sets keep
            the rows that are left. If CV or OuterCV is a stratified or grouped `cvpartition`, the folds that
            are drawn for the other keep the same strata and groups.
        Options
            As for the search. UseParallel spreads the outer sets, and Display shows the search on all rows.
        MCReps, Direction, KeepIn, KeepOut, NFeatures, NullModel, FeatureGroups, StopRule, Floating, Progress
            As for the search.
    rng : int or numpy.random.Generator, optional
    **keywords
        Any of the options, such as ``outer_cv=5``.

    Returns
    -------
    NestedResult
        ``Crit`` and ``SE`` on the outer test rows, ``In``, ``Frequency``, and ``tf`` from all rows.

    Examples
    --------
    >>> from octstats import criteria, cvpartition, load, nestedfs
    >>> d = load("hald")
    >>> cv = cvpartition(13, "LeaveOut")
    >>> result = nestedfs(criteria.least_squares(), d.ingredients, d.heat, "OuterCV", cv, "CV", cv)
    >>> result.tf, bool(result.Crit > result.History.Crit[-1])
    (array([ True,  True, False,  True]), True)
    """
    output_count(nargout)
    values, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    return nested(*search_data(fun, values, "nestedfs"), options, Wording("nestedfs"), rng, dialect)
