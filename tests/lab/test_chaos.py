"""Kills a real server at random moments of play. JRG_KILLS sets how often."""

import asyncio
import os
import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from random import Random

import requests
from websockets.exceptions import WebSocketException

from lab.record.game import roll_dice
from lab.simulated.server import PrivateServer, client
from lab.study.export import export
from lab.study.secrets import study_secrets
from tests.support.files import read_rows
from tests.support.sockets import download, play_through, simulated_subjects

KILLS = int(os.environ.get("JRG_KILLS", 3))
# The clock is on, so that any downtime that was charged to a subject would show as a timeout.
SETTINGS = {"goal": 25, "games": 3, "practice_games": 0, "computer": "random", "turn_seconds": 20}
SESSIONS = {"free_vs_commit": 8, "three_players": 3, "against_computer": 1}


class Round:
    """One session of simulated subjects, who remember every choice that they make."""

    def __init__(self, server, config, people):
        group = {"matching_group": 4} if people == 8 else {}
        self.server = server
        self.session = server.create_session(
            config, people, computer_seconds=0.1, **SETTINGS | group
        )
        self.chosen = {}
        self.subjects = simulated_subjects(server, self.session, self.draw)
        for subject in self.subjects:
            self.chosen[subject._chance] = []
            subject.pause = lambda: asyncio.sleep(0.1)
        self.playing = asyncio.create_task(play_through(server, self.session, self.subjects))

    def draw(self, treatment, own_chance):
        player = treatment.game.computer("hold at 12")

        def remember(*arguments):
            self.chosen[own_chance].append(player(*arguments))
            return self.chosen[own_chance][-1]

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
        for subject in self.subjects:
            assert subject.contradictions == 0
            assert len(subject.seen) == SETTINGS["games"]
            for game, seen in subject.seen.items():
                stored = [(s.seat, s.move, list(s.faces)) for s in session.games[game].steps]
                assert [tuple(step.values()) for step in seen] == stored
            own = [row for row in log if row["participant"] == subject.code]
            assert [f"{r['action']} {r['dice']}".strip() for r in own] == self.chosen[
                subject._chance
            ]
            total = re.search(r'id="total">\$([\d.]+)', client().get(subject.url).text)[1]
            assert Decimal(total) == 5 + wins[subject.code]
        return len(log)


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
    current, admin = {}, None
    for _ in range(KILLS):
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
        await asyncio.sleep(chance.uniform(0, 1))
        server.kill()
        await asyncio.to_thread(server.start)
    await asyncio.gather(*(one.playing for one in rounds))
    admin.cancel()
    return rounds, answered


def test_no_move_is_lost_or_doubled_no_die_changes_and_pay_follows_the_log(tmp_path, database):
    with PrivateServer(tmp_path / "study", database) as server:
        rounds, answered = asyncio.run(chaos(server))
        moves = sum(one.check(tmp_path / "export") for one in rounds)
    working = {("data", 200), ("wide", 200), ("log", 200), ("page", True)}
    assert set(answered) == {*working, ("failing", 500)}
    print(
        f"{KILLS} kills, {len(rounds)} sessions, {moves} moves, {answered.total()} admin requests"
    )
