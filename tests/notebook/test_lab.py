"""Pictures, progress and the life of a game in JupyterLab."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from playwright.sync_api import expect

import tilefall

AGAIN = re.compile("run the cell again", re.IGNORECASE)


def test_a_game_says_when_its_kernel_is_gone_and_is_saved_as_its_first_position(open_lab):
    with open_lab("ended", "import tilefall", "", "") as lab:
        still = lab.page.get_by_role("img", name=AGAIN)
        for ending in "Restart Kernel…", "Shut Down Kernel":
            expect(lab.page.get_by_role("button", name="| Idle")).to_be_visible()
            lab.menu("Edit", "Clear Outputs of All Cells")
            lab.run(0)
            card = lab.play("'puyo', seed=1")
            card.press("Space")
            card.expect_moves(1)
            expect(still).to_have_count(0)
            lab.menu("Kernel", ending)
            if ending.startswith("Restart"):
                lab.page.get_by_role("button", name="Confirm Kernel Restart").click()
            expect(card.caption).to_have_text("The kernel has stopped. Run the cell again to play.")
        lab.save()

        lab.open()
        expect(lab.page.get_by_text("model not found")).to_be_attached()
        expect(lab.page.get_by_text("model not found")).to_be_hidden()
        expect(still).to_be_visible()
        assert "move 0, score 0" in still.get_attribute("src")


def test_a_game_goes_on_when_the_page_is_reloaded(lab):
    card = lab.play("'puyo', seed=1")
    card.press("Space")
    card.expect_moves(1)
    lab.save()
    lab.open()
    card.button("drop").click()
    card.expect_moves(2)
    expect(lab.page.get_by_role("img", name=AGAIN)).to_have_count(0)


def test_a_game_says_when_python_does_not_answer(lab, tmp_path):
    gate = tmp_path / "gate"
    wait = f"while not os.path.exists({str(gate)!r}): time.sleep(0.01)"
    lab.run(2, f"import os, time\ndef slow(_, masks):\n    {wait}\n    return masks.argmax(1)")
    card = lab.play("'versus', opponent=slow")
    # In one go, so that both keys are sent before the first is answered.
    press = "card.dispatchEvent(new KeyboardEvent('keydown', {key}))"
    card.root.evaluate(f"(card) => ['a', ' '].forEach((key) => {press})")
    try:
        expect(card.caption).to_contain_text(AGAIN)
    finally:
        gate.touch()
    card.expect_moves(1)
    expect(card.caption).to_have_text("")


@pytest.mark.parametrize("size", [(1366, 657), (844, 390), (390, 664), (320, 568)])
@pytest.mark.parametrize("arguments", ["'puyo'", "'puyo', rows=40", "'versus'", "'2048', rows=12"])
def test_the_board_and_the_buttons_are_in_view_together(lab, arguments, size):
    lab.run(2, "tilefall.trace([[1]])")  # Its styles come after the game's.
    card = lab.play(arguments)
    lab.page.set_viewport_size({"width": size[0], "height": size[1]})
    card.stage.evaluate("stage => stage.scrollIntoView()")
    for part in [card.stage.locator("svg"), *card.root.get_by_role("button").all()]:
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_notebooks_shortcuts_work_from_a_game(lab):
    card = lab.play("'puyo'")
    expect(card.root).to_contain_text("Escape")
    card.press("Space")
    card.expect_moves(1)
    lab.save()
    assert "tilefall-still" in lab.path.read_text()
    card.press("Shift+Enter")
    card.expect_moves(0)
    expect(lab.cells.nth(2)).to_have_class(re.compile("jp-mod-active"))

    card.heading.click()
    card.press("Escape", "ArrowUp")
    expect(lab.cells.nth(0)).to_have_class(re.compile("jp-mod-active"))


def test_a_replay_is_stepped_by_keys_and_buttons(lab):
    replay = lab.run(1, "tilefall.Replay([[[n]] for n in range(1, 201)])")
    count = replay.locator(".tilefall-count")
    replay.get_by_role("button", name="Next frame").click()
    expect(count).to_have_text("2 / 200")
    replay.get_by_role("slider").click()
    for key, frame in [("End", 200), ("ArrowLeft", 199), ("ArrowDown", 198), ("ArrowRight", 199)]:
        lab.page.keyboard.press(key)
        expect(count).to_have_text(f"{frame} / 200")
    replay.get_by_role("button", name="Previous frame").click()
    expect(count).to_have_text("198 / 200")


def test_an_evaluation_shows_its_progress_while_it_runs(lab, tmp_path):
    gate = tmp_path / "gate"
    pause = f"time.sleep(0 if os.path.exists({str(gate)!r}) else 0.2)"
    code = f"import os, time\ntilefall.evaluate(lambda boards, masks: {pause} or masks.argmax(1))"
    output = lab.start(1, code)
    try:
        expect(output).to_contain_text(re.compile(r"Playing: .* 100 still running"))
    finally:
        gate.touch()
    expect(output.last).to_contain_text("Mean score")


def test_an_untrusted_notebook_shows_pictures_and_first_frames(lab, open_lab):
    things = [tilefall.trace([[1, 1], [2, 3]], 2), tilefall.afterstates([[2, 2, 0, 4]] * 4)]
    outputs = [new_output("display_data", {"text/html": each._repr_html_()}) for each in things]
    lab.play("'2048'")
    lab.save()
    outputs += nbformat.read(lab.path, as_version=4).cells[1].outputs
    with open_lab("untrusted", new_code_cell(outputs=outputs)) as untrusted:
        images = untrusted.page.locator(".jp-OutputArea-output img")
        expect(images).to_have_count(6)
        for image in images.all():
            assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
            assert image.evaluate("image => image.getBoundingClientRect().right") < 1100
        expect(untrusted.page.locator(".jp-OutputArea")).to_have_text("4 boards")
