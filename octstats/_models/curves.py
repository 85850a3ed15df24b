"""Curves that step at each distinct value: survival, and a classifier's counts against its threshold."""

import numpy as np

from .._arrays import Floats


def running_totals(values: Floats, *weights: Floats) -> tuple[Floats, ...]:
    """The distinct values, ascending, and for each vector of weights its total up to and including them."""
    order = values.argsort()
    ordered = values[order]
    ends = np.append(ordered[1:] != ordered[:-1], True)
    return ordered[ends], *(np.cumsum(part[order])[ends] for part in weights)


def events(values: Floats, counts: Floats | None, censored: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Each value at which something happened, to how many, and how many were still at risk."""
    if counts is None and censored is None:
        ordered = np.sort(values)
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        return ordered[starts], 1.0 * np.diff(starts, append=len(values)), 1.0 * (len(values) - starts)
    counts = np.ones(len(values)) if counts is None else counts
    times, left, ended = running_totals(
        values, counts, counts if censored is None else counts * (1 - censored)
    )
    happened, at_risk = np.diff(ended, prepend=0), left[-1] - np.append(0, left[:-1])
    return times[happened > 0], np.minimum(happened, at_risk)[happened > 0], at_risk[happened > 0]


def survival(happened: Floats, at_risk: Floats) -> Floats:
    """Kaplan and Meier's product of (1 - d / n) over the events so far."""
    return np.cumprod(1 - happened / at_risk)


def survival_error(happened: Floats, at_risk: Floats) -> Floats:
    """Greenwood's: the variance is S^2 times the sum of d / n (n - d). NaN once nobody is left."""
    survivors = np.where(at_risk > happened, at_risk - happened, np.nan)
    return np.asarray(survival(happened, at_risk) * np.sqrt(np.cumsum(happened / (at_risk * survivors))))
