import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytest.importorskip("sklearn")

from sklearn import model_selection
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from octstats import bestsubset, criteria, crossval, cvpartition, nestedfs, sequentialfs
from octstats.sklearn import SequentialSelector
from tests.search.brute_force import tangled

MSE = "neg_mean_squared_error"


@parametrize_with_checks([SequentialSelector(), SequentialSelector(Ridge(), cv=2, n_features_to_select=1)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_partition_serves_as_cv(hald):
    c = cvpartition(13, "KFold", 4)
    expected = crossval(criteria.ridge(2), *hald, partition=c) / c.TestSize
    assert_allclose(-model_selection.cross_val_score(Ridge(2), *hald, cv=c, scoring=MSE), expected)
    grid = model_selection.GridSearchCV(Ridge(), {"alpha": [2]}, cv=c, scoring=MSE).fit(*hald)
    assert -grid.best_score_ == pytest.approx(expected.mean())


@pytest.mark.parametrize(
    "splitter",
    [
        model_selection.KFold(3),
        model_selection.LeaveOneOut(),
        model_selection.ShuffleSplit(4, test_size=3, random_state=0),
        model_selection.TimeSeriesSplit(2, test_size=2),
        model_selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
    ],
    ids=str,
)
def test_a_splitter_serves_as_partition(splitter, hald):
    sizes = [len(test) for _, test in splitter.split(hald[0])]
    expected = -model_selection.cross_val_score(LinearRegression(), *hald, cv=splitter, scoring=MSE) * sizes
    assert_allclose(crossval(criteria.least_squares(), *hald, partition=splitter), expected)


def test_every_candidate_sees_the_same_shuffle(hald):
    seen = []
    sequentialfs(
        lambda X, y, Xtest, ytest: seen.append(tuple(ytest)) or 1,
        *hald,
        cv=model_selection.KFold(3, shuffle=True),
    )
    assert len(set(seen)) == 3 < len(seen)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_selects_what_scikit_learn_selects(direction, random):
    X = random.normal(size=(60, 8))
    y = X @ random.normal(size=8) + random.normal(size=60)
    options = {"n_features_to_select": 3, "direction": direction, "cv": model_selection.KFold(5)}
    expected = SequentialFeatureSelector(LinearRegression(), scoring=MSE, **options).fit(X, y).support_
    for criterion in (None, LinearRegression()):
        assert_array_equal(SequentialSelector(criterion, **options).fit(X, y).get_support(), expected)


def test_in_a_pipeline_with_names(hald):
    frame = pytest.importorskip("pandas").DataFrame(hald[0], columns=list("abcd"))
    selector = SequentialSelector(cv=13, keep_in=[3], keep_out=["c"])
    pipeline = make_pipeline(selector, LinearRegression()).set_output(transform="pandas").fit(frame, hald[1])
    assert (
        list(pipeline[0].transform(frame).columns) == list(pipeline[-1].feature_names_in_) == ["a", "b", "d"]
    )
    assert (selector.order_.tolist(), selector.history_.Names.tolist()) == ([0, 1], list("abcd"))


def test_groups_go_to_the_splitter(hald):
    groups = np.arange(13) % 3
    fitted = SequentialSelector(cv=model_selection.LeaveOneGroupOut()).fit(*hald, groups)
    assert_allclose(fitted.history_.Crit, [145.1828883424229, 9.76342381572518, 6.043310527748748])
    grouped = cvpartition(13, "LeaveOut", "GroupingVariables", groups)
    assert_allclose(SequentialSelector(cv=grouped).fit(*hald, groups).history_.Crit, fitted.history_.Crit)
    with pytest.raises(ValueError, match="group"):
        SequentialSelector(cv=cvpartition(13)).fit(*hald, groups)
    for cv in (5, "none"):
        with pytest.raises(ValueError, match="^SequentialSelector: groups needs a splitter"):
            SequentialSelector(cv=cv).fit(*hald, groups)


@pytest.mark.parametrize(("columns", "cause"), [([4], "counts from 0"), ([0, 1, 1, 0], "astype")])
def test_columns_count_from_zero(columns, cause, hald):
    with pytest.raises(ValueError, match=cause):
        SequentialSelector(keep_in=columns).fit(*hald)


def test_estimator_as_a_criterion(iris, hald):
    X, y = iris
    model = SVC()
    wrong = (SVC().fit(X[::2], y[::2]).predict(X[1::2]) != y[1::2]).sum()
    assert criteria.estimator(model)(X[::2], y[::2, None], X[1::2], y[1::2, None]) == wrong
    assert not hasattr(model, "classes_")
    assert criteria.estimator(KNeighborsClassifier())(X[:120, :0], y[:120]) == 70
    absolute = criteria.estimator(
        LinearRegression(), loss=lambda true, predicted: abs(true - predicted).sum()
    )
    assert absolute(hald[0][:, :0], hald[1]) == pytest.approx(abs(hald[1] - hald[1].mean()).sum())
    with pytest.raises(TypeError, match=r"^estimator: .*such as SVC\(\)"):
        criteria.estimator(SVC)


def test_nan_needs_an_imputer(hald):
    X, y = hald
    X[4, 2] = np.nan
    with pytest.raises(ValueError, match="NaN in row 5, column 3"):
        sequentialfs(criteria.estimator(LinearRegression()), X, y)
    with pytest.raises(ValueError, match="NaN in row 5, column 4"):
        criteria.estimator(Ridge())(pytest.importorskip("pandas").DataFrame(np.c_[y, X]), y)
    selector = SequentialSelector(
        make_pipeline(SimpleImputer(), LinearRegression()), cv=13, n_features_to_select=2
    )
    assert_array_equal(selector.fit_transform(X, y), X[:, [0, 3]])


@pytest.mark.parametrize(
    ("options", "piece"),
    [
        ({"n_features_to_select": 9}, "n_features_to_select is 9, but only 4 columns are outside keep_out"),
        ({"n_features_to_select": 0}, "n_features_to_select must be at least 1"),
        ({"keep_in": [0], "keep_out": [0]}, "column 0 is in both keep_in and keep_out"),
        ({"cv": 20}, "cv is 20 folds"),
        ({"tol": -1}, "tol must be at least 0"),
        ({"stop_rule": "best"}, "stop_rule must be one of"),
    ],
)
def test_errors_are_in_its_own_words(options, piece, hald):
    with pytest.raises(ValueError, match=f"^SequentialSelector: {piece}"):
        SequentialSelector(**options).fit(*hald)


def test_it_offers_every_search(random):
    X, y = tangled(random)
    fun, options = criteria.least_squares(), {"stop_rule": "1se", "feature_groups": list("aabcdefgh")}
    floated = SequentialSelector(floating=True, **options).fit(X, y)
    assert floated.history_ == sequentialfs(fun, X, y, floating=True, rng=0, nargout=2, **options)[1]
    exact = SequentialSelector(search="bestsubset", outer_cv=3, **options).fit(X, y)
    assert exact.nested_ == nestedfs(fun, X, y, search="bestsubset", outer_cv=3, rng=0, **options)
    assert_array_equal(exact.get_support(), bestsubset(fun, X, y, rng=0, **options))


def test_pandas_labels_and_text(random):
    pd = pytest.importorskip("pandas")
    X = pd.DataFrame({"noise": random.normal(size=60), "soil": list("abc") * 20})
    y = X.soil.map({"a": 0, "b": 5, "c": 1}).astype(float) + 0.1 * random.normal(size=60)
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    for criterion in (None, make_pipeline(encode, LinearRegression())):
        selector = SequentialSelector(criterion, n_features_to_select=1, cv=3).set_output(transform="pandas")
        assert list(selector.fit_transform(X, y).columns) == ["soil"]
    with pytest.raises(ValueError, match="^SequentialSelector: .*different orders"):
        SequentialSelector().fit(X, y.sort_values())
    numbered = pd.DataFrame({0: X.noise, 1: y})
    for banned in ([1], numbered.columns[[1]], pd.Series({1: True, 0: False})):
        assert SequentialSelector(keep_out=banned).fit(numbered, y).support_.tolist() == [True, False]
    with pytest.raises(ValueError, match="give a bool mask"):
        SequentialSelector(keep_out=[1]).fit(numbered[[1, 0]], y)
