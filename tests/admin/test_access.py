"""Who can reach what on a real server."""

import asyncio
import json
import re
import subprocess
import sys

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatusCode

from lab.admin.logins import HOME
from lab.deploy.status import STATUS_PATH
from lab.simulated.server import client
from tests.admin.desk import Desk
from tests.support.sockets import open_socket, receive

# Every route that a stranger is meant to reach. Each app's pages, under /p/, are public too.
PUBLIC_PAGES = {
    "/login",
    "/logout",
    "/jrg/login/{token}",
    "/static",
    "/favicon.ico",
    # A subject's, behind a participant's code or the secret part of a link.
    "/enter/{entry}",
    "/join/{anonymous_code}",
    "/room/{room_name}",
    "/InitializeParticipant/{code}",
    "/OutOfRangeNotification/{code}",
    "/jrg/class/review/{session}/{participant}",
    "/GBATInactive",
    "/MTurkStart/{code}",
    "/browser_bot_start",
    # It does nothing outside oTree's development server.
    "/SaveDB",
}
PUBLIC_SOCKETS = {
    "/jrg/play/{session}/{participant}",
    "/wait_for_session_in_room",
    # oTree's, for the pages of a study's own apps.
    "/wait_page",
    "/subsession_wait_page",
    "/group_by_arrival_time",
    "/auto_advance",
    "/live",
    "/trial",
    "/chat",
    "/browser_bot_wait",
    "/browser_bots_client/{session_code}",
}
LIST_ROUTES = """
import json, pathlib
from lab.study import folder, server
here = pathlib.Path.cwd()
folder.make_study(here)
server._start_otree(here, server._check(here))
from otree.asgi import app
methods = lambda route: list(getattr(route, "methods", None) or ())
print(json.dumps([[type(r).__name__, r.path, methods(r)] for r in app.routes]))
"""


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    return json.loads(subprocess.check_output([sys.executable, "-c", LIST_ROUTES], cwd=folder))


@pytest.fixture(scope="module")
def code(server):
    return server.create_session("two_players", 2, computer="random").code


def filled(route, code):
    route = re.sub(r"\{room\w*\}", "lab", route).replace("{design}", "two_players")
    return re.sub(r"\{[\w:]+\}", code, route)


def test_every_page_is_locked_or_meant_to_be_public(server, routes, code):
    pages = {path for kind, path, _ in routes if kind != "WebSocketRoute"}
    assert pages >= PUBLIC_PAGES
    locked = [path for path in pages - PUBLIC_PAGES if not path.startswith("/p/")]
    assert len(locked) > 50 and "/jrg/class/{session}/results" in locked
    for route in locked:
        for method in ("GET", "POST"):
            reply = client().request(method, server.url + filled(route, code), json={})
            refused = reply.status_code in (403, 405) or reply.url == f"{server.url}/login"
            assert refused, (method, route, reply.status_code)


def test_every_socket_is_locked_or_meant_to_be_public(server, routes, code):
    async def opens(path, http):
        try:
            async with open_socket(server, filled(path, code), http):
                return True
        except InvalidStatusCode:
            return False

    sockets = {path for kind, path, _ in routes if kind == "WebSocketRoute"}
    assert sockets > PUBLIC_SOCKETS
    admin = server.admin()
    # That one wants the REST key, whoever is logged in.
    assert not asyncio.run(opens(STATUS_PATH, admin))
    for path in sockets - PUBLIC_SOCKETS - {STATUS_PATH}:
        assert [asyncio.run(opens(path, http)) for http in (None, admin)] == [False, True], path


def test_every_form_must_come_from_our_own_page(server, routes, code):
    desk = Desk(server)
    forms = [path for _, path, methods in routes if path.startswith("/jrg/") and "POST" in methods]
    assert len(forms) >= 4
    for route in forms:
        for form in ({}, {"csrftoken": Desk(server).token}, {"csrftoken": "é"}):
            assert desk.http.post(server.url + filled(route, code), form).status_code == 403


def test_the_printed_link_logs_in_once(server):
    link = re.search(r"http://\S+/jrg/login/\S+", server.log.read_text())[0]
    assert client().get(link + "x").url == f"{server.url}/login"
    first = client()
    assert first.get(link).url == server.url + HOME
    assert client().get(link).url == f"{server.url}/login"
    assert first.get(link).url == first.get(server.url).url == server.url + HOME


def test_a_logout_ends_that_browsers_open_sockets_and_no_others(server, code):
    leaver, stayer = server.admin(), server.admin()

    async def after_logout():
        async with (
            open_socket(server, f"/jrg/monitor/{code}", leaver) as left,
            open_socket(server, "/delete_sessions", leaver) as deleting,
            open_socket(server, f"/jrg/monitor/{code}", stayer) as kept,
        ):
            await receive(left, lambda view: True)
            leaver.get(f"{server.url}/logout")
            for socket, message in ((left, {"type": "pause"}), (deleting, [code])):
                with pytest.raises(ConnectionClosed):
                    await socket.send(json.dumps(message))
                    await receive(socket, lambda view: False)
            await kept.send('{"type": "close"}')
            return await receive(kept, lambda view: view["closed"])

    assert not asyncio.run(after_logout())["paused"]
    assert not server.recorded(code).deleted
