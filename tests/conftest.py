import os

import numpy as np
import pytest
from hypothesis import settings

import octstats

pytest.register_assert_rewrite("tests.criteria.contract", "tests.refusals", "tests.scripts")

os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _seeded():
    octstats.rng(0)


@pytest.fixture
def hald():
    d = octstats.load("hald")
    return d.ingredients, d.heat


@pytest.fixture
def iris():
    d = octstats.load("fisheriris")
    return d.meas, d.species


@pytest.fixture
def random():
    return np.random.default_rng(0)
