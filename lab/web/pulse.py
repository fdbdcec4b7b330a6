"""Pages without a socket say here that they are open, and learn of a pause. It takes no lock."""

from starlette.responses import JSONResponse, Response

from lab.live import admission
from lab.live.session import LiveSession
from lab.record.subject import Subject
from lab.web.runtime import hall

PULSE_PATH = "/jrg/pulse/"


def pulse_path(live: LiveSession, subject: Subject) -> str:
    return f"{PULSE_PATH}{live.state.code}/{subject.code}"


def pulse(path: str) -> Response:
    """A page of an own app adds the app's name, and learns whether it is still open to them."""
    session, code, app, *_ = [*path.removeprefix(PULSE_PATH).split("/"), "", ""]
    live = hall().sessions.get(session)
    if live is None or (subject := live.state.subjects.get(code)) is None:
        return JSONResponse({}, 404)
    live.last_sign[code] = live.clock.now
    sent_on = app in live.design.apps.own and not admission.may_use(live, subject, app)
    held = code in live.held
    return JSONResponse({"paused": live.state.paused, "sent_on": sent_on, "held": held})
