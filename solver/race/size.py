"""Whether a race can be solved on this machine."""

import psutil

from solver.errors import TooLargeError
from solver.race.rules import Race


def check_size(race: Race) -> None:
    """Raises TooLargeError if the solution would not fit in memory. Solves nothing."""
    if (
        race.players > 30
        or 8 * race.players * race.goal**race.players > psutil.virtual_memory().total / 2
    ):
        raise TooLargeError(f"{race.players} players to {race.goal} would not fit in memory.")
