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

from contextlib import suppress

import numpy as np

from ..._arrays import EPS, Floats, Ints, Mask
from ..._core.partition import slices

# Duality gaps, as shares of the objective: of a solution; of one from pooled rows, when it is measured
# afresh on all; and of a draft that shows which rows matter.
_GAP, _SOUND_GAP, _DRAFT_GAP = 1e-10, 1e-9, 0.05
# A draft seldom puts more rows than this on the wrong side of the margin: a share, and some for each column.
_CLOSE_SHARE, _CLOSE_PER_COLUMN = 0.08, 3
# How far the sides of H z = A alpha may differ, as a share of the sum of the terms' sizes.
_IMBALANCE, _MOST_IMBALANCE = 1e-7, 1e-3
# A step holds back from the nearest bound by the gap's share of the way, within these limits.
_LEAST_HELD, _MOST_HELD = 1e-4, 5e-3
# Rarely, such bold steps go round in circles, or jam beside an outlier. Later ones hold back much more.
_BOLD_STEPS, _WARY_HELD, _MOST_STEPS = 40, 0.3, 1000
# How far inside the bounds to start from a draft, and from a sketch.
_WARM, _COOL = 0.03, 0.1
# A sketch takes so many steps, at the squared shortfall from this margin, with this weight on |z|^2.
_SKETCH_STEPS, _SKETCH_MARGIN, _SKETCH_RIDGE = 3, 2, 3
# Raising the diagonal by this many roundings keeps the system regular where large copied columns swamp H.
_LIFT = 16
# With one number for each row of a batch in this space, its working arrays stay in the processor's cache.
_CACHED_BYTES = 150_000
# With fewer rows in all, the number of steps sets the time, and their size does not.
_FEW_ROWS = 3000


