"""Templates, models and scikit-learn estimators as criteria, and the labels of all that count errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats as o
from octstats import criteria, cvpartition, predict, sequentialfs
from tests.criteria.contract import assert_same_search, plain_calls_on_ordinary_data
from tests.refusals import assert_refused

COST = [[0, 1, 2], [3, 0, 5], [1, 1, 0]]
MODELS = [
    (o.templateDiscriminant, o.fitcdiscr, {}),
    (o.templateDiscriminant, o.fitcdiscr, {"DiscrimType": "quadratic", "Prior": [1, 5, 2]}),
    (o.templateDiscriminant, o.fitcdiscr, {"Gamma": 0.5}),
    (o.templateDiscriminant, o.fitcdiscr, {"Cost": COST}),
    (o.templateDiscriminant, o.fitcdiscr, {"Prior": [0, 1, 1]}),
    (o.templateKNN, o.fitcknn, {"NumNeighbors": 4, "Standardize": True}),
    (o.templateKNN, o.fitcknn, {"NumNeighbors": 4, "ClassNames": ["virginica", "setosa", "versicolor"]}),
    (o.templateKNN, o.fitcknn, {"NumNeighbors": 4, "Prior": [1, 5, 2]}),
    (o.templateKNN, o.fitcknn, {"NumNeighbors": 4, "Distance": "chebychev"}),
    (o.templateKNN, o.fitcknn, {"NumNeighbors": 4, "BreakTies": "nearest"}),
    (o.templateNaiveBayes, o.fitcnb, {}),
    (o.templateNaiveBayes, o.fitcnb, {"DistributionNames": "kernel"}),
]
COUNTING = [criteria.discriminant(), criteria.knn(3), criteria.estimator(o.templateNaiveBayes())]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def ported(fit, **options):
    return lambda XT, yT, Xt, yt: np.count_nonzero(predict(fit(XT, yT, **options), Xt) != yt)


def scores(fun, X, y, **options):
    return sequentialfs(fun, X, y, cv=4, rng=0, **options, nargout=2)[1].Scores


@pytest.mark.parametrize(("template", "fit", "options"), MODELS, ids=lambda x: getattr(x, "__name__", str(x)))
def test_a_search_is_that_of_the_ported_function(template, fit, options, iris):
    X, y = iris[0][15:135], iris[1][15:135]
    for search in (
        {"nfeatures": 3},
        {"direction": "backward", "null_model": True, "options": {"TolFun": 1e9}},
    ):
        expected = scores(ported(fit, **options), X, y, **search)
        for model in (template(**options), fit(X, y, **options)):
            assert_allclose(scores(criteria.estimator(model), X, y, **search), expected)


@pytest.mark.parametrize("template", [o.templateDiscriminant, o.templateKNN, o.templateNaiveBayes])
def test_a_template_has_a_fast_scorer(template):
    assert plain_calls_on_ordinary_data(criteria.estimator(template()), "classes", "forward") == 0


@pytest.mark.parametrize(("template", "fit", "options"), [MODELS[0], MODELS[1], MODELS[-2]])
def test_a_search_passes_over_columns_that_cannot_be_fitted(template, fit, options, iris):
    X, y = np.c_[iris[1] == "setosa", iris[0], np.ones(150)], iris[1]
    criterion = criteria.estimator(template(**options))
    assert criterion(X, y) == np.inf
    with pytest.warns(o.OctstatsWarning, match="columns 1 6 have a criterion of Inf"):
        assert_same_search(criterion, X, y, nfeatures=4)
    with pytest.warns(o.OctstatsWarning, match="passed over"):
        assert_array_equal(sequentialfs(criterion, X, y, nfeatures=4), [0, 1, 1, 1, 1, 0])


def test_a_models_priors_stay_with_its_classes(iris, pd):
    X, y = iris[0][:, :2], iris[1]
    model = o.fitcdiscr(
        X, pd.Categorical(y, ["virginica", "setosa", "versicolor"]), Prior=[8, 1, 1], Cost=COST
    )
    assert criteria.estimator(model)(X, y) == np.count_nonzero(model.resubPredict() != y)


def test_a_loss_of_ones_own_gets_the_labels(iris):
    criterion = criteria.estimator(o.templateDiscriminant(), lambda y, found: np.sum(found == "virginica"))
    assert criterion(*iris) == 51


@pytest.mark.parametrize("fit", [o.fitcnb, o.fitctree, o.fitcsvm])
def test_factors_are_fitted_as_the_fit_function_fits_them(fit, pd):
    d = o.load("carsmall")
    X, y = pd.DataFrame({"Mfg": d.Mfg, "Origin": d.Origin, "Weight": d.Weight / 1000}), d.Model_Year > 76
    c = cvpartition(y, "KFold", 4)
    _, history = sequentialfs(criteria.estimator(fit(X, y)), X, y, cv=c, nfeatures=3, nargout=2)
    for columns, found in zip(history.In, history.Crit):
        assert found == pytest.approx(fit(X.loc[:, columns], y, CVPartition=c).kfoldLoss())


def test_nan_reaches_a_model_that_takes_it(iris):
    X, y = iris[0].copy(), iris[1]
    X[::7, 3] = np.nan
    expected = scores(ported(o.fitcnb), X, y, nfeatures=3)
    assert_allclose(scores(criteria.estimator(o.templateNaiveBayes()), X, y, nfeatures=3), expected)
    for template in (o.templateKNN(), o.templateDiscriminant()):
        assert_refused(
            lambda t=template: criteria.estimator(t)(X, y), ValueError, "estimator", "NaN in row 1"
        )


def test_scikit_learns_tags_say_who_takes_nan(iris):
    pytest.importorskip("sklearn")
    from sklearn import compose, ensemble, impute, pipeline, preprocessing, svm, tree

    X, y = iris[0].copy(), iris[1]
    X[::7, 3] = np.nan
    for model in (
        tree.DecisionTreeClassifier(max_depth=2, random_state=0),
        ensemble.RandomForestClassifier(3, random_state=0),
        ensemble.HistGradientBoostingClassifier(max_iter=2),
        pipeline.make_pipeline(preprocessing.StandardScaler(), tree.DecisionTreeClassifier(random_state=0)),
        pipeline.make_pipeline(
            compose.make_column_transformer((impute.KNNImputer(), [0, 1, 2, 3])), svm.SVC()
        ),
    ):
        assert criteria.estimator(model)(X, y) == np.count_nonzero(model.fit(X, y).predict(X) != y)
    refusing = criteria.estimator(pipeline.make_pipeline(preprocessing.Normalizer(), svm.SVC()))
    assert_refused(lambda: refusing(X, y), ValueError, "estimator", "NaN in row 1")


@pytest.mark.parametrize("criterion", COUNTING, ids=["discriminant", "knn", "estimator"])
def test_a_continuous_response_is_refused(criterion, hald, random):
    X = random.normal(size=(100, 3))
    for data in (hald, (X, X[:, 1]), (X, (1000 * X[:, 1]).round()), (X[:8], X[:8, 1])):
        assert_refused(
            lambda data=data: sequentialfs(criterion, *data, cv=2), ValueError, "sequentialfs", "continuous"
        )
    assert criterion(X, np.where(X[:, 0] > 0, 0.5, 1.5)) == criterion(X, X[:, 0] <= 0)


@pytest.mark.parametrize("criterion", COUNTING, ids=["discriminant", "knn", "estimator"])
def test_a_criterion_is_a_learner_and_a_weighted_loss(criterion, iris):
    X, w = iris[0][:, :2], np.arange(150) % 3 + 1.0
    criterion, (y,) = criterion.read_responses({"y": iris[1]})
    fitted = criterion.learner.fit(X, y, w)
    assert (fitted.predict(X) != criterion.learner.fit(X, y, 4 - w).predict(X)).any()
    assert criterion.loss_of_fit(fitted, X, y, w) == w[fitted.predict(X) != y].sum()


def test_pandas_labels(iris, pd):
    X, y = pd.DataFrame(iris[0][:, :2], columns=["a", "b"]), pd.Series(iris[1])
    expected = criteria.discriminant(prior=[1, 2, 7])(X, y)
    assert expected != criteria.discriminant(prior=[7, 1, 2])(X, y)
    prior = pd.Series([7, 1, 2], ["virginica", "setosa", "versicolor"])
    assert criteria.discriminant(prior=prior)(X, y) == expected
    assert criteria.estimator(o.templateDiscriminant(Prior=prior))(X, y) == expected
    assert criteria.discriminant(prior=[7, 1, 2])(X, y.astype(pd.CategoricalDtype(prior.index))) == expected
    for criterion in COUNTING:
        assert criterion(X, y, X[["b", "a"]], y) == criterion(X, y)
        with pytest.raises(ValueError, match="different orders"):
            criterion(X, y.iloc[::-1])


@pytest.mark.parametrize(
    ("model", "kind", "piece"),
    [
        (lambda X, y: o.fitcdiscr, TypeError, "a template, such as templateKNN()"),
        (
            lambda X, y: o.templateKNN(ClassNames=["setosa", "virginica"]),
            ValueError,
            "'versicolor', which ClassNames",
        ),
        (lambda X, y: o.fitcnb(X, y, CategoricalPredictors=1), ValueError, "must be a table"),
    ],
)
def test_refusals(model, kind, piece, iris):
    assert_refused(lambda: criteria.estimator(model(*iris))(*iris), kind, "estimator", piece)
