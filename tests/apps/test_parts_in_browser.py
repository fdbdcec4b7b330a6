"""The example study in Chromium: counterbalanced parts, an own game and an own app."""

import re
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from tests.support.browser import PHONE, Subject, log_in
from tests.support.commands import jrg_json
from tests.support.files import read_rows
from tests.support.server import SeededServer

QUICK = {"games": 1, "practice_games": 0}


@pytest.fixture
def example(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "study")
    with SeededServer(tmp_path / "study") as server:
        yield server


def step(subject, server, session, move):
    """Does what the open page asks for. Returns the page's name."""
    try:
        name = subject.page.evaluate("document.querySelector('main')?.dataset.page")
        turn = subject.turn
        going_on = turn == "between" and subject.page.is_visible("#go-on")
    except Error:
        return None
    if name == "Instructions":
        subject.submit()
    elif name == "Quiz":
        subject.answer_quiz(server, session)
    elif going_on:
        subject.go_on()
    elif turn == "yours":
        move(subject.page)
    elif name is None and "/investment/" in subject.page.url:
        if "/Invest/" in subject.page.url:
            subject.page.fill("[name=stake]", "33")
        subject.submit(".otree-btn-next")
    return name


def race(page):
    if page.is_visible("#dice"):
        page.fill("#dice", "2")
        page.click("#commit")
    else:
        page.click("#hold" if int(page.inner_text("#stake")) else "#roll")


def test_parts_and_an_app_through_kills_and_a_dropout(browser, example, capsys, tmp_path):
    # No first turn reaches this goal, so the one who leaves misses a turn.
    settings = {"goal": 13, "turn_seconds": 5, "max_timeouts": 1, "computer_seconds": 0, **QUICK}
    session = example.create_session("race_and_investment", 4, computer="hold at 4", **settings)
    subjects = [Subject(browser, url) for url in session.start_urls]
    for subject in subjects:
        subject.consent()
    staying, gone_url, killed_in = list(subjects), None, set()
    while {step(one, example, session.code, race) for one in staying} != {"Earnings"}:
        running = example.recorded(session.code).running.values()
        if not gone_url and any(subjects[3].code in game.seats for game in running):
            gone_url = staying.pop().page.url
            subjects[3].page.goto("about:blank")
        if parts := {game.part for game in running if game.steps} - killed_in:
            killed_in |= parts
            example.kill()
            example.start()
    assert killed_in == {1, 2}
    subjects[3].page.goto(gone_url)
    subjects[0].check("earnings-of-parts")
    assert "Part 2 · Game 1" in subjects[0].page.inner_text(".earnings")

    ends = {one.code: one.finish() for one in subjects}
    assert [outcome for outcome, _ in ends.values()] == ["completed"] * 3 + ["replaced"]
    shown = {code: total for code, (_, total) in ends.items()}
    assert all(total >= Decimal("6.34") for total in list(shown.values())[:3])
    ledger = jrg_json(capsys, "pay", "--study", example.study)["payments"]
    assert {row["participant"]: Decimal(row["amount"]) for row in ledger} == shown
    jrg_json(capsys, "export", "--study", example.study, "--out", tmp_path / "data", "--keep-codes")
    people = read_rows(tmp_path / "data" / "participants.csv")
    assert {row["participant"]: Decimal(row["earnings"]) for row in people} == shown
    assert {row["order"] for row in people} == {"free-roll > commit", "commit > free-roll"}
    reported = example.rest("POST", f"/api/get_session/{session.code}").json()["participants"]
    assert {p["code"]: Decimal(str(p["payoff_in_real_world_currency"])) for p in reported} == shown
    admin = log_in(browser, example)
    admin.page.goto(f"{example.url}/SessionPayments/{session.code}")
    for code, total in shown.items():
        expect(admin.page.locator("tr", has_text=code)).to_contain_text(f"${total}")


def test_the_balloons_on_a_phone(browser, example):
    session = example.create_session("balloon", 1, balloons=2, capacity=8, **QUICK)
    subject = Subject(browser, session.start_urls[0], PHONE)
    subject.consent()
    titles = set()

    def pump(page):
        if page.inner_text("#title") not in titles:
            titles.add(page.inner_text("#title"))
            subject.check(f"balloon-{len(titles)}")
        if page.is_visible("#number"):
            assert page.input_value("#number") == ""
            page.fill("#number", "3")
            page.click("#send")
        else:
            page.click("#collect" if page.inner_text("#pumps") == "Pumps: 2" else "#pump")

    while step(subject, example, session.code, pump) != "Earnings":
        pass
    assert titles == {"Part 1 of 2: Game 1 of 1", "Part 2 of 2: Game 1 of 1"}
    points = re.findall(r"(\d+) points", subject.page.inner_text(".earnings"))
    games = example.recorded(session.code).games.values()
    assert list(map(int, points)) == [game.state.points for game in games]
    assert subject.finish()[0] == "completed"
