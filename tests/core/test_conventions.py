"""What holds for every public function, in both dialects. A new one is covered once it is exported."""

import inspect
import pickle
import re
import warnings
from importlib.util import find_spec

import numpy as np
import pytest

import octstats
from octstats import matlab
from octstats._core.dialect import MATLAB, OCTAVE
from octstats.octave.shared.options import OptionTable
from tests.recorded import sse

FUNCTIONS = [
    name
    for name in octstats.__all__
    if inspect.isfunction(getattr(octstats, name)) or getattr(matlab, name) is not getattr(octstats, name)
]
X, y = octstats.load("hald").ingredients, octstats.load("hald").heat
g = np.arange(13) % 2
model = octstats.fitcdiscr(X, g)
FIRST_ARGUMENTS = [(), (13,), (X,), (X, y), (X, g), (g, y), (g, g), (sse, X, y), (g, y, 1), (y[:5], X, "log")]
FIRST_ARGUMENTS += [
    (octstats.fitlm(X, y),),
    (model,),
    (model, X),
    (model, X, g),
    (model.crossval(kfold=2, rng=0),),
]
FIRST_ARGUMENTS += [(octstats.fitctree(X, g),)]
if find_spec("sklearn"):
    FIRST_ARGUMENTS += [(octstats.TreeBagger(2, X, g, oob_prediction="on", rng=0),)]


def parameters(name, module=octstats):
    return inspect.signature(getattr(module, name)).parameters


def returns_a_result(name):
    function = getattr(octstats, name)
    return inspect.isclass(function) or inspect.signature(function).return_annotation is not None


def documentation(name, depth=2):
    """A docstring, and those that it refers the reader to."""
    own = getattr(octstats, name).__doc__ or ""
    others = set(re.findall(r"(?<!`)`(\w+)`", own)) & set(octstats.__all__) if depth else ()
    return own + "".join(documentation(other, depth - 1) for other in others)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if returns_a_result(name)])
def test_nargout_is_a_keyword(name):
    assert parameters(name)["nargout"].kind is inspect.Parameter.KEYWORD_ONLY


@pytest.mark.parametrize("module", [octstats, matlab], ids=["octave", "matlab"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_unknown_keywords_are_refused_and_known_ones_documented(name, module, monkeypatch):
    if name.startswith("oob"):
        pytest.importorskip("sklearn")
    tables, find = set(), OptionTable.find

    def noting_the_table(table, option, *arguments, **keywords):
        if option == "zzz":
            tables.add(table)
        return find(table, option, *arguments, **keywords)

    monkeypatch.setattr(OptionTable, "find", noting_the_table)
    function, refusals = getattr(module, name), []
    for arguments in FIRST_ARGUMENTS:
        with warnings.catch_warnings(action="ignore"), pytest.raises((TypeError, ValueError)) as caught:
            function(*arguments, zzz=1)
        if "zzz" in str(caught.value):
            refusals.append(caught.value)
    assert refusals, "no call got as far as the keywords; add one to FIRST_ARGUMENTS"
    assert {(type(error), str(error).partition(":")[0]) for error in refusals} == {(TypeError, name)}
    options = [option.name for table in tables for option in table.options.values() if option.listed]
    assert [option for option in options if option not in documentation(name)] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_bound_with_its_signature_and_docstring(name):
    original, bound = getattr(octstats, name), getattr(matlab, name)
    assert (bound.__name__, bound.__doc__) == (name, original.__doc__)
    assert pickle.loads(pickle.dumps(bound)) is bound
    own, others = dict(parameters(name)), dict(parameters(name, matlab))
    if "dialect" in own:
        assert (own.pop("dialect").default, others.pop("dialect").default) == (OCTAVE, MATLAB)
    assert own == others
