"""Everything that reaches past oTree's public API, for the pinned version.

tests/lab/test_otree_internals.py fails when an upgrade changes what this relies on.
"""

import asyncio
import secrets
import sys
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partialmethod
from html import escape
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import otree.common
import otree.database
import otree.export
import otree.middleware
import otree.session
import otree.views.participant
import sqlalchemy
from otree.api import Page
from otree.channels import consumers, routing
from otree.common2 import static_files_app
from otree.database import db
from otree.models import Participant, Session
from otree.templating import loader
from otree.views.admin import SessionPayments
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from analysis.logs.spreadsheet import as_text

_LAB = Path(__file__).parent.parent

IN_MEMORY: bool = otree.database.IN_MEMORY
SessionRefused = otree.session.CreateSessionInvalidArgs
render = loader.render
room_link_hash = otree.common.make_hash


class GuardedPage(Page):
    """A page that is left only when `submit` says so, whatever is posted or forced."""

    template_name: str | None = None

    @classmethod
    def submit(cls, player: Any, form: Mapping[str, str]) -> bool:
        return True

    @classmethod
    def intercept(cls, player: Any) -> Response | None:
        """A response to send in place of the page."""
        return None

    def render_page(self, context: dict[str, Any]) -> Response:
        self.template_name = context.get("template_name") or self.template_name
        response: Response = super().render_page(context)
        return response

    def get(self) -> Response:
        response: Response = self.intercept(self.player) or super().get()
        response.headers["Cache-Control"] = "no-store"
        return response

    def post(self) -> Response:
        form = {name: value for name, value in self._form_data.items() if isinstance(value, str)}
        response: Response | None = self.intercept(self.player)
        if response is None and self._is_displayed() and not self.submit(self.player, form):
            response = RedirectResponse(self.participant._url_i_should_be_on(), 302)
        return response or super().post()


def install(routes: Iterable[Any], wrap: Callable[[Any], Any]) -> None:
    """Adds routes, and `wrap` outside oTree's middleware. Call it while oTree imports the apps."""
    routing.websocket_routes.extend(routes)
    commit = otree.middleware.CommitTransactionMiddleware
    otree.middleware.CommitTransactionMiddleware = lambda app: wrap(commit(app))
    loader.ibis_loader.dirs += (_LAB.parent, _LAB / "templates")
    static_files_app.all_directories.append(str(_LAB / "static"))
    # A participant's code is their password.
    otree.common.rng = secrets.SystemRandom()
    _share_the_connection_safely()
    _close_admin_sockets()
    _export_beside_play()
    _keep_labels_text()
    _hide_otrees_pay_settings()
    _refuse_sessions_plainly()
    # "Advance slowest" would fill free places with nobody, and hand in blank surveys.
    Session.advance_selected_participants = lambda self, participants: None


def _share_the_connection_safely() -> None:
    """oTree has one connection, so a view that skips its lock can roll back another's writes."""
    otree.middleware.PATHS_WITHOUT_LOCK = set()
    consumers.BaseCreateSession.lock = otree.middleware.lock2
    engine = otree.database.engine
    if engine.name == "sqlite":
        if not IN_MEMORY:
            # With a write-ahead log, a backup never holds up a page.
            otree.database.sqlite_disk_conn.execute("PRAGMA journal_mode=WAL")
        return
    # oTree's kind of pool never reconnects after PostgreSQL has gone away.
    engine.pool = sqlalchemy.pool.QueuePool(
        engine.pool._creator, pool_size=2, max_overflow=-1, pre_ping=True, dialect=engine.dialect
    )


def _close_admin_sockets() -> None:
    """oTree accepts a stranger's admin socket before closing it, and reads what came between."""
    consumer = consumers._OTreeAsyncJsonWebsocketConsumer
    dispatch = consumer.dispatch

    async def guarded(self: Any) -> None:
        if self._requires_login and not is_admin(HTTPConnection(self.scope)):
            await self.send({"type": "websocket.close", "code": 1008})
        else:
            await dispatch(self)

    consumer.dispatch = guarded


def _export_beside_play() -> None:
    """The Data page builds its files on the event loop, where they would hold up every game."""
    export = consumers.WSExportData.post_receive_json

    async def in_thread(self: Any, content: Any) -> None:
        replies: asyncio.Queue[Any] = asyncio.Queue()
        job = export(SimpleNamespace(send_json=replies.put), content)
        try:
            await run_in_threadpool(asyncio.run, job)
        finally:
            while not replies.empty():
                await self.send_json(replies.get_nowait())

    consumers.WSExportData.post_receive_json = in_thread


