"""Games in JupyterLab, played with real keys, a real mouse and emulated touch."""

import pytest
from hosts import TWO_LINKS, Card, touch
from playwright.sync_api import expect

import tilefall

CHAIN = f"{TWO_LINKS!r}, pairs='RR BY', seed=1"
HEIGHTS = "(game.board > 0).sum(axis=0).tolist()"


def test_2048_by_keys_and_mouse(lab):
    start = [[64, 64, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0]]
    lab.run(1, f"game = tilefall.play('2048', {start}, seed=1)\ngame")
    card = Card(lab.cells.nth(1))
    card.heading.click()
    card.press("ArrowLeft", "s", "d", "d", "u", "u", "D", "a", "?")  # Lab has its own a and dd.
    expect(card.caption).to_contain_text("Hint: ")
    card.button("up").click()
    box = card.stage.bounding_box()
    for button, across in [("middle", -40), ("left", 100)]:
        lab.page.mouse.move(box["x"] + 50, box["y"] + 50)
        lab.page.mouse.down(button=button)
        lab.page.mouse.move(box["x"] + 50 + across, box["y"] + 70)
        lab.page.mouse.up(button=button)

    env = tilefall.envs.Env("2048", rows=3)
    env.reset(seed=1, options={"board": [[6, 6, 0, 0], [0, 1, 0, 0], [0] * 4]})
    for action in [3, 2, 1, 3, 0, 1]:
        board, *_, info = env.step(action)
        assert not info["illegal"]
    card.expect_moves(6)
    read = lab.value("game.board.tolist(), game.score, len(game.replay)")
    expect(read).to_have_text(f"{(1 << board.astype(int) & ~1).tolist()} {info['score']} 7")
    expect(card.root).to_have_count(1)
    expect(lab.cells).to_have_count(4)


def test_puyo_by_keys_and_mouse(lab):
    lab.run(1, f"game = tilefall.play('puyo', {CHAIN})")
    card = Card(lab.cells.nth(1))
    card.expect_moves(0)
    lab.page.mouse.click(*card.at(2))  # This only gives it the keyboard.
    card.press("Enter", "u", "ArrowLeft", "ArrowLeft", "ArrowDown")
    expect(card.caption).to_have_text("2-chain, 360 points, sends 5 garbage")
    lab.page.mouse.click(*card.at(3), button="right")
    lab.page.mouse.click(*card.at(3))
    card.expect_moves(2)

    env = tilefall.envs.Env("puyo")
    seen, _ = env.reset(seed=1, options={"board": tilefall.puyo.parse(TWO_LINKS)})
    env.reset(options={"board": seen["field"], "pairs": ["RR", "BY", seen["pairs"][0]]})
    env.step(0)
    seen, *_ = env.step(15)
    assert seen["field"][-1].tolist() == [0, 0, 0, 3, 4, 0]
    read = lab.value("game.board.tolist(), game.pairs.tolist(), game.score")
    expect(read).to_have_text(f"{seen['field'].tolist()} {seen['pairs'].tolist()} 360")


@pytest.mark.parametrize("link_steps", [0, 1, 2])
def test_versus_names_the_fields_and_shows_each_link(lab, link_steps):
    card = lab.play(f"'versus', {CHAIN}, link_steps={link_steps}, opponent='random'")
    expect(card.stage.locator("text")).to_have_text(["You", "Opponent"])
    captions = card.watch_captions()
    card.press("ArrowLeft", "ArrowLeft", "ArrowDown")
    expect(card.heading).to_contain_text("Score 360")
    card.expect_pair_over(2)
    assert {"You: link 1 of 2", "You: link 2 of 2"} <= set(captions())
    expect(card.stage.locator("text")).to_have_text(["5", "You", "Opponent"])


def test_an_error_of_the_opponent_is_shown_as_text(lab):
    lab.run(2, "def broken(seen, masks): raise KeyError('<b>')")
    card = lab.play("'versus', opponent=broken")
    card.press("Space")
    lab.page.mouse.move(*card.at(0))
    card.expect_pair_over(0)
    expect(card.caption).to_have_text("Nothing was played. KeyError: '<b>'")


