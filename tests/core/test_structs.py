import copy
import math
import pickle

import numpy as np
import pytest

from octstats import Struct, load, statget, statset
from tests.recorded import FIXTURES

OCTAVE = load(FIXTURES / "extra.mat")


@pytest.mark.parametrize(("value", "printed"), list(zip(OCTAVE.shown, OCTAVE.printed)))
def test_prints_as_octave_does(value, printed):
    assert repr(Struct(Crit=value)) == printed.removeprefix("s =\n\n").rstrip()


def test_large_arrays_print_their_size():
    assert repr(Struct(X=np.zeros((500, 20)), y=np.array(["a", "b"]))).endswith(
        "X = <500x20 float64 array>\n    y = <1x2 text array>"
    )


def test_a_field_wins_over_a_method():
    s = Struct(values=1, items=np.array([np.nan]))
    assert s.values == 1
    assert pickle.loads(pickle.dumps(s)) == copy.deepcopy(s) == s != Struct(values=1, items=np.array([0]))
    with pytest.raises(AttributeError, match="the fields are values, items"):
        s.value  # noqa: B018


def test_defaults_of_sequentialfs():
    given = {name: value for name, value in statset("sequentialfs").items() if value is not None}
    assert given == {
        "Display": "off",
        "MaxIter": math.inf,
        "TolTypeFun": "rel",
        "UseParallel": False,
        "UseSubstreams": False,
    }


def test_assignment_is_checked_and_canonical():
    options = pickle.loads(pickle.dumps(statset())).copy()
    options.Display = "ITER"
    options["useparallel"] = "always"
    options.update(RobustWgtFun="Talwar")
    assert (options.Display, options.UseParallel, options.Tune, len(options)) == ("iter", True, 2.795, 20)
    with pytest.raises(ValueError, match="^statset: TolFun must be at least 0"):
        options.TolFun = -1


def test_old_is_not_changed_and_empty_unsets():
    old = statset("MaxIter", 3, "Tune", 2, "DerivStep", [1, 2], "OutputFcn", [print], "WgtFun", abs)
    new = statset(old, "MaxIter", [], "RobustWgtFun", "huber")
    assert (old.MaxIter, new.MaxIter, new.Tune, new.OutputFcn) == (3, None, 2, [print])


def test_statget():
    assert statget({"maxiter": 4}, "MaxI") == 4
    assert statget(statset(Robust="on"), "robust") == "on"
    assert statget(statset(), "TolX", 7) == statget([], "TolX", 7) == 7
