"""Find the measurements of an iris among columns of noise. Each comment is the Octave that follows it."""

import numpy as np

from octstats import classify, cvpartition, load, randn, rng, sequentialfs, statset

# load fisheriris
d = load("fisheriris")
meas, species = d.meas, d.species
# rng (3);
rng(3)
# X = randn (150, 10);
X = randn(150, 10)
# X(:, [1 3 5 7]) = meas;
X[:, [0, 2, 4, 6]] = meas
# c = cvpartition (species, 'KFold', 10);
c = cvpartition(species, "KFold", 10)


# fun = @(XT, yT, Xt, yt) sum (! strcmp (yt, classify (Xt, XT, yT, 'quadratic')));
def fun(XT, yT, Xt, yt):
    return np.sum(yt != classify(Xt, XT, yT, "quadratic"))


# opts = statset ('Display', 'iter');
opts = statset("Display", "iter")
# [tf, history] = sequentialfs (fun, X, species, 'CV', c, 'Options', opts);
tf, history = sequentialfs(fun, X, species, "CV", c, "Options", opts, nargout=2)
# disp (find (tf))
print(np.flatnonzero(tf) + 1)
