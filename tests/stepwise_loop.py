"""The stepwise search as a loop of statsmodels fits: the tests' reference and the benchmark's peer."""

from itertools import combinations

import numpy as np
from scipy import stats


def stepwise_loop(blocks, fit, start=(), enter=0.05, remove=0.10, upper=2, doubt=None):
    """Each step. `blocks` has each variable's columns, and `fit(matrix)` gives statsmodels' results."""
    ones = np.ones((len(blocks[0]), 1))
    terms = [term for size in range(1, upper + 1) for term in combinations(range(len(blocks)), size)]
    columns = {term: _product([blocks[variable] for variable in term]) for term in terms}
    present, doubt = set(start), doubt or f_test

    def fitted(chosen):
        return fit(np.hstack([ones, *(columns[term] for term in sorted(chosen))]))

    while True:
        now = fitted(present)
        entering = [t for t in terms if t not in present and (len(t) == 1 or present >= {t[:1], t[1:]})]
        doubts = {term: doubt(now, fitted(present | {term})) for term in entering}
        if not doubts or doubts[term := min(doubts, key=doubts.get)] >= enter:
            leaving = [t for t in terms if t in present and not any(set(t) < set(other) for other in present)]
            doubts = {term: doubt(fitted(present - {term}), now) for term in leaving}
            if not doubts or doubts[term := max(doubts, key=doubts.get)] <= remove:
                return
        present ^= {term}
        yield term, doubts[term]


def f_test(smaller, larger):
    return larger.compare_f_test(smaller)[1]


def chi_squared_test(smaller, larger):
    return stats.chi2.sf(smaller.deviance - larger.deviance, smaller.df_resid - larger.df_resid)


def _product(blocks):
    return blocks[0] if len(blocks) == 1 else np.hstack([blocks[0] * x[:, None] for x in blocks[1].T])
