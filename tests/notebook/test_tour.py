"""The tour notebook, as it is stored, and executed and then exported as a user would."""

import nbformat
from nbconvert import HTMLExporter
from tour import TOUR, executed


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def kinds(notebook):
    return [kind for output in outputs(notebook) for kind in output.get("data", {})]


def test_the_tour_runs_and_is_stored_with_all_its_pictures():
    notebook = executed()
    assert not [output for output in outputs(notebook) if output.get("name") == "stderr"]
    assert (kinds(notebook).count("image/png"), kinds(notebook).count("text/html")) == (1, 14)
    assert kinds(nbformat.read(TOUR, as_version=4)) == kinds(notebook), "run make tour"
    assert TOUR.stat().st_size < 600_000

    page, _ = HTMLExporter().from_notebook_node(notebook)
    assert page.count("function startReplays") == 4
