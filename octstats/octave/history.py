"""The second output of a search."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.errors import import_extra
from .._core.sets import Validation
from .._core.struct import Struct
from .._search.plan import Rule
from .._search.steps import Outcome
from .shared.tables import Tabular

_WHY = {
    "TolFun": "the best next step does not lower the criterion by TolFun",
    "MaxIter": "MaxIter steps are done",
    "NFeatures": "NFeatures columns are selected",
    "exhausted": "no column is left to try",
}
_RULES = {
    "min": "the lowest criterion",
    "1se": "the one-standard-error rule",
}


class History(Tabular, Struct):
    """The steps of a search. Octave has the fields ``In`` and ``Crit``; the rest explain them.

    It prints as a table. The steps of `bestsubset` are the best subsets, one of each size.

    Attributes
    ----------
    In : ndarray of bool, shape (steps, columns)
        The selection after each step. The starting selection is the first step, if it was evaluated.
    Crit : ndarray, shape (steps,)
        The criterion after each step.
    SetCrit : ndarray, shape (steps, sets)
        Each step's mean loss on each test set.
    SE : ndarray, shape (steps,)
        The deviation of a row of ``SetCrit``, over the root of the number of sets in one repetition. NaN
        with a single set.
    Size : ndarray of int, shape (steps,)
        How many columns are selected; a group counts as one.
    Chosen : int or None
        The step whose selection was returned, counting from 1.
    Added, Removed : ndarray of int
        The columns added or removed, in order, counting from 1.
    Scores : ndarray, shape (steps, columns) or (steps + 1, columns)
        The criterion of each candidate at each step, and NaN where a column was no candidate. A last
        step that was rejected has the extra row.
    Moved : ndarray of int, of the same shape
        1 for a column that the step added, and -1 for one that it removed.
    Rejected : int or None
        The best column of that rejected step, counting from 1.
    StopReason : {'TolFun', 'MaxIter', 'NFeatures', 'exhausted'}
    StopRule : {'tolerance', 'min', '1se'}
    Direction : {'forward', 'backward', 'exhaustive'}
    Names : ndarray, shape (columns,)
        The column labels of a DataFrame, or else 'x1', 'x2' and so on.
    Groups : ndarray, shape (columns,)
        The label of each column's group; without FeatureGroups, its name.
    """

    In: Mask
    Crit: Floats
    SetCrit: Floats
    SE: Floats
    Size: Ints
    Chosen: int | None
    Added: Ints
    Removed: Ints
    Scores: Floats
    Moved: Ints
    Rejected: int | None
    StopReason: str
    StopRule: str
    Direction: str
    Names: Array
    Groups: Array

    def _restore(self, attributes: dict[str, Any]) -> None:
        """Stored format 1 kept all but In and Crit as attributes, moved one column a step, and had no SE."""
        if not attributes or "Moved" in self:
            return
        self.update(attributes)
        steps, changes = len(self.Crit), [*self.Added, *self.Removed, *filter(None, [self.Rejected])]
        moved = np.zeros(self.Scores.shape, dtype=np.int8)
        rows = np.arange(len(moved) - len(changes), len(moved))
        moved[rows, np.array(changes, dtype=np.intp) - 1] = 1 if self.Direction == "forward" else -1
        self.update(
            SetCrit=np.empty((steps, 0)),
            SE=np.full(steps, np.nan),
            Size=self.In.sum(axis=1),
            Chosen=steps or None,
            Moved=moved,
            StopRule="tolerance",
            Groups=self.Names,
        )

    @property
    def step_columns(self) -> list[int | None]:
        """The first column that each row of `Moved` moved, counting from 0; None if it moved none."""
        return [int(np.abs(row).argmax()) if row.any() else None for row in self.Moved]

    def _table(self) -> dict[str, list[Any]]:
        """With a last row for a rejected step."""
        is_exhaustive, rejected = self.Direction == "exhaustive", [None] * (self.Rejected is not None)
        columns = self.step_columns
        groups = (
            dict.fromkeys(self.Groups[row != 0].tolist())
            for row in (self.In if is_exhaustive else self.Moved)
        )
        actions = [
            ("start", "added", "removed")[row.max(initial=0) or row.min(initial=0)] for row in self.Moved
        ]
        return {
            "Step": [*range(1, len(self.Crit) + 1), *rejected],
            "Action": ["best"] * len(actions)
            if is_exhaustive
            else actions[: len(self.Crit)] + ["rejected"] * len(rejected),
            "Column": [None if column is None else column + 1 for column in columns],
            "Name": [next(iter(own), None) if len(own) < 2 else ", ".join(map(str, own)) for own in groups],
            "Crit": self.Crit.tolist() + [float(self.Scores[-1, columns[-1]]) for _ in rejected],
            "Selected": self.Size.tolist() + rejected,
            "SE": self.SE.tolist() + rejected,
            "Chosen": [step == self.Chosen for step in range(1, len(actions) + 1)],
        }

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row per step: Action, Column, Name, Crit and the number Selected.

        Under the StopRule 'min' or '1se' it also has SE, and whether the step was Chosen.
        """
        pandas = import_extra("pandas", "pandas", "to_frame")
        table = {name: values[: len(self.Crit)] for name, values in self._table().items()}
        frame = pandas.DataFrame(table).astype({"Column": "Int64"}).set_index("Step")
        return frame if self.StopRule in _RULES else frame.drop(columns=["SE", "Chosen"])

    def _shown(self) -> tuple[str, list[str], list[Sequence[Any]]]:
        table = self._table()
        table[""] = ["chosen" if chosen else "" for chosen in table.pop("Chosen")]
        if np.isnan(self.SE).all():
            del table["SE"]
        if self.Direction == "exhaustive":
            del table["Action"], table["Column"]
            # Lists of names differ much in length, so they come last and start in one place.
            names = ["Name", *("" if name is None else str(name) for name in table.pop("Name"))]
            header, *padded = (name.ljust(max(map(len, names))) for name in names)
            table[header] = padded
            caption = "The best subset of each size"
        else:
            caption = f"{self.Direction.capitalize()} selection, stopped because {_WHY[self.StopReason]}"
        if self.StopRule in _RULES:
            caption = f"{caption.partition(',')[0]}, chosen by {_RULES[self.StopRule]}"
        return (
            caption,
            list(table),
            [["" if value is None else value for value in row] for row in zip(*table.values())],
        )


