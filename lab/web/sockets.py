"""The socket of a subject's game."""

import asyncio
from contextlib import suppress
from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket
from websockets.exceptions import ConnectionClosed

from lab.live.session import LiveSession
from lab.record.store import StoreError
from lab.web.runtime import hall
from lab.web.switchboard import POLICY_VIOLATION, Line, Switchboard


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
    line = switchboard().connect(live, subject)
    sender = asyncio.create_task(_send(socket, line))
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            switchboard().receive(line, message.get("text"))
    finally:
        switchboard().disconnect(line)
        sender.cancel()


async def session_of(socket: WebSocket) -> LiveSession | None:
    """An old session is replayed first, which must not hold up the event loop."""
    code = socket.path_params["session"]
    try:
        return hall().sessions.get(code) or await run_in_threadpool(hall().session, code)
    except (KeyError, StoreError):
        return None


async def _send(socket: WebSocket, line: Line) -> None:
    with suppress(ConnectionClosed):
        while isinstance(item := await line.outbox.get(), str):
            await socket.send_text(item)
        await socket.close(item)
