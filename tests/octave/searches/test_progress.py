import io
import sys

import pytest

from octstats import criteria, crossval, sequentialfs
from octstats.octave.shared import progress as _progress
from tests.recorded import sse


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def screen(self):
        lines = []
        for line in self.getvalue().split("\n"):
            shown = ""
            for part in line.split("\r"):
                shown = part + shown[len(part) :]
            lines.append(shown.rstrip())
        return lines


def run_in(stream, monkeypatch, work, delay=0):
    with monkeypatch.context() as patch:
        patch.setattr(_progress, "DELAY_SECONDS", delay)
        patch.setattr(sys, "stderr", stream)
        patch.setattr(sys, "stdout", stream)
        work()
    return stream


@pytest.mark.parametrize("fun", [sse, criteria.knn()])
def test_the_bar_leaves_the_display_as_it_would_be(fun, hald, monkeypatch):
    pytest.importorskip("tqdm")
    with_bar, without = (
        run_in(
            Terminal(),
            monkeypatch,
            lambda on=on: sequentialfs(
                fun, hald[0], hald[1] > 95, nfeatures=3, options={"Display": "iter"}, progress=on, rng=0
            ),
        )
        for on in (True, False)
    )
    assert "sequentialfs, step 2" in with_bar.getvalue()
    assert "\r" not in without.getvalue()
    assert with_bar.screen() == without.screen()


def test_only_the_outer_run_has_a_bar(hald, monkeypatch):
    pytest.importorskip("tqdm")
    shown = run_in(
        Terminal(),
        monkeypatch,
        lambda: crossval(lambda X, y, *rest: sequentialfs(sse, X, y, cv=2), *hald, kfold=3),
    )
    assert "crossval" in shown.getvalue()
    assert "sequentialfs" not in shown.getvalue()


def test_no_bar_when_quick_unwatched_or_without_tqdm(hald, monkeypatch):
    def work():
        crossval(sse, *hald)

    assert not run_in(Terminal(), monkeypatch, work, delay=1e9).getvalue()
    assert not run_in(io.StringIO(), monkeypatch, work).getvalue()
    monkeypatch.setitem(sys.modules, "tqdm", None)
    assert not run_in(Terminal(), monkeypatch, work).getvalue()
