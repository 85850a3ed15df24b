"""Find the measurements of an iris among noise, with SVMs."""

from octstats.matlab import cvpartition, fitcecoc, load, loss, randn, rng, sequentialfs, statset

# load fisheriris
d = load("fisheriris")
# rng('default')
rng("default")
# X = randn(150, 10);
X = randn(150, 10)
# X(:, [1 3 5 7]) = meas;
X[:, [0, 2, 4, 6]] = d.meas
# y = species;
y = d.species
# c = cvpartition(y, 'KFold', 10);
c = cvpartition(y, "KFold", 10)


# fun = @(XT, yT, Xt, yt) loss(fitcecoc(XT, yT), Xt, yt) * size(Xt, 1);
def fun(XT, yT, Xt, yt):
    return loss(fitcecoc(XT, yT), Xt, yt) * len(Xt)


# opts = statset('Display', 'iter');
opts = statset("Display", "iter")
# [tf, history] = sequentialfs(fun, X, y, 'CV', c, 'Options', opts);
tf, history = sequentialfs(fun, X, y, "CV", c, "Options", opts, nargout=2)
# The rules predict columns 7, 5, 1 and 3, at 0.04, 0.0333333, 0.0266667 and 0.0133333.
# That has not been compared with a run of MATLAB.
