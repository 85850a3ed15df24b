import random as python_random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import (
    OctstatsWarning,
    crossval,
    cvpartition,
    load,
    rand,
    randi,
    randn,
    randperm,
    rng,
    sequentialfs,
)
from tests.recorded import FIXTURES, sse

OCTAVE = load(FIXTURES / "extra.mat")
PICKS = slice(996, None, 997)


@pytest.mark.parametrize("pieces", [1, 3000])
def test_long_normal_stream(pieces):
    randn("state", 11)
    x = np.concatenate([randn(1, 300_000 // pieces) for _ in range(pieces)])
    assert_allclose(x[PICKS], OCTAVE.normal, rtol=1e-14)
    assert_allclose(x[abs(x) > 3.65], OCTAVE.normal_tails, rtol=1e-14)
    assert randn() == pytest.approx(OCTAVE.normal_next, rel=1e-14)


def test_scalar_normals_follow_the_same_stream():
    randn("state", 11)
    assert_allclose(np.array([randn() for _ in range(20_000)])[PICKS], OCTAVE.normal[:20], rtol=1e-14)


def test_long_old_stream():
    rand("seed", 123.456)
    assert_array_equal(rand(1, 300_000)[PICKS], OCTAVE.old)
    assert rand("seed") == OCTAVE.old_seed


def test_long_permutations():
    rand("state", 5)
    assert_array_equal(randperm(300_000)[PICKS], OCTAVE.order)
    assert_array_equal(randperm(100_000, 500), OCTAVE.part)
    assert_array_equal(randperm(1e12, 5), OCTAVE.few)


def test_integers_from_a_range_that_rejects_many():
    rand("state", 6)
    assert_array_equal(randi([-(2**40), 3 * 2**50], 1, 200), OCTAVE.wide)
    assert rand() == OCTAVE.wide_next


def test_state_is_octaves_and_restores():
    rand("state", 7)
    rand(1, 5)
    assert_array_equal(rand("state"), OCTAVE.state)
    rng("shuffle")
    rand("state", OCTAVE.state)
    assert_array_equal(rand(1, 3), OCTAVE.after_state)


def test_odd_seeds():
    for seed, first in [*zip(OCTAVE.seeds, OCTAVE.first), (np.arange(1, 701), OCTAVE.long_key)]:
        rand("state", seed)
        assert rand() == first


@pytest.mark.parametrize("old", [False, True])
def test_save_and_restore(old):
    if old:
        rand("seed", 3)
    rand(1, 700), randn(1, 5)
    saved = rng()
    expected = rand(), randn()
    assert rng(5, nargout=1).Type == ("legacy" if old else "twister")
    rng(saved)
    assert (rand(), randn()) == expected


def test_a_state_call_on_either_stream_ends_the_old_generator():
    expected = rand()
    rng(0)
    rand("seed", 1)
    assert rand() != expected
    randn("state", 4)
    assert rand() == expected


def test_old_normal_generator_warns_but_repeats():
    draws = []
    for _ in range(2):
        with pytest.warns(OctstatsWarning, match="^randn: .*not Octave's") as caught:
            randn("seed", 3)
        draws.append(randn())
    assert draws[0] == draws[1]
    assert caught[0].filename == __file__


def test_fresh_entropy():
    draws = set()
    for reseed in (lambda: rng("shuffle"), lambda: rand("state", "reset")) * 2:
        reseed()
        draws.add(rand())
    assert len(draws) == 4


@pytest.mark.parametrize(
    ("sizes", "shape"),
    [
        ((), ()),
        ((1,), ()),
        ((3,), (3, 3)),
        ((3, 1), (3,)),
        (([2, 3],), (2, 3)),
        ((2, 3, 1), (2, 3)),
        ((2, 1, 2), (2, 1, 2)),
        ((-1, 2), (0, 2)),
    ],
)
def test_shapes(sizes, shape):
    assert np.shape(rand(*sizes)) == np.shape(randn(*sizes)) == np.shape(randi(5, *sizes)) == shape


def test_integer_type():
    assert randi(5, 2, 2, "uint8").dtype == np.uint8


def test_other_global_generators_are_untouched():
    before = np.random.get_state()[1].tolist(), np.random.get_state()[2], python_random.getstate()
    rng(4), rand(3), randn(3), cvpartition(20)
    assert (np.random.get_state()[1].tolist(), np.random.get_state()[2], python_random.getstate()) == before


@pytest.mark.parametrize(
    "work",
    [
        lambda X, y, **rng: cvpartition(13, "KFold", 3, **rng).test("all"),
        lambda X, y, **rng: crossval(sse, X, y, "MCReps", 2, **rng),
        lambda X, y, **rng: sequentialfs(sse, X, y, "MCReps", 2, nargout=2, **rng)[1].Crit,
    ],
)
def test_private_streams(work, hald):
    private = work(*hald, rng=9)
    assert_array_equal(*(work(*hald, rng=np.random.default_rng(1)) for _ in range(2)))
    assert rand() == np.random.RandomState([0]).random_sample()
    rng(9)
    assert_array_equal(work(*hald), private)
