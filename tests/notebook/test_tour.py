"""The tour notebook, executed and then exported as a user would."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_tour_runs_and_its_replays_survive_export():
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": EXAMPLES}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = [kind for output in outputs for kind in output.get("data", {})]
    assert (shown.count("image/png"), shown.count("text/html")) == (1, 4)
    assert shown.count("image/svg+xml") >= 5
    assert int(notebook.cells[-1].outputs[0].text.split()[0]) >= 10

    page, _ = HTMLExporter().from_notebook_node(notebook)
    assert page.count('type="range"') == 4
