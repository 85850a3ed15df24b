"""What the scorers of the full and the diagonal discriminants share: their data, and counting errors."""

import math
from functools import cached_property

import numpy as np

from ...._arrays import EPS, Floats, Ints, Mask
from ...._models.basis import SMALLEST_LENGTH

# The costs that are held at once: one for each class, test row and column.
BATCH_CELLS = 2**18
# A column whose spread is below this share of its offset may be left out by the plain call, or may not.
_LEAST_SPREAD = 1e-9
# Values lie apart if they differ by this share of their column's spread.
LEAST_GAP = 1e-4
# Storing a column with its class means, and with its offset, adds errors like those of this much variance.
STORED_VARIANCE, _OFFSET_SHARE = 1e-5, 1e-7
# Beyond this relative error, a class's cost says nothing.
_MOST_ERROR = 1 / 4


class ClassRows:
    """The columns, scaled to variance 1 and less their class means. Missing values stay NaN."""

    def __init__(self, X: Floats, codes: Ints) -> None:
        self._X, self.codes, self.classes = X, codes, np.arange(codes.max() + 1)
        is_known = ~np.isnan(X)
        self.has_gaps = not is_known.all()
        members = self.members(codes[None])[0]
        with np.errstate(all="ignore"):
            # Measured from one of its values, a constant column is exactly 0.
            offsets = X[is_known.argmax(axis=0), np.arange(X.shape[1])] if self.has_gaps else X[0]
            Z = np.subtract(X, offsets, order="C")
            counts = members @ is_known if self.has_gaps else members.sum(axis=1, keepdims=True)
            means = members @ (np.where(is_known, Z, 0) if self.has_gaps else Z) / np.maximum(counts, 1)
            Z -= means[codes]
            means -= (counts * means).sum(axis=0) / counts.sum(axis=0)
            known = np.where(is_known, Z, 0) if self.has_gaps else Z
            squares = np.einsum("ij,ij->j", known, known) + (counts * means * means).sum(axis=0)
            self._spreads = np.sqrt(squares / counts.sum(axis=0))
            self.is_usable = self._spreads > _LEAST_SPREAD * np.abs(offsets) + SMALLEST_LENGTH
            """A column that is not usable is set to 0."""
            scales = np.where(self.is_usable, 1 / self._spreads, 0)
            Z *= scales
        self.within: Floats = Z
        self.means: Floats = np.where(self.is_usable, means * scales, 0)
        self.least_scales: Floats = STORED_VARIANCE + np.square(_OFFSET_SHARE * offsets * scales)
        """What rounding errors are in proportion to, even in a class whose variance is 0."""
        # The error of a sum grows about as the root of its length, and BLAS sums in several lanes.
        self.rounding = EPS * (16 + math.sqrt(len(X)) / 8)
        """The relative error of a sum of products over the rows."""

    def members(self, codes: Ints) -> Floats:
        """For codes by set and row: 1 or 0 by set, class and row."""
        return np.asarray(codes[:, None] == self.classes[:, None], dtype=float)

    @cached_property
    def is_coarse(self) -> Mask:
        """By class, then for all rows, and by column: whether its values repeat, and else lie apart.

        A variance of such values is exactly 0 or plainly more, which sums of products cannot tell of others.
        """
        rows = []
        for values in [*(self._X[self.codes == code] for code in self.classes), self._X]:
            gaps = np.diff(np.sort(values, axis=0), axis=0)
            differ = gaps > 0
            is_close = differ & ~(self.is_usable & (gaps > LEAST_GAP * self._spreads))
            rows.append(~is_close.any(axis=0) & (2 * differ.sum(axis=0) <= len(values)))
        return np.array(rows)


def prior_costs(counts: Floats, prior: Floats | None, uses_density: bool) -> Floats:
    """For counts by set and class, -2 log(prior), less a constant. An absent class is never predicted."""
    shares = counts if prior is None else prior[:, None]
    return np.where(counts > 0, -2 * np.log(shares) if uses_density else 0, np.inf)


def count_errors(
    distances: Floats, handicaps: Floats, codes: Ints, is_real: Mask, errors: Floats, slack: Floats
) -> Floats:
    """By set and move, the test rows whose own class is not the cheapest; NaN if rounding might decide.

    The axes are set, class, row and move. A cost is a squared distance plus a handicap, and errs by at most
    errors (distance + 1) + slack. Handicaps and errors have no row axis. Overwrites `distances`.
    """
    costs = distances
    costs += handicaps[:, :, None]
    own_class = np.arange(len(codes))[:, None], codes, np.arange(codes.shape[1])
    own = costs[own_class]
    costs[own_class] = np.inf
    margins = costs.min(axis=1)
    margins -= own
    margins[~is_real] = np.inf
    wrong = (margins < 0).sum(axis=1, dtype=np.int32)

    # First by the worst class's error: a rival near the row's own cost has about as large a distance.
    worst = errors.max(axis=1)
    is_sound = worst < _MOST_ERROR
    bounds = np.minimum(own, 1 / SMALLEST_LENGTH)
    bounds -= handicaps.min(axis=1)[:, None] - 1
    bounds *= (2 / (1 - _MOST_ERROR) * worst)[:, None]
    if slack.any():
        bounds += 2 / (1 - _MOST_ERROR) * slack.max(axis=1)
    is_clear = np.abs(margins, out=margins) > bounds
    if not is_clear.all():
        sets, rows, moves = (~is_clear & is_sound[:, None]).nonzero()
        rivals, near = costs[sets, :, rows, moves], (np.arange(len(sets)), codes[sets, rows])
        rivals[near] = own[sets, rows, moves]
        noise = errors[sets, :, moves] * (rivals - handicaps[sets, :, moves] + 1)
        noise += np.broadcast_to(slack, costs.shape)[sets, :, rows, moves]
        noise[rivals == np.inf] = 0
        lows, highs = rivals - noise, rivals + noise
        own_low, own_high = lows[near], highs[near]
        lows[near] = highs[near] = np.inf
        is_open = ~((own_high < lows.min(axis=1)) | (own_low > highs.min(axis=1)))
        is_sound[sets[is_open], moves[is_open]] = False
    return np.where(is_sound, wrong, np.nan)
