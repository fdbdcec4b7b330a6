"""What a study remembers of the play that restores have taken out of its record."""

import json
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from lab.files import write_whole
from lab.record.known_sessions import LEDGER_PATH
from lab.study.payments.claims import Claim
from lab.study.payments.ledger import ledger_file
from lab.study.payments.promises import as_marked, read_promises
from solver.errors import InputError

RESTORES_FILE = "restores.json"
_FORMAT = 1


@dataclass(frozen=True)
class Restores:
    claims: tuple[Claim, ...] = ()
    """What people had earned in the records that were replaced."""
    gaps: tuple[str, ...] = ()
    """The time of each backup that was restored when no later record could be read."""

    def __or__(self, other: "Restores") -> "Restores":
        claims = dict.fromkeys((*self.claims, *other.claims))
        return Restores(tuple(claims), tuple(sorted({*self.gaps, *other.gaps})))


_RESTORES = TypeAdapter(Restores)


def read_restores(study: Path) -> Restores:
    path = study / RESTORES_FILE
    if not path.exists():
        return Restores()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= _FORMAT:
            return _RESTORES.validate_python(stored)
    except (ValueError, ArithmeticError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged. Put it back from the latest backup.") from None
    raise InputError(f"{path} comes from a newer jrg. Upgrade jrg.")


def write_restores(study: Path, restores: Restores) -> None:
    text = json.dumps({"format": _FORMAT, **asdict(restores)}, indent=1)
    write_whole(study / RESTORES_FILE, text, mode=0o600)


def paid_ids(study: Path) -> Mapping[str, Set[str]]:
    """The platform ids, casefolded, that were paid, or had finished in a record that has gone.

    With each id come the participant codes under which that happened.
    It is quick, and a damaged file does not fail it, since entry asks at every visit. The running
    server knows who finishes there, so its own promises are no reason to read again.
    """
    versions = []
    for path in (study / LEDGER_PATH, study / RESTORES_FILE):
        with suppress(OSError):
            stat = path.stat()
            versions.append((path.absolute(), stat.st_ino, stat.st_mtime_ns, stat.st_size))
    return _paid_ids(study, tuple(versions))


@lru_cache(maxsize=1)
def _paid_ids(study: Path, _versions: object) -> Mapping[str, Set[str]]:
    payments = []
    with suppress(InputError, OSError):
        payments += ledger_file(study).payments
    with suppress(InputError, OSError):
        payments += [claim.payment for claim in read_restores(study).claims if claim.final]
    with suppress(OSError):
        payments += [c.payment for c in as_marked(*read_promises(study)) if c.payment.has_code]
    places: dict[str, set[str]] = {}
    for payment in payments:
        if payment.platform_id and not payment.trial:
            places.setdefault(payment.platform_id, set()).add(payment.participant)
    return places
