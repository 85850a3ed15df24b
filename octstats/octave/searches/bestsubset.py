"""Best subset selection."""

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
def bestsubset(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: Literal[1] = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Mask: ...
@overload
def bestsubset(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: Literal[2],
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> tuple[Mask, History]: ...
@public
def bestsubset(
    fun: Callable[..., Any],
    *arguments: Any,
    nargout: int = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Select the best of all subsets of the columns, exactly. The arguments are those of `sequentialfs`.

    Least squares and ridge are fast under any validation, and AIC, BIC and their kin are pruned by bounds. A
    search too large to finish is refused at once, with the number of its subsets.

    Parameters
    ----------
    fun : callable
    *arguments
        The data, then name/value pairs. CV, MCReps, KeepIn, KeepOut, NullModel, FeatureGroups and Progress
        are as for `sequentialfs`. Direction and Floating cannot change an exact answer, and do nothing.

        NFeatures
            The largest size to try. By default the best subset of that size is returned.
        StopRule
            'min' or '1se' choose among the sizes even so. Without NFeatures the default, 'tolerance', returns
            the smallest subset whose criterion is within TolFun of the lowest.
        Options
            A `statset` struct. It reads Display, MaxIter (the most columns to add), TolFun (0), TolTypeFun
            and UseParallel.
    nargout : {1, 2}
    rng : int or numpy.random.Generator, optional
    **keywords
        Any of the options.

    Returns
    -------
    tf : ndarray of bool, shape (p,)
    history : History
        With ``nargout=2``: the best subset of each size. Of equal subsets, that with the earliest column
        wins.

    Examples
    --------
    >>> from octstats import bestsubset, criteria, load
    >>> d = load("hald")
    >>> bestsubset(criteria.bic(), d.ingredients, d.heat, "CV", "none")
    array([ True,  True, False, False])
    """
    wanted = output_count(nargout, 2)
    values, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    result = searched(
        *search_data(fun, values, "bestsubset"), options, Wording("bestsubset"), True, rng, dialect
    )
    return outputs(wanted, result.selected, result.history)
