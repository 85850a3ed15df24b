"""Replays compat_fixtures/scripts: Octave lines that are also Python, and the values that Octave gave."""

import json
import re
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from tests.recorded import FIXTURES


@cache
def _read(name):
    return json.loads((FIXTURES / "scripts" / f"{name}.json").read_text())


def scripts(name):
    return [pytest.param(script, id=script["id"]) for script in _read(name)]


def script_data(name):
    value = _read("data")[name]
    return pytest.importorskip("pandas").DataFrame(value["table"]) if "table" in value else np.array(value)


def replay(script, rtol=1e-6):
    words = set(re.findall(r"\w+", " ".join([*script["lines"], *script["expect"]])))
    names = {**vars(octstats), "true": True, "false": False}
    names |= {name: script_data(name) for name in words & set(_read("data"))}
    for line in script["lines"]:
        if several := re.match(r"\[(.*?)\] = ", line):
            line = f"{line[:-1]}, nargout={several[1].count(',') + 1})"
        exec(line, names)
    for expression, expected in script["expect"].items():
        actual, expected = np.squeeze(eval(expression, names)), np.squeeze(expected)
        assert actual.shape == expected.shape, expression
        if expected.dtype.kind == "U":
            assert_array_equal(actual, expected, expression)
        else:
            assert_allclose(actual.astype(float), expected, rtol=rtol, atol=1e-12, err_msg=expression)
