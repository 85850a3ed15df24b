"""Correlations between columns."""

from typing import Any, Literal, overload

import numpy as np

from ..._core.data import check_aligned, check_same_rows
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, public
from ..._core.scalars import one_of
from ..._models.association import correlations, pairwise_correlations
from ..shared.gaps import matrix_with_gaps
from ..shared.options import Option, OptionTable, output_count, outputs, split_at_options
from ..shared.rows import complete_rows
from .ttest2 import TAIL

OPTIONS = OptionTable(
    Option("Type", one_of("pearson", "spearman", "kendall"), "pearson"),
    Option("Rows", one_of("all", "complete", "pairwise"), "all"),
    TAIL,
)


@overload
def corr(X: Any, *arguments: Any, nargout: Literal[1] = 1, **keywords: Any) -> Any: ...
@overload
def corr(X: Any, *arguments: Any, nargout: Literal[2], **keywords: Any) -> tuple[Any, Any]: ...
@public
def corr(X: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Any:
    """The correlation of each column of X with each column of Y, or of X itself.

    Parameters
    ----------
    X : shape (n, p)
    *arguments, **keywords
        Y of shape (n, q), if any, then the options.

        Type
            'Pearson' (the default), 'Spearman' or 'Kendall' (tau-b).
        Rows
            'all' (the default) gives NaN for a column with NaN. 'complete' leaves out the rows that have
            any, and 'pairwise' those that have one in either of two columns.
        Tail
            'both' (the default); 'right' to test for a positive correlation; 'left' for a negative one.
    nargout : {1, 2}

    Returns
    -------
    rho : shape (p, q), a vector if p or q is 1, or a float if both are
        NaN for a constant column.
    pval : shaped like rho
        From Student's t for Pearson's and Spearman's, but exact for Spearman's on under 10 rows without
        ties. From `scipy.stats.kendalltau` for Kendall's.

    Examples
    --------
    >>> from octstats import corr, load
    >>> d = load("hald")
    >>> corr(d.ingredients, d.heat).round(2)
    array([ 0.73,  0.82, -0.53, -0.82])
    """
    wanted = output_count(nargout, 2)
    others, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    if len(others) > 1:
        raise BadType("takes X, Y and then options, each with its name before it")
    given = dict(zip("XY", (X, *others)))
    check_aligned(**given)
    data = {name: matrix_with_gaps(value, name) for name, value in given.items()}
    if others and all(len(part) == 1 for part in data.values()):
        data = {name: part.T for name, part in data.items()}
    check_same_rows(**data)
    parts = complete_rows(**data)[1] if options["Rows"] == "complete" else list(data.values())
    if not all(part.size for part in parts):
        raise BadValue("the data is empty")
    method = pairwise_correlations if options["Rows"] == "pairwise" else correlations
    with np.errstate(divide="ignore", invalid="ignore"):
        found = method(parts[0], parts[-1], options["Type"], options["Tail"] if wanted == 2 else None)
    return outputs(wanted, *(part.item() if part.size == 1 else part.squeeze() for part in found))
