"""The confusion matrix as a picture."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..._arrays import Array, Floats
from ..._core.data import as_array, as_vector, finite_matrix
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, named, public, shown
from ..._core.pickling import exported
from ..._core.scalars import one_of, positive
from ..shared.drawing import BLUE, VERMILION, axes, is_axes, label_ticks, literal, no_formula
from ..shared.models.options import text
from ..shared.options import Option, OptionTable, output_count, split_at_options
from .confusionmat import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUMMED_AXES = {"row-normalized": 1, "column-normalized": 0, "total-normalized": None}
_MOST_NUMBERED, _MOST_WITH_DECIMALS = 25, 8
_PALEST, _DARK = 0.12, 0.6
_BY_DIAGONAL = one_of("ascending-diagonal", "descending-diagonal")


OPTIONS = OptionTable(
    Option("Title", text, ""),
    Option("XLabel", text, "Predicted class"),
    Option("YLabel", text, "True class"),
    Option("FontSize", positive),
    Option("Normalization", one_of("absolute", *_SUMMED_AXES), "absolute"),
    Option("RowSummary", one_of("off", "absolute", "row-normalized", "total-normalized"), "off"),
    Option("ColumnSummary", one_of("off", "absolute", "column-normalized", "total-normalized"), "off"),
)


@exported
class ConfusionMatrixChart:
    """What `confusionchart` returns. Its options are attributes, and setting one draws the chart again.

    Attributes
    ----------
    ClassLabels : shape (classes,)
    NormalizedValues : shape (classes, classes)
        The counts, or the shares that ``Normalization`` asks for.
    Axes : matplotlib Axes
    """

    ClassLabels: Array
    Axes: "Axes"
    Title: str
    XLabel: str
    YLabel: str
    FontSize: float | None = None
    Normalization: str
    RowSummary: str
    ColumnSummary: str
    _counts: Floats
    _dialect: Dialect

    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)
        self._draw()

    @named("confusionchart")
    def __setattr__(self, name: str, value: Any) -> None:
        option = OPTIONS.find(name, self._dialect).name
        vars(self)[option] = OPTIONS.parse([option, value], {}, self._dialect)[option]
        self.Axes.clear()
        self._draw()

    @named("sortClasses")
    def sortClasses(self, order: Any) -> None:
        """Draw the classes in this order: a list of all, 'ascending-diagonal' or 'descending-diagonal'."""
        labels = self.ClassLabels.tolist()
        if isinstance(order, str):
            sign = 1 if _BY_DIAGONAL(order, "order, as text,") == "ascending-diagonal" else -1
            places = np.argsort(sign * self.NormalizedValues.diagonal(), kind="stable").tolist()
        else:
            given = as_array(order, "order").ravel().tolist()
            places = [labels.index(label) for label in given if label in labels]
            if len(given) != len(labels) or len(set(places)) != len(labels):
                raise BadValue(f"order must list each of {shown(labels)} once, not {shown(order)}")
        vars(self).update(ClassLabels=self.ClassLabels[places], _counts=self._counts[np.ix_(places, places)])
        self.Axes.clear()
        self._draw()

    def __repr__(self) -> str:
        return f"ConfusionMatrixChart of {len(self.ClassLabels)} classes"

    @property
    def NormalizedValues(self) -> Floats:
        return self._normalized(self._counts, self.Normalization)

    def _normalized(self, values: Floats, how: str) -> Floats:
        if how not in _SUMMED_AXES:
            return values.copy()
        totals = self._counts.sum(axis=_SUMMED_AXES[how], keepdims=True)
        return np.asarray(values / np.where(totals > 0, totals, 1))

    def _draw(self) -> None:
        ax, counts, size = self.Axes, self._counts, len(self._counts)
        names, right = [literal(label) for label in self.ClassLabels.tolist()], counts.diagonal()
        self._panel(counts, self.Normalization, np.eye(size, dtype=bool), 0, 0)
        ends = []
        for how, summed, axis in ((self.RowSummary, 1, ax.xaxis), (self.ColumnSummary, 0, ax.yaxis)):
            places, labels = list(np.arange(size, dtype=float)), names
            if how != "off":
                summary = np.stack([right, counts.sum(axis=summed) - right], axis=summed)
                corner = (size + 0.3, 0) if summed else (0, size + 0.3)
                self._panel(summary, how, np.indices(summary.shape)[summed] == 0, *corner)
                places, labels = [*places, size + 0.3, size + 1.3], [*names, "right", "wrong"]
            label_ticks(axis, places, labels)
            ends.append(places[-1] + 0.5)
        ax.set(xlim=(-0.5, ends[0]), ylim=(ends[1], -0.5), frame_on=False)
        ax.set(title=no_formula(self.Title), xlabel=no_formula(self.XLabel), ylabel=no_formula(self.YLabel))
        ax.tick_params(length=0, labelsize=self.FontSize)

    def _panel(self, counts: Floats, how: str, is_right: Array, left: float, top: float) -> None:
        from matplotlib.colors import to_rgb

        values, (rows, columns) = self._normalized(counts, how), counts.shape
        depths = np.where(values > 0, _PALEST + (1 - _PALEST) * values / (values.max() or 1), 0)
        hues = np.where(is_right[..., None], to_rgb(BLUE), to_rgb(VERMILION))
        decimals = int(len(self._counts) <= _MOST_WITH_DECIMALS)
        is_small = len(self._counts) <= _MOST_NUMBERED
        self.Axes.pcolormesh(
            left - 0.5 + np.arange(columns + 1),
            top - 0.5 + np.arange(rows + 1),
            1 - depths[..., None] * (1 - hues),
            edgecolors="#E6E6E6" if is_small else "none",
            linewidth=0.5,
        )
        for row, column in np.argwhere(values * is_small):
            value = values[row, column]
            self.Axes.text(
                left + column,
                top + row,
                f"{value:.10g}" if how == "absolute" else f"{value:.{decimals}%}",
                color="white" if depths[row, column] > _DARK else "black",
                fontsize=self.FontSize or min(10, 110 / len(self._counts)),
                ha="center",
                va="center",
            )


@public
def confusionchart(
    *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> ConfusionMatrixChart:
    """Draw a confusion matrix: right answers in blue, errors in red, true classes down and predicted across.

    Parameters
    ----------
    *arguments, **keywords
        The Axes, if any. Then the true and the predicted labels, whose classes are sorted or in a
        categorical's order; or a matrix of counts and, if any, its class labels. Then the options.

        Title, XLabel, YLabel
            Text.
        FontSize
            Of the numbers and the class labels, in points.
        Normalization
            'absolute' (the default), 'row-normalized', 'column-normalized' or 'total-normalized'.
        RowSummary, ColumnSummary
            Adds each class's right and wrong answers: 'off' (the default), or a Normalization that fits.
    nargout : 1

    Returns
    -------
    ConfusionMatrixChart
        Above 25 classes, its cells have colours but no numbers.
    """
    output_count(nargout)
    ax = arguments[0] if arguments and is_axes(arguments[0]) else None
    data, pairs = split_at_options(arguments[ax is not None :])
    options = OPTIONS.parse(pairs, keywords, dialect)
    if len(data) not in (1, 2):
        raise BadType("needs the true and the predicted labels, or a matrix of counts and its class labels")
    shape = as_array(data[0], "the first argument").shape
    if len(data) == 1 or (len(shape) == 2 and (min(shape) > 1 or shape == (1, 1))):
        counts = finite_matrix(data[0], "the matrix").copy()
        if len(counts) != counts.shape[1] or (counts < 0).any():
            raise BadValue(f"the matrix must be square and hold counts of at least 0, not {shown(data[0])}")
        labels = as_vector(as_array(data[1], "labels"), "labels") if data[1:] else np.arange(len(counts)) + 1
        if len(labels) != len(counts):
            raise BadValue(f"the matrix has {len(counts)} classes, but there are {len(labels)} labels")
    else:
        table, labels = counted({"the true labels": data[0], "the predicted labels": data[1]}, "ascending")
        counts = 1.0 * table
    if not len(labels):
        raise BadValue("there is no class to draw")
    return ConfusionMatrixChart(
        _counts=counts, _dialect=dialect, ClassLabels=labels, Axes=axes(ax, "confusionchart"), **options
    )
