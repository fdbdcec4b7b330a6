"""Making a study's folder, and keeping it to one server."""

import os
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from design.configs import STUDY_FILE
from lab.files import write_whole
from lab.record.known_sessions import OTREE_FILE as OTREE_FILE
from lab.study.private import is_private, keep_out_of_git
from lab.texts import default_files
from lab.texts.files import TEXTS_FOLDER
from solver.errors import InputError

LOCK_FILE = "server.lock"


def make_study(folder: Path) -> None:
    """Adds whatever the folder lacks, and overwrites nothing."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, so it cannot be the study's folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    keep_out_of_git(folder)
    # oTree needs this folder, and serves what is put in it.
    (folder / "_static").mkdir(exist_ok=True)
    is_new = not (folder / STUDY_FILE).exists()
    # A study that came without texts, as `examples` does, needs a consent form to edit too.
    if is_new or not (folder / TEXTS_FOLDER).exists():
        (folder / TEXTS_FOLDER).mkdir(exist_ok=True)
        for name, default in default_files().items():
            if not (own := folder / TEXTS_FOLDER / f"{name}.toml").exists():
                write_whole(own, default.read_bytes())
    if is_new:
        # It comes last, so that an interrupted start is completed by the next.
        write_whole(folder / STUDY_FILE, Path(__file__).with_name(STUDY_FILE).read_bytes())


def own_files(study: Path) -> Iterator[Path]:
    """All that the researcher has put in the folder. An app may need any module or data in it."""

    def is_own(path: Path) -> bool:
        passing = path.name.startswith((".", "__pycache__", "__temp")) or path.name == "server.log"
        apart = any((path / mark).exists() for mark in ("pyvenv.cfg", STUDY_FILE))
        return not (passing or apart or is_private(path))

    seen = set()
    for folder, folders, files in os.walk(study, followlinks=True):
        seen.add(Path(folder).resolve())
        inside = (Path(folder, name) for name in sorted(folders))
        folders[:] = [path.name for path in inside if is_own(path) and path.resolve() not in seen]
        yield from filter(is_own, (Path(folder, name) for name in sorted(files)))


def lock_study(folder: Path) -> FileLock:
    """Held until it is released or the process ends, however it ends."""
    lock = FileLock(folder.resolve() / LOCK_FILE, thread_local=False, is_singleton=True)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise InputError(f"A server is already running the study in {folder}.") from None
    return lock
