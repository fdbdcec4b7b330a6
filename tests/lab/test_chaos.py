"""Kills a real server at random moments. JRG_KILLS sets how often.

At each kill, some simulated subjects are playing. Others have just sent their consent, are being
matched, have sent a page of an own app, or have asked for their last page.
"""

import asyncio
import os
import re
import shutil
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from random import Random

import requests
from websockets.exceptions import WebSocketException

from lab.record.game import roll_dice
from lab.simulated.server import PrivateServer, client
from lab.simulated.subject import OWN_PAGE, SimulatedSubject, admit
from lab.study import payments
from lab.study.export import export
from lab.study.secrets import study_secrets
from tests.support.files import read_rows
from tests.support.sockets import at_random, download, play_through

KILLS = int(os.environ.get("JRG_KILLS", 3))
# The clock is on, so that any downtime that was charged to a subject would show as a timeout.
SETTINGS = {"goal": 25, "games": 2, "practice_games": 0, "computer": "random", "turn_seconds": 20}
SESSIONS = {"free_vs_commit": 8, "three_players": 3, "against_computer": 1}
WITH_APP = """
[sessions.with_app]
based_on = "two_players"
app_sequence = ["onboarding", "jrg_free_roll", "investment", "payout"]
endowment = 100
real_world_currency_per_point = 0.01
games = 1
goal = 5
practice_games = 0
computer = "random"
"""


def shown_total(subject):
    return Decimal(re.search(r'id="total">\$([\d.]+)', client().get(subject.url).text)[1])


class Round:
    """One session of simulated subjects, who remember every choice that they make."""

    def __init__(self, server, config, people):
        group = {"matching_group": 4} if people == 8 else {}
        self.server = server
        self.session = server.create_session(
            config, people, computer_seconds=0.1, **SETTINGS | group
        )
        self.chosen = {url: [] for url in self.session.start_urls}
        recorded = server.recorded(self.session.code)
        self.subjects = [
            SimulatedSubject(url, recorded, partial(self.draw, chosen), Random(url))
            for url, chosen in self.chosen.items()
        ]
        for subject in self.subjects:
            subject.pause = lambda: asyncio.sleep(0.1)
        self.playing = asyncio.create_task(play_through(server, self.session, self.subjects))

    def draw(self, chosen, treatment, _traits):
        player = treatment.game.computer("hold at 12")

        def remember(*arguments):
            chosen.append(player(*arguments))
            return chosen[-1]

        return remember

    def check(self, folder):
        session = self.server.recorded(self.session.code)
        assert not session.running
        for game in session.games.values():
            for number, step in enumerate(game.steps):
                assert step.faces == roll_dice(session.seed, game.id, number, len(step.faces))
        export([session], folder)
        log = read_rows(folder / "decisions.csv")
        wins = Counter({row["game"]: row["participant"] for row in log}.values())
        for subject, chosen in zip(self.subjects, self.chosen.values(), strict=True):
            assert subject.contradictions == 0
            assert len(subject.seen) == SETTINGS["games"]
            for game, seen in subject.seen.items():
                stored = [(s.seat, s.move, list(s.faces)) for s in session.games[game].steps]
                assert [tuple(step.values()) for step in seen] == stored
            own = [row for row in log if row["participant"] == subject.code]
            assert [f"{r['action']} {r['dice']}".strip() for r in own] == chosen
            assert shown_total(subject) == 5 + wins[subject.code]
        return len(log)


class Investor(SimulatedSubject):
    def _form(self):
        return {"stake": "40"} if self.page == OWN_PAGE else super()._form()


