"""Talking to a test's own server without a browser."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from random import Random

from websockets.legacy.client import connect

from design.outcome import Outcome
from lab.simulated.subject import SimulatedSubject, admit

NO_ONBOARDING = {"onboarding": False, "computer": "random", "games": 1}
CODES = {outcome.value: outcome.name for outcome in Outcome if outcome != Outcome.UNFINISHED}


def pid(name):
    """An id of the form that Prolific's have."""
    return sha256(str(name).encode()).hexdigest()[:24]


def run(coroutine):
    """As asyncio.run, but beside Playwright, whose own event loop has the main thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def open_socket(server, path, http=None):
    """With `http`, it carries that client's cookies."""
    cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in http.cookies) if http else ""
    url = f"ws://127.0.0.1:{server.port}{path}"
    return connect(url, extra_headers={"Cookie": cookies}, close_timeout=1, max_size=None)


async def download(server, admin, app, function="custom_export"):
    """What a click on a custom export of oTree's Data page gets."""
    async with open_socket(server, "/export", admin) as socket:
        await socket.send(json.dumps({"app_name": app, "is_custom": 1, "function_name": function}))
        return await receive(socket, lambda message: True)


async def receive(socket, wanted=lambda message: message.get("type") == "view"):
    async with asyncio.timeout(60):
        while not wanted(message := json.loads(await socket.recv())):
            pass
    return message


def at_random(treatment, chance):
    return treatment.game.computer("random")


def simulated_subjects(server, session, draw=at_random):
    recorded = server.recorded(session.code)
    urls = enumerate(session.start_urls)
    return [SimulatedSubject(url, recorded, draw, Random(number)) for number, url in urls]


async def play_through(server, session, subjects):
    await admit(subjects, lambda: server.recorded(session.code))
    await asyncio.gather(*(subject.go_until() for subject in subjects))


class Table:
    """Two people's open sockets at the start of a game, the first mover's first."""

    def __init__(self, server, config="two_players", **settings):
        self.server = server
        self.session = server.create_session(config, 2, **NO_ONBOARDING | settings)

    async def __aenter__(self):
        subjects = simulated_subjects(self.server, self.session)
        await admit(subjects, lambda: self.server.recorded(self.session.code))
        paths = [f"/jrg/play/{self.session.code}/{subject.code}" for subject in subjects]
        sockets = [await open_socket(self.server, path) for path in paths]
        for socket in sockets:
            await receive(socket, lambda message: message.get("stage") == "games")
            await socket.send('{"type": "ready", "games_begun": 0}')
        views = [await receive(socket, lambda message: message.get("game")) for socket in sockets]
        order = sorted(range(2), key=lambda place: views[place]["game"]["seat"])
        self.sockets, self.paths = [sockets[n] for n in order], [paths[n] for n in order]
        self.urls = [subjects[n].url for n in order]
        self.views = [views[n] for n in order]
        self.roll = {"type": "move", "game": views[0]["game"]["id"], "count": 0, "move": "roll"}
        return self

    async def __aexit__(self, *_):
        for socket in self.sockets:
            await socket.close()

    @property
    def stored_moves(self):
        return [e.data for e in self.server.events(self.session.code) if e.kind == "moved"]
