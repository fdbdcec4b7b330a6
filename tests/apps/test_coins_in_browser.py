"""The coin game in Chromium, from consent to the report."""

import json
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from analysis.pipeline import analyze_files
from lab.study.export import export
from solver.coins.rules import US_COINS, dollars, joined, parse_coins, without
from tests.solver.coins.brute_force import score_values, win_values
from tests.support.browser import DESKTOP, PHONE, Subject, play_until
from tests.support.files import read_rows

OWN = ".sheet.you"


def roll_shown(subject):
    return int(subject.page.get_attribute(".roll-bar .die", "data-face"))


def tap_lowest(subject):
    subject.page.locator(f"{OWN} button").first.click()


def key_highest(subject):
    subject.page.keyboard.press("ArrowLeft")
    expect(subject.page.locator(f"{OWN} button").last).to_be_focused()
    subject.page.keyboard.press("Enter")


def key_lowest(subject):
    subject.page.keyboard.press("ArrowRight")
    subject.page.keyboard.press("Space")


def sheets(subject):
    return subject.page.locator(".sheet table").all_inner_texts()


def test_two_people_play_through_a_reload_and_a_kill(own_server, browser, tmp_path):
    code, urls = own_server.create_session("coins", 2, games=1, rows=2, practice_games=0)
    tapper, typist = subjects = [
        Subject(browser, urls[0], PHONE),
        Subject(browser, urls[1], DESKTOP),
    ]
    frames = []
    for subject in subjects:
        subject.page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f))
        )
        subject.onboard(own_server, code)
    shown, totals = [], dict.fromkeys(subjects, 0)

    def move(subject):
        filled = len(shown) // 2 % len(US_COINS)
        roll, coin = roll_shown(subject), US_COINS[filled if subject is tapper else -1 - filled]
        (tap_lowest if subject is tapper else key_highest)(subject)
        shown.append((subject.code, str(roll), str(coin)))
        totals[subject] += roll * coin
        for watcher in subjects:
            sheet = watcher.page.locator(OWN if watcher is subject else ".sheet:not(.you)")
            expect(sheet.locator(".grand-total")).to_have_text(dollars(totals[subject]))
            expect(sheet.locator(".latest")).to_have_text(f"{roll}{dollars(roll * coin)}")

    play_until(subjects, move, done=lambda: len(shown) >= 3)
    before = sheets(typist)
    typist.page.reload()
    typist.page.wait_for_selector(OWN)
    assert sheets(typist) == before

    play_until(subjects, move, done=lambda: len(shown) >= 13)
    before = [(sheets(subject), roll_shown(subject)) for subject in subjects]
    own_server.kill()
    expect(tapper.page.locator("#trouble")).to_be_visible()
    own_server.start()
    for subject, width in zip(subjects, ("phone", "desktop"), strict=True):
        subject.page.wait_for_selector('#live[data-free="true"]')
        subject.check(f"coins-{width}")
    assert [(sheets(subject), roll_shown(subject)) for subject in subjects] == before

    play_until(subjects, move)
    winners = [subject for subject in subjects if totals[subject] == max(totals.values())]
    for subject in subjects:
        prize = Decimal(subject in winners) / len(winners)
        assert subject.finish() == ("completed", 5 + prize)
    boards = [json.loads(frame)["game"]["board"] for frame in frames if '"board"' in frame]
    assert {key for board in boards for key in board} == {"coins", "moves", "row", "roll", "sheets"}

    export([own_server.recorded(code)], tmp_path / "data")
    rows = read_rows(tmp_path / "data" / "coin_decisions.csv")
    assert [(row["participant"], row["roll"], row["coin"]) for row in rows] == shown
    (result,) = analyze_files([tmp_path / "data"], tmp_path / "report").to_dict()["treatments"]
    values = [(score_values(parse_coins(r["free"]), int(r["roll"])), int(r["coin"])) for r in rows]
    assert result["cents_lost"] == pytest.approx(sum(max(v.values()) - v[c] for v, c in values))
    assert (result["subjects"], result["choices"], result["pay"]) == (2, 16, "win")
    page = (tmp_path / "report" / "report.html").read_text(encoding="utf-8")
    assert f"{result['win_probability_lost'] / 2:.3f} of win probability a game" in page


def test_teaching_shows_what_each_choice_cost(server, browser):
    coins = (1, 2, 5, 10, 20, 50, 100, 200)
    code, (url,) = server.create_session(
        "coins_teaching", 1, games=1, rows=1, coins=joined(coins), practice_games=0
    )
    pupil = Subject(browser, url, PHONE)
    pupil.submit()
    pupil.answer_quiz(server, code)
    free, total = coins, 0

    def move(subject):
        nonlocal free, total
        roll, lesson = roll_shown(subject), subject.page.locator(".lesson")
        values = score_values(free, roll)
        loss = float(max(values.values()) - values[free[0]])
        tap_lowest(subject)
        total, free = total + roll * free[0], without(free, free[0])
        expect(subject.page.locator(".grand-total")).to_have_text(dollars(total))
        if not free:
            expect(lesson).to_be_hidden()
        elif loss:
            cost = float(lesson.inner_text().split()[-1].rstrip("¢."))
            assert cost == pytest.approx(loss, rel=0.006)
        else:
            expect(lesson).to_contain_text("a best placement")
        if len(free) == 5:
            subject.check("coins-teaching")

    play_until([pupil], move)
    assert pupil.finish() == ("completed", None)


def test_practice_and_then_teaching_against_a_disclosed_computer(server, browser):
    code, (url,) = server.create_session(
        "coins_against_computer",
        1,
        games=1,
        rows=2,
        coins="5,5,25",
        computer_seconds=0,
        teaching=True,
    )
    subject = Subject(browser, url)
    subject.onboard(server, code)
    play_until([subject], tap_lowest, page="Practice")
    expect(subject.page.locator(".sheet caption")).to_have_text(["You", "Computer"])
    assert "You play against a computer" in subject.page.text_content(".instructions")

    def move(subject):
        game = server.recorded(code).subjects[subject.code].game
        roll, free, rival_free, row, lead = game.rules.position(game.state)
        values = win_values(game.rules, row, free, rival_free, lead, roll)
        loss = float(max(values.values()) - values[free[0]])
        key_lowest(subject)
        if len(set(free)) == 1:
            return
        lesson = subject.page.locator(".lesson")
        own_total = game.rules.score(game.state, game.rules.seat(game.state)) + roll * free[0]
        expect(subject.page.locator(f"{OWN} .grand-total")).to_have_text(dollars(own_total))
        if len(set(values.values())) == 1:
            expect(lesson).to_contain_text("any coin")
        elif loss:
            assert float(lesson.inner_text().split()[-3]) == pytest.approx(100 * loss, rel=0.006)
        else:
            expect(lesson).to_contain_text("a best placement")

    play_until([subject], move)
    assert subject.finish()[0] == "completed"
    games = server.recorded(code).games.values()
    assert [(game.practice, len(game.state.placements)) for game in games] == [(1, 6), (0, 12)]


def test_teaching_does_not_judge_a_placement_that_the_clock_made(server, browser):
    settings = {"onboarding": False, "practice_games": 0, "turn_seconds": 3, "max_timeouts": 20}
    _, (url,) = server.create_session("coins_teaching", 1, **settings)
    page = Subject(browser, url, PHONE).page
    expect(page.locator(f"{OWN} .written").first).to_be_visible()
    assert page.locator(".lesson").is_hidden()
