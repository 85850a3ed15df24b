"""The separating planes of linear support vector machines, for many samples and choices of columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._arrays import EPS, Floats, Ints
from ..._core.partition import slices
from ..._core.pickling import stored
from .hinge import minimise_hinge, shortfalls
from .support import guess_plane

# With more rows for each column, guesses seldom settle. With fewer columns, a batch is quicker.
_ROWS_PER_COLUMN, _LEAST_WIDTH = 1.5, 20
# The numbers in one batch of problems.
_BATCH = 2**20
# A sample joins a batch of longer ones if that less than doubles it, or adds no more numbers than this.
_FREE_NUMBERS = 2000
_ROWS_FOR_CENTRE = 9
# Products of rows are trusted while their least eigenvalue is this share of the largest.
_WELL_POSED = 1e-7
# Sums of bounds this close, relatively, are equal.
_LEVEL = 1e-12
# A plane whose duality gap is a larger share of the objective is refused.
_WIDEST_GAP = 1e-5
# How far a row may fall short of a hard margin.
_HARD_SLACK = 1e-6
# The solver's error: in a margin, in a multiplier beside the largest, and in a sum beside its terms.
_NEGLIGIBLE = 1e-7


@stored
class Sample(NamedTuple):
    """Rows of two classes, ready for a solver."""

    X: Floats
    signs: Floats
    """-1 for the first class, 1 for the second."""
    bounds: Floats
    """Of each row's multiplier. All are Inf for a hard margin."""


class Planes(NamedTuple):
    """One row for each choice of columns. It is NaN if the solver failed, or no hard margin exists."""

    beta: Floats
    bias: Floats
    alpha: Floats


