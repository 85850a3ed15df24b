"""Add columns to a logistic model while a chi-square test says that they help."""

import numpy as np
from scipy.stats import chi2

from octstats import glmfit, rand, randn, rng, sequentialfs, statset

# rng (1);
rng(1)
# X = randn (400, 8);
X = randn(400, 8)
# p = 1 ./ (1 + exp (-X * [1.5 0 0 -1 0 0.8 0 0]'));
p = 1 / (1 + np.exp(-X @ [1.5, 0, 0, -1, 0, 0.8, 0, 0]))
# y = rand (400, 1) < p;
y = rand(400, 1) < p


# fun = @(X, y) nthargout (2, @glmfit, X, y, 'binomial');
def fun(X, y):
    return glmfit(X, y, "binomial", nargout=2)[1]


# opts = statset ('Display', 'iter', 'TolFun', chi2inv (0.99, 1), 'TolTypeFun', 'abs');
opts = statset("Display", "iter", "TolFun", chi2.ppf(0.99, 1), "TolTypeFun", "abs")
# tf = sequentialfs (fun, X, y, 'CV', 'none', 'NullModel', true, 'Options', opts);
tf = sequentialfs(fun, X, y, "CV", "none", "NullModel", True, "Options", opts)
# [b, dev, stats] = glmfit (X(:, tf), y, 'binomial');
b, dev, stats = glmfit(X[:, tf], y, "binomial", nargout=3)
# disp ([b, stats.se])
print(np.column_stack([b, stats.se]))
