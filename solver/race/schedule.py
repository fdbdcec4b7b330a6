"""The order in which cycles are solved, and the threads that share them.

Scores never fall, so a cycle needs only the cycles with higher scores. The scores are cut into
tiles, small enough for the processor's cache. Tiles whose corners have the same sum are independent
of each other, and are solved side by side, from the highest sum down.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Final

import numpy as np
from numba import config

from solver.race.arrays import Ints
from solver.race.callbacks import Progress
from solver.race.rules import Race

TILE: Final = 1000
"""About how many score tuples a tile holds."""
BATCH: Final = 20_000
"""About how many cycles a thread takes at a time."""
WORTH_THREADS: Final = 50_000
"""Races with fewer score tuples are over before a thread would start."""


@lru_cache(maxsize=32)
def _box(sides: tuple[int, ...], period: int) -> Ints:
    """The tuples in a box, highest first. Of those that a rotation by `period` joins, the least."""
    tuples = np.indices(sides).reshape(len(sides), -1)[:, ::-1]
    numbers = [
        np.ravel_multi_index(tuple(np.roll(tuples, -shift, axis=0)), sides)
        for shift in range(0, len(sides), period)
    ]
    return np.ascontiguousarray(tuples.T[numbers[0] == np.min(numbers, axis=0)], np.int64)


def cycles_in(corners: Ints, side: int, goal: int) -> Ints:
    """One rotation of each cycle of these tiles, highest first."""
    boxes = [
        _box(tuple(min(side, goal - score) for score in corner), _period(corner))
        for corner in corners.tolist()
    ]
    cycles = np.concatenate(boxes)
    cycles += corners.repeat(list(map(len, boxes)), axis=0)
    return cycles


def _period(scores: list[int]) -> int:
    return next(n for n in range(1, len(scores) + 1) if scores[n:] + scores[:n] == scores)


def levels(race: Race, side: int) -> list[Ints]:
    """The tiles' corners, grouped by their sum, highest first."""
    corners = _box((-(-race.goal // side),) * race.players, 1) * side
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
    threads = threads or config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    side = min(race.goal, max(2, round(TILE ** (1 / race.players))))
    tiles = levels(race, side)
    if race.goal**race.players < WORTH_THREADS:
        visit(cycles_in(np.concatenate(tiles), side, race.goal))
        if progress:
            progress(1)
        return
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
