"""The dice that the server throws. They follow from the session's secret seed alone."""

from collections.abc import Iterable

from design import Treatment
from lab.live.session import LiveSession
from lab.record.game import Game, roll_dice
from lab.record.subject import MatchingGroup
from solver.rules import faces_of

_FINE_DIE = range(2**32)


def throw(live: LiveSession, game: Game, move: str) -> tuple[int, ...]:
    """The dice of this move, if it were made now. Asking changes no later die."""
    dice, die = game.rules.dice_needed(game.state, move), faces_of(game.rules, game.state, move)
    if game.practice or not live.design.common_dice:
        return roll_dice(live.state.seed, game.id, len(game.steps), dice, die)
    turn, thrown = game.settings.place_of_dice(game.state, game.steps)
    name = f"{_matched_name(live, game)}/{turn}"
    # One fine draw for each die, so that dice with other faces come out high or low together.
    draws = [roll_dice(live.state.seed, name, thrown + k, 1, _FINE_DIE)[0] for k in range(dice)]
    return tuple(die[draw * len(die) // len(_FINE_DIE)] for draw in draws)


def count_groups(groups: Iterable[MatchingGroup], first: Treatment) -> int:
    """How many begin with this treatment. The nth group of each shares its seating and dice."""
    return sum(group.parts[0] is first for group in groups)


def _matched_name(live: LiveSession, game: Game) -> str:
    """The same for a table, and for that table in the nth group of every other treatment."""
    group = live.state.subjects[next(filter(None, game.seats))].group
    assert group is not None
    earlier = count_groups(live.state.groups[: group.number], group.parts[0])
    return f"common{earlier}-{game.id.partition('-')[2]}"
