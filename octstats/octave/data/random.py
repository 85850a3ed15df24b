"""rng, rand, randn, randi and randperm, with the dialect's numbers."""

import math
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..._arrays import Array, Ints
from ..._core.data import float_vector
from ..._core.dialect import OCTAVE, PARTIAL_PERMUTATION, Dialect
from ..._core.errors import BadValue, public, shown
from ..._core.scalars import at_least_zero, integer
from ..._core.streams import seed_key
from ..._core.struct import Struct
from ..._random.generators import MANTISSA_BITS, Key, Lecuyer, Twister, permutation
from ..shared.options import output_count, split_at_options

_CLASSES = {"double": "int64", "single": "float32"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}


@public
def rng(
    seed: Any = None, generator: str = "twister", *, nargout: int | None = None, dialect: Dialect = OCTAVE
) -> Any:
    """Seed, save or restore the streams: Octave's uniform and normal one, or MATLAB's only one.

    Parameters
    ----------
    seed : int, 'default', 'shuffle' or struct, optional
        A seed; 'default', which is 0; fresh entropy; or what ``rng()`` returned earlier.
    generator : 'twister'
    nargout : 1, optional
        Return the earlier state also when a seed is given.

    Returns
    -------
    Struct or None
        With no seed, the state of the streams.

    Examples
    --------
    >>> from octstats import rand, rng
    >>> rng(0)
    >>> round(rand(), 4)
    0.8444
    """
    dialect.word(generator, "the generator", "twister")
    own = dialect.streams
    before = None
    if seed is None or (nargout is not None and output_count(nargout)):
        before = Struct(
            Type="legacy" if own.old else "twister",
            Seed=own.old.seed if own.old else None,
            State=np.array([twister.state for twister in own.twisters]),
        )
    if isinstance(seed, Mapping):
        shape = (len(own.twisters), Twister.STATE_LENGTH)
        if not {"Type", "Seed", "State"} <= set(seed) or np.shape(seed["State"]) != shape:
            raise BadValue("the struct must be one that rng() returned, in the same dialect")
        for twister, state in zip(own.twisters, np.asarray(seed["State"]).tolist()):
            _seed([twister], seed_key(state), dialect)
        own.old = Lecuyer(seed["Seed"]) if seed["Type"] == "legacy" else None
    elif isinstance(seed, str):
        fresh = dialect.word(seed, "the seed", "default", "shuffle") == "shuffle"
        _seed(own.twisters, None if fresh else dialect.rules.key([0]), dialect)
    elif seed is not None:
        _seed(own.twisters, dialect.rules.key(seed_key([at_least_zero(seed, "the seed")])), dialect)
    return before


def _seed(twisters: Sequence[Twister], key: Key, dialect: Dialect) -> None:
    for twister in twisters:
        twister.seed(key)
    dialect.streams.old = None
    dialect.streams.warned.clear()


def _seed_numbers(word: str, values: Sequence[Any], dialect: Dialect) -> list[float] | None:
    """None asks for fresh entropy."""
    if len(values) > 1:
        raise BadValue(f"{word!r} takes one value, not {len(values)}")
    if isinstance(values[0], str):
        dialect.word(values[0], "a seed that is text", "reset")
        return None
    numbers: list[float] = float_vector(values[0], "the seed").tolist()
    if not numbers or (word == "seed" and len(numbers) > 1):
        raise BadValue(f"the value of {word!r} cannot be {shown(values[0])}")
    return numbers


def _control(caller: str, twister: Twister, arguments: Sequence[Any], dialect: Dialect) -> Any:
    """rand or randn with a word in place of the sizes: seed a generator, or return what would restore it."""
    word = dialect.word(arguments[0], "text in place of a size", "state", "twister", "seed")
    call, own = f"{caller}({word!r}, s)", dialect.streams
    is_known = call not in dialect.unknown_draws
    if len(arguments) == 1:
        if word != "seed":
            return twister.state
        if not is_known:
            raise BadValue("the old generator has no seed to return; save the state with s = rng()")
        return (own.old or _old_generator(None)).seed
    numbers = _seed_numbers(word, arguments[1:], dialect)
    if word != "seed":
        _seed([twister], dialect.rules.key(seed_key(numbers)) if numbers else None, dialect)
    elif is_known:
        own.old = _old_generator(numbers)
    else:
        twister.seed(np.array(numbers, dtype="<f8").view("<u4").tolist() if numbers else None)
        own.warned.clear()
    dialect.warn_if_unknown(caller, call)
    return None


def _old_generator(numbers: list[float] | None) -> Lecuyer:
    return Lecuyer(numbers[0] if numbers else secrets.randbits(MANTISSA_BITS))


