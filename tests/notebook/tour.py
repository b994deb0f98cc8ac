"""Run the tour. As a script, store it with its pictures."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

TOUR = Path(__file__).parents[2] / "examples" / "tour.ipynb"
WIDGET = "application/vnd.jupyter.widget-view+json"


def executed():
    """Keep one form of each output, the one that needs no kernel, and no times."""
    notebook = nbformat.read(TOUR, as_version=4)
    options = {"record_timing": False, "store_widget_state": False, "timeout": 600}
    NotebookClient(notebook, resources={"metadata": {"path": TOUR.parent}}, **options).execute()
    notebook.metadata.pop("language_info", None)
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [each for each in cell.outputs if WIDGET not in each.get("data", {})]
        for output in cell.get("outputs", []):
            if kinds := output.get("data", {}).keys() & {"text/html", "image/png"}:
                output.data = {kind: output.data[kind] for kind in kinds}
    return notebook


if __name__ == "__main__":
    nbformat.write(executed(), TOUR)
