"""Writing files that are whole or absent, even if the program or the power stops."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 1.0)


def write_whole(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Replaces the file in one step. Text is written as UTF-8, with its line ends as they are."""
    with draft_of(path, mode) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def draft_of(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if the block ends without an error."""
    draft = path.with_name(f".{path.name}.partial")
    draft.unlink(missing_ok=True)
    draft.touch(mode)
    try:
        yield draft
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: Path, path: Path) -> None:
    """Renames a file or a folder. Its contents reach the disk first, and then its new name."""
    for file in filter(Path.is_file, (draft, *draft.rglob("*"))):
        _flush(file, os.O_RDWR)
    _rename(draft, path)
    # Windows, and some network drives, cannot flush a folder.
    with suppress(OSError):
        _flush(path.parent, os.O_RDONLY)


def _rename(draft: Path, path: Path) -> None:
    """Windows refuses while either is open, as it often briefly is in a virus scanner."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    try:
        draft.replace(path)
    except PermissionError:
        raise PermissionError(
            f"{path} cannot be replaced. If it is open in another program, close it there."
        ) from None


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # On macOS, fsync leaves the data in the drive's cache. Not every drive can do more.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
