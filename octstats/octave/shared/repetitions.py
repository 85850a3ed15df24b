"""From the options 'CV', 'Partition' and 'MCReps' to the splits of each repetition."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..._core.errors import BadType, BadValue, shown, warn
from ..._core.partition import Splits, splits_from
from ..._core.scheme import Scheme
from ..._core.streams import Seed
from ..cvpartition import check_row_order, cvpartition, unwrapped


def read_splits(value: Any, name: str, data: Sequence[Any]) -> tuple[Splits, Scheme | None]:
    """A cvpartition, a scikit-learn splitter or (train, test) pairs, and the scheme behind it if any."""
    rows = data[0].shape[0]
    if isinstance(value, cvpartition):
        if value.NumObservations != rows:
            raise BadValue(f"{name} is a partition of {value.NumObservations} rows, but the data has {rows}")
        check_row_order(value, name, *data)
        return unwrapped(value)
    if isinstance(value, str | type) or not (hasattr(value, "split") or isinstance(value, Iterable)):
        raise BadType(f"{name} must be a cvpartition, a splitter or (train, test) pairs, not {shown(value)}")
    return splits_from(value.split(*data[:2]) if hasattr(value, "split") else value, rows), None


def repetition_count(caller: str, wanted: int, scheme: Scheme | None) -> int:
    if wanted > 1 and (scheme is None or scheme.kind not in ("kfold", "holdout")):
        warn(
            f"{caller}: MCReps is set to 1, since only a random k-fold or holdout partition can be drawn anew"
        )
        return 1
    return wanted


def repetitions(first: Splits | None, scheme: Scheme | None, count: int, rng: Seed) -> Iterator[Splits]:
    """`first`, or else a draw, and then more draws: each when it is asked for, in the scheme's dialect."""
    if scheme is None:
        assert first is not None
        yield first
        return
    stream = scheme.dialect.uniforms(rng)
    yield scheme.draw(stream) if first is None else first
    for _ in range(count - 1):
        yield scheme.draw(stream, again=True)
