"""The order in which cycles are solved, and the threads that share them.

Scores never fall, so a cycle needs only the cycles with higher scores. The scores are cut into
tiles, small enough for the processor's cache. Tiles whose corners have the same sum are independent
of each other, and are solved side by side, from the highest sum down.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Final

import numpy as np
from numba import config, njit

from solver.race.callbacks import Progress
from solver.race.dice import Ints
from solver.race.rules import Race

TILE: Final = 1000
"""About how many score tuples a tile holds."""
BATCH: Final = 20_000
"""About how many cycles a thread takes at a time."""
WORTH_THREADS: Final = 50_000
"""Races with fewer score tuples are over before a thread would start."""


@njit(cache=True, nogil=True)
def _cycles(corners: Ints, side: int, goal: int, out: Ints) -> int:
    """Writes one rotation of each cycle of these tiles to `out`, highest first. How many."""
    players, count = corners.shape[1], 0
    for corner in corners:
        for seat in range(players):
            out[count, seat] = min(corner[seat] + side, goal) - 1
        seat = 0
        while seat >= 0:
            scores = out[count]
            count += _leads(scores, corner)
            for seat in range(players):
                out[count, seat] = scores[seat]
            seat = players - 1
            while seat >= 0 and out[count, seat] == corner[seat]:
                out[count, seat] = min(corner[seat] + side, goal) - 1
                seat -= 1
            if seat >= 0:
                out[count, seat] -= 1
    return count


@njit(inline="always")
def _leads(scores: Ints, corner: Ints) -> bool:
    """Whether no rotation of the scores within the same tile comes before them."""
    players = len(scores)
    for shift in range(1, players):
        order, other = 0, shift
        for seat in range(players):
            if corner[other] != corner[seat]:
                order = 0
                break
            order = order or scores[other] - scores[seat]
            other = other + 1 if other + 1 < players else 0
        if order < 0:
            return False
    return True


def cycles_in(corners: Ints, side: int, goal: int) -> Ints:
    out = np.empty((len(corners) * side ** corners.shape[1] + 1, corners.shape[1]), np.int64)
    return out[: _cycles(corners, side, goal, out)]


def levels(race: Race, side: int) -> list[Ints]:
    """The tiles' corners, grouped by their sum, highest first."""
    across = -(-race.goal // side)
    corners = cycles_in(np.zeros((1, race.players), np.int64), across, across) * side
    corners = corners[np.argsort(-corners.sum(axis=1), kind="stable")]
    return np.split(corners, np.flatnonzero(np.diff(corners.sum(axis=1))) + 1)


def part(progress: Progress | None, start: float, end: float) -> Progress | None:
    """Reports a stage's progress as this part of the whole."""
    return (lambda share: progress(start + (end - start) * share)) if progress else None


def sweep(
    race: Race,
    visit: Callable[[Ints], None],
    progress: Progress | None = None,
    threads: int | None = None,
) -> None:
    """Calls `visit` on batches of cycles, each after all that it depends on."""
    if race.method == "plan" or race.die != Race().die:
        raise NotImplementedError("The solver does not yet take plans or other dice.")
    if race.goal**race.players < WORTH_THREADS:
        threads = 1
    threads = threads or config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    side = min(race.goal, max(2, round(TILE ** (1 / race.players))))
    tiles = levels(race, side)
    most = max(1, BATCH // side**race.players)
    done, total = 0, sum(map(len, tiles))

    def drain(shares: Iterator[Ints], report: Progress | None) -> None:
        nonlocal done
        for corners in shares:
            visit(cycles_in(corners, side, race.goal))
            done += len(corners)
            if report:
                report(done / total)

    with ThreadPoolExecutor(threads) as pool:
        for level in tiles:
            count = min(len(level), max(threads, -(-len(level) // most)))
            shares = iter([level[first::count].copy() for first in range(count)])
            helpers = [pool.submit(drain, shares, None) for _ in range(min(threads, count) - 1)]
            try:
                drain(shares, progress)
            finally:
                list(shares)  # After Ctrl-C, leaves the helpers nothing more to start.
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
