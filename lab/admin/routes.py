"""Every address that the experimenter's pages add to the server."""

from starlette.routing import Route, WebSocketRoute

from lab.admin import designs, downloads, logins, pages, reading, sessions
from lab.admin.monitor_socket import monitor_socket
from lab.admin.status_socket import status_socket
from lab.deploy.status import STATUS_PATH

_LOCKED: list[tuple[str, str, pages.Endpoint]] = [
    ("GET", "", designs.home),
    ("GET", "designs/{design}/texts", reading.of_design),
    ("POST", "designs/{design}/try", designs.try_out),
    ("GET", "designs/{design}/new", designs.new_session),
    ("POST", "designs/{design}/new", designs.submit),
    ("GET", "trials/{session}", designs.trial),
    ("GET", "sessions", sessions.listing),
    ("GET", "sessions/{session}", sessions.monitor),
    ("POST", "sessions/{session}/close-room", sessions.close_room),
    ("GET", "sessions/{session}/texts", reading.of_session),
    ("GET", "payments", downloads.payments),
    ("GET", "data", downloads.data),
    ("POST", "make/{task}", downloads.make),
    ("GET", "jobs/{job}", downloads.job_page),
    ("GET", "jobs/{job}/progress", downloads.progress),
    ("GET", "jobs/{job}/files/{file:path}", downloads.file),
]

ROUTES = [
    Route("/", pages.to_home),
    Route(logins.LINK, pages.log_in_once),
    WebSocketRoute("/jrg/monitor/{session}", monitor_socket),
    WebSocketRoute(STATUS_PATH, status_socket),
    *(
        Route(logins.HOME + path, pages.locked(endpoint), methods=[method])
        for method, path, endpoint in _LOCKED
    ),
]
