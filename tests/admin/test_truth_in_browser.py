"""The experimenter's and the subjects' pages say what is so."""

import re

from playwright.sync_api import expect

from tests.admin.desk import seat_links
from tests.support.browser import Subject, log_in, play_until
from tests.support.commands import jrg_json
from tests.support.race import race_move
from tests.support.server import SeededServer
from tests.support.sockets import NO_ONBOARDING

SHORT = {"goal": 5, "games": 1, "practice_games": 0, "computer": "random", "computer_seconds": 0}


def monitor(browser, server, code):
    admin = log_in(browser, server)
    admin.page.on("dialog", lambda dialog: dialog.accept())
    admin.page.goto(f"{server.url}/jrg/admin/sessions/{code}")
    return admin


def test_after_a_replacement_the_instructions_promise_a_computer(server, browser):
    code, urls = server.create_session("free_and_commit", 2, **SHORT)
    stayer, leaver = people = [Subject(browser, url) for url in urls]
    for person in people:
        person.consent()
        assert "same people" in person.page.inner_text("main")
        person.submit()
        person.answer_quiz(server, code)
    expect(leaver.page.locator("#go-on")).to_be_visible()
    row = monitor(browser, server, code).page.locator("#subjects tr", has_text=leaver.code)
    row.get_by_text("Replace with a computer").click()
    play_until([stayer], race_move, done=lambda: stayer.is_at("Instructions"))
    stayer.photograph("instructions-after-replacement")
    words = stayer.page.inner_text("main")
    assert "same people" not in words and "computer" in words


def test_the_monitor_counts_who_left_the_instructions_and_who_is_awaited(server, browser):
    code, urls = server.create_session("two_players", 4, **SHORT)
    reader = Subject(browser, urls[0])
    reader.consent()
    gone = reader.code
    reader.context.close()
    admin = monitor(browser, server, code)
    expect(admin.page.locator("#summary")).to_contain_text("1 disconnected")
    admin.page.check("#only-stuck")
    expect(admin.page.locator("#subjects tr:visible")).to_contain_text([gone])

    code, urls = server.create_session("two_players", 2, **SHORT | NO_ONBOARDING)
    people = [Subject(browser, url) for url in urls]
    play_until(people, None, done=lambda: any(person.turn == "yours" for person in people))
    # A real minute's wait would only slow the test, so the page is given a shorter patience.
    admin.page.route(
        "**/monitor.js",
        lambda route: route.fulfill(
            response=(script := route.fetch()), body=script.text().replace("= 45;", "= 2;")
        ),
    )
    admin.page.goto(f"{server.url}/jrg/admin/sessions/{code}")
    admin.page.check("#only-stuck")
    awaited = [person.code for person in people if person.turn == "yours"]
    expect(admin.page.locator("#subjects tr:visible td:first-child")).to_have_text(awaited)
    admin.photograph("monitor-attention")


def test_a_latecomers_page_opens_with_the_door_and_a_room_can_be_closed(own_server, browser):
    code, _ = own_server.create_session("two_players", 2, "lab", **SHORT)
    desk = monitor(browser, own_server, code).page
    expect(desk.locator("#door")).to_have_text("Start with those here")
    desk.click("#door")
    expect(desk.locator("#door")).to_have_text("Admit people again")
    late = Subject(browser, f"{seat_links(own_server)[0]}&welcome_page_ok=1")
    expect(late.page.locator("main")).to_contain_text("has begun")
    late.photograph("latecomer")
    desk.click("#door")
    late.expect_page("Consent")
    desk.get_by_text("Close the room").click()
    expect(desk.get_by_text("Close the room")).to_have_count(0)
    assert own_server.rest("GET", "/api/rooms").json()[0]["session_code"] is None
    desk.get_by_role("link", name="Sessions").click()
    expect(desk.locator(f"#session-{code}")).to_contain_text(re.compile(r"\d\d:\d\d [A-Z+-]"))


def test_without_a_room_the_sheets_code_is_on_the_earnings_page(server, browser, capsys):
    code, urls = server.create_session("two_players", 2, **SHORT)
    person = Subject(browser, urls[0])
    person.consent(agree=False)
    (row,) = jrg_json(capsys, "pay", "--study", server.study, "--session", code)["payments"]
    expect(person.page.locator("main")).to_contain_text(row["participant"])
    person.photograph("earnings-without-a-room")


def test_an_empty_study_has_no_report_and_the_texts_give_a_tolerance(tmp_path, browser):
    (tmp_path / "study.toml").write_text(
        '[[defaults.survey]]\nname = "guess"\ntext = "How many?"\nkind = "number"\n'
        'answer = "20"\nreward = 1\ntolerance = 3\n'
    )
    with SeededServer(tmp_path) as server:
        admin = log_in(browser, server)
        admin.page.goto(f"{server.url}/jrg/admin/data")
        admin.page.get_by_text("Make the report").click()
        expect(admin.page.locator("main .alert")).to_be_visible()
        admin.photograph("empty-report")
        assert not re.search(r"[/\\]\w+[/\\]", admin.page.inner_text("main"))
        admin.page.goto(f"{server.url}/jrg/admin/designs/two_players/texts")
        expect(admin.page.locator("main")).to_contain_text(re.compile(r"How many\?[\s\S]*\b3\b"))
