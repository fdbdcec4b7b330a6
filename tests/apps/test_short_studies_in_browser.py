"""The two presets for one person, on a phone, from the entry link to the completion code."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, Subject, play_until
from tests.support.race import race_move
from tests.support.sockets import CODES, pid

ONLINE = {"platform": "prolific", "completion_codes": CODES, "computer_seconds": 0.1}


def enter(server, browser, config, **settings):
    code, _ = server.create_session(config, 2, **ONLINE | settings)
    link = f"{server.url}/enter/{server.recorded(code).entry}?PROLIFIC_PID={pid(config)}"
    subject = Subject(browser, link, PHONE)
    subject.consent()
    return code, subject


def learn(subject, server, code):
    subject.expect_page("Instructions")
    subject.submit()
    subject.answer_quiz(server, code)
    subject.expect_page("Practice")
    practice = subject.page.url.split("/")[-2]
    play_until([subject], race_move, done=lambda: subject.is_at("Play"), page=practice)
    subject.expect_page("Play")


def play_part(subject, next_page):
    play_until([subject], race_move, done=lambda: subject.is_at(next_page))


def test_single_turns_follow_at_once_and_a_restart_draws_nothing_anew(own_server, browser):
    starts = [[0, 0], [20, 60], [60, 20]]
    code, subject = enter(own_server, browser, "single_turns", starts=starts, order="fixed")
    page = subject.page
    subject.check("single-instructions")
    learn(subject, own_server, code)
    play_until([subject], race_move, done=lambda: subject.turn == "yours")
    expect(page.locator("#title")).to_contain_text("2")

    def in_mid_turn():
        return subject.turn == "yours" and page.inner_text("#stake") != "0"

    play_until([subject], race_move, done=in_mid_turn)
    subject.check("single-free-roll")
    board, events = page.inner_text("#board"), own_server.events(code)
    own_server.kill()
    own_server.start()
    page.reload()
    page.wait_for_selector('#live[data-free="true"][data-turn="yours"]')
    assert page.inner_text("#board") == board and own_server.events(code)[: len(events)] == events
    play_part(subject, "Instructions")
    learn(subject, own_server, code)
    play_until([subject], race_move, done=lambda: subject.turn == "yours")
    subject.check("single-commit")
    play_until([subject], race_move)
    assert subject.finish()[0] == "completed" and page.inner_text("#code") == "COMPLETED"
    page.click("#turns summary")
    expect(page.locator("#turns li")).to_have_count(6)
    subject.check("single-earnings")


def test_choosing_to_commit(server, browser):
    # This computer cannot win before the person's first turn.
    settings = {"goal": 12, "practice_goal": 4, "games": 1, "order": "fixed"}
    settings["computer"] = "hold at 4"
    code, subject = enter(server, browser, "choose_to_commit", **settings)
    for following in ("Instructions", "Choice"):
        learn(subject, server, code)
        play_part(subject, following)
    subject.check("choice-list")
    for row in subject.page.locator("fieldset").all():
        row.locator("input[value='1']").check()
    subject.submit()
    drawn = subject.page.inner_text("#drawn")
    assert "you chose: Decide before any die is rolled, as in part 2: " in drawn
    subject.page.reload()
    expect(subject.page.locator("#drawn")).to_have_text(drawn)
    subject.check("choice-drawn")
    subject.submit()
    subject.expect_page("Play")
    play_until([subject], race_move, done=lambda: subject.turn == "yours")
    expect(subject.page.locator("#dice")).to_be_visible()
    play_until([subject], race_move)
    assert subject.finish()[0] == "completed"
    subject.check("choice-earnings")


@pytest.mark.parametrize("platform", ["lab", "class"])
def test_single_turns_work_in_a_lab_and_in_a_class(server, browser, platform):
    settings = {"starts": [[90, 80]], "onboarding": False, "computer_seconds": 0.1}
    code, _ = server.create_session("single_turns", 2, platform=platform, **settings)
    subject = Subject(browser, f"{server.url}/enter/{server.recorded(code).entry}", PHONE)
    if platform == "class":
        subject.page.fill("#nickname", "Ann")
    subject.submit("#welcome button")
    play_until([subject], race_move)
    assert subject.finish()[0] == "completed"
    expect(subject.page.locator("#turns li")).to_have_count(2)
    if platform == "class":
        # It is made at low priority, which on a busy machine is slow.
        expect(subject.page.locator("#review")).to_contain_text("Dice chosen", timeout=240_000)
