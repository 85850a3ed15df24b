"""From mat-io's values, in which everything has two dimensions, to those that `load` returns."""

from typing import Any

import numpy as np

from .._core.data import is_sparse
from . import values
from .matlab_objects import CLASSES
from .values import Reading

_BYTES_PER_VALUE = 64


class Converter:
    def __init__(self, reading: Reading) -> None:
        import pandas
        from matio.utils import matclass

        self._reading, self._pandas, self._classes = reading, pandas, matclass
        self._built = Reading(())
        """An object that is stored once is built again wherever it is referred to."""

    def value(self, raw: Any, depth: int) -> Any:
        values.check_depth(depth)
        self._built.unpack(_BYTES_PER_VALUE + (raw.nbytes if isinstance(raw, np.ndarray) else 0))
        if raw is None or isinstance(raw, self._classes.MatlabCanonicalEmpty):
            return np.empty((0, 0))  # None is a field that is listed but not stored
        if isinstance(raw, np.ndarray):
            return self._array(raw, depth)
        if isinstance(raw, self._pandas.DataFrame):
            return self._table(raw, depth)
        if isinstance(raw, self._pandas.Categorical):
            return self._categorical(raw)
        if is_sparse(raw):
            return raw
        # Of a table that is too new for it, mat-io gives the properties.
        return self._leave_out(getattr(raw, "classname", "table"))

    def _leave_out(self, kind: str) -> Any:
        if kind in (*CLASSES, *values.MATLAB_PLAIN_CLASSES):
            self._reading.leave_out(values.matlab_kind(kind), "which mat-io cannot read")
        else:
            self._reading.leave_out(values.matlab_kind(kind))

    def _array(self, raw: Any, depth: int) -> Any:
        def items(array: Any) -> list[Any]:
            return [self.value(item, depth + 1) for item in array.ravel("F")]

        names, kind = raw.dtype.names, raw.dtype.kind
        if names and not raw.dtype.hasobject:
            return self._leave_out("calendarDuration")
        if names or isinstance(raw, self._classes.EmptyMatStruct):
            return values.struct_array(
                {name: items(raw[name]) for name in names or ()}, raw.shape, self._reading
            )
        if kind == "O":
            return values.cell(items(raw), raw.shape)
        if kind == "U":  # the rows of a char array
            return np.char.rstrip(raw, " ") if raw.size > 1 else "".join(raw.ravel().tolist())
        if kind == "T":  # strings, of which a missing one is NaN
            texts = [text if isinstance(text, str) else "" for text in raw.ravel("F").tolist()]
            self._built.unpack(sum(map(len, texts)))
            return texts[0] if len(texts) == 1 else values.cell(texts, raw.shape)
        if kind in "mM":
            return raw.flat[0] if raw.size == 1 else values.flattened(raw.copy())
        return values.numbers(raw)

    def _table(self, raw: Any, depth: int) -> Any:
        self._built.unpack(values.BYTES_PER_NODE * (1 + raw.shape[1]) + 8 * raw.size)
        table = raw.copy()
        for name in table.columns[table.dtypes == np.dtype(object)]:
            # Beside what came from a cell or a struct, there may be text and gaps that pandas made.
            items = [
                item if isinstance(item, str | float) else self.value(item, depth + 1) for item in table[name]
            ]
            column = self._pandas.Series(np.fromiter(items, object, len(items)), table.index)
            table[name] = column.infer_objects()
        return table

    def _categorical(self, raw: Any) -> Any:
        self._built.unpack(8 * raw.size)
        codes = values.flattened(raw.codes) if raw.size else raw.codes.ravel()

        def vector(codes: Any) -> Any:
            return self._pandas.Categorical.from_codes(codes.copy(), dtype=raw.dtype)

        if codes.ndim == 1:
            return vector(codes)
        if codes.ndim == 2:
            self._built.unpack(values.BYTES_PER_NODE * codes.shape[1])
            return self._pandas.DataFrame(dict(enumerate(map(vector, codes.T))))
        # pandas has nothing for more dimensions. An undefined element has the code -1.
        return np.array([*raw.categories, ""], dtype=object)[codes]
