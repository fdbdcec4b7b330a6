"""Whether a race can be solved on this machine."""

from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Final

from solver.errors import InputError, TooLargeError
from solver.race.rules import Race

MOST_PLAYERS: Final = 16
MOST_GOAL: Final = 2000
MOST_DICE: Final = 200
BYTES_PER_VALUE: Final = 12
"""Eight for the solution, and four for its certificate."""
USABLE_MEMORY: Final = 0.8
CONTAINER_LIMIT: Final = Path("/sys/fs/cgroup/memory.max")


def check_size(race: Race, bytes_per_value: int = BYTES_PER_VALUE) -> None:
    """Raises TooLargeError if the race is past the solver's limits. Solves nothing.

    Parameters
    ----------
    race
        The game. A subclass of `Race` that changes the rules is refused too, with InputError.
    bytes_per_value
        The memory that each of the `players * goal ** players` values takes.

    Examples
    --------
    >>> check_size(Race(players=3, goal=100))
    """
    check_rules(race)
    check_limits(race)
    needed = bytes_per_value * race.players * race.goal**race.players
    usable = USABLE_MEMORY * _memory()
    if needed > usable:
        raise TooLargeError(
            f"Solving {race.players} players to {race.goal} needs {needed / 1e9:,.1f} GB of "
            f"memory, and this machine can spare {usable / 1e9:,.1f} GB. Try a lower goal."
        )


def check_limits(race: Race) -> None:
    """Raises TooLargeError if the race is past the limits that hold on any machine."""
    for name, value, most in (
        ("players", race.players, MOST_PLAYERS),
        ("points as the goal", race.goal, MOST_GOAL),
        ("dice", race.max_dice if race.turns.in_dice else 0, MOST_DICE),
    ):
        if value > most:
            raise TooLargeError(f"The solver takes at most {most} {name}, not {value}.")


def check_rules(race: Race) -> None:
    """Raises InputError if the race has rules of its own, since the solver would ignore them."""
    if not isinstance(race, Race):
        raise InputError(f"The solver takes a Race, not {type(race).__name__}.")
    settings = {field.name for field in fields(Race)}
    changed = [
        name
        for name, rule in vars(Race).items()
        if not name.startswith("__") and name not in settings
        if getattr(type(race), name) is not rule
    ]
    if changed:
        raise InputError(
            f"{type(race).__name__} changes the race's {', '.join(changed)}, which the solver "
            "would ignore. It knows only Race's players, goal, method, max_dice and die."
        )


def _memory() -> int:
    import psutil

    total = int(psutil.virtual_memory().total)
    # In a container psutil sees the host's memory, and passing the real limit kills the server.
    with suppress(OSError, ValueError):
        return min(total, int(CONTAINER_LIMIT.read_text()))
    return total
