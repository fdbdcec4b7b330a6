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
from lab.live import lobby, match
from lab.live.computers import Computers
from lab.live.register import KINDS, Register
from lab.live.session import LiveSession
from lab.record.session import Session
from lab.record.store import Event, Store, StoreError, current_format
from lab.study.payments.copies import update_record
from lab.study.payments.promises import note_promises
from lab.texts import default_texts

logger = logging.getLogger("jrg")

_RESUME_SECONDS = 24 * 3600
"""A session quiet for longer is loaded when someone asks for it, and not at the start."""
_RETRY_SECONDS = 1.0


class Hall:
    def __init__(
        self,
        store: Store,
        source: Callable[[], float] = time.monotonic,
        study: Path | None = None,
        read: Callable[[str], list[Event]] | None = None,
    ) -> None:
        """`read` gives a session's events. On a connection of its own, no move waits for it."""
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
        self._read = read or store.events
        if store.study:
            update_record(store.study, store)
        self.register = Register()
        for event in (event for kind in KINDS for event in store.of_kind(kind)):
            self.register.note(event)
        for code in store.sessions_active_since(time.time() - _RESUME_SECONDS):
            self.session(code)

    def create(
        self, code: str, design: Design, about: Mapping[str, Any], seed: str | None = None
    ) -> LiveSession:
        """`about` gives `config`, `texts`, `slots`, `demo` and `simulated`."""
        secret = {"seed": seed or secrets.token_hex(32), "entry": secrets.token_urlsafe(9)}
        data = {**about, **secret, "design": design.to_config(), "format": current_format()}
        created = Event(code, 0, time.time(), "created", data)
        live = self._open(Session(created, self.study))
        with self.stored():
            self._unsaved.append(created)
            return self.sessions.setdefault(code, live)

    def session(self, code: str) -> LiveSession:
        """Raises KeyError for a session that the record does not hold.

        An old session is replayed first, so call this off the event loop and without the lock.
        """
        if live := self.sessions.get(code):
            return live
        if code not in list(self.register.entries.values()):
            raise KeyError(code)
        live = self._open(Session.replay(self._read(code), self.study))
        with self.lock:
            return self.sessions.setdefault(code, live)

    def forget(self, code: str) -> None:
        """Frees a session's memory for good. It is for games that are not kept."""
        with self.stored():
            state = self.sessions.pop(code).state
            for game in state.running.values():
                self.computers.forget(game)
            self._complaints.pop(code, None)
            del self.register.entries[state.entry]
            for subject in state.subjects:
                del self.register.places[subject]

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
            for event in self._unsaved:
                self.register.note(event)
            if self.store.study:
                states = {e.session: self.sessions[e.session].state for e in self._unsaved}
                note_promises(self.store.study, states, self._unsaved)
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
        return live
