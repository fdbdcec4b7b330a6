"""What is added around an own app's pages: the pause, a way on from a dead end, and faults."""

import re
import traceback
from html import escape
from pathlib import Path

from sqlalchemy.exc import OperationalError
from starlette.responses import Response

from lab.live import admission, lobby
from lab.live.limits import APP_FAULT
from lab.live.session import LiveSession
from lab.record.store import StoreError
from lab.record.subject import Subject
from lab.web import notices, own_apps
from lab.web.otree_apps import Visit
from lab.web.pulse import pulse_path
from lab.web.runtime import hall

put_off: set[tuple[str, int]] = set()
"""The pages whose timer has been given more time, so that a browser's own may end too early."""

_LEAVE = "jrg_leave_page"
_dead_ends: set[tuple[str, int]] = set()
_WAY_ON = re.compile(
    r"""<button(?![^>]*type=.?(button|reset))|type=.?(submit|image)|submit\(|\.click\(\)"""
    r"""|<(input|select|textarea)[^>]*name=|otree-timer__|_trials-submit-form""",
    re.IGNORECASE,
)
_OWN_SCRIPT = re.compile(r"<script[^>]*src=.(?!/static/(otree|bootstrap5)/)")


def attend(visit: Visit) -> Response:
    live, subject = own_apps.find(visit.participant)
    if subject is None:
        return visit.answer()
    own_apps.note_visit(visit.participant, visit.app)
    if visit.form is not None:
        if not own_apps.may_use(visit.participant, visit.app):
            return visit.leave_app()
        if _LEAVE in visit.form:
            return visit.leave_page() if visit.place in _dead_ends else visit.again()
        early = visit.place in put_off and not visit.is_past_timeout
        if visit.claims_timeout and (early or live.standing_still):
            return visit.again()
    response = visit.answer()
    live.app_errors.pop(subject.code, None)
    held_since = live.held.pop(subject.code, lobby.waited(live, subject))
    if visit.timed_out:
        with hall().stored():
            where = {"app": visit.app, "round": visit.round, "page": visit.name}
            live.record("timed_out", subject=subject.code, **where)
    if response.status_code == 200:
        live.last_sign[subject.code] = live.clock.now
        page = bytes(response.body).decode()
        if not visit.is_wait_page and _is_dead_end(page, visit):
            if visit.is_last:
                _dead_ends.add(visit.place)
            else:
                # As under oTree, it waits for the experimenter's "Advance slowest".
                live.held[subject.code] = held_since
        response.body = _with_additions(page, visit, live, subject).encode()
        response.headers["Content-Length"] = str(len(response.body))
    return response


def fault_page(path: str, error: Exception) -> Response | None:
    """For a failed page of a session with own apps. The monitor shows what went wrong."""
    place = next(filter(None, map(hall().register.places.get, path.split("/"))), None)
    live = hall().sessions.get(place.session) if place else None
    if not (place and live and live.design.apps.own) or isinstance(error, _PASSING):
        return None
    subject = live.state.subjects[place.subject]
    if not any(admission.may_use(live, subject, app) for app in live.design.apps.own):
        return None
    live.app_errors[subject.code] = _described(error)
    response = notices.notice("app_error", 503, live.state.texts_for(subject), reloads=True)
    response.headers[APP_FAULT] = "1"
    return response


_PASSING = (StoreError, OperationalError)


def _described(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(Path.cwd())]
    where = (
        f" ({Path(own[-1].filename).relative_to(Path.cwd())}, line {own[-1].lineno})" if own else ""
    )
    cause = f" {_described(error.__cause__)}" if error.__cause__ else ""
    return f"{type(error).__name__}: {str(error)[:300]}{where}{cause}"


def _with_additions(page: str, visit: Visit, live: LiveSession, subject: Subject) -> str:
    texts = live.state.texts_for(subject)
    added = (
        '<script type="module" src="/static/lab/own_page.js" id="jrg-own-page" '
        f'data-pulse="{pulse_path(live, subject)}/{visit.app}" '
        f'data-held="{"1" * (subject.code in live.held)}" '
        f'data-paused="{escape(texts["game"]["paused"])}"></script>'
    )
    if visit.place in _dead_ends:
        added += (
            f'<form method="post" class="container otree-body"><button name="{_LEAVE}" value="1" '
            f'class="otree-btn-next btn btn-primary">{escape(texts["common"]["next"])}</button>'
            "</form>"
        )
    before, end, after = page.rpartition("</body>")
    return before + added + end + after if end else page + added


def _is_dead_end(page: str, visit: Visit) -> bool:
    """Many apps end on a page without a button. Here, the pay and the code are still to come."""
    if _WAY_ON.search(re.sub(r"(?s)<!--.*?-->", "", page)):
        return False
    # A script of the app's own may send the form, as a task or a live page does when it is over.
    return not _OWN_SCRIPT.search(page) or ('id="otree-live"' not in page and visit.is_last)
