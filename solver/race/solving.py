"""Solves a race once: finds an equilibrium, certifies it, and keeps it in memory and on disk."""

import os
import warnings
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Final, TypeVar
from zlib import crc32

from solver.errors import InputError, JrgError
from solver.race.callbacks import Progress
from solver.race.certified import Certified
from solver.race.die import die_text
from solver.race.rules import DEFAULT_MAX_DICE, USUAL_DIE, Race
from solver.race.size import check_rules, check_size

Result = TypeVar("Result", bound=Certified)

VERSION: Final = 3
"""Part of a cache entry's name. Raise it with any change to which equilibrium is found."""
TOLERANCE: Final = 1e-9
"""The most exploitability that a solution may have."""
REMEMBERED_BYTES: Final = 2**29
SEARCH_SHARE: Final = 0.25
"""Roughly the search's share of the time. The certificate takes the rest."""

_remembered: dict[tuple[Race, int], Certified] = {}
_remembering: Final = Lock()


def cache_folder() -> Path:
    """Where solutions are kept: `JRG_CACHE`, or else the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("JRG_CACHE") or user_cache_path("jrg", appauthor=False))


def recall(kind: type[Result], race: Race, rank: int, progress: Progress | None = None) -> Result:
    """The solution from memory, else from disk, else afresh."""
    check_rules(race)
    solution = _remembered.get((race, rank))
    if not isinstance(solution, kind):
        solution = replace(_stored(kind, _essentials(race), rank, progress), race=race)
    with _remembering:
        _remembered.pop((race, rank), None)
        while sum(old.win.nbytes for old in _remembered.values()) > REMEMBERED_BYTES:
            del _remembered[next(iter(_remembered))]
        _remembered[race, rank] = solution
    return solution


def compute(kind: type[Result], race: Race, rank: int, progress: Progress | None) -> Result:
    """The solution afresh, with its certificate."""
    check_size(race)
    from solver.race.certificate import certify
    from solver.race.equilibrium import find_equilibrium
    from solver.race.schedule import part

    found = find_equilibrium(race, rank, part(progress, 0, SEARCH_SHARE))
    found.win.flags.writeable = False
    mixes, counts = dict(sorted(found.mixes.items())), dict(sorted(found.counts.items()))
    claim = kind(race, found.win, float("nan"), found.seconds, mixes, counts, rank)
    gain = certify(race, claim.strategy, claim.win, part(progress, SEARCH_SHARE, 1))
    if not gain <= TOLERANCE:
        raise JrgError(f"The search found no equilibrium of {race}: a player can gain {gain:.3g}.")
    return replace(claim, exploitability=gain)


def _essentials(race: Race) -> Race:
    """The race without what makes no difference to its solution."""
    max_dice = race.max_dice if race.turns.in_dice else DEFAULT_MAX_DICE
    return Race(race.players, race.goal, race.method, max_dice, tuple(sorted(race.die)))


def _stored(kind: type[Result], race: Race, rank: int, progress: Progress | None) -> Result:
    path = _entry(race, rank)
    if solution := _read(kind, path, race, rank):
        return solution
    check_size(race)
    from filelock import FileLock

    with ExitStack() as stack:
        # The lock only saves a second process the work, so a read-only cache can do without.
        with suppress(OSError):
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        if solution := _read(kind, path, race, rank):
            return solution
        solution = compute(kind, race, rank, progress)
        try:
            solution.save(path)
        except OSError as error:
            warnings.warn(f"The solution could not be cached: {error}", stacklevel=2)
        return solution


def _entry(race: Race, rank: int) -> Path:
    method = f"{race.method}{race.max_dice if race.turns.in_dice else ''}"
    # A whole die can be too long for a name. Should two share a checksum, `_read` notices.
    die = "" if race.die == USUAL_DIE else f"-die{crc32(die_text(race.die).encode()):08x}"
    return cache_folder() / f"race{VERSION}-{method}{die}-{race.players}-{race.goal}-{rank}.npz"


def _read(kind: type[Result], path: Path, race: Race, rank: int) -> Result | None:
    with suppress(InputError, OSError):
        solution = kind.load(path)
        if (_essentials(solution.race), solution.rank) == (race, rank):
            return solution
    return None
