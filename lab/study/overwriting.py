"""An export replaces only files that an earlier export of the same record wrote, unchanged."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from analysis.logs.manifest import SESSIONS_FILE
from lab.files import write_whole
from solver.errors import InputError

UNDER_WAY = ".export-under-way"
"""Lists the files that may be replaced, so that an interrupted export can be run again."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_replaceable(out: Path, drafts: Mapping[str, Path], restores: Mapping[str, int]) -> None:
    """`restores` says of each session in the record how often it has been restored."""
    present = {name: checksum(out / name) for name in drafts if (out / name).exists()}
    new, ours = [checksum(draft) for draft in drafts.values()], _written_here(out, restores)
    for name, found in present.items():
        if found not in (*ours, *new):
            raise InputError(
                f"{out / name} would be overwritten. It has been edited, or holds data that this "
                "study's record does not. Choose another --out, or move that file."
            )
    write_whole(out / UNDER_WAY, "\n".join([*present.values(), *new]))


def _written_here(out: Path, restores: Mapping[str, int]) -> list[str]:
    checksums = (out / UNDER_WAY).read_text().split() if (out / UNDER_WAY).exists() else []
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        earlier = json.loads((out / SESSIONS_FILE).read_bytes())
        # An export from before a restore can be the only copy of the moves that were lost.
        if all(restores[code] == s.get("restores", 0) for code, s in earlier["sessions"].items()):
            checksums += [file["sha256"] for file in earlier["files"].values()]
            checksums += [checksum(out / SESSIONS_FILE)]
            checksums += [earlier.get("codebook") or checksum(out / "codebook.md")]
    return checksums