def minimise_hinge(A: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """z and alpha, for A of shape (problems, len(z), rows) and C of shape (problems, rows).

    Both are NaN for a problem that does not converge.
    """
    count, width, rows = A.shape
    close = int(_CLOSE_SHARE * rows) + _CLOSE_PER_COLUMN * width
    if 3 * close > rows or count * rows < _FEW_ROWS:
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

    Pooling never raises the loss, and keeps it if no pooled row changes sides. Then the answer is sound,
    which shows in the whole problem's duality gap, |w|^2 + sum C xi - sum alpha.
    """
    # Single precision is quicker, and a poor draft costs nothing but time.
    start = _in_batches(A.astype(np.float32), bounds.astype(np.float32), _DRAFT_GAP)[0]
    draft, problems = shortfalls(A, start), np.arange(len(A))[:, None]
    kept = np.abs(draft).argpartition(close, axis=1)[:, :close]
    pool = (draft > 0) * np.int8(2) + (A[:, -1] > 0)
    pools = (pool[:, None] == np.arange(4, dtype=np.int8)[:, None]) * bounds[:, None]
    pools[problems, :, kept] = 0
    # An empty pool becomes a row of zeros with too small a bound to matter.
    masses = np.maximum(pools.sum(axis=2), EPS * bounds[:, :1])
    means = A @ pools.swapaxes(1, 2) / masses[:, None]
    rows = np.concatenate([A[problems, :, kept].swapaxes(1, 2), means], axis=2)
    z, few = _in_batches(rows, np.hstack([bounds[problems, kept], masses]), _GAP, start)
    alpha = ((few[:, close:] / masses)[:, None] @ pools)[:, 0]
    alpha[problems, kept] = few[:, :close]
    loss = np.einsum("pr,pr->p", np.maximum(shortfalls(A, z), 0), bounds)
    return z, alpha, np.abs((np.square(z[:, :-1]).sum(axis=1) + loss) / few.sum(axis=1) - 1) <= _SOUND_GAP


def _in_batches(A: Floats, bounds: Floats, gap: float, start: Floats | None = None) -> tuple[Floats, Floats]:
    z, alpha = np.full(A.shape[:2], np.nan), np.full(bounds.shape, np.nan)
    for part in slices(len(A), _CACHED_BYTES // (A.shape[2] * A.itemsize)):
        waiting = np.arange(part.start, part.stop)
        with suppress(np.linalg.LinAlgError):
            path = _Path(A[part], bounds[part], None if start is None else start[part])
            for step in range(_MOST_STEPS):
                ended = path.ended(gap).nonzero()[0]
                if len(ended):
                    z[waiting[ended]], alpha[waiting[ended]] = path.z[ended, :, 0], path.state[0, ended, 0]
                    if len(ended) == len(waiting):
                        break
                    waiting = waiting[path.drop(ended)]
                path.advance(least_held=_LEAST_HELD if step < _BOLD_STEPS else _WARY_HELD)
    return z, alpha


class _Path:
    """Some problems on their way to a solution. Changes are held as shares of what they change."""

    def __init__(self, A: Floats, bounds: Floats, start: Floats | None) -> None:
        count, width, rows = A.shape
        self._A, C = np.ascontiguousarray(A), bounds[:, None]
        # Each product's part of the gap. With parts in proportion to C, a row acts as its copies would.
        self._parts = C / (2 * C.sum(axis=2, keepdims=True))
        self._H = np.eye(width, dtype=A.dtype)
        self._lift = 1 + _LIFT * np.finfo(A.dtype).eps * self._H
        self.z = self._sketch(C) if start is None else start[..., None].astype(A.dtype)
        self._H[-1, -1] = 0
        # Start where xi - s = 1 - a'z, and both products are `inset` times C.
        half, inset = (1 - self.z.swapaxes(1, 2) @ self._A) / 2, _COOL if start is None else _WARM
        root = np.sqrt(half * half + inset**2)
        self.state = np.empty((4, count, 1, rows), A.dtype)
        """alpha, mu, s and xi"""
        self.state[2], self.state[3] = np.maximum(root - half, 0) + inset, np.maximum(root + half, 0) + inset
        self.state[:2] = self.state[:1:-1] * (C / (self.state[2] + self.state[3]))
        self._measure()

    def _sketch(self, C: Floats) -> Floats:
        """Least squares on the rows that fall short, a few times over. That saves as many dearer steps."""
        A, ridge, weighted = self._A, _SKETCH_RIDGE * self._H, self._A * C

        def fitted(rows: Floats) -> Floats:
            system = rows @ A.swapaxes(1, 2) * self._lift + ridge
            return np.linalg.solve(system, np.add.reduce(rows, 2, keepdims=True))

        z = fitted(weighted)
        for _ in range(_SKETCH_STEPS - 1):
            z = fitted(weighted * (z.swapaxes(1, 2) @ A < 1))
        return _SKETCH_MARGIN * z

    def _measure(self) -> None:
        self._products, alpha = self.state[:2] * self.state[2:], self.state[0].swapaxes(1, 2)
        self._gaps = _total(self._products)
        # At the solution, the sum of alpha is between the objective and twice it.
        self._relative_gaps = self._gaps / np.add.reduce(alpha, 1, keepdims=True)
        self._residual = self._A @ alpha - self._H @ self.z

    def ended(self, gap: float) -> Mask:
        """The problems that are solved, or have come to NaN."""
        ended = ~(self._relative_gaps > gap).ravel()
        if gap < _IMBALANCE and len(closed := ended.nonzero()[0]):
            # Where one value dwarfs its column, H z = A alpha is met only well after the gap has closed.
            sizes = np.abs(self._A[closed])
            # A dummy's terms may all tend to 0, so a 0 counts as the least other size in its column.
            least = np.where(sizes, sizes, np.inf).min(axis=2, keepdims=True)
            terms = np.maximum(sizes, least) @ self.state[0, closed].swapaxes(1, 2)
            # Further steps add rounding of their own, so the further the gap has fallen, the less is asked.
            allowed = np.minimum(_IMBALANCE * np.sqrt(gap / self._relative_gaps[closed]), _MOST_IMBALANCE)
            ended[closed] = ~(np.abs(self._residual[closed]) > allowed * terms).any(axis=(1, 2))
        return ended

    def drop(self, problems: Ints) -> Ints:
        """Returns the places of the others."""
        rest = np.ones(len(self.z), dtype=bool)
        rest[problems] = False
        self._A, self.z, self._parts = self._A[rest], self.z[rest], self._parts[rest]
        self.state = self.state.compress(rest, axis=1)
        self._measure()
        return rest.nonzero()[0]

    def advance(self, least_held: float) -> None:
        A, state, products, gaps = self._A, self.state, self._products, self._gaps
        duals, slacks = state[:2], state[2:]
        scratch = slacks / duals
        D = np.reciprocal(scratch[0] + scratch[1])
        weighted = A * D
        system = weighted @ A.swapaxes(1, 2) * self._lift + self._H
        shares = np.empty_like(state)
        of_duals, of_slacks = shares[:2], shares[2:]

        def newton(g: Floats, e: Floats | float, reach: Floats | float) -> tuple[Floats, Floats]:
            """Fills in `shares`. Returns dz, and how much of the step can be taken."""
            dz = np.linalg.solve(system, weighted @ g.swapaxes(1, 2) + self._residual)
            g -= dz.swapaxes(1, 2) @ A
            np.negative(np.multiply(g, D, out=shares[0]), out=shares[1])
            np.subtract(e, np.divide(of_duals, duals, out=of_duals), out=of_slacks)
            return dz, reach / np.maximum(-np.minimum.reduce(shares, (0, 3), keepdims=True)[0], reach)

        # The predictor aims at products of 0. The less of the gap it leaves, the lower the corrector aims.
        _, length = newton(state[3] - state[2], -1.0, 1.0)
        second_order = np.multiply(of_duals, of_slacks, out=scratch)
        left = 1 - length + length * length * _total(products * second_order) / gaps
        e = np.divide(left**3 * gaps * self._parts, products, out=products)
        e -= second_order
        e -= 1
        np.multiply(slacks, e, out=scratch)
        reach = 1 - np.maximum(np.minimum(self._relative_gaps, _MOST_HELD), least_held)
        dz, length = newton(scratch[0] - scratch[1], e, reach)
        self.z += length * dz
        shares *= length
        shares += 1
        state *= shares
        self._measure()


def _total(parts: Floats) -> Floats:
    total: Floats = np.add.reduce(parts, (0, 3), keepdims=True)[0]
    return total
