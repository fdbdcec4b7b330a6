"""Time in a study's own apps: page timers, and waiting for partners.

oTree's own worker runs timers from another process, which on SQLite can lock the server out. And it
lets them run while the server is down, so that a default would be stored as a subject's answer.
"""

import asyncio
import logging
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message

from design.outcome import Outcome
from lab.live import admission, lobby
from lab.live.session import SILENCE, LiveSession
from lab.record.store import StoreError
from lab.record.subject import Stage, Subject
from lab.web import otree_apps as otree
from lab.web import own_apps, own_pages
from lab.web.runtime import hall

logger = logging.getLogger("jrg")

_SECONDS = 1.0
_MOST_REDIRECTS = 10
_LAST_ALIVE = Path(".last-alive")

_rosters: dict[str, object] = {}
"""For each session, who could still come to a wait page when its pages were last counted."""
_waiting_since: dict[tuple[str, int], float] = {}
"""For a person and a page that groups by arrival, the seconds that they had waited before it."""


def make_up_for_downtime() -> None:
    if otree.has_own_apps():
        times = [event.time for event in hall().store.last_events().values()]
        times += [_LAST_ALIVE.stat().st_mtime] if _LAST_ALIVE.exists() else []
        with otree.transaction():
            own_pages.put_off.update(otree.put_off_timeouts(time.time() - max(times, default=0)))
        _LAST_ALIVE.touch()


async def attend_to_apps(app: ASGIApp) -> None:
    if not otree.has_own_apps():
        return
    runs_timeouts, looked = otree.keep_timeouts(), time.monotonic()
    while True:
        await asyncio.sleep(_SECONDS)
        try:
            async with otree.lock:
                now = time.monotonic()
                due, wait_pages = await run_in_threadpool(_look, runs_timeouts, now - looked)
                looked = now
            for path in wait_pages:
                # oTree counts a wait page's people only when a request for it comes.
                await _request(app, "GET", path)
            while otree.to_advance:
                code, path = otree.to_advance.popitem()
                await _visit(app, "POST", path, otree.ADVANCED)
                await otree.show_next_page(code)
            for task, visits in due:
                for method, path in visits:
                    await _visit(app, method, path)
                async with otree.lock:
                    with otree.transaction():
                        otree.drop_task(task)
        except Exception:
            logger.exception("The study's own apps could not be attended to.")


def _look(
    runs_timeouts: bool, passed: float
) -> tuple[list[tuple[int, list[tuple[str, str]]]], list[str]]:
    """The timers that are due, and the wait pages to count again."""
    wait_pages = []
    with otree.transaction():
        for code, live in list(hall().sessions.items()):
            if not (live.design.apps.own and otree.are_installed(live.design.apps.own)):
                continue
            if live.standing_still or hall().failure:
                own_pages.put_off.update(otree.put_off_timeouts(passed, code))
            elif not live.state.deleted:
                wait_pages += _attend_to_waiters(live, passed)
        with suppress(StoreError):
            own_apps.record_changes()
        due = otree.due_visits(time.time()) if runs_timeouts else []
    with suppress(OSError):
        _LAST_ALIVE.touch()
    return due, wait_pages


def _attend_to_waiters(live: LiveSession, passed: float) -> list[str]:
    state = live.state
    waiters = [w for w in otree.waiters(state.code) if w.code in state.subjects]
    allowed = (w for w in waiters if admission.may_use(live, state.subjects[w.code], w.app))
    ungrouped = [waiter for waiter in allowed if waiter.by_arrival]
    here = Counter(waiter.page_index for waiter in ungrouped)
    with hall().stored():
        for waiter in ungrouped:
            _wait_for_partners(live, waiter, here[waiter.page_index], passed)
        for code, before in list(live.held.items()) if live.design.online else ():
            # Online, there may be no experimenter at hand to advance them.
            if _waits_past_cap(live, state.subjects[code], before, passed):
                lobby.send_to_payment(live, state.subjects[code], "cap")
    roster = (state.closed, [(s.outcome, s.excused) for s in list(state.subjects.values())])
    if _rosters.get(state.code) == roster:
        return []
    _rosters[state.code] = roster
    return [waiter.path for waiter in waiters if not waiter.by_arrival]


def _wait_for_partners(live: LiveSession, waiter: otree.Waiter, here: int, passed: float) -> None:
    """As in the lobby, the wait is paid, and ends at the cap or when too few can still come.

    `here` is how many wait on this page.
    """
    subject = live.state.subjects[waiter.code]
    others = otree.yet_to_reach(live.state.code, waiter.page_index)
    coming = any(admission.expected_in(live, code, waiter.app) for code in others)
    place = (subject.code, waiter.page_index)
    before = _waiting_since.setdefault(place, lobby.waited(live, subject))
    overdue = _waits_past_cap(live, subject, before, passed, waiter.connected)
    left_over = not (coming or waiter.own_matching or here >= waiter.group_size)
    if not (left_over or overdue):
        return
    cause = "left over" if left_over else "cap"
    if subject.stage == Stage.APPS:
        live.record("left", subject=subject.code, outcome=Outcome.NO_PARTNER, cause=cause)
    else:
        lobby.send_to_payment(live, subject, cause)


def _waits_past_cap(
    live: LiveSession, subject: Subject, before: float, passed: float, connected: bool = False
) -> bool:
    """Counts the wait while their page is open. `before` is their wait on earlier pages."""
    if connected or live.clock.now - live.last_sign.get(subject.code, -SILENCE) < SILENCE:
        lobby.count_wait(live, subject, passed)
        lobby.record_wait(live, subject)
    return 0 < live.design.lobby_seconds <= lobby.waited(live, subject) - before


async def _visit(app: ASGIApp, method: str, path: str, form: str = otree.TIMED_OUT) -> None:
    """Follows redirects as a browser would, which starts the next page's timer."""
    for _ in range(_MOST_REDIRECTS):
        location = await _request(app, method, path, form if method == "POST" else "")
        # Our own pages would count as seen, and the completion code as handed over.
        if location is None or not otree.is_own_address(location):
            return
        method, path = "GET", location


async def _request(app: ASGIApp, method: str, path: str, form: str = "") -> str | None:
    unread = [{"type": "http.request", "body": form.encode()}]
    replies: list[Message] = []

    async def receive() -> Message:
        return unread.pop() if unread else await asyncio.Future[Message]()

    async def send(message: Message) -> None:
        replies.append(message)

    headers = [(b"host", b"localhost"), (b"content-type", b"application/x-www-form-urlencoded")]
    scope = {
        "type": "http",
        "method": method,
        "path": path,
        "query_string": b"",
        "headers": headers,
    }
    await app(scope, receive, send)
    location = dict(replies[0]["headers"]).get(b"location")
    return location.decode() if location else None
