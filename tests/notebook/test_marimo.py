"""Games and replays in marimo's editor."""

import pytest
from hosts import TWO_LINKS, Card
from playwright.sync_api import expect

CELLS = {
    "imports": "import tilefall",
    "assigned": f"game = tilefall.play('puyo', {TWO_LINKS!r}, pairs='RR BY')",
    "bare": "tilefall.play('2048', [[64, 64, 0, 0]] + [[0] * 4] * 3)",
    "replay": "tilefall.evaluate('greedy', opponent='random', games=1).replay()",
}


@pytest.fixture(scope="module")
def page(browser, marimo):
    folder, url = marimo
    cells = [f"@app.cell\ndef {name}():\n    {code}\n    return\n" for name, code in CELLS.items()]
    (folder / "games.py").write_text("\n".join(["import marimo\napp = marimo.App()\n", *cells]))
    with browser.new_page(viewport={"width": 1366, "height": 657}) as page:
        page.set_default_timeout(60_000)
        page.goto(f"{url}&file=games.py")
        yield page


def cell(page, name):
    return page.locator(f"[data-cell-name={name}]")


def test_a_game_that_is_assigned_plays_by_mouse_and_keys(page):
    card = Card(cell(page, "assigned"))
    card.heading.click()
    card.root.scroll_into_view_if_needed()
    expect(card.root).to_be_in_viewport(ratio=0.99)
    captions = card.watch_captions()
    page.mouse.click(*card.at(0))
    expect(card.caption).to_have_text("2-chain, 360 points, sends 5 garbage")
    assert "Link 1: 40 points" in captions()
    card.press("ArrowRight", "ArrowDown", "Enter")
    card.expect_moves(3)


def test_a_game_that_ends_its_cell_shows_once(page):
    card = Card(cell(page, "bare"))
    card.heading.click()
    card.press("a")  # marimo has its own a.
    expect(card.heading).to_have_text("2048 \u00b7 Score 128 \u00b7 Moves 1")
    expect(page.locator("[data-cell-name]")).to_have_count(len(CELLS))


def test_a_replay_is_stepped(page):
    replay = cell(page, "replay").frame_locator("iframe")
    expect(replay.get_by_role("slider")).to_be_attached()
    cell(page, "replay").locator("iframe").evaluate("frame => frame.scrollIntoView()")
    replay.get_by_role("button", name="Next frame").click()
    expect(replay.locator(".tilefall-count")).to_contain_text("2 / ")
    expect(replay.locator(".tilefall-card")).to_be_in_viewport(ratio=0.99)