def history_of(
    outcome: Outcome,
    validation: Validation,
    sizes: Ints,
    direction: str,
    rule: Rule,
    names: Array,
    groups: Array,
) -> History:
    """The outcome's steps are in the user's columns, and `sizes` counts their units."""
    steps, rejected, tried = outcome.steps, outcome.rejected, outcome.tried
    scores = np.full((len(tried), len(names)), np.nan)
    moved = np.zeros(scores.shape, dtype=np.int8)
    for row, step in enumerate(tried):
        if len(step.moved):
            scores[row], moved[row, step.moved] = step.scores, 1 if step.selected[step.moved[0]] else -1
    means = validation.means(np.array([step.losses for step in steps]).reshape(len(steps), len(validation)))
    added, removed = ((moved[: len(steps)] == sign).nonzero()[1] + 1 for sign in (1, -1))
    return History(
        In=np.array([step.selected for step in steps]) if steps else np.zeros((0, 0), dtype=bool),
        Crit=np.array([step.criterion for step in steps]),
        SetCrit=means,
        SE=validation.standard_errors(means),
        Size=sizes,
        Chosen=None if outcome.chosen is None else outcome.chosen + 1,
        Added=added,
        Removed=removed,
        Scores=scores,
        Moved=moved,
        Rejected=int(rejected.moved[0]) + 1 if rejected else None,
        StopReason=outcome.reason,
        StopRule=rule,
        Direction=direction,
        Names=names,
        Groups=groups,
    )
