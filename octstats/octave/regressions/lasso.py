"""The lasso and the elastic net, with cross-validation."""

import math
from collections.abc import Mapping
from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.data import check_aligned, check_not_swapped, column_like, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public, shown, warn
from ..._core.frames import column_names
from ..._core.partition import each_split
from ..._core.penalties import checked_penalties
from ..._core.scalars import at_least_zero, count, integer, one_of, positive
from ..._core.scheme import Scheme
from ..._core.sets import Validation
from ..._core.streams import Seed
from ..._core.struct import Struct
from ..._models.lasso import ElasticNet
from ..cvpartition import check_row_order
from ..shared.gaps import matrix_with_gaps, row_weights, rows_kept
from ..shared.models.options import speed_only, switch
from ..shared.options import Option, OptionTable, output_count, outputs
from ..shared.partition_arguments import fold_count
from ..shared.repetitions import read_splits, repetition_count, repetitions

_RATIO, _WIDE_RATIO = 1e-4, 1e-2
_MOST_PENALTIES = 100_000


def _alpha(value: Any, name: str) -> float:
    if (alpha := positive(value, name)) > 1:
        raise BadValue(f"{name} must be above 0 and at most 1, not {alpha}")
    return alpha


def _ratio(value: Any, name: str) -> float:
    if (ratio := at_least_zero(value, name)) >= 1:
        raise BadValue(f"{name} must be at least 0 and below 1, not {ratio}")
    return ratio


def _penalty_count(value: Any, name: str) -> int:
    if (number := count(value, name)) > _MOST_PENALTIES:
        raise BadValue(f"{name} is {number}, past the limit of {_MOST_PENALTIES:,}")
    return number


def _validation(value: Any, name: str) -> Any:
    if isinstance(value, str):
        one_of("resubstitution")(value, f"{name}, as text,")
        return None
    return fold_count(value, name) if np.isscalar(value) else value


OPTIONS = OptionTable(
    Option("Alpha", _alpha, 1),
    Option("Lambda", checked_penalties),
    Option("NumLambda", _penalty_count, 100),
    Option("LambdaRatio", _ratio),
    Option("Standardize", switch),
    Option("Intercept", switch, True),
    Option("Weights"),
    Option("DFmax", lambda value, name: value if value == math.inf else integer(value, name, 0), math.inf),
    Option("CV", _validation, words=["resubstitution"]),
    Option("MCReps", count, 1),
    Option("PredictorNames"),
    *map(speed_only, ("RelTol", "AbsTol", "MaxIter", "UseCovariance", "CacheSize", "Options")),
)


