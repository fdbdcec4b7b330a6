"""The socket of a subject's game."""

from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket

from lab.live.session import LiveSession
from lab.record.store import StoreError
from lab.web.runtime import hall
from lab.web.switchboard import POLICY_VIOLATION, Switchboard


@cache
def switchboard() -> Switchboard:
    return Switchboard(hall())


async def play_socket(socket: WebSocket) -> None:
    live = await session_of(socket)
    subject = live.state.subjects.get(socket.path_params["participant"]) if live else None
    if live is None or subject is None:
        await socket.close(POLICY_VIOLATION)
        return
    await socket.accept()
    await switchboard().attend(socket, live, subject)


async def session_of(socket: WebSocket) -> LiveSession | None:
    """An old session is replayed first, which must not hold up the event loop."""
    code = socket.path_params["session"]
    try:
        return hall().sessions.get(code) or await run_in_threadpool(hall().session, code)
    except (KeyError, StoreError):
        return None
