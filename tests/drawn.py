"""For tests of pictures."""

import pytest


def new_axes():
    return pytest.importorskip("matplotlib.figure").Figure().subplots()


def texts(labels):
    return [label.get_text() for label in labels]
