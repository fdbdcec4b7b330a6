"""Marking a session as a rehearsal, which pay and exports leave out."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from lab.record.store import Event, Store
from lab.study.folder import lock_study
from lab.study.payments.promises import note_promises
from lab.study.sessions import read_sessions
from solver.errors import InputError


def mark(study: Path, codes: Sequence[str], rehearsal: bool) -> None:
    """Only a running server may write to its record, so this needs the server stopped."""
    read_sessions(study, codes)
    try:
        lock = lock_study(study)
    except InputError as error:
        raise InputError(f"{error} Stop it, or mark the session in the admin.") from None
    with lock, closing(Store.of_study(study, writer=True)) as store:
        last, data = store.last_events(), {"rehearsal": rehearsal}
        marks = [Event(c, last[c].number + 1, time.time(), "marked", data) for c in {*codes}]
        store.append(marks)
        note_promises(study, {}, marks)
