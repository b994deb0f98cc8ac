"""Games, progress and pictures in JupyterLab, with real keys and a real mouse."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect

import tilefall

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
expect.set_options(timeout=60_000)


@pytest.fixture
def notebook(browser, lab, request):
    """Open a notebook with the given cells."""
    folder, url, token = lab
    page = browser.new_page(viewport={"width": 1100, "height": 1400})
    page.set_default_timeout(60_000)

    def start(*cells):
        name = f"{request.node.name}.ipynb"
        cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        nbformat.write(
            new_notebook(cells=[*cells, new_code_cell()], metadata=KERNEL), folder / name
        )
        page.goto(f"{url}doc/tree/{name}?token={token}")
        # Until then, Lab drops a request to run a cell.
        expect(page.get_by_role("button", name="| Idle")).to_be_visible()
        return page

    yield start
    page.close()


def run(page, number):
    cell = page.locator(".jp-CodeCell").nth(number)
    cell.locator(".cm-content").click()
    page.get_by_role("button", name="Run this cell and advance").click()
    return cell.locator(".jp-OutputArea-output")


def moves(page, count):
    expect(page.locator(".tilefall-heading")).to_contain_text(re.compile(f"Moves {count}$"))


def test_2048_by_keys_and_mouse(notebook):
    start = [[64, 64, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0]]
    read = "print(game.board.tolist(), game.score, len(game.replay))"
    page = notebook(f"import tilefall\ngame = tilefall.play('2048', {start}, seed=1)\ngame", read)
    run(page, 0)
    page.locator(".tilefall-heading").click()
    for key in ["ArrowLeft", "s", "d", "d", "u", "u", "d", "a", "?"]:  # Lab has its own a and dd.
        page.keyboard.press(key)
    expect(page.locator(".tilefall-caption")).to_contain_text("Hint: ")
    page.locator(".tilefall-game").get_by_role("button", name="up", exact=True).click()
    box = page.locator(".tilefall-stage").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 70)
    page.mouse.up()

    env = tilefall.envs.Env("2048", rows=3)
    env.reset(seed=1, options={"board": [[6, 6, 0, 0], [0, 1, 0, 0], [0] * 4]})
    for action in [3, 2, 1, 3, 0, 1]:
        board, *_, info = env.step(action)
        assert not info["illegal"]
    moves(page, 6)
    expect(run(page, 1)).to_have_text(f"{(1 << board.astype(int) & ~1).tolist()} {info['score']} 7")
    expect(page.locator(".tilefall-game")).to_have_count(1)
    expect(page.locator(".jp-CodeCell")).to_have_count(3)


def test_puyo_by_keys_and_mouse(notebook):
    field = ".G....\n.RG...\n.RGG.."
    play = f"import tilefall\ngame = tilefall.play('puyo', {field!r}, pairs='RR BY', seed=1)"
    page = notebook(play, "print(game.board.tolist(), game.pairs.tolist(), game.score)")
    run(page, 0)
    page.locator(".tilefall-stage").click()
    for key in ["Space", "u", "ArrowLeft", "ArrowLeft", "ArrowDown"]:
        page.keyboard.press(key)
    expect(page.locator(".tilefall-caption")).to_have_text("2-chain, 360 points, sends 5 garbage")
    box = page.locator(".tilefall-stage svg").bounding_box()
    fourth_column = box["x"] + 4 + 3.5 * 32, box["y"] + 200
    page.mouse.click(*fourth_column, button="right")
    page.mouse.click(*fourth_column)
    moves(page, 2)

    env = tilefall.envs.Env("puyo")
    seen, _ = env.reset(seed=1, options={"board": tilefall.puyo.parse(field)})
    env.reset(options={"board": seen["field"], "pairs": ["RR", "BY", seen["pairs"][0]]})
    env.step(0)
    seen, *_ = env.step(15)
    assert seen["field"][-1].tolist() == [0, 0, 0, 3, 4, 0]
    expect(run(page, 1)).to_have_text(f"{seen['field'].tolist()} {seen['pairs'].tolist()} 360")


def test_versus_by_keys(notebook):
    field = ".G....\n.RG...\n.RGG.."
    play = f"import tilefall\ngame = tilefall.play('versus', {field!r}, pairs='RR BY', seed=1)"
    page = notebook(play, "print(game.score, game.board.any())")
    run(page, 0)
    page.locator(".tilefall-heading").click()
    for key in ["ArrowLeft", "ArrowLeft", "ArrowDown"]:
        page.keyboard.press(key)
    expect(page.locator(".tilefall-stage text")).to_have_text("5")  # the opponent's garbage
    expect(run(page, 1)).to_have_text("360 False")


def test_an_evaluation_shows_its_progress_while_it_runs(notebook):
    slow = "lambda boards, masks: time.sleep(0.2) or masks.argmax(1)"
    page = notebook(f"import tilefall, time\ntilefall.evaluate({slow})")
    expect(run(page, 0)).to_contain_text(re.compile(r"Playing: .* 100 still running"))


def test_an_untrusted_notebook_shows_pictures_and_first_frames(notebook):
    things = [tilefall.trace([[1, 1], [2, 3]], 2), tilefall.afterstates([[2, 2, 0, 4]] * 4)]
    outputs = [new_output("display_data", {"text/html": each._repr_html_()}) for each in things]
    page = notebook(new_code_cell(outputs=outputs))
    images = page.locator(".jp-OutputArea-output img")
    expect(images).to_have_count(5)
    for image in images.all():
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
        assert image.evaluate("image => image.getBoundingClientRect().right") < 1100
    expect(page.locator(".jp-OutputArea-output").first).to_have_text("")
