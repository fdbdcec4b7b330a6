"""Pages without a socket say here that they are open, and learn of a pause. It takes no lock."""

from starlette.responses import JSONResponse, Response

from lab.live.session import LiveSession
from lab.record.subject import Subject
from lab.web.runtime import hall

PULSE_PATH = "/jrg/pulse/"


def pulse_path(live: LiveSession, subject: Subject) -> str:
    return f"{PULSE_PATH}{live.state.code}/{subject.code}"


def pulse(path: str) -> Response:
    session, _, code = path.removeprefix(PULSE_PATH).partition("/")
    live = hall().sessions.get(session)
    if live is None or code not in live.state.subjects:
        return JSONResponse({}, 404)
    live.last_sign[code] = live.clock.now
    return JSONResponse({"paused": live.state.paused})
