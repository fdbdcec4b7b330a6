"""The list that a study's folder keeps of its sessions, so that a lost record is noticed.

Otherwise a study would start afresh, and say that nobody is owed anything.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path

from lab.files import write_whole
from solver.errors import InputError

KNOWN_SESSIONS_FILE = "known_sessions.json"
OTREE_FILE = "db.sqlite3"
LEDGER_PATH = "payments/ledger.json"


def read(study: Path) -> list[str] | None:
    """None for a folder that keeps no list yet. Raises InputError after an interrupted restore."""
    path = study / KNOWN_SESSIONS_FILE
    try:
        stored = json.loads(path.read_bytes())
        sessions, restoring = list(map(str, stored["sessions"])), stored["restoring"]
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Delete it, and the server makes it anew.") from None
    if restoring:
        raise InputError(f"A restore of {study} has not finished. Run jrg restore again.")
    return sessions


def write(study: Path, sessions: Iterable[str], restoring: bool = False) -> None:
    home = original_of(study) or study.resolve()
    contents = {"sessions": list(sessions), "restoring": restoring, "home": str(home)}
    write_whole(study / KNOWN_SESSIONS_FILE, json.dumps(contents) + "\n")


def original_of(study: Path) -> Path | None:
    """The folder that this one was copied from, as long as that still holds the study."""
    with suppress(OSError, ValueError, KeyError, TypeError, InputError):
        stored = json.loads((study / KNOWN_SESSIONS_FILE).read_bytes())
        home = Path(stored["home"])
        if not home.samefile(study) and set(read(home) or ()) & set(stored["sessions"]):
            return home
    return None


def check(study: Path, known: list[str] | None, held: Collection[str]) -> None:
    """Refuses a record that holds less than the folder knows of."""
    if known is None:
        traces = [] if held else _traces_of_play(study)
        lost = "its sessions"
    else:
        missing = [code for code in known if code not in held]
        traces = [KNOWN_SESSIONS_FILE] if missing else []
        lost = f"{len(missing)} of its sessions ({', '.join(missing[:5])})"
    if traces:
        raise InputError(
            f"The study in {study} has been run, but its record is missing or lacks {lost}. "
            "Check DATABASE_URL, put record.sqlite3 back, or use jrg restore. To go on without "
            f"them, move away {' and '.join(traces)}."
        )


def _traces_of_play(study: Path) -> list[str]:
    """What shows that a folder without the list has had real sessions."""
    traces = [LEDGER_PATH] if (study / LEDGER_PATH).exists() else []
    if (study / OTREE_FILE).exists():
        with suppress(sqlite3.Error), closing(sqlite3.connect(study / OTREE_FILE)) as otree:
            if otree.execute("SELECT 1 FROM otree_session WHERE NOT is_demo").fetchone():
                traces.append(OTREE_FILE)
    return traces
