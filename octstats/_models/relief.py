"""ReliefF and RReliefF: a column is good if it differs between near rows just when their responses do.

References
----------
Robnik-Sikonja and Kononenko (2003), Theoretical and empirical analysis of ReliefF and RReliefF.
"""

from collections.abc import Iterator

import numpy as np

from .._arrays import Floats, Ints
from .._core.partition import slices
from .neighbours import smallest

# Distances, and differences from the neighbours, are made in blocks of about this many.
_BLOCK = 2**18


class Relief:
    """Rows of X, none of whose columns is constant, and how their k nearest neighbours count."""

    def __init__(self, X: Floats, k: int, sigma: float, categorical: bool) -> None:
        self.X, self.k, self.sigma, self.categorical = np.ascontiguousarray(X), k, sigma, categorical
        self.scales = 1 / np.ptp(X, axis=0)

    def classification(self, classes: Ints, prior: Floats, visited: Ints) -> Floats:
        """The mean difference from the misses, by their classes' priors, less that from the hits."""
        total = np.zeros(self.X.shape[1])
        own = classes[visited]
        others = np.array([np.delete(prior, level).sum() for level in range(len(prior))])[own]
        for level, share in enumerate(prior):
            members, hit = np.flatnonzero(classes == level), own == level
            misses = share / np.where(others > 0, others, 1)[~hit]
            total += self._differences(visited[~hit], members, False, misses)
            total -= self._differences(visited[hit], members, True, np.ones(hit.sum()))
        return total / len(visited)

    def regression(self, y: Floats, visited: Ints) -> Floats:
        """With means over near pairs of the differences a in a column, d in y, and their product ad, this
        is ad / d - (a - ad) / (1 - d): the chance that the column differs if y does, less if it does not."""
        in_y, (in_column, in_both) = 0.0, np.zeros((2, self.X.shape[1]))
        for rows, near, shares, differences in self._neighbours(visited, np.arange(len(y)), True):
            apart = np.abs(y[near] - y[visited[rows], None]) / np.ptp(y) * shares
            in_y += apart.sum()
            in_column += shares @ differences.sum(axis=0)
            in_both += np.tensordot(apart, differences)
        with np.errstate(invalid="ignore", divide="ignore"):
            chances = np.array([in_both / in_y, (in_column - in_both) / (len(visited) - in_y)])
        # Where no near pair differs in y, or all differ fully, one of the chances has no cases.
        return np.asarray(np.subtract(*np.where(np.isfinite(chances), chances, 0)))

    def _differences(self, visited: Ints, members: Ints, among: bool, weights: Floats) -> Floats:
        total = np.zeros(self.X.shape[1])
        for rows, _, shares, differences in self._neighbours(visited, members, among):
            total += np.tensordot(np.outer(weights[rows], shares), differences)
        return total

    def _neighbours(
        self, visited: Ints, members: Ints, among: bool
    ) -> Iterator[tuple[slice, Ints, Floats, Floats]]:
        """For blocks of `visited`: their nearest members, each rank's share, and the columns' differences.

        If the visited rows are `among` the members, none is its own neighbour.
        """
        from scipy.spatial.distance import cdist

        k, pool = min(self.k, len(members) - among), self.X[members]
        if k < 1:
            return
        # Relative to the first neighbour, so that a small sigma cannot make them all 0.
        shares = np.exp((1 - np.arange(1, k + 1) ** 2) / self.sigma / self.sigma)
        shares /= shares.sum()
        for rows in slices(len(visited), _BLOCK // max(len(members), k * pool.shape[1])):
            block = self.X[visited[rows]]
            if self.categorical:
                distances = cdist(block, pool, "hamming")
            else:
                distances = cdist(block, pool, "cityblock", w=self.scales)
            if among:
                distances[np.arange(len(block)), np.searchsorted(members, visited[rows])] = np.inf
            near = smallest(distances, k)[0]
            gaps = pool[near] - block[:, None]
            yield (
                rows,
                members[near],
                shares,
                1.0 * (gaps != 0) if self.categorical else np.abs(gaps) * self.scales,
            )
