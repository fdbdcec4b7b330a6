"""The three experiments, played to their end in Chromium."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from lab.study.export import export
from tests.support.browser import DESKTOP, PHONE, Subject, play_until
from tests.support.files import read_rows
from tests.support.race import race_move

# What a lane shows: its score, and the dice of its latest turn.
LANE = """lane => [
    Number(lane.querySelector(".score").textContent),
    [...lane.querySelectorAll(".die")].map(die => die.dataset.face),
]"""


@pytest.mark.parametrize(
    ("config", "players"), [("two_players", 2), ("three_players", 3), ("commit", 2)]
)
def test_the_export_holds_exactly_the_moves_that_the_pages_showed(
    server, browser, tmp_path, config, players
):
    code, urls = server.create_session(config, players, games=1, practice_games=0)
    subjects = [Subject(browser, url, [PHONE, DESKTOP][n % 2]) for n, url in enumerate(urls)]
    for subject in subjects:
        subject.onboard(server, code)
    shown = []

    def move(subject):
        score, _ = subject.page.locator(".lane.you").evaluate(LANE)
        seat = subject.page.get_attribute(".lane.you", "data-seat")
        action, dice = race_move(subject)
        lanes = []
        for watcher in subjects:
            expect(watcher.page.locator("#live")).to_have_attribute(
                "data-steps", str(len(shown) + 1)
            )
            lanes.append(watcher.page.locator(f'.lane[data-seat="{seat}"]').evaluate(LANE))
        assert all(lane == lanes[0] for lane in lanes)
        faces = {"hold": [], "roll": lanes[0][1][-1:], "commit": lanes[0][1]}[action]
        shown.append((subject.code, str(score), action, dice, " ".join(faces)))
        if len(shown) == 8:
            for watcher, width in zip(subjects, ("phone", "desktop"), strict=False):
                watcher.check(f"{config}-{width}")

    play_until(subjects, move)

    totals = sorted(subject.finish()[1] for subject in subjects)
    assert totals == [Decimal("5.00")] * (players - 1) + [Decimal("6.00")]
    export([server.recorded(code)], tmp_path)
    rows = read_rows(tmp_path / "decisions.csv")
    columns = ("participant", "score", "action", "dice", "faces")
    assert [tuple(row[name] for name in columns) for row in rows] == shown
