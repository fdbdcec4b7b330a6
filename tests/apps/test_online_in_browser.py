"""Every way in which a Prolific subject's study can end."""

from decimal import Decimal
from itertools import count
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import PHONE, Subject, play_until
from tests.support.commands import jrg_json
from tests.support.race import race_move
from tests.support.sockets import CODES, pid
from tests.support.waiting import eventually

SETTINGS = {"goal": 15, "games": 2, "practice_games": 0, "computer_seconds": 0.1}
_ids = count()


class Study:
    def __init__(self, server, browser, **settings):
        self.server, self.browser = server, browser
        online = {"platform": "prolific", "currency": "£", "completion_codes": CODES}
        self.code = server.create_session("two_players", 2, **SETTINGS | online | settings).code

    def link(self, pid):
        return f"{self.server.url}/enter/{self.recorded.entry}?PROLIFIC_PID={pid}&SESSION_ID=s1"

    @property
    def recorded(self):
        return self.server.recorded(self.code)

    def arrive(self, known=None):
        known = known or pid(next(_ids))
        subject = Subject(self.browser, self.link(known), PHONE)
        subject.pid = known
        return subject

    def pair(self):
        people = [self.arrive(), self.arrive()]
        for person in people:
            person.onboard(self.server, self.code)
        return people

    def wins(self, person):
        games = self.recorded.games.values()
        return sum(game.seats[game.rules.winners(game.state)[0]] == person.code for game in games)


def ends_as(person, outcome, total):
    assert person.finish() == (outcome, total)
    assert person.page.inner_text("#code") == CODES[outcome]
    back = person.page.get_attribute("#return", "href")
    assert back == f"https://app.prolific.com/submissions/complete?cc={CODES[outcome]}"


def test_a_full_study_and_a_latecomer(server, browser, capsys):
    study = Study(server, browser)
    people = study.pair()
    latecomer = study.arrive()
    expect(latecomer.page.locator("h1")).to_have_text("This study is full")
    latecomer.check("full")
    play_until(people, race_move, done=lambda: people[0].turn == "yours")
    expect(people[0].page.locator("#countdown")).to_contain_text("Seconds left")
    people[0].check("countdown")
    play_until(people, race_move)
    for person in people:
        ends_as(person, "completed", 5 + study.wins(person))
    people[0].check("prolific-earnings")
    batch = jrg_json(capsys, "pay", "--study", server.study, "--session", study.code)
    bonuses = Path(batch["files"][1]).read_text().split()
    assert set(bonuses) == {f"{p.pid},{study.wins(p)}.00" for p in people if study.wins(p)}


def test_declined_consent(server, browser):
    person = Study(server, browser).arrive()
    person.consent(agree=False)
    ends_as(person, "declined", None)
    person.check("declined")


def test_a_failed_quiz(server, browser):
    study = Study(server, browser)
    person = study.arrive()
    person.consent()
    person.submit()
    for _ in range(2):
        person.answer_quiz(server, study.code, wrong=True)
    ends_as(person, "failed_quiz", None)


def test_no_partner(server, browser):
    study = Study(server, browser, lobby_seconds=3, waiting_pay="1.00")
    person = study.arrive()
    person.onboard(server, study.code)
    ends_as(person, "no_partner", Decimal("5.05"))


def test_a_partner_who_leaves(server, browser):
    study = Study(server, browser, turn_seconds=8, max_timeouts=1, goal=25)
    stayer, leaver = study.pair()
    expect(leaver.page.locator("#live")).to_have_attribute("data-stage", "games")
    leaver.go_on()
    leaver.context.close()
    play_until([stayer], race_move, done=lambda: stayer.page.is_visible("#stand-in"))
    expect(stayer.page.locator(".lane:not(.you) .name")).to_have_text("Computer")
    stayer.photograph("stand-in")
    play_until([stayer], race_move)
    ends_as(stayer, "completed", 5 + study.wins(stayer))
    ends_as(study.arrive(leaver.pid), "replaced", 5)


def test_both_leaving(server, browser):
    study = Study(server, browser, turn_seconds=1, max_timeouts=1, goal=100)
    people = study.pair()
    for person in people:
        expect(person.page.locator("#live")).not_to_have_attribute("data-stage", "lobby")
    for person in people:
        person.page.goto("about:blank")
    eventually(lambda: study.recorded.games and not study.recorded.running)
    for person in people:
        ends_as(study.arrive(person.pid), "replaced", 5)


def test_a_lost_connection(own_server, browser):
    study = Study(own_server, browser, goal=30, games=1)
    people = study.pair()
    play_until(people, race_move, done=lambda: people[0].turn == "yours")
    before = people[0].page.inner_text("#board")
    sockets = []
    people[0].page.on("websocket", lambda socket: sockets.append(socket))
    own_server.kill()
    for person in people:
        expect(person.page.locator("#trouble")).to_contain_text("reconnects by itself")
    people[0].page.wait_for_event("requestfailed")
    people[0].page.click("#roll", force=True)
    people[0].check("connection-lost")
    own_server.start()
    expect(people[0].page.locator("#trouble")).to_be_hidden()
    assert len(sockets) == 1, "Each socket that fails makes Firefox wait longer for the next."
    assert people[0].page.inner_text("#board") == before
    play_until(people, race_move)
    for person in people:
        ends_as(person, "completed", 5 + study.wins(person))
    assert [person.timeouts for person in study.recorded.subjects.values()] == [0, 0]
