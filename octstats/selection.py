"""Folds as masks, a cross-validated ridge with a penalty grid, and column scores.

Everything here counts from 0. ``x`` is a matrix of shape (n, p), ``y`` a vector of length n, ``k`` the
number of folds, ``f`` a fold number, ``l`` a penalty and ``ls`` a vector of them. Folds are contiguous
blocks, never random. pandas arguments that hold the same row labels must hold them in the same order.

**No function here fits an intercept**, and the penalty shrinks every column, even one of ones. Unless y
and the columns have mean 0, add a column of a large constant, such as 1e6: its coefficient is then so
small that the penalty misses it, and 1e6 times that coefficient is the intercept. `octstats.ridge`,
`octstats.criteria.ridge` and `octstats.plots.validation_curve` fit one themselves.

Examples
--------
>>> import numpy as np
>>> from octstats.selection import bestPenalty, crossError, foldIds, tunedRidge
>>> x = np.column_stack([np.ones(6), np.arange(6)])
>>> y = [1.1, 2.9, 5.2, 6.8, 9.1, 11.0]
>>> foldIds(x, 3)
array([0, 0, 1, 1, 2, 2])
>>> round(crossError(0.1, x, y, 3), 6), bestPenalty([0.01, 1, 100], x, y, 3)
(0.042582, 0.01)

With an intercept that is not shrunk, a huge penalty leaves the mean of y:

>>> b = tunedRidge([1e6], np.column_stack([np.full(6, 1e6), np.arange(6)]), y, 3)
>>> round(1e6 * float(b[0]), 2)
6.02
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Floats, Ints, Mask
from ._core.data import (
    as_array,
    check_aligned,
    check_same_rows,
    column_like,
    finite,
    finite_matrix,
    finite_vector,
    float_matrix,
    float_vector,
)
from ._core.errors import BadType, BadValue, public, shown
from ._core.frames import by_label, column_names
from ._core.labels import encode
from ._core.partition import slices
from ._core.penalties import checked_penalties, checked_penalty
from ._core.scalars import count, integer, real
from ._models.least_squares import ridge_coefficients
from ._models.ridge_path import (
    best_penalty,
    block_folds,
    block_of,
    grid_errors,
)
from ._random.folds import rows_by_code

__all__ = [
    "alignScore", "bestPenalty", "crossError", "cvLoop", "earlier", "foldError", "foldIds", "foldResidual",
    "foldSize", "gridAt", "gridBest", "gridErrors", "gridLoop", "heldRidge", "inFold", "keepAbove",
    "keepBest", "keptColumns", "outFold", "rowIds", "sameClass", "spreadScore", "stratified", "tunedRidge",
    "withinClass",
]  # fmt: skip


def _rows(x: Any) -> int:
    shape = x.shape if hasattr(x, "shape") else as_array(x, "x").shape
    if not shape:
        raise BadType(f"x must be the data matrix, not {shown(x)}")
    return int(shape[0])


def _block(rows: int, k: object, f: object) -> slice:
    folds, fold = count(k, "k"), integer(f, "f")
    if not 0 <= fold < folds:
        raise BadValue(f"f counts from 0, so it must be from 0 to {folds - 1}, not {fold}")
    return block_of(rows, folds, fold)


def _block_mask(x: Any, k: object, f: object) -> Mask:
    mask = np.zeros(_rows(x), dtype=bool)
    mask[_block(len(mask), k, f)] = True
    return mask


def _classes(g: Any) -> Ints:
    if np.ndim(g) == 2 and 1 not in np.shape(g):
        one_hot = float_matrix(g, "g")
        classes: Ints = one_hot.argmax(axis=1)
        if (
            np.count_nonzero(one_hot) != len(classes)
            or (one_hot[np.arange(len(classes)), classes] != 1).any()
        ):
            raise BadValue("g must be labels, or a one-hot matrix with a single 1 in each row")
        return classes
    labels = encode(g, "g")
    labels.check_complete("g")
    return labels.codes


def _within_class(x: Any, g: Any) -> Ints:
    check_aligned(x=x, g=g)
    classes = _classes(g)
    if len(classes) != _rows(x):
        raise BadValue(f"x has {_rows(x)} rows but g has {len(classes)}")
    sizes = np.bincount(classes)
    places = np.empty(len(classes), dtype=np.intp)
    places[rows_by_code(classes, len(sizes))] = np.arange(len(classes)) - np.repeat(
        np.cumsum(sizes) - sizes, sizes
    )
    return places


def read_problem(x: Any, y: Any) -> tuple[Floats, Floats]:
    """x as a matrix and y as a column, both finite."""
    check_aligned(x=x, y=y)
    X, Y = float_matrix(x, "x"), float_vector(y, "y")
    check_same_rows(x=X, y=Y)
    return finite(X, "x", x), finite(Y, "y", y)[:, None]


def _fold_residuals(l: object, X: Floats, Y: Floats, block: slice, rows: slice) -> Floats:
    fitted = ridge_coefficients(
        np.delete(X, block, axis=0), np.delete(Y, block, axis=0), checked_penalty(l, "l")
    )
    return (Y[rows] - X[rows] @ fitted)[:, 0]


def _fold_error(l: object, X: Floats, Y: Floats, k: object, f: object) -> float:
    block = _block(len(X), k, f)
    residuals = _fold_residuals(l, X, Y, block, block)
    return float(residuals @ residuals) / max(len(residuals), 1)


def _grid(ls: Any, x: Any, y: Any, k: object) -> tuple[Floats, Floats]:
    penalties = checked_penalties(ls, "ls")
    return penalties, grid_errors(penalties, *read_problem(x, y), count(k, "k"))


def _scores(s: Any) -> Floats:
    scores = float_vector(s, "s")
    if np.isnan(scores).any():
        raise BadValue(f"s has NaN at position {np.isnan(scores).argmax()} (counting from 0)")
    return scores


def _moments(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Each column's sample variance, and its centred cross product with y."""
    if not len(X):
        raise BadValue("x has no rows")
    # A shift by a value of the column itself makes a constant column exactly 0.
    sample = X[:: max(len(X) // 15, 1)]
    shift = np.sort(sample, axis=0)[len(sample) // 2]
    squares, (sums, products) = np.zeros(X.shape[1]), np.zeros((2, X.shape[1]))
    for rows in slices(len(X), max(2**16 // max(X.shape[1], 1), 16)):
        shifted = X[rows] - shift
        squares += np.einsum("ij,ij->j", shifted, shifted)
        sums += np.ones(len(shifted)) @ shifted
        products += y[rows] @ shifted
    return np.maximum(squares - sums**2 / len(X), 0) / max(len(X) - 1, 1), products - sums * y.mean()


@public
def rowIds(x: ArrayLike) -> Ints:
    """The row positions 0 to n - 1."""
    return np.arange(_rows(x))


@public
def foldIds(x: ArrayLike, k: int) -> Ints:
    """The block fold of each row: floor(i k / n) for row i."""
    return block_folds(_rows(x), count(k, "k"))


@public
def inFold(x: ArrayLike, k: int, f: int) -> Mask:
    """The test mask of fold f."""
    return _block_mask(x, k, f)


@public
def outFold(x: ArrayLike, k: int, f: int) -> Mask:
    """The training mask of fold f."""
    return ~_block_mask(x, k, f)


@public
def foldSize(x: ArrayLike, k: int, f: int) -> int:
    """The number of rows in fold f."""
    block = _block(_rows(x), k, f)
    return int(block.stop - block.start)


@public
def stratified(x: ArrayLike, g: ArrayLike, k: int) -> Ints:
    """Folds that deal out each class in turn. ``g`` is labels, or a one-hot matrix of shape (n, classes)."""
    return _within_class(x, g) % count(k, "k")


@public
def withinClass(x: ArrayLike, g: ArrayLike) -> Ints:
    """For each row, how many earlier rows are of its class."""
    return _within_class(x, g)


@public
def sameClass(g: ArrayLike) -> Mask:
    """The (n, n) mask of pairs of rows that share a class."""
    classes = _classes(g)
    return np.equal.outer(classes, classes)


@public
def earlier(x: ArrayLike) -> Mask:
    """The (n, n) mask that is true at [i, j] where row j comes before row i."""
    return np.tri(_rows(x), k=-1, dtype=bool)


@public
def heldRidge(l: float, x: ArrayLike, y: ArrayLike, w: ArrayLike) -> Floats:
    """Ridge coefficients with row weights ``w``: the solution of (X'WX + l I) b = X'Wy. No intercept."""
    check_aligned(x=x, y=y, w=w)
    X, Y = read_problem(x, y)
    weights = finite_vector(w, "w")
    check_same_rows(x=X, w=weights)
    if (weights < 0).any():
        raise BadValue(f"w must be at least 0, not {weights.min()}")
    if not weights.all():
        X, Y, weights = (part[weights > 0] for part in (X, Y, weights))
    if (weights != 1).any():
        X, Y = (part * np.sqrt(weights)[:, None] for part in (X, Y))
    return column_like(ridge_coefficients(X, Y, checked_penalty(l, "l"))[:, 0], y)


@public
def foldResidual(l: float, x: ArrayLike, y: ArrayLike, k: int, f: int) -> Floats:
    """The residuals on all rows of the ridge, with no intercept, fitted without fold f."""
    X, Y = read_problem(x, y)
    return column_like(_fold_residuals(l, X, Y, _block(len(X), k, f), slice(None)), y)


@public
def foldError(l: float, x: ArrayLike, y: ArrayLike, k: int, f: int) -> float:
    """The mean squared error on fold f of the ridge fitted without it (no intercept); 0 for an empty fold."""
    return _fold_error(l, *read_problem(x, y), k, f)


@public
def cvLoop(f: int, l: float, x: ArrayLike, y: ArrayLike, k: int, run: float) -> float:
    """``run`` plus the errors of the first f folds. No intercept is fitted."""
    X, Y = read_problem(x, y)
    return float(
        real(run, "run") + math.fsum(_fold_error(l, X, Y, k, fold) for fold in range(integer(f, "f", 0)))
    )


@public
def crossError(l: float, x: ArrayLike, y: ArrayLike, k: int) -> float:
    """The mean of the k fold errors, with no intercept. k may not exceed n."""
    return float(_grid(checked_penalty(l, "l"), x, y, k)[1][0])


@public
def gridErrors(ls: ArrayLike, x: ArrayLike, y: ArrayLike, k: int) -> Floats:
    """`crossError` for each penalty, so with no intercept. Each fold is factored once."""
    return _grid(ls, x, y, k)[1]


@public
def gridBest(ls: ArrayLike, x: ArrayLike, y: ArrayLike, k: int) -> Mask:
    """The mask of the penalties with the lowest error. No intercept is fitted."""
    errors = _grid(ls, x, y, k)[1]
    return np.asarray(errors == errors.min())


@public
def bestPenalty(ls: ArrayLike, x: ArrayLike, y: ArrayLike, k: int) -> float:
    """The penalty with the lowest error, or the mean of those that tie. No intercept is fitted."""
    return best_penalty(*_grid(ls, x, y, k))


@public
def tunedRidge(ls: ArrayLike, x: ArrayLike, y: ArrayLike, k: int) -> Floats:
    """Ridge coefficients from all rows, with `bestPenalty`. No intercept is fitted."""
    X, Y = read_problem(x, y)
    return column_like(ridge_coefficients(X, Y, best_penalty(*_grid(ls, X, Y, k)))[:, 0], y)


@public
def gridAt(ls: ArrayLike, ids: ArrayLike, j: int) -> float:
    """The sum of the penalties whose id is j."""
    check_aligned(ls=ls, ids=ids)
    penalties, numbers = float_vector(ls, "ls"), float_vector(ids, "ids")
    check_same_rows(ls=penalties, ids=numbers)
    return float(penalties[numbers == real(j, "j")].sum())


@public
def gridLoop(
    j: int, ls: ArrayLike, ids: ArrayLike, x: ArrayLike, y: ArrayLike, k: int, acc: ArrayLike
) -> Floats:
    """``acc``, plus the error of `gridAt` at each place whose id is below j. No intercept is fitted."""
    check_aligned(ls=ls, ids=ids, acc=acc)
    check_aligned(x=x, y=y)
    penalties, numbers, totals = (
        float_vector(ls, "ls"),
        float_vector(ids, "ids"),
        float_vector(acc, "acc").copy(),
    )
    check_same_rows(ls=penalties, ids=numbers, acc=totals)
    visited = (numbers >= 0) & (numbers < integer(j, "j", 0)) & (numbers == np.floor(numbers))
    if visited.any():
        places = np.unique(numbers[visited], return_inverse=True)[1]
        totals[visited] += _grid(np.bincount(places, penalties[visited]), x, y, k)[1][places]
    return totals


@public
def spreadScore(x: ArrayLike) -> Floats:
    """The sample variance of each column."""
    X = finite_matrix(x, "x")
    return _moments(X, np.zeros(len(X)))[0]


@public
def alignScore(x: ArrayLike, y: ArrayLike) -> Floats:
    """How strongly each column moves with y: ``(n - 1) / n * abs(corr) * std(y)``, or 0 if constant."""
    X, Y = read_problem(x, y)
    variances, products = _moments(X, Y[:, 0] - Y.sum() / max(len(Y), 1))
    return np.asarray(np.abs(products) / (len(X) * np.sqrt(np.where(variances > 0, variances, 1))))


@public
def keepAbove(s: ArrayLike, t: float) -> Mask:
    """The mask of the scores that are at least t."""
    return _scores(s) >= real(t, "t")


@public
def keepBest(s: ArrayLike, k: int) -> Mask:
    """The mask of the k highest scores, by midrank, so that a tie at the edge can keep more or fewer."""
    scores, wanted = _scores(s), integer(k, "k", 0)
    if wanted > len(scores):
        raise BadValue(f"k must be at most the number of scores, {len(scores)}, not {wanted}")
    if not wanted:
        return np.zeros(len(scores), dtype=bool)
    rank = len(scores) - wanted
    edge = np.partition(scores, rank)[rank]
    above, at_least = scores > edge, scores >= edge
    midrank = len(scores) - (np.count_nonzero(above) + np.count_nonzero(at_least) + 1) / 2
    return np.asarray(at_least if midrank >= rank else above)


@public
def keptColumns(x: ArrayLike, m: ArrayLike) -> Array:
    """A copy of x with zeros in the columns outside the mask m. A Series is matched by label."""
    X, mask = float_matrix(x, "x"), float_vector(by_label(m, column_names(x), "m"), "m")
    if len(mask) != X.shape[1] or ((mask != 0) & (mask != 1)).any():
        raise BadValue(
            f"m must be a mask with one 0 or 1 for each of the {X.shape[1]} columns, not {shown(m)}"
        )
    return np.where(mask == 1, X, 0.0)
