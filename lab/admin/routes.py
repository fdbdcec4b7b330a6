"""Every address that the experimenter's pages add to the server."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute

from lab.admin import logins, pages
from lab.admin.monitor_socket import monitor_socket


async def _home(request: Request) -> Response:
    return RedirectResponse("/demo", 302)


ROUTES = [
    Route("/", pages.to_home),
    Route(logins.LINK, pages.log_in_once),
    WebSocketRoute("/jrg/monitor/{session}", monitor_socket),
    Route(logins.HOME, pages.locked(_home)),
]
