"""What a small screen, another script or an older browser must not break."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, Subject, play_until
from tests.support.race import race_move

SIDEWAYS = {"width": 740, "height": 320}
ALONE = {"opponent": "computer", "computer_seconds": 0, "games": 1, "onboarding": False}


def at_the_board(server, browser, config, viewport, **settings):
    _, (url,) = server.create_session(config, 1, **ALONE | settings)
    subject = Subject(browser, url, viewport)
    play_until([subject], None, done=lambda: subject.turn == "yours")
    return subject


@pytest.mark.parametrize("viewport", [SIDEWAYS, {"width": 320, "height": 568}], ids=str)
def test_roll_and_hold_never_move_and_cover_no_lane(server, browser, viewport):
    die = [0, *[1, 2] * 9]
    settings = {"goal": 200, "die": die, "computer": "hold at 30"}
    subject = at_the_board(server, browser, "two_players", viewport, **settings)
    places, most = set(), 0
    while most < 14:
        places.add((subject.box("#roll"), subject.box("#hold")))
        subject.page.click("#roll")
        subject.page.wait_for_selector('#live[data-free="true"][data-turn="yours"]')
        most = max(
            subject.page.locator(f"{lane} .turn .die").count()
            for lane in (".you", ".lane:not(.you)")
        )
    subject.check(f"race-{viewport['width']}")
    assert len(places) == 1
    left, top, _, bottom = subject.box(".race-controls")
    _, _, lanes_right, lanes_end = subject.box(".lane:last-child")
    assert (lanes_right <= left or lanes_end <= top) and max(bottom, lanes_end) <= viewport[
        "height"
    ]


def test_the_box_looks_unlike_its_button_and_takes_any_scripts_digits(server, browser):
    survey = [{"name": "age", "text": "Age?", "kind": "number", "least": 16, "most": 120}]
    # Whoever moves first, neither the computer's one die nor these three can end the game.
    settings = {"goal": 20, "computer": "hold at 4", "survey": survey}
    code, (url,) = server.create_session("commit", 1, **ALONE, **settings)
    subject = Subject(browser, url, PHONE)
    play_until([subject], None, done=lambda: subject.turn == "yours")
    looks = "node => ['backgroundColor', 'borderRadius'].map(name => getComputedStyle(node)[name])"
    box, button = (subject.page.locator(each).evaluate(looks) for each in ("#dice", "#commit"))
    assert box[0] != button[0] and box[1] != button[1]
    subject.page.fill("#dice", "٣")
    subject.page.press("#dice", "Enter")
    expect(subject.page.locator(".you .die")).to_have_count(3)
    play_until([subject], race_move)
    subject.page.fill("[name=age]", "٢٥")
    subject.finish()
    assert [p.survey["age"] for p in server.recorded(code).subjects.values()] == ["25"]


def test_the_example_fits_a_small_goal(server, browser):
    _, urls = server.create_session("two_players", 2, goal=10)
    subject = Subject(browser, urls[0], PHONE)
    subject.consent()
    subject.photograph("example-goal-10")
    words = subject.page.inner_text("main")
    assert "10 points" in words and not re.search(r"\b1[1-9]\b", words)


def test_the_coin_game_shows_the_computers_row_and_one_kind_of_score(server, browser):
    subject = at_the_board(server, browser, "coins_against_computer", PHONE, computer="random")
    subject.check("coins-phone-rival")
    assert subject.box(".sheet:not(.you) table")[3] <= PHONE["height"]
    code, (url,) = server.create_session("coins_alone", 1, games=1, rows=1, computer_seconds=0)
    alone = Subject(browser, url, PHONE)
    alone.onboard(server, code)
    alone.expect_page("Practice")
    assert "other player" not in alone.page.text_content("main").lower()
    for page in ("Practice", "Play"):
        alone.expect_page(page)
        play_until([alone], lambda s: s.page.locator(".sheet.you button").first.click(), page=page)
    alone.finish()
    alone.photograph("coins-earnings")
    assert "points" not in alone.page.inner_text("main")


def test_safari_15_gets_through_and_an_older_browser_is_told_before_consent(server, browser):
    _, urls = server.create_session("against_computer", 2, **ALONE, goal=5, computer="random")
    subject = Subject(browser, "about:blank", PHONE)
    subject.context.add_init_script("delete HTMLFormElement.prototype.requestSubmit")
    subject.page.goto(urls[0])
    play_until([subject], race_move)
    assert subject.finish()[0] == "completed"
    subject.context.add_init_script("delete Array.prototype.findLast")
    subject.page.goto(server.create_session("commit", 2, goal=5).start_urls[0])
    expect(subject.page.locator("#old-browser")).to_be_visible()
    assert subject.page.locator("button[value=yes]").is_hidden()
    subject.photograph("old-browser")
