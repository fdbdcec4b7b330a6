"""The one hall of this server process."""

from contextlib import closing
from functools import cache
from pathlib import Path

from filelock import FileLock

from lab.live.hall import Hall
from lab.record.event import Event
from lab.record.store import Store
from lab.study.folder import lock_study
from lab.web.otree_internals import running_bots

_held: list[FileLock] = []


@cache
def hall() -> Hall:
    if running_bots():
        return Hall(Store("sqlite://", writer=True), study=Path.cwd())
    _held.append(lock_study(Path.cwd()))
    return Hall(Store.of_study(Path.cwd(), writer=True), study=Path.cwd(), read=_read)


def _read(session: str) -> list[Event]:
    with closing(Store.of_study(Path.cwd())) as store:
        return store.events(session)
