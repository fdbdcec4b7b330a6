"""The server's outermost layer: it starts the clock, and stands between a request and oTree."""

import asyncio
import logging
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lab.live.limits import LARGEST_REQUEST
from lab.record.store import StoreError
from lab.web import deleted, notices, own_pages
from lab.web.app_clock import attend_to_apps, make_up_for_downtime
from lab.web.boards import BOARDS_PATH, board_files
from lab.web.pulse import PULSE_PATH, pulse
from lab.web.runtime import hall
from lab.web.screen_requests import fault_in_address, fault_in_body
from lab.web.sockets import switchboard

logger = logging.getLogger("jrg")

_SUBJECTS_PATHS = ("/p/", "/enter/", "/InitializeParticipant/", "/join/", "/room/")


class Gateway:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (fault := fault_in_address(scope)):
            await PlainTextResponse(fault, 404)(scope, receive, send)
        elif scope["type"] == "http" and scope["path"].startswith(BOARDS_PATH):
            await board_files(Path.cwd())(scope, receive, send)
        elif scope["type"] == "http" and scope["path"].startswith(PULSE_PATH):
            await pulse(scope["path"])(scope, receive, send)
        elif scope["type"] == "http":
            await self._request(scope, receive, send)
        elif scope["type"] == "lifespan":
            deleted.note_earlier_deletions()
            make_up_for_downtime()
            jobs = (switchboard().keep_time(), attend_to_apps(scope["app"]))
            clocks = [asyncio.create_task(job) for job in jobs]
            try:
                await self.app(scope, receive, send)
            finally:
                for clock in clocks:
                    clock.cancel()
                hall().computers.close()
        else:
            await self.app(scope, receive, send)

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        # oTree reads a body while it holds the lock on all pages, so a slow sender would stop them.
        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] != "http.request":
                return
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > LARGEST_REQUEST:
                refusal = f"A request may hold at most {LARGEST_REQUEST:,} bytes."
                await PlainTextResponse(refusal, 413)(scope, receive, send)
                return
        if fault := fault_in_body(scope, bytes(body)):
            await PlainTextResponse(fault, 400)(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        if scope["path"].startswith(_SUBJECTS_PATHS):
            await self._subjects_request(scope, replay, send)
        else:
            await self.app(scope, replay, send)

    async def _subjects_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Whatever fails, a subject gets a page that tries again, and never a bare error."""
        reply: list[Message] = []

        async def hold(message: Message) -> None:
            reply.append(message)

        try:
            await self.app(scope, receive, hold)
            if _is_bare_404(reply[0]):
                reply.clear()
                page = await run_in_threadpool(deleted.last_page, scope["path"])
                await page(scope, receive, hold)
        except Exception as error:
            if not isinstance(error, StoreError):
                logger.exception("A subject's page failed.")
            await (own_pages.fault_page(scope["path"], error) or notices.try_again())(
                scope, receive, send
            )
        else:
            for message in reply:
                await send(message)


def _is_bare_404(start: Message) -> bool:
    """Ours are whole pages, which no browser may store."""
    return bool(start["status"] == 404 and b"cache-control" not in dict(start["headers"]))
