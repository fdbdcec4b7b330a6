"""Changes to oTree's own admin pages and REST API, for the pinned version."""

import asyncio
import json
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import partialmethod
from html import escape
from types import SimpleNamespace
from typing import Any, NamedTuple

import otree.database
import otree.export
import otree.room
import otree.session
import otree.views.rest
from otree.channels import consumers
from otree.views import admin
from otree.views.cbv import BaseRESTView, enqueue_admin_message
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request

from analysis.logs.spreadsheet import as_text
from lab.live.limits import MOST_PLACES
from lab.record.store import StoreError
from lab.web.otree_internals import SessionRefused, is_admin
from solver.errors import faulty_code


class Payments(NamedTuple):
    earned: Mapping[str, tuple[Decimal, Decimal]]
    """For each participant who came: their fee for taking part, and their total."""
    fee: Decimal
    written: Callable[[Decimal], str]


def install(
    payments: Callable[[Any], Payments],
    deleting: Callable[[list[str]], None],
    playing: Callable[[str], int],
) -> None:
    """`payments` gets a session, and `playing` its code. `deleting` gets the codes about to go."""
    _close_admin_sockets()
    _export_beside_play()
    _answer_rest_beside_play()
    _keep_labels_text()
    _hide_otrees_pay_settings()
    _refuse_sessions_plainly()
    _check_new_sessions(playing)
    _show_payments(payments)
    _report_deletions(deleting)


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

    def save_label(view: Any, form: Any) -> Any:
        view.session.label, view.session.comment = form.label.data, form.comment.data
        enqueue_admin_message("success", "Saved. A session keeps the pay that it was created with.")
        return view.redirect("SessionEditProperties", code=view.session.code)

    form = admin.SessionEditPropertiesForm
    del form.participation_fee, form.real_world_currency_per_point
    form.field_names = ["label", "comment"]
    admin.SessionEditProperties.form_valid = save_label


def _refuse_sessions_plainly() -> None:
    """The admin's forms would follow the message about a bad setting with its traceback."""

    async def send(self: Any, event: Mapping[str, Any], reply: Any) -> None:
        if SessionRefused.__name__ in event.get("traceback", ""):
            # The page shows the message only if this is not empty.
            event = {**event, "traceback": " "}
        await reply(self, event)

    for form in (consumers.WSCreateSession, consumers.WSCreateDemoSession):
        form.send_response_to_browser = partialmethod(send, reply=form.send_response_to_browser)


def _answer_rest_beside_play() -> None:
    """The REST API works on the event loop, where creating a session would hold up every game."""

    async def dispatch(view: Any) -> None:
        view.request = Request(view.scope, receive=view.receive)
        view._payload = json.loads(await view.request.body() or "{}")
        response = await run_in_threadpool(view.inner_dispatch, view.request)
        await response(view.scope, view.receive, view.send)

    BaseRESTView.dispatch = dispatch


def _check_new_sessions(playing: Callable[[str], int]) -> None:
    create = otree.session.create_session

    def limited(*arguments: Any, num_participants: Any, **others: Any) -> Any:
        if isinstance(num_participants, int) and num_participants > MOST_PLACES:
            raise SessionRefused(
                f"A session has at most {MOST_PLACES:,} places, not {num_participants:,}. "
                "Create several."
            )
        room = otree.room.ROOM_DICT.get(others.get("room_name"))
        if room and (session := room.get_session()) and (people := playing(session.code)):
            raise SessionRefused(
                f"In the room {room.name}, session {session.code} has people who are not done: "
                f"{people}. A new session would take their seats' links. To go ahead, first press "
                "Close the room on that session's page."
            )
        try:
            return create(*arguments, num_participants=num_participants, **others)
        except (SessionRefused, StoreError):
            raise
        except Exception as error:
            # oTree has deleted what it had made of the session.
            otree.database.db.commit()
            raise SessionRefused(str(faulty_code("The session", error, "set up"))) from error

    otree.session.create_session = otree.views.rest.create_session = limited


def _show_payments(payments: Callable[[Any], Payments]) -> None:
    def vars_for_template(view: Any) -> dict[str, Any]:
        earned, fee, written = payments(view.session)

        def row(person: Any) -> SimpleNamespace:
            own_fee, total = earned.get(person.code, (Decimal(), Decimal()))
            return SimpleNamespace(
                code=person.code,
                label=escape(person.label or ""),
                status=person.status,
                current_page_=person.current_page_,
                payoff_in_real_world_currency=lambda: written(total - own_fee),
                payoff_plus_participation_fee=lambda: written(total),
            )

        total = sum((total for _, total in earned.values()), Decimal())
        return {
            "participants": list(map(row, view.session.get_participants())),
            "total_payments": written(total),
            "mean_payment": written(total / (len(earned) or 1)),
            "participation_fee": written(fee),
        }

    admin.SessionPayments.vars_for_template = vars_for_template


def _report_deletions(deleting: Callable[[list[str]], None]) -> None:
    delete = consumers.WSDeleteSessions.post_receive_json

    async def reported(self: Any, codes: list[str]) -> None:
        await run_in_threadpool(deleting, codes)
        await delete(self, codes)

    consumers.WSDeleteSessions.post_receive_json = reported
