"""The work of `benchmarks/solver.py`. It exits with status 1 if a target is missed."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Annotated

import numpy as np
import typer
from numba import njit

from solver import Race, solve
from solver.race.die import die_text
from solver.race.equilibrium import EVERY_POLICY, find_equilibrium
from solver.race.rules import METHODS, USUAL_DIE
from solver.race.solving import TOLERANCE

PAIR, TRIO, FOUR, TRIO_COMMIT = Race(2, 100), Race(3, 60), Race(4, 60), Race(3, 60, "commit")
CERTIFIED = (
    [Race(2, 500)],
    [Race(3, goal) for goal in range(1, 101)],
    [TRIO_COMMIT],
    [Race(3, 100, "plan")],
    [Race(4, 30, "commit")],
    [Race(5, 30)],
    [FOUR],
    [Race(4, 100)],
)
WIDE_WINDOWS = {
    TRIO: EVERY_POLICY,
    Race(3, 100, "commit"): EVERY_POLICY,
    Race(3, 100): 0.5,
    FOUR: 0.2,
}
OTHER_DICE = (
    (0, 0, 3, 4, 5, 6),
    (0, 2, 3, 4),
    (0, 2, 3, 4, 5, 6, 7, 8, 9, 10),
    (0, 1, 2, 3, 4, 5),
    (0, 4, 4, 4, 4, 4),
    (0, 0, 0, *range(1, 18)),
)
MOST_GB = 6
TURN_SECONDS = 0.5


def main(
    yardstick: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="A compiled program of the paper's Appendix 1. Given a goal, it solves three "
            "players and prints its seconds first.",
        ),
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Rounds of timings.")] = 5,
    certify: Annotated[bool, typer.Option(help="Certify the large designs instead.")] = False,
    window: Annotated[bool, typer.Option(help="Check the search's window instead.")] = False,
    dice: Annotated[bool, typer.Option(help="Time other dice against the usual instead.")] = False,
) -> None:
    others = (
        (certify, _certificates()),
        (window, _windows()),
        (dice, _dice(repeats)),
    )
    checks = next((work for asked, work in others if asked), _speeds(yardstick, repeats))
    missed = False
    for met, line in checks:
        print("met   " if met else "MISSED", line, flush=True)
        missed |= not met
    raise typer.Exit(missed)


@njit(nogil=True)
def value_iteration(goal: int) -> float:
    """Neller and Presser's method for two players: iterate each layer of the score sum to 1e-9."""
    win = np.zeros((goal, goal, goal + 6))
    for own in range(goal):
        win[own, :, goal - own :] = 1
    for layer in range(2 * goal - 2, -1, -1):
        change = 1.0
        while change > 1e-9:
            change = 0.0
            for own in range(max(0, layer - goal + 1), min(layer, goal - 1) + 1):
                rival = layer - own
                for total in range(goal - own - 1, -1, -1):
                    roll = 1 - win[rival, own, 0]
                    for face in range(2, 7):
                        roll += win[own, rival, total + face]
                    value = max(roll / 6, 1 - win[rival, own + total, 0]) if total else roll / 6
                    change = max(change, abs(value - win[own, rival, total]))
                    win[own, rival, total] = value
    return float(win[0, 0, 0])


def _baseline_seconds() -> float:
    began = process_time()
    value_iteration(PAIR.goal)
    return process_time() - began


def _paper_seconds(yardstick: Path) -> float:
    """Its own figure, or its processor time where a busy machine has made that the smaller."""
    before = sum(os.times()[2:4])
    printed = subprocess.check_output([yardstick.resolve(), str(TRIO.goal)], text=True)
    return min(float(printed.split()[0]), sum(os.times()[2:4]) - before or np.inf)


def _search_seconds(race: Race, threads: int | None = None) -> float:
    """The same figure as `Solution.seconds`, without waiting for the certificate."""
    began = process_time()
    seconds = find_equilibrium(race, threads=threads).seconds
    # A busy machine keeps a search waiting. Windows counts processor time too coarsely to tell.
    return seconds if sys.platform == "win32" else min(seconds, process_time() - began)


