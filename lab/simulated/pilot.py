"""A rehearsal: whole sessions of simulated subjects, on a private server in a temporary folder."""

import asyncio
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from design import Treatment
from design.configs import STUDY_FILE
from lab.record.session import Session
from lab.simulated.server import PrivateServer
from lab.simulated.subject import SimulatedSubject, admit
from lab.texts.files import TEXTS_FOLDER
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
) -> list[Session]:
    """Plays one session of each named config, with this many subjects.

    Of a `study`, only the settings and the texts are read.
    """
    with TemporaryDirectory(prefix="jrg-pilot-") as folder:
        if study:
            shutil.copy(study / STUDY_FILE, folder)
            if (study / TEXTS_FOLDER).exists():
                shutil.copytree(study / TEXTS_FOLDER, Path(folder, TEXTS_FOLDER))
        with PrivateServer(Path(folder), {"JRG_SIMULATION_SEED": str(seed)}) as server:
            subjects = {}
            for config, size in sizes.items():
                code, urls = server.create_session(config, size, **{**changes, **_REHEARSAL})
                session = server.recorded(code)
                subjects[code] = [
                    SimulatedSubject(url, session, draw, Random(f"{seed}/{config}/{place}"))
                    for place, url in enumerate(urls)
                ]
            asyncio.run(_play(server, subjects, progress))
            return [server.recorded(code) for code in subjects]


async def _play(
    server: PrivateServer,
    sessions: Mapping[str, Sequence[SimulatedSubject]],
    progress: Callable[[float], None],
) -> None:
    async def session(code: str) -> None:
        await admit(sessions[code], lambda: server.recorded(code))
        await asyncio.gather(*(subject.go_until() for subject in sessions[code]))

    everyone = [subject for subjects in sessions.values() for subject in subjects]
    playing = asyncio.gather(*map(session, sessions))
    while not playing.done():
        progress(sum(map(_share_done, everyone)) / len(everyone))
        await asyncio.wait([playing], timeout=0.2)
    playing.result()


def _share_done(subject: SimulatedSubject) -> float:
    if subject.page not in ("Play", "Survey", "Earnings"):
        return 0
    return (1 + subject.games_finished) / (1 + subject.treatment.games)
