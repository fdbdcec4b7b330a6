"""What the pages need from inside oTree, for the pinned version.

Only the modules named otree_* reach past its public API.

tests/lab/test_otree_internals.py fails when an upgrade changes what this relies on.
"""

import secrets
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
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
from otree.channels.utils import channel_layer
from otree.common2 import static_files_app
from otree.database import db
from otree.models import Session
from otree.templating import loader
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from lab.web.otree_queries import reuse_queries

_LAB = Path(__file__).parent.parent

IN_MEMORY: bool = otree.database.IN_MEMORY
SessionRefused = otree.session.CreateSessionInvalidArgs
SESSION_CONFIGS = otree.session.SESSION_CONFIGS_DICT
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

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        """oTree would load the group, subsession and session, which our templates never show."""
        if self.template_name and self.template_name.startswith("lab/"):
            return dict(context, **self.call_user_defined("vars_for_template"))
        return dict(super().get_context_data(**context))

    def render_page(self, context: dict[str, Any]) -> Response:
        self.template_name = context.get("template_name") or self.template_name
        response: Response = super().render_page(context)
        return response

    def get(self) -> Response:
        response: Response = self.intercept(self.player) or super().get()
        response.headers["Cache-Control"] = "no-store"
        return response

    def post(self) -> Response:
        form = {
            # Half of a character pair can be posted, but never written to a file.
            name: value.encode("utf-8", "replace").decode()
            for name, value in self._form_data.items()
            if isinstance(value, str)
        }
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
    reuse_queries()
    _broadcast_only_to_listeners()
    # It only times requests for Heroku's log, at the cost of a task for each.
    otree.middleware.PerfMiddleware = lambda app: app


def _broadcast_only_to_listeners() -> None:
    """For each page, oTree would start an event loop, whose end goes over every open socket."""
    send = channel_layer.sync_send

    def if_heard(group: str, data: Any) -> None:
        if channel_layer._subs.get(group):
            send(group, data)

    channel_layer.sync_send = if_heard


def _share_the_connection_safely() -> None:
    """oTree has one connection, so a view that skips its lock can roll back another's writes."""
    otree.middleware.PATHS_WITHOUT_LOCK = set()
    consumers.BaseCreateSession.lock = otree.middleware.lock2
    engine = otree.database.engine
    if engine.name == "sqlite":
        if not IN_MEMORY:
            # With a write-ahead log, a backup never holds up a page.
            otree.database.sqlite_disk_conn.execute("PRAGMA journal_mode=WAL")
            # Without this, macOS leaves a commit in the drive's own memory.
            otree.database.sqlite_disk_conn.execute("PRAGMA fullfsync=ON")
        return
    # SQLAlchemy learns the server's version from the first connection of its own pool only.
    engine.connect().close()
    # oTree's pool has one connection, which apps' async live methods rely on. But it never
    # connects again after PostgreSQL has gone away.
    engine.pool = _ReconnectingPool(engine.pool._creator, dialect=engine.dialect)


class _ReconnectingPool(sqlalchemy.pool.StaticPool):
    def _do_get(self) -> Any:
        known = self.__dict__.get("_conn")
        if known is not None and _has_hung_up(known):
            del self.__dict__["_conn"]
            self.__dict__.pop("connection", None)
        return super()._do_get()


def _has_hung_up(connection: Any) -> bool:
    with suppress(connection.Error), connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return bool(connection.closed)


def is_admin(connection: HTTPConnection) -> bool:
    signed_in = connection.session.get(otree.common.AUTH_COOKIE_NAME)
    return not otree.settings.AUTH_LEVEL or bool(signed_in == otree.common.AUTH_COOKIE_VALUE)


def session_code(participant: Any) -> str:
    """Without loading the session, and its whole config."""
    return str(participant._session_code)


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

    room = ROOM_DICT.get(name)
    return room and list(room.get_participant_labels() if room.has_participant_labels else [])


def take_slot(session_code: str, label: str, lapsed: str | None = None) -> str | None:
    """The code of a participant whom nobody has been yet, now taken, or None if there is none.

    The participant `lapsed` is freed first, and gets a new code, so that the old link is dead.
    """
    if lapsed:
        db._db.execute(
            "UPDATE otree_participant SET visited = :no, code = :new WHERE code = :old",
            {"no": False, "new": otree.common.random_chars_8(), "old": lapsed},
        )
    # Plain SQL, since loading oTree's whole participant was a fifth of an arrival's work.
    free = "FROM otree_participant WHERE _session_code = :session AND NOT visited"
    row = db._db.execute(
        f"SELECT id, code {free} ORDER BY id LIMIT 1", {"session": session_code}
    ).first()
    if row is None:
        return None
    db._db.execute(
        "UPDATE otree_participant SET visited = :yes, label = :label WHERE id = :id",
        {"yes": True, "label": label or None, "id": row.id},
    )
    db.commit()
    return str(row.code)


def free_slot(participant: Any) -> None:
    participant.visited, participant.label, participant._index_in_pages = False, None, 0


def session_codes() -> set[str]:
    with otree.database.session_scope():
        return {code for (code,) in db.query(Session.code)}


def set_group(player: Any, number: int, place: int) -> None:
    """Moves one player to the group with this number. `set_group_matrix` would redo them all."""
    group_class, where = type(player.group), {"subsession": player.subsession}
    if player.group.id_in_subsession != number:
        group = group_class.objects_first(id_in_subsession=number, **where)
        player.group = group or group_class.objects_create(
            id_in_subsession=number, session=player.session, round_number=1, **where
        )
    player.id_in_group = place
