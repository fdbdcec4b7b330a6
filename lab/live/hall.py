"""Every running session of one server, and the rule that nothing is shown before it is stored.

Events take effect in memory and wait in one queue. `save` writes the queue in one transaction, so
moves that arrive together share a commit. While the write fails, the hall stands still: it takes
no move, shows no state and runs no clock, and tries the same write again.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from design import Design
from design.design import is_online
from lab.live import lobby, match
from lab.live.computers import Computers
from lab.live.session import LiveSession
from lab.record.session import Session
from lab.record.store import Event, Store, StoreError, current_format
from lab.texts import default_texts

logger = logging.getLogger("jrg")

_RESUME_SECONDS = 24 * 3600
"""A session quiet for longer is loaded when someone asks for it, and not at the start."""
_RETRY_SECONDS = 1.0


class Hall:
    def __init__(
        self, store: Store, source: Callable[[], float] = time.monotonic, study: Path | None = None
    ) -> None:
        self.store = store
        self.study = study
        self.lock = threading.RLock()
        self.sessions: dict[str, LiveSession] = {}
        self.failure: StoreError | None = None
        self.computers = Computers()
        self._unsaved: list[Event] = []
        self._source = source
        self._last_try = 0.0
        self._complaints: dict[str, str] = {}
        self.entries = {event.data["entry"]: event.session for event in store.of_kind("created")}
        self.platform_ids = self._platform_ids()
        """For each id that an online session has admitted: that session and participant."""
        for code in store.sessions_active_since(time.time() - _RESUME_SECONDS):
            self.session(code)

    def create(
        self, code: str, design: Design, about: Mapping[str, Any], seed: str | None = None
    ) -> LiveSession:
        """`about` gives `config`, `texts`, `slots`, `demo` and `simulated`."""
        secret = {"seed": seed or secrets.token_hex(32), "entry": secrets.token_urlsafe(9)}
        data = {**about, **secret, "design": design.to_config(), "format": current_format()}
        with self.stored():
            self._unsaved.append(created := Event(code, 0, time.time(), "created", data))
            self.entries[secret["entry"]] = code
            return self._open(Session(created, self.study))

    def session(self, code: str) -> LiveSession:
        """Raises KeyError for a session that the record does not hold."""
        with self.lock:
            if code not in self.sessions:
                if code not in self.entries.values():
                    raise KeyError(code)
                self._open(Session.replay(self.store.events(code), self.study))
            return self.sessions[code]

    def prepare(self, design: Design) -> list[Future[Any]]:
        """Starts solving for the design's computers. Returns the jobs that play has to wait for."""
        needed = []
        for treatment in design.treatments:
            job = self.computers.prepare(treatment.game, treatment.computer)
            if treatment.opponent == "computer":
                needed.append(job)
        return needed

    @contextmanager
    def stored(self) -> Iterator[None]:
        """A block that sees only stored state, and whose events are stored when it ends."""
        with self.lock:
            self.save()
            yield
            self.save()

    def save(self) -> None:
        with self.lock:
            if self.failure and self._source() - self._last_try < _RETRY_SECONDS:
                raise self.failure.with_traceback(None)
            if not self._unsaved:
                return
            try:
                self.store.append(self._unsaved)
            except StoreError as error:
                if self.failure is None:
                    logger.error("%s. Play stands still until it can.", error)
                self.failure, self._last_try = error, self._source()
                raise
            if self.failure:
                logger.warning("The study's database works again.")
                for live in self.sessions.values():
                    live.changed.update(live.heard)
            self.failure = None
            self._unsaved.clear()

    def tick(self) -> None:
        """Lets time pass: clocks, computer moves and the lobby."""
        with self.lock:
            for code, live in self.sessions.items():
                if not self.advance_clock(live):
                    continue
                try:
                    lobby.tick(live)
                    match.tick(live)
                except Exception as error:
                    # One session's fault must not stop the others, nor fill the log.
                    if self._complaints.get(code) != repr(error):
                        logger.exception("Session %s cannot go on.", code)
                    self._complaints[code] = repr(error)

    def advance_clock(self, live: LiveSession) -> bool:
        """Returns whether the session is running."""
        running = self.failure is None and not live.standing_still
        live.clock.advance(running)
        return running

    def close(self) -> None:
        self.computers.close()
        self.store.close()

    def _open(self, state: Session) -> LiveSession:
        live = LiveSession(state, self._unsaved, self.computers, self._source)
        state.complete_texts(lambda treatment: default_texts(state.design, treatment))
        for problem in live.missing_code:
            logger.warning("Session %s stands still. %s", state.code, problem)
        if not live.missing_code:
            for treatment in state.design.treatments:
                treatment.game.prepare()
            self.prepare(state.design)
        self.sessions[state.code] = live
        return live

    def _platform_ids(self) -> dict[str, tuple[str, str]]:
        online = {
            event.session
            for event in self.store.of_kind("created")
            if is_online(event.data["design"]["platform"]) and not event.data["demo"]
        }
        return {
            event.data["label"].casefold(): (event.session, event.data["subject"])
            for event in self.store.of_kind("arrived")
            if event.session in online and event.data["label"]
        }
