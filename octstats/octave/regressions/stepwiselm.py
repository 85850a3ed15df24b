"""Stepwise choice of a regression's terms."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public, shown, warn
from ..._core.scalars import at_least_zero, integer, one_of, real
from ..._core.struct_text import number_text
from ..._models.inference import has_little_freedom
from ..._search.stepwise import Round
from ...criteria._stepwise import GAINS, VALUE_NAMES, StepwiseLearner
from ..shared.options import Option, OptionTable, output_count
from .fitlm import GLM_OPTIONS, LINEAR_OPTIONS, M, glm_of
from .linear_model import GeneralizedLinearModel, LinearModel
from .model_call import ModelCall

_TESTS = ("sse", "deviance")
_THRESHOLDS = dict.fromkeys(_TESTS, (0.05, 0.10)) | dict.fromkeys(("aic", "bic"), (0, 0.01))
_THRESHOLDS |= {"rsquared": (0.1, 0.05), "adjrsquared": (0, -0.05)}


def step_count(value: object, name: str) -> float:
    return math.inf if at_least_zero(value, name) == math.inf else integer(value, name)


def _verbosity(value: object, name: str) -> int:
    level = int(value) if isinstance(value, bool) else integer(value, name)
    if level not in (0, 1, 2):
        raise BadValue(f"{name} must be 0, 1 or 2, not {level}")
    return level


THRESHOLD_OPTIONS = (Option("PEnter", real), Option("PRemove", real))
_OWN = (
    Option("Lower"),
    Option("Upper"),
    *THRESHOLD_OPTIONS,
    Option("NSteps", step_count, math.inf),
    Option("Verbose", _verbosity, 1),
)
_STEPWISELM = OptionTable(*LINEAR_OPTIONS, *_OWN, Option("Criterion", one_of(*_THRESHOLDS), "sse"))
_STEPWISEGLM = OptionTable(*GLM_OPTIONS, *_OWN, Option("Criterion", one_of(*_THRESHOLDS), "deviance"))


def thresholds(criterion: str, options: Mapping[str, Any]) -> tuple[float, float]:
    """PEnter and PRemove. A default gives way to the other one's value, where they would cross."""
    (enter, remove), given = _THRESHOLDS[criterion], (options["PEnter"], options["PRemove"])
    stricter, laxer = (max, min) if criterion in GAINS else (min, max)
    if given[0] is not None:
        enter, remove = given[0], laxer(remove, given[0]) if given[1] is None else given[1]
    elif given[1] is not None:
        enter, remove = stricter(enter, given[1]), given[1]
    if criterion in _TESTS and not (0 <= enter <= 1 and 0 <= remove <= 1):
        raise BadValue(f"PEnter and PRemove must be from 0 to 1, not {enter:g} and {remove:g}")
    if stricter(enter, remove) != enter:
        raise BadValue(
            f"PEnter ({enter:g}) must be at {'least' if criterion in GAINS else 'most'} PRemove "
            f"({remove:g}), or a term could enter and leave for ever"
        )
    return enter, remove


class _Printer:
    def __init__(self, level: int, criterion: str) -> None:
        self._level, self._steps, self._sign = level, 0, -1 if criterion in GAINS else 1
        self._measure = f"Change in {VALUE_NAMES[criterion]}" if criterion in VALUE_NAMES else "pValue"

    def __call__(self, found: Round, name: Callable[[int], str], line: dict[str, Any] | None) -> None:
        verb = "adding" if found.adding else "removing"
        if self._level == 2:
            for term, doubt in zip(found.terms.tolist(), found.doubts):
                print(f"   {self._measure} for {verb} {name(term)} is {number_text(self._sign * doubt)}")
        if line:
            self._steps += 1
            figures = [
                f"{field} = {value:.7g}"
                if field == "pValue" and value == value
                else f"{field} = {number_text(value)}"
                for field, value in line.items()
                if field not in ("Action", "TermName", "DF", "delDF")
            ]
            print(f"{self._steps}. {verb.title()} {line['TermName']}, {', '.join(figures)}", flush=True)


