"""The visitor's pages. A GET changes nothing, and no request's body is read."""

import json
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import Path
from typing import Any

from mako.lookup import TemplateLookup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.websockets import WebSocket

from design.configs import read_toml
from lab.arcade import limits
from lab.arcade.menu import Pastime
from lab.arcade.table import Table, new_secret
from lab.arcade.tables import NoRoom, Tables
from lab.record.subject import Stage, Subject
from lab.texts import fill
from lab.web.boards import board_addresses
from lab.web.switchboard import CLEARED

_FOLDER = Path(__file__).parent
_WORDS = read_toml(_FOLDER / "texts.toml")
# The filter "h" escapes all that a template prints.
_TEMPLATES = TemplateLookup(
    [str(_FOLDER / "templates")], default_filters=["h"], strict_undefined=True
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "script-src 'self'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
}
_SEAT_COOKIE, _BROWSER_COOKIE = "seat", "browser"


async def front(request: Request) -> Response:
    return _page("front", pastimes=request.app.state.pastimes.values())


async def choose(request: Request) -> Response:
    pastime = _pastime(request)
    return _page("choose", pastime=pastime)


async def start(request: Request) -> Response:
    pastime, opponent = _pastime(request), request.path_params["opponent"]
    if opponent not in pastime.designs:
        raise HTTPException(404)
    browser = request.cookies.get(_BROWSER_COOKIE, "")[:32] or new_secret()
    address = network_of(request.client.host or "")
    try:
        table = _tables(request).open(pastime, opponent, address, browser)
    except NoRoom as refusal:
        return _notice(str(refusal), 429)
    response = _to_seat(table, table.host)
    # With it, the games that a visitor has left behind do not count against their next.
    response.set_cookie(_BROWSER_COOKIE, browser, path="/games/", httponly=True)
    return response


def _to_seat(table: Table, person: Subject) -> Response:
    """In this browser, the invitation then leads to this seat."""
    response = RedirectResponse(f"/seat/{person.code}", 303)
    if table.invitation:
        kept, path = limits.KEPT_FOR_FRIENDS, _invitation_path(table)
        response.set_cookie(_SEAT_COOKIE, person.code, max_age=kept, path=path, httponly=True)
    return response


async def invitation(request: Request) -> Response:
    """Only the page's button takes the seat, which a link's preview never presses."""
    table = _tables(request).invited_to(request.path_params["invitation"])
    if table is None:
        return _notice("cleared", 404)
    person = table.live.state.subjects.get(request.cookies.get(_SEAT_COOKIE, ""))
    if person := person or (table.join() if request.method == "POST" else None):
        return _to_seat(table, person)
    return _notice("used", 410) if table.guest else _page("invited", pastime=table.pastime)


async def seat(request: Request) -> Response:
    found = _tables(request).seat(request.path_params["seat"])
    if found is None:
        return _notice("cleared", 404)
    table, person = found
    script, style = board_addresses(person.treatment.game)
    names = {"title": table.pastime.title, "level": table.opponent}
    texts = {
        section: {key: fill(text, names) for key, text in _WORDS[section].items()}
        for section in ("lobby", "game", "table")
    }
    setup = {
        "socket": f"/seat/{person.code}/socket",
        "board": script,
        "stages": [Stage.LOBBY, Stage.GAMES],
        "part": 1,
        "part_title": "",
        "invite": _invitation_path(table) if table.invitation and person is table.host else None,
        "texts": texts | {"board": table.live.state.texts_for(person)["board"]},
    }
    pastime = table.pastime
    return _page(
        "seat",
        pastime=pastime,
        friends=bool(table.invitation),
        style=style,
        setup=json.dumps(setup),
    )


async def seat_socket(socket: WebSocket) -> None:
    await socket.accept()
    tables: Tables = socket.app.state.tables
    if found := tables.seat(socket.path_params["seat"]):
        await tables.attend(socket, found[0].live, found[1])
    else:
        await socket.close(CLEARED)


async def nowhere(_request: Request, error: HTTPException) -> Response:
    return _notice("nowhere", error.status_code)


def network_of(host: str) -> str:
    """What counts as one address. With IPv6, a single home has a whole /64 to choose from."""
    try:
        address = ip_address(host)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host


def _tables(request: Request) -> Tables:
    tables: Tables = request.app.state.tables
    return tables


def _pastime(request: Request) -> Pastime:
    pastimes: dict[str, Pastime] = request.app.state.pastimes
    if request.path_params["game"] not in pastimes:
        raise HTTPException(404)
    return pastimes[request.path_params["game"]]


def _invitation_path(table: Table) -> str:
    return f"/invitation/{table.invitation}"


def _notice(name: str, status: int) -> Response:
    return _page("notice", status, **_WORDS["notices"][name])


def _page(template: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(
        _TEMPLATES.get_template(f"{template}.mako").render(**values), status, _HEADERS
    )
