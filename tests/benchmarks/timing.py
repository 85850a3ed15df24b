"""Timing, memory, and the rows of the table."""

import os
import time
import tracemalloc

import numpy as np

# On a busy machine, BENCHMARK_CLOCK=process_time counts only this process's own work.
CLOCK = getattr(time, os.environ.get("BENCHMARK_CLOCK", "perf_counter"))


def seconds(work, budget=0.5):
    """The best of as many runs as fit the budget. A run of over two seconds is not repeated."""
    times = []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 2):
        start = CLOCK()
        work()
        times.append(CLOCK() - start)
    return min(times)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def duration(value):
    return next(
        f"{value / unit:.3g} {name}"
        for name, unit in (("s", 1), ("ms", 1e-3), ("µs", 1e-6))
        if value >= 0.9995 * unit or name == "µs"
    )


def factor(value):
    return (
        f"{value:,.0f}x"
        if value >= 20
        else f"{value:.2g}x"
        if value < 1
        else f"{value:.1f}x"
        if value >= 2
        else f"{value:.2f}x"
    )


HEADER = "| Work | octstats | Peer | Ratio | Target |\n|---|---|---|---|---|"


def speedup(work, ours, peer_name, peer, target=None):
    verdict = "" if target is None else f"{target:,}x" + ("" if peer / ours >= target else ", **missed**")
    ratio = f"{factor(peer / ours)} as fast"
    return f"| {work} | {duration(ours)} | {peer_name}, {duration(peer)} | {ratio} | {verdict} |"


def ceiling(work, ours, reference, ratio, most):
    return (
        f"| {work} | {ours} | {reference} | {factor(ratio)} of it | at most "
        f"{most}x{'' if ratio <= most else ', **missed**'} |"
    )


def memory(work, call, X, most):
    peak = peak_bytes(call)
    return ceiling(work, f"{peak / 1e6:.3g} MB", f"X, {X.nbytes / 1e6:.0f} MB", peak / X.nbytes, most)


def regression_data(n, p, correlation=0.0, seed=0):
    random = np.random.default_rng(seed)
    X = random.standard_normal((n, p))
    for j in range(1, p if correlation else 0):
        X[:, j] = correlation * X[:, j - 1] + (1 - correlation**2) ** 0.5 * X[:, j]
    used = min(p, 10)
    return X, X[:, :used] @ random.uniform(0.3, 1, used) + random.standard_normal(n)


def classes_of(y, count):
    return np.searchsorted(np.quantile(y, np.arange(1, count) / count), y)