def _searched(kind: type[M], caller: str, call: ModelCall, dialect: Dialect) -> M:
    options, criterion = call.options, call.options["Criterion"]
    start, own_intercept = call.model(call.given_model, "the model", "constant")
    lower = call.model(options["Lower"], "Lower", "constant")[0]
    upper, upper_intercept = call.model(options["Upper"], "Upper", "interactions")
    if upper_intercept is False:
        if own_intercept:
            raise BadValue("the starting model has the intercept, which Upper lacks")
        own_intercept = False
    glm, estimated = glm_of(options, call.intercept(own_intercept))
    limits = (*thresholds(criterion, options), options["NSteps"])
    learner = StepwiseLearner(glm, estimated, start, lower, upper, criterion, *limits)
    data = call.data(glm.likelihood.distribution, learner.models)
    if options["Upper"] is not None:
        allowed = set(learner.design(upper, data.variables).terms)
        for name, model in (("the starting model", start), ("Lower", lower)):
            design = learner.design(model, data.variables)
            if beyond := [own for own, term in zip(design.term_names, design.terms) if term not in allowed]:
                raise BadValue(f"{name} has the term {shown(beyond[0])}, which Upper lacks")
    printer = _Printer(options["Verbose"], criterion) if options["Verbose"] else None
    chosen = learner.fit_rows(data.variables, *data.kept_rows(), printer)
    if printer and chosen.steps and len(chosen.steps["History"]) == 1:
        print("No terms to add to or remove from initial model.")
    rows, rank = int(data.kept.sum()), len(chosen.fit.coordinates)
    if rank > 1 and has_little_freedom(rows, rank) and (estimated or criterion in ("aic", "bic")):
        warn(
            f"{caller}: {criterion} chose {rank} coefficients on {rows} rows, which leaves almost no "
            "residual freedom, so the fit only seems good; give a smaller Upper, or judge it by crossval"
        )
    return kind._made(learner, data, chosen, dialect)._warn_of_faults(caller)


@public
def stepwiselm(
    X: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> LinearModel:
    """Choose the terms of a linear regression step by step.

    Each step adds the best term that passes ``PEnter`` or, if none does, removes the worst that passes
    ``PRemove``. A term enters only after its parts and leaves only before them, and a factor moves whole.
    All steps use the same rows: those that are complete in every variable that could enter.

    It takes the data and the options of `fitlm`: ``Intercept``, ``Weights``, ``Exclude``, ``VarNames``,
    ``CategoricalVars``, ``PredictorVars`` and ``ResponseVar``. The model is the first one ('constant').

    Parameters
    ----------
    Lower, Upper : model
        The terms that must stay ('constant'), and those that may enter ('interactions').
    Criterion : {'sse', 'aic', 'bic', 'rsquared', 'adjrsquared'}
        The p-value of the F test; the larger model's value less the smaller's; or the gain.
    PEnter, PRemove : float
        By default 0.05 and 0.10 for a test, 0 and 0.01 for 'aic' and 'bic', 0.1 and 0.05 for 'rsquared',
        and 0 and -0.05 for 'adjrsquared'.
    NSteps : int
        The most steps to take.
    Verbose : {1, 0, 2}
        1 prints each step, and 2 each candidate too.

    Returns
    -------
    LinearModel
        ``Steps`` records the search. Its p-values take no account of it; `crossval` repeats it in each fold.

    Examples
    --------
    >>> from octstats import load, stepwiselm
    >>> d = load("hald")
    >>> stepwiselm(d.ingredients, d.heat).Formula
    1. Adding x4, FStat = 22.7985, pValue = 0.0005762318
    2. Adding x1, FStat = 108.224, pValue = 1.105281e-06
    'y ~ 1 + x1 + x4'
    """
    output_count(nargout)
    return _searched(
        LinearModel, "stepwiselm", ModelCall(X, arguments, keywords, _STEPWISELM, dialect), dialect
    )


@public
def stepwiseglm(
    X: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> GeneralizedLinearModel:
    """Choose the terms of a generalised linear model step by step.

    It takes the options of `stepwiselm` (``Lower``, ``Upper``, ``PEnter``, ``PRemove``, ``NSteps``,
    ``Verbose``) and of `fitglm` (``Distribution``, ``Link``, ``Offset``, ``BinomialSize``, ``Intercept``,
    ``DispersionFlag``, ``Weights``, ``Exclude``, ``CategoricalVars``, ``PredictorVars``, ``ResponseVar``,
    ``VarNames``).

    Parameters
    ----------
    Criterion : {'deviance', 'sse', 'aic', 'bic', 'rsquared', 'adjrsquared'}
        The first is the p-value of the change in deviance: by chi-squared where the dispersion is fixed, and
        otherwise by F, with the larger model's deviance per degree of freedom as the dispersion.

    Returns
    -------
    GeneralizedLinearModel

    Examples
    --------
    >>> from octstats import load, stepwiseglm
    >>> d = load("fisheriris")
    >>> X, y = d.meas[50:], d.species[50:] == "virginica"
    >>> stepwiseglm(X, y, distribution="binomial", upper="linear", verbose=0).Formula
    'y ~ 1 + x2 + x3 + x4'
    """
    output_count(nargout)
    call = ModelCall(X, arguments, keywords, _STEPWISEGLM, dialect)
    return _searched(GeneralizedLinearModel, "stepwiseglm", call, dialect)
