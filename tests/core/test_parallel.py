import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import OctstatsWarning, criteria, crossval, rand, randn, rng, sequentialfs, statset
from tests.recorded import predict_linear, sse

PARALLEL = statset("UseParallel", True)


@pytest.fixture
def joblib():
    return pytest.importorskip("joblib")


def results(X, y, options):
    rng(1)
    power = 2
    search = sequentialfs(
        lambda *parts: sse(*parts) ** power, X, y, cv=3, mcreps=2, options=options, nargout=2
    )[1]
    tuned = sequentialfs(criteria.tuned_ridge([1, 2]), X, y, cv=3, nfeatures=1, options=options, nargout=2)[1]
    by_fold = crossval(lambda X, y, Xtest, ytest: [y @ y, *(y @ X)], X, y, mcreps=2, options=options)
    error = crossval("mse", X, y, predfun=predict_linear, options=options)
    return np.concatenate([search.Scores.ravel(), tuned.Crit, by_fold.ravel(), [error, rand()]])


@pytest.mark.parametrize(
    ("backend", "rows"),
    [("loky", 30), ("loky", 40_000), ("threading", 30), ("multiprocessing", 30), ("sequential", 30)],
)
def test_equal_to_a_serial_run_to_rounding(backend, rows, joblib, random):
    X, y = random.normal(size=(rows, 4)), random.normal(size=rows)
    with joblib.parallel_config(backend):
        assert_allclose(results(X, y, PARALLEL), results(X, y, None), rtol=1e-10)


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_the_workers_share_the_cores(backend, joblib, monkeypatch):
    from threadpoolctl import threadpool_info, threadpool_limits

    def threads(*parts):
        return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    if not any(pool["user_api"] == "blas" for pool in threadpool_info()):
        pytest.skip("this BLAS does not tell its threads")
    monkeypatch.setattr(joblib, "cpu_count", lambda: 4)
    with joblib.parallel_config(backend, n_jobs=2):
        for own, sets, each in ((4, {"kfold": 4}, 2), (4, {"holdout": 2}, 4), (1, {"kfold": 4}, 1)):
            with threadpool_limits(own):
                assert_array_equal(crossval(threads, range(8), **sets, options=PARALLEL), each)
                assert threads() == own


def test_draws_do_not_depend_on_the_workers(joblib, hald):
    runs = []
    for backend, workers in (("loky", 1), ("loky", 2), ("threading", 3)):
        rng(3)
        with joblib.parallel_config(backend, n_jobs=workers):
            runs.append(
                [
                    crossval(lambda *parts: [rand(), randn()], *hald, leaveout=1, options=PARALLEL)
                    for _ in range(2)
                ]
            )
    assert_array_equal(runs[0], runs[1])
    assert_array_equal(runs[0], runs[2])
    assert len(np.unique(runs[0])) == 2 * 13 * 2


@pytest.mark.parametrize("draw", [rand, randn])
def test_seeding_only_the_stream_in_use_is_enough(draw, joblib, hald):
    runs = []
    for _ in range(2):
        rng("shuffle")
        draw("state", 1)
        runs.append(crossval(lambda *parts: draw(), *hald, leaveout=1, options=PARALLEL))
    assert_array_equal(*runs)


def test_one_pool_serves_the_search_and_shares_large_data(joblib, tmp_path):
    large = np.zeros(10**6)

    def note_the_worker(X, y):
        base = large
        while isinstance(base, np.ndarray | memoryview) and not isinstance(base, np.memmap):
            base = base.obj if isinstance(base, memoryview) else base.base
        (tmp_path / str(os.getpid())).write_text(base.filename)
        return -X.shape[1]

    with joblib.parallel_config("loky", n_jobs=2):
        assert sequentialfs(note_the_worker, np.eye(6), np.ones(6), cv="none", options=PARALLEL).all()
    workers = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert str(os.getpid()) not in workers
    assert len(workers) <= 2
    assert len(set(workers.values())) == 1


def test_a_workers_exception_reaches_the_caller(joblib, hald):
    with pytest.raises(KeyError) as caught:
        sequentialfs(lambda *parts: {}["mine"], *hald, keep_out=[1, 2, 3], options=PARALLEL)
    assert caught.value.__notes__ == ["in fun, with columns [4] on fold 1"]
    with pytest.raises(TypeError, match="^sequentialfs: fun must return one real number"):
        sequentialfs(lambda *parts: "text", *hald, options=PARALLEL)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_reaches_the_caller(joblib):
    code = """
import signal, time, octstats
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    busy = lambda *parts: print("busy", flush=True) or time.sleep(600)
    octstats.crossval(busy, range(9), options={"UseParallel": True})
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 7


def test_dask(joblib, random):
    distributed = pytest.importorskip("distributed")
    X, y = random.normal(size=(300, 3)), random.normal(size=300)
    cluster = distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config("dask"):
        assert_allclose(results(X, y, PARALLEL), results(X, y, None), rtol=1e-10)
        used = crossval(lambda *parts: os.getpid(), X, options=PARALLEL)
        assert set(used) <= set(client.run(os.getpid).values())


def test_without_joblib(hald, monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    with pytest.warns(OctstatsWarning, match=r"^sequentialfs: running serially.*pip install") as caught:
        assert sequentialfs(sse, *hald, cv=13, options=PARALLEL).tolist() == [1, 1, 0, 1]
    assert [warning.filename for warning in caught] == [__file__]
