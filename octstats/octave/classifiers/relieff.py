"""Ranking columns by ReliefF."""

import math
from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Floats, Ints
from ..._core.data import check_aligned, check_not_swapped, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.labels import MISSING, Labels, encode
from ..._core.priors import check_discrete, prior_word, read_prior
from ..._core.scalars import count, one_of, positive
from ..._core.streams import Seed
from ..._models.relief import Relief
from ..shared.gaps import matrix_with_gaps, rows_kept
from ..shared.models.options import switch_option
from ..shared.options import Option, OptionTable, output_count, outputs

_REGRESSION_SIGMA = 50


def _updates(value: Any, name: str) -> int | None:
    if isinstance(value, str):
        one_of("all")(value, f"{name}, as text,")
        return None
    return count(value, name)


OPTIONS = OptionTable(
    Option("method", one_of("classification", "regression")),
    Option("prior", words=prior_word.words),
    Option("updates", _updates, words=["all"]),
    switch_option("categoricalx"),
    Option("sigma", positive),
)


@overload
def relieff(X: Any, Y: Any, k: int, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any) -> Ints: ...
@overload
def relieff(
    X: Any, Y: Any, k: int, *pairs: Any, nargout: Literal[2], **keywords: Any
) -> tuple[Ints, Floats]: ...
@public
def relieff(
    X: Any,
    Y: Any,
    k: int,
    *pairs: Any,
    nargout: int = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Rank columns by how well they tell each row from its nearest neighbours with another response.

    Unlike a score of one column at a time, this finds columns that matter only together. The time grows
    with the square of the rows, unless ``updates`` is given; the memory does not.

    Parameters
    ----------
    X : shape (n, p)
    Y : shape (n,)
        Labels, or a numeric response. Rows with a missing value are left out, with a warning.
    k : int
        The number of neighbours, from each class if there are classes. A smaller class gives all it has.
    *pairs, **keywords
        method
            'regression' (the default for numbers, even whole ones) or 'classification' (the default for
            text, bools and categoricals).
        prior
            'empirical' (the default), 'uniform', or a value for each class, in the order of `grp2idx`.
        updates
            How many rows, drawn at random, are compared with their neighbours; by default 'all'.
        categoricalx
            'on' if the values of X are codes, and so only equal or not. By default 'off': differences
            count as shares of the column's range.
        sigma
            Neighbour i weighs ``exp(-(i / sigma)**2)``. By default Inf, or 50 in regression.
    nargout : {1, 2}
    rng : int or numpy.random.Generator, optional
        A private source of random numbers for ``updates``.

    Returns
    -------
    idx : ndarray of int, shape (p,)
        The columns, best first, counting from 1.
    weights : shape (p,)
        Each column's score, from -1 to 1. A constant column gets NaN and ranks last.

    Examples
    --------
    >>> from octstats import load, relieff
    >>> d = load("fisheriris")
    >>> idx, weights = relieff(d.meas, d.species, 10, nargout=2)
    >>> idx, weights.round(4)
    (array([4, 3, 1, 2]), array([0.1399, 0.1226, 0.359 , 0.3754]))
    """
    wanted, neighbours = output_count(nargout, 2), count(k, "k")
    options = OPTIONS.parse(pairs, keywords, dialect)
    check_aligned(X=X, Y=Y)
    check_not_swapped(X, Y, "relieff(X, Y, k)")
    labels = encode(Y, "Y", "octave", keep_unused=True)
    is_numeric = labels.levels.dtype.kind in "iuf" and not labels.is_categorical
    regression = options["method"] == "regression" if options["method"] else is_numeric
    if regression and options["prior"] is not None:
        raise BadValue("prior is for classes; if Y holds labels, add 'method', 'classification'")
    response = float_vector(Y, "Y") if regression else np.where(labels.codes == MISSING, np.nan, labels.codes)
    _, (A, y) = rows_kept("relieff", X=matrix_with_gaps(X, "X"), Y=response)
    if not np.ptp(y):
        raise BadValue("Y has one value only, so no column can tell its rows apart")
    visited: Ints = np.arange(len(y))
    if options["updates"] is not None and options["updates"] < len(y):
        visited = dialect.rules.permutation(dialect.uniforms(rng), len(y))[: options["updates"]]

    varies, weights = np.ptp(A, axis=0) > 0, np.full(A.shape[1], np.nan)
    prior = None if regression else _prior(options["prior"], Labels(y.astype(np.intp), labels.levels))
    if varies.any():
        sigma = options["sigma"] or (_REGRESSION_SIGMA if regression else math.inf)
        relief = Relief(A if varies.all() else A[:, varies], neighbours, sigma, options["categoricalx"])
        weights[varies] = (
            relief.regression(y, visited)
            if prior is None
            else relief.classification(y.astype(np.intp), prior, visited)
        )
    return outputs(wanted, np.argsort(-weights, kind="stable") + 1, weights)


def _prior(value: Any, labels: Labels) -> Floats:
    """A class with no row has none."""
    check_discrete(labels, "Y")
    sizes = np.bincount(labels.codes, minlength=len(labels.levels))
    given = None if value is None else read_prior(value, labels.levels)
    return 1.0 * sizes if given is None else np.where(sizes > 0, given, 0)
