"""Solves a race once: finds an equilibrium, certifies it, and keeps it in memory and on disk."""

import os
import warnings
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Final

from solver.errors import InputError, JrgError
from solver.race.callbacks import Progress
from solver.race.rules import Race
from solver.race.size import check_size
from solver.race.solution import Solution

VERSION: Final = 3
"""Part of a cache entry's name. Raise it with any change to which equilibrium is found."""
TOLERANCE: Final = 1e-9
"""The most exploitability that a solution may have."""
REMEMBERED_BYTES: Final = 2**29
SEARCH_SHARE: Final = 0.25
"""Roughly the search's share of the time. The certificate takes the rest."""

_remembered: dict[tuple[Race, int], Solution] = {}
_remembering: Final = Lock()


def solve(race: Race, *, cache: bool = True, progress: Progress | None = None) -> Solution:
    """A certified equilibrium. `progress` is told the share of the work done, from 0 to 1."""
    return recall(race, 0, progress) if cache else _compute(race, 0, progress)


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("JRG_CACHE") or user_cache_path("jrg", appauthor=False))


def recall(race: Race, rank: int, progress: Progress | None = None) -> Solution:
    """The solution from memory, else from disk, else afresh."""
    solution = _remembered.get((race, rank)) or _stored(race, rank, progress)
    with _remembering:
        _remembered.pop((race, rank), None)
        while sum(old.win.nbytes for old in _remembered.values()) > REMEMBERED_BYTES:
            del _remembered[next(iter(_remembered))]
        _remembered[race, rank] = solution
    return solution


def _stored(race: Race, rank: int, progress: Progress | None) -> Solution:
    from filelock import FileLock

    check_size(race)
    method = f"commit{race.max_dice}" if race.method == "commit" else race.method
    method += "" if race.die == Race().die else "-die"
    path = cache_folder() / f"race{VERSION}-{method}-{race.players}-{race.goal}-{rank}.npz"
    with ExitStack() as stack:
        # The lock only saves a second process the work, so a read-only cache can do without.
        with suppress(OSError):
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        with suppress(InputError, OSError):
            solution = Solution.load(path)
            if race.method != "commit":
                solution = replace(solution, race=replace(solution.race, max_dice=race.max_dice))
            if (solution.race, solution.rank) == (race, rank):
                return solution
        solution = _compute(race, rank, progress)
        try:
            solution.save(path)
        except OSError as error:
            warnings.warn(f"The solution could not be cached: {error}", stacklevel=2)
        return solution


def _compute(race: Race, rank: int, progress: Progress | None) -> Solution:
    check_size(race)
    from solver.race.certificate import certify
    from solver.race.equilibrium import find_equilibrium
    from solver.race.schedule import part

    found = find_equilibrium(race, rank, part(progress, 0, SEARCH_SHARE))
    found.win.flags.writeable = False
    mixes, counts = dict(sorted(found.mixes.items())), dict(sorted(found.counts.items()))
    claim = Solution(race, found.win, float("nan"), found.seconds, mixes, counts, rank)
    gain = certify(race, claim.strategy, claim.win, part(progress, SEARCH_SHARE, 1))
    if not gain <= TOLERANCE:
        raise JrgError(f"The search found no equilibrium of {race}: a player can gain {gain:.3g}.")
    return replace(claim, exploitability=gain)
