"""The exact path of the elastic net, by active sets.

Minimise b'Gb / 2 - c'b + l1 |b|_1 + l2 |b|^2 / 2, where G = A'A and c = A'y. Given the signs s of b, the
coefficients that are not zero solve (G + l2 I) b = c - l1 s on their own rows and columns. The signs are
right when that b has them, and no other column's gradient c - Gb exceeds l1 in size.

References
----------
Osborne, Presnell and Turlach (2000), A new approach to variable selection in least squares problems.
Tibshirani and others (2012), Strong rules for discarding predictors in lasso-type problems.
"""

from collections.abc import Iterator

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.partition import slices

# This share of the diagonal makes dependent columns solvable. Copies of a column share its coefficient.
_RIDGE = 1e-12
# A gradient may pass l1 by this share of |A_j| |y|, which is above both rounding and the effect of _RIDGE.
_SLACK = 1e-11
# So many penalties are tried with one set of signs, or share one screening of the columns.
_RUN = 8
# So many times at one penalty, all wrong signs are changed at once. That is quick, but can cycle.
_GUESSES = 6
# With fewer columns than this in common, a new Cholesky factor is cheaper than extending the last.
_WORTH_EXTENDING = 80
# Any this many columns may enter at once; more only as the active set grows.
_MOST_ENTERING = 10
# The problem on rows is solved only if l2 is at least this share of the trace of G, since it divides by l2.
_LEAST_L2 = 1e-7


class Products:
    """A problem held as G, c and |y|."""

    def __init__(self, gram: Floats, moments: Floats, length: float) -> None:
        self.gram, self.moments = gram, moments
        self.ridge = _RIDGE * gram.diagonal()
        self.slack: Floats = _SLACK * length * np.sqrt(gram.diagonal())
        self._factored: tuple[Ints, float, Floats] = np.empty(0, dtype=np.intp), 0, gram[:0, :0]

    def solve(self, active: Ints, signs: Floats, l1: Floats, l2: float) -> tuple[Floats, Floats]:
        """The active coefficients and all gradients, each with a row for each l1."""
        from scipy.linalg.lapack import dpotrs

        rows = self.gram.take(active, 0)
        b = self.moments[active] - l1[:, None] * signs
        if len(active):
            b = dpotrs(self._factor(rows, active, l2), b.T, lower=True, overwrite_b=True)[0].T
        return b, self.moments - b @ rows

    def _factor(self, rows: Floats, active: Ints, l2: float) -> Floats:
        from scipy.linalg.blas import dtrsm

        earlier, earlier_l2, factor = self._factored
        kept = min(len(earlier), len(active) - 1) if l2 == earlier_l2 else 0
        if kept >= _WORTH_EXTENDING:
            kept = int(np.append(active[:kept] != earlier[:kept], True).argmax())
        if kept < _WORTH_EXTENDING:
            factor = _cholesky(rows.take(active, 1), self.ridge[active], l2)
        else:
            new, old = rows[kept:].take(active, 1), np.asfortranarray(factor[:kept, :kept])
            border = dtrsm(1.0, old, new[:, :kept].T, lower=True).T
            factor = np.empty((len(active), len(active)), order="F")
            factor[:kept, :kept], factor[kept:, :kept] = old, border
            factor[kept:, kept:] = _cholesky(new[:, kept:] - border @ border.T, self.ridge[active[kept:]], l2)
        self._factored = active, l2, factor
        return factor


def _cholesky(block: Floats, ridge: Floats, l2: float) -> Floats:
    """The lower factor of block + ridge + l2 I, with more ridge for as long as rounding outweighs it."""
    from scipy.linalg.lapack import dpotrf

    block.reshape(-1)[:: len(block) + 1] += ridge + l2
    factor, failed = dpotrf(block.T, lower=True, clean=False)
    return _cholesky(block, 10 * ridge, 0) if failed else factor


class Rows:
    """A problem held as A and y, for an elastic net with more active columns than rows.

    With t = s l1 / l2, the residual is r = (A A' + l2 I)^-1 l2 (y + A t), and b = A'r / l2 - t.
    """

    def __init__(self, A: Floats, y: Floats, slack: Floats) -> None:
        self.columns, self.y, self.slack = np.ascontiguousarray(A.T), y, slack
        self._outer, self._summed = np.zeros((len(y), len(y))), np.zeros(A.shape[1], dtype=bool)

    def solve(self, active: Ints, signs: Floats, l1: Floats, l2: float) -> tuple[Floats, Floats]:
        from scipy.linalg.lapack import dpotrs

        spread = np.zeros(len(self.columns))
        spread[active] = signs
        changed = np.flatnonzero((spread != 0) != self._summed)
        moved = self.columns[changed]
        self._outer += (moved.T * np.where(self._summed[changed], -1, 1)) @ moved
        self._summed = spread != 0
        factor = _cholesky(self._outer.copy(), np.full(len(self.y), _RIDGE * l2), l2)
        targets = self.y + np.outer(l1 / l2, spread @ self.columns)
        gradients = l2 * dpotrs(factor, targets.T, lower=True)[0].T @ self.columns.T
        return (gradients[:, active] - l1[:, None] * signs) / l2, gradients


