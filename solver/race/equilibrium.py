"""Finds an equilibrium of a whole race, cycle by cycle: a pure one if it can, else a mixed one."""

import gc
from dataclasses import dataclass, field
from functools import cache
from time import perf_counter
from typing import Final

import numpy as np

from solver.errors import JrgError
from solver.race.arrays import Floats, Ints
from solver.race.callbacks import Progress
from solver.race.cycles import SolvedSoFar, Work, empty_table, empty_work, menus_of, settle
from solver.race.mixtures import mixed_equilibria
from solver.race.rules import Method, Race
from solver.race.schedule import sweep

WINDOWS: Final = {"free-roll": 0.05, "commit": 0.2, "plan": 0.05}
"""How far from each seat's value after a bust, in log-odds, other equilibria are sought.
Commitments are fewer than totals to stop at, and further apart."""
EVERY_POLICY: Final = 1e12
WIDER: Final = (0.2, 1.0, EVERY_POLICY)
"""The windows that are tried when there is none so near."""


@dataclass
class Equilibrium:
    win: Floats
    mixes: dict[tuple[int, ...], float] = field(default_factory=dict)
    """Where the mover mixes: the chance of the safer of the two moves that tie."""
    counts: dict[tuple[int, ...], int] = field(default_factory=dict)
    """Where several equilibria were found: how many."""
    seconds: float = 0.0


def find_equilibrium(
    race: Race,
    rank: int = 0,
    progress: Progress | None = None,
    *,
    window: float | None = None,
    threads: int | None = None,
) -> Equilibrium:
    """Where a cycle has several, ranks them by their risk of busts, taking `rank` or the last."""
    window = WINDOWS[race.method] if window is None else window
    _start_up(race.method)
    began = perf_counter()
    # Two players' interests are opposed, so all their equilibria have the same values.
    found = _search(race, rank, progress, window if race.players > 2 else 0.0, threads)
    found.seconds = perf_counter() - began
    return found


@cache
def _start_up(method: Method) -> None:
    """Compiles or loads the kernels, and clears their garbage, which takes longer than a search."""
    _search(Race(2, 1, method), 0, None, 0.0, 1)
    gc.collect()


def _search(
    race: Race, rank: int, progress: Progress | None, window: float, threads: int | None
) -> Equilibrium:
    table = empty_table(race)
    shape = (race.goal,) * race.players + (race.players,)
    found = Equilibrium(table.win[: np.prod(shape)].reshape(shape))

    def visit(cycles: Ints) -> None:
        work, done = empty_work(table, cycles), 0
        while (done := settle(table, work, done, len(cycles), window, rank)) < len(cycles):
            _unsettled(table, work, done, rank, found)
            done += 1
        for index in np.flatnonzero(work.counts > 1):
            found.counts.update(dict.fromkeys(_rotations(cycles[index]), int(work.counts[index])))

    sweep(race, visit, progress, threads)
    return found


def _unsettled(table: SolvedSoFar, work: Work, index: int, rank: int, found: Equilibrium) -> None:
    """Solves a cycle with no pure equilibrium nearby."""
    rotations = _rotations(work.cycles[index])
    for window in (None, *WIDER):  # None stands for the menus that the first try has left.
        if window and settle(table, work, index, index + 1, window, rank) > index:
            return
        if mixtures := mixed_equilibria(menus_of(work), table.players):
            chosen = mixtures[min(rank, len(mixtures) - 1)]
            for state, values, caution in zip(rotations, *chosen, strict=False):
                found.win[state] = values
                if caution:
                    found.mixes[state] = float(caution)
            work.counts[index] = len(mixtures)
            return
    raise JrgError(f"No equilibrium was found at the scores {rotations[0]}.")


def _rotations(scores: Ints) -> list[tuple[int, ...]]:
    listed = tuple(scores.tolist())
    return [listed[seat:] + listed[:seat] for seat in range(len(listed))]
