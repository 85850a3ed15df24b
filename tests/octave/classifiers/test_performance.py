"""confusionmat, confusionchart and perfcurve."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from octstats import OctstatsWarning, confusionchart, confusionmat, perfcurve
from tests.drawn import new_axes, texts
from tests.refusals import assert_refused
from tests.scripts import replay, script_data, scripts

LABELS, SCORES, WEIGHTS = map(script_data, ("binary", "scores", "w"))


def test_an_order_that_omits_a_class():
    counts, order = confusionmat([1, 2, 3, 3, 1], [1, 3, 3, 1, 2], "Order", [3, 1], nargout=2)
    assert (counts.tolist(), order.tolist()) == ([[1, 1], [0, 1]], [3, 1])
    assert_refused(lambda: confusionmat([1], [1], order=["1"]), TypeError, "confusionmat", "both be text")
    many = np.arange(40_000)
    assert_refused(lambda: confusionmat(many, many), ValueError, "confusionmat", "past the limit")


def test_a_categorical_keeps_its_order_and_size():
    pd = pytest.importorskip("pandas")
    true = pd.Series(pd.Categorical(["high", "low", "high"], ["low", "med", "high"]))
    counts, order = confusionmat(true, ["high", "high", "high"], nargout=2)
    assert (counts.tolist(), order.tolist()) == ([[0, 0, 1], [0, 0, 0], [0, 0, 2]], ["low", "med", "high"])
    assert_array_equal(confusionmat(["high", "high", "high"], true), counts.T)
    assert_refused(lambda: confusionmat(true, true[::-1]), ValueError, "confusionmat", "different orders")
    assert_refused(
        lambda: perfcurve(true, pd.Series([1, 2, 3])[::-1], "low"), ValueError, "perfcurve", "orders"
    )


def test_chart():
    ax = new_axes()
    chart = confusionchart(ax, ["b", "b", "b", "$a$"], ["b", "$a$", "b", "$a$"], "Title", r"$\oops$")
    assert (chart.ClassLabels.tolist(), chart.NormalizedValues.tolist()) == (["$a$", "b"], [[1, 0], [1, 2]])
    assert {text.get_position(): text.get_text() for text in ax.texts} == {
        (0, 0): "1",
        (0, 1): "1",
        (1, 1): "2",
    }
    chart.RowSummary, chart.ColumnSummary = "row-normalized", "column-normalized"
    assert texts(ax.texts) == ["1", "1", "2", "100.0%", "66.7%", "33.3%", "50.0%", "100.0%", "50.0%"]
    assert texts(ax.get_xticklabels()) == [r"\$a\$", "b", "right", "wrong"]
    ax.figure.draw_without_rendering()
    assert_refused(lambda: setattr(chart, "Colour", 1), ValueError, "confusionchart", "unknown option")


@pytest.mark.parametrize(
    ("how", "expected"),
    [("row", [[0.25, 0.75], [0, 0]]), ("column", [[1, 1], [0, 0]]), ("total", [[0.25, 0.75], [0, 0]])],
)
def test_chart_of_a_matrix(how, expected):
    chart = confusionchart(new_axes(), [[1, 3], [0, 0]], ["y", "x"], normalization=f"{how}-normalized")
    assert (chart.NormalizedValues.tolist(), chart.ClassLabels.tolist()) == (expected, ["y", "x"])


def test_chart_refusals():
    assert_refused(lambda: confusionchart([1, 2]), ValueError, "confusionchart", "square")
    assert_refused(lambda: confusionchart(np.eye(2), [1, 2, 3]), ValueError, "confusionchart", "3 labels")
    assert_refused(confusionchart, TypeError, "confusionchart", "needs the true")


@pytest.mark.parametrize("script", scripts("helpers"))
def test_script(script):
    replay(script)


@given(st.integers(0, 999))
def test_the_area_is_the_chance_of_ranking_a_pair_rightly(seed):
    random = np.random.default_rng(seed)
    positive, scores, w = (
        np.append([True, False], random.random(20) < 0.4),
        random.integers(6, size=22),
        random.random(22),
    )
    wins = (np.sign(np.subtract.outer(scores[positive], scores[~positive])) + 1) / 2
    expected = np.average(wins, weights=np.outer(w[positive], w[~positive]))
    for criteria in ({}, {"xcrit": "spec"}):
        assert perfcurve(positive, scores, True, weights=w, nargout=4, **criteria)[3] == pytest.approx(
            expected
        )


def test_every_measure_and_the_best_point():
    options = {"weights": WEIGHTS, "prior": [1, 3], "cost": [[0, 5], [2, 0.5]]}
    x, y, t, _, best = perfcurve(LABELS, SCORES, 1, nargout=5, **options)
    called = np.append(np.inf, t[1:])[:, None] <= SCORES
    tp, fn, fp, tn = ((side & (label == LABELS)) @ WEIGHTS for label in (1, 0) for side in (called, ~called))
    a, b, c, d = tp / (tp + fn) / 4, fn / (tp + fn) / 4, fp / (fp + tn) * 0.75, tn / (fp + tn) * 0.75
    with np.errstate(invalid="ignore"):
        expected = {
            "tp": tp, "fn": fn, "fp": fp, "tn": tn, "tp+fp": tp + fp, "sens": 4 * a, "miss": 4 * b,
            "fall": c / 0.75, "tnr": d / 0.75, "ppv": a / (a + c), "npv": d / (b + d), "rpp": a + c,
            "rnp": b + d, "accu": a + d, "f1score": a / (a + (b + c) / 2), "ecost": 5 * b + 2 * c + d / 2,
        }  # fmt: skip
    for name, values in expected.items():
        assert_allclose(perfcurve(LABELS, SCORES, 1, ycrit=name, nargout=2, **options)[1], values, atol=1e-12)
    assert_array_equal(best, np.array([x, y])[:, expected["ecost"].argmin()])


def test_the_area_under_precision_and_recall():
    # The defined points are (1/2, 1), (1/2, 1/2), (1, 2/3) and (1, 1/2).
    found = perfcurve([0, 1, 0, 1], [1, 3, 4, 8], 1, "XCrit", "reca", "YCrit", "prec", nargout=5)
    assert (found[3], found[4].tolist()) == (pytest.approx(7 / 24), [0.5, 1])


def test_other_classes_and_missing_scores(iris):
    scores, species = iris[0][:, 0].copy(), iris[1]
    expected = perfcurve(species[51:], scores[51:], "virginica", nargout=3)
    scores[50] = np.nan
    with pytest.warns(OctstatsWarning, match="^perfcurve: 1 of 150 rows"):
        assert_array_equal(
            perfcurve(species, scores, "virginica", neg_class="versicolor", nargout=3), expected
        )


@pytest.mark.parametrize(
    ("arguments", "piece"),
    [
        ((LABELS, SCORES, 2), "the labels are [0, 1]"), ((LABELS, SCORES, [0, 1]), "one label"),
        (([1, 1], [1, 2], 1), "no negative row"), ((LABELS, np.ones((95, 2)), 1), "column alone"),
        ((LABELS, SCORES, 1, "NegClass", 1), "positive class"), ((LABELS, SCORES, 1, "Cost", 1), "(2, 2)"),
        ((LABELS, SCORES, 1, "Prior", [1, 0, 1]), "3 values"),
        ((LABELS, SCORES, 1, "XCrit", "ppv"), "fall"),
        ((LABELS, SCORES, 1, "NBoot", 100), "NBoot is not available"), ((LABELS, SCORES[1:], 1), "has 94"),
    ],
)  # fmt: skip
def test_perfcurve_refusals(arguments, piece):
    assert_refused(lambda: perfcurve(*arguments), ValueError, "perfcurve", piece)


# Its points (X, Y, T) are (0, 0, 5), (0, .5, 5), (.25, .5, 4), (.25, 1, 3), (.5, 1, 2), (1, 1, 1).
SMALL = [1, 0, 1, 0, 0, 0], [5, 4, 3, 2, 1, 1]


@pytest.mark.parametrize(
    ("options", "x", "y", "t", "area"),
    [
        (("XVals", [0.6, 0, 0.2, 0.3]), [0, 0.25, 0.5], [0.5, 1, 1], [5, 3, 2], 0.375),
        (("XVals", [0, 0.2, 1], "UseNearest", "off"), [0, 0.2, 1], [0.5, 0.5, 1], [5, 5, 1], 0.875),
        (("XVals", [0.5, 1], "XCrit", "spec"), [1, 0.5], [0.5, 1], [5, 2], 0.375),
        (("TVals", [1.9, 4.2]), [0.25, 0.5], [0.5, 1], [4, 2], 0.25),
        (("TVals", [2.5, 3, 9], "UseNearest", "off"), [0, 0.25, 0.25], [0, 1, 1], [9, 3, 2.5], 0.125),
    ],
)
def test_part_of_a_curve(options, x, y, t, area):
    found = perfcurve(*SMALL, 1, *options, nargout=4)
    assert [np.asarray(part).tolist() for part in found] == [x, y, t, area]


def test_text_names_a_class_that_is_no_text():
    labels, scores = SMALL
    assert perfcurve(np.array(labels, bool), scores, "true", nargout=4)[3] == 7 / 8
    assert perfcurve(labels, scores, "0", "NegClass", "1", nargout=4)[3] == 1 / 8


def test_the_classes_of_a_chart_are_sorted():
    chart = confusionchart(new_axes(), [[5, 1], [2, 9]], ["a", "b"], "FontSize", 7)
    chart.sortClasses("descending-diagonal")
    assert (chart.ClassLabels.tolist(), chart.NormalizedValues.tolist()) == (["b", "a"], [[9, 2], [1, 5]])
    chart.sortClasses(["a", "b"])
    assert [(text.get_text(), text.get_fontsize()) for text in chart.Axes.texts] == [(n, 7) for n in "5129"]
    assert_refused(lambda: chart.sortClasses(["a", "a"]), ValueError, "sortClasses", "must list each")
