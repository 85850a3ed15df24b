"""The second output of sequentialfs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints
from .._core.errors import import_extra
from .._core.struct import Struct
from .._search.steps import Outcome
from .shared.tables import html_table, shown_rows

_WHY = {
    "TolFun": "the best next step does not lower the criterion by TolFun",
    "MaxIter": "MaxIter steps are done",
    "NFeatures": "NFeatures columns are selected",
    "exhausted": "no column is left to try",
}


class History(Struct):
    """The steps of a search. Its fields, as in Octave, are ``In`` and ``Crit``; the rest explains them.

    Attributes
    ----------
    In : ndarray of bool, shape (steps, columns)
        The selection after each step. The starting selection is the first step, if it was evaluated.
    Crit : ndarray, shape (steps,)
        The criterion after each step.
    Added, Removed : ndarray of int
        The columns added or removed, in order, counting from 1.
    Scores : ndarray, shape (steps, columns) or (steps + 1, columns)
        The criterion of each candidate at each step, and NaN where a column was no candidate. A last
        step that was rejected has the extra row.
    Rejected : int or None
        The best column of that rejected step, counting from 1.
    StopReason : {'TolFun', 'MaxIter', 'NFeatures', 'exhausted'}
    Direction : {'forward', 'backward'}
    Names : ndarray, shape (columns,)
        The column labels of a DataFrame, or else 'x1', 'x2' and so on.
    """

    Added: Ints
    Removed: Ints
    Scores: Floats
    Rejected: int | None
    StopReason: str
    Direction: str
    Names: Array

    def __missing__(self, name: str) -> Any:
        return vars(self)[name]

    @property
    def step_columns(self) -> list[int | None]:
        """The column that each row of `Scores` chose, counting from 0; None for the starting selection."""
        changes = [int(column) - 1 for column in (*self.Added, *self.Removed)]
        start = [None] * (len(self["Crit"]) - len(changes))
        return [*start, *changes, *([] if self.Rejected is None else [self.Rejected - 1])]

    def _table(self) -> dict[str, Sequence[Any]]:
        columns = self.step_columns[: len(self["Crit"])]
        verb = "added" if self.Direction == "forward" else "removed"
        return {
            "Step": range(1, len(columns) + 1),
            "Action": ["start" if column is None else verb for column in columns],
            "Column": [None if column is None else column + 1 for column in columns],
            "Name": [None if column is None else self.Names[column] for column in columns],
            "Crit": self["Crit"].tolist(),
            "Selected": self["In"].sum(axis=1).tolist(),
        }

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row per step: Action, Column, Name, Crit and the number Selected."""
        pandas = import_extra("pandas", "pandas", "to_frame")
        return pandas.DataFrame(self._table()).astype({"Column": "Int64"}).set_index("Step")

    def _repr_html_(self) -> str:
        table = self._table()
        rows = [["" if value is None else value for value in row] for row in zip(*table.values())]
        if self.Rejected is not None:
            column = self.Rejected - 1
            rows.append(
                ["", "rejected", self.Rejected, self.Names[column], float(self.Scores[-1, column]), ""]
            )
        caption = f"{self.Direction.capitalize()} selection, stopped because {_WHY[self.StopReason]}"
        return html_table(
            caption, list(table), [None if row is None else rows[row] for row in shown_rows(len(rows))]
        )


def history_of(outcome: Outcome, forward: bool, names: Array | None) -> History:
    steps, rejected, width = outcome.steps, outcome.rejected, len(outcome.selected)
    history = History(
        In=np.array([step.selected for step in steps]) if steps else np.zeros((0, 0), dtype=bool),
        Crit=np.array([step.criterion for step in steps]),
    )
    changes = np.array([column + 1 for step in steps for column in step.moved], dtype=np.intp)
    scores = [step.scores for step in (*steps, rejected) if step]
    vars(history).update(
        Added=changes if forward else changes[:0],
        Removed=changes[:0] if forward else changes,
        Scores=np.array(scores).reshape(len(scores), width),
        Rejected=None if rejected is None else int(rejected.moved[0]) + 1,
        StopReason=outcome.reason,
        Direction="forward" if forward else "backward",
        Names=np.array([f"x{number}" for number in range(1, width + 1)], dtype=object)
        if names is None
        else names,
    )
    return history
