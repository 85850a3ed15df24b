"""A whole search inside each outer training set, judged on rows that it never saw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.calls import Runners, check_parameters, parameter_names, real_criterion, serially
from ..._core.data import take_columns, take_rows
from ..._core.dialect import Dialect
from ..._core.errors import BadType, BadValue, warn
from ..._core.labels import Labels
from ..._core.partition import Partition, Splits, each_split, splits_from
from ..._core.pickling import exported
from ..._core.scheme import Scheme
from ..._core.sets import Validation
from ..._core.streams import Seed
from ..._core.struct import Struct
from ..._core.struct_text import number_text
from ...criteria._criterion import Criterion
from ..cvpartition import cvpartition
from ..history import History
from ..shared.progress import Progress
from ..shared.repetitions import read_splits, repetitions
from ..shared.running import check_function, running
from ..shared.tables import Tabular
from .arguments import Wording, as_function, drawn_validation, is_in_sample, read_validation
from .assembly import Search
from .report import SearchReport

_OUTER_FOLDS = 5


@exported
class NestedResult(Tabular, Struct):
    """What `nestedfs` returns. It prints as a table of the columns that were ever chosen.

    Attributes
    ----------
    Crit, SE : float
        The loss of the whole procedure for each outer test row, and its standard error over the outer sets.
    SetCrit : ndarray, shape (outer sets,)
        The mean loss on each outer test set.
    In : ndarray of bool, shape (outer sets, columns)
        What the search selected on each outer training set.
    Frequency : ndarray, shape (columns,)
        The share of those searches that selected each column.
    tf : ndarray of bool, shape (columns,)
        What it selects on all rows: the selection to report, with ``Crit`` as its error.
    History : History
        Of that search.
    Names : ndarray, shape (columns,)
    """

    Crit: float
    SE: float
    SetCrit: Floats
    In: Mask
    Frequency: Floats
    tf: Mask
    History: History
    Names: Array

    def _shown(self) -> tuple[str, list[str], list[list[Any]]]:
        sets = (
            f"SE {number_text(self.SE)}, on {len(self.In)} outer sets"
            if len(self.In) > 1
            else "on 1 outer set"
        )
        caption = f"Criterion {number_text(self.Crit)}, {sets}"
        rows = [
            [column + 1, self.Names[column], float(self.Frequency[column]), "yes" * bool(self.tf[column])]
            for column in np.argsort(-self.Frequency, kind="stable").tolist()
            if self.Frequency[column] or self.tf[column]
        ]
        return caption, ["Column", "Name", "Frequency", "On all rows"], rows


def nested(
    fun: Any, data: Sequence[Any], options: Mapping[str, Any], words: Wording, rng: Seed, dialect: Dialect
) -> NestedResult:
    search = Search.of(fun, data, options, words, options["Search"] == "bestsubset")
    judge = _judge(search.fun, len(data), options, words)
    inner, inner_scheme = read_validation(options["CV"], words["CV"], data, dialect)
    if options["OuterCV"] is None and inner_scheme is None and not isinstance(options["CV"], str):
        outer, outer_scheme = inner, None
    else:
        method = _OUTER_FOLDS if options["OuterCV"] is None else options["OuterCV"]
        outer, outer_scheme = read_validation(method, words["OuterCV"], data, dialect)
    if outer_scheme and outer_scheme.kind == "resubstitution":
        raise BadValue(f"{words['OuterCV']} cannot be resubstitution, whose test rows the search has seen")
    # Folds that are still to be drawn follow the strata and groups of the other level, whichever has them.
    if outer is None and outer_scheme and inner_scheme:
        outer_scheme = _like(outer_scheme, inner_scheme)
    if inner_scheme and outer_scheme and (alike := _like(inner_scheme, outer_scheme)) is not inner_scheme:
        inner, inner_scheme = None, alike
    stream: Any = dialect.uniforms(rng) if rng is not None else None
    whole = drawn_validation(inner, inner_scheme, options, words, stream)
    (outer,) = repetitions(outer, outer_scheme, 1, stream)
    validation = Validation([outer])
    search = replace(search, plan=replace(search.plan, runs=len(outer) + 1))
    # All drawn here and in order, so that a parallel run has the serial one's folds.
    inners = [
        _inside(train, whole, inner_scheme, options["CV"], data, words, stream)
        for train, _ in each_split([outer])
    ]

    result = search.reported(data, whole, options)
    judge_name = "fun" if options["OuterFun"] is None else words["OuterFun"]
    job = partial(_outer_set, search, judge, judge_name, data, outer, inners)
    with running(words.caller, options) as (runners, _):
        masks, losses, notes = zip(*validation.each(job, "the outer validation", runners.spread))
    if first := next(((number, own[0]) for number, own in enumerate(notes, 1) if own), None):
        warn(f"{words.caller}: on outer set {first[0]}, {first[1]}")
    if np.isnan(losses).any():
        number = np.isnan(losses).argmax() + 1
        warn(
            f"{words.caller}: Crit is NaN, since {judge_name} is on outer set {number}; is there "
            "NaN in the data?"
        )
    means = validation.means(np.array(losses))
    return NestedResult(
        Crit=sum(losses) / validation.divisor,
        SE=float(validation.standard_errors(means)),
        SetCrit=means,
        In=np.array(masks),
        Frequency=np.mean(masks, axis=0),
        tf=result.selected,
        History=result.history,
        Names=result.history.Names,
    )


def _judge(
    fun: Callable[..., Any], data_arguments: int, options: Mapping[str, Any], words: Wording
) -> Callable[..., Any]:
    """The loss on the outer test rows."""
    if options["OuterFun"] is None:
        if isinstance(fun, Criterion):
            return fun.held_out
        if is_in_sample(options):
            raise BadType(
                f"with {words['CV']} 'none', fun has no test rows; give {words['OuterFun']}, "
                "a function of (Xtrain, ytrain, Xtest, ytest) that sums the loss on them"
            )
        return fun
    judge = as_function(options["OuterFun"], words["OuterFun"])
    if isinstance(judge, Criterion):
        check_function(judge, data_arguments, in_sample=False)
    else:
        check_parameters(judge, words["OuterFun"], parameter_names(data_arguments, "train", "test"))
    return judge


def _outer_set(
    search: Search,
    judge: Callable[..., Any],
    judge_name: str,
    data: Sequence[Any],
    outer: Splits,
    inners: list[Validation],
    number: int,
) -> tuple[Mask, float, list[str]]:
    train, test = (
        [take_rows(part, rows) for part in data]
        for rows in (outer.train_rows(number), outer.test_rows(number))
    )
    silence = SearchReport(search.plan, search.units, search.is_exhaustive, "off", Progress("", False))
    result = search.run(train, inners[number], Runners(serially, serially), silence)
    for side in (train, test):
        side[0] = take_columns(side[0], result.selected.nonzero()[0])
    return result.selected, real_criterion(judge(*train, *test), judge_name), result.cautions


def _by_row(scheme: Scheme) -> list[Labels | None]:
    """Its classes and groups, for every row."""
    return [
        own if own is None or scheme.known is None else own.spread(scheme.known)
        for own in (scheme.classes, scheme.groups)
    ]


def _cut(scheme: Scheme, labels: list[Labels | None], known: Mask, rows: Ints) -> Scheme:
    """The same kind of partition, of these rows and with these labels."""
    kept = rows[known[rows]]
    classes, groups = (own and Labels(own.codes[kept], own.levels).without_unused() for own in labels)
    amount = scheme.amount
    if scheme.kind == "kfold":
        amount = min(amount, len(groups.levels) if groups else len(kept))
    elif amount >= 1 and len(kept) != scheme.size:
        amount /= scheme.size
    return replace(
        scheme,
        rows=len(rows),
        amount=amount,
        known=None if len(kept) == len(rows) else known[rows],
        classes=classes if scheme.kind in ("kfold", "holdout") else None,
        groups=groups and groups.by_appearance(),
    )


def _known(scheme: Scheme) -> Mask:
    return np.ones(scheme.rows, dtype=bool) if scheme.known is None else scheme.known


def _like(scheme: Scheme, other: Scheme) -> Scheme:
    """With the strata and the groups of the other, where it has none of its own."""
    own, known = _by_row(scheme), _known(scheme) & _known(other)
    labels = [mine or theirs for mine, theirs in zip(own, _by_row(other))]
    is_same = all(new is old for new, old in zip(labels, own)) and known.sum() == scheme.size
    return (
        scheme
        if is_same or scheme.kind == "resubstitution"
        else _cut(scheme, labels, known, np.arange(scheme.rows))
    )


def _inside(
    rows: Ints,
    whole: Validation,
    scheme: Scheme | None,
    method: Any,
    data: Sequence[Any],
    words: Wording,
    rng: Seed,
) -> Validation:
    """The inner validation, on the rows of one outer training set."""
    if scheme is not None:
        scheme = _cut(scheme, _by_row(scheme), _known(scheme), rows)
        return Validation(list(repetitions(None, scheme, len(whole.repetitions), rng)))
    if isinstance(method, str):
        return Validation([Partition.resubstitution(len(rows))], whole.in_sample)
    if hasattr(method, "split") and not isinstance(method, cvpartition):
        return Validation([read_splits(method, words["CV"], [take_rows(part, rows) for part in data[:2]])[0]])
    # Given sets keep the rows that are left.
    splits = whole.repetitions[0]
    sides = ([np.isin(rows, side).nonzero()[0] for side in pair] for pair in each_split([splits]))
    kept = [(train, test) for train, test in sides if len(train) and len(test)]
    if not kept:
        raise BadValue(
            "an outer training set leaves none of the inner splits both training and test rows; "
            f"give {words['OuterCV']} other sets than {words['CV']}, or give more of them"
        )
    return Validation([splits_from(kept, len(rows))])
