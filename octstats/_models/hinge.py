"""Many hinge-loss problems at once, by Mehrotra's primal-dual interior point method.

Each is to find z = (w, b) that minimises |w|^2 / 2 + sum_j C_j max(0, 1 - a_j'z). With a shortfall xi, a
surplus s = a'z - 1 + xi and their multipliers mu and alpha, all >= 0, the solution has

    H z = A alpha,    alpha + mu = C,    alpha s = 0,    mu xi = 0,        H = diag(1, ..., 1, 0).

A Newton step that changes the two products by the shares e1 and e2 is, with D = 1 / (s / alpha + xi / mu)
and g = s e1 - xi e2,

    (H + A D A') dz = A (alpha + D g) - H z,        d alpha = -d mu = D (g - A' dz):

a system of the size of z however many rows there are. The number of steps hardly depends on X's units.

References
----------
S. Mehrotra (1992), On the implementation of a primal-dual interior point method. SIAM J. Optim. 2.
M. Ferris and T. Munson (2002), Interior-point methods for massive support vector machines. SIAM J. Optim. 13.
S. Portnoy and R. Koenker (1997), The Gaussian hare and the Laplacian tortoise. Statistical Science 12.
"""

import numpy as np

from .._arrays import EPS, Floats, Ints, Mask
from .._core.partition import slices

# Duality gaps, as shares of the objective: of a solution, and of a draft that shows which rows matter.
_GAP, _DRAFT_GAP = 1e-10, 0.05
# A draft seldom puts more rows than this on the wrong side of the margin: a share, and some for each column.
_CLOSE_SHARE, _CLOSE_PER_COLUMN = 0.08, 3
# How far the sides of H z = A alpha may differ, as a share of the sum of the terms' sizes.
_IMBALANCE = 1e-9
_MOST_STEPS = 200
# How much of the way to the nearest bound a step may go.
_REACH = 0.995
# Raising the diagonal by this factor keeps the system regular where large copied columns swamp H.
_LIFT = 1 + 16 * EPS
# The rows, over all problems, whose working arrays stay in the processor's cache.
_CACHED_ROWS = 12_000


