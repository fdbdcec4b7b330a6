"""What an export's sessions.json says of its sessions and its tables."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Final

from pydantic import TypeAdapter

from design.codebook import PARTICIPANT, SESSION, Codebook, Column
from solver.errors import InputError

SESSIONS_FILE: Final = "sessions.json"
_FORMAT = 1
_APP_KEYS = (SESSION, PARTICIPANT, Column("round", "whole", "The app's round, from 1."))
_COLUMNS = TypeAdapter(tuple[Column, ...])


@dataclass(frozen=True)
class Manifest:
    folder: Path
    sessions: Mapping[str, Mapping[str, Any]]
    """By code: each one's config name, design and texts."""
    logs: Mapping[str, Codebook]
    """By the game's name."""
    apps: Mapping[str, Codebook]
    """The tables of the study's own oTree apps, by the app's name."""
    rows: Mapping[str, int]
    """How many each file had when it was written."""

    @property
    def files(self) -> list[str]:
        books = [*self.logs.values(), *self.apps.values()]
        return list(dict.fromkeys([*(book.file for book in books), *self.rows]))


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / SESSIONS_FILE
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
        if stored["format"] > _FORMAT:
            raise ValueError("a newer version of jrg wrote it")
        return Manifest(
            folder,
            {
                code: {**each, "design": dict(each["design"]), "texts": dict(each["texts"])}
                for code, each in stored["sessions"].items()
            },
            {_name(log["game"]): _log(log) for log in stored.get("logs", ())},
            {_name(app["app"]): _app(app) for app in stored.get("apps", ())},
            {_name(name): int(file["rows"]) for name, file in stored.get("files", {}).items()},
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as an export's sessions: {error!r}.") from None


def describe_tables(logs: Mapping[str, Codebook], apps: Mapping[str, Codebook]) -> dict[str, Any]:
    """The contents of a sessions.json that has these tables and no sessions."""
    return {
        "format": 1,
        "sessions": {},
        "logs": [{"game": name, **asdict(book)} for name, book in logs.items()],
        "apps": [{"app": name, **asdict(book)} for name, book in apps.items()],
    }


def primary_contrasts(manifests: Iterable[Manifest]) -> list[tuple[str, str]]:
    """Each different one that the sessions' designs name."""
    designs = (session["design"] for each in manifests for session in each.sessions.values())
    named = (design.get("primary_contrast") for design in designs)
    pairs = (pair for pair in named if isinstance(pair, list) and len(pair) == 2)
    return list(dict.fromkeys((str(first), str(second)) for first, second in pairs))


def _name(name: str) -> str:
    """It becomes the name of a file or a folder, so it must not lead anywhere else."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{name} is no plain name")
    return name


def _columns(stored: Any) -> tuple[Column, ...]:
    return tuple(replace(column, pattern="") for column in _COLUMNS.validate_python(stored))


def _log(stored: Mapping[str, Any]) -> Codebook:
    return Codebook(_name(stored["file"]), str(stored["title"]), _columns(stored["columns"]))


def _app(stored: Mapping[str, Any]) -> Codebook:
    keys = [column.name for column in _APP_KEYS]
    fields = [column for column in _columns(stored.get("columns", ())) if column.name not in keys]
    return Codebook(_name(stored["file"]), f"The app {stored['app']}", (*_APP_KEYS, *fields))
