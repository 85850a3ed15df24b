"""Cross-validation of a function, or of a prediction error."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..._arrays import Array
from ..._core.calls import check_parameters
from ..._core.data import (
    as_array,
    as_vector,
    check_aligned,
    check_not_swapped,
    data_arguments,
    float_vector,
    is_pandas,
    row_count,
)
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, public, shown, warn
from ..._core.labels import MISSING, Labels, encode
from ..._core.partition import Splits
from ..._core.scalars import count, function
from ..._core.scheme import Kind, Scheme
from ..._core.sets import SetCalls, Validation
from ..._core.streams import Seed
from ...criteria import estimator
from ...criteria._criterion import Criterion
from ...criteria._scoring import BuiltInScorer
from ..shared.models.base import Model
from ..shared.models.template import Template
from ..shared.options import Option, OptionTable, output_count, split_at_options
from ..shared.partition_arguments import (
    at_most_one,
    fold_count,
    holdout_amount,
    present,
    read_custom,
    read_scheme,
)
from ..shared.repetitions import read_splits, repetition_count, repetitions
from ..shared.running import check_function, running
from ..statset import settings_of, switch

OPTIONS = OptionTable(
    Option("KFold", fold_count),
    Option("Holdout", holdout_amount),
    Option("Leaveout", present, alone=True),
    Option("Partition"),
    Option("Given"),
    Option("Stratify"),
    Option("MCReps", count, 1),
    Option("Predfun", function),
    settings_of("crossval"),
    Option("Progress", switch, True),
)
_KINDS: dict[str, Kind] = {"KFold": "kfold", "Holdout": "holdout", "Leaveout": "leaveout"}

SetJob = Callable[[Validation], SetCalls]


@public
def crossval(
    fun: Callable[..., Any] | str | Model | Template,
    *arguments: Any,
    nargout: int = 1,
    rng: Seed = None,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Evaluate a function on each test set, estimate a prediction error, or cross-validate a model.

    Parameters
    ----------
    fun : callable, 'mse', 'mcr' or model
        ``fun(train parts..., test parts...)`` is called once per test set. With 'mse' or 'mcr' the last
        data argument is the response y, and ``Predfun(Xtrain..., ytrain, Xtest...)`` predicts it.
        A model, as from `fitcdiscr`, takes no data: the options and the result are those of its
        ``crossval`` method. A template is a criterion, and counts each set's errors.
    *arguments
        The data, each with n rows, then name/value pairs.

        KFold, Holdout, Leaveout, Partition, Given
            At most one: a number of folds (min(10, n)); a fraction or count of rows; 1; a `cvpartition`,
            a scikit-learn splitter or (train, test) index pairs; each row's fold.
        Stratify
            Labels to spread evenly; not with Partition or Given.
        MCReps
            How many random partitions to run (1).
        Predfun
            The function that predicts, for 'mse' and 'mcr'.
        Options
            A `statset` struct. It reads UseParallel.
        Progress
            False turns off the bar that a long run shows in a terminal or notebook.
    rng : int or numpy.random.Generator, optional
        A private source of random numbers for the folds.
    **keywords
        Any of the options, such as ``kfold=5``.

    Returns
    -------
    float or ndarray
        For 'mse' and 'mcr', the mean error: in Octave's dialect the mean of each set's mean, in MATLAB's
        the mean over all tested rows. Scalar results of ``fun`` have in Octave's the shape (repetitions,
        sets), less any axis of length 1, and in MATLAB's are one vector. Vectors give one row per test set,
        and a matrix is flattened into its row column by column.

    Examples
    --------
    >>> import numpy as np
    >>> from octstats import crossval
    >>> y = np.array([1, 1, 1, 1, 2])
    >>> crossval("mcr", y, y, "Predfun", lambda Xtrain, ytrain, Xtest: np.ones(len(Xtest)), "Leaveout", 1)
    0.2
    """
    if isinstance(fun, Model):
        return fun.crossval(*arguments, rng=rng, nargout=nargout, **keywords)
    output_count(nargout)
    if isinstance(fun, Template):
        fun = estimator(fun)
    if not isinstance(fun, str) and (not callable(fun) or not (arguments or keywords)):
        raise BadType(
            "the first argument must be a model, as from fitcdiscr, or else a function, 'mse' or 'mcr' with "
            f"data after it, not {shown(fun)}"
            + "; for scikit-learn's, write crossval(criteria.estimator(model), X, y)"
            * hasattr(fun, "fit")
        )
    values, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    data = data_arguments(values)
    if isinstance(fun, str):
        fun = dialect.word(fun, "the first argument, as text,", "mse", "mcr")
    job = _job(fun, options["Predfun"], data)
    first, scheme = _first_splits(options, data, dialect)
    total = repetition_count("crossval", options["MCReps"], scheme)

    results: list[Any] = []
    validations = []
    with running("crossval", options) as (runners, progress):
        for repetition, splits in enumerate(repetitions(first, scheme, total, rng)):
            progress.label = f"crossval, repetition {repetition + 1} of {total}" if total > 1 else "crossval"
            validation = Validation([splits], numbered_from=repetition if total > 1 else None)
            validations.append(validation)
            if isinstance(fun, Criterion):
                results += BuiltInScorer(fun, data, validation, runners).losses_by_set().tolist()
            else:
                results += job(validation).spread(runners.spread)
    if isinstance(fun, str):
        if fun == "mse" and np.isnan(results).any():
            _warn_of_nan(results, validations, data[-1])
        sizes = np.concatenate([validation.test_sizes for validation in validations])
        return float(np.sum(results) / sizes.sum() if dialect.pools_rows else np.mean(results / sizes))
    table = _stacked(results, validations)
    is_matrix = table.shape[1] == 1 and dialect.row_per_repetition
    shaped = (table.reshape(total, -1) if is_matrix else table).squeeze()
    return shaped if shaped.ndim else shaped.item()


