"""Writing a study's research data."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from analysis.logs.manifest import SESSIONS_FILE
from analysis.logs.people import PARTICIPANTS, PRICE_LISTS
from analysis.logs.spreadsheet import write_csv
from design.games import games, log_of
from lab import logs
from lab.files import draft_of
from lab.logs.moves import drop_unsolvable_advice
from lab.logs.tables import ExportTable, iso_time
from lab.record.session import Session
from lab.study.labels import Censor, export_labels
from lab.study.overwriting import UNDER_WAY, check_replaceable, checksum
from lab.study.sessions import deleted_notes, read_sessions, without_rehearsals
from solver.errors import InputError

CODEBOOK_FILE = "codebook.md"


class Exported(NamedTuple):
    sessions: list[str]
    files: list[Path]
    notes: list[str]


def export_study(
    study: Path,
    out: Path,
    codes: Sequence[str] = (),
    *,
    demos: bool = False,
    hide_codes: bool = True,
) -> Exported:
    """Writes a study's tables, with nothing in them that opens a page or claims a reward.

    Parameters
    ----------
    study, out
        The study's folder, and the one to write to.
    codes
        The sessions to export. Without any, all but demos, rehearsals and classes.
    demos
        Whether to include the Demo page's sessions.
    hide_codes
        Whether labels replace the participants' codes, which open their pages.
    """
    every, notes = read_sessions(study), list[str]()
    sessions = read_sessions(study, codes) if codes else every
    if not codes:
        real = [session for session in sessions if not session.demo]
        if len(real) < len(sessions) and not demos:
            if any(session.subjects for session in real):
                notes.append(f"Demo sessions left out: {len(sessions) - len(real)}. See --demos.")
                sessions = real
            else:
                notes.append("Only demo sessions have been played, so this export holds those.")
        sessions, left_out = without_rehearsals(sessions)
        notes += left_out
        classes = [
            session.code for session in sessions if session.design.is_class and not session.demo
        ]
        if classes:
            sessions = [session for session in sessions if session.code not in classes]
            notes.append(
                f"Classes left out, since students give no consent: {', '.join(classes)}. "
                "To export one, name it with --session."
            )
    for session in sessions:
        if problem := drop_unsolvable_advice(session):
            notes.append(f"The log of session {session.code} lacks the advice shown. {problem}")
    files = export(sessions, out, export_labels(every) if hide_codes else {}, every)
    notes += deleted_notes(sessions, "exported") + missing_columns(sessions)
    return Exported([session.code for session in sessions], files, notes)


def earlier_tables(out: Path) -> list[Path]:
    """The logs, and the table of participants, that this folder holds already."""
    names = [
        *(game.codebook.file for game in games().values()),
        PARTICIPANTS.file,
        PRICE_LISTS.file,
    ]
    return sorted({*out.glob(log_of("*").file), *filter(Path.exists, (out / n for n in names))})


def export(
    sessions: Sequence[Session],
    out: Path,
    labels: Mapping[str, str] | None = None,
    study: Sequence[Session] = (),
) -> list[Path]:
    """A table for each game and own app of the sessions, their people, designs and codebook.

    `labels` replace the participants' codes, and `study` has the record's other sessions too.
    No file is replaced until all have been written.
    """
    out.mkdir(parents=True, exist_ok=True)
    moves, people, apps = _tables(sessions)
    tables = [*moves.values(), *people, *apps.values()]
    if stale := set(earlier_tables(out)) - {out / table.codebook.file for table in tables}:
        raise InputError(
            f"{min(stale)} is from another export, and would be analysed with this one. "
            "Choose another --out, or move that file."
        )
    censor, books = Censor(study or sessions, labels or {}), [table.codebook for table in tables]
    # Drafts take their places in reverse. So sessions.json comes first, and gives away any table
    # that an interruption leaves from the export before.
    with ExitStack() as unfinished:
        drafts: dict[str, Path] = {}

        def draft(name: str) -> Path:
            return drafts.setdefault(name, unfinished.enter_context(draft_of(out / name)))

        files = {t.codebook.file: _write(draft(t.codebook.file), t, censor) for t in tables}
        parts = [f"## {book.file}\n\n{book.title}\n\n{book.markdown()}" for book in books]
        draft(CODEBOOK_FILE).write_text("\n".join(["# Codebook\n", *parts]), encoding="utf-8")
        contents = {
            "format": 1,
            "sessions": {session.code: _described(session, censor) for session in sessions},
            "logs": [{"game": name, **asdict(table.codebook)} for name, table in moves.items()],
            "apps": [{"app": app, **asdict(table.codebook)} for app, table in apps.items()],
            "files": files,
            "codebook": checksum(drafts[CODEBOOK_FILE]),
        }
        text = json.dumps(contents, indent=2, ensure_ascii=False)
        draft(SESSIONS_FILE).write_text(text + "\n", encoding="utf-8", errors="replace")
        check_replaceable(out, drafts, {s.code: s.restores for s in study or sessions})
    (out / UNDER_WAY).unlink()
    return [out / name for name in (*files, SESSIONS_FILE, CODEBOOK_FILE)]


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


def _tables(
    sessions: Sequence[Session],
) -> tuple[dict[str, ExportTable], list[ExportTable], dict[str, ExportTable]]:
    """The log of each game, the tables about people, and the table of each own app."""
    played = {arm.game.name for session in sessions for arm in session.design.treatments}
    listed = [name for name in games() if name in played] + sorted(played - set(games()))
    moves = {name: logs.decisions(sessions, name) for name in listed or list(games())[:1]}
    people = [logs.participants(sessions), logs.quiz_answers(sessions)]
    if any(arm.choose_between for session in sessions for arm in session.design.treatments):
        people.append(logs.price_lists(sessions))
    own = dict.fromkeys(app for session in sessions for app in session.design.apps.own)
    apps = {app: logs.app_table(sessions, app) for app in own}
    taken = {table.codebook.file for table in (*moves.values(), *people)}
    taken |= {game.codebook.file for game in games().values()}
    for app, table in apps.items():
        if table.codebook.file in taken:
            # An app may well be called "quiz".
            apps[app] = table._replace(codebook=replace(table.codebook, file=f"app_{app}.csv"))
    return moves, people, apps


def _write(path: Path, table: ExportTable, censor: Censor) -> dict[str, Any]:
    """Returns the file's checksum and its number of rows."""
    written = 0

    def rows() -> Iterator[list[Any]]:
        nonlocal written
        for row in censor.rows(table):
            written += 1
            yield row

    write_csv(path, table.columns, rows())
    return {"sha256": checksum(path), "rows": written}


def _described(session: Session, censor: Censor) -> dict[str, Any]:
    return {
        "config": session.config_name,
        "created": iso_time(session.created),
        "demo": session.demo,
        "simulated": session.simulated,
        "rehearsal": session.rehearsal,
        "deleted": session.deleted,
        "restores": session.restores,
        "design": session.design.to_config() | {"completion_codes": {}, "completion_urls": {}},
        "texts": censor.texts(session.texts),
    }
