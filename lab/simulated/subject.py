"""One simulated subject, who does what a browser would: posts the pages and talks on the socket."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from random import Random
from typing import Any

import requests
from websockets.exceptions import WebSocketException
from websockets.legacy.client import WebSocketClientProtocol, connect

from design import Treatment, pay
from design.games import GameSettings
from lab.live.limits import APP_FAULT, MESSAGES_A_SECOND
from lab.quiz import right_answers
from lab.record.session import Session
from lab.simulated.server import client
from solver.errors import JrgError
from solver.rules import Player

_PATIENCE = 120.0
"""Seconds without progress, after which a subject gives up."""
_SHORTEST_PAUSE = 1.2 / MESSAGES_A_SECOND
_WAIT_SECONDS = 0.3

OWN_PAGE, WAIT_PAGE = "a page of an own app", "a wait page"

View = dict[str, Any]


class SimulatedSubject:
    def __init__(
        self,
        start_url: str,
        session: Session,
        draw: Callable[[Treatment, Random], Player[Any]],
        chance: Random,
    ) -> None:
        self.url = start_url
        self.base, _, self.code = start_url.rsplit("/", 2)
        self.session = session
        self.page = ""
        """The name of our page that is open, or one of OWN_PAGE and WAIT_PAGE."""
        self.part = 1
        self.recorded: Callable[[str, int], Session] = lambda code, part: session
        """Gives the record, from which a subject learns what real ones read: their treatment."""
        self.believed_loss: Callable[[Treatment, Random], float] = lambda treatment, chance: 0.0
        """The chance of winning that they think they give away in a game of this part."""
        self.pause: Callable[[], Awaitable[object]] | None = None
        """Awaited before each move outside practice."""
        self.delays: list[float] = []
        """Seconds from each move outside practice to the view that showed it."""
        self.seen: dict[str, list[View]] = {}
        """For each game, the steps that the server has shown."""
        self.contradictions = 0
        """How often a view disagreed with what was shown before."""
        self.games_finished = 0
        self._draw, self._chance = draw, chance
        self._traits_seed = chance.getstate()
        self._players: dict[int, Player[Any]] = {}
        self._treatments: tuple[Treatment, ...] = ()
        self._state: Any = None
        self._decided: tuple[tuple[str, int], str] | None = None
        self._last_sent = 0.0

    @property
    def treatment(self) -> Treatment:
        is_open = (
            self._treatments[self.part - 1 :] and self._treatments[self.part - 1].choose_between
        )
        if len(self._treatments) < self.part or (is_open and self.page == "Play"):
            self._treatments = self.recorded(self.code, self.part).subjects[self.code].parts
        return self._treatments[self.part - 1]

    async def consent(self) -> None:
        await self._visit(None)
        while self.page == "Consent":
            await self._visit({"consent": "yes"})

    async def go_until(self, page: str = "Earnings") -> None:
        while self.page != page:
            if self.page in ("Practice", "Play"):
                await self._play()
            if self.page == WAIT_PAGE:
                await asyncio.sleep(_WAIT_SECONDS)
            await self._visit(None if self.page == WAIT_PAGE else self._form())

    def _form(self) -> dict[str, str]:
        if self.page == "Instructions":
            return {"read": str(self.part)}
        if self.page == "Quiz":
            return right_answers(self.session.texts[self.treatment.label]["quiz"]) | {"tries": "0"}
        if self.page == "Choice":
            return self._price_list() | {"read": "1"}
        survey = self.session.design.survey if self.page == "Survey" else ()
        return {q.name: q.example for q in survey} | {"part-asked": str(self.part)}

    def _price_list(self) -> dict[str, str]:
        """Takes the second part on offer wherever it costs less than it seems to be worth."""
        design, offer = self.session.design, self.treatment
        if not offer.choose_between:
            return {}
        first, second = (
            self.believed_loss(design.treatment(label), self._traits())
            for label in offer.choose_between
        )
        worth = (first - second) * float(pay.paid_games(design, offer) * offer.stake)
        worth += self._chance.gauss(0, float(offer.budget) / 10)
        return {f"row_{row}": str(int(price < worth)) for row, price in enumerate(offer.prices)}

    def _traits(self) -> Random:
        """The same draws in every part, since it is the same person."""
        (traits := Random()).setstate(self._traits_seed)
        return traits

    async def _visit(self, form: dict[str, str] | None) -> None:
        deadline, method = time.monotonic() + _PATIENCE, "GET" if form is None else "POST"
        while time.monotonic() < deadline:
            with suppress(requests.RequestException), client() as http:
                reply = await asyncio.to_thread(
                    http.request, method, self.url, data=form, timeout=_PATIENCE
                )
                if reply.ok:
                    self.url, self.page = reply.url, _page_of(reply)
                    return
                if self.page == OWN_PAGE or APP_FAULT in reply.headers:
                    # Trying again would skip one of the bot's submissions.
                    break
            await asyncio.sleep(0.2)
        raise JrgError(f"A simulated subject could not get past {self.url}.")

    async def _play(self) -> None:
        """Stays on the live page until its stage ends, reconnecting as a browser does."""
        stages = ("practice",) if self.page == "Practice" else ("lobby", "games")
        url = f"ws{self.base.removeprefix('http')}/jrg/play/{self.session.code}/{self.code}"
        self._deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < self._deadline:
            with suppress(OSError, WebSocketException, TimeoutError):
                async with connect(url, ping_interval=None, close_timeout=1) as socket:
                    await self._converse(socket, stages)
                    return
            await asyncio.sleep(0.2)
        raise JrgError(f"A simulated subject lost the server at {self.url}.")

    async def _converse(self, socket: WebSocketClientProtocol, stages: tuple[str, ...]) -> None:
        sent: View | None = None
        while time.monotonic() < self._deadline:
            view = json.loads(await socket.recv())
            if view["type"] == "beat":
                await socket.send('{"type":"beat"}')
            if view["type"] != "view":
                continue
            if view["stage"] not in stages or view["part"] != self.part:
                self.part = view["part"]
                return
            self._deadline = time.monotonic() + _PATIENCE
            self._follow(view)
            if sent and _answers(view, sent):
                if sent["type"] == "move" and view["stage"] == "games":
                    self.delays.append(time.monotonic() - self._last_sent)
                sent = None
            if view["paused"]:
                sent = None
            elif sent is None and (sent := self._reply(view)):
                await self._send(socket, sent, timed=view["stage"] == "games")
        raise TimeoutError

    async def _send(self, socket: WebSocketClientProtocol, message: View, timed: bool) -> None:
        if self.pause and timed and message["type"] == "move":
            await self.pause()
        await asyncio.sleep(self._last_sent + _SHORTEST_PAUSE - time.monotonic())
        self._last_sent = time.monotonic()
        await socket.send(json.dumps(message))

    def _settings(self, view: View) -> GameSettings:
        game = self.treatment.game
        return game.for_practice() if view["stage"] == "practice" else game

    def _follow(self, view: View) -> None:
        """Plays the steps shown through the rules, to know the state as its seat may."""
        if not (game := view.get("game")):
            return
        settings, first = self._settings(view), game["steps_from"]
        if game["id"] not in self.seen:
            self._state = settings.rules.start()
        steps = self.seen.setdefault(game["id"], [])
        known = steps[first:]
        self.contradictions += game["steps"][: len(known)] != known
        new = game["steps"][len(known) :]
        self._state = settings.follow(self._state, game | {"steps": new})
        steps += new
        if view["stage"] == "games":
            earlier = sum(part.games for part in self._treatments[: self.part - 1])
            self.games_finished = earlier + view["games_begun"] - (not game["over"])

    def _reply(self, view: View) -> View | None:
        game = view.get("game")
        if view["stage"] == "lobby" or view["ready"]:
            return None
        if not game or game["over"]:
            return {"type": "ready", "games_begun": view["games_begun"]}
        if not game["legal"]:
            return None
        # A move that has to be sent again is the same move.
        if self._decided is None or self._decided[0] != (game["id"], game["count"]):
            self._decided = ((game["id"], game["count"]), self._decide(view))
        return {
            "type": "move",
            "game": game["id"],
            "count": game["count"],
            "move": self._decided[1],
        }

    def _decide(self, view: View) -> str:
        if view["stage"] == "practice":
            player = self._settings(view).computer("random")
        else:
            if self.part not in self._players:
                self._players[self.part] = self._draw(self.treatment, self._traits())
            player = self._players[self.part]
        return player(self._state, view["game"]["seat"], self._chance)


def _page_of(reply: requests.Response) -> str:
    if ours := re.search(r'<main data-page="(\w+)">', reply.text):
        return ours[1]
    return WAIT_PAGE if "oTree-Wait-Page" in reply.headers else OWN_PAGE


def _answers(view: View, sent: View) -> bool:
    if sent["type"] == "ready":
        return bool(view["ready"] or view["games_begun"] != sent["games_begun"])
    return bool((view["game"]["id"], view["game"]["count"]) != (sent["game"], sent["count"]))


async def admit(subjects: Sequence[SimulatedSubject], recorded: Callable[[], Session]) -> None:
    """Takes everyone through consent in order, so that a seed fixes their treatments."""
    for subject in subjects:
        await subject.consent()
    latest = [recorded()]

    def knowing(code: str, part: int) -> Session:
        """Replays the record again only for a part that the last replay did not know of."""
        parts = latest[0].subjects[code].parts
        if len(parts) < part or parts[part - 1].choose_between:
            latest[0] = recorded()
        return latest[0]

    for subject in subjects:
        subject.recorded = knowing
