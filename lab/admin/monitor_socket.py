"""The socket that keeps the monitor up to date, and takes its commands."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket
from websockets.exceptions import ConnectionClosed

from lab.admin.otree_internals import is_admin
from lab.live import monitor
from lab.live.session import LiveSession
from lab.record.store import StoreError
from lab.web.runtime import hall
from lab.web.sockets import session_of
from lab.web.switchboard import POLICY_VIOLATION, read_message

_SECONDS_BETWEEN_VIEWS = 1.0


async def monitor_socket(socket: WebSocket) -> None:
    live = await session_of(socket) if is_admin(socket) else None
    if live is None:
        await socket.close(POLICY_VIOLATION)
        return
    await socket.accept()
    acted = asyncio.Event()
    sender = asyncio.create_task(_send_views(socket, live, acted))
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            if is_admin(socket):
                with suppress(StoreError), hall().stored():
                    hall().advance_clock(live)
                    monitor.command(live, read_message(message.get("text")) or {})
            acted.set()
    finally:
        sender.cancel()


async def _send_views(socket: WebSocket, live: LiveSession, acted: asyncio.Event) -> None:
    with suppress(ConnectionClosed):
        while is_admin(socket):
            acted.clear()
            try:
                with hall().stored():
                    view = monitor.monitor_view(live)
            except StoreError as error:
                view = {"failure": str(error)}
            await socket.send_json(view)
            with suppress(TimeoutError):
                await asyncio.wait_for(acted.wait(), _SECONDS_BETWEEN_VIEWS)
        await socket.send_json({"logged_out": True})
        await socket.close(POLICY_VIOLATION)
