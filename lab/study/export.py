"""Writing a study's research data."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from analysis.logs.people import PARTICIPANTS
from analysis.logs.spreadsheet import write_csv
from design.games import games, log_of
from lab import logs
from lab.logs.tables import iso_time
from lab.record.session import Session
from solver.errors import InputError

SESSIONS_FILE = "sessions.json"
CODEBOOK_FILE = "codebook.md"


def earlier_tables(out: Path) -> list[Path]:
    """The logs, and the table of participants, that this folder holds already."""
    names = [*(game.codebook.file for game in games().values()), PARTICIPANTS.file]
    return sorted({*out.glob(log_of("*").file), *filter(Path.exists, (out / n for n in names))})


def export(sessions: Sequence[Session], out: Path) -> list[Path]:
    """A table for each game and own app of the sessions, their people, designs and codebook."""
    out.mkdir(parents=True, exist_ok=True)
    played = {arm.game.name for session in sessions for arm in session.design.treatments}
    listed = [name for name in games() if name in played] + sorted(played - set(games()))
    moves = {name: logs.decisions(sessions, name) for name in listed or list(games())[:1]}
    own = dict.fromkeys(app for session in sessions for app in session.design.apps.own)
    apps = {app: logs.app_table(sessions, app) for app in own}
    tables = [*moves.values(), logs.participants(sessions), logs.quiz_answers(sessions)]
    taken = {table.codebook.file for table in tables} | {g.codebook.file for g in games().values()}
    for app, table in apps.items():
        if table.codebook.file in taken:
            # An app may well be called "quiz".
            apps[app] = table._replace(codebook=replace(table.codebook, file=f"app_{app}.csv"))
    tables += apps.values()
    if stale := set(earlier_tables(out)) - {out / table.codebook.file for table in tables}:
        raise InputError(
            f"{min(stale)} is from another export, and would be analysed with this one. "
            "Choose another --out, or move that file."
        )
    for table in tables:
        write_csv(out / table.codebook.file, table.columns, table.rows)
    books = [table.codebook for table in tables]
    parts = [f"## {book.file}\n\n{book.title}\n\n{book.markdown()}" for book in books]
    (out / CODEBOOK_FILE).write_text("\n".join(["# Codebook\n", *parts]), encoding="utf-8")
    contents = {
        "format": 1,
        "sessions": {session.code: _described(session) for session in sessions},
        "logs": [{"game": name, **asdict(table.codebook)} for name, table in moves.items()],
        "apps": [{"app": app, "file": table.codebook.file} for app, table in apps.items()],
    }
    text = json.dumps(contents, indent=2, ensure_ascii=False)
    (out / SESSIONS_FILE).write_text(text + "\n", encoding="utf-8")
    return [out / name for name in (*(book.file for book in books), SESSIONS_FILE, CODEBOOK_FILE)]


def missing_columns(sessions: Sequence[Session]) -> list[str]:
    """For each session whose log lacks its game's own columns, why."""
    lacking = []
    for session in sessions:
        if problems := session.missing_code + [
            g.problem for g in session.games.values() if g.problem
        ]:
            lacking.append(
                f"Session {session.code} has all its pay and moves, but its log lacks the game's "
                f"own columns. {problems[0]}"
            )
    return lacking


def _described(session: Session) -> dict[str, Any]:
    return {
        "config": session.config_name,
        "created": iso_time(session.created),
        "demo": session.demo,
        "simulated": session.simulated,
        "design": session.design.to_config(),
        "texts": session.texts,
    }