class Brink:
    """Five simulated subjects, each one request away from another step of the session."""

    def __init__(self, server):
        self.server = server
        self.session = server.create_session("with_app", 5)
        recorded, urls = server.recorded(self.session.code), self.session.start_urls
        self.subjects = [Investor(url, recorded, at_random, Random(url)) for url in urls]

    async def approach(self):
        investing, finishing, waiting, joining, consenting = self.subjects
        await admit(self.subjects[:4], lambda: self.server.recorded(self.session.code))
        await asyncio.gather(investing.go_until(OWN_PAGE), finishing.go_until(OWN_PAGE))
        for _ in range(3):
            await finishing._visit(finishing._form())
        await asyncio.gather(waiting.go_until("Play"), joining.go_until("Play"))
        await consenting._visit(None)
        assert "/Invest/" in investing.url and "/Result/" in finishing.url
        assert consenting.page == "Consent"

    def go(self):
        async def newcomer(subject):
            await subject._visit({"consent": "yes"})
            await admit([subject], lambda: self.server.recorded(self.session.code))
            await subject.go_until()

        *others, consenting = self.subjects
        self.playing = asyncio.gather(newcomer(consenting), *(s.go_until() for s in others))

    def stored_steps(self):
        """Which of the steps the record holds. Over many kills, each is caught on both sides."""
        session = self.server.recorded(self.session.code)
        investing, finishing, _, joining, consenting = session.subjects.values()
        rounds = investing.apps["investment"].rounds if investing.apps else {}
        steps = {
            "consent": consenting.parts,
            "matching": joining.group,
            "own app": rounds.get(1, {}).get("stake"),
            "last page": finishing.saw_earnings,
        }
        return [step for step, stored in steps.items() if stored]

    def check(self):
        session = self.server.recorded(self.session.code)
        kinds = Counter(event.kind for event in self.server.events(self.session.code))
        steps = ("arrived", "consented", "matched", "earned", "saw_earnings")
        assert [kinds[step] for step in steps] == [5, 5, 2, 2, 5]
        outcomes = Counter(person.outcome for person in session.subjects.values())
        assert outcomes == {"completed": 4, "no_partner": 1}
        for subject in self.subjects:
            person = session.subjects[subject.code]
            rounds = list(person.apps["investment"].rounds.values()) if person.group else []
            assert [each["stake"] for each in rounds] == [40, 40] * bool(person.group)
            invested = sum(Decimal(2 if each["won"] else "0.6") for each in rounds)
            won = sum(line.reason == "won" for line in person.results)
            assert shown_total(subject) == 5 + won + invested


async def administer(server, rounds, answered):
    """Keeps the Data tab polling, and runs exports, of which one fails."""
    http = await asyncio.to_thread(server.admin)
    http.headers["otree-rest-key"] = study_secrets(server.study).rest_key
    while True:
        for name, path in {
            "data": f"/session_data/{rounds[-1].session.code}",
            "wide": "/ExportWide",
            "log": "/api/export_app_custom?app=jrg_free_roll",
            "failing": "/api/export_app_custom?app=jrg_commit&function_name=missing",
        }.items():
            with suppress(requests.RequestException):
                reply = await asyncio.to_thread(http.get, server.url + path, timeout=60)
                answered[name, reply.status_code] += 1
            await asyncio.sleep(0.1)
        with suppress(OSError, WebSocketException):
            answered["page", "data" in await download(server, http, "jrg_commit")] += 1


async def chaos(server):
    chance, rounds, answered = Random(0), [], Counter()
    current, admin, brinks, caught = {}, None, [], Counter()
    for _ in range(KILLS):
        brinks.append(brink := Brink(server))
        await brink.approach()
        for config, people in SESSIONS.items():
            if config not in current or current[config].playing.done():
                current[config] = Round(server, config, people)
                rounds.append(current[config])
        admin = admin or asyncio.create_task(administer(server, rounds, answered))
        moves = sum(len(subject.delays) for one in rounds for subject in one.subjects)
        async with asyncio.timeout(120):
            while moves == sum(len(s.delays) for one in rounds for s in one.subjects):
                if all(one.playing.done() for one in current.values()):
                    break
                await asyncio.sleep(0.01)
        await asyncio.sleep(chance.uniform(0, 0.5))
        brink.go()
        await asyncio.sleep(chance.uniform(0, 0.5))
        server.kill()
        caught.update(brink.stored_steps())
        await asyncio.to_thread(server.start)
    await asyncio.gather(*(one.playing for one in (*rounds, *brinks)))
    admin.cancel()
    return rounds, brinks, answered, caught


def test_no_move_is_lost_or_doubled_no_die_changes_and_pay_follows_the_log(
    tmp_path, database, monkeypatch
):
    study = tmp_path / "study"
    shutil.copytree(Path(__file__).parents[2] / "examples/investment", study / "investment")
    (study / "study.toml").write_text(WITH_APP)
    with PrivateServer(study, database) as server:
        rounds, brinks, answered, caught = asyncio.run(chaos(server))
        moves = sum(one.check(tmp_path / one.session.code) for one in rounds)
        for brink in brinks:
            brink.check()
        shown = {s.code: shown_total(s) for one in (*rounds, *brinks) for s in one.subjects}
    for name, url in database.items():
        monkeypatch.setenv(name, url)
    assert {p.participant: Decimal(p.amount) for p in payments.statement(study).due} == shown
    working = {("data", 200), ("wide", 200), ("log", 200), ("page", True)}
    assert set(answered) == {*working, ("failing", 500)}
    print(
        f"{KILLS} kills, {len(shown)} people, {moves} moves, {answered.total()} admin requests. "
        f"Steps stored before the kill: {dict(caught)}"
    )
