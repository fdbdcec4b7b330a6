"""What an export's sessions.json says of its sessions and its tables."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Final

from pydantic import TypeAdapter

from analysis.logs.people import SURVEY
from design.codebook import PARTICIPANT, SESSION, Codebook, Column
from solver.errors import InputError

SESSIONS_FILE: Final = "sessions.json"
_FORMAT = 1
_APP_KEYS = (SESSION, PARTICIPANT, Column("round", "whole", "The app's round, from 1."))
_INCIDENTAL = ("label", "games", "matching_group", "practice_games", "practice_goal")
"""Sessions that differ only in these still put the same choices to people, on the same terms."""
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
    labels: frozenset[str] = frozenset()
    """The columns of the table of participants that hold closed answers."""
    plan: Mapping[str, Any] = field(default_factory=dict)
    """In a replication package, which has no sessions here: what their designs said of analysis."""

    @property
    def designs(self) -> list[Mapping[str, Any]]:
        return [session["design"] for session in self.sessions.values()] or [self.plan]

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
            frozenset(_labels(stored)),
            dict(stored.get("plan", {})),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as an export's sessions: {error!r}.") from None


def _labels(stored: Mapping[str, Any]) -> Iterator[str]:
    """A scale of whole numbers reads back as it was offered, and stays numbers."""
    yield from stored.get("labels", ())
    for session in stored["sessions"].values():
        for question in session["design"].get("survey", ()):
            choices = question.get("choices", ()) if question["kind"] == "choice" else ()
            if not all(re.fullmatch(r"0|-?[1-9][0-9]{0,9}", choice) for choice in choices):
                yield SURVEY + question["name"]
    for app in stored.get("apps", ()):
        for column in app.get("columns", ()):
            if column["kind"] == "text" and column["public"]:
                yield f"{app['app']}_{column['name']}"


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
    named = (design.get("primary_contrast") for each in manifests for design in each.designs)
    pairs = (pair for pair in named if isinstance(pair, list) and len(pair) == 2)
    return list(dict.fromkeys((str(first), str(second)) for first, second in pairs))


def unlike_sessions(manifests: Iterable[Manifest]) -> dict[tuple[str, str], str]:
    """By session and label: a new label, where sessions gave one name to different treatments."""
    by_label: dict[str, dict[str, dict[str, Any]]] = {}
    for code, session in (pair for each in manifests for pair in each.sessions.items()):
        design = session["design"]
        arms = design.get("treatments") or {p["label"]: p for p in design.get("parts") or ()}
        for label, arm in arms.items():
            shared = {name: design[name] for name in ("turn_seconds", "currency") if name in design}
            terms = {
                name: value for name, value in (shared | arm).items() if name not in _INCIDENTAL
            }
            if terms.get("opponent") == "people":
                terms.pop("computer", None)
            by_label.setdefault(label, {})[code] = terms
    labels = {}
    for label, sessions in by_label.items():
        first, *others = sessions.values()
        differing = [
            n for n in first if any(not _same(first[n], o.get(n, first[n])) for o in others)
        ]
        for code, terms in sessions.items() if differing else ():
            told = ", ".join(f"{name} {terms.get(name)}"[:60] for name in differing)
            labels[code, label] = f"{label} ({told})"
    return labels


def _same(first: Any, second: Any) -> bool:
    """Amounts are stored as text, such as "1.0" and "1.00"."""
    try:
        return float(first) == float(second)
    except (TypeError, ValueError):
        return bool(first == second)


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
