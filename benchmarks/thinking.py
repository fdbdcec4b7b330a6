"""How long a subject waits for the top computer, and whether its thinking delays other tables.

Subjects are simulated, and move at random. In the second part, those who face a computer answer it
at once, so it is always thinking. Exits with status 1 if that adds more than TARGET_MS to the 99th
percentile of the delay at the people's tables.
"""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import typer

from lab.record.session import Session
from lab.simulated.server import PrivateServer
from lab.simulated.subject import SimulatedSubject, admit

TARGET_MS = 50
PEOPLE, COMPUTERS = 8, 8
BOARDS = ("tic_tac_toe", "hex", "chess")
ENDLESS: dict[str, Any] = {"onboarding": False, "games": 200, "computer": "hard"}


async def seat(
    server: PrivateServer, config: str, count: int, **changes: Any
) -> list[SimulatedSubject]:
    code, urls = server.create_session(config, count, **ENDLESS, **changes)
    session = server.recorded(code)
    subjects = [
        SimulatedSubject(url, session, lambda arm, _: arm.game.computer("random"), Random(place))
        for place, url in enumerate(urls)
    ]
    await admit(subjects, lambda: server.recorded(code))
    return subjects


async def play(subjects: Sequence[SimulatedSubject], seconds: float) -> None:
    playing = [asyncio.create_task(subject.go_until()) for subject in subjects]
    await asyncio.sleep(seconds)
    for task in playing:
        task.cancel()


def waits(session: Session) -> Iterator[float]:
    """The seconds that each decision of a computer took, from when it fell due."""
    for game in session.games.values():
        due = None
        for step in game.steps:
            if step.actor == "computer" and due:
                yield step.time - due
            if not any(step.after.bids):
                due = step.time


async def alone(server: PrivateServer, board: str, seconds: float) -> None:
    subjects = await seat(server, f"{board}_against_computer", 1)
    await play(subjects, seconds)
    times = list(waits(server.recorded(subjects[0].session.code)))
    print(
        f"{board}: one subject waited {np.median(times):.2f} s at the median, and at most "
        f"{max(times):.2f} s, over {len(times)} decisions.",
        flush=True,
    )


async def beside(server: PrivateServer, board: str | None, seconds: float) -> float:
    people, others = await seat(server, "tic_tac_toe", PEOPLE), []
    for person in people:
        person.pause = lambda: asyncio.sleep(0.1)
    if board:
        others = await seat(server, f"{board}_against_computer", COMPUTERS, computer_seconds=0)
    await play(people + others, seconds)
    delays = [1000 * delay for person in people for delay in person.delays]
    median, p99 = np.percentile(delays, (50, 99))
    decisions = len(list(waits(server.recorded(others[0].session.code)))) if others else 0
    print(
        f"{board or 'no'} computers made {decisions} decisions. {len(delays)} other moves took "
        f"{median:.1f} ms at the median, and 99% within {p99:.1f} ms.",
        flush=True,
    )
    return float(p99)


def main(seconds: float = 20) -> None:
    def run(part: Any, board: str | None) -> Any:
        with TemporaryDirectory() as folder, PrivateServer(Path(folder)) as server:
            return asyncio.run(part(server, board, seconds))

    for board in BOARDS:
        run(alone, board)
    quiet, *busy = (run(beside, board) for board in (None, *BOARDS))
    sys.exit(bool(max(busy) - quiet > TARGET_MS))


if __name__ == "__main__":
    typer.run(main)
