"""Putting a study back from a backup, without forgetting anyone who has played or been paid."""

import json
import secrets
import shutil
import string
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import sqlalchemy as sa

from lab.files import put_in_place, write_whole
from lab.logs.tables import iso_time
from lab.record import known_sessions, whereabouts
from lab.record.known_sessions import LEDGER_PATH, OTREE_FILE
from lab.record.store import (
    RECORD_FILE,
    Event,
    Store,
    current_format,
    postgres_url,
    sqlite_url,
)
from lab.study.backup import DUMP, FORMAT, SQLITE_FILES, run_postgres
from lab.study.folder import lock_study
from lab.study.payments import ledger as ledgers
from lab.study.payments.claims import claims_in
from lab.study.payments.ledger import PAYMENTS_FOLDER, Ledger
from lab.study.payments.promises import PROMISES_PATH, as_marked, read_promises, recorded_marks
from lab.study.payments.restores import RESTORES_FILE, Restores, read_restores, write_restores
from lab.study.private import BACKUP_MANIFEST, keep_out_of_git
from lab.study.sessions import replayed
from solver.errors import InputError, JrgError

_NOW = "%Y%m%d-%H%M%S"
_PLACES = sa.table("otree_participant", sa.column("code"))
_CODE_CHARACTERS = string.ascii_lowercase + string.digits


class _Replaced(NamedTuple):
    """What the record that a restore replaces can still tell."""

    restores: Restores
    ledger: Ledger | None = None
    """The record's copy, if the record could be read."""
    rehearsals: Mapping[str, bool] = {}


def restore(archive: Path, study: Path) -> Path | None:
    """Puts the backup's files back, but keeps whichever ledger has paid more batches.

    In another folder, the ledger is marked as unsure, since the study may have paid on elsewhere.
    What people have earned since the backup stays owed. Places that were free get new codes, and
    the sessions new dice, since someone may have used both by now.

    Returns the folder to which the files that were in the way have been moved.
    """
    whereabouts.check_here(study)
    study.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        lock_study(study),
        ledgers.lock_ledger(study),
        TemporaryDirectory(dir=study, prefix="__temp") as name,
    ):
        unpacked, url = Path(name), postgres_url()
        _unpack(archive, unpacked)
        if bool(url) != (unpacked / DUMP).exists():
            kind = "SQLite. Unset" if url else "PostgreSQL. Set"
            raise InputError(f"{archive} is a backup of a study on {kind} DATABASE_URL.")
        ledger = _latest_ledger(study, unpacked)
        (earlier, marks), (later, later_marks) = read_promises(unpacked), read_promises(study)
        marks |= later_marks
        restores = read_restores(unpacked) | read_restores(study) | Restores((*earlier, *later))
        restores = replace(restores, claims=as_marked(restores.claims, marks))
        if url:
            _restore_postgres(url, unpacked / DUMP, study)
        with closing(Store(url or sqlite_url(unpacked / RECORD_FILE), writer=True)) as store:
            saved = store.last_events()
            replaced = _read_replaced(study, saved)
            ledger = _latest_ledger(study, unpacked, ledger, replaced.ledger or Ledger())
            ledger = replace(ledger, unsure_since=_doubt(study, replaced.ledger, saved))
            _renew_free_places(url or sqlite_url(unpacked / OTREE_FILE), store)
            _renew_dice(store, marks | dict(replaced.rehearsals))
            store.keep_ledger_copy(ledger.to_json())
            sessions = [e.session for e in store.of_kind("created") if not e.data["demo"]]
        # The ledger comes first: the record that is set aside may hold its only copy.
        _put_ledger(study, ledger)
        # From here until the last line, the study is a mixture, and every command refuses it.
        known_sessions.write(study, (), restoring=True)
        write_restores(study, restores | replaced.restores)
        aside = _move_in(unpacked, study)
        keep_out_of_git(study)
        known_sessions.write(study, sessions)
    return aside


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with ZipFile(archive) as backup:
            manifest = json.loads(backup.read(BACKUP_MANIFEST))
            newer = manifest["format"] > FORMAT or manifest["record"] > current_format()
            if not newer:
                backup.getinfo(DUMP if DUMP in backup.namelist() else RECORD_FILE)
                backup.extractall(folder)
    except (BadZipFile, KeyError, TypeError, ValueError, EOFError, zlib.error):
        raise InputError(f"{archive} is damaged, or is no backup made by jrg.") from None
    if newer:
        raise InputError(f"{archive} comes from a newer jrg. Upgrade jrg.")


def _latest_ledger(study: Path, unpacked: Path, *others: Ledger) -> Ledger:
    found = [Ledger(), *others]
    for folder in (study, unpacked):
        with suppress(ledgers.DamagedLedgerError):
            found.append(ledgers.ledger_file(folder))
    if (ledger := ledgers.latest(found)) is None:
        raise InputError(
            f"The ledgers of {study} and of the backup hold different payments. "
            "Restore to a new folder, and compare them."
        )
    return ledger


def _doubt(study: Path, copy: Ledger | None, saved: Mapping[str, Event]) -> str:
    """Since when the study may have paid without this folder knowing. Empty in its own folder."""
    with suppress(ledgers.DamagedLedgerError):
        own = ledgers.ledger_file(study) if (study / LEDGER_PATH).exists() else copy
        if own is not None:
            return own.unsure_since
        # The ledger would lie beside these, had anyone been paid.
        if (study / PROMISES_PATH).exists() and not ledgers.batch_numbers(study):
            return ""
    return _time_of(saved) if copy is None else copy.unsure_since


