"""Moves absent people on when the time runs out on a page of a study's own app.

oTree's own worker does this from another process, which on SQLite can lock the server out, and it
forgets what fell due during a restart.
"""

import asyncio
import logging
import time
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message

from lab.record.store import StoreError
from lab.web import otree_apps as otree
from lab.web import own_apps

logger = logging.getLogger("jrg")

_SECONDS = 1.0
_MOST_REDIRECTS = 10


async def attend_to_apps(app: ASGIApp) -> None:
    if not otree.has_own_apps():
        return
    runs_timeouts = otree.keep_timeouts()
    while True:
        await asyncio.sleep(_SECONDS)
        try:
            async with otree.lock:
                due = await run_in_threadpool(_look, runs_timeouts)
            for task, visits in due:
                for method, path in visits:
                    await _visit(app, method, path)
                async with otree.lock:
                    with otree.transaction():
                        otree.drop_task(task)
        except Exception:
            logger.exception("The study's own apps could not be attended to.")


def _look(runs_timeouts: bool) -> list[tuple[int, list[tuple[str, str]]]]:
    with otree.transaction():
        with suppress(StoreError):
            own_apps.record_changes()
        return otree.due_visits(time.time()) if runs_timeouts else []


async def _visit(app: ASGIApp, method: str, path: str) -> None:
    """Follows redirects as a browser would, which starts the next page's timer."""
    for _ in range(_MOST_REDIRECTS):
        location = await _request(app, method, path)
        if location is None:
            return
        method, path = "GET", location


async def _request(app: ASGIApp, method: str, path: str) -> str | None:
    unread = [{"type": "http.request", "body": otree.TIMED_OUT.encode() * (method == "POST")}]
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
