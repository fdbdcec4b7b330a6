"""Scripts are flagged, people are not, and no flag changes pay."""

import asyncio

import pytest
from playwright.sync_api import expect

from design import pay
from design.flags import flags_of
from lab.study.export import export
from tests.support.browser import PHONE, Subject, log_in, play_until
from tests.support.files import read_rows
from tests.support.race import race_move
from tests.support.sockets import play_through, simulated_subjects

SHORT = {"goal": 30, "games": 2, "practice_games": 0, "computer": "hold at 6", "prize": 0}
BY_HAND = "Object.defineProperty(navigator, 'webdriver', { get: () => false })"


def session(server, **settings):
    return server.create_session("against_computer", 1, computer_seconds=0, **SHORT | settings)


def flags(server, code):
    (person,) = server.recorded(code).subjects.values()
    return set(flags_of(person.signs))


def test_a_socket_script_is_flagged_and_paid_all_the_same(server, tmp_path):
    made = session(server, goal=60)
    asyncio.run(play_through(server, made, simulated_subjects(server, made)))
    recorded = server.recorded(made.code)
    export([recorded], tmp_path)
    assert read_rows(tmp_path / "participants.csv")[0]["flags"] == "no_input too_fast"
    assert [pay.total(p.earnings(recorded.design)) for p in recorded.subjects.values()] == [5]


def test_a_stock_headless_browser_shows_in_the_monitor(server, browser):
    code, (url,) = session(server)
    subject = Subject(browser, url)
    expect(subject.page.locator("main")).to_contain_text("a program runs your browser")
    subject.consent()
    admin = log_in(browser, server)
    admin.page.goto(f"{server.url}/jrg/admin/sessions/{code}")
    expect(admin.page.locator("#subjects")).to_contain_text("automated")


def by_keys(subject):
    subject.page.press("#hold" if int(subject.page.inner_text("#stake")) > 9 else "#roll", "Enter")


def by_touch(subject):
    subject.page.tap("#hold" if int(subject.page.inner_text("#stake")) > 9 else "#roll")


def by_script(subject):
    subject.page.evaluate("document.getElementById('roll').click()")


@pytest.mark.parametrize(
    ("move", "raised"), [(by_keys, set()), (by_touch, set()), (by_script, {"no_input"})]
)
def test_keys_taps_and_a_slow_line_raise_no_flag(server, browser, move, raised):
    code, (url,) = session(server, onboarding=False, games=1, goal=60)
    subject = Subject(browser, "about:blank", PHONE, has_touch=True)
    subject.context.add_init_script(BY_HAND)
    subject.page.add_init_script(
        "const send = WebSocket.prototype.send;"
        "WebSocket.prototype.send = function (m) { setTimeout(() => send.call(this, m), 200) }"
    )
    subject.page.goto(url)

    def moved():
        return sum(p.signs["moves"] for p in server.recorded(code).subjects.values()) >= 8

    play_until([subject], move, done=moved)
    assert moved() and flags(server, code) == raised


def test_leaving_the_page_in_ones_turn_and_pasting_are_counted(server, browser):
    code, (url,) = session(server, onboarding=False)
    subject = Subject(browser, url)
    play_until([subject], race_move, done=lambda: subject.turn == "yours")
    for hidden in (True, False) * 2:
        subject.page.evaluate(
            """value => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )
    subject.page.dispatch_event("#live", "paste")
    race_move(subject)
    expect(subject.page.locator("#live")).not_to_have_attribute("data-steps", "0")
    play_until([subject], race_move, done=lambda: "pasted" in flags(server, code))
    assert flags(server, code) == {"automated", "left_page", "pasted"}
