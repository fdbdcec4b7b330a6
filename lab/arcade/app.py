"""Every address that `jrg play` serves. All are public, and none leads to oTree or a study."""

import asyncio
from collections.abc import AsyncIterator
from importlib.util import find_spec
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import State
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from design.games import games
from lab.arcade import pages
from lab.arcade.menu import pastimes
from lab.arcade.tables import Tables
from lab.web.boards import board_files


def arcade(tables: Tables) -> Starlette:
    async def keeping_time(_app: Starlette) -> AsyncIterator[None]:
        clock = asyncio.create_task(tables.keep_time())
        yield
        clock.cancel()

    routes = [
        Route("/", pages.front),
        Route("/games/{game}", pages.choose),
        Route("/games/{game}/{opponent}", pages.start, methods=["POST"]),
        Route("/invitation/{invitation}", pages.invitation, methods=["GET", "POST"]),
        Route("/seat/{seat}", pages.seat),
        WebSocketRoute("/seat/{seat}/socket", pages.seat_socket),
        *_files(),
    ]
    refusals = dict.fromkeys((404, 405), pages.nowhere)
    app = Starlette(routes=routes, exception_handlers=refusals, lifespan=keeping_time)  # type: ignore[arg-type]
    app.state = State({"tables": tables, "pastimes": pastimes()})  # type: ignore[has-type]
    return app


def _files() -> list[BaseRoute]:
    """At the addresses that they have in a study, which the boards' imports name."""
    apps = [app for game in games().values() for app in game.settings.apps]
    folders = {name: _package(name) / "static" / name for name in ("lab", *apps)}
    folders["arcade"] = Path(__file__).with_name("static")
    folders["bootstrap5"] = _package("otree") / "static" / "bootstrap5"
    mounts = [
        Mount(f"/static/{name}", StaticFiles(directory=str(folder)))
        for name, folder in folders.items()
        if folder.is_dir()
    ]
    return [*mounts, *board_files(None).routes]


def _package(name: str) -> Path:
    """Found without importing it, since oTree does not load outside a study."""
    spec = find_spec(name)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent
