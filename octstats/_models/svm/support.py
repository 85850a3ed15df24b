"""The linear support vector machine of a wide sample, by guessing which rows lie on the margin.

Let K hold the rows' products, and c = y alpha. Given which multipliers are at 0 and which at their bound, the
free ones and the bias solve (K c + b)_free = y_free with sum c = 0. The guess is right if they lie within
their bounds, and each other row is on its own side of the margin. If not, the offenders change places.
With about as many columns as rows, or more, a few guesses do, each as dear as the free rows are many.

References
----------
M. Hintermüller, K. Ito and K. Kunisch (2002), The primal-dual active set strategy as a semismooth Newton
method. SIAM J. Optim. 13.
"""

import numpy as np

from ..._arrays import EPS, Floats

# Guesses can go round in circles, and do so mostly when many rows enter at once.
_MOST_GUESSES, _LEAST_ENTERING, _ENTERING_SHARE = 40, 12, 0.3
# With this many columns for each row, most rows are on the margin, so the first guess is that all are.
_VERY_WIDE = 5
# This share of K's mean diagonal lets copies of a row be free together.
_RIDGE = 16 * EPS
# Free rows are put just past the margin, where rounding costs no loss.
_MARGIN = 1 + 1e-12
# The error allowed in a margin, and in a multiplier beside the largest.
_TOLERANCE = 1e-9
# A plane whose values differ by less may be level.
_LEAST_SPREAD = 1e-6


def guess_plane(X: Floats, signs: Floats, bounds: Floats) -> tuple[Floats, float, Floats] | None:
    """beta, the bias and alpha, or None unless they are shown to be the only solution."""
    centred = X - X[0]
    try:
        found = _settled(centred, signs, bounds)
    except np.linalg.LinAlgError:
        return None
    c = found[:-1]
    alpha, beta = c * signs, c @ centred
    bias = found[-1] - X[0] @ beta
    # K squares the condition number, so the proof is on the rows themselves.
    values = X @ beta + bias
    gaps, negligible = 1 - signs * values, _TOLERANCE * alpha.max()
    is_right = ((gaps <= _TOLERANCE) | (alpha == bounds)) & ((gaps >= -_TOLERANCE) | (alpha == 0))
    # Without a multiplier between its bounds the bias has a range, and a level plane needs an exact 0.
    is_firm = np.minimum(alpha, bounds - alpha).max() > negligible and np.ptp(values) > _LEAST_SPREAD
    if is_firm and is_right.all() and abs(c.sum()) <= negligible:
        return beta, bias, alpha
    return None


def _settled(X: Floats, signs: Floats, bounds: Floats) -> Floats:
    """c and then b, of the last guess, within the bounds. b is one more unknown, and always free."""
    rows = len(X)
    K, (y, limits, c) = np.ones((rows + 1, rows + 1)), np.zeros((3, rows + 1))
    K[-1, -1], y[:-1], limits[:-1] = 0, signs, bounds
    np.matmul(X, X.T, out=K[:-1, :-1])
    K.ravel()[: -1 : rows + 2] += _RIDGE * K.trace() / rows
    is_free = np.ones(rows + 1, dtype=bool)
    if X.shape[1] < _VERY_WIDE * rows:
        # The rows of each class that lie furthest toward the other's mean.
        reach = signs * (K[:-1, :-1] @ (signs / (rows + signs * signs.sum())))
        for own in (signs < 0).nonzero()[0], (signs > 0).nonzero()[0]:
            is_free[own[reach[own].argsort()[_LEAST_ENTERING:]]] = False
    for _ in range(_MOST_GUESSES):
        free = is_free.nonzero()[0]
        c[free], products = 0, K.take(free, axis=0)
        c[free] = np.linalg.solve(products.take(free, axis=1), _MARGIN * y[free] - products @ c)
        alpha, gaps = c * y, 1 - y * (K @ c)
        offences = np.where(is_free, 0, np.where(alpha > 0, -gaps, gaps))
        leaving, entering = (
            ((alpha < 0) | (alpha > limits)).nonzero()[0],
            (offences > _TOLERANCE).nonzero()[0],
        )
        if not len(leaving) + len(entering):
            break
        c[leaving], is_free[leaving] = np.where(alpha < 0, 0, y * limits)[leaving], False
        most = max(_LEAST_ENTERING, int(_ENTERING_SHARE * len(free)))
        is_free[entering[offences[entering].argsort()[-most:]]] = True
    return c
