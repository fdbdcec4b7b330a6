"""Times the moves of simulated subjects while the experimenter makes a report and a backup.

The subjects make a move a second on their turn, with the monitor open. The moves are timed first
alone, and then from the request for a report and a backup until both have been downloaded. It
prints one JSON object.
"""

import asyncio
import json
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import requests
import typer
from websockets.legacy.client import connect

from benchmarks.crowd import Crowd
from lab.admin.logins import HOME
from lab.simulated.server import PrivateServer


def make(server: PrivateServer, task: str) -> float:
    """Asks for a report or a backup, and downloads it. Returns the seconds that this took."""
    http, began = server.admin(), time.monotonic()
    token = re.findall(r'name="csrftoken" value="(\d+)"', _text(http, f"{server.url}{HOME}data"))
    job = http.post(f"{server.url}{HOME}make/{task}", {"csrftoken": token[0]}).url
    while http.get(f"{job}/progress").json()["step"]:
        _text(http, f"{server.url}{HOME}sessions")
        time.sleep(2)
    page = _text(http, job)
    links = re.findall(r'href="([^"]*/files/[^"]*)"', page)
    if not links:
        raise RuntimeError(f"The {task} was not made:\n{page}")
    for link in links:
        http.get(server.url + link).raise_for_status()
    return round(time.monotonic() - began, 1)


async def watch(server: PrivateServer, code: str) -> None:
    http = await asyncio.to_thread(server.admin)
    cookie = {"Cookie": f"session={http.cookies['session']}"}
    url = f"ws://127.0.0.1:{server.port}/jrg/monitor/{code}"
    async with connect(url, extra_headers=cookie, max_size=None) as socket:
        async for _ in socket:
            pass


async def load(server: PrivateServer, count: int, seconds: float) -> dict[str, Any]:
    crowd = Crowd(server, count, goal=50)
    async with crowd.playing():
        watching = asyncio.create_task(watch(server, crowd.code))
        await asyncio.sleep(seconds)
        alone = crowd.delays()
        report, backup = await asyncio.gather(
            *(asyncio.to_thread(make, server, task) for task in ("report", "backup"))
        )
        meanwhile = crowd.delays()
        if not watching.cancel():
            watching.result()
    return {
        "alone": alone,
        "with_report_and_backup": meanwhile,
        "report_seconds": report,
        "backup_seconds": backup,
        "lost": crowd.lost(),
    }


def _text(http: requests.Session, url: str) -> str:
    reply = http.get(url)
    reply.raise_for_status()
    return reply.text


def main(
    subjects: Annotated[int, typer.Option(min=2)] = 500,
    seconds: Annotated[float, typer.Option(min=2, help="Of play before the report.")] = 60,
) -> None:
    subjects += subjects % 2
    with TemporaryDirectory(prefix="jrg-load-") as name, PrivateServer(Path(name)) as server:
        print(json.dumps({"subjects": subjects, **asyncio.run(load(server, subjects, seconds))}))


if __name__ == "__main__":
    typer.run(main)
