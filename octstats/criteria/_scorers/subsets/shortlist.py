"""The subsets that may be the best of their size, given losses that are each known to within a slack."""

import numpy as np

from ...._arrays import Array, Floats, Ints, Mask

# Wide enough to keep every subset that a search would count as tied with the best.
_TIED = 1e-9


class Shortlist:
    """Subsets compete only with those of as many units and columns, since AIC and its kin count columns.

    A subset is held as packed bits, and its two counts as one key, which adds up over its units.
    """

    def __init__(self, widths: Ints, most: int) -> None:
        self.widths, self.most = widths, most
        self.key_of_size = int(widths.sum()) + 1
        self.keys: Ints = self.key_of_size + widths
        self._bounds = np.full((most + 1) * self.key_of_size, np.inf)
        self._entries: list[tuple[Floats, Ints, Array]] = []

    def packed(self, units: Ints) -> Array:
        """A row of bits for each of these units."""
        return np.packbits(units[:, None] == np.arange(len(self.widths)), axis=1)

    def bounds(self, keys: Ints) -> Floats:
        """The best loss of each kind is at most this; -Inf for a size that is not wanted."""
        return np.where(keys < len(self._bounds), self._bounds.take(keys, mode="clip"), -np.inf)

    def highest_bound(self, included: Mask, is_open: Mask) -> float:
        """Over all kinds of subset that add open units to the included ones."""
        keys = self.keys[included].sum(keepdims=True)
        for key in self.keys[is_open].tolist():
            keys = np.union1d(keys, keys + key)
        return float(self.bounds(keys[1:]).max())

    def tighten(self, losses: Floats, slack: float, keys: Ints) -> None:
        wanted = keys < len(self._bounds)
        np.minimum.at(self._bounds, keys[wanted], (losses[wanted] + slack) * (1 + _TIED))

    def offer(self, losses: Floats, slack: float, keys: Ints, members: Array) -> None:
        if len(places := (losses - slack <= self.bounds(keys)).nonzero()[0]):
            self.tighten(losses[places], slack, keys[places])
            places = places[losses[places] - slack <= self.bounds(keys[places])]
            self._entries.append((losses[places] - slack, keys[places], members[places]))

    def add_first_of_each_size(self, included: Mask, units: Ints) -> None:
        """For exact fits, which all tie: the earliest units, and the narrowest, which AIC would prefer."""
        for order in (units, units[np.argsort(self.widths[units], kind="stable")]):
            members = np.bitwise_or.accumulate(self.packed(order)) | np.packbits(included)
            self.offer(
                np.zeros(len(order)), 0, self.keys[included].sum() + self.keys[order].cumsum(), members
            )

    def survivors(self) -> Mask:
        """A row for each subset."""
        kept = [members[least <= self.bounds(keys)] for least, keys, members in self._entries]
        rows = np.unique(np.concatenate([self.packed(np.arange(0)), *kept]), axis=0)
        return np.unpackbits(rows, axis=1, count=len(self.widths)).astype(bool)
