"""The advice on a choice. It is stored with the move, as the page showed it."""

from dataclasses import dataclass
from functools import lru_cache

from solver.race.rules import Race, RaceState

_REMEMBERED_CHOICES = 1024
"""A page asks for the same advice again with every view, until the next choice."""


@dataclass(frozen=True)
class ShownAdvice:
    """Either the best move, or each move with its chance of winning in thousandths."""

    best: str = ""
    chances: tuple[tuple[str, int], ...] = ()

    def __str__(self) -> str:
        listed = (f"{move} {thousandths / 1000:.3f}" for move, thousandths in self.chances)
        return self.best or "; ".join(listed)


@lru_cache(maxsize=_REMEMBERED_CHOICES)
def advise(race: Race, state: RaceState, with_chances: bool) -> ShownAdvice:
    """What the equilibrium says in a state in which a player is to choose."""
    from solver.race.solution import solve

    solution = solve(race)
    if not with_chances:
        return ShownAdvice(best=solution.best_move(state))
    values = list(solution.move_values(state).items())
    if race.method == "plan":
        # Every higher plan is the same as one for the points still needed.
        values = values[: race.goal - state.scores[state.mover]]
    return ShownAdvice(chances=tuple((move, round(1000 * chance)) for move, chance in values))
