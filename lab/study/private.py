"""Which of a study's files are private, and keeping them out of git and of `otree zip`.

Python loads this as it starts `otree zip`, so it imports only the standard library.
"""

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from tarfile import TarInfo
from zipfile import BadZipFile, ZipFile

BACKUP_MANIFEST = "backup.json"
_PRIVATE = (
    *("*.sqlite3*", "secrets.json", "restores.json", "known_sessions.json", "deployed.json"),
    *("payments", "ledger.*", "batch-[0-9]*", "backups", "replaced-[0-9]*", "prolific_export_*"),
    *(".downloads", ".rooms", ".last-alive", ".*.partial", "server.lock"),
)
_REFUSAL = "requirements_base.txt"
"""The checkout's file that stops the `otree zip` of any other environment."""


def is_backup(path: Path) -> bool:
    if path.suffix == ".zip":
        with suppress(BadZipFile, OSError), ZipFile(path) as archive:
            return BACKUP_MANIFEST in archive.namelist()
    return False


def is_private(path: Path) -> bool:
    """Whether it holds passwords, ids or pay. A package of code may be called "payments" too."""
    named = any(fnmatch(path.name, pattern) for pattern in _PRIVATE)
    return (named and not (path / "__init__.py").exists()) or is_backup(path)


def keep_out_of_git(study: Path) -> None:
    """Adds to the folder's .gitignore whatever it lacks."""
    path = study / ".gitignore"
    listed = path.read_text("utf-8", "replace") if path.exists() else ""
    wanted = [f"/{pattern}" for pattern in (*_PRIVATE, "*.zip")]
    if missing := [line for line in wanted if line not in listed.splitlines()]:
        with path.open("a", encoding="utf-8") as file:
            file.write("\n".join(["", "# Passwords, subjects' ids and their pay.", *missing, ""]))


def guard_otree_zip() -> None:
    """oTree packs a whole folder, and loads no settings that could tell it otherwise."""
    from otree.cli import zip as otree_zip

    usual = otree_zip.filter_func

    def public(entry: TarInfo) -> TarInfo | None:
        return None if is_private(Path(entry.path)) or entry.path == _REFUSAL else usual(entry)

    otree_zip.filter_func = public
    otree_zip.validate_reqs_files = lambda project: None
