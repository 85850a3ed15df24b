"""The error rate of a discriminant, and the confusion matrix summed over the same folds."""

import numpy as np

from octstats import classify, confusionmat, crossval, cvpartition, load, rng

# load fisheriris
d = load("fisheriris")
meas, species = d.meas, d.species
# rng (0);
rng(0)
# c = cvpartition (species, 'KFold', 10);
c = cvpartition(species, "KFold", 10)


# predict = @(XT, yT, Xt) classify (Xt, XT, yT);
def predict(XT, yT, Xt):
    return classify(Xt, XT, yT)


# mcr = crossval ('mcr', meas, species, 'Predfun', predict, 'Partition', c)
mcr = crossval("mcr", meas, species, "Predfun", predict, "Partition", c)
print(mcr)
# order = unique (species);
order = np.unique(species)


# count = @(XT, yT, Xt, yt) confusionmat (yt, predict (XT, yT, Xt), 'Order', order);
def count(XT, yT, Xt, yt):
    return confusionmat(yt, predict(XT, yT, Xt), "Order", order)


# by_fold = crossval (count, meas, species, 'Partition', c);
by_fold = crossval(count, meas, species, "Partition", c)
# C = reshape (sum (by_fold), 3, 3)
C = by_fold.sum(axis=0).reshape(3, 3, order="F")
print(C)