def _with_entering(active: Ints, signs: Floats, gradient: Floats, over: Mask) -> tuple[Ints, Floats]:
    entering = over.nonzero()[0]
    if len(entering) > (most := _MOST_ENTERING + len(active) // 4):
        entering = entering[np.argsort(-np.abs(gradient[entering]), kind="stable")[:most]]
    return np.concatenate([active, entering]), np.concatenate([signs, np.sign(gradient[entering])])


def _descend(problem: Products | Rows, start: Floats, l1: Floats, l2: float) -> Floats:
    """The minimiser for one penalty, by steps that each lower the objective and so cannot cycle."""
    b = start.copy()
    active: Ints = b.nonzero()[0]
    signs, visited = np.sign(b[active]), set()
    while True:
        (target,), (gradient,) = problem.solve(active, signs, l1, l2)
        if (wrong := target * signs < 0).any():
            # Go towards the target only until a coefficient reaches zero.
            now = b[active]
            shares = np.divide(now, now - target, out=np.full(len(now), np.inf), where=wrong)
            stays = shares > shares.min()
            b[active] = np.where(stays, now + shares.min() * (target - now), 0)
            active, signs = active[stays], signs[stays]
            continue
        b[active] = target
        over = np.abs(gradient) > l1 + problem.slack
        over[active] = False
        # Only rounding leads back to the same signs.
        if not over.any() or (pattern := np.sign(b).tobytes()) in visited:
            return b
        visited.add(pattern)
        active, signs = _with_entering(active, signs, gradient, over)


def walk(problem: Products | Rows, l1: Floats, l2: Floats, start: Floats) -> Iterator[Floats]:
    """The minimisers for falling penalties, a few rows at a time."""
    b = start
    active: Ints = b.nonzero()[0]
    signs, limits = np.sign(b[active]), l1[:, None] + problem.slack
    done = guesses = 0
    while done < len(l1):
        # Without l2, the same signs and factor often serve several penalties. With it, the next is a guess.
        run = slice(done, done + (2 if l2[done] else _RUN))
        targets, gradients = problem.solve(active, signs, l1[run], l2[done])
        wrong, over = targets * signs < 0, np.abs(gradients) > limits[run]
        over[:, active] = False
        fails = [
            *np.logical_or(wrong.any(axis=1), over.any(axis=1)).tolist()[: 1 if l2[done] else _RUN],
            True,
        ]
        if good := fails.index(True):
            found = np.zeros((good, len(b)))
            found[:, active] = targets[:good]
            yield found
            b, done, guesses = found[-1], done + good, 0
        if guesses == _GUESSES:
            b = _descend(problem, b, l1[done : done + 1], l2[done])
            yield b[None]
            active, done, guesses = b.nonzero()[0], done + 1, 0
            signs = np.sign(b[active])
        elif good < len(targets):
            stays, guesses = ~wrong[good], guesses + 1
            active, signs = _with_entering(active[stays], signs[stays], gradients[good], over[good])


def screened_walk(A: Floats, y: Floats, l1: Floats, l2: Floats) -> Iterator[Floats]:
    """`walk` on wide data: solve among the columns that are likely to enter, then check all the others."""
    rows, length = len(A), float(np.linalg.norm(y))
    squares = np.einsum("ij,ij->j", A, A)
    slack = _SLACK * length * np.sqrt(squares)
    b, sizes = np.zeros(A.shape[1]), np.abs(y @ A)
    for run in slices(len(l1), _RUN):
        likely, excess = b != 0, sizes - l1[run][-1]
        while True:
            excess[likely] = -np.inf
            most = min(_MOST_ENTERING + (rows + int(likely.sum())) // 3, len(b))
            likely[np.argpartition(-excess, most - 1)[:most]] = True
            part = A[:, likely]
            problem: Products | Rows
            if np.count_nonzero(b) > rows and l2[run][-1] > _LEAST_L2 * squares[likely].sum():
                problem = Rows(part, y, slack[likely])
            else:
                problem = Products(part.T @ part, y @ part, length)
            solutions = np.vstack(list(walk(problem, l1[run], l2[run], b[likely])))
            gradients = np.abs((y - solutions @ part.T) @ A)
            excess = (gradients - l1[run, None]).max(axis=0) - slack
            if (excess[~likely] <= 0).all():
                break
        found = np.zeros((len(solutions), len(b)))
        found[:, likely] = solutions
        yield found
        b, sizes = found[-1], gradients[-1]