def _time_of(saved: Mapping[str, Event]) -> str:
    times = [event.time for event in saved.values()]
    return iso_time(max(times)) if times else "before the first session"


def _read_replaced(study: Path, saved: Mapping[str, Event]) -> _Replaced:
    """`saved` has the last event of each session in the backup."""
    taken = max((event.time for event in saved.values()), default=0)
    gap = Restores(gaps=() if (study / PROMISES_PATH).exists() else (_time_of(saved),))
    if not (study / RECORD_FILE).exists():
        return _Replaced(gap)
    try:
        with _copy_of_record(study) as store:
            last, ledger = store.last_events(), ledgers.ledger_copy(store)
            if not last.keys() & saved.keys() and (saved or not last):
                return _Replaced(gap, ledger if ledger.batches else None)
            changed = [code for code, event in last.items() if event != saved.get(code)]
            sessions = replayed(store, None, changed) if changed else []
    except (JrgError, ValueError):
        # A damaged record is the usual reason for a restore.
        return _Replaced(gap)
    claims = [claim for s in sessions if not s.is_trial for claim in claims_in(s)]
    older = max(event.time for event in last.values()) < taken
    restores = Restores(tuple(claims), gap.gaps if older else ())
    return _Replaced(restores, ledger, {session.code: session.rehearsal for session in sessions})


@contextmanager
def _copy_of_record(study: Path) -> Iterator[Store]:
    """Opening a damaged record itself could make SQLite delete its log of the latest commits."""
    with TemporaryDirectory(dir=study, prefix="__temp") as folder:
        for path in filter(Path.exists, (study / RECORD_FILE, study / f"{RECORD_FILE}-wal")):
            shutil.copy(path, folder)
        with closing(Store(sqlite_url(Path(folder) / RECORD_FILE))) as store:
            yield store


def _renew_free_places(url: Any, store: Store) -> None:
    """Otherwise the links of those who came after the backup would open the next people's pages."""
    used = {event.data["subject"] for event in store.of_kind("arrived")}
    with sa.create_engine(url, poolclass=sa.pool.NullPool).begin() as otree:
        if otree.dialect.has_table(otree, _PLACES.name):
            codes = {row.code for row in otree.execute(sa.select([_PLACES.c.code]))}
            for code in codes - used:
                new = "".join(secrets.choice(_CODE_CHARACTERS) for _ in code)
                otree.execute(_PLACES.update().where(_PLACES.c.code == code).values(code=new))


def _renew_dice(store: Store, rehearsals: Mapping[str, bool]) -> None:
    marked = recorded_marks(store)
    events = []
    for code, last in store.last_events().items():
        added: list[tuple[str, dict[str, Any]]] = [("restored", {"seed": secrets.token_hex(32)})]
        if code in rehearsals and rehearsals[code] != marked.get(code, False):
            added.append(("marked", {"rehearsal": rehearsals[code]}))
        # With the time of its last event, a session that ended long ago is not woken.
        events += [Event(code, last.number + n, last.time, *e) for n, e in enumerate(added, 1)]
    store.append(events)


def _put_ledger(study: Path, ledger: Ledger) -> None:
    try:
        ledgers.ledger_file(study)
    except ledgers.DamagedLedgerError:
        (study / LEDGER_PATH).replace(study / time.strftime(f"{LEDGER_PATH}.damaged-{_NOW}"))
    write_whole(study / LEDGER_PATH, ledger.to_json())


def _move_in(unpacked: Path, study: Path) -> Path | None:
    """The payments folder is only added to."""
    apart = (BACKUP_MANIFEST, DUMP, PAYMENTS_FOLDER, RESTORES_FILE)
    incoming = [path for path in unpacked.iterdir() if path.name not in apart]
    aside = _set_aside(study, [path.name for path in incoming])
    for path in (*incoming, *(unpacked / PAYMENTS_FOLDER).glob("batch-*")):
        if not (place := study / path.relative_to(unpacked)).exists():
            path.chmod(0o700 if path.is_dir() else 0o600)
            put_in_place(path, place)
    return aside


def _set_aside(study: Path, names: Collection[str]) -> Path | None:
    # A database's log must go with it, or it would be replayed into the restored one.
    logs = [name + end for name in SQLITE_FILES if name in names for end in ("-wal", "-shm")]
    files = [study / name for name in (*names, *logs) if (study / name).exists()]
    if not files:
        return None
    aside = Path(mkdtemp(prefix=time.strftime(f"replaced-{_NOW}-"), dir=study))
    for path in files:
        path.replace(aside / path.name)
    return aside


def _restore_postgres(url: str, dump: Path, study: Path) -> None:
    try:
        tables = sa.create_engine(url, poolclass=sa.pool.NullPool).table_names()
    except sa.exc.DBAPIError as error:
        raise InputError(f"The database cannot be used: {error.orig}") from None
    if tables:
        raise InputError("DATABASE_URL names a database that has tables. Restore to an empty one.")
    listed = study / known_sessions.KNOWN_SESSIONS_FILE
    before = listed.read_bytes() if listed.exists() else None
    known_sessions.write(study, (), restoring=True)
    options = ("--single-transaction", "--no-owner", "--no-acl")
    try:
        run_postgres("pg_restore", url, *options, str(dump))
    except InputError:
        # Nothing has changed, so the study stays as usable as it was.
        listed.unlink() if before is None else write_whole(listed, before)
        raise
