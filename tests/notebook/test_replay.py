"""Replays, played in a browser."""

import pytest
from playwright.sync_api import expect

import tilefall

BOARD = [[2, 0, 3], [1, 1, 1], [2, 2, 3]]


@pytest.fixture
def page(browser):
    """A page with a clock that the test moves. It must fetch nothing and raise nothing."""
    page, requests, errors = browser.new_page(offline=True), [], []
    page.on("request", lambda request: request.is_navigation_request() or requests.append(request))
    page.on("pageerror", lambda error: errors.append(error))
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    yield page
    page.close()
    assert (requests, errors) == ([], [])


def cells(replay):
    return [int(text or 0) for text in replay.locator("svg > g").all_text_contents()]


def test_scrubbing_a_saved_page_shows_each_round(page, tmp_path):
    trace = tilefall.trace(BOARD, 3)
    trace.save(tmp_path / "trace.html")
    page.goto((tmp_path / "trace.html").as_uri())
    for frame, board in [(4, trace.boards[1]), (0, trace.start), (2, trace.boards[0])]:
        page.get_by_role("slider").fill(str(frame))
        assert cells(page) == board.ravel().tolist()
    expect(page.locator(".tilefall-caption")).to_have_text("1 round, 3 cleared")

    page.get_by_role("slider").press("ArrowRight")
    lit = [slot.locator("[fill='#ffffff']").count() for slot in page.locator("svg > g").all()]
    assert lit == trace.vanished[1].ravel().tolist()


def test_play_pause_speed_and_play_again(page):
    page.set_content(tilefall.Replay([[[n]] for n in range(1, 10)], fps=1)._repr_html_())

    def after(button, seconds):
        page.get_by_role("button", name=button).click()
        page.clock.run_for(seconds * 1000)
        return cells(page)

    assert after("Play", 2) == [3]
    assert after("Pause", 2) == [3]
    assert after("1", 2) == [3]
    assert after("Play", 2) == [7]
    page.clock.run_for(5000)
    assert cells(page) == [9]
    assert after("Play", 1) == [3]


@pytest.mark.parametrize("size", [(320, 568), (390, 664), (1366, 657)])
@pytest.mark.parametrize(
    "make",
    [
        lambda: tilefall.evaluate("greedy", opponent="random", games=1).replay(),
        lambda: tilefall.trace([[1, 2] * 32] * 100),
        lambda: tilefall.Replay([[[2] * 4] * 4] * 12_345, "values", captions=["m" * 100] * 12_345),
    ],
    ids=["versus", "huge", "long"],
)
def test_every_control_of_a_saved_page_is_on_the_screen(page, tmp_path, make, size):
    make().save(tmp_path / "replay.html")
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto((tmp_path / "replay.html").as_uri())
    page.get_by_role("slider").press("End")
    for part in page.locator(".tilefall-card, .tilefall-count, button, input").all():
        box = part.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= size[0]
        assert 0 <= box["y"] < box["y"] + box["height"] <= size[1]


def test_each_frame_names_its_own_players_as_text(page):
    match = tilefall.evaluate("greedy", opponent="random", games=1, max_episode_steps=1)
    frames = [each.replay()[0] for each in (match, match._replace(policy="<b>&"))]
    page.set_content(tilefall.Replay(frames)._repr_html_())
    expect(page.locator("svg text")).to_have_text(["greedy", "random"])
    page.get_by_role("button", name="Next frame").click()
    expect(page.locator("svg text")).to_have_text(["<b>&", "random"])


def test_two_copies_on_a_page_are_independent(page):
    page.set_content(tilefall.Replay([[[1]], [[2]], [[3]]], fps=1)._repr_html_() * 2)
    first, second = page.locator(".tilefall-replay").all()
    second.get_by_role("slider").fill("2")
    assert (cells(first), cells(second)) == ([1], [3])
    first.get_by_role("button", name="Play").click()
    page.clock.run_for(1000)
    assert (cells(first), cells(second)) == ([2], [3])


def test_a_hostile_caption_stays_text(page):
    caption = '</script><!--<script><img src=x onerror="window.ran=1"> $data &amp; \\'
    page.set_content(tilefall.Replay([BOARD] * 2, captions=[caption, caption + "!"])._repr_html_())
    expect(page.locator(".tilefall-caption")).to_have_text(caption)
    page.get_by_role("slider").fill("1")
    expect(page.locator(".tilefall-caption")).to_have_text(caption + "!")
    assert page.locator("img").count() == 1
    assert page.evaluate("window.ran") is None


def test_without_scripts_the_first_frame_shows(browser):
    page = browser.new_page(java_script_enabled=False, offline=True)
    page.set_content(tilefall.trace(BOARD, 3)._repr_html_())
    expect(page.get_by_role("img", name="Start")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(0)
