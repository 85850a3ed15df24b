import sys
from xml.etree import ElementTree

import pytest

CELLS = """
import pandas, time, octstats as oc
d = oc.load("hald")
X = pandas.DataFrame(d.ingredients, columns=["<b>&", "b", "c", "$d$"])
oc.sequentialfs(oc.criteria.least_squares(), X, d.heat, cv=13, nargout=2)[1]

oc.cvpartition(100, "LeaveOut")

oc.summary(oc.cvpartition(["<i>"] * 4 + ["b"] * 4, "KFold", 2))

oc.crossval(lambda *parts: time.sleep(0.8) or 0, d.heat, kfold=3);
"""


def test_tables_and_the_bar_in_a_real_kernel():
    nbclient, nbformat, *_ = (
        pytest.importorskip(name) for name in ("nbclient", "nbformat", "ipykernel", "pandas", "tqdm")
    )
    from jupyter_client import KernelManager

    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in CELLS.strip().split("\n\n")]
    )
    manager = KernelManager(kernel_name="python3")
    manager.kernel_spec.argv[0] = sys.executable
    nbclient.NotebookClient(notebook, km=manager).execute(cleanup_kc=True)
    shown = [cell.outputs[-1]["data"] for cell in notebook.cells[:3]]
    history, partition, summary = (
        [[cell.text for cell in row] for row in ElementTree.fromstring(data["text/html"]).iter("tr")]
        for data in shown
    )
    assert [row[1:5] for row in history[1:]] == [
        ["added", "4", "$d$", "91.8629"],
        ["added", "1", "<b>&", "9.32495"],
        ["added", "2", "b", "6.56547"],
        ["rejected", "3", "c", "8.4882"],
    ]
    assert shown[0]["text/plain"].startswith("Forward selection, stopped because")
    assert (len(partition), partition[-1]) == (62, ["100", "99", "1"])
    assert summary[1] == ["all", "8", "<i>", "4", "50"]
    assert "crossval: 100%" in "".join(
        output["text"] for output in notebook.cells[3].outputs if output["name"] == "stderr"
    )
