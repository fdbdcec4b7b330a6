"""Subjects' pages outside a session's sequence: rooms, a full study, a bad link, a retry."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from starlette.responses import Response

from lab.texts import direction, text_file
from lab.web.escaping import escaped
from lab.web.otree_internals import render
from solver.errors import InputError


def notice(
    name: str, status: int = 200, texts: Mapping[str, Any] | None = None, reloads: bool = False
) -> Response:
    """The page of the texts `name` and `name_title` in [entry].

    One that `reloads` asks for its address again and again, until the answer is another page.
    """
    words = escaped((texts or _study_texts())["entry"])
    context = {"title": words[f"{name}_title"], "text": words[name], "retry": reloads}
    response = page("lab/Notice.html", status, texts, **context)
    if reloads:
        response.headers["Retry-After"] = "3"
    return response


def refusal(name: str, texts: Mapping[str, Any]) -> Response:
    """In a lab or a class, a door that is shut may open again."""
    return notice(name, 200, texts, reloads=name == "closed_offline")


def welcome(texts: Mapping[str, Any]) -> Response:
    """Chat and mail programs fetch a link before anyone clicks it, so a place takes a click."""
    return page("lab/Welcome.html", 200, texts, title=escaped(texts["entry"]["welcome"]))


def full() -> Response:
    # oTree's bots recognise a full session by this status.
    return notice("full_offline", 404)


def bad_seat() -> Response:
    return notice("bad_seat", 404)


def try_again() -> Response:
    return notice("error", 503, reloads=True)


def room(wait_socket: str | None, context: Mapping[str, Any]) -> Response:
    title = escaped(_study_texts()["entry"]["wait_title" if wait_socket else "welcome"])
    seated = context.get("has_participant_label_file", True)
    return page(
        "lab/Room.html", 200, None, title=title, socket=escaped(wait_socket or ""), seated=seated
    )


def page(template: str, status: int, texts: Mapping[str, Any] | None, **context: Any) -> Response:
    """`context` must be escaped. Without a session's `texts`, the study's are used."""
    name = Path(template).stem
    response: Response = render(template, frame(texts or _study_texts(), name) | context)
    response.status_code = status
    response.headers["Cache-Control"] = "no-store"
    return response


class _Words:
    """The texts, each escaped only when a template asks for it."""

    def __init__(self, texts: Mapping[str, Any]) -> None:
        self._texts = texts

    def __getitem__(self, name: str) -> Any:
        found = self._texts[name]
        return _Words(found) if isinstance(found, dict) else escaped(found)


def frame(texts: Mapping[str, Any], name: str, pulse: str = "") -> dict[str, Any]:
    """What lab/Page.html needs. `pulse` is the address at which a page says that it is open."""
    return {
        "t": _Words(texts),
        "direction": direction(texts["common"]["language"]),
        "page_name": name,
        "pulse": pulse,
    }


@cache
def _study_texts() -> dict[str, Any]:
    with suppress(InputError, OSError):
        return text_file("common", Path.cwd())
    return text_file("common", None)
