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
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from benchmarks import plain_live
from benchmarks.crowd import Crowd, processor_seconds
from lab.record.store import Event, Store
from lab.simulated.server import PrivateServer


async def load(server: PrivateServer, count: int, seconds: float) -> dict[str, Any]:
    crowd = Crowd(server, count)
    async with crowd.playing():
        await asyncio.sleep(seconds)
        paced = crowd.delays()
        crowd.seconds_a_move = 0
        await asyncio.sleep(2)
        crowd.delays()
        processor = -processor_seconds(server)
        await asyncio.sleep(seconds / 2)
        moves, processor = crowd.delays()["moves"], processor + processor_seconds(server)
    return paced | {
        "moves_a_second": round(moves / (seconds / 2)),
        "server_ms_a_move": round(1000 * processor / moves, 3),
        "moves": crowd.sent,
        "lost": crowd.lost(),
    }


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
