"""Runs the code in the Markdown pages. `python -m tests.pages` draws the lessons' pictures again."""

import contextlib
import io
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
    *sorted((ROOT / "docs/lessons").glob("*.md")),
]
# A Python block with the output that follows it, or the right-hand cell of a row of the porting guide.
_CODE = re.compile(
    r"(?ms)^```python\n(?P<block>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```)?"
    r"|^\| `[^\n]*` \| `(?P<cell>[^\n]*)` \|$"
)


def pieces(page):
    """Each piece of code, and what the page says it prints."""
    found = _CODE.finditer(page.read_text(encoding="utf-8"))
    return [
        (match["block"] or match["cell"], match["output"] or "")
        for match in found
        if match["block"] or page.stem == "porting"
    ]


def printed_by(page):
    names = {"__name__": "__main__"}
    for code, _ in pieces(page):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile(code, str(page), "exec"), names)
        yield output.getvalue()


if __name__ == "__main__":
    from matplotlib import pyplot

    for lesson in (ROOT / "docs/lessons").glob("*.md"):
        print(lesson.name, *printed_by(lesson), sep="\n")
        pyplot.savefig(ROOT / "docs/images" / f"{lesson.stem}.png", dpi=90, metadata={"Software": None})
        pyplot.close("all")