def minimise_hinge(A: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """z and alpha, for A of shape (problems, len(z), rows) and C of shape (problems, rows).

    Both are NaN for a problem that does not converge.
    """
    count, width, rows = A.shape
    close = int(_CLOSE_SHARE * rows) + _CLOSE_PER_COLUMN * width
    with np.errstate(all="ignore"):
        if 3 * close > rows or count * rows < _CACHED_ROWS / 4:
            return _in_batches(A, bounds, _GAP)
        z, alpha, sound = _pooled(A, bounds, close)
        if not sound.all():
            z[~sound], alpha[~sound] = _in_batches(A[~sound], bounds[~sound], _GAP)
    return z, alpha


def shortfalls(A: Floats, z: Floats) -> Floats:
    """1 - a'z for each problem and row."""
    return np.asarray(1 - (z[:, None] @ A)[:, 0])


def _pooled(A: Floats, bounds: Floats, close: int) -> tuple[Floats, Floats, Mask]:
    """Solves with only the rows close to a draft's margin, and a mean row for each class on each side of it.

    Pooling never raises the loss, and keeps it if no pooled row changes sides: then the answer is sound.
    """
    draft = shortfalls(A, _in_batches(A, bounds, _DRAFT_GAP)[0])
    problems = np.arange(len(A))[:, None]
    kept = np.abs(draft).argpartition(close, axis=1)[:, :close]
    inside, second = draft > 0, A[:, -1] > 0
    pool = inside.view(np.int8) * np.int8(2) + second
    pools = (pool[:, None] == np.arange(4, dtype=np.int8)[:, None]) * bounds[:, None]
    pools[problems, :, kept] = 0
    # An empty pool becomes a row of zeros with too small a bound to matter.
    masses = np.maximum(pools.sum(axis=2), EPS * bounds[:, :1])
    pools /= masses[..., None]
    z, few = _in_batches(
        np.concatenate([A[problems, :, kept].swapaxes(1, 2), A @ pools.swapaxes(1, 2)], axis=2),
        np.hstack([bounds[problems, kept], masses]),
        _GAP,
    )
    alpha = (few[:, None, close:] @ pools)[:, 0]
    alpha[problems, kept] = few[:, :close]
    final = shortfalls(A, z)
    crossed = np.abs(final) * ((final > 0) != inside)
    crossed[problems, kept] = 0
    return z, alpha, np.einsum("pr,pr->p", crossed, bounds) <= _GAP * few.sum(axis=1)


def _in_batches(A: Floats, bounds: Floats, gap: float) -> tuple[Floats, Floats]:
    z, alpha = np.full(A.shape[:2], np.nan), np.full(bounds.shape, np.nan)
    for part in slices(len(A), _CACHED_ROWS // A.shape[2]):
        path, waiting = _Path(A[part], bounds[part]), np.arange(part.start, part.stop)
        for _ in range(_MOST_STEPS):
            solved = path.within(gap).nonzero()[0]
            if len(solved):
                z[waiting[solved]], alpha[waiting[solved]] = path.z[solved, :, 0], path.state[0, solved, 0]
                if len(solved) == len(waiting):
                    break
                waiting = waiting[path.drop(solved)]
            path.advance()
    return z, alpha


class _Path:
    """Some problems on their way to a solution. Changes are held as shares of what they change."""

    def __init__(self, A: Floats, bounds: Floats) -> None:
        count, width, rows = A.shape
        self._A = np.ascontiguousarray(A)
        self.z = np.zeros((count, width, 1))
        self.state = np.empty((4, count, 1, rows))
        """alpha, mu, s and xi"""
        self.state[:2], self.state[2], self.state[3] = bounds[:, None] / 2, 1, 2
        # Each product's part of the gap. With parts in proportion to C, a row acts as its copies would.
        self._parts = self.state[0] / bounds.sum(axis=1)[:, None, None]
        self._H = np.eye(width)
        self._lift = np.where(self._H, _LIFT, 1)
        self._H[-1, -1] = 0
        self._measure()

    def _measure(self) -> None:
        self._products = self.state[:2] * self.state[2:]
        self._gaps = _total(self._products)
        self._residual = self._A @ self.state[0].swapaxes(1, 2) - self._H @ self.z

    def within(self, gap: float) -> Mask:
        # At the solution, the sum of alpha is between the objective and twice it.
        size = _total(self.state[:1])
        solved = self._gaps <= gap * size
        if gap < _IMBALANCE and np.count_nonzero(solved):
            # Where one value dwarfs its column, H z = A alpha is met only well after the gap has closed.
            terms = np.abs(self._A) @ self.state[0].swapaxes(1, 2)
            balanced = (np.abs(self._residual) <= _IMBALANCE * terms).all(axis=1, keepdims=True)
            solved &= balanced | (self._gaps <= gap * gap * size)
        return np.ravel(solved)

    def drop(self, problems: Ints) -> Ints:
        """Returns the places of the others."""
        rest = np.ones(len(self.z), dtype=bool)
        rest[problems] = False
        self._A, self.z, self._parts = self._A[rest], self.z[rest], self._parts[rest]
        self.state = self.state.compress(rest, axis=1)
        self._measure()
        return rest.nonzero()[0]

    def advance(self) -> None:
        A, state, products, gaps = self._A, self.state, self._products, self._gaps
        duals, slacks = state[:2], state[2:]
        scratch = slacks / duals
        D = np.reciprocal(scratch[0] + scratch[1])
        weighted = A * D
        system = weighted @ A.swapaxes(1, 2) * self._lift + self._H
        shares = np.empty_like(state)
        of_duals, of_slacks = shares[:2], shares[2:]

        def newton(g: Floats, e: Floats | float, reach: float) -> tuple[Floats, Floats]:
            """Fills in `shares`. Returns dz, and how much of the step can be taken."""
            dz = np.linalg.solve(system, weighted @ g.swapaxes(1, 2) + self._residual)
            g -= dz.swapaxes(1, 2) @ A
            np.negative(np.multiply(g, D, out=shares[0]), out=shares[1])
            np.subtract(e, np.divide(of_duals, duals, out=of_duals), out=of_slacks)
            return dz, -reach / np.minimum.reduce(shares, (0, 3), keepdims=True, initial=-reach)[0]

        # The predictor aims at products of 0. The less of the gap it leaves, the lower the corrector aims.
        _, length = newton(state[3] - state[2], -1.0, 1.0)
        second_order = np.multiply(of_duals, of_slacks, out=scratch)
        left = 1 - length + length * length * _total(products * second_order) / gaps
        e = np.divide(left**3 * gaps * self._parts, products, out=products)
        e -= second_order
        e -= 1
        np.multiply(slacks, e, out=scratch)
        dz, length = newton(scratch[0] - scratch[1], e, _REACH)
        self.z += length * dz
        shares *= length
        shares += 1
        state *= shares
        self._measure()


def _total(parts: Floats) -> Floats:
    total: Floats = np.add.reduce(parts, (0, 3), keepdims=True)[0]
    return total
