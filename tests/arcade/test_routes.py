"""What `jrg play` serves to anyone, and what it does not."""

import asyncio
import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed

from design.games import games
from lab.admin.logins import HOME
from lab.arcade.app import arcade
from lab.arcade.tables import Tables
from lab.simulated.server import client
from lab.web.switchboard import CLEARED
from tests.support.sockets import open_socket, receive

PAGES = {
    "/",
    "/games/{game}",
    "/games/{game}/{opponent}",
    "/invitation/{invitation}",
    "/seat/{seat}",
    "/seat/{seat}/socket",
}
OF_A_STUDY = re.compile(
    r"\b(quiz|earn|stud(y|ies)|experiment|participant|session|prize|bonus|practi[cs]e|drops? out)"
    r"|taking part|you are paid|(win|game|point) is paid|win is worth|takes? (their|your) place",
    re.IGNORECASE,
)


@pytest.fixture(scope="module")
def app():
    return arcade(Tables())


def test_every_route_is_a_visitors_page_or_a_folder_of_scripts_and_styles(app):
    folders = [route for route in app.routes if hasattr(route.app, "all_directories")]
    assert {route.path for route in app.routes if route not in folders} == PAGES
    assert all(route.path.startswith(("/static/", "/jrg/boards/")) for route in folders)
    for route in folders:
        names = [file.name for file in Path(route.app.directory).rglob("*") if file.is_file()]
        assert all(name.endswith((".js", ".css", ".map")) for name in names), names


def test_it_never_loads_otree():
    code = "import sys, lab.arcade.server; sys.exit('otree' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_studys_addresses_lead_nowhere_and_nothing_is_stored(arcade_server):
    paths = "/login /demo /sessions /rooms /ExportIndex /api/sessions /static/admin/admin.css"
    for path in [*paths.split(), HOME, "/static/lab/%2e%2e/%2e%2e/otree_settings.py"]:
        assert client().get(arcade_server.url + path).status_code == 404, path
    assert client().post(f"{arcade_server.url}/games/pig/friend").ok
    assert [file.name for file in arcade_server.study.iterdir()] == ["server.log"]


def test_what_a_visitor_types_into_an_address_never_reaches_a_page(arcade_server):
    typed = "<img src=x onerror=alert(1)>"
    for path in PAGES - {"/"}:
        url = arcade_server.url + re.sub(r"\{\w+\}", typed, path)
        for method in ("GET", "POST"):
            reply = client().request(method, url, data={"name": typed}, headers={"Host": "typed"})
            assert reply.status_code in (404, 405)
            assert "All games" in reply.text
            assert "onerror" not in reply.text


def test_every_game_is_offered_and_no_page_speaks_of_a_study(arcade_server, app):
    offered = app.state.pastimes.values()
    designs = [design for pastime in offered for design in pastime.designs.values()]
    assert {design.treatments[0].game.name for design in designs} == set(games())
    pages = [client().get(arcade_server.url)]
    for pastime in offered:
        url = f"{arcade_server.url}/games/{pastime.name}"
        opponent = list(pastime.designs)[-1]
        pages += [client().get(url), client().post(f"{url}/{opponent}")]
        if invite := setup_of(pages[-1])["invite"]:
            pages.append(client().get(arcade_server.url + invite))
    for page in pages:
        assert page.ok
        assert not OF_A_STUDY.search(page.text), page.url


def test_a_seat_that_is_gone_sends_its_page_to_the_notice(arcade_server):
    async def closing_code():
        async with open_socket(arcade_server, "/seat/gone/socket") as socket:
            with pytest.raises(ConnectionClosed):
                await receive(socket)
            return socket.close_code

    assert asyncio.run(closing_code()) == CLEARED
    assert "no longer here" in client().get(f"{arcade_server.url}/seat/gone").text


def setup_of(page):
    return json.loads(html.unescape(re.search('data-setup="(.*?)"', page.text)[1]))