def _keep_labels_text() -> None:
    monitor_rows, csv_cell = otree.export.get_rows_for_monitor, otree.export.sanitize_for_csv

    def escaped_rows(participants: Iterable[Any]) -> list[dict[str, Any]]:
        return [row | {"label": escape(row["label"] or "")} for row in monitor_rows(participants)]

    def text_cell(value: Any) -> Any:
        cell = csv_cell(value)
        return as_text(cell) if isinstance(cell, str) else cell

    otree.export.get_rows_for_monitor = escaped_rows
    otree.export.sanitize_for_csv = text_cell


def _hide_otrees_pay_settings() -> None:
    otree.session.SessionConfig.builtin_editable_fields = lambda self: []
    editable = otree.session.SessionConfig.custom_editable_fields
    otree.session.SessionConfig.custom_editable_fields = lambda self: [
        name for name in editable(self) if name != "real_world_currency_per_point"
    ]


def _refuse_sessions_plainly() -> None:
    """The admin's forms would follow the message about a bad setting with its traceback."""

    async def send(self: Any, event: Mapping[str, Any], reply: Any) -> None:
        if SessionRefused.__name__ in event.get("traceback", ""):
            # The page shows the message only if this is not empty.
            event = {**event, "traceback": " "}
        await reply(self, event)

    for form in (consumers.WSCreateSession, consumers.WSCreateDemoSession):
        form.send_response_to_browser = partialmethod(send, reply=form.send_response_to_browser)


def show_payments(
    update: Callable[[Any], tuple[Mapping[str, Decimal], Callable[[Decimal], str]]],
) -> None:
    """`update` gives what each of a session's participants earned, and how to write an amount."""

    def vars_for_template(view: Any) -> dict[str, Any]:
        earned, written = update(view.session)
        people = view.session.get_participants()
        total = sum(earned.values(), Decimal())
        came = sum(person.visited for person in people)
        rows = [
            SimpleNamespace(
                code=person.code,
                label=escape(person.label or ""),
                status=person.status,
                current_page_=person.current_page_,
                payoff_in_real_world_currency=lambda p=person: written(
                    earned.get(p.code, Decimal())
                ),
                payoff_plus_participation_fee=lambda p=person: written(
                    earned.get(p.code, Decimal())
                ),
            )
            for person in people
        ]
        return {
            "participants": rows,
            "total_payments": written(total),
            "mean_payment": written(total / (came or 1)),
            "participation_fee": "included in each payoff",
        }

    SessionPayments.vars_for_template = vars_for_template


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


def redirect_session_wide_link(path_for: Callable[[str], str | None]) -> None:
    """`path_for` gets the session's code, and may name a path that takes the visitor instead."""
    view = otree.views.participant.SessionWideLink
    join = view.get

    def get(self: Any, request: Any) -> Any:
        session = db.get_or_404(Session, _anonymous_code=request.path_params["anonymous_code"])
        path = path_for(session.code)
        return RedirectResponse(f"{path}?{request.url.query}", 302) if path else join(self, request)

    view.get = get


def is_admin(connection: HTTPConnection) -> bool:
    signed_in = connection.session.get(otree.common.AUTH_COOKIE_NAME)
    return not otree.settings.AUTH_LEVEL or bool(signed_in == otree.common.AUTH_COOKIE_VALUE)


def is_bot(participant: Any) -> bool:
    return bool(participant._is_bot)


def is_on(participant: Any, page: type[Page]) -> bool:
    db.expire_all()
    return type(participant._get_page_instance()) is page


def running_bots() -> bool:
    return sys.argv[1:2] in (["test"], ["bots"])


def start_url(participant_code: str) -> str:
    return str(otree.common.participant_start_url(participant_code))


def room_seats(name: str) -> list[str] | None:
    from otree.room import ROOM_DICT

    return list(ROOM_DICT[name].get_participant_labels()) if name in ROOM_DICT else None


def take_slot(session_code: str, label: str) -> str | None:
    """The code of a participant whom nobody has been yet, now taken, or None if there is none."""
    free = Participant.objects_filter(_session_code=session_code, visited=False)
    participant = free.order_by("id").first()
    if participant is None:
        return None
    participant.visited, participant.label = True, label or None
    db.commit()
    return str(participant.code)


def free_slot(participant: Any) -> None:
    participant.visited, participant.label, participant._index_in_pages = False, None, 0


def session_exists(code: str) -> bool:
    return bool(Session.objects_exists(code=code))


def set_group(player: Any, number: int, place: int) -> None:
    """Moves one player to the group with this number. `set_group_matrix` would redo them all."""
    group_class, where = type(player.group), {"subsession": player.subsession}
    if player.group.id_in_subsession != number:
        group = group_class.objects_first(id_in_subsession=number, **where)
        player.group = group or group_class.objects_create(
            id_in_subsession=number, session=player.session, round_number=1, **where
        )
    player.id_in_group = place
