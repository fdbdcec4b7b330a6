"""Reading a study's sessions from outside the server. It is safe during play."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lab.record.session import Session
from lab.record.store import Store
from solver.errors import unknown


def read_sessions(study: Path, codes: Sequence[str] = ()) -> list[Session]:
    """The sessions with these codes, or else all, from the oldest."""
    with closing(Store.of_study(study)) as store:
        return replayed(store, study, codes)


def replayed(store: Store, study: Path | None, codes: Sequence[str] = ()) -> list[Session]:
    # The payments themselves read sessions.
    from lab.study.payments.promises import later_marks

    known = store.session_codes()
    for code in set(codes) - set(known):
        raise unknown("session", code, known)
    sessions = [Session.replay(store.events(c), study) for c in known if c in (codes or known)]
    marks = later_marks(study, store) if study else {}
    for session in sessions:
        session.rehearsal = marks.get(session.code, session.rehearsal)
    return sessions


def without_rehearsals(sessions: Sequence[Session]) -> tuple[list[Session], list[str]]:
    """The sessions that count, and a note on those that do not."""
    marked = ", ".join(session.code for session in sessions if session.rehearsal)
    note = f"Rehearsals left out: {marked}. To include one, name it with --session."
    return [session for session in sessions if not session.rehearsal], [note] if marked else []


def deleted_notes(sessions: Sequence[Session], treated: str) -> list[str]:
    return [
        f"Session {session.code} was deleted in the admin, but people took part, so it is "
        f"{treated} all the same. If it was a rehearsal, run: jrg rehearsal {session.code}"
        for session in sessions
        if session.deleted and session.subjects and not session.rehearsal
    ]
