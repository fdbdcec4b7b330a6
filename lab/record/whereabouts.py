"""A study has one live copy. Once it is on a server, the folder left behind only says where."""

import json
from pathlib import Path
from typing import NamedTuple

from lab.files import write_whole
from solver.errors import InputError

DEPLOYED_FILE = "deployed.json"


class Whereabouts(NamedTuple):
    study: str
    """Tells this study from any other, so that none is updated with another's settings."""
    target: str
    domain: str
    arrived: bool = False
    """False while a first deploy that was cut off leaves it open where the data are."""


def read(folder: Path) -> Whereabouts | None:
    path = folder / DEPLOYED_FILE
    try:
        return Whereabouts(**json.loads(path.read_bytes())) if path.exists() else None
    except (TypeError, ValueError):
        raise InputError(
            f"{path} is damaged. Copy it from /opt/jrg/{DEPLOYED_FILE} on the study's server."
        ) from None


def as_json(where: Whereabouts) -> str:
    return json.dumps(where._asdict(), indent=2) + "\n"


def write(folder: Path, where: Whereabouts) -> None:
    write_whole(folder / DEPLOYED_FILE, as_json(where))


def check_here(folder: Path) -> None:
    if (where := read(folder)) and where.arrived:
        raise InputError(
            f"The study in {folder} lives at https://{where.domain}/. Pay, export and back up "
            "there. To bring it home, restore its latest backup to a new folder."
        )
    if where:
        raise InputError(
            f"The study in {folder} may already be on its server. Finish the move with jrg deploy "
            f"{where.target}. If that machine is gone, delete {DEPLOYED_FILE}."
        )
