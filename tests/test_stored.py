"""What 0.1.0 pickled opens whole and works, and new pickles name nothing that may move."""

import pickle
import pickletools

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from octstats import criteria, matlab, sequentialfs
from tests.recorded import FIXTURES

FORMAT_1_MODULES = {
    *(f"octstats._core.{name}" for name in ("labels", "partition", "scheme", "struct")),
    *(f"octstats.octave.{name}" for name in ("cvpartition", "history", "statset", "_summary")),
    *(f"octstats.criteria.{name}" for name in ("_classifiers", "_regressions", "_deviance", "_estimator")),
}
PUBLIC_MODULES = {"octstats", "octstats.criteria", "octstats.matlab", "octstats.stored"}


def opened(name):
    return pickle.loads((FIXTURES / f"stored/format_1_{name}.pickle").read_bytes())


def test_partitions():
    for c, text, test, training, redrawn in opened("plain")["partitions"]:
        assert (type(c), str(c)) == (octstats.cvpartition, text)
        assert_array_equal(c.test("all"), test)
        assert_array_equal(c.training("all"), training)
        if redrawn is not None:
            assert_array_equal(c.repartition(rng=5).test("all"), redrawn)
    summary, text = opened("plain")["summary"]
    assert str(summary) == text == str(opened("plain")["partitions"][3][0].summary())


def test_histories(hald):
    searches = [
        {},
        {"direction": "backward"},
        {"nfeatures": 2},
        {"direction": "backward", "keep_out": [1, 2, 3, 4]},
    ]
    for (history, fields), options in zip(opened("plain")["histories"], searches, strict=True):
        assert octstats.Struct({name: history[name] for name in fields}) == fields
        _, today = sequentialfs(criteria.least_squares(), *hald, cv=13, nargout=2, **options)
        assert set(history) == set(today)
        for name in ("Moved", "Size", "Chosen", "Groups", "StopRule"):
            assert_array_equal(history[name], today[name])
        assert str(history).splitlines()[0] == str(today).splitlines()[0]
        assert pickle.loads(pickle.dumps(history)) == history


def test_options_and_loaded_structs(hald, capsys):
    stored = opened("plain")
    assert stored["loaded"] == [octstats.load("hald"), octstats.load("fisheriris")]
    assert sequentialfs(criteria.least_squares(), *hald, options=stored["options"]).sum() == 2
    assert "Step 2, added" in capsys.readouterr().out
    with pytest.raises(ValueError, match="MaxIter"):
        stored["options"].MaxIter = -1


@pytest.mark.parametrize("kind", ["regressions", "classifiers"])
def test_criteria(kind, hald, iris):
    data = hald if kind == "regressions" else iris
    for criterion, loss in opened("plain")[kind]:
        assert type(criterion) is getattr(criteria, type(criterion).__name__)
        assert criterion(*data) == pytest.approx(loss, rel=1e-9)
        assert sequentialfs(criterion, *data, cv="none", nfeatures=2).sum() == 2
        assert type(criterion).__name__ in repr(criterion)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_fitted_selector(hald):
    base = pytest.importorskip("sklearn.base")
    (selector, kept, crit), (estimator, loss) = opened("sklearn").values()
    assert_array_equal(selector.transform(hald[0]), kept)
    assert_allclose(base.clone(selector).fit(*hald).history_.Crit, crit)
    assert estimator(*hald) == pytest.approx(loss)


@pytest.mark.parametrize("oc", [octstats, matlab], ids=["octave", "matlab"])
def test_new_pickles_name_only_what_stays(oc, hald, iris):
    objects = [
        oc.cvpartition(iris[1], "KFold", 3),
        oc.nestedfs(criteria.least_squares(), *hald, cv=3),
        *(make() for make in (criteria.aic, criteria.aicc, criteria.bic, criteria.cp, criteria.adjusted_r2)),
        *(fit(*iris) for fit in (oc.fitcdiscr, oc.fitcknn, oc.fitcnb, oc.fitcecoc, oc.fitctree)),
        oc.crossval(oc.fitrtree(*hald), "KFold", 2),
        oc.fitcsvm(iris[0][50:], iris[1][50:]),
        oc.stepwiselm(*hald, "Verbose", 0),
        oc.fitglm(*hald, "Distribution", "gamma"),
        criteria.estimator(oc.templateECOC("Learners", oc.templateSVM())),
    ]
    texts = {value for _, value, _ in pickletools.genops(pickle.dumps(objects)) if isinstance(value, str)}
    assert {text for text in texts if text.startswith("octstats")} <= FORMAT_1_MODULES | PUBLIC_MODULES
    assert [type(twin) for twin in pickle.loads(pickle.dumps(objects))] == [type(own) for own in objects]
