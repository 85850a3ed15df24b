"""rng, rand, randn, randi and randperm, with Octave's numbers."""

import math
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..._arrays import Array, Ints
from ..._core.data import float_vector
from ..._core.errors import BadValue, public, shown, warn
from ..._core.scalars import at_least_zero, integer, one_of
from ..._core.streams import current, seed_key
from ..._core.struct import Struct
from ..._random import generators as streams
from ..._random.ziggurat import normals
from ..shared.options import output_count, split_at_options

_seeding = one_of("state", "twister", "seed")
_CLASSES = {"double": "int64", "single": "float32"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}


@public
def rng(seed: Any = None, generator: str = "twister", *, nargout: int | None = None) -> Any:
    """Seed, save or restore the uniform and the normal stream.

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
        With no seed, the state of both streams.

    Examples
    --------
    >>> from octstats import rand, rng
    >>> rng(0)
    >>> round(rand(), 4)
    0.8444
    """
    one_of("twister")(generator, "the generator")
    own = current()
    before = None
    if seed is None or (nargout is not None and output_count(nargout)):
        before = Struct(
            Type="legacy" if own.old else "twister",
            Seed=own.old.seed if own.old else None,
            State=np.array([own.twister.state, own.normal.state]),
        )
    if isinstance(seed, Mapping):
        if not {"Type", "Seed", "State"} <= set(seed) or np.shape(seed["State"]) != (
            2,
            streams.Twister.STATE_LENGTH,
        ):
            raise BadValue("the struct must be one that rng() returned")
        _seed_both(*np.asarray(seed["State"]).tolist())
        own.old = streams.Lecuyer(seed["Seed"]) if seed["Type"] == "legacy" else None
    elif isinstance(seed, str):
        fresh = one_of("default", "shuffle")(seed, "the seed") == "shuffle"
        _seed_both(*(_entropy() if fresh else [0] for _ in range(2)))
    elif seed is not None:
        key = [at_least_zero(seed, "the seed")]
        _seed_both(key, key)
    return before


def _entropy() -> list[int]:
    return [secrets.randbits(32) for _ in range(4)]


def _seed_both(uniform: Sequence[float], normal: Sequence[float]) -> None:
    own = current()
    own.twister.seed(seed_key(uniform))
    own.normal.seed(seed_key(normal))
    own.old = None


def _seed_numbers(arguments: Sequence[Any]) -> list[float]:
    if len(arguments) > 2:
        raise BadValue(f"{arguments[0]!r} takes one value, not {len(arguments) - 1}")
    if isinstance(arguments[1], str):
        one_of("reset")(arguments[1], "a seed that is text")
        return list(_entropy()[: 1 if arguments[0].lower() == "seed" else 4])
    numbers: list[float] = float_vector(arguments[1], "the seed").tolist()
    if not numbers or (arguments[0].lower() == "seed" and len(numbers) > 1):
        raise BadValue(f"the value of {arguments[0]!r} cannot be {shown(arguments[1])}")
    return numbers


def _state(twister: streams.Twister, arguments: Sequence[Any]) -> Ints | None:
    if len(arguments) == 1:
        return twister.state
    twister.seed(seed_key(_seed_numbers(arguments)))
    current().old = None
    return None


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
def rand(*arguments: Any, nargout: int = 1) -> Any:
    """Uniform numbers between 0 and 1, filled column by column.

    ``rand()`` is a scalar, ``rand(n)`` a square, ``rand(n, 1)`` and ``rand(1, n)`` a 1-D vector.
    ``rand('state', s)`` or ``rand('twister', s)`` seeds the uniform stream, and ``rand('seed', s)``
    switches it to Octave's old generator. Without ``s`` each returns the value to restore.

    Examples
    --------
    >>> from octstats import rand
    >>> rand("state", 0)
    >>> rand(1, 3).round(4)
    array([0.8444, 0.758 , 0.4206])
    """
    output_count(nargout)
    own = current()
    if not arguments or not isinstance(arguments[0], str):
        shape = _shape(arguments)
        return _shaped(own.uniform.random(math.prod(shape)), shape)
    if _seeding(arguments[0], "text in place of a size") != "seed":
        return _state(own.twister, arguments)
    if len(arguments) == 1:
        return (own.old or streams.Lecuyer(secrets.randbits(52))).seed
    own.old = streams.Lecuyer(_seed_numbers(arguments)[0])
    return None


@public
def randn(*arguments: Any, nargout: int = 1) -> Any:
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
    normal = current().normal
    if not arguments or not isinstance(arguments[0], str):
        shape = _shape(arguments)
        return _shaped(normals(normal, math.prod(shape)), shape)
    if _seeding(arguments[0], "text in place of a size") != "seed":
        return _state(normal, arguments)
    if len(arguments) == 1:
        raise BadValue("the old normal generator has no seed to return; use randn('state')")
    normal.seed(np.array(_seed_numbers(arguments), dtype="<f8").view("<u4").tolist())
    warn(
        "randn: after randn('seed', s) the numbers are repeatable but not Octave's; "
        "use randn('state', s) in both"
    )
    return None


@public
def randi(bounds: Any, *sizes: Any, nargout: int = 1) -> Any:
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
    if low > high or max(-low, high, high - low + 1) >= 2**53:
        raise BadValue(
            f"the bounds must be imax >= 1 or [imin, imax] with imin <= imax, below 2^53, not {shown(bounds)}"
        )
    dimensions, words = split_at_options(sizes)
    if len(words) > 1:
        raise BadValue(f"the type {words[0]!r} must be the last argument")
    dtype = np.dtype(_CLASSES[one_of(*_CLASSES)(words[0], "the type")] if words else "int64")
    if words and (np.array([low, high]).astype(dtype) != [low, high]).any():
        raise BadValue(f"the bounds {low} and {high} do not fit the type {words[0]!r}")
    shape = _shape(dimensions)
    values = streams.integers(current().uniform, high - low + 1, math.prod(shape))
    values += low
    return _shaped(values.astype(dtype, copy=False), shape)


@public
def randperm(n: int, m: int | None = None, *, nargout: int = 1) -> Ints:
    """The numbers 1 to ``n`` in random order, or the first ``m`` of them. Subtract 1 to index.

    Examples
    --------
    >>> from octstats import randperm, rng
    >>> rng(0)
    >>> randperm(5)
    array([5, 1, 4, 3, 2])
    """
    output_count(nargout)
    n = integer(n, "n", 0)
    m = n if m is None else integer(m, "m", 0)
    if m > n:
        raise BadValue(f"cannot draw m = {m} different numbers from n = {n}")
    return streams.permutation(current().uniform, n, m) + 1
