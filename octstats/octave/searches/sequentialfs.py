"""Sequential feature selection."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Array, Mask
from ..._core.data import as_array, as_vector, check_not_swapped, data_arguments, is_pandas
from ..._core.errors import BadType, BadValue, public, shown
from ..._core.partition import Partition, Splits
from ..._core.scalars import count, flag, function, one_of
from ..._core.scheme import Scheme
from ..._core.sets import Validation
from ..._core.streams import Seed, uniforms_for
from ..._random.generators import Uniforms
from ..._search.greedy import Plan, search
from ..._search.scorer import FunctionScorer, Scorer
from ...criteria._criterion import Criterion
from ...criteria._scoring import BuiltInScorer
from ..history import History, history_of
from ..shared.options import Option, OptionTable, from_one, output_count, split_at_options
from ..shared.partition_arguments import fold_count
from ..shared.repetitions import read_splits, repetition_count, repetitions
from ..shared.running import check_function, running
from ..statset import settings_of, switch
from .report import SearchReport


def _validation_method(value: Any, name: str) -> Any:
    if isinstance(value, str):
        return one_of("resubstitution", "none")(value, f"{name}, as text,")
    return fold_count(value, name) if np.isscalar(value) or getattr(value, "size", 0) == 1 else value


OPTIONS = OptionTable(
    Option("CV", _validation_method, 10),
    Option("MCReps", count, 1),
    Option("Direction", one_of("forward", "backward"), "forward"),
    Option("KeepIn"),
    Option("KeepOut"),
    Option("NFeatures", count),
    Option("NullModel", flag, False),
    settings_of("sequentialfs"),
    Option("Progress", switch, True),
)


@overload
def sequentialfs(
    fun: Callable[..., Any], *arguments: Any, nargout: Literal[1] = 1, rng: Seed = None, **keywords: Any
) -> Mask: ...
@overload
def sequentialfs(
    fun: Callable[..., Any], *arguments: Any, nargout: Literal[2], rng: Seed = None, **keywords: Any
) -> tuple[Mask, History]: ...
@public
def sequentialfs(
    fun: Callable[..., Any], *arguments: Any, nargout: int = 1, rng: Seed = None, **keywords: Any
) -> Mask | tuple[Mask, History]:
    """Select columns one at a time, by a cross-validated criterion.

    Parameters
    ----------
    fun : callable
        ``fun(Xtrain, ytrain, Xtest, ytest)`` gives a loss *summed* over the test rows; lower is better.
        With other data it gets all the training parts, then all the test parts. `octstats.criteria`
        has fast ready ones.
    *arguments
        The data, such as X of shape (n, p) and y of shape (n,), then name/value pairs. Columns of the
        first data argument are selected.

        CV
            A number of folds (10); a `cvpartition`; a scikit-learn splitter or (train, test) index pairs;
            'resubstitution'; or 'none', which takes ``fun(X, y)`` as it is.
        MCReps
            How many random partitions to sum over (1).
        Direction
            'forward' (the default) or 'backward'.
        KeepIn, KeepOut
            Columns always or never selected: a bool mask, numbers from 1, or a DataFrame's column names.
        NFeatures
            Go on until this many columns are selected, whatever the criterion and MaxIter.
        NullModel
            Whether the selection may be empty (False).
        Options
            A `statset` struct. It reads Display ('off'), MaxIter (Inf), TolFun (1e-6 forward, 0 backward),
            TolTypeFun ('rel') and UseParallel (False).
        Progress
            False turns off the bar that a long search shows in a terminal or notebook.
    nargout : {1, 2}
    rng : int or numpy.random.Generator, optional
        A private source of random numbers for the folds.
    **keywords
        Any of the options, such as ``keep_in=[1]``.

    Returns
    -------
    tf : ndarray of bool, shape (p,)
        The selected columns.
    history : History
        With ``nargout=2``.

    Examples
    --------
    >>> from octstats import criteria, cvpartition, load, sequentialfs
    >>> d = load("hald")
    >>> cv = cvpartition(13, "LeaveOut")
    >>> tf, history = sequentialfs(criteria.least_squares(), d.ingredients, d.heat, "CV", cv, nargout=2)
    >>> tf, history.Added
    (array([ True,  True, False,  True]), array([4, 1, 2]))
    """
    wanted = output_count(nargout, 2)
    if hasattr(fun, "fit") and not isinstance(fun, type):
        raise BadType("the first argument must be a function; for a model, write criteria.estimator(model)")
    function(fun, "the first argument, fun,")
    values, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords)
    data = data_arguments(values)
    if data[0].ndim == 1:
        if len(data) > 1:
            check_not_swapped(data[0], data[1], "sequentialfs(fun, X, y)")
        data[0] = data[0].to_frame() if is_pandas(data[0]) else data[0].reshape(-1, 1)
    names = np.array(data[0].columns, dtype=object) if is_pandas(data[0]) else None
    plan = _plan(options, data[0].shape[1], names)
    in_sample = isinstance(options["CV"], str) and options["CV"] == "none"
    check_function(fun, len(data), in_sample)
    validation = Validation(_drawn(options, data, uniforms_for(rng)), in_sample)

    with running("sequentialfs", options) as (runners, progress):
        scorer: Scorer
        if isinstance(fun, Criterion):
            scorer = BuiltInScorer(fun, data, validation, runners, ~plan.keep_out)
        else:
            scorer = FunctionScorer(fun, data, validation, runners.spread)
        report = SearchReport(plan, options["Options"]["Display"], progress)
        report.start()
        outcome = search(scorer, plan, report.step)
        report.finish(outcome.selected)
    return outcome.selected if wanted == 1 else (outcome.selected, history_of(outcome, plan.forward, names))


def _plan(options: Mapping[str, Any], width: int, names: Array | None) -> Plan:
    keep_in, keep_out = (_column_mask(options[name], name, width, names) for name in ("KeepIn", "KeepOut"))
    if (both := keep_in & keep_out).any():
        raise BadValue(f"column {both.argmax() + 1} is in both KeepIn and KeepOut")
    size = options["NFeatures"]
    if size is not None and size > width - keep_out.sum():
        raise BadValue(f"NFeatures is {size}, but only {width - keep_out.sum()} columns are outside KeepOut")
    if size is not None and size < keep_in.sum():
        raise BadValue(f"NFeatures is {size}, but KeepIn has {keep_in.sum()} columns")
    forward, settings = options["Direction"] == "forward", options["Options"]
    return Plan(
        forward=forward,
        keep_in=keep_in,
        keep_out=keep_out,
        size=size,
        null_model=options["NullModel"],
        max_steps=settings["MaxIter"],
        tolerance=settings.get("TolFun", 1e-6 if forward else 0),
        relative=settings["TolTypeFun"] == "rel",
    )


def _column_mask(value: Any, name: str, width: int, names: Array | None) -> Mask:
    mask = np.zeros(width, dtype=bool)
    if value is None:
        return mask
    given = as_vector(as_array(list(value) if isinstance(value, set | frozenset) else value, name), name)
    if given.dtype == object:
        given = as_array(given.tolist(), name)
    if given.dtype == bool:
        if len(given) != width:
            raise BadValue(
                f"{name}, as a mask, must have one element for each of the {width} columns, not {len(given)}"
            )
        return given.copy()
    if given.dtype.kind == "U":
        for label in given.tolist():
            if names is None or not (names == label).any():
                raise BadValue(
                    f"{name} names the column {shown(label)}, but the data has no column of that name"
                )
            mask |= names == label
        return mask
    if len(given) == width > 1 and (given == 1).all():
        raise BadValue(f"{name} is all ones: write 1 for the first column, or use .astype(bool) for a mask")
    mask[from_one(given, name, width, ", or use .astype(bool) if it is a 0/1 mask")] = True
    return mask


def _drawn(options: Mapping[str, Any], data: Sequence[Any], stream: Uniforms) -> list[Splits]:
    method, rows = options["CV"], data[0].shape[0]
    first: Splits
    scheme: Scheme | None
    if isinstance(method, str):
        first, scheme = Partition.resubstitution(rows), None
    elif isinstance(method, int):
        if method > rows:
            raise BadValue(f"CV is {method} folds, but the data has only {rows} rows; give a smaller 'CV'")
        scheme = Scheme("kfold", rows, method)
        first = scheme.draw(stream)
    else:
        first, scheme = read_splits(method, "CV", data)
    return list(
        repetitions(first, scheme, repetition_count("sequentialfs", options["MCReps"], scheme), stream)
    )
