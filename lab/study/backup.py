"""A study in one zip file, taken safely during play, and put back."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import sqlalchemy as sa
from psycopg2.extensions import make_dsn, parse_dsn

from design.configs import STUDY_FILE
from lab.record.store import RECORD_FILE, Store, current_format, postgres_url
from lab.study.folder import OTREE_FILE, lock_study, own_code
from lab.study.payments import LEDGER_FILE, PAYMENTS_FOLDER, read_ledger
from lab.study.secrets import SECRETS_FILE
from lab.texts.files import TEXTS_FOLDER
from solver.errors import InputError

_MANIFEST = "backup.json"
_FORMAT = 1
_DUMP = "database.dump"
# The record comes last, so it is never older than the pages that follow from it.
_SQLITE_FILES = (OTREE_FILE, RECORD_FILE)
_KEPT = (STUDY_FILE, SECRETS_FILE, TEXTS_FOLDER, PAYMENTS_FOLDER)


def back_up(study: Path, archive: Path) -> None:
    Store.of_study(study).close()
    if archive.exists():
        raise InputError(f"{archive} exists already. Choose another name.")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=archive.parent) as name:
        scratch = Path(name)
        databases = _copy_databases(study, scratch)
        (whole := scratch / "backup.zip").touch(mode=0o600)
        with ZipFile(whole, "w", ZIP_DEFLATED, strict_timestamps=False) as backup:
            backup.writestr(_MANIFEST, json.dumps({"format": _FORMAT, "record": current_format()}))
            for path in databases:
                backup.write(path, path.name)
            for kept in (study / name for name in (*_KEPT, *own_code(study))):
                for path in (kept, *kept.rglob("*")):
                    if path.is_file() and "__pycache__" not in path.parts:
                        backup.write(path, path.relative_to(study))
        whole.replace(archive)


def restore(archive: Path, study: Path) -> Path | None:
    """Puts the backup's files back, but keeps whichever ledger has paid more batches.

    Returns the folder to which the files that were in the way have been moved.
    """
    study.mkdir(mode=0o700, parents=True, exist_ok=True)
    with lock_study(study), TemporaryDirectory(dir=study) as name:
        unpacked = Path(name)
        _unpack(archive, unpacked)
        url = postgres_url()
        if bool(url) != (unpacked / _DUMP).exists():
            kind = "SQLite. Unset" if url else "PostgreSQL. Set"
            raise InputError(f"{archive} is a backup of a study on {kind} DATABASE_URL.")
        if _has_later_ledger(study, unpacked):
            shutil.rmtree(unpacked / PAYMENTS_FOLDER, ignore_errors=True)
        if url:
            _restore_postgres(url, unpacked / _DUMP)
        incoming = [path for path in unpacked.iterdir() if path.name not in (_MANIFEST, _DUMP)]
        aside = _set_aside(study, [path.name for path in incoming])
        for path in incoming:
            path.chmod(0o700 if path.is_dir() else 0o600)
            path.replace(study / path.name)
    return aside


def _has_later_ledger(study: Path, unpacked: Path) -> bool:
    if not (study / PAYMENTS_FOLDER / LEDGER_FILE).exists():
        return False
    own, saved = read_ledger(study), read_ledger(unpacked)
    if own[: len(saved)] != saved[: len(own)]:
        raise InputError(
            f"The ledgers of {study} and of the backup hold different payments. "
            "Restore to a new folder, and compare them."
        )
    return len(own) >= len(saved)


def _copy_databases(study: Path, folder: Path) -> list[Path]:
    if url := postgres_url():
        _run_postgres("pg_dump", url, "--format=custom", f"--file={folder / _DUMP}")
        return [folder / _DUMP]
    for name in _SQLITE_FILES:
        try:
            with closing(sqlite3.connect(study / name)) as source:
                source.execute("VACUUM INTO ?", [str(folder / name)])
        except sqlite3.Error as error:
            raise InputError(f"{study / name} cannot be copied: {error}") from None
    return [folder / name for name in _SQLITE_FILES]


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with ZipFile(archive) as backup:
            manifest = json.loads(backup.read(_MANIFEST))
            newer = manifest["format"] > _FORMAT or manifest["record"] > current_format()
            if not newer:
                backup.extractall(folder)
    except (BadZipFile, KeyError, ValueError, EOFError, zlib.error):
        raise InputError(f"{archive} is damaged, or is no backup made by jrg.") from None
    if newer:
        raise InputError(f"{archive} comes from a newer jrg. Upgrade jrg.")


def _set_aside(study: Path, names: list[str]) -> Path | None:
    # A database's log must go with it, or it would be replayed into the restored one.
    logs = [name + end for name in _SQLITE_FILES if name in names for end in ("-wal", "-shm")]
    files = [study / name for name in names + logs if (study / name).exists()]
    if not files:
        return None
    aside = Path(mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M%S-"), dir=study))
    for path in files:
        path.replace(aside / path.name)
    return aside


def _restore_postgres(url: str, dump: Path) -> None:
    engine = sa.create_engine(url, poolclass=sa.pool.NullPool)
    try:
        tables = engine.table_names()
    except sa.exc.DBAPIError as error:
        raise InputError(f"The database cannot be used: {error.orig}") from None
    if tables:
        raise InputError("DATABASE_URL names a database that has tables. Restore to an empty one.")
    _run_postgres("pg_restore", url, "--single-transaction", "--no-owner", "--no-acl", str(dump))


def _run_postgres(program: str, url: str, *arguments: str) -> None:
    if shutil.which(program) is None:
        raise InputError(f"{program} is not on PATH. It comes with PostgreSQL's client programs.")
    # Other users of this machine can read a command line, so the password goes another way.
    address = parse_dsn(url)
    password = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    command = [program, f"--dbname={make_dsn(**address)}", *arguments]
    done = subprocess.run(command, env=os.environ | password, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{program} failed: {done.stderr.strip()}")
