"""Judge a kernel SVM on held-out radar returns."""

from octstats.matlab import (
    compact,
    confusionmat,
    cvpartition,
    fitcsvm,
    load,
    perfcurve,
    predict,
    rng,
    test,
    training,
)

# load ionosphere
d = load("ionosphere")
X, Y = d.X, d.Y
# rng(1); c = cvpartition(Y, 'HoldOut', 0.3);
rng(1)
c = cvpartition(Y, "HoldOut", 0.3)
# m = fitcsvm(X(training(c), :), Y(training(c)), 'KernelFunction', 'rbf', 'KernelScale', 2);
m = fitcsvm(X[training(c)], Y[training(c)], "KernelFunction", "rbf", "KernelScale", 2)
# [label, score] = predict(compact(m), X(test(c), :));
label, score = predict(compact(m), X[test(c)], nargout=2)
# C = confusionmat(Y(test(c)), label)
C = confusionmat(Y[test(c)], label)
# [fpr, tpr, ~, auc] = perfcurve(Y(test(c)), score(:, 2), 'g');
fpr, tpr, _, auc = perfcurve(Y[test(c)], score[:, 1], "g", nargout=4)
print(C, auc)
