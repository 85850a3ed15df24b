"""Choose a regression tree's leaf size, and read the tree."""

import numpy as np

from octstats.matlab import fitrtree, kfoldLoss, load, predict, rng, view

# load carsmall; X = [Weight Cylinders];
d = load("carsmall")
X = np.column_stack([d.Weight, d.Cylinders])
# leaves = [2 5 10 20 40];
leaves, mse = [2, 5, 10, 20, 40], np.zeros(5)
# for i = 1:numel(leaves)
for i in range(len(leaves)):
    # rng('default'); t = fitrtree(X, MPG, 'MinLeafSize', leaves(i), 'CrossVal', 'on');
    rng("default")
    t = fitrtree(X, d.MPG, "MinLeafSize", leaves[i], "CrossVal", "on")
    # mse(i) = kfoldLoss(t);
    mse[i] = kfoldLoss(t)
# [~, best] = min(mse);
best = mse.argmin()
# tree = fitrtree(X, MPG, 'MinLeafSize', leaves(best), 'PredictorNames', {'Weight', 'Cylinders'});
tree = fitrtree(X, d.MPG, "MinLeafSize", leaves[best], "PredictorNames", ["Weight", "Cylinders"])
# view(tree)
view(tree)
# predict(tree, [3000 6])
print(predict(tree, [3000, 6]))
