"""Times the moves of simulated subjects while a rush of others arrives. Prints one JSON object.

The newcomers open a Prolific entry link at even intervals, and go through consent, the
instructions and the quiz to the practice page without stopping to read. They run in a process of
their own, so that their work is not counted as the moves' delay.
"""

import asyncio
import json
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import urlencode

import numpy as np
import typer

from benchmarks.crowd import Crowd, processor_seconds
from design.outcome import Outcome
from lab.quiz import right_answers
from lab.simulated.server import PrivateServer

_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def arrive(port: int, path: str, quiz: dict[str, str]) -> float:
    """Returns the seconds from the entry link to the practice page."""
    began = time.monotonic()
    with closing(HTTPConnection("127.0.0.1", port)) as http:
        for form in (None, {"consent": "yes"}, {}, quiz):
            target: str | None = path
            while target:
                path = target.removeprefix(f"http://127.0.0.1:{port}")
                body = None if form is None else urlencode(form)
                http.request("GET" if form is None else "POST", path, body, _FORM)
                (reply := http.getresponse()).read()
                form, target = None, reply.getheader("Location")
    if "/Practice/" not in path:
        raise RuntimeError(f"A newcomer ended on {path}, with status {reply.status}.")
    return time.monotonic() - began


def rush(
    port: int, entry: str, quiz: dict[str, str], people: int, seconds: float
) -> dict[str, float]:
    began, arrivals = time.monotonic(), []
    with ThreadPoolExecutor(people) as threads:
        for number in range(people):
            time.sleep(max(0, began + seconds * number / people - time.monotonic()))
            ids = dict.fromkeys(("PROLIFIC_PID", "SESSION_ID"), f"{number:024x}")
            path = f"/enter/{entry}?{urlencode(ids | {'STUDY_ID': 24 * 'a'})}"
            arrivals.append(threads.submit(arrive, port, path, quiz))
    waits = [arrival.result() for arrival in arrivals]
    return {
        "served": len(waits),
        "seconds": round(time.monotonic() - began, 1),
        "median_seconds_to_practice": round(float(np.median(waits)), 2),
        "longest_seconds_to_practice": round(max(waits), 2),
    }


async def load(server: PrivateServer, people: int, playing: int, seconds: float) -> dict[str, Any]:
    code, _ = server.create_session("online", people)
    session = server.recorded(code)
    quiz = right_answers(session.texts_for(None)["quiz"]) | {"tries": "0"}
    crowd = Crowd(server, playing)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(time.sleep, 0).result()
        async with crowd.playing():
            before = processor_seconds(server)
            work = process.submit(rush, server.port, session.entry, quiz, people, seconds)
            result: dict[str, Any] = await asyncio.wrap_future(work)
            result["server_processor_seconds"] = round(processor_seconds(server) - before, 1)
            result["meanwhile"] = crowd.delays()
    return result | {"lost": crowd.lost()}


def main(
    people: Annotated[int, typer.Option(min=2, help="Newcomers.")] = 1000,
    playing: Annotated[int, typer.Option(min=2, help="Subjects at play. An even number.")] = 200,
    seconds: Annotated[float, typer.Option(min=0, help="From first to last arrival.")] = 55,
) -> None:
    codes = ", ".join(f'{outcome} = "CODE{number}"' for number, outcome in enumerate(Outcome))
    with TemporaryDirectory(prefix="jrg-load-") as name:
        (Path(name) / "study.toml").write_text(
            '[sessions.online]\nbased_on = "two_players"\nplatform = "prolific"\n'
            f"completion_codes = {{ {codes} }}\n",
            "utf-8",
        )
        with PrivateServer(Path(name)) as server:
            print(json.dumps(asyncio.run(load(server, people, playing, seconds))))


if __name__ == "__main__":
    typer.run(main)