def find_planes(samples: Sequence[Sample], choices: Ints) -> list[Planes]:
    """`choices` has a row of ascending column numbers for each plane that is wanted from every sample."""
    with np.errstate(all="ignore"):
        found = [_guessed(sample, choices) for sample in samples]
        rest = {place: len(sample.X) for place, sample in enumerate(samples) if found[place] is None}
        for group in _of_like_size(rest, _FREE_NUMBERS // (choices.size + len(choices))):
            for place, planes in zip(group, _solve_together([samples[place] for place in group], choices)):
                found[place] = planes
    return [planes for planes in found if planes is not None]


def _guessed(sample: Sample, choices: Ints) -> Planes | None:
    """For a wide sample. Choices on which guessing fails are solved in the usual way."""
    X, signs, bounds = sample
    if choices.shape[1] < max(_LEAST_WIDTH, len(X) / _ROWS_PER_COLUMN):
        return None
    planes = []
    for choice in choices:
        plane = guess_plane(X if len(choice) == X.shape[1] else X.take(choice, axis=1), signs, bounds)
        planes.append(plane or [part[0] for part in _solve_together([sample], choice[None])[0]])
    return Planes(*map(np.array, zip(*planes)))


def _of_like_size(sizes: dict[int, int], free_rows: int) -> Iterator[list[int]]:
    group: list[int] = []
    for place in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if group and sizes[group[0]] - sizes[place] > max(sizes[place], free_rows):
            yield group
            group = []
        group.append(place)
    if group:
        yield group


def _solve_together(samples: list[Sample], choices: Ints) -> list[Planes]:
    """The first sample is the longest. The others repeat their last row, and share out its bound."""
    rows, width = samples[0].X.shape
    signed, bounds = np.empty((len(samples), width + 1, rows)), np.empty((len(samples), rows))
    centres = np.empty((len(samples), width))
    for own, limits, centre, sample in zip(signed, bounds, centres, samples):
        size = len(sample.X)
        # A middle value, not the mean: one outlier would leave its column nearly parallel to the constant.
        some = np.sort(sample.X[:: -(-size // _ROWS_FOR_CENTRE)], axis=0)
        centre[:] = some[len(some) // 2]
        np.multiply((sample.X - centre).T, sample.signs, out=own[:-1, :size])
        own[-1, :size], limits[:size] = sample.signs, sample.bounds
        if size < rows:
            own[:, size:], limits[size - 1 :] = own[:, size - 1, None], limits[size - 1] / (rows - size + 1)
    count, chosen = choices.shape
    columns = np.hstack([choices, np.full((count, 1), width)])
    owners, which = np.divmod(np.arange(len(samples) * count), count)
    z, alpha = np.empty((len(owners), chosen + 1)), np.empty((len(owners), rows))
    for part in slices(len(owners), _BATCH // (rows * (chosen + 1))):
        z[part], alpha[part] = _solve(signed[owners[part, None], columns[which[part]]], bounds[owners[part]])
    beta = z[:, :-1].reshape(-1, count, chosen)
    bias = z[:, -1].reshape(-1, count) - (beta * centres[:, choices]).sum(axis=2)
    planes = []
    for sample, slopes, offsets, multipliers in zip(samples, beta, bias, alpha.reshape(-1, count, rows)):
        size = len(sample.X)
        multipliers[:, size - 1] = multipliers[:, size - 1 :].sum(axis=1)
        planes.append(Planes(slopes, offsets, multipliers[:, :size]))
    return planes


def _solve(A: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """z = (beta, bias) and alpha, where A holds each row (x, 1) times its sign."""
    hard = np.isinf(bounds[0, 0])
    if hard:
        # The multipliers add up to 1 / margin^2, so this bound binds only if the margin is too thin to trust.
        reaches = np.abs(A).max(axis=2)
        least = np.where(reaches > 0, reaches, np.inf).min(axis=1, keepdims=True)
        bounds = np.broadcast_to(1 / (EPS * least**2), bounds.shape)
    z, alpha = (_minimise_wide if A.shape[1] - 1 > A.shape[2] else minimise_hinge)(A, bounds)
    gaps = shortfalls(A, z)
    # Beside a vast outlier, rounding can part z from the slacks by which the solver judged it. So measure the
    # duality gap afresh. Bounds far above all the multipliers would only magnify the rounding in the margins.
    total = alpha.sum(axis=1)
    parts = np.maximum(np.minimum(bounds - alpha, total[:, None]) * gaps, -alpha * gaps)
    z[~(parts.sum(axis=1) <= _WIDEST_GAP * total)] = np.nan
    if hard:
        z[gaps.max(axis=1) > _HARD_SLACK] = np.nan
    # Columns that are no help have a beta of exactly 0. Left as the solver's error, it would decide ties.
    flat = (np.ptp(gaps * A[:, -1] - A[:, -1], axis=1) < _NEGLIGIBLE).nonzero()[0]
    if len(flat):
        terms = (np.abs(A[flat, :-1]) @ alpha[flat, :, None])[..., 0]
        flat = flat[(np.abs(z[flat, :-1]) <= _NEGLIGIBLE * terms).all(axis=1)]
        z[flat, :-1], z[flat, -1] = 0, z[flat, -1].round()
        gaps[flat] = shortfalls(A[flat], z[flat])
    # Where the classes' rows inside the margin weigh the same, the loss is level in the bias until some row
    # meets the margin. Take the middle of that stretch, as libsvm does.
    pulls = A[:, -1] * bounds * (gaps > 0)
    level = np.abs(pulls.sum(axis=1)) <= _LEVEL * np.abs(pulls).sum(axis=1)
    if level.any():
        moves = gaps[level] * A[level, -1]
        above = (gaps[level] > 0) == (A[level, -1] > 0)
        ends = np.where(above, moves, np.inf).min(axis=1) + np.where(above, -np.inf, moves).max(axis=1)
        z[level, -1] += ends / 2
    return z, alpha


def _minimise_wide(A: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """beta lies in the span of the rows, so solve on an orthonormal basis of that, which keeps its length.

    If the rows' products are V L V', the basis is (rows) V / sqrt(L). That is quicker than QR, but squares
    the condition number.
    """
    span = A[:, :-1]
    values, vectors = np.linalg.eigh(span.swapaxes(1, 2) @ span)
    if (values[:, 0] > _WELL_POSED * values[:, -1]).all():
        roots = np.sqrt(values)[:, None]
        within, mixing = (vectors * roots).swapaxes(1, 2), vectors / roots
    else:
        span, within, mixing = *_graded_qr(span), np.eye(A.shape[2])
    z, alpha = minimise_hinge(np.concatenate([within, A[:, -1:]], axis=1), bounds)
    return np.hstack([(span @ (mixing @ z[:, :-1, None]))[..., 0], z[:, -1:]]), alpha


def _graded_qr(span: Floats) -> tuple[Floats, Floats]:
    """Q and R, found with the largest rows and columns first. So an outlier stays in one coordinate."""
    sizes, problems = np.abs(span), np.arange(len(span))[:, None, None]
    down, across = (-sizes.max(axis=2)).argsort()[..., None], (-sizes.max(axis=1)).argsort()[:, None]
    Q, R = np.linalg.qr(span[problems, down, across])
    return np.take_along_axis(Q, down.argsort(axis=1), 1), np.take_along_axis(R, across.argsort(), 2)


def basic_multipliers(sample: Sample, alpha: Floats, values: Floats) -> Floats:
    """Multipliers at a vertex that give the same plane, whose f on the sample's rows is `values`.

    An interior point has no exact zeros, and spreads its weight over all the rows on the margin, even copies.
    Of the vertices, this is the one that favours earlier rows.
    """
    from scipy.linalg import orth
    from scipy.optimize import linprog

    X, signs, bounds = sample
    unit, surplus = alpha.max(), signs * values - 1
    # Of a multiplier and the slack that goes with it, the smaller is the one that tends to 0.
    unused, bound = alpha / np.minimum(bounds, unit) < surplus, 1 - alpha / bounds < -surplus
    basic, free = np.where(unused, 0, np.where(bound, bounds, alpha)), ~(unused | bound)
    if np.count_nonzero(free) > 1:
        gaps = X[free] - X[free][0]
        rows = np.column_stack(
            [gaps / np.where(gaps.any(axis=0), np.abs(gaps).max(axis=0), 1), np.ones(len(gaps))]
        )
        span = orth(rows * signs[free, None]).T
        if len(span) < len(rows):
            limits = np.column_stack([np.zeros(len(rows)), bounds[free] / unit])
            found = linprog(np.arange(len(rows)), A_eq=span, b_eq=span @ alpha[free] / unit, bounds=limits)
            if found.success:
                basic[free] = np.where(found.x > _NEGLIGIBLE, np.minimum(found.x * unit, bounds[free]), 0)
    return basic
