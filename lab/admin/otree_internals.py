"""Everything in the experimenter's pages that reaches past oTree's public API."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import otree.middleware
import otree.session
from otree.channels import consumers, routing
from otree.channels import utils as channels
from otree.common import AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE, CSRF_TOKEN_NAME
from otree.common2 import static_files_app
from otree.database import session_scope, values_flat
from otree.models import Participant, Session
from otree.room import ROOM_DICT
from otree.views.admin import Login, Logout
from otree.views.cbv import AdminView
from otree.views.room import RoomWithSession
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response

from lab.admin import logins
from lab.admin.logins import HOME
from lab.web import otree_internals as web
from lab.web.switchboard import POLICY_VIOLATION
from solver.errors import InputError

CSRF_FIELD: str = CSRF_TOKEN_NAME
T = TypeVar("T")


class RoomStatus(NamedTuple):
    name: str
    seats: int
    session: str | None


def install(routes: Iterable[Any]) -> None:
    add_pages(routes, HOME, Path(__file__).with_name("static"))
    _log_in_to_the_home_page()
    _log_out_everywhere()
    _lead_from_a_room_to_the_monitor()


def add_pages(routes: Iterable[Any], under: str, static: Path) -> None:
    routing.websocket_routes.extend(routes)
    static_files_app.all_directories.append(str(static))
    # Under oTree's lock, a slow page of ours would hold up every subject's page.
    otree.middleware.PATHS_WITHOUT_LOCK.add(under)


def is_admin(connection: HTTPConnection) -> bool:
    return web.is_admin(connection) and not logins.has_ended(connection.session)


def log_in(request: Request) -> None:
    request.session[AUTH_COOKIE_NAME] = AUTH_COOKIE_VALUE
    logins.begin(request.session)


def csrf_token(request: Request) -> str:
    """The one that oTree's own forms use too."""
    return str(request.session.setdefault(CSRF_FIELD, str(secrets.randbits(128))))


async def with_tables(function: Callable[..., T], *arguments: Any) -> T:
    """Calls a function that uses oTree's tables: under oTree's lock, and off the event loop."""

    def call() -> T:
        with session_scope():
            return function(*arguments)

    async with otree.middleware.lock2:
        result: T = await run_in_threadpool(call)
    return result


def session_configs() -> dict[str, dict[str, Any]]:
    return {name: dict(config) for name, config in otree.session.SESSION_CONFIGS_DICT.items()}


def places_step(config: str) -> int:
    """A session's places must be a multiple of this, for the groups of the study's own apps."""
    return int(otree.session.SESSION_CONFIGS_DICT[config].get_lcm())


async def create_session(
    config: str, places: int, changes: Mapping[str, Any], room: str | None, demo: bool
) -> str:
    """Returns the session's code. Raises InputError if it is refused."""

    def create() -> str:
        session = otree.session.create_session(
            config,
            num_participants=places,
            modified_session_config_fields=dict(changes),
            room_name=room,
            is_demo=demo,
        )
        return str(session.code)

    try:
        code = await with_tables(create)
    except web.SessionRefused as error:
        raise InputError(str(error)) from None
    if room:
        waiting = channels.room_participants_group_name(room)
        await channels.group_send(group=waiting, data=consumers.SESSION_READY_PAYLOAD)
    return code


def room_names() -> list[str]:
    return list(ROOM_DICT)


def rooms() -> list[RoomStatus]:
    """Call it through `with_tables`, like the three functions below."""
    return [
        RoomStatus(name, len(web.room_seats(name) or ()), getattr(room.get_session(), "code", None))
        for name, room in ROOM_DICT.items()
    ]


def close_room(session: str) -> None:
    for room in ROOM_DICT.values():
        if getattr(room.get_session(), "code", None) == session:
            room.set_session(None)


def start_urls(code: str) -> list[str]:
    people = Participant.objects_filter(_session_code=code).order_by("id_in_session")
    return [web.start_url(person) for person in values_flat(people, Participant.code)]


def of_session(code: str, function: Callable[[Any], T]) -> T | None:
    """What `function` makes of oTree's session, or None if oTree has deleted it."""
    session = Session.objects_first(code=code)
    return None if session is None else function(session)


def _log_in_to_the_home_page() -> None:
    def form_valid(view: Any, form: Any) -> Response:
        log_in(view.request)
        return RedirectResponse(HOME, 302)

    Login.form_valid = form_valid


def _log_out_everywhere() -> None:
    """oTree checks an admin's socket only when it opens, so one left open outlasts a logout."""
    consumer = consumers._OTreeAsyncJsonWebsocketConsumer
    on_receive = consumer.on_receive

    def log_out(view: Any, request: Request) -> Response:
        if request.session.pop(AUTH_COOKIE_NAME, None):
            logins.end(request.session)
        return RedirectResponse("/login", 302)

    async def receive_if_allowed(self: Any, socket: Any, data: Any) -> None:
        if self._requires_login and not is_admin(socket):
            await socket.close(POLICY_VIOLATION)
        else:
            await on_receive(self, socket, data)

    logged_in = AdminView._is_logged_in
    AdminView._is_logged_in = lambda view: logged_in(view) and is_admin(view.request)
    Logout.get = log_out
    consumer.on_receive = receive_if_allowed


def _lead_from_a_room_to_the_monitor() -> None:
    variables = RoomWithSession.get_context_data

    def with_our_monitor(view: Any, **given: Any) -> dict[str, Any]:
        context: dict[str, Any] = variables(view, **given)
        return context | {"session_url": f"{HOME}sessions/{context['session_code']}"}

    RoomWithSession.get_context_data = with_our_monitor