def _job(fun: Callable[..., Any] | str, predict: Callable[..., Any] | None, data: Sequence[Any]) -> SetJob:
    if not isinstance(fun, str):
        if predict is not None:
            raise BadValue("Predfun goes with 'mse' or 'mcr' as the first argument, not with a function")
        check_function(fun, len(data), in_sample=False)
        return partial(_function_calls, fun, data)
    if predict is None or len(data) < 2:
        raise BadValue(f"{fun!r} needs X, y and a function: write crossval({fun!r}, X, y, 'Predfun', f)")
    check_not_swapped(data[0], data[-1], f"crossval({fun!r}, X, y, 'Predfun', f)")
    stems = ["X"] if len(data) == 2 else [f"X{number}" for number in range(1, len(data))]
    check_parameters(
        predict, "Predfun", [*(f"{x}train" for x in stems), "ytrain", *(f"{x}test" for x in stems)]
    )
    if fun == "mse":
        return partial(
            _prediction_calls, predict, data, partial(_squared_errors, float_vector(data[-1], "y"))
        )
    return partial(_prediction_calls, predict, data, partial(_mismatches, encode(data[-1], "y")))


def _first_splits(
    options: Mapping[str, Any], data: Sequence[Any], dialect: Dialect
) -> tuple[Splits | None, Scheme | None]:
    """The sets that were given, or the scheme to draw them from, or both."""
    rows, labels = data[0].shape[0], options["Stratify"]
    chosen = at_most_one(options, *_KINDS, "Partition", "Given") or "KFold"
    for name in ("Stratify", "Given"):
        for number, part in enumerate(data, 1):
            check_aligned(**{f"data argument {number}": part, name: options[name]})
    if chosen not in _KINDS and labels is not None:
        raise BadValue(f"Stratify cannot be combined with {chosen}")
    if chosen == "Partition":
        return read_splits(options[chosen], chosen, data)
    if chosen == "Given":
        partition = read_custom(options[chosen], chosen)
        if partition.rows != rows:
            raise BadValue(f"Given has {partition.rows} rows, but the data has {rows}")
        return partition, None
    if labels is not None and np.prod(np.shape(labels)) != rows:
        raise BadValue(f"Stratify must have a label for each of the {rows} rows, not {shown(labels)}")
    subject = rows if labels is None else labels
    return None, read_scheme("crossval", subject, _KINDS[chosen], options[chosen], dialect=dialect)


def _function_calls(fun: Callable[..., Any], data: Sequence[Any], validation: Validation) -> SetCalls:
    def read(value: Any, number: int) -> Array:
        if value is None:
            raise BadType(
                f"fun returned None on {validation.place(number)}; it must return a number or an array"
            )
        # A copy, since a function may return the same buffer each time.
        return as_array(value, "the result of fun").copy()

    return SetCalls(fun, "fun", data, validation, read)


def _prediction_calls(
    predict: Callable[..., Any],
    data: Sequence[Any],
    errors: Callable[[Array, Array], Array],
    validation: Validation,
) -> SetCalls:
    def read(value: Any, number: int) -> float:
        splits, index = validation.sets[number]
        test, predicted = splits.test_rows(index), as_array(value, "the predictions")
        if value is None or predicted.size != len(test):
            raise BadValue(
                f"Predfun must return {len(test)} predictions on {validation.place(number)}, "
                f"not {shown(value)}"
            )
        for part in filter(is_pandas, data if is_pandas(value) else ()):
            if not value.index.equals(labels := part.index.take(test)):
                check_aligned(**{"the test rows": labels.to_series(), "the predictions of Predfun": value})
        return float(errors(test, as_vector(predicted, "the predictions")).sum())

    return SetCalls(lambda *parts: predict(*parts[:-1]), "Predfun", data, validation, read)


def _squared_errors(y: Array, rows: Array, predicted: Array) -> Array:
    return np.square(y[rows] - float_vector(predicted, "the predictions"))


def _mismatches(y: Labels, rows: Array, predicted: Array) -> Array:
    codes = y.codes[rows]
    if (codes == MISSING).any():
        raise BadValue(
            f"y has a missing label in row {rows[codes.argmin()] + 1} (counting from 1), which is tested"
        )
    guessed = encode(predicted, "the predictions")
    y.check_comparable(guessed, "y and the predictions")
    return np.not_equal(codes, guessed.codes_in(y.levels))


def _place(validations: Sequence[Validation], number: int) -> str:
    repetition, index = divmod(number, len(validations[0]))
    return validations[repetition].place(index)


def _warn_of_nan(results: Sequence[float], validations: Sequence[Validation], y: Any) -> None:
    if missing := int(np.isnan(float_vector(y, "y")).sum()):
        cause = f"y has NaN in {row_count(missing)}; drop them first"
    else:
        place = _place(validations, int(np.isnan(results).argmax()))
        cause = f"Predfun predicted NaN on {place}; the usual cause is NaN in X"
    warn(f"crossval: the mean squared error is NaN, since {cause}")


def _stacked(results: Sequence[Any], validations: Sequence[Validation]) -> Array:
    """One row per test set."""
    if isinstance(results[0], float):
        return np.array(results)[:, None]
    shapes = [result.squeeze().shape for result in results]
    for number, shape in enumerate(shapes):
        if shape != shapes[0]:
            raise BadValue(
                "fun must return results of one size, but "
                f"{validations[0].place(0)} gave shape {results[0].shape} "
                f"and {_place(validations, number)} gave {results[number].shape}"
            )
    return np.array([result.ravel(order="F") for result in results])
