"""Subjects' pages outside a session's sequence: rooms, a full study, a bad link, a retry."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from starlette.responses import Response

from lab.texts import text_file
from lab.web.escaping import escaped
from lab.web.otree_internals import render
from solver.errors import InputError


def notice(name: str, status: int = 200, texts: Mapping[str, Any] | None = None) -> Response:
    """The page of the texts `name` and `name_title` in [entry]."""
    words = escaped(texts or _study_texts())
    context = {"title": words["entry"][f"{name}_title"], "text": words["entry"][name]}
    return _page("lab/Notice.html", status, t=words, retry=status == 503, **context)


def full() -> Response:
    # oTree's bots recognise a full session by this status.
    return notice("full", 404)


def bad_seat() -> Response:
    return notice("bad_seat", 404)


def try_again() -> Response:
    return notice("error", 503)


def room(wait_socket: str | None, context: Mapping[str, Any]) -> Response:
    words = escaped(_study_texts())
    title = words["entry"]["wait_title" if wait_socket else "welcome"]
    return _page("lab/Room.html", 200, t=words, title=title, socket=escaped(wait_socket or ""))


def _page(template: str, status: int, **context: Any) -> Response:
    response: Response = render(template, {"page_name": "Notice", **context})
    response.status_code = status
    response.headers["Cache-Control"] = "no-store"
    return response


@cache
def _study_texts() -> dict[str, Any]:
    with suppress(InputError, OSError):
        return text_file("common", Path.cwd())
    return text_file("common", None)