def _shape(sizes: Sequence[Any]) -> tuple[int, ...]:
    if len(sizes) == 1 and np.ndim(sizes[0]):
        sizes = np.ravel(sizes[0]).tolist()
    shape = [max(integer(size, "a size"), 0) for size in sizes]
    while len(shape) > 2 and shape[-1] == 1:
        shape.pop()
    return tuple(shape * 2 if len(shape) == 1 else shape)


def _shaped(values: Array, shape: tuple[int, ...]) -> Any:
    if len(values) == 1:
        return values.item()
    return values if len(shape) == 2 and 1 in shape else values.reshape(shape, order="F")


@public
def rand(*arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE) -> Any:
    """Uniform numbers between 0 and 1, filled column by column.

    ``rand()`` is a scalar, ``rand(n)`` a square, ``rand(n, 1)`` and ``rand(1, n)`` a 1-D vector.
    ``rand('state', s)`` or ``rand('twister', s)`` seeds the uniform stream, and ``rand('seed', s)``
    switches it to Octave's old generator. Without ``s`` each returns the value to restore.
    MATLAB's old generators, 'state' and 'seed', are not reproduced: they seed repeatably, and warn.

    Examples
    --------
    >>> from octstats import rand
    >>> rand("state", 0)
    >>> rand(1, 3).round(4)
    array([0.8444, 0.758 , 0.4206])
    """
    output_count(nargout)
    own = dialect.streams
    if not arguments or not isinstance(arguments[0], str):
        shape = _shape(arguments)
        return _shaped(own.uniform.random(math.prod(shape)), shape)
    return _control("rand", own.twister, arguments, dialect)


@public
def randn(*arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE) -> Any:
    """Standard normal numbers, with the sizes and the seeding of `rand`.

    ``randn('seed', s)`` seeds repeatably, but warns: Octave's old normal generator is not reproduced.

    Examples
    --------
    >>> from octstats import randn, rng
    >>> rng(42)
    >>> randn(2, 3).shape
    (2, 3)
    """
    output_count(nargout)
    normal = dialect.streams.normal
    if not arguments or not isinstance(arguments[0], str):
        shape = _shape(arguments)
        return _shaped(dialect.rules.normals(normal, math.prod(shape)), shape)
    return _control("randn", normal, arguments, dialect)


@public
def randi(bounds: Any, *sizes: Any, nargout: int = 1, dialect: Dialect = OCTAVE) -> Any:
    """Whole numbers from 1 to ``imax``, or within ``[imin, imax]``, with the sizes of `rand`.

    A last argument such as ``'uint8'`` names the type of the result.

    Examples
    --------
    >>> from octstats import randi, rng
    >>> rng(0)
    >>> randi(6, 1, 4)
    array([6, 5, 3, 2])
    """
    output_count(nargout)
    limits = [integer(limit, "a bound") for limit in (np.ravel(bounds) if np.ndim(bounds) else [1, bounds])]
    low, high = [1, *limits] if len(limits) == 1 else limits if len(limits) == 2 else (1, 0)
    if low > high or max(-low, high, high - low + 1) >= 2**MANTISSA_BITS:
        raise BadValue(
            f"the bounds must be imax >= 1 or [imin, imax] with imin <= imax, below 2^53, not {shown(bounds)}"
        )
    dimensions, words = split_at_options(sizes)
    if len(words) > 1:
        raise BadValue(f"the type {words[0]!r} must be the last argument")
    dtype = np.dtype(_CLASSES[dialect.word(words[0], "the type", *_CLASSES)] if words else "int64")
    if words and (np.array([low, high]).astype(dtype) != [low, high]).any():
        raise BadValue(f"the bounds {low} and {high} do not fit the type {words[0]!r}")
    shape = _shape(dimensions)
    values = dialect.rules.integers(dialect.streams.uniform, high - low + 1, math.prod(shape))
    values += low
    return _shaped(values.astype(dtype, copy=False), shape)


@public
def randperm(n: int, m: int | None = None, *, nargout: int = 1, dialect: Dialect = OCTAVE) -> Ints:
    """The numbers 1 to ``n`` in random order, or the first ``m`` of them. Subtract 1 to index.

    MATLAB's rule for ``randperm(n, m)`` is not known, so in that dialect it warns.

    Examples
    --------
    >>> from octstats import randperm, rng
    >>> rng(0)
    >>> randperm(5)
    array([5, 1, 4, 3, 2])
    """
    output_count(nargout)
    n = integer(n, "n", 0)
    if m is None:
        return dialect.rules.permutation(dialect.streams.uniform, n) + 1
    m = integer(m, "m", 0)
    if m > n:
        raise BadValue(f"cannot draw m = {m} different numbers from n = {n}")
    dialect.warn_if_unknown("randperm", PARTIAL_PERMUTATION)
    return permutation(dialect.streams.uniform, n, m) + 1