@overload
def lasso(X: Any, y: Any, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any) -> Floats: ...
@overload
def lasso(X: Any, y: Any, *pairs: Any, nargout: Literal[2], **keywords: Any) -> tuple[Floats, Struct]: ...
@public
def lasso(
    X: Any,
    y: Any,
    *pairs: Any,
    nargout: int = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Least squares with a penalty that sets some coefficients to exactly 0, for many sizes of penalty.

    It minimises ``RSS / 2n + Lambda * (Alpha * sum(abs(b)) + (1 - Alpha) * sum(b**2) / 2)``, with an
    intercept that is not shrunk. A constant column gets 0, and copies of a column share its coefficient.

    Parameters
    ----------
    X : shape (n, p)
    y : shape (n,)
        Rows with NaN are left out, with a warning.
    *pairs, **keywords
        Alpha
            1 (the default) is the lasso; less is an elastic net.
        Lambda
            The penalties. Without it, there are NumLambda (100) of them, falling geometrically from the
            least that gives all zeros to LambdaRatio of it (1e-4; 1e-2 if n < p; 0 makes the last one 0).
        Standardize
            Whether the penalty applies to columns scaled by their deviation over n (True).
        Intercept
            False fits none, and then does not standardize.
        Weights
            One for each row, at least 0.
        DFmax
            The path ends before the first fit that has more columns than this.
        CV
            'resubstitution' (the default), a number of folds, a `cvpartition`, a scikit-learn splitter or
            (train, test) pairs. Each training set is scaled on its own.
        MCReps
            How many random partitions to average over (1).
        PredictorNames
            For `lassoPlot`. By default, a DataFrame's column labels.
        RelTol, AbsTol, MaxIter, UseCovariance, CacheSize, Options
            Accepted, but not needed: each fit is solved exactly, in this process.
    nargout : {1, 2}
    rng : int or numpy.random.Generator, optional
        A private source of random numbers for the folds.

    Returns
    -------
    B : shape (p, penalties)
        The coefficients on the scale of X, by ascending penalty. If one penalty is asked for, B is a vector
        and info holds numbers.
    info : Struct
        ``Intercept``, ``Lambda``, ``Alpha``, ``DF`` (the number of columns), ``MSE`` and ``PredictorNames``.
        With CV, ``MSE`` is the mean of the test sets' mean errors, and there are also ``SE``,
        ``LambdaMinMSE``, ``Lambda1SE`` (the largest penalty within one SE of the least error), and their
        places ``IndexMinMSE`` and ``Index1SE``, counting from 1: write ``B[:, info.Index1SE - 1]``.

    Examples
    --------
    >>> from octstats import lasso, load
    >>> d = load("hald")
    >>> B, info = lasso(d.ingredients, d.heat, "Lambda", [1, 10], nargout=2)
    >>> info.DF
    array([3, 2])
    """
    wanted = output_count(nargout, 2)
    options = OPTIONS.parse(pairs, keywords, dialect)
    check_aligned(X=X, y=y, Weights=options["Weights"])
    check_row_order(options["CV"], "CV", X, y)
    check_not_swapped(X, y, "lasso(X, y)")
    given, response = matrix_with_gaps(X, "X"), float_vector(y, "y")
    names = _names(options["PredictorNames"], X, given.shape[1])
    weights = row_weights(options["Weights"], "Weights", X=given)
    complete, (A, b, weights) = rows_kept("lasso", X=given, y=response, Weights=weights)
    if len(A) < 2 or not A.shape[1]:
        raise BadValue(f"X needs at least 2 complete rows and 1 column, not shape {A.shape}")
    if not weights.any():
        raise BadValue("every complete row has weight 0")
    validation = _drawn(options, [given, response], complete, dialect, rng)

    intercept, standardize = options["Intercept"], options["Standardize"]
    if standardize and not intercept:
        warn("lasso: without an intercept the columns are not standardized")
    net = ElasticNet(A, b, weights, options["Alpha"], intercept and standardize is not False, intercept)
    penalties = _falling_penalties(options, net, len(A) < A.shape[1])
    is_single = len(penalties) == 1
    path, errors = net.path(penalties, options["DFmax"])
    if not len(errors):
        raise BadValue(f"even the largest Lambda keeps more than DFmax = {options['DFmax']} columns")
    penalties, B = penalties[: len(errors)], path.coefficients[::-1].T.copy()
    info = Struct(
        Intercept=path.intercepts[::-1],
        Lambda=penalties[::-1],
        Alpha=options["Alpha"],
        DF=np.count_nonzero(B, axis=0),
        MSE=errors[::-1],
        PredictorNames=names,
    )
    if validation is not None and wanted == 2:
        places = np.cumsum(complete) - 1
        by_set = [
            net.held_out_errors(penalties, *(places[side[complete[side]]] for side in split))[::-1]
            for split in each_split(validation.repetitions)
        ]
        info.update(_choice(info.Lambda, np.transpose(by_set), validation))
    if is_single:
        B = column_like(B[:, 0], y)
        info.update({name: value.item() for name, value in info.items() if isinstance(value, np.ndarray)})
    return outputs(wanted, B, info)


def _names(given: Any, X: Any, width: int) -> list[Any]:
    names = column_names(X) if given is None else given
    if names is not None and np.shape(names) != (width,):
        raise BadValue(f"PredictorNames must name each of the {width} columns, not {shown(names)}")
    return [] if names is None else list(names)


def _falling_penalties(options: Mapping[str, Any], net: ElasticNet, is_wide: bool) -> Floats:
    if options["Lambda"] is not None:
        return np.sort(options["Lambda"])[::-1]
    ratio = options["LambdaRatio"] or (_WIDE_RATIO if is_wide else _RATIO)
    penalties = net.largest_penalty() * np.geomspace(1, ratio, options["NumLambda"])
    if options["LambdaRatio"] == 0:
        penalties[-1] = 0
    return penalties


def _drawn(
    options: Mapping[str, Any], data: list[Floats], complete: Mask, dialect: Dialect, rng: Seed
) -> Validation | None:
    method = options["CV"]
    if method is None:
        repetition_count("lasso", options["MCReps"], None)
        return None
    known = None if complete.all() else complete
    first, scheme = (
        (None, Scheme("kfold", len(complete), method, known, dialect=dialect))
        if isinstance(method, int)
        else read_splits(method, "CV", data)
    )
    return Validation(
        list(repetitions(first, scheme, repetition_count("lasso", options["MCReps"], scheme), rng))
    )


def _choice(penalties: Floats, errors: Floats, validation: Validation) -> dict[str, Any]:
    """`errors` has a row for each penalty and a column for each set."""
    mean, se = errors.mean(axis=1), validation.standard_errors(errors)
    best = int(mean.argmin())
    sparsest = int(np.flatnonzero(mean <= mean[best] + np.nan_to_num(se[best]))[-1])
    return {
        "MSE": mean,
        "SE": se,
        "LambdaMinMSE": float(penalties[best]),
        "Lambda1SE": float(penalties[sparsest]),
        "IndexMinMSE": best + 1,
        "Index1SE": sparsest + 1,
    }
