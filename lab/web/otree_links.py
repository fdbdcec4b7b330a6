"""Changes to oTree's own links and pages for subjects, for the pinned version."""

from collections.abc import Callable, Mapping
from typing import Any

import otree.room
import otree.views.participant
from otree.database import db
from otree.models import Session
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from lab.web.otree_internals import render

_LABEL = "participant_label"


def replace_subject_pages(
    full: Callable[[], Response],
    room: Callable[[str | None, Mapping[str, Any]], Response],
    bad_seat: Callable[[], Response],
) -> None:
    """oTree's own pages for subjects. `room` gets the socket to wait on, if it is the wait page."""

    def room_page(template: str, context: Mapping[str, Any]) -> Response:
        if template == "otree/RoomWelcomePage.html":
            return room(None, context)
        if template == "otree/WaitPageGeneric.html":
            return room(context["view"].socket_url(), context)
        response: Response = render(template, context)
        return response

    otree.views.participant.no_participants_left_http_response = full
    otree.views.participant.render = room_page
    otree.views.participant.HTMLResponse = lambda *_, **__: bad_seat()


def redirect_shared_links(
    takes_over: Callable[[str, bool], str | None], used_seat: Callable[[str, str], Response | None]
) -> None:
    """`takes_over` gets a session's code and whether the visitor has a label, and names a path.

    `used_seat` gets a session's code and a seat's label, and gives a page if its person is done.
    """
    views = otree.views.participant
    join, enter_room = views.SessionWideLink.get, views.AssignVisitorToRoom.get

    def elsewhere(session: Any, request: Request, labelled: bool) -> Response | None:
        path = session and takes_over(session.code, labelled)
        return RedirectResponse(f"{path}?{request.url.query}", 302) if path else None

    def get_session(view: Any, request: Request) -> Any:
        session = db.get_or_404(Session, _anonymous_code=request.path_params["anonymous_code"])
        labelled = bool(request.query_params.get(_LABEL))
        return elsewhere(session, request, labelled) or join(view, request)

    def get_room(view: Any, request: Request) -> Any:
        room = views.ROOM_DICT.get(request.path_params["room_name"])
        if room is None:
            return enter_room(view, request)
        # A room's own welcome page already waits for a click.
        session, query = room.get_session(), request.query_params
        response = elsewhere(session, request, True) or _as_listed(room, request)
        if (
            session
            and query.get("welcome_page_ok")
            and not views.validate_room_visitor(room, query)
        ):
            response = response or used_seat(session.code, query.get(_LABEL, ""))
        return response or enter_room(view, request)

    views.SessionWideLink.get, views.AssignVisitorToRoom.get = get_session, get_room
    # Our own check of seat labels allows more, such as PC-01.
    otree.room.validate_alphanumeric = lambda name, identifier_description: name


def _as_listed(room: Any, request: Request) -> Response | None:
    """Sends someone who typed their seat's label in another case to the label as it is listed."""
    typed = request.query_params.get(_LABEL, "")
    labels = room.get_participant_labels() if room.has_participant_labels else []
    alike = [label for label in labels if label.casefold() == typed.strip().casefold()]
    if typed in labels or len(alike) != 1:
        return None
    url = request.url.include_query_params(**{_LABEL: alike[0]})
    return RedirectResponse(f"{url.path}?{url.query}", 302)
