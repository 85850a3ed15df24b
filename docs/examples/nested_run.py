"""Choose the number of neighbours within each outer fold."""

import numpy as np

from octstats.matlab import crossval, cvpartition, fitcknn, kfoldLoss, load, predict, rng, training

# load ionosphere
d = load("ionosphere")
X, Y = d.X, d.Y
# rng(1); outer = cvpartition(Y, 'KFold', 5); ks = [1 3 5 7]; wrong = 0;
rng(1)
outer, ks, wrong = cvpartition(Y, "KFold", 5), [1, 3, 5, 7], 0
# for i = 1:outer.NumTestSets
for i in range(1, outer.NumTestSets + 1):
    # tr = training(outer, i); inner = cvpartition(Y(tr), 'KFold', 5);
    tr = training(outer, i)
    inner = cvpartition(Y[tr], "KFold", 5)
    # m = fitcknn(X(tr, :), Y(tr), 'Distance', 'cityblock');
    m = fitcknn(X[tr], Y[tr], "Distance", "cityblock")
    # for j = 1:4, m.NumNeighbors = ks(j); L(j) = kfoldLoss(crossval(m, 'CVPartition', inner)); end
    L = np.zeros(4)
    for j in range(4):
        m.NumNeighbors = ks[j]
        L[j] = kfoldLoss(crossval(m, "CVPartition", inner))
    # [~, best] = min(L); m.NumNeighbors = ks(best);
    m.NumNeighbors = ks[L.argmin()]
    # wrong = wrong + sum(~strcmp(predict(m, X(~tr, :)), Y(~tr)));
    wrong += np.sum(predict(m, X[~tr]) != Y[~tr])
# err = wrong / numel(Y)
err = wrong / len(Y)
print(err)
