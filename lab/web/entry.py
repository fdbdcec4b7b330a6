"""How people get into a session: entry links, and the sheet of links for a room's seats."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from lab import platforms
from lab.live import admission
from lab.live.session import LiveSession
from lab.web import notices
from lab.web import otree_internals as otree
from lab.web.escaping import escaped
from lab.web.runtime import hall


def entry_path(live: LiveSession) -> str:
    platform = platforms.PLATFORMS.get(live.design.platform)
    return f"/enter/{live.state.entry}{platform.query if platform else ''}"


async def enter(request: Request) -> Response:
    code = hall().entries.get(request.path_params["entry"])
    if code is None or not otree.session_exists(code):
        return notices.notice("bad_link", 404)
    live = hall().session(code)
    with hall().stored():
        return _enter_online(live, request) if live.design.online else _enter(live, request)


def online_entry(session_code: str) -> str | None:
    """Where oTree's session-wide link leads, if people must come with a platform's id."""
    live = hall().session(session_code)
    return f"/enter/{live.state.entry}" if live.design.online else None


async def seat_links(request: Request) -> Response:
    if not otree.is_admin(request):
        return RedirectResponse("/login", 302)
    room = request.path_params["room"]
    seats = otree.room_seats(room)
    if seats is None:
        return Response("There is no such room in study.toml.", 404, media_type="text/plain")
    links = []
    for seat in seats:
        query = urlencode({"participant_label": seat, "hash": otree.room_link_hash(seat)})
        links.append({"seat": seat, "url": f"{request.base_url}room/{room}?{query}"})
    response: Response = otree.render("lab/Seats.html", escaped({"room": room, "links": links}))
    return response


def earlier_participation(live: LiveSession, label: str) -> tuple[str, str] | None:
    """The session and participant that a platform id already has in this study."""
    if live.state.demo:
        same = (s for s in live.state.subjects.values() if s.label.casefold() == label.casefold())
        return next(((live.state.code, subject.code) for subject in same), None)
    return hall().platform_ids.get(label.casefold())


def admit(live: LiveSession, code: str, label: str, assignment: str, simulated: bool) -> None:
    admission.arrive(live, code, label, assignment, simulated or live.state.simulated)
    if live.design.online and label and not live.state.demo:
        hall().platform_ids[label.casefold()] = (live.state.code, code)


def _enter_online(live: LiveSession, request: Request) -> Response:
    texts = live.state.texts_for(None)
    if platforms.MTURK_PREVIEW in request.query_params.values():
        return notices.notice("preview", 200, texts)
    identity = platforms.identify(live.design.platform, request.query_params)
    if identity is None:
        return notices.notice("bad_link", 400, texts)
    label, assignment = identity
    if earlier := earlier_participation(live, label):
        theirs = hall().session(earlier[0])
        if assignment not in ("", theirs.state.subjects[earlier[1]].assignment):
            if theirs is not live:
                # A second submission: their old completion code would claim a second reward.
                return notices.notice("again", 200, texts)
            # A bonus has to name the assignment that was submitted, which is the latest.
            live.record("returned", subject=earlier[1], assignment=assignment)
        return _go(earlier[1])
    code = _new_participant(live, label, assignment)
    return _go(code) if code else notices.notice("full", 200, texts)


def _enter(live: LiveSession, request: Request) -> Response:
    """Without an id, a cookie brings a person back to their place."""
    cookie = f"session_{live.state.code}_participant"
    code = request.session.get(cookie) or _new_participant(live, "", "")
    if code is None:
        return notices.notice("full", 200, live.state.texts_for(None))
    request.session[cookie] = code
    return _go(code)


def _new_participant(live: LiveSession, label: str, assignment: str) -> str | None:
    code = None if live.state.closed else otree.take_slot(live.state.code, label)
    if code in live.state.subjects:
        # oTree's tables are older than the record, as after a restore.
        return _new_participant(live, label, assignment)
    if code:
        admit(live, code, label, assignment, simulated=False)
    return code


def _go(participant_code: str) -> Response:
    return RedirectResponse(otree.start_url(participant_code), 302)
