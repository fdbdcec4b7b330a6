"""The most moves a second of a minimal `live_method`, on oTree's stock production server."""

import asyncio
import shutil
import sys
from pathlib import Path
from urllib.parse import urlencode

from websockets.legacy.client import WebSocketClientProtocol, connect

from lab.simulated.server import PrivateServer, client


def most_moves_a_second(folder: Path, subjects: int, seconds: float) -> float:
    shutil.copytree(Path(__file__).with_name("plain_otree"), folder)
    command = [str(Path(sys.executable).with_name("otree")), "prodserver", "127.0.0.1:{port}"]
    server = PrivateServer(folder, {"OTREE_PRODUCTION": "1"}, command)
    try:
        server.start()
        return asyncio.run(_play(server, subjects, seconds))
    finally:
        server.kill(with_children=True)


async def _play(server: PrivateServer, subjects: int, seconds: float) -> float:
    session, urls = server.create_session("plain", subjects)
    sockets = []
    for url in urls:
        client().get(url).raise_for_status()
        where = {"page_name": "Play", "page_index": 1, "session_code": session}
        query = urlencode({"participant_code": url.rpartition("/")[2], **where})
        address = f"ws://127.0.0.1:{server.port}/live?{query}"
        sockets.append(await connect(address, ping_interval=None, close_timeout=0))
    moves = 0

    async def table(mover: WebSocketClientProtocol, rival: WebSocketClientProtocol) -> None:
        nonlocal moves
        while True:
            await mover.send('"roll"')
            if '"otree_success": true' not in str(await mover.recv()):
                raise RuntimeError(server.log.read_text())
            await rival.recv()
            moves += 1
            mover, rival = rival, mover

    tables = list(map(asyncio.create_task, map(table, sockets[::2], sockets[1::2])))
    await asyncio.sleep(seconds / 2)
    before = moves
    await asyncio.sleep(seconds)
    for task in tables:
        if not task.cancel():
            task.result()
    return (moves - before) / seconds
