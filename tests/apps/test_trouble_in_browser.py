"""Subjects whose network, server or language is not the usual one."""

from playwright.sync_api import expect

from lab.simulated.server import client
from tests.support.browser import PHONE, Subject
from tests.support.server import SeededServer
from tests.support.sockets import CODES

WORDS = """
[common]
language = "he"
[consent]
decline = "Einverständniserklärungsverweigerung: nicht teilnehmen"
"""
SURVEY = [
    {
        "name": "odds",
        "text": "Out of 100, at {prize}?",
        "kind": "number",
        "most": 100,
        "when": "before",
    },
    {"name": "why", "text": "Why?", "kind": "text", "required": True, "when": "before"},
]


def test_forms_abroad_and_through_an_outage(browser, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "common.toml").write_text(WORDS, "utf-8")
    with SeededServer(tmp_path) as server:
        session = server.create_session("commit", 2, goal=10, practice_games=0, survey=SURVEY)
        subject = Subject(browser, session.start_urls[0], PHONE)
        page = subject.page
        assert page.evaluate("getComputedStyle(document.body).direction") == "rtl"
        subject.check("consent-right-to-left")
        server.kill()
        page.click("button[value=yes]")
        expect(page.locator("#offline")).to_be_visible()
        server.start()
        subject.expect_page("Instructions")
        subject.submit()
        subject.answer_quiz(server, session.code)

        subject.expect_page("Survey")
        expect(page.locator("label").first).to_contain_text("at $1.00?")
        page.fill("[name=why]", " ")
        page.fill("[name=odds]", "17")
        page.evaluate("addEventListener('submit', () => { sessionStorage.sent = 1 }, true)")
        page.press("[name=odds]", "Enter")
        assert not page.evaluate("sessionStorage.sent")
        subject.submit()
        expect(page.locator("[aria-invalid=true]")).to_have_attribute("name", "why")
        subject.check("survey-refused")
        part = '--b\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
        body = part.format("why", "a+2AA-") + part.format("part-asked", 1) + "--b--\r\n"
        kind = {"Content-Type": "multipart/form-data; charset=utf-7; boundary=b"}
        client().post(page.url, body, headers=kind)
        assert server.recorded(session.code).subjects[subject.code].survey["why"] == "a?"


def test_blocked_sockets_are_found_before_the_match_and_end_with_a_code(browser, server):
    settings = {"platform": "prolific", "completion_codes": CODES, "onboarding": False, "goal": 10}
    session = server.create_session("commit", 2, **settings)
    subject = Subject(browser, "about:blank")
    subject.page.route_web_socket("**/jrg/play/**", lambda socket: socket.close())
    subject.page.goto(session.start_urls[0])
    subject.submit("button[name=give_up]")
    assert subject.finish() == ("no_partner", 5)
    expect(subject.page.locator("#code")).to_have_text("NO_PARTNER")


def test_a_script_that_fails_to_load_is_reported(browser, server):
    session = server.create_session("commit", 2, onboarding=False, goal=10)
    subject = Subject(browser, "about:blank")
    subject.page.route("**/*.js", lambda route: route.fulfill(content_type="text/plain", body=""))
    subject.page.goto(session.start_urls[0])
    expect(subject.page.locator("#broken")).to_be_visible()
