"""Thin out 500 columns with a filter, search the rest, and judge the result on rows that neither saw."""

import numpy as np

from octstats import classify, cvpartition, randn, rng, sequentialfs, test, training

# rng (2);
rng(2)
# y = [ones(100, 1); 2 * ones(100, 1)];
y = np.concatenate([np.ones(100), 2 * np.ones(100)])
# X = randn (200, 500);
X = randn(200, 500)
# X(y == 2, 1:3) += 1.5;
X[y == 2, 0:3] += 1.5
# outer = cvpartition (y, 'HoldOut', 0.3);
outer = cvpartition(y, "HoldOut", 0.3)
# XT = X(training (outer), :); yT = y(training (outer));
XT, yT = X[training(outer), :], y[training(outer)]
# gap = abs (mean (XT(yT == 1, :)) - mean (XT(yT == 2, :))) ./ std (XT);
gap = abs(XT[yT == 1].mean(axis=0) - XT[yT == 2].mean(axis=0)) / XT.std(axis=0, ddof=1)
# [~, order] = sort (gap, 'descend');
order = np.argsort(-gap, kind="stable")
# short = order(1:15);
short = order[:15]


# fun = @(XT, yT, Xt, yt) sum (yt != classify (Xt, XT, yT));
def fun(XT, yT, Xt, yt):
    return np.sum(yt != classify(Xt, XT, yT))


# tf = sequentialfs (fun, XT(:, short), yT, 'CV', cvpartition (yT, 'KFold', 5), 'NFeatures', 3);
tf = sequentialfs(fun, XT[:, short], yT, "CV", cvpartition(yT, "KFold", 5), "NFeatures", 3)
# chosen = short(tf);
chosen = short[tf]
# err = fun (XT(:, chosen), yT, X(test (outer), chosen), y(test (outer))) / outer.TestSize;
err = fun(XT[:, chosen], yT, X[test(outer)][:, chosen], y[test(outer)]) / outer.TestSize
# printf ('columns %s, held-out error %.3f\n', mat2str (chosen), err);
print(f"columns {chosen + 1}, held-out error {err:.3f}")
