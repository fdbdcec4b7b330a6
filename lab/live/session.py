"""A running session: its recorded state, and what lives only in memory."""

import time
from collections.abc import Callable
from random import Random
from typing import Any

from lab.live.computers import Computers
from lab.record.event import Event
from lab.record.game import Game
from lab.record.session import Session
from lab.record.subject import Stage, Subject

SILENCE = 12.0
"""Seconds without a word from a page, after which its subject counts as away."""
GONE = 30.0
"""Seconds without an open page, after which nobody is kept waiting for its subject."""
_LONGEST_TICK = 1.0


class Clock:
    """Seconds of play. It stands still in a pause, an outage or a stall of the server."""

    def __init__(self, source: Callable[[], float]) -> None:
        self._source = source
        self._last = source()
        self.now = 0.0

    def advance(self, running: bool) -> None:
        last, self._last = self._last, self._source()
        if running:
            self.now += min(self._last - last, _LONGEST_TICK)


class LiveSession:
    def __init__(
        self,
        state: Session,
        unsaved: list[Event],
        computers: Computers,
        source: Callable[[], float],
    ) -> None:
        self.state = state
        self.design = state.design
        self.computers = computers
        self.clock = Clock(source)
        self.changed: set[str] = set()
        """Subjects whose pages are out of date."""
        self.heard: dict[str, float] = {}
        """When each subject with an open page was last heard from."""
        self.last_sign: dict[str, float] = {}
        """By the clock, when any page of each subject was last open."""
        self.round_trips: dict[str, float] = {}
        """The seconds that each subject's line last took to answer."""
        self.app_errors: dict[str, str] = {}
        """Why a subject's page of an own app has failed."""
        self.held: dict[str, float] = {}
        """Who is on an own app's page that has no way on, and how long they had waited before."""
        self.closed_at = 0.0
        self.seen: set[str] = set()
        """Subjects who have opened a page since this server started."""
        self.since: dict[Any, float] = {}
        """By the clock, when a game began to await its movers, or a subject to be awaited."""
        self.waited: dict[str, float] = {}
        """Seconds in the lobby, with those that are not yet recorded."""
        self.drafts: dict[str, dict[str, str]] = {}
        """Survey answers that were refused, so that their page can show them again."""
        self.faults: dict[Game, tuple[float, str]] = {}
        """When a game's computer last failed to move, and why."""
        self.missing_code = state.missing_code
        self.lobby_checked = 0.0
        self._unsaved = unsaved
        self._source = source

    @property
    def standing_still(self) -> bool:
        return self.state.paused or bool(self.missing_code)

    def record(self, kind: str, **data: Any) -> None:
        """Applies an event. The hall stores it before anyone is shown the result."""
        event = Event(self.state.code, self.state.length, time.time(), kind, data)
        self.state.apply(event)
        self._unsaved.append(event)
        if kind == "closed":
            self.closed_at = self.clock.now
        if "subject" in data:
            self.changed.add(data["subject"])
        elif "game" in data:
            self.changed.update(filter(None, self.state.games[data["game"]].seats))
        else:
            self.changed.update(data.get("paid_games") or self.heard)

    def chance(self, purpose: str) -> Random:
        return Random(f"{self.state.seed}/{purpose}")

    def hear(self, subject: Subject) -> None:
        self.heard[subject.code] = self._source()
        self.seen.add(subject.code)
        self.last_sign[subject.code] = self.clock.now

    def has_gone(self, subject: Subject) -> bool:
        """Whether none of their pages has been open for a while. An own app's give no sign."""
        quiet = self.clock.now - self.last_sign.get(subject.code, 0.0)
        return quiet > GONE and subject.stage != Stage.APPS

    def present(self, subject: Subject) -> bool:
        heard = self.heard.get(subject.code)
        return heard is not None and self._source() - heard < SILENCE

    def awaited_for(self, awaited: Game | Subject) -> float:
        """After a restart, every wait starts afresh."""
        return self.clock.now - self.since.get(awaited, 0.0)
