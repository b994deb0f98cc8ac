"""A notebook in JupyterLab and a game's card, driven as a person would."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
TWO_LINKS = ".G....\n.RG...\n.RGG.."
"""A field that RR fires in the first column."""


class Lab:
    def __init__(self, browser, server, path, cells):
        cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)
        self.path = path
        self.page = browser.new_page(viewport={"width": 1100, "height": 1400}, has_touch=True)
        self.page.set_default_timeout(60_000)
        self.cells = self.page.locator(".jp-CodeCell")
        self._url = f"{server['url']}doc/tree/{path.name}?token={server['token']}"
        self.open()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

    def open(self):
        self.page.goto(self._url)
        # Until then, Lab drops a request to run a cell.
        expect(self.page.get_by_role("button", name="| Idle")).to_be_visible()

    def start(self, number, code=None):
        """Start a cell, with any new code, and return its outputs."""
        editor = self.cells.nth(number).locator(".cm-content")
        editor.click()
        if code is not None:
            editor.fill(code)
        editor.press("Control+Enter")
        return self.cells.nth(number).locator(".jp-OutputArea-output")

    def run(self, number, code=None):
        """Do the same, and wait for its end."""
        prompt = self.cells.nth(number).locator(".jp-InputPrompt")
        earlier = prompt.text_content()
        outputs = self.start(number, code)
        expect(prompt).to_have_text(re.compile(rf"^(?!{re.escape(earlier)})\[\d+\]"))
        return outputs

    def play(self, arguments):
        """Start `game` in the second cell, and give it the keyboard."""
        self.run(1, f"game = tilefall.play({arguments})")
        card = Card(self.cells.nth(1))
        card.heading.click()
        return card

    def value(self, expression):
        return self.run(2, f"print({expression})")

    def menu(self, title, item):
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        self.page.get_by_role("menu").get_by_text(item, exact=True).click()

    def save(self):
        """Press Ctrl+S, and wait for the server to have written the file."""
        with self.page.expect_response(
            lambda answer: answer.request.method == "PUT" and self.path.name in answer.url
        ):
            self.page.keyboard.press("Control+s")


class Card:
    def __init__(self, cell):
        self.page = cell.page
        self.root = cell.locator(".tilefall-game")
        self.heading = self.root.locator(".tilefall-heading")
        self.stage = self.root.locator(".tilefall-stage")
        self.caption = self.root.locator(".tilefall-caption")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def expect_moves(self, count):
        expect(self.heading).to_contain_text(re.compile(f"Moves {count}$"))

    def at(self, column, field=0):
        """Find the middle of a column, counted from 0, in a Puyo field that has six."""
        # In one call, since the scene may be replaced between two.
        box = self.stage.evaluate(
            """(stage, field) => {
                const wells = stage.querySelectorAll("svg > g:last-child > rect");
                return wells[field * wells.length / 2].getBoundingClientRect().toJSON();
            }""",
            field,
        )
        return box["x"] + box["width"] * (column + 0.5) / 6, box["y"] + box["height"] / 2

    def expect_pair_over(self, column):
        """Wait for both puyos of an upright pair to be over a column."""
        self.page.wait_for_function(
            """([stage, x]) => {
                const pair = [...stage.querySelectorAll("svg > g:not(:last-child)")];
                const boxes = pair.map((puyo) => puyo.getBoundingClientRect());
                return boxes.length === 2 && boxes.every((box) => box.left < x && x < box.right);
            }""",
            arg=[self.stage.element_handle(), self.at(column)[0]],
        )

    def watch_captions(self):
        """Return a function that lists the captions that have been shown from now on."""
        seen = self.caption.evaluate_handle(
            """(caption) => {
                const seen = [];
                const note = (changes) =>
                    seen.push(...changes.map((change) => change.addedNodes[0]?.data ?? ""));
                new MutationObserver(note).observe(caption, { childList: true });
                return seen;
            }"""
        )
        return seen.json_value


def touch(page, *points):
    """Put a finger down on the first point, move it through the rest, and lift it."""
    browser = page.context.new_cdp_session(page)
    for number, (x, y) in enumerate(points):
        kind = "touchMove" if number else "touchStart"
        browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    # A finger that is lifted on the move starts a fling, and a tap that stops one is no click.
    page.wait_for_timeout(200)
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    browser.detach()
