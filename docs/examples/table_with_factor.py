"""Tell American cars from the rest, in a table with a factor and gaps."""

from octstats.matlab import confusionmat, crossval, fitcnb, kfoldLoss, kfoldPredict, readtable, rng

# T = readtable('carbig.csv');
T = readtable("carbig.csv")
# T.Cylinders = categorical(T.Cylinders);
T["Cylinders"] = T.Cylinders.astype("category")
# T.American = strcmp(T.Origin, 'USA');
T["American"] = T.Origin == "USA"
# m = fitcnb(T, 'American ~ MPG + Weight + Cylinders');
m = fitcnb(T, "American ~ MPG + Weight + Cylinders")
# m.Prior = [0.5 0.5];
m.Prior = [0.5, 0.5]
# rng(1); cv = crossval(m, 'KFold', 5);
rng(1)
cv = crossval(m, "KFold", 5)
# C = confusionmat(T.American, kfoldPredict(cv))
C = confusionmat(T.American, kfoldPredict(cv))
# err = kfoldLoss(cv)
err = kfoldLoss(cv)
print(C, err)
