"""ROC, precision-recall and other curves of a classifier's scores."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from ..._arrays import EPS, Floats, Ints, Mask
from ..._core.data import as_array, check_aligned, check_same_rows, finite_matrix, finite_vector, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public, shown
from ..._core.labels import MISSING, Labels, encode
from ..._core.priors import prior_word, read_prior
from ..._core.scalars import one_of
from ..._models.curves import running_totals
from ..shared.gaps import row_weights, warn_of_missing
from ..shared.models.options import lacking, switch
from ..shared.options import Option, OptionTable, output_count, outputs


class _Counts(NamedTuple):
    tp: Floats
    fn: Floats
    fp: Floats
    tn: Floats


# These take the counts as they are.
_COUNTS: dict[str, Callable[[_Counts], Floats]] = {
    "tp": lambda c: c.tp,
    "fn": lambda c: c.fn,
    "fp": lambda c: c.fp,
    "tn": lambda c: c.tn,
    "tp+fp": lambda c: c.tp + c.fp,
    **dict.fromkeys(("tpr", "sens", "reca"), lambda c: c.tp / c.tp[-1]),
    **dict.fromkeys(("fnr", "miss"), lambda c: c.fn / c.tp[-1]),
    **dict.fromkeys(("fpr", "fall"), lambda c: c.fp / c.fp[-1]),
    **dict.fromkeys(("tnr", "spec"), lambda c: c.tn / c.fp[-1]),
}
# These take them scaled so that each class adds up to its prior.
_SHARES: dict[str, Callable[[_Counts], Floats]] = {
    "rpp": lambda c: c.tp + c.fp,
    "rnp": lambda c: c.tn + c.fn,
    "accu": lambda c: c.tp + c.tn,
    **dict.fromkeys(("ppv", "prec"), lambda c: c.tp / (c.tp + c.fp)),
    "npv": lambda c: c.tn / (c.tn + c.fn),
    "f1score": lambda c: 2 * c.tp / (2 * c.tp + c.fp + c.fn),
}
_CRITERION = one_of(*_COUNTS, *_SHARES, "ecost")
_SIDES = np.array(["positive", "negative"])
# Expected costs within this share of the largest cost differ only by rounding.
_TIE = 16 * EPS


def _wanted_values(value: Any, name: str) -> Floats | None:
    if isinstance(value, str):
        one_of("all")(value, f"{name}, as text,")
        return None
    return np.unique(finite_vector(value, name))


OPTIONS = OptionTable(
    Option("XCrit", _CRITERION, "fpr"),
    Option("YCrit", _CRITERION, "tpr"),
    Option("NegClass"),
    Option("Weights"),
    Option("Prior", default="empirical", words=prior_word.words),
    Option("Cost", finite_matrix, 1 - np.eye(2)),
    Option("XVals", _wanted_values, words=["all"]),
    Option("TVals", _wanted_values, words=["all"]),
    Option("UseNearest", switch, True),
    lacking("NBoot", "scipy.stats.bootstrap gives intervals", 0),
    lacking("ProcessNaN", "replace the NaN scores first", "ignore"),
)


@overload
def perfcurve(
    labels: Any, scores: Any, posclass: Any, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any
) -> Floats: ...
@overload
def perfcurve(
    labels: Any, scores: Any, posclass: Any, *pairs: Any, nargout: Literal[2, 3, 4, 5], **keywords: Any
) -> tuple[Any, ...]: ...
@public
def perfcurve(
    labels: Any,
    scores: Any,
    posclass: Any,
    *pairs: Any,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """The ROC curve, or another: how two measures change with the score from which a row counts as positive.

    Parameters
    ----------
    labels : shape (n,)
    scores : shape (n,)
        Higher means more likely positive. Rows that lack a label or a score are left out, with a warning.
    posclass
        The positive label. 'true' and '1' also name a bool and a number.
    *pairs, **keywords
        XCrit, YCrit
            By default 'fpr' and 'tpr'; 'reca' and 'prec' give the precision-recall curve. The counts are
            'tp', 'fn', 'fp', 'tn' and 'tp+fp'. The rates are 'tpr' ('sens', 'reca'), 'fnr' ('miss'), 'fpr'
            ('fall'), 'tnr' ('spec'), 'ppv' ('prec'), 'npv', 'rpp', 'rnp', 'accu', 'f1score' and 'ecost'.
        XVals, TVals
            Gives only the points at these values of X, or at these thresholds; by default 'all'. AUC is
            then the area between the least and the greatest of them.
        UseNearest
            'on' (the default) gives the distinct points nearest to those values. 'off' gives the values
            themselves, each with the last point that does not pass it.
        NegClass
            The negative labels; by default 'all' the others.
        Weights
            One for each row.
        Prior
            'empirical' (the default), 'uniform', or two values: positive, negative.
        Cost
            Of shape (2, 2), true class down and predicted class across, positive first. By default each
            error costs 1.
    nargout : 1 to 5

    Returns
    -------
    X, Y, T
        The two measures at each threshold T, falling. The first point rejects every row, and repeats the
        highest score.
    AUC : float
        The area by trapezoids, over the points that are defined.
    OPTROCPT : shape (2,)
        X and Y at the first point of least expected cost.

    Examples
    --------
    >>> from octstats import perfcurve
    >>> x, y, t, auc = perfcurve(["no", "yes", "no", "yes"], [0.1, 0.3, 0.4, 0.8], "yes", nargout=4)
    >>> x, y, auc
    (array([0. , 0. , 0.5, 0.5, 1. ]), array([0. , 0.5, 0.5, 1. , 1. ]), 0.75)
    """
    wanted, options = output_count(nargout, 5), OPTIONS.parse(pairs, keywords, dialect)
    check_aligned(labels=labels, scores=scores, Weights=options["Weights"])
    if len(shape := getattr(scores, "shape", ())) == 2 and min(shape) > 1:
        raise BadValue(f"scores must be the positive class's column alone, not of shape {shape}")
    classes, values = encode(labels, "labels"), float_vector(scores, "scores")
    check_same_rows(labels=classes.codes, scores=values)
    weights = row_weights(options["Weights"], "Weights", labels=values)
    if options["Cost"].shape != (2, 2):
        raise BadValue(f"Cost must be of shape (2, 2), not {options['Cost'].shape}")
    positive, negative = _sides(classes, posclass, options["NegClass"])
    missing = np.isnan(values) | (classes.codes == MISSING)
    warn_of_missing("perfcurve", missing)
    used = (positive | negative) & ~missing & (weights > 0)
    for side, name in zip((positive, negative), _SIDES):
        if not (side & used).any():
            raise BadValue(f"there is no {name} row with a score and a weight")

    falling, *totals = running_totals(-values[used], (weights * positive)[used], (weights * negative)[used])
    tp, fp = (np.append(0, total) for total in totals)
    counts, sizes = _Counts(tp, tp[-1] - tp, fp, fp[-1] - fp), np.array([tp[-1], fp[-1]])
    prior = read_prior(options["Prior"], _SIDES, "Prior")
    scales = np.repeat((sizes / sizes.sum() if prior is None else prior) / sizes, 2)

    def measure(name: str) -> Floats:
        if name in _COUNTS:
            return _COUNTS[name](counts)
        shares = np.array(counts) * scales[:, None]
        with np.errstate(invalid="ignore"):
            return options["Cost"].ravel() @ shares if name == "ecost" else _SHARES[name](_Counts(*shares))

    x, y = measure(options["XCrit"]), measure(options["YCrit"])
    curve = np.array([x, y, 0 - np.append(falling[0], falling)])
    points, span = _part(curve, options)
    results: list[Any] = [*points, _area(x[span], y[span], options["XCrit"])]
    if wanted > 4:
        costs = measure("ecost")
        best = np.argmax(costs <= costs.min() + _TIE * np.abs(options["Cost"]).max())
        results.append(np.array([x[best], y[best]]))
    return outputs(wanted, *results)


def _part(curve: Floats, options: dict[str, Any]) -> tuple[Floats, Ints | slice]:
    """The columns (X, Y, T) that XVals or TVals ask for, and the places that lie within their range."""
    if options["XVals"] is None and options["TVals"] is None:
        return curve, slice(None)
    if options["XVals"] is not None and options["TVals"] is not None:
        raise BadValue("give XVals or TVals, not both")
    row, values = (0, options["XVals"]) if options["TVals"] is None else (2, options["TVals"])
    places = np.flatnonzero(~np.isnan(curve[row]))
    sign = 1 if row == 0 and curve[0, places[0]] <= curve[0, places[-1]] else -1
    rising, values = sign * curve[row, places], np.sort(sign * values)
    if (rising[1:] < rising[:-1] - _TIE).any():
        raise BadValue("XVals needs an XCrit that only rises or only falls")
    span = places[(rising >= values[0] - _TIE) & (rising <= values[-1] + _TIE)]
    if options["UseNearest"]:
        above = np.searchsorted(rising, values).clip(1, len(rising) - 1)
        values = np.unique(rising[above - (values - rising[above - 1] <= rising[above] - values)])
    # 0.1 * 3 is to reach a rate of 3 / 10, but a threshold is compared exactly.
    reached = np.searchsorted(rising, values + _TIE * (row == 0), "right")
    points = curve[:, places[np.maximum(reached - 1, 0)]]
    points[row] = sign * values
    return points, span


def _sides(classes: Labels, posclass: Any, negclass: Any) -> tuple[Mask, Mask]:
    def rows_of(value: Any, name: str) -> Mask:
        if isinstance(value, str) and classes.levels.dtype.kind in "biuf":
            # As in MATLAB, 'true' and '1' name labels that are not text.
            spelled = {f"{level:g}": level for level in classes.levels.tolist()}
            value = (spelled | {"true": True, "false": False}).get(value, value)
        listed = encode(value, name)
        classes.check_comparable(listed, f"labels and {name}")
        if unknown := set(listed.levels.tolist()) - set(classes.levels.tolist()):
            raise BadValue(
                f"{name} is {shown(min(unknown))}, but the labels are {shown(classes.levels.tolist())}"
            )
        return np.asarray(classes.codes_in(listed.levels) != MISSING)

    if as_array(posclass, "posclass").size != 1:
        raise BadValue(f"posclass must be one label, not {shown(posclass)}")
    positive = rows_of(posclass, "posclass")
    if negclass is None or (isinstance(negclass, str) and negclass.lower() == "all"):
        return positive, ~positive
    negative = rows_of(negclass, "NegClass")
    if (positive & negative).any():
        raise BadValue("NegClass holds the positive class")
    return positive, negative


def _area(x: Floats, y: Floats, name: str) -> float:
    defined = ~np.isnan(x + y)
    widths, y = np.diff(x[defined]), y[defined]
    if (widths > _TIE).any() and (widths < -_TIE).any():
        raise BadValue(
            f"XCrit {name!r} both rises and falls on this data, so it gives no curve; make it YCrit"
        )
    return float(np.abs(widths) @ (y[1:] + y[:-1]) / 2)
