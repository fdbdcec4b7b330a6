"""A study in one zip file, taken safely during play."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from lab.files import put_in_place
from lab.record.known_sessions import OTREE_FILE
from lab.record.store import RECORD_FILE, Store, current_format, postgres_url
from lab.study.folder import own_files
from lab.study.payments import PAYMENTS_FOLDER
from lab.study.payments.restores import RESTORES_FILE
from lab.study.private import BACKUP_MANIFEST, keep_out_of_git
from lab.study.secrets import SECRETS_FILE
from solver.errors import InputError

FORMAT = 1
DUMP = "database.dump"
# The record comes last, so it is never older than the pages that follow from it.
SQLITE_FILES = (OTREE_FILE, RECORD_FILE)


def back_up(study: Path, archive: Path) -> None:
    """Writes the databases, secrets, ledger and all the researcher's files to a new `archive`."""
    Store.of_study(study).close()
    keep_out_of_git(study)
    if archive.exists():
        raise InputError(f"{archive} exists already. Choose another name.")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=archive.parent, prefix="__temp") as name:
        scratch = Path(name)
        databases = _copy_databases(study, scratch)
        (whole := scratch / "backup.zip").touch(mode=0o600)
        with ZipFile(whole, "w", ZIP_DEFLATED, strict_timestamps=False) as backup:
            manifest = {"format": FORMAT, "record": current_format()}
            backup.writestr(BACKUP_MANIFEST, json.dumps(manifest))
            for path in databases:
                backup.write(path, path.name)
            # Batches' folders come before the ledger, which is thus never behind them.
            payments = sorted((study / PAYMENTS_FOLDER).rglob("*"))
            for path in (*own_files(study), study / SECRETS_FILE, study / RESTORES_FILE, *payments):
                if path.is_file() and path.suffix not in (".partial", ".lock"):
                    backup.write(path, path.relative_to(study))
        put_in_place(whole, archive)


def run_postgres(program: str, url: str, *arguments: str) -> None:
    # The driver is installed only where PostgreSQL is used.
    from psycopg2.extensions import make_dsn, parse_dsn

    if shutil.which(program) is None:
        raise InputError(f"{program} is not on PATH. It comes with PostgreSQL's client programs.")
    # Other users of this machine can read a command line, so the password goes another way.
    address = parse_dsn(url)
    password = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    command = [program, f"--dbname={make_dsn(**address)}", *arguments]
    done = subprocess.run(command, env=os.environ | password, capture_output=True)
    if done.returncode:
        raise InputError(f"{program} failed: {done.stderr.decode(errors='replace').strip()}")


def _copy_databases(study: Path, folder: Path) -> list[Path]:
    if url := postgres_url():
        run_postgres("pg_dump", url, "--format=custom", f"--file={folder / DUMP}")
        return [folder / DUMP]
    for name in SQLITE_FILES:
        try:
            with closing(sqlite3.connect(study / name)) as source:
                source.execute("VACUUM INTO ?", [str(folder / name)])
        except sqlite3.Error as error:
            raise InputError(f"{study / name} cannot be copied: {error}") from None
    return [folder / name for name in SQLITE_FILES]
