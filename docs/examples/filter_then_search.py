"""Filter 500 columns, search the best, and judge on other rows."""

import numpy as np

from octstats.matlab import classify, crossval, cvpartition, randn, rng, sequentialfs, ttest2

# rng(2); X = randn(200, 500); y = [ones(100, 1); 2 * ones(100, 1)];
rng(2)
X, y = randn(200, 500), np.repeat([1, 2], 100)
# X(y == 2, 1:3) = X(y == 2, 1:3) + 1.5;
X[y == 2, :3] += 1.5
# c = cvpartition(y, 'holdout', 60);
c = cvpartition(y, "holdout", 60)
# XT = X(c.training, :); yT = y(c.training);
XT, yT = X[c.training()], y[c.training()]
# [~, p] = ttest2(XT(yT == 1, :), XT(yT == 2, :), 'Vartype', 'unequal');
_, p = ttest2(XT[yT == 1], XT[yT == 2], "Vartype", "unequal", nargout=2)
# [~, order] = sort(p); short = order(1:15);
short = np.argsort(p, kind="stable")[:15]


# fun = @(XT, yT, Xt, yt) sum(yt ~= classify(Xt, XT, yT, 'quadratic'));
def fun(XT, yT, Xt, yt):
    return np.sum(yt != classify(Xt, XT, yT, "quadratic"))


# chosen = short(sequentialfs(fun, XT(:, short), yT, 'cv', 5, 'nfeatures', 3))
chosen = short[sequentialfs(fun, XT[:, short], yT, "cv", 5, "nfeatures", 3)]
# err = crossval(fun, X(:, chosen), y, 'partition', c) / c.TestSize
err = crossval(fun, X[:, chosen], y, "partition", c) / c.TestSize
print(chosen + 1, err)