@pytest.mark.parametrize(("key", "note"), [("?", "Hint: drop it here"), ("Space", "cannot get")])
def test_a_note_on_the_pairs_place_goes_when_the_mouse_moves_it(lab, key, note):
    wall = "....#.\n" * 13
    card = lab.play(f"'puyo', {wall!r}, seed=1")
    lab.page.mouse.move(*card.at(5))
    card.expect_pair_over(5)
    card.press(key)
    expect(card.caption).to_contain_text(note)
    lab.page.mouse.move(*card.at(4))
    expect(card.caption).to_have_text("")


def test_the_mouse_does_not_cut_a_chain_short(lab):
    card = lab.play(f"'puyo', {CHAIN}")
    captions = card.watch_captions()
    x, y = card.at(0)
    lab.page.mouse.move(x, y)
    lab.page.mouse.down()
    # In one call, so that the mouse moves before Python can have answered the click.
    card.stage.evaluate(
        """(stage, events) => events.forEach(
            ([type, clientX]) => stage.dispatchEvent(new PointerEvent(type, { clientX })))""",
        [("pointerup", x), ("pointermove", x + 1), ("pointermove", card.at(4)[0])],
    )
    lab.page.mouse.up()
    expect(card.caption).to_have_text("2-chain, 360 points, sends 5 garbage")
    assert {"Link 1: 40 points", "Link 2: 320 points"} <= set(captions())
    card.expect_pair_over(4)


@pytest.mark.parametrize("height", [1400, 600])
def test_a_click_drops_the_pair_where_it_is_shown(lab, height):
    card = lab.play("'puyo', k=9")
    lab.page.set_viewport_size({"width": 1100, "height": height})
    card.heading.click()
    lab.page.mouse.click(*card.at(5))
    card.expect_moves(1)
    card.expect_pair_over(5)
    card.press("ArrowLeft")
    card.expect_pair_over(4)
    lab.page.mouse.down()
    lab.page.mouse.up()
    card.expect_moves(2)
    expect(lab.value(HEIGHTS)).to_have_text("[0, 0, 0, 0, 2, 2]")


def test_only_a_left_click_on_ones_own_field_drops(lab):
    card = lab.play("'versus'")
    mouse = lab.page.mouse
    mouse.click(*card.at(1), button="middle")
    mouse.click(*card.at(1, field=1))
    mouse.click(*card.at(1, field=1), button="right")
    mouse.click(*card.at(6))  # The pairs to come.
    card.heading.hover()
    mouse.down()
    mouse.move(*card.at(1))
    mouse.up()
    mouse.click(*card.at(0))
    mouse.move(*card.at(5))
    card.expect_pair_over(5)
    expect(lab.value(HEIGHTS)).to_have_text("[2, 0, 0, 0, 0, 0]")


def test_puyo_by_touch_on_a_phone(lab):
    lab.run(1, "game = tilefall.play('puyo', k=9)")
    lab.page.set_viewport_size({"width": 390, "height": 664})
    card = Card(lab.cells.nth(1))
    card.heading.tap()
    expect(card.root).to_be_focused()
    card.root.scroll_into_view_if_needed()
    lab.page.touchscreen.tap(*card.at(5))
    card.expect_moves(1)
    touch(lab.page, card.at(4), card.at(2), card.at(0))
    card.expect_moves(2)
    for name in ["right", "turn", "drop"]:
        card.button(name).tap()
    card.expect_moves(3)
    expect(lab.value(HEIGHTS)).to_have_text("[2, 1, 1, 0, 0, 2]")


def test_2048_by_touch_on_a_phone(lab):
    lab.run(1, "game = tilefall.play('2048', [[0, 0, 0, 64], [0] * 4, [0] * 4, [64, 0, 0, 0]])")
    lab.page.set_viewport_size({"width": 390, "height": 664})
    card = Card(lab.cells.nth(1))
    card.stage.tap()
    expect(card.root).to_be_focused()
    box = card.stage.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    touch(lab.page, (x, y), (x - 30, y), (x - 60, y))
    card.expect_moves(1)
    expect(lab.value("game.board[[0, 3], 0].tolist()")).to_have_text("[64, 64]")
