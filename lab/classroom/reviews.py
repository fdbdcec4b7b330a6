"""Serves each student their review. One process at a time makes those of all who have finished."""

import time
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from lab.admin.jobs import jobs
from lab.live.session import LiveSession
from lab.record.subject import Stage
from lab.web.runtime import hall
from solver.errors import InputError

_RETRY_SECONDS = 60
"""After a failure, so that a class of open pages does not start process after process."""

_made: dict[str, Any] = {}
"""By participant code. A student who has ended makes no more choices."""


async def review(request: Request) -> Response:
    session, code = request.path_params["session"], request.path_params["participant"]
    place = hall().register.places.get(code)
    if place is None or place.session != session:
        return JSONResponse({}, 404)
    live = await run_in_threadpool(hall().session, session)
    with hall().stored():
        # Nobody who is still playing is told the best play.
        due = live.design.is_class and live.state.subjects[code].stage == Stage.ENDED
    if not due:
        return JSONResponse({}, 404)
    return JSONResponse(_state_of(live, code), headers={"Cache-Control": "no-store"})


def _state_of(live: LiveSession, student: str) -> dict[str, Any]:
    job = jobs().latest("reviews", code=live.state.code)
    status = job.status() if job and student not in _made else {}
    _made.update(status.get("result", {}).get("reviews", {}))
    if student in _made:
        return dict(_made[student])
    if job and "error" in status and time.time() - job.started < _RETRY_SECONDS:
        return {"remark": live.state.texts_for(None)["class"]["failed"]}
    # If too many things are being made, the page asks again.
    with suppress(InputError):
        jobs().start("reviews", code=live.state.code)
    return {"working": True}
