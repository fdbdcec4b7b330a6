"""The two socket routes: a subject's game, and the experimenter's monitor."""

import asyncio
from contextlib import suppress
from functools import cache

from starlette.websockets import WebSocket
from websockets.exceptions import ConnectionClosed

from lab.live import monitor
from lab.live.session import LiveSession
from lab.record.store import StoreError
from lab.web.otree_internals import is_admin
from lab.web.runtime import hall
from lab.web.switchboard import POLICY_VIOLATION, Line, Switchboard, read_message

_MONITOR_SECONDS = 1.0


@cache
def switchboard() -> Switchboard:
    return Switchboard(hall())


async def play_socket(socket: WebSocket) -> None:
    live = _session(socket)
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


async def monitor_socket(socket: WebSocket) -> None:
    live = _session(socket) if is_admin(socket) else None
    if live is None:
        await socket.close(POLICY_VIOLATION)
        return
    await socket.accept()
    acted = asyncio.Event()
    sender = asyncio.create_task(_send_monitor(socket, live, acted))
    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            with suppress(StoreError), hall().stored():
                hall().advance_clock(live)
                monitor.command(live, read_message(message.get("text")) or {})
            acted.set()
    finally:
        sender.cancel()


def _session(socket: WebSocket) -> LiveSession | None:
    try:
        return hall().session(socket.path_params["session"])
    except (KeyError, StoreError):
        return None


async def _send(socket: WebSocket, line: Line) -> None:
    with suppress(ConnectionClosed):
        while isinstance(item := await line.outbox.get(), str):
            await socket.send_text(item)
        await socket.close(item)


async def _send_monitor(socket: WebSocket, live: LiveSession, acted: asyncio.Event) -> None:
    with suppress(ConnectionClosed):
        while True:
            acted.clear()
            try:
                with hall().stored():
                    view = monitor.monitor_view(live)
            except StoreError as error:
                view = {"failure": str(error)}
            await socket.send_json(view)
            with suppress(TimeoutError):
                await asyncio.wait_for(acted.wait(), _MONITOR_SECONDS)
