"""Writing a study's research data."""

import json
from collections.abc import Sequence
from pathlib import Path

from analysis.logs.people import PARTICIPANTS
from analysis.logs.spreadsheet import write_csv
from design.games import games
from lab import logs
from lab.logs.tables import iso_time
from lab.record.session import Session
from solver.errors import InputError

SESSIONS_FILE = "sessions.json"
CODEBOOK_FILE = "codebook.md"


def earlier_tables(out: Path) -> list[Path]:
    """The logs, and the table of participants, that this folder holds already."""
    books = [*logs.game_codebooks(), PARTICIPANTS]
    return [out / book.file for book in books if (out / book.file).exists()]


def export(sessions: Sequence[Session], out: Path) -> list[Path]:
    """A log for each game that the sessions play, the tables of people, designs and codebook."""
    out.mkdir(parents=True, exist_ok=True)
    played = {session.design.treatments[0].game.name for session in sessions} or {"race"}
    tables = [
        logs.decisions(sessions, *g.settings.apps) for name, g in games().items() if name in played
    ]
    tables += [logs.participants(sessions), logs.quiz_answers(sessions)]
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
    described = {
        session.code: {
            "config": session.config_name,
            "created": iso_time(session.created),
            "demo": session.demo,
            "simulated": session.simulated,
            "design": session.design.to_config(),
            "texts": session.texts,
        }
        for session in sessions
    }
    text = json.dumps({"format": 1, "sessions": described}, indent=2, ensure_ascii=False)
    (out / SESSIONS_FILE).write_text(text + "\n", encoding="utf-8")
    return [out / name for name in (*(book.file for book in books), SESSIONS_FILE, CODEBOOK_FILE)]
