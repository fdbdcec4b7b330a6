"""`otree zip` without any study's secrets, record, payments or backups. `./run` calls this.

oTree packs the whole folder, and loads no settings that could tell it otherwise.
"""

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from tarfile import TarInfo
from zipfile import BadZipFile, ZipFile

from lab.record.known_sessions import KNOWN_SESSIONS_FILE
from lab.study.backup import MANIFEST, SQLITE_FILES
from lab.study.payments.restores import RESTORES_FILE
from lab.study.secrets import SECRETS_FILE

_PRIVATE = (
    *(f"{name}*" for name in SQLITE_FILES),
    *(SECRETS_FILE, RESTORES_FILE, KNOWN_SESSIONS_FILE, "ledger.*", ".*.partial"),
    *("batch-[0-9]*", "replaced-[0-9]*", "prolific_export_*"),
)


def _is_private(path: Path) -> bool:
    if path.suffix == ".zip":
        with suppress(BadZipFile, OSError), ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    return any(fnmatch(path.name, pattern) for pattern in _PRIVATE)


def main() -> None:
    from otree.cli import zip as otree_zip

    usual = otree_zip.filter_func

    def public(entry: TarInfo) -> TarInfo | None:
        return None if _is_private(Path(entry.path)) else usual(entry)

    otree_zip.filter_func = public
    otree_zip.zip_project(Path.cwd())


if __name__ == "__main__":
    main()
