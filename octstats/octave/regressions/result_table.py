"""The tables of a regression, which need no pandas."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..._core.errors import import_extra
from ..._core.pickling import exported
from ..._core.struct import Struct
from ..shared.tables import html_table, shown_rows, text_table


@exported
class ResultTable(Struct):
    """A struct of equally long columns, such as a model's ``Coefficients``. It prints as a table.

    ``t.Estimate`` is a column, ``t.RowNames`` names the rows, and ``t.to_pandas()`` is a DataFrame.
    """

    RowNames: list[str] | None = None

    @classmethod
    def of(cls, columns: Mapping[str, Any], rows: Sequence[str] | None = None) -> "ResultTable":
        table = cls(columns)
        vars(table)["RowNames"] = None if rows is None else list(rows)
        return table

    @classmethod
    def from_rows(
        cls, rows: Sequence[Mapping[str, Any]], names: Sequence[str] | None = None
    ) -> "ResultTable":
        return cls.of({field: np.array([row[field] for row in rows]) for field in rows[0]}, names)

    def to_pandas(self) -> Any:
        """As a DataFrame, indexed by the names of the rows."""
        pandas = import_extra("pandas", "pandas", "to_pandas")
        return pandas.DataFrame({name: self[name].ravel() for name in self}, index=self.RowNames)

    @property
    def _height(self) -> int:
        return len(self[next(iter(self))])

    def _cells(self, rows: Iterable[int | None]) -> tuple[list[str], list[Any]]:
        columns: list[Any] = [self[name].ravel() for name in self]
        if self.RowNames is not None:
            widest = max(map(len, self.RowNames), default=0)
            columns.insert(0, [name.ljust(widest) for name in self.RowNames])
        cells = [None if row is None else [column[row] for column in columns] for row in rows]
        return [""] * (self.RowNames is not None) + list(self), cells

    def __repr__(self) -> str:
        return text_table(*self._cells(range(self._height)))

    def _repr_html_(self, caption: str = "") -> str:
        return html_table(caption, *self._cells(shown_rows(self._height)))
