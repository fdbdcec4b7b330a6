"""Plays against a Windows server from Linux, and prints one JSON object.

Run it as `./run python -m benchmarks.windows wine python.exe`, naming a Windows Python that has
jrg installed. Two subjects play a session in Chromium. Then many simulated subjects play one, and
none makes a move until all of their sockets are open. To try a hostile registry, first run
`wine reg add HKCR\\.js /v "Content Type" /d text/plain /f`. Under Wine, Linux's /etc/mime.types
overrides the registry, so also empty `mimetypes.knownfiles` in that Python's `sitecustomize.py`.
"""

import asyncio
import json
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from playwright.sync_api import Error, Page, sync_playwright

from benchmarks.crowd import hold_at_20
from lab.simulated.server import PrivateServer, client
from lab.simulated.subject import SimulatedSubject, admit

_SCRIPT_TYPE = "import mimetypes; print(mimetypes.guess_type('a.js')[0])"


def press_next_button(page: Page) -> None:
    stake = page.locator("#stake").all_inner_texts()
    move = "#hold" if stake and stake[0].isdigit() and int(stake[0]) >= 10 else "#roll"
    for button in map(page.locator, ("#go-on", move, "#form button")):
        if button.first.is_visible() and button.first.is_enabled():
            button.first.click(timeout=2000)
            return
    page.wait_for_timeout(100)


def play_in_chromium(server: PrivateServer) -> int:
    """Returns how many moves the record holds."""
    code, urls = server.create_session("two_players", 2, onboarding=False, games=1, goal=20)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [browser.new_page() for _ in urls]
        for page, url in zip(pages, urls, strict=True):
            page.goto(url, timeout=300_000)
        for _ in range(1000):
            if all("/Earnings/" in page.url for page in pages):
                return sum(event.kind == "moved" for event in server.events(code))
            for page in pages:
                # The page may be leaving, or the turn passing.
                with suppress(Error):
                    press_next_button(page)
    raise TimeoutError("The session in Chromium did not end.")


async def play_at_once(server: PrivateServer, count: int) -> dict[str, Any]:
    settings = {"onboarding": False, "games": 1, "goal": 20, "computer": "random"}
    code, urls = server.create_session("two_players", count, None, **settings)
    session = server.recorded(code)
    subjects = [SimulatedSubject(url, session, lambda *_: hold_at_20, Random(0)) for url in urls]
    await admit(subjects, lambda: server.recorded(code))
    everyone_seated = asyncio.Event()
    for subject in subjects:
        subject.pause = everyone_seated.wait
    playing = asyncio.gather(*(subject.go_until() for subject in subjects))
    while not (playing.done() or all(subject.seen for subject in subjects)):
        await asyncio.sleep(0.1)
    everyone_seated.set()
    await playing
    return {
        "finished": sum(subject.page == "Earnings" for subject in subjects),
        "games_finished": sum(subject.games_finished for subject in subjects),
        "contradictions": sum(subject.contradictions for subject in subjects),
    }


def main(
    python: Annotated[list[str], typer.Argument(help="The command that starts Windows' Python.")],
    subjects: Annotated[int, typer.Option(min=2)] = 600,
) -> None:
    in_registry = subprocess.check_output([*python, "-c", _SCRIPT_TYPE], text=True).strip()
    serve = [*python, "-m", "jrg", "serve", "--study", ".", "--port", "{port}"]
    with (
        TemporaryDirectory(prefix="jrg-windows-") as folder,
        PrivateServer(Path(folder), command=serve) as server,
    ):
        script = client().get(f"{server.url}/static/lab/live.js")
        result = {
            "script_type_in_registry": in_registry,
            "script_type_served": script.headers["content-type"],
            "moves_in_chromium": play_in_chromium(server),
            "simulated_subjects": asyncio.run(play_at_once(server, subjects + subjects % 2)),
            "tracebacks": server.log.read_text("utf-8", "replace").count("Traceback"),
        }
    print(json.dumps(result))


if __name__ == "__main__":
    typer.run(main)
