"""cvpartition, with test, training, repartition and summary."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from .._arrays import Ints, Mask
from .._core.data import check_aligned, float_vector, is_pandas
from .._core.dialect import OCTAVE, Dialect
from .._core.errors import BadType, BadValue, named, public, shown
from .._core.labels import encode_rows
from .._core.partition import Partition, each_split
from .._core.scalars import is_default
from .._core.scheme import Kind, Scheme
from .._core.streams import Seed, seed_key
from .._random import octave as drawing
from .._random.generators import Lecuyer, Twister, Uniforms
from ._partition_text import as_html, as_text, title
from ._summary import Summary, summarise
from .shared.options import from_one, output_count
from .shared.partition_arguments import KINDS, OPTIONS, chosen_kind, read_custom, read_scheme


class cvpartition:
    """An immutable partition of rows into training and test sets.

    Parameters
    ----------
    *arguments
        The number of rows, or their labels (shape (n,); stratified unless ``'Stratify', False``),
        then one of ``'KFold'[, k]`` (the default; k = min(10, n)), ``'HoldOut'[, p]`` (a fraction or a
        count; 0.1), ``'LeaveOut'`` and ``'Resubstitution'``. ``'GroupingVariables', g`` keeps each group
        whole. Or ``'CustomPartition', sets`` alone: each row's fold, or a bool column per test set.
    rng : int or numpy.random.Generator, optional
        A private source of random numbers, in place of the stream that `rng` seeds.
    **keywords
        Any of the options, such as ``kfold=5``.

    Examples
    --------
    >>> from octstats import cvpartition, rng
    >>> rng(1)
    >>> c = cvpartition(13, "KFold", 5)
    >>> c.TestSize
    array([3, 3, 2, 3, 2])
    >>> int(c.test(1).sum()), int(c.training(1).sum())
    (3, 10)
    """

    _partition: Partition
    _scheme: Scheme | None
    _kind: Kind
    _dialect = OCTAVE
    _rows: Any = None
    """A frame with no column, and the row labels of the pandas argument that it was made from."""

    @named("cvpartition")
    def __init__(
        self, *arguments: Any, rng: Seed = None, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
    ) -> None:
        output_count(nargout)
        has_subject = bool(arguments) and not isinstance(arguments[0], str)
        given = OPTIONS.given(arguments[has_subject:], keywords, dialect)
        chosen = chosen_kind(given)
        stream = dialect.uniforms(rng)
        for labelled in filter(is_pandas, [*arguments[:1], *given.values()]):
            vars(self).update(_rows=sys.modules["pandas"].DataFrame(index=labelled.index))
        if chosen == "CustomPartition":
            if has_subject or sum(value is not None for value in given.values()) > 1:
                raise BadValue(
                    "CustomPartition takes no other argument; write cvpartition('CustomPartition', sets)"
                )
            _fill(self, read_custom(given[chosen], chosen), None, dialect)
            return
        if not has_subject:
            raise BadType("the first argument must be the number of rows, their labels, or 'CustomPartition'")
        scheme = read_scheme(
            "cvpartition",
            arguments[0],
            KINDS[chosen],
            given.get(chosen),
            given.get("Stratify"),
            given.get("GroupingVariables"),
            dialect=dialect,
        )
        _fill(self, scheme.draw(stream), scheme, dialect)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle must open without pandas."""
        return {name: value for name, value in vars(self).items() if name != "_rows"}

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cvpartition: a partition is read-only, so {name} cannot be set")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"cvpartition: a partition is read-only, so {name} cannot be deleted")

    @property
    def NumObservations(self) -> int:
        """The number of rows, missing ones included."""
        return self._partition.rows

    @property
    def NumTestSets(self) -> int:
        """The number of test sets."""
        return self._partition.sets

    @property
    def TrainSize(self) -> Any:
        """The size of each training set: an int for holdout and resubstitution, else an array."""
        return self._sizes(self._partition.train_sizes)

    @property
    def TestSize(self) -> Any:
        """The size of each test set: an int for holdout and resubstitution, else an array."""
        return self._sizes(self._partition.test_sizes)

    @property
    def Type(self) -> str:
        """'kfold', 'holdout', 'leaveout' or 'resubstitution'."""
        return self._kind

    @property
    def IsCustom(self) -> bool:
        """Whether the sets were given, not drawn."""
        return self._scheme is None

    @property
    def IsGrouped(self) -> bool:
        """Whether groups are kept whole."""
        return self._scheme is not None and self._scheme.groups is not None

    @property
    def IsStratified(self) -> bool:
        """Whether the partition was made from class labels."""
        return self._scheme is not None and self._scheme.classes is not None

    def _sizes(self, sizes: Ints) -> Any:
        return int(sizes[0]) if self._kind in ("holdout", "resubstitution") else sizes

    @public
    def test(self, i: Any = 1, *, nargout: int = 1) -> Mask:
        """The mask of test set ``i``, counting from 1; for a vector or 'all', a column per set."""
        output_count(nargout)
        return self._masks(self._partition.test_mask, i)

    @public
    def training(self, i: Any = 1, *, nargout: int = 1) -> Mask:
        """The mask of training set ``i``, counting from 1; for a vector or 'all', a column per set."""
        output_count(nargout)
        return self._masks(self._partition.train_mask, i)

    def _masks(self, mask: Callable[[int], Mask], i: Any) -> Mask:
        sets = self._partition.sets
        if type(i) is int and 1 <= i <= sets:
            return mask(i - 1)
        if is_pandas(i) and len(i) == self.NumObservations != sets:
            # pandas calls a callable that it is indexed with.
            raise BadType("i must be a set number, not data; index with the call, as in frame[c.test(1)]")
        if isinstance(i, str):
            self._dialect.word(i, "i, as text,", "all")
            indices = list(range(sets))
        else:
            hint = ", or loop over range(1, c.NumTestSets + 1)"
            indices = [0] if is_default(i) else from_one(i, "the set number", sets, hint).tolist()
        return mask(indices[0]) if len(indices) == 1 else np.array([mask(index) for index in indices]).T

    @public
    def repartition(self, seed: Any = None, *, rng: Seed = None, nargout: int = 1) -> "cvpartition":
        """A new draw of the same kind. See `repartition`."""
        output_count(nargout)
        scheme = self._scheme
        if scheme is None:
            raise BadValue("a custom partition cannot be drawn again")
        if not is_default(seed) and rng is not None:
            raise BadValue("give a seed or rng, not both")
        if isinstance(seed, str):
            self._dialect.word(seed, "a seed that is text", "legacy")
            if self._kind != "kfold" or self.IsGrouped or self.IsStratified:
                raise BadValue("'legacy' is for plain k-fold partitions only")
            partition = scheme.partition(drawing.ramp(scheme.size, self.NumTestSets), self.NumTestSets)
        else:
            stream = self._dialect.uniforms(rng) if is_default(seed) else _seeded(seed, self._dialect)
            partition = scheme.draw(stream, again=True)
        drawn = wrapped(partition, scheme, self._dialect)
        vars(drawn).update(_rows=self._rows)
        return drawn

    @public
    def summary(self, *, nargout: int = 1) -> Summary:
        """The rows of each class or group in each set. See `summary`."""
        output_count(nargout)
        return summarise(self._scheme, self._partition)

    @public
    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Training and test indices from 0, so that scikit-learn takes a partition as ``cv=``.

        ``groups`` are refused if the partition has rows of one group on both sides of a split.
        """
        if X is not None and (rows := X.shape[0] if hasattr(X, "shape") else len(X)) != self.NumObservations:
            raise BadValue(f"the partition is of {self.NumObservations} rows, but X has {rows}")
        check_row_order(self, "the partition", X, y)
        if groups is not None:
            _check_whole(groups, self._partition)
        return ((train, test.copy()) for train, test in each_split([self._partition]))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """`NumTestSets`, for scikit-learn."""
        return self.NumTestSets

    @property
    def _title(self) -> str:
        return title(self._kind, self.IsStratified, self.IsGrouped)

    def __repr__(self) -> str:
        flags = {name: getattr(self, name) for name in ("IsCustom", "IsGrouped", "IsStratified")}
        return as_text(self._title, self._partition, self._dialect.printed_sizes, **flags)

    def _repr_html_(self) -> str:
        return as_html(self._title, self._partition)


def _check_whole(groups: Any, partition: Partition) -> None:
    labels = encode_rows(groups, "groups")
    if len(labels.codes) != partition.rows:
        raise BadValue(f"the partition is of {partition.rows} rows, but groups has {len(labels.codes)}")
    if len(split := partition.split_groups(labels.codes)):
        raise BadValue(
            f"the partition trains and tests on rows of the same group, for {len(split)} of the groups, such "
            f"as {shown(labels.levels[split[0]])}; make it with 'GroupingVariables', groups"
        )


def _seeded(seed: Any, dialect: Dialect) -> Uniforms:
    numbers = float_vector(seed, "the seed").tolist()
    if len(numbers) == 1 and "rand('seed', s)" not in dialect.unknown_draws:
        return Lecuyer(numbers[0])
    return Twister(dialect.rules.key(seed_key(numbers)))


def _fill(c: cvpartition, partition: Partition, scheme: Scheme | None, dialect: Dialect) -> cvpartition:
    if scheme is not None:
        kind, dialect = scheme.kind, scheme.dialect
    elif partition.sets == 1:
        kind = "resubstitution" if partition.resubstitutes else "holdout"
    else:
        kind = "leaveout" if partition.sets == partition.rows else "kfold"
    vars(c).update(_partition=partition, _scheme=scheme, _kind=kind, _dialect=dialect)
    return c


def wrapped(partition: Partition, scheme: Scheme | None, dialect: Dialect) -> cvpartition:
    """Sets that are drawn already. With no scheme they are custom; with one, its own dialect holds."""
    return _fill(object.__new__(cvpartition), partition, scheme, dialect)


def unwrapped(c: object) -> tuple[Partition, Scheme | None]:
    """The sets of a cvpartition, and the scheme that drew them unless they are custom."""
    checked = checked_partition(c)
    return checked._partition, checked._scheme


def check_row_order(c: object, name: str, *data: Any) -> None:
    """Refuse a partition that was made from the data's rows in another order, and so splits its groups."""
    if isinstance(c, cvpartition) and c._rows is not None:
        for part in data:
            check_aligned(**{"the data": part, f"the labels of {name}": c._rows})


