"""Lets one process hold thousands of connections, on every operating system."""

import asyncio
import socket
import sys
from contextlib import suppress
from typing import Any

from uvicorn.protocols.websockets.websockets_impl import WebSocketProtocol

# A subject holds one socket, and up to six more while a page loads. macOS may refuse the first.
_OPEN_FILES = (65536, 10240)


class SocketProtocol(WebSocketProtocol):
    """A subject's socket does without compression and pings, which thousands would make costly.

    Its messages are short, and it has beats of its own.
    """

    def process_extensions(self, headers: Any, available: Any) -> Any:
        if self.path.startswith("/jrg/play/"):
            available, self.ping_interval = (), None
        return super().process_extensions(headers, available)


def allow_many_sockets() -> int | None:
    """Raises this process's limit on open files, and returns it. None means no limit."""
    if sys.platform == "win32":
        return None
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return None
    for wanted in _OPEN_FILES:
        limit = max(soft, wanted if hard == resource.RLIM_INFINITY else min(wanted, hard))
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return limit
    return soft


def new_event_loop() -> asyncio.AbstractEventLoop:
    """On Windows, uvicorn's own choice is built on select(), which fails at 512 sockets."""
    if sys.platform == "win32":
        loop = asyncio.ProactorEventLoop(_PersistentProactor())
        loop.set_exception_handler(_report_unless_hung_up)
        return loop
    return asyncio.new_event_loop()


if sys.platform == "win32":

    class _PersistentProactor(asyncio.IocpProactor):
        """asyncio would stop listening for good when a client hangs up while being accepted."""

        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.ensure_future(self._next_client(listener), loop=self._loop)

        async def _next_client(self, listener: socket.socket) -> Any:
            while True:
                try:
                    return await super().accept(listener)
                except OSError:
                    if listener.fileno() == -1:
                        raise
                    await asyncio.sleep(0.01)

    def _report_unless_hung_up(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """Otherwise each closed browser tab may print a traceback."""
        error = context.get("exception")
        name_deleted = getattr(error, "winerror", None) == 64
        if not (isinstance(error, ConnectionError) or name_deleted):
            loop.default_exception_handler(context)