def _best_times(works: dict[str, Callable[[], float]], repeats: int) -> list[float]:
    """The works take turns, so that a busy spell on the machine does not fall on one alone."""
    least = dict.fromkeys(works, np.inf)
    for _ in range(repeats):
        for name, seconds in works.items():
            until = perf_counter() + TURN_SECONDS
            while perf_counter() < until:
                least[name] = min(least[name], seconds())
    for name, best in least.items():
        print(f"{best:10.4f} s  {name}", flush=True)
    return list(least.values())


def _speeds(yardstick: Path | None, repeats: int) -> Iterator[tuple[bool, str]]:
    gap = abs(value_iteration(PAIR.goal) - solve(PAIR, cache=False).start[0])
    works: dict[str, Callable[[], float]] = {
        "value iteration by layers, 2 players to 100": _baseline_seconds,
        **{_name(race): partial(_search_seconds, race) for race in (PAIR, TRIO, TRIO_COMMIT, FOUR)},
        f"{_name(TRIO)}, on one thread": partial(_search_seconds, TRIO, 1),
    }
    if yardstick:
        works["the yardstick, 3 players to 60"] = partial(_paper_seconds, yardstick)
    baseline, pair, trio, commit, four, alone, *papers = _best_times(works, repeats)
    yield gap < 1e-7, f"value iteration agrees to {gap:.1e}"
    yield baseline / pair >= 10, f"2 players: {baseline / pair:.1f} times as fast (target 10)"
    yield commit / trio <= 5, f"commit: {commit / trio:.2f} times free roll's time (at most 5)"
    for paper in papers:
        yield (
            paper / trio >= 100,
            f"3 players: {paper / trio:.0f} times as fast (target 100); "
            f"{paper / alone:.0f} on one thread",
        )
        yield four / paper <= 2.4, f"4 players: {four / paper:.2f} times its time (at most 2.4)"


def _dice(repeats: int) -> Iterator[tuple[bool, str]]:
    for usual in (replace(race, method=method) for race in (PAIR, TRIO) for method in METHODS):
        races = [usual, *(replace(usual, die=die) for die in OTHER_DICE)]
        rounds = [[_processor_seconds(race) for race in races] for _ in range(repeats)]
        first, *others = np.min(rounds, axis=0)
        for race, (search, whole) in zip(races[1:], others / first, strict=True):
            line = f"{_name(race)}: search {search:.1f}, whole solve {whole:.1f} times the usual"
            yield max(search, whole) <= 3, f"{line} die's time (at most 3)"


def _processor_seconds(race: Race) -> tuple[float, float]:
    """Of the search on one thread, and of a whole solve."""
    began = process_time()
    find_equilibrium(race, threads=1)
    searched = process_time()
    solve(race, cache=False)
    return searched - began, process_time() - searched


def _certificates() -> Iterator[tuple[bool, str]]:
    for races in CERTIFIED:
        worst, began = 0.0, perf_counter()
        for race in races:
            solution = solve(race, cache=False)
            worst = max(worst, solution.exploitability)
        yield (
            worst <= TOLERANCE,
            f"{_name(race)}{' and every lower goal' * (len(races) > 1)}: exploitability "
            f"{worst:.1e}, search {solution.seconds:.2f} s, in all {perf_counter() - began:.1f} s, "
            f"{len(solution.mixes)} mixed, {len(solution.counts)} flagged, start {solution.start}",
        )
        del solution
    peak = _peak_bytes() / 1e9
    yield peak < MOST_GB, f"peak memory {peak:.2f} GB (under {MOST_GB})"


def _windows() -> Iterator[tuple[bool, str]]:
    for race, window in WIDE_WINDOWS.items():
        usual, wide = find_equilibrium(race).counts, find_equilibrium(race, window=window).counts
        yield usual == wide, f"{_name(race)}: {len(usual)} flagged; within {window:g}, {len(wide)}"


def _peak_bytes() -> int:
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset)
    from resource import RUSAGE_SELF, getrusage

    return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _name(race: Race) -> str:
    die = "" if race.die == USUAL_DIE else f", die {die_text(race.die)}"
    return f"{race.method}, {race.players} players to {race.goal}{die}"