def checked_partition(c: object) -> cvpartition:
    if not isinstance(c, cvpartition):
        raise BadType(f"the first argument must be a cvpartition, not {shown(c)}")
    return c


@public
def test(c: cvpartition, i: Any = 1, *, nargout: int = 1) -> Mask:
    """The rows of a test set, as a bool mask of length ``c.NumObservations``.

    ``i`` counts from 1. For a vector of set numbers or ``'all'`` there is one column per set.

    Examples
    --------
    >>> from octstats import cvpartition, test
    >>> test(cvpartition(3, "LeaveOut"), 2)
    array([False,  True, False])
    """
    return checked_partition(c).test(i, nargout=nargout)


test.__test__ = False  # type: ignore[attr-defined]


@public
def training(c: cvpartition, i: Any = 1, *, nargout: int = 1) -> Mask:
    """The rows of a training set, in the form that `test` gives.

    Examples
    --------
    >>> from octstats import cvpartition, training
    >>> training(cvpartition(3, "LeaveOut"), 2)
    array([ True, False,  True])
    """
    return checked_partition(c).training(i, nargout=nargout)


@public
def repartition(c: cvpartition, seed: Any = None, *, rng: Seed = None, nargout: int = 1) -> cvpartition:
    """A new draw of the same kind of partition.

    Parameters
    ----------
    c : cvpartition
        Not a custom one.
    seed : number, vector or 'legacy', optional
        Draw as after ``rand('seed', s)`` (a number) or ``rand('state', s)`` (a vector), leaving the
        global stream alone. 'legacy' gives unshuffled blocks, for plain k-fold only.
    rng : int or numpy.random.Generator, optional
        As for `cvpartition`.

    Examples
    --------
    >>> from octstats import cvpartition, repartition
    >>> repartition(cvpartition(4, "KFold", 2), "legacy").test(1)
    array([ True,  True, False, False])
    """
    return checked_partition(c).repartition(seed, rng=rng, nargout=nargout)


@public
def summary(c: cvpartition, *, nargout: int = 1) -> Summary:
    """Count each class or group in each set of a stratified or grouped k-fold or holdout partition.

    Returns
    -------
    Struct
        The columns Set, SetSize, StratificationLabel, StratificationCount (or GroupLabel, GroupCount)
        and PercentInSet. It prints as a table, and ``pandas.DataFrame`` accepts it.

    Examples
    --------
    >>> from octstats import cvpartition, summary
    >>> summary(cvpartition(list("aaaabb"), "HoldOut", 0.5)).StratificationCount
    array([4, 2, 2, 1, 2, 1])
    """
    return checked_partition(c).summary(nargout=nargout)
