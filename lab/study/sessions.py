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
        known = [event.session for event in store.of_kind("created")]
        for code in set(codes) - set(known):
            raise unknown("session", code, known)
        return [
            Session.replay(store.events(code), study) for code in known if code in (codes or known)
        ]
