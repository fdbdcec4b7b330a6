"""A subject sees a retry, and never a move that was not stored."""

import asyncio
import json
import time
from contextlib import contextmanager

import psutil
import pytest

from lab.live.match import LINE_GRACE
from lab.simulated.server import client
from tests.support.server import SeededServer
from tests.support.sockets import Table, open_socket, receive


@contextmanager
def no_space(server):
    """No file of the server's may grow, which SQLite meets as it would a full disk."""
    process = psutil.Process(server.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, limits)


@contextmanager
def no_database(admin, url):
    name = url.rpartition("/")[2]
    admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", name)
    yield
    admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


async def outlast(server, outage):
    async with Table(server, turn_seconds=3) as table:
        with outage:
            await table.sockets[0].send(json.dumps(table.roll))
            for socket in [*table.sockets, reloaded := await open_socket(server, table.paths[0])]:
                news = await receive(socket, lambda message: message["type"] != "beat")
                assert news == {"type": "retrying"}
            page = client().get(table.urls[0])
            assert page.status_code == 503
            assert "tries again by itself" in page.text
            # The outage lasts until the server beats after the time that a move may take.
            overdue = time.monotonic() + 3 + LINE_GRACE[0]
            await receive(table.sockets[1], lambda beat: time.monotonic() > overdue)
        shown = [await receive(socket) for socket in (reloaded, table.sockets[1])]
        table.sockets.append(reloaded)
        stored = table.stored_moves[0]
        assert stored["actor"] == "human"
        for view in shown:
            assert view["game"]["steps"] == [{"seat": 0, "move": "roll", "faces": stored["faces"]}]
        assert client().get(table.urls[0]).ok


@pytest.mark.skipif(not psutil.LINUX, reason="It limits another process's files, as Linux allows.")
def test_a_full_disk(own_server):
    asyncio.run(outlast(own_server, no_space(own_server)))


def test_a_lost_database(tmp_path, postgres, postgres_admin):
    with SeededServer(tmp_path, {"DATABASE_URL": postgres}) as server:
        asyncio.run(outlast(server, no_database(postgres_admin, postgres)))
