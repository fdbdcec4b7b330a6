"""How people get into a session: entry links, and the sheet of links for a room's seats."""

import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from lab import platforms
from lab.classroom import joining
from lab.live import entrance
from lab.live.monitor import is_done
from lab.live.session import LiveSession
from lab.record.subject import Stage
from lab.study.payments import paid_ids
from lab.texts import fill
from lab.web import notices
from lab.web import otree_internals as otree
from lab.web.escaping import escaped
from lab.web.runtime import hall


def entry_path(live: LiveSession) -> str:
    platform = platforms.PLATFORMS.get(live.design.platform)
    return f"/enter/{live.state.entry}{platform.query if platform else ''}"


async def enter(request: Request) -> Response:
    typed = (await request.form()).get("nickname") if request.method == "POST" else None
    response: Response = await run_in_threadpool(
        _enter, request, typed if isinstance(typed, str) else ""
    )
    return response


def _enter(request: Request, typed: str) -> Response:
    entry = request.path_params["entry"]
    code = hall().register.entries.get(entry) or joining.class_with(hall(), entry)
    if code is None:
        return notices.notice("no_such_link", 404)
    live = hall().session(code)
    texts, who = live.state.texts_for(None), None
    if live.design.online:
        who = platforms.identify(live.design.platform, request.query_params, _any_id_will_do(live))
        if who is None and not live.state.demo:
            return notices.notice("bad_link", 400, texts)
    # Without an id, a cookie brings a person back to their place.
    remembered = request.session.get(cookie_name(code))
    result = remembered if not who and remembered in live.state.subjects else None
    returning = joining.may_return(live) if live.design.is_class else []
    if result and (student := live.state.subjects[result]).replaced and student in returning:
        result, typed = None, typed or student.label
    if not (who or result or request.method == "POST") and (returning or entrance.has_room(live)):
        return _nickname_page(texts, typed) if live.design.is_class else notices.welcome(texts)
    take_place, paid = partial(otree.take_slot, code), paid_ids(Path.cwd()) if who else {}
    with hall().stored():
        if who:
            result = entrance.enter(hall(), live, who, take_place, paid)
        elif not result and live.design.is_class:
            result = joining.join(live, typed, take_place)
        elif not result:
            result = entrance.new_place(live, platforms.Identity(), take_place)
    if isinstance(result, joining.BadNickname):
        return _nickname_page(texts, typed, texts["class"][result.text])
    if isinstance(result, entrance.Refusal):
        return notices.refusal(result.text, texts)
    if not who:
        request.session[cookie_name(code)] = result
    return RedirectResponse(otree.start_url(str(result)), 303)


def _nickname_page(texts: Mapping[str, Any], typed: str = "", error: str = "") -> Response:
    words = texts["class"]
    context = {
        "title": words["join_title"],
        "help": fill(words["nickname_help"], {"longest": joining.LONGEST_NICKNAME}),
        # Half of a character pair can be posted, but never sent back.
        "typed": typed[:100].encode(errors="replace").decode(),
        "error": error,
    }
    return notices.page("lab/Nickname.html", 200, texts, **escaped(context))


def cookie_name(session_code: str) -> str:
    return f"session_{session_code}_participant"


def takes_over(session_code: str, has_label: bool) -> str | None:
    """The entry link, if it must take the visitors of oTree's session-wide link or a room's."""
    live = hall().session(session_code)
    if live.state.demo and not has_label:
        # The Demo page's link makes each tab another player.
        return None
    return f"/enter/{live.state.entry}" if live.design.online or not has_label else None


def used_seat(session_code: str, label: str) -> Response | None:
    """The next person at a seat must not see the last one's earnings."""
    state = hall().session(session_code).state
    if label and any(p.label == label and p.saw_earnings for p in list(state.subjects.values())):
        return notices.notice("seat_used", 200, state.texts_for(None), reloads=True)
    return None


def still_playing(session_code: str) -> int:
    """How many people need their seat's link to this session, which was active within the hour."""
    state = hall().session(session_code).state
    people = (p for p in list(state.subjects.values()) if p.stage != Stage.CONSENT)
    return sum(not is_done(state, p) for p in people) if time.time() - state.time < 3600 else 0


def needs_checking(live: LiveSession, label: str) -> bool:
    """Whether a label that came by one of oTree's links is no new, valid platform id."""
    known = hall().register.of_id(label, live.state.code) or label.casefold() in paid_ids(
        Path.cwd()
    )
    return bool(known) or not platforms.is_id(live.design.platform, label, _any_id_will_do(live))


def _any_id_will_do(live: LiveSession) -> bool:
    return live.state.is_trial or live.state.simulated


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
