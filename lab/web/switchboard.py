"""Subjects' open sockets: passing their messages to the match, and stored views back."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket
from websockets.exceptions import ConnectionClosed

from lab.live import match
from lab.live.hall import Hall
from lab.live.limits import LONGEST_BURST, LONGEST_MESSAGE, MESSAGES_A_SECOND, MOST_TABS
from lab.live.session import LiveSession
from lab.live.views import subject_view
from lab.record.store import StoreError
from lab.record.subject import Stage, Subject

_BEAT_SECONDS = 4.0
_TICK_SECONDS = 0.1
_LONGEST_BACKLOG = 200

POLICY_VIOLATION, TOO_BIG, TRY_AGAIN, REPLACED_BY_TAB, CLEARED = 1008, 1009, 1013, 4000, 4001


class OpenPage:
    """One open page. Its outbox holds texts to send, and last the code to close with."""

    def __init__(self, live: LiveSession, subject: Subject) -> None:
        self.live, self.subject = live, subject
        self.outbox: asyncio.Queue[str | int] = asyncio.Queue()
        self.open = True
        self.told_to_wait = False
        self.quiet_since = time.monotonic()
        """When the page last sent anything, or was last asked to by a beat."""
        self.beat_sent: float | None = None
        self._known: tuple[object, int] = (None, 0)

    def send(self, message: dict[str, Any]) -> None:
        if self.outbox.qsize() >= _LONGEST_BACKLOG:
            self.close(TRY_AGAIN)
        elif self.open:
            self.outbox.put_nowait(json.dumps(message, separators=(",", ":")))

    def send_view(self, view: Callable[[LiveSession, Subject, int], dict[str, Any]]) -> None:
        game = self.subject.game
        known = self._known[1] if self._known[0] is game else 0
        self.send(view(self.live, self.subject, known))
        self._known = (game, len(game.public_steps) if game else 0)
        self.told_to_wait = False

    def close(self, code: int) -> None:
        if self.open:
            self.open = False
            self.outbox.put_nowait(code)

    async def deliver(self, socket: WebSocket) -> None:
        with suppress(ConnectionClosed):
            while isinstance(item := await self.outbox.get(), str):
                await socket.send_text(item)
            await socket.close(item)


class Switchboard:
    """Runs on the event loop. It never awaits while it holds the hall's lock."""

    def __init__(self, hall: Hall) -> None:
        self.hall = hall
        self._lines: dict[str, list[OpenPage]] = {}
        self._allowances: dict[str, tuple[float, float]] = {}
        self._publishing = False

    async def attend(self, socket: WebSocket, live: LiveSession, subject: Subject) -> None:
        """Serves an accepted socket until it closes."""
        line = self.connect(live, subject)
        sender = asyncio.create_task(line.deliver(socket))
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                self.receive(line, message.get("text"))
        finally:
            self.disconnect(line)
            sender.cancel()

    def connect(self, live: LiveSession, subject: Subject) -> OpenPage:
        line = OpenPage(live, subject)
        lines = self._lines.setdefault(subject.code, [])
        lines.append(line)
        if not self._within_rate(subject):
            line.close(POLICY_VIOLATION)
            return line
        for oldest in lines[:-MOST_TABS]:
            oldest.close(REPLACED_BY_TAB)
        with self.hall.lock:
            live.hear(subject)
            live.changed.add(subject.code)
        self.publish_soon()
        return line

    def disconnect(self, line: OpenPage) -> None:
        code = line.subject.code
        self._lines[code].remove(line)
        if not self._lines[code]:
            del self._lines[code]
            with self.hall.lock:
                line.live.heard.pop(code, None)

    def forget(self, live: LiveSession) -> None:
        """Closes the pages of a session that the hall has forgotten."""
        for code in live.state.subjects:
            self._allowances.pop(code, None)
            for line in self._lines.get(code, ()):
                line.close(CLEARED)

    def receive(self, line: OpenPage, text: str | None) -> None:
        if text is not None and len(text) > LONGEST_MESSAGE:
            line.close(TOO_BIG)
        elif (message := read_message(text)) is None or not self._within_rate(line.subject):
            line.close(POLICY_VIOLATION)
        elif line.open:
            line.quiet_since = time.monotonic()
            if message.get("type") == "beat" and line.beat_sent:
                line.live.round_trips[line.subject.code] = line.quiet_since - line.beat_sent
                line.beat_sent = None
            with self.hall.lock:
                self._act(line.live, line.subject, message)

    def publish_soon(self) -> None:
        """Lets the messages that arrived together share one commit."""
        if not self._publishing:
            self._publishing = True
            asyncio.get_running_loop().call_soon(self._publish)

    def tick(self) -> None:
        self.hall.tick()

    async def keep_time(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            self.tick()
            self.publish_soon()
            now = time.monotonic()
            for lines in self._lines.values():
                for line in lines:
                    if now - line.quiet_since >= _BEAT_SECONDS:
                        line.quiet_since, line.beat_sent = now, line.beat_sent or now
                        line.send({"type": "beat"})

    def _act(self, live: LiveSession, subject: Subject, message: dict[str, Any]) -> None:
        live.hear(subject)
        if message.get("type") == "beat":
            return
        if self.hall.advance_clock(live) and subject.stage != Stage.ENDED:
            self._carry_out(live, subject, message)
        # A refused message is answered too: its page was out of date.
        live.changed.add(subject.code)
        self.publish_soon()

    def _carry_out(self, live: LiveSession, subject: Subject, message: dict[str, Any]) -> None:
        if message.get("type") == "move":
            match.move(live, subject, *map(message.get, ("game", "count", "move", "signs")))
        elif message.get("type") == "ready":
            match.ready(live, subject, message.get("games_begun"))

    def _view(self, live: LiveSession, subject: Subject, steps_known: int) -> dict[str, Any]:
        return subject_view(live, subject, steps_known)

    def _publish(self) -> None:
        self._publishing = False
        with self.hall.lock:
            try:
                self.hall.save()
            except StoreError:
                self._tell_all_to_wait()
                return
            for live in self.hall.sessions.values():
                while live.changed:
                    for line in self._lines.get(live.changed.pop(), ()):
                        line.send_view(self._view)

    def _tell_all_to_wait(self) -> None:
        for lines in self._lines.values():
            for line in lines:
                if not line.told_to_wait:
                    line.told_to_wait = True
                    line.send({"type": "retrying"})

    def _within_rate(self, subject: Subject) -> bool:
        now = time.monotonic()
        allowance, then = self._allowances.get(subject.code, (LONGEST_BURST, now))
        allowance = min(LONGEST_BURST, allowance + (now - then) * MESSAGES_A_SECOND)
        self._allowances[subject.code] = (max(allowance - 1, 0), now)
        return allowance >= 1


def read_message(text: str | None) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(text or ""), dict):
            return message
    return None
