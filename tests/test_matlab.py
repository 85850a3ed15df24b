"""MATLAB's dialect: its published figures, and its rules against plain loops on numpy's twister."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from octstats import OctstatsWarning
from octstats import matlab as m
from tests.recorded import predict_linear, sse
from tests.refusals import assert_refused

seeds = st.integers(1, 2**32 - 1)


@pytest.fixture(autouse=True)
def _default_stream():
    m.rng("default")


def rows_of(mask):
    return (np.flatnonzero(mask) + 1).tolist()


def folds_of(c):
    return c.test("all").argmax(axis=1) + 1


# Published figures


def test_rand():
    m.rng(1)
    assert m.rand() == pytest.approx(0.417022004702574, abs=1e-15)


def test_randi():
    m.rng(2)
    assert m.randi([-10, 10], 4, 4)[0].tolist() == [-1, -2, -4, -8]


def test_randperm():
    assert m.randperm(8).tolist() == [6, 3, 7, 8, 5, 1, 2, 4]


def test_randn():
    published = [0.537667139546100, 3.57839693972576, -1.79467884145512]
    assert_allclose(m.randn(100, 1)[[0, 8, 99]], published, rtol=0, atol=2e-14)
    m.rng(1)
    drawn = m.randn(1, 5)
    assert drawn[0] == pytest.approx(-0.649013765191241, abs=2e-14)
    assert drawn[1:].round(4).tolist() == [1.1812, -0.7585, -1.1096, -0.8456]


def test_moments_of_randn():
    drawn = 5 * m.randn(1000, 1) + 500
    assert (drawn.mean().round(4), drawn.std(ddof=1).round(4)) == (499.8368, 4.9948)


def test_kfold_and_how_it_prints():
    c = m.cvpartition(10, "KFold", 3)
    assert rows_of(m.test(c, 1)) == [1, 2, 9]
    assert [line.strip() for line in str(c).splitlines()[:5]] == [
        "K-fold cross validation partition",
        "NumObservations: 10",
        "NumTestSets: 3",
        "TrainSize: 7 6 7",
        "TestSize: 3 4 3",
    ]


def test_holdout():
    assert rows_of(m.test(m.cvpartition(10, "Holdout", 0.3))) == [4, 9, 10]


def test_discriminants_of_the_sepals(iris):
    X, species = iris
    c = m.cvpartition(species, "KFold", 10)
    models = (m.fitcdiscr(X[:, :2], species, "DiscrimType", kind) for kind in ("linear", "quadratic"))
    assert [m.kfoldLoss(m.crossval(model, "CVPartition", c)) for model in models] == pytest.approx(
        [0.2, 0.22]
    )


def test_ecoc_of_iris(iris):
    m.rng(1)
    validated = m.crossval(m.fitcecoc(*iris, "Learners", m.templateSVM("Standardize", True)))
    assert m.kfoldEdge(validated) == pytest.approx(0.7238, abs=1e-4)
    assert m.kfoldLoss(validated) == pytest.approx(0.04)


def test_tree_of_ionosphere():
    d = m.load("ionosphere")
    assert round(m.kfoldLoss(m.crossval(m.fitctree(d.X, d.Y))), 4) == 0.1083


def test_svm_of_ionosphere():
    d = m.load("ionosphere")
    m.rng(1)
    validated = m.fitcsvm(d.X, d.Y, "Holdout", 0.15, "Standardize", True, "ClassNames", ["b", "g"])
    rows = m.test(validated.Partition)
    assert m.edge(validated.Trained[0], d.X[rows], d.Y[rows]) == pytest.approx(5.0766, abs=3e-4)


def test_regression_tree_of_carsmall():
    d = m.load("carsmall")
    tree = m.fitrtree(np.column_stack([d.Cylinders, d.Displacement, d.Horsepower, d.Weight]), d.MPG)
    losses = m.kfoldLoss(m.crossval(tree), "Mode", "individual")
    assert losses[:3].round(4).tolist() == [42.5072, 20.3995, 22.3737]


# The rules, one number at a time


def randperm(stream, n):
    uniforms = stream.random_sample(n).tolist()
    return np.array(sorted(range(n), key=uniforms.__getitem__)) + 1


def ziggurat(stream):
    R, area = 3.654152885361009, 0.004928673233974658

    def f(z):
        return math.exp(-z * z / 2)

    x = [R]
    while len(x) < 255:
        x.insert(0, math.sqrt(-2 * math.log(area / x[0] + f(x[0]))))
    x = [0, *x, area / f(R)]
    while True:
        a, b = stream.randint(0, 2**32, 2, dtype=np.uint32).tolist()
        i = (b >> 24) + 1
        z = (((a >> 3) * 2**24 + (b & 0xFFFFFF)) / 2**52 - 1) * x[i]
        if abs(z) <= x[i - 1]:
            yield z
        elif i == 256:
            excess = -math.log(stream.random_sample()) / R
            while -2 * math.log(stream.random_sample()) <= excess**2:
                excess = -math.log(stream.random_sample()) / R
            yield math.copysign(R + excess, z)
        elif f(x[i]) + stream.random_sample() * (f(x[i - 1]) - f(x[i])) < f(z):
            yield z


def test_randn_is_the_loop_however_the_draws_are_split(random):
    stream = np.random.RandomState(7)
    expected = np.fromiter(ziggurat(stream), float, 40_000)
    assert expected.min() < -3.66
    assert expected.max() > 3.66
    after = stream.random_sample()
    for cuts in ([], np.arange(1, 2000), np.sort(random.choice(40_000, 300, replace=False))):
        m.rng(7)
        drawn = np.hstack([m.randn(len(part), 1) for part in np.split(expected, cuts)])
        assert_allclose(drawn, expected, rtol=0, atol=1e-13)
        assert m.rand() == after


@given(seeds, st.sampled_from([7, 60, 501, 3000]), st.floats(0.15, 0.95))
def test_plain_partitions(seed, n, fraction):
    stream, k = np.random.RandomState(seed), max(2, int(n * fraction))
    m.rng(seed)
    c = m.cvpartition(n, "KFold", k)
    for drawn in (c, c.repartition()):
        assert_array_equal(drawn._partition.folds, randperm(stream, n) % k)
    for amount, tested in ((fraction, math.floor(n * fraction)), (3, 3)):
        assert_array_equal(m.cvpartition(n, "Holdout", amount).test(), randperm(stream, n) > n - tested)
    assert_array_equal(m.cvpartition(n, "Leaveout").test(2), randperm(stream, n) == 2)


def shuffled_labels(sizes, names, seed):
    """The labels, and their classes in the order in which MATLAB deals them."""
    labels = np.random.default_rng(seed).permutation(np.repeat(names[: len(sizes)], sizes))
    return labels, list(dict.fromkeys(labels)) if isinstance(names[0], str) else sorted(set(labels))


class_sizes = st.lists(st.integers(10, 300), min_size=1, max_size=4)
class_names = st.sampled_from([["b", "d", "a", "c"], [5, -1, 3, 0]])


@given(seeds, class_sizes, class_names, st.integers(2, 10))
def test_stratified_kfold(seed, sizes, names, k):
    labels, classes = shuffled_labels(sizes, names, seed)
    uniforms = np.random.RandomState(seed).random_sample(len(labels))
    rows = sorted(range(len(labels)), key=lambda row: (classes.index(labels[row]), uniforms[row]))
    folds = folds_of(m.cvpartition(labels, "KFold", k, rng=seed))
    assert folds[rows].tolist() == [1 + i % k for i in range(1, len(rows) + 1)]


@given(seeds, class_sizes, class_names, st.floats(0.1, 0.75))
def test_stratified_holdout(seed, sizes, names, fraction):
    labels, classes = shuffled_labels(sizes, names, seed)
    stream = np.random.RandomState(seed)
    m.rng(seed)
    c = m.cvpartition(labels, "Holdout", fraction)
    for drawn in (c, c.repartition()):
        counts = np.array([math.floor((labels == label).sum() * fraction) for label in classes])
        if (lacking := math.floor(len(labels) * fraction) - counts.sum()) > 0:
            counts[randperm(stream, len(classes))[:lacking] - 1] += 1
        for label, count in zip(classes, counts):
            size = (labels == label).sum()
            assert_array_equal(drawn.test()[labels == label], randperm(stream, size) > size - count)


def test_uniforms_that_differ_only_in_their_last_bits(random):
    uniforms = 0.5 + random.permutation(4000) // 2 * 2.0**-53

    class Close(np.random.Generator):
        def random(self, size):
            return uniforms.copy()

    labels = np.arange(4000) % 3
    c = m.cvpartition(labels, "KFold", 7, rng=Close(np.random.PCG64(0)))
    assert_array_equal(folds_of(c)[np.lexsort((uniforms, labels))], 1 + np.arange(1, 4001) % 7)


# The stream


def test_seeding():
    first = np.random.RandomState(5489).random_sample(6).reshape(2, 3, order="F")
    for seed in (lambda: m.rng(0), lambda: m.rng("def"), lambda: m.rand("twister", 0), lambda: m.rng(5489)):
        m.rng("shuffle")
        seed()
        assert_array_equal(m.rand(2, 3), first)
    saved = m.rng()
    drawn = [m.randn(), m.rand(), m.randi(1000)]
    m.rng(saved)
    assert [m.randn(), m.rand(), m.randi(1000)] == drawn
    assert_refused(lambda: octstats.rng(saved), ValueError, "rng", "in the same dialect")


@pytest.mark.parametrize(
    "draw",
    [
        lambda: m.rand("seed", 3) or m.rand(5, 1),
        lambda: m.rand("state", 3) or m.rand(5, 1),
        lambda: m.randn("seed", 3) or m.randn(5, 1),
        lambda: m.randn("state", 3) or m.randn(5, 1),
        lambda: [m.randperm(20, 5), m.randperm(20, 5)],
        lambda: m.cvpartition(12, "KFold", 3, "Group", np.arange(12) // 2).repartition().test("all"),
    ],
)
def test_unknown_rules_are_repeatable_and_warn_once(draw):
    runs = []
    for _ in range(2):
        m.rng(1)
        with pytest.warns(OctstatsWarning, match="repeatable but not MATLAB's") as caught:
            runs.append(draw())
        assert [warning.filename for warning in caught] == [__file__]
    assert_array_equal(*runs)


def test_the_dialects_leave_each_other_alone():
    def draws(module):
        yield module.rng(4)
        yield module.rand()
        yield module.randn()
        yield module.cvpartition(30, "KFold", 3).repartition().test(1).tolist()
        yield module.randi(100)

    alone = list(zip(list(draws(octstats)), list(draws(m))))
    assert list(zip(draws(octstats), draws(m))) == alone
    assert all(left != right for left, right in alone[1:])


def test_every_name_is_there():
    names = {}
    exec("from octstats.matlab import *", names)
    assert set(names) - {"__builtins__"} == set(octstats.__all__)
    c = m.cvpartition(5)
    assert all(isinstance(drawn, m.cvpartition) for drawn in (c, c.repartition()))
    assert isinstance(c, octstats.cvpartition)
    assert not isinstance(5, m.cvpartition)


# Conventions


def first_tested(train, test):
    return test[0]


def test_a_partition_keeps_its_dialect_wherever_it_goes():
    stream, rows = np.random.RandomState(5489), np.arange(30)
    c = pickle.loads(pickle.dumps(m.cvpartition(30, "KFold", 3)))
    octave_state = octstats.rng()
    first = [
        [(folds == fold).argmax() for fold in range(3)] for folds in (randperm(stream, 30) % 3 for _ in "ab")
    ]
    assert octstats.crossval(first_tested, rows, partition=c, mcreps=2).tolist() == first
    assert_array_equal(folds_of(octstats.repartition(c)), 1 + randperm(stream, 30) % 3)
    assert_array_equal(folds_of(c.repartition(9)), 1 + randperm(np.random.RandomState(9), 30) % 3)
    assert octstats.rng() == octave_state
    assert "TestSize: 1 1" in str(pickle.loads(pickle.dumps(m.cvpartition("Custom", [1, 2]))))


def test_a_model_keeps_its_dialect(iris):
    model = pickle.loads(pickle.dumps(m.fitcdiscr(*iris)))
    c = octstats.crossval(model, "kf", 4).Partition
    assert isinstance(c, m.cvpartition)
    assert_array_equal(folds_of(c), folds_of(m.cvpartition(iris[1], "KFold", 4, rng=0)))


def test_crossval_gives_one_vector():
    stream = np.random.RandomState(5489)
    folds = [randperm(stream, 30) % 3 for _ in range(2)]
    first = [(own == fold).argmax() for own in folds for fold in range(3)]
    assert m.crossval(first_tested, np.arange(30), "k", 3, "mcr", 2).tolist() == first
    assert m.crossval(lambda train, test: test[:2], np.arange(30), "k", 3, "mcr", 2).shape == (6, 2)


@pytest.mark.parametrize(("measure", "wrong"), [("mse", 9), ("mcr", 1)])
def test_crossval_pools_the_rows(measure, wrong):
    y = np.array([3, 0, 0, 0])
    options = {"given": [1, 2, 2, 2], "predfun": lambda X, y, Xtest: np.zeros(len(Xtest))}
    assert m.crossval(measure, y, y, **options) == wrong / 4
    assert octstats.crossval(measure, y, y, **options) == wrong / 2


def test_sequentialfs_draws_matlabs_folds(hald):
    stream = np.random.RandomState(5489)
    folds = [randperm(stream, 13) % 4 for _ in range(2)]
    pairs = [(own != fold, own == fold) for own in folds for fold in range(4)]
    history = m.sequentialfs(sse, *hald, "cv", 4, "mcr", 2, "dir", "back", nargout=2)[1]
    assert_allclose(
        history.Crit, octstats.sequentialfs(sse, *hald, cv=pairs, direction="backward", nargout=2)[1].Crit
    )


def test_abbreviations(hald):
    options = m.statset("disp", "it", "UseP", "al", "RobustWgtF", "bis", max_i=3)
    assert options == octstats.statset(display="iter", use_parallel=1, robust_wgt_fun="bisquare", max_iter=3)
    options.TolTypeF = "a"
    assert options.TolTypeFun == "abs"
    assert m.cvpartition(10, "hold", 0.3).TestSize == 3
    assert m.cvpartition(4, "leave").test("a").shape == (4, 4)
    assert m.randi(3, 2, 1, "sing").dtype == np.float32
    short = m.crossval("ms", *hald, "pred", predict_linear, "leave", 1, "opt", {"UseParallel": "nev"})
    assert short == pytest.approx(octstats.crossval("mse", *hald, predfun=predict_linear, leaveout=1))
    assert_refused(lambda: m.crossval(sse, *hald, "p", 1), ValueError, "crossval", "'Partition' or 'Predfun'")
    assert_refused(lambda: m.statset("GradObj", "o"), ValueError, "statset", "'off', 'on', not 'o'")


def test_workers_have_private_streams_of_both_dialects():
    joblib = pytest.importorskip("joblib")

    def run(fun, backend, workers):
        m.rng(3)
        with joblib.parallel_config(backend, n_jobs=workers):
            return [m.crossval(fun, np.arange(8), "k", 4, "opt", {"UseParallel": True}) for _ in range(2)]

    def draws(train, test):
        return [m.rand(), m.randn(), "[" in str(m.cvpartition(4).repartition())]

    octstats.rng("shuffle")
    octave_state = octstats.rng()
    in_processes = np.array(run(draws, "loky", 2))
    assert octstats.rng() == octave_state
    octstats.rng("shuffle")
    assert_array_equal(in_processes, run(draws, "threading", 3))
    assert len(np.unique(in_processes[..., :2])) == 2 * 4 * 2
    assert not in_processes[..., 2].any()
