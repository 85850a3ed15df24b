"""MATLAB's tables, strings and categoricals, which a file keeps in one store and mat-io decodes.

mat-io executes nothing, but trusts every size and follows every reference. `Store` holds it to the limits.
"""

import math
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .._core.errors import import_extra
from . import values
from .values import BYTES_PER_NODE, Reading, Shape, Unreadable

CLASSES = ("table", "timetable", "string", "categorical", "datetime", "duration")
_BYTES_PER_INDEX = 40
_MOST_MILLISECONDS = 2**63 / 1e6  # from 1970, in numpy's nanoseconds


def import_matio() -> None:
    pandas = import_extra("pandas", "mat73", "load")
    # Importing it sets this option for the user's whole program.
    option = "future.infer_string"
    with warnings.catch_warnings(action="ignore"), pandas.option_context(option, pandas.get_option(option)):
        import_extra("matio", "mat73", "load")


def left_out(kind: str) -> Any:
    """mat-io's form of a value that was not decoded."""
    from matio.utils.matclass import MatlabOpaque

    return MatlabOpaque(None, kind)


def check_empty(shape: Shape, reading: Reading) -> None:
    """mat-io lists the indices of a cell, a struct or a char array, even if no element is stored."""
    reading.expand(_BYTES_PER_INDEX * math.prod(filter(None, shape)))


class Objects:
    def __init__(self, read_store: Callable[[], Any], order: str) -> None:
        self._read_store, self._order = read_store, order

    @cached_property
    def _store(self) -> Any:
        store = _limited_store(self._order)
        store.load_subsystem(self._read_store())
        return store

    def decoded(self, reference: Any, kind: str) -> Any:
        """The object that these few numbers refer to, in mat-io's form."""
        # The lengths of strings could otherwise wrap around, and repeat the same text without end.
        with warnings.catch_warnings(action="ignore"), np.errstate(over="raise"):
            store = self._store
            value = store.load_opaque_object(reference, "MCOS", kind) if store.version else left_out(kind)
        if store.refusal:
            raise store.refusal
        return value


def _limited_store(order: str) -> Any:
    from matio.subsystem import MatSubsystem

    built = Reading(())
    built.variable = "a MATLAB object"

    class Store(MatSubsystem):  # type: ignore[misc]
        depth, kind = 0, ""
        refusal: Unreadable | None = None
        """Kept, since mat-io catches every exception."""

        def load_mcos_object(self, reference: Any, type_system: str) -> Any:
            # A mark, the number of dimensions, the sizes, the objects and their class.
            *head, _, number = reference.ravel().tolist()
            kind = self.get_classname(number)
            # Only a timetable's step is read as a calendarDuration.
            if self.refusal or head[1:] != [2, 1, 1] or kind not in (*CLASSES, "calendarDuration"):
                return left_out(kind)
            self.depth, self.kind = self.depth + 1, kind
            try:
                values.check_depth(self.depth)
                return super().load_mcos_object(reference, type_system)
            except Unreadable as refusal:
                self.refusal = refusal
                raise
            except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
                return left_out(kind)
            finally:
                self.depth -= 1

        def get_properties(self, number: int) -> Any:
            kind, properties = self.kind, super().get_properties(number)
            _check(kind, properties, built)
            return properties

        def get_record_offset(self, region: str, records: Any, number: int, *rest: Any) -> Any:
            if number > len(records):
                raise ValueError("there is no such record")
            return super().get_record_offset(region, records, number, *rest)

        def get_dynamic_properties(self, number: int) -> Any:
            return {}

        def load_mcos_enumeration(self, reference: Any, type_system: str) -> Any:
            return left_out("enumeration")

    return Store(order)


def _check(kind: str, properties: dict[str, Any], built: Reading) -> None:
    """Account for what mat-io is about to build. Many objects may share the same stored properties."""
    built.unpack(BYTES_PER_NODE + sum(map(_bytes, properties.values())))
    if kind == "string" and properties["any"].dtype.str[1:] != "u8":
        raise ValueError("the lengths of strings could be negative")
    if kind == "datetime" and (abs(properties.get("data", np.empty(0))) > _MOST_MILLISECONDS).any():
        raise ValueError("mat-io would give another date")
    if kind in ("table", "timetable"):
        table = properties if kind == "table" else properties["any"][0, 0]
        shapes = [getattr(column, "shape", (1,)) for column in table["data"].flat]
        rows = max([0 if kind == "table" else int(table["numRows"].item()), *(shape[0] for shape in shapes)])
        width = sum(math.prod(shape[1:]) for shape in shapes)
        # Short columns are padded, and a timetable without any still gets its times.
        padding = rows * max(width, 1) - sum(map(math.prod, shapes))
        built.expand(8 * padding + BYTES_PER_NODE * width)


def _bytes(value: Any) -> int:
    if not isinstance(value, np.ndarray):
        return len(value) if isinstance(value, str) else 8 * math.prod(getattr(value, "shape", ()))
    if value.dtype.names:
        return sum(_bytes(value[name]) for name in value.dtype.names)
    return value.nbytes + (sum(map(_bytes, value.flat)) if value.dtype.kind in "OT" else 0)
