"""The list of sessions, and each session's monitor."""

import asyncio
from typing import Any

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from design.outcome import Outcome
from lab.admin import otree_internals as otree
from lab.admin.jobs import jobs
from lab.admin.pages import render, see
from lab.admin.summary import Summary, summarise
from lab.admin.words import sentence
from lab.live.session import LiveSession
from lab.web import otree_internals as web
from lab.web.runtime import hall
from lab.web.sessions import monitor_variables
from solver.errors import InputError

_PATIENCE = 3.0
"""Seconds that the list waits for old sessions to be counted, before it is shown without them."""
_MONITOR = "lab/admin/templates/monitor.html"
_OUTCOMES = [outcome for outcome in Outcome if outcome != Outcome.DECLINED]

_summaries: dict[str, Summary] = {}
_counted_events: dict[str, int] = {}


async def listing(request: Request) -> Response:
    await _count_running()
    try:
        uncounted, notes = await _count_old(), []
    except InputError as error:
        uncounted, notes = 0, [f"Older sessions cannot be listed. {error}"]
    return await render(
        request,
        "sessions",
        summaries=sorted(_summaries.values(), key=lambda summary: -summary["created"]),
        uncounted=uncounted,
        notes=notes,
        outcomes=_OUTCOMES,
    )


async def monitor(request: Request) -> Response:
    live = await session_of(request)
    panel = await otree.with_tables(otree.of_session, live.state.code, _panel)
    with hall().stored():
        summary = summarise(live.state)
    shown: dict[str, Any] = {"panel": panel, "summary": summary, "outcomes": _OUTCOMES}
    rooms = [
        room.name
        for room in await otree.with_tables(otree.rooms)
        if room.session == live.state.code
    ]
    return await render(request, "session", about=sentence(live.design), rooms=rooms, **shown)


async def close_room(request: Request) -> Response:
    code = (await session_of(request)).state.code
    await otree.with_tables(otree.close_room, code)
    return see(f"sessions/{code}")


async def session_of(request: Request) -> LiveSession:
    code = request.path_params["session"]
    try:
        live: LiveSession = await run_in_threadpool(hall().session, code)
    except KeyError:
        raise HTTPException(404, f"This study has no session {code!r}.") from None
    return live


def _panel(session: Any) -> Markup:
    """The same monitor as in oTree's Report tab."""
    return Markup(web.render(_MONITOR, monitor_variables(session)).body.decode())


async def _count_running() -> None:
    for code, live in list(hall().sessions.items()):
        if _counted_events.get(code) != live.state.length:
            with hall().stored():
                _summaries[code], _counted_events[code] = summarise(live.state), live.state.length
            # Moves go between one session and the next.
            await asyncio.sleep(0)


async def _count_old() -> int:
    """Sessions that are not in memory cannot change, so another process replays each just once.

    Returns how many are still to be counted.
    """
    for job in list(jobs().by_name.values()):
        if job.task == "summaries":
            _keep(job.status().get("result", {}))
    codes = sorted(set(hall().register.entries.values()) - set(_summaries))
    if codes:
        try:
            _keep(
                await asyncio.wait_for(jobs().start("summaries", codes=codes).result(), _PATIENCE)
            )
        except TimeoutError:
            return len(codes)
    return 0


def _keep(result: dict[str, Any]) -> None:
    for summary in result.get("summaries", ()):
        _summaries.setdefault(summary["code"], summary)
