"""Tables as text and as HTML."""

from collections.abc import Sequence
from html import escape
from typing import Any

from ..._core.struct_text import number_text

MOST_ROWS = 60
# These classes keep MathJax from reading a name between dollar signs as a formula.
NO_MATHJAX = "tex2jax_ignore mathjax_ignore"


def shown_rows(count: int) -> list[int | None]:
    """The rows of a table to show in a notebook, with None where some are left out."""
    half = MOST_ROWS // 2
    return list(range(count)) if count <= MOST_ROWS else [*range(half), None, *range(count - half, count)]


def _cell(value: Any) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def text_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in cells)


def html_table(caption: str, header: Sequence[str], rows: Sequence[Sequence[Any] | None]) -> str:
    def line(tag: str, values: Sequence[Any]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(_cell(value))}</{tag}>" for value in values) + "</tr>"

    body = "".join(line("td", ["…"] * len(header) if row is None else row) for row in rows)
    return (
        f'<table class="{NO_MATHJAX}"><caption>{escape(caption)}</caption>'
        f"<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    )


class Tabular:
    """Prints as a table, in a terminal and in a notebook."""

    def _shown(self) -> tuple[str, list[str], Sequence[Sequence[Any]]]:
        """The caption, the header and the rows."""
        raise NotImplementedError

    def __repr__(self) -> str:
        caption, header, rows = self._shown()
        return f"{caption}\n{text_table(header, rows)}"

    def _repr_html_(self) -> str:
        caption, header, rows = self._shown()
        return html_table(
            caption, header, [None if row is None else rows[row] for row in shown_rows(len(rows))]
        )
