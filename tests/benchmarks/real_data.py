"""Public data sets as plain matrices, for the benchmarks."""

from pathlib import Path

import numpy as np

from octstats import load

ARRHYTHMIA = Path(__file__).parents[3] / "shared" / "data" / "arrhythmia.csv.gz"


def real_data():
    """Each set's name, X, a number to predict, and two classes. Arrhythmia is left out if it is absent."""
    if ARRHYTHMIA.exists():
        table = np.loadtxt(ARRHYTHMIA, delimiter=",")
        table = np.where(np.isnan(table), np.nanmedian(table, axis=0), table)
        yield "arrhythmia", table[:, :-1], table[:, -1], (table[:, -1] > 1).astype(int)
    radar = load("ionosphere")
    yield "ionosphere", radar.X, 1.0 * (radar.Y == "g"), (radar.Y == "g").astype(int)
    cars = load("carbig")
    numbers = ("Acceleration", "Cylinders", "Displacement", "Horsepower", "Model_Year", "Weight")
    one_hot = [cars[name][:, None] == np.unique(cars[name]) for name in ("Origin", "cyl4", "when")]
    table = np.column_stack([*(cars[name] for name in numbers), *one_hot, cars.MPG])
    table = table[~np.isnan(table).any(axis=1)]
    yield "carbig", table[:, :-1], table[:, -1], (table[:, -1] > np.median(table[:, -1])).astype(int)
