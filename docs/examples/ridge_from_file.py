"""Choose a ridge penalty for data that Octave saved with a plain `save spectra.mat X y`."""

from pathlib import Path

import numpy as np

from octstats import crossval, cvpartition, load, ridge, rng

# load spectra
d = load(Path(__file__).parent / "spectra")
X, y = d.X, d.y
# rng (5);
rng(5)
# c = cvpartition (rows (X), 'KFold', 5);
c = cvpartition(len(X), "KFold", 5)
# ks = logspace (-2, 3, 11);
ks = np.logspace(-2, 3, 11)
# mse = zeros (size (ks));
mse = np.zeros(len(ks))
# for i = 1:numel (ks)
for i in range(len(ks)):
    # predict = @(XT, yT, Xt) [ones(rows (Xt), 1), Xt] * ridge (yT, XT, ks(i), 0);
    def predict(XT, yT, Xt, k=ks[i]):
        return np.column_stack([np.ones(len(Xt)), Xt]) @ ridge(yT, XT, k, 0)

    # mse(i) = crossval ('mse', X, y, 'Predfun', predict, 'Partition', c);
    mse[i] = crossval("mse", X, y, "Predfun", predict, "Partition", c)
# [~, best] = min (mse);
best = np.argmin(mse)
# b = ridge (y, X, ks(best), 0)
b = ridge(y, X, ks[best], 0)
print(ks[best], b)
