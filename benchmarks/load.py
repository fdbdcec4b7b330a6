"""Loads a real server with simulated subjects, and prints one JSON object.

The subjects first make a move a second on their turn, which gives `p99_ms`, and then move as fast
as they are answered. `throughput_ratio` sets that rate against a minimal `live_method`'s. Last, the
same is measured on a server whose record already holds many moves, all in running sessions.
"""

import asyncio
import json
import sys
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import psutil
import typer

from benchmarks import plain_live
from lab.record.store import Event, Store
from lab.simulated.server import PrivateServer
from lab.simulated.subject import SimulatedSubject, admit
from solver.race.rules import HOLD, ROLL, RaceState


class Pace:
    """How long subjects wait before a move, and how many moves they have sent."""

    def __init__(self) -> None:
        self.seconds = 1.0
        self.stopped = False
        self.sent = 0
        self._chance = Random(0)

    async def __call__(self) -> None:
        await asyncio.sleep(self.seconds * self._chance.uniform(0.5, 1.5))
        if self.stopped:
            await asyncio.Event().wait()
        self.sent += 1


def hold_at_20(state: RaceState, seat: int, chance: Random) -> str:
    return HOLD if state.turn_total >= 20 else ROLL


async def load(server: PrivateServer, count: int, seconds: float) -> dict[str, Any]:
    settings = {"onboarding": False, "games": 200, "computer": "random"}
    code, urls = server.create_session("two_players", count, None, **settings)
    session, pace = server.recorded(code), Pace()
    subjects = [SimulatedSubject(url, session, lambda *_: hold_at_20, Random(0)) for url in urls]
    await admit(subjects, lambda: server.recorded(code))
    for subject in subjects:
        subject.pause = pace
    playing = [asyncio.create_task(subject.go_until()) for subject in subjects]
    async with asyncio.timeout(120):
        while not all(subject.seen for subject in subjects):
            await asyncio.sleep(0.1)

    def answered() -> int:
        return sum(len(subject.delays) for subject in subjects)

    await asyncio.sleep(seconds)
    delays = [1000 * delay for subject in subjects for delay in subject.delays]
    pace.seconds = 0
    await asyncio.sleep(2)
    assert server.process is not None
    process = psutil.Process(server.process.pid)
    moves, processor = -answered(), -sum(process.cpu_times()[:2])
    await asyncio.sleep(seconds / 2)
    moves, processor = moves + answered(), processor + sum(process.cpu_times()[:2])
    pace.stopped = True
    await asyncio.sleep(3)
    for task in playing:
        if not task.cancel():
            task.result()
    return {
        "median_ms": round(np.median(delays), 1),
        "p99_ms": round(np.percentile(delays, 99), 1),
        "moves_a_second": round(moves / (seconds / 2)),
        "server_ms_a_move": round(1000 * processor / moves, 3),
        "moves": pace.sent,
        "lost": lost(server, code, subjects, pace.sent),
    }


def lost(server: PrivateServer, code: str, subjects: list[SimulatedSubject], sent: int) -> int:
    """Moves sent but not stored, and moves shown that differ from the stored ones."""
    games = server.recorded(code).games
    stored = {
        name: [{"seat": s.seat, "move": s.move, "faces": list(s.faces)} for s in game.steps]
        for name, game in games.items()
    }
    differing = sum(
        stored[name][place : place + 1] != [step]
        for subject in subjects
        for name, steps in subject.seen.items()
        for place, step in enumerate(steps)
    )
    return abs(sent - sum(map(len, stored.values()))) + differing


def fill(study: Path, events: list[Event], moves: int) -> int:
    """Stores copies of a session until the study holds this many moves. Returns how many."""
    each = sum(event.kind == "moved" for event in events)
    copies = -(-moves // each)
    study.mkdir()
    with closing(Store.at(study, None, writer=True)) as store:
        for copy in map(str, range(copies)):
            created = events[0]._replace(data=events[0].data | {"entry": copy})
            store.append([event._replace(session=copy) for event in (created, *events[1:])])
    return copies * each


def main(
    subjects: Annotated[int, typer.Option(min=2)] = 500,
    seconds: Annotated[float, typer.Option(min=2)] = 30,
    stored: Annotated[int, typer.Option(help="Moves in the full record; 0 skips it.")] = 500_000,
    as_json: Annotated[bool, typer.Option("--json", help="The output is always JSON.")] = True,
) -> None:
    subjects += subjects % 2
    with TemporaryDirectory(prefix="jrg-load-") as name:
        folder = Path(name)
        print("Loading a new study.", file=sys.stderr)
        with PrivateServer(folder / "new") as server, closing(server.store()) as store:
            result = {"subjects": subjects, **asyncio.run(load(server, subjects, seconds))}
            events = store.events(store.of_kind("created")[0].session)
        print("Loading a plain live_method.", file=sys.stderr)
        plain = plain_live.most_moves_a_second(folder / "plain", subjects, seconds / 2)
        result["plain_moves_a_second"] = round(plain, 1)
        result["throughput_ratio"] = round(result["moves_a_second"] / plain, 1)
        if stored:
            print("Loading a study with a full record.", file=sys.stderr)
            held = fill(folder / "full", events, stored)
            with PrivateServer(folder / "full") as server:
                result["full"] = {"stored": held, **asyncio.run(load(server, subjects, seconds))}
    print(json.dumps(result))


if __name__ == "__main__":
    typer.run(main)
