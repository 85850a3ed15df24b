"""Each refusal starts with the function's name, and names the cause."""

import inspect
import sys

import numpy as np
import pytest
from scipy.sparse import coo_array

import octstats
from octstats import selection
from tests.recorded import predict_linear, sse

X, y = octstats.load("hald").ingredients, octstats.load("hald").heat
NAMES = {
    **vars(octstats),
    **{name: getattr(selection, name) for name in selection.__all__},
    "np": np,
    "coo_array": coo_array,
    "nan": np.nan,
    "X": X,
    "y": y,
    "g": np.arange(13) % 2,
    "holed": np.where(X == 52, np.nan, X),
    "sse": sse,
    "predict": predict_linear,
    "c": octstats.cvpartition(13, "KFold", 3, rng=0),
}

# The call, and a piece of its message. Where the name is not the call's own, the piece starts with it.
CASES = """
sequentialfs(X, y, sse) | the first argument, fun, must be a function
sequentialfs(type('model', (), {'fit': 0})(), X, y) | criteria.estimator(model)
sequentialfs() | missing 1 required positional argument
sequentialfs(sse, y, X) | the order is sequentialfs(fun, X, y)
sequentialfs(sse, X, y, 'Display', 'iter') | write 'Options', statset('Display', ...)
crossval(sse, X, y, use_parallel=True) | write 'Options', statset('UseParallel', ...)
crossval('mse', y, X, 'Predfun', predict) | the order is crossval('mse', X, y, 'Predfun', f)
classify(X, g, X) | the order is classify(sample, training, group)
glmfit(y[:, None], X) | the order is glmfit(X, y, distribution)
glmval(X, y[:5], 'log') | the order is glmval(b, X, link)
statget('Display', statset()) | not a struct; the order is statget(options, name)
sequentialfs(criteria.knn(), X * 1e200, g) | past the limit of 1e+100
sequentialfs(sse) | at least one data argument
sequentialfs(sse, X, y, 5) | data argument 3 must have rows, but is a single int
sequentialfs(sse, X, y[:5]) | has 13 rows but data argument 2 has 5
sequentialfs(sse, X, y[None]) | row vector, so pass it with .ravel()
sequentialfs(sse, X[:1], y[:1]) | at least 2 rows
sequentialfs(sse, [[1, 2], [3]], [1, 2]) | rows of different lengths
sequentialfs(sse, np.ma.masked_equal(X, 7), y) | masked entries
sequentialfs(sse, X, c.test) | call it: c.test(i)
sequentialfs(sse, X[:9], y[:9]) | CV is 10 folds, but the data has only 9 rows
sequentialfs(sse, X, y, 'CV', 1) | CV must be at least 2
sequentialfs(sse, X, y, 'CV', 2.5) | whole number, not 2.5
sequentialfs(sse, X, y, 'CV', True) | must be a number, not True
sequentialfs(sse, X, y, 'CV', 'loo') | 'resubstitution', 'none', not 'loo'
sequentialfs(sse, X, y, 'CV', cvpartition(12)) | partition of 12 rows
sequentialfs(sse, X, y, 'CV', cvpartition) | must be a cvpartition, a splitter
sequentialfs(sse, X, y, 'CV', g) | cvpartition('CustomPartition', folds)
sequentialfs(sse, X, y, 'CV', iter([])) | the splits are empty
sequentialfs(sse, X, y, 'CV', [([0, 1], [])]) | empty test set
sequentialfs(sse, X, y, 'CV', [([0, 1], [13])]) | indices from 0 to 12
sequentialfs(sse, X, y, 'CV') | needs a value
sequentialfs(sse, X, y, 'CV', 3, 4) | expected the name of an option
sequentialfs(sse, X, y, 'CV', 3, cv=3) | CV is given twice
sequentialfs(sse, X, y, 'Dir', 'forward') | write 'Direction' in full
sequentialfs(sse, X, y, 'keep_in', 1) | write 'KeepIn'
sequentialfs(sse, X, y, zzz=1) | the options are CV, MCReps
sequentialfs(sse, X, y, 'Direction', 'up') | 'forward', 'backward', not 'up'
sequentialfs(sse, X, y, 'MCReps', 0) | MCReps must be at least 1
sequentialfs(sse, X, y, 'KeepIn', 0) | KeepIn counts from 1
sequentialfs(sse, X, y, 'KeepIn', [0, 1, 0, 1]) | .astype(bool)
sequentialfs(sse, X, y, 'KeepIn', [1, 1, 1, 1]) | .astype(bool)
sequentialfs(sse, X, y, 'KeepOut', 5) | from 1 to 4, not 5
sequentialfs(sse, X, y, 'KeepOut', 1.5) | whole numbers
sequentialfs(sse, X, y, 'KeepOut', [True]) | each of the 4 columns
sequentialfs(sse, X, y, 'KeepOut', 'age') | no column of that name
sequentialfs(sse, X, y, 'KeepIn', 2, 'KeepOut', [2, 3]) | column 2 is in both
sequentialfs(sse, X, y, 'NFeatures', 0) | NFeatures must be at least 1
sequentialfs(sse, X, y, 'NFeatures', 4, 'KeepOut', 1) | only 3 columns are outside KeepOut
sequentialfs(sse, X, y, 'NFeatures', 1, 'KeepIn', [1, 2]) | KeepIn has 2 columns
sequentialfs(sse, X, y, 'NullModel', 2) | True or False, not 2
sequentialfs(sse, X, y, 'Options', 3) | must be a struct
sequentialfs(sse, X, y, 'Options', {'TolFun': -1}) | TolFun must be at least 0
sequentialfs(sse, X, y, 'Options', {'MaxIter': nan}) | not NaN
sequentialfs(sse, X, y, nargout=3) | nargout must be at most 2
sequentialfs(sse, X, y, rng='x') | integer seed or a numpy Generator
sequentialfs(sse, X, y, 'CV', 'none') | write fun(X, y)
sequentialfs(lambda X, y: 0, X, y) | write fun(Xtrain, ytrain, Xtest, ytest)
sequentialfs(lambda *parts: parts[3], X, y) | sum the loss over the test rows
sequentialfs(lambda *parts: 1j, X, y) | one real number, not 1j
sequentialfs(lambda *parts: None, X, y) | one real number, not None
sequentialfs(criteria.least_squares, X, y) | write criteria.least_squares()
sequentialfs(criteria.aic(), X, y) | 'CV', 'none'
sequentialfs(criteria.knn(), X, y, y) | two data arguments
sequentialfs(criteria.knn(13), X, g) | more than the 11 training rows
sequentialfs(criteria.least_squares(), holed, y) | X has NaN in row 2, column 4
sequentialfs(criteria.discriminant(), X, holed[:, 1]) | missing label (NaN) in row 5
cvpartition() | the first argument must be the number of rows
cvpartition(1) | at least 2 rows
cvpartition(2.5) | whole number
cvpartition(X) | must be a vector
cvpartition([1j, 2j]) | real numbers, bools or text
cvpartition([1, 'a']) | labels of one kind, not int and str
cvpartition(np.array([[1], [1, 2]], dtype=object)) | nested
cvpartition(5, 'KFold', 6) | from 2 to the number of rows, 5, not 6
cvpartition(5, 'KFold', 'HoldOut') | KFold and HoldOut cannot be combined
cvpartition(5, 'HoldOut', 0) | must be positive
cvpartition(5, 'HoldOut', 1.5) | as a count of rows
cvpartition(5, 'HoldOut', 5) | training set empty
cvpartition(5, 'LeaveOut', 0) | no value but 1 or True, not 0
cvpartition(5, 'Hold', 0.5) | write 'HoldOut' in full
cvpartition(5, 'KFold', 2, 'Stratify', True) | Stratify needs labels
cvpartition(13, 'Resubstitution', 'GroupingVariables', g) | cannot be combined with Resubstitution
cvpartition(12, 'LeaveOut', 'GroupingVariables', g) | has 13 rows, but the partition has 12
cvpartition(13, 'LeaveOut', 'GroupingVariables', 0 * g) | one group only
cvpartition(13, 'CustomPartition', g) | takes no other argument
cvpartition('CustomPartition', np.eye(3)) | .astype(bool)
cvpartition('CustomPartition', np.ones((3, 2), bool)) | row 1 in more than one test set
test(c, 0) | range(1, c.NumTestSets + 1)
test(c, 4) | from 1 to 3, not 4
test(c, True) | whole numbers
test(1, c) | must be a cvpartition
training(c, 'each') | 'all', not 'each'
c.split(X[:5]) | split: the partition is of 13 rows
repartition(cvpartition('CustomPartition', g)) | custom partition
repartition(cvpartition(g, 'KFold', 2), 'legacy') | plain k-fold
repartition(c, 1, rng=1) | not both
summary(c) | stratified or grouped
crossval(object()) | must be a model
crossval(sse) | with data after it
crossval('mae', X, y) | 'mse', 'mcr', not 'mae'
crossval('mse', X, y) | 'Predfun', f
crossval(sse, X, y, 'Predfun', predict) | Predfun goes with
crossval('mse', X, y, 'Predfun', sse) | write Predfun(Xtrain, ytrain, Xtest)
crossval('mse', X, y, 'Predfun', lambda X, y, Z: y) | must return 2 predictions on fold 1
crossval('mse', X, g.astype(str), 'Predfun', predict) | y must hold real numbers
crossval('mcr', X, g.astype(str), 'Predfun', lambda X, y, Z: Z[:, 0]) | both be text or both be numbers
crossval('mcr', X, holed[:, 1], 'Predfun', lambda X, y, Z: Z[:, 0]) | missing label in row 5
crossval(lambda *parts: None, X) | returned None
crossval(sse, X, y, 'KFold', 3, 'Holdout', 0.2) | cannot be combined
crossval(sse, X, y, 'Partition', c, 'Stratify', g) | Stratify cannot be combined with Partition
crossval(sse, X, y, 'Stratify', g[:5]) | each of the 13 rows
crossval(sse, X, y, 'Given', g[:5]) | Given has 5 rows
statset('nlinfit') | no defaults for 'nlinfit'
statset('Disp', 'iter') | write 'Display' in full
statset('Display', 'all') | 'off', 'final', 'iter'
statset('TolX', 0) | TolX must be positive
statset('OutputFcn', 3) | must be a function
statset('UseParallel', 'yes') | 'always'
statget(statset(), 'Tol') | 'TolBnd' or 'TolFun'
statget(statset(), 3) | must be text
rng(-1) | at least 0
rng('random') | 'default', 'shuffle'
rng(1, 'philox') | 'twister'
rng({'a': 1}) | one that rng() returned
rand(2.5) | whole number
rand('state', 1, 2) | takes one value
rand('seed', [1, 2]) | cannot be [1, 2]
randn('seed') | no seed to return
randi(0) | imax >= 1
randi(5, 'int8', 2) | must be the last argument
randi(300, 'uint8') | do not fit
randperm(3, 4) | m = 4 different numbers from n = 3
load(3) | must be text
load('hald', 3) | each name must be text
load('no such thing') | there is no file 'no such thing'
load('hald', 'cold') | no variable 'cold'
zscore(coo_array((10**6, 10**6))) | past the limit of 2^30
spreadScore(np.vstack([np.ones((40_000, 4)), holed])) | NaN in row 40002, column 4
regress(X, y) | the order is regress(y, X)
ridge(X.tolist(), y.tolist(), 1) | the order is ridge(y, X)
regress(y, X, 5) | between 0 and 1
regress(y * nan, X) | no row without NaN
regress(y, X * np.inf) | Inf (infinity) in row 1, column 1
regress(y, X[:, :, None]) | must be a matrix
regress([None, 'a'], X) | real numbers, not 'a'
ridge(y, X, -1) | at least 0, not -1
ridge(y, X, []) | at least one penalty
mldivide(X, y[:5]) | A has 13 rows but b has 5
zscore(X, 0, 0) | dim counts from 1
confusionmat(g, g[:5]) | 13 rows
confusionmat(g, g, 'Order', [1]) | Order lacks the class 0
confusionmat(g, g, 'Order', [1, 0, 1]) | each class once
classify(X, X, g[:5]) | the order is classify(sample, training, group)
classify(X[:, :2], X, g) | sample has 2 columns but training has 4
classify(X, X, g * nan) | no label
classify(holed, X, g) | sample has NaN in row 2, column 4
classify(X[:, [0, 0]], X[:, [0, 0]], g) | the pooled covariance is singular
classify(X, X, y > 110, 'quadratic') | the covariance of class True is singular
classify(g, g, g, 'diaglinear') | singular
classify(X, X, g, 'cubic') | 'linear', 'quadratic'
classify(X, X, g, [], [1, 2, 3]) | 3 values for 2 classes
classify(X, X, g, [], [1, -1]) | at least 0
classify(X, X, g, [], {'group': [0, 1]}) | the fields group and prob
classify(X, X, g, [], {'group': [0, 1], 'prob': [1]}) | prior.prob has 1
classify(X, X, g, [], {'group': [0, 2], 'prob': [1, 1]}) | list the class 1 once
glmfit(X, y, 'binomial') | values from 0 to 1
glmfit(X, X[:, [1, 0]], 'binomial') | successes from 0 to the number of trials
glmfit(X, -y, 'poisson') | row 1 has -78.5
glmfit(X, g, 'gamma') | positive values
glmfit(X, y, 'cauchy') | the distribution must be one of
glmfit(X, y, 'normal', distribution='normal') | given twice
glmfit(X, y, link=[abs]) | Link, Derivative and Inverse
glmfit(X, y, weights=-y) | Weights must be at least 0
glmfit(X, y, weights=0) | every row has a weight of 0
glmfit(X, y, b0=[1]) | 5 coefficients
glmval([1, 2], X, 'log') | b has 2 coefficients, but X has 4 columns
glmval([1, 2], y, 'log', nargout=3) | the stats of glmfit
glmval([1, 2], y, 'log', glmfit(X, y, nargout=3)[2], nargout=3) | model with 5 coefficients
foldIds(13, 3) | x must be the data matrix
inFold(X, 3, 3) | f counts from 0
stratified(X, X, 2) | one-hot
stratified(X, g[:5], 2) | g has 5
heldRidge(1, X, y, -g) | w must be at least 0
crossError(1, X, y, 14) | k = 14 folds is more than the 13 rows
gridErrors([1, 2], X, y, 14) | k = 14 folds
spreadScore(X[:0]) | no rows
keepBest([1, nan], 1) | NaN at position 1
keepBest([1, 2], 3) | at most the number of scores
keptColumns(X, [0, 2]) | one 0 or 1 for each of the 4 columns
criteria.ridge(-1) | ridge: penalty must be finite and at least 0
criteria.knn(0) | knn: k must be at least 1
criteria.deviance('binomial', 'logistic') | deviance: link must be one of
criteria.deviance('binomial')(X, 0 * X[:, :2]) | deviance: the training rows have no trials
criteria.least_squares()(X, y, X) | least_squares: takes (Xtrain, ytrain, Xtest, ytest) or (X, y)
criteria.least_squares()(X, y, X[:, :2], y) | least_squares: Xtrain has shape (13, 4) but Xtest has (13, 2)
criteria.least_squares()(X[:0], y[:0], X, y) | least_squares: there are no training rows
criteria.least_squares()(X, y, X, y * np.inf) | least_squares: ytest has Inf (infinity) in row 1
criteria.bic()(X, y, X, y) | bic: criteria.bic judges a fit on its own rows
"""


@pytest.mark.parametrize(("call", "piece"), [line.split(" | ") for line in CASES.strip().splitlines()])
def test_refusal(call, piece):
    with pytest.raises((ValueError, TypeError)) as caught:
        eval(call, dict(NAMES))
    name, message = call.partition("(")[0], str(caught.value)
    assert piece in message
    assert message.startswith(f"{name}: " if name in NAMES else piece)


FUNCTIONS = [name for name in octstats.__all__ if name[0].islower() and callable(getattr(octstats, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_takes_nargout_and_documents_its_options(name):
    function = getattr(octstats, name)
    assert inspect.signature(function).parameters["nargout"].kind is inspect.Parameter.KEYWORD_ONLY
    module = vars(sys.modules[function.__module__])
    table = module.get("OPTIONS") or module.get("FIELDS")
    if table and "keywords" in inspect.signature(function).parameters:
        assert [option.name for option in table.options.values() if option.name not in function.__doc__] == []
