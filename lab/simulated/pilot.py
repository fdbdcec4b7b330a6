"""A rehearsal: whole sessions of simulated subjects, on a private server in a temporary folder."""

import asyncio
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import lcm
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from design import Design, Treatment, load_design
from lab.record.session import Session
from lab.simulated.server import PrivateServer
from lab.simulated.subject import SimulatedSubject, admit
from lab.study.folder import own_files
from solver.errors import InputError, JrgError
from solver.rules import Player

Draw = Callable[[Treatment, Random], Player[Any]]

# No waiting for computers or clocks, and matching that does not depend on who is quickest.
_REHEARSAL = {"computer_seconds": 0, "turn_seconds": 0, "lobby_seconds": 0, "start_together": True}


def pilot(
    sizes: Mapping[str, int],
    changes: Mapping[str, Any],
    draw: Draw,
    seed: int,
    study: Path | None = None,
    progress: Callable[[float], None] = lambda share: None,
    believed_loss: Callable[[Treatment, Random], float] = lambda treatment, chance: 0.0,
) -> list[Session]:
    """Plays one session of each named config, with this many subjects.

    Of a `study`, only the researcher's own files are read.
    """

    def recorded(server: PrivateServer, code: str) -> Session:
        return Session.replay(server.events(code), study)

    with TemporaryDirectory(prefix="jrg-pilot-") as folder:
        if study:
            for file in own_files(study):
                copy = folder / file.relative_to(study)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
        environment = {"JRG_SIMULATION_SEED": str(seed), "JRG_APP_BOTS": "1"}
        with PrivateServer(Path(folder), environment) as server:
            subjects = {}
            for config, size in sizes.items():
                size = _fitted(server, config, size, load_design(config, study, changes))
                code, urls = server.create_session(config, size, **{**changes, **_REHEARSAL})
                session = recorded(server, code)
                subjects[code] = [
                    SimulatedSubject(url, session, draw, Random(f"{seed}/{config}/{place}"))
                    for place, url in enumerate(urls)
                ]
                for subject in subjects[code]:
                    subject.believed_loss = believed_loss
            try:
                asyncio.run(_play(subjects, partial(recorded, server), progress))
            except JrgError as error:
                raise JrgError(f"{error} {server.last_error()}".strip()) from None
            return [recorded(server, code) for code in subjects]


def check_bots(design: Design, study: Path) -> None:
    for app in design.apps.own:
        if not (study / app / "tests.py").exists():
            raise InputError(f"A pilot plays {app} with its oTree bot, but it has no tests.py.")


def _fitted(server: PrivateServer, config: str, size: int, design: Design) -> int:
    """Rounded up, so that the groups of the study's own apps are whole too."""
    if not design.apps.own:
        return size
    configs = server.rest("GET", "/api/session_configs").json()
    demo = next(each["num_demo_participants"] for each in configs if each["name"] == config)
    block = lcm(int(demo), design.block_size)
    return -(-size // block) * block


async def _play(
    sessions: Mapping[str, Sequence[SimulatedSubject]],
    recorded: Callable[[str], Session],
    progress: Callable[[float], None],
) -> None:
    async def session(code: str) -> None:
        await admit(sessions[code], lambda: recorded(code))
        await asyncio.gather(*(subject.go_until() for subject in sessions[code]))

    everyone = [subject for subjects in sessions.values() for subject in subjects]
    playing = asyncio.gather(*map(session, sessions))
    while not playing.done():
        progress(sum(map(_share_done, everyone)) / len(everyone))
        await asyncio.wait([playing], timeout=0.2)
    playing.result()


def _share_done(subject: SimulatedSubject) -> float:
    games = sum(part.games for part in subject.session.design.sequences[0])
    return subject.games_finished / games
