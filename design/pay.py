"""What a person has earned. Money is Decimal throughout, and a part of a cent rounds up."""

from collections.abc import Sequence
from decimal import ROUND_UP, Decimal
from random import Random
from typing import Any, Literal, NamedTuple

from design.design import Design
from design.outcome import Outcome
from design.treatment import Treatment

CENT = Decimal("0.01")
ZERO = Decimal("0.00")

Reason = Literal["show_up", "waiting", "won", "tied", "lost", "score", "replaced", "not_drawn"]


class Line(NamedTuple):
    reason: Reason
    amount: Decimal
    game: int = 0
    """The game's number, from 1, on a game's line."""
    quantity: int = 0
    """The seconds waited, or the points scored."""


def game_line(treatment: Treatment, game: int, state: Any, seat: int) -> Line:
    """What a finished game pays the person in `seat`, if it is among the paid ones."""
    points = treatment.game.points_paid(state, seat)
    if points is not None:
        return Line("score", _cents(points * treatment.point_value), game, points)
    winners = treatment.game.rules.winners(state)
    if seat not in winners:
        return Line("lost", ZERO, game)
    reason: Reason = "won" if len(winners) == 1 else "tied"
    return Line(reason, _cents(treatment.prize / len(winners)), game)


def drawn_games(treatment: Treatment, chance: Random) -> frozenset[int]:
    """The numbers of the games that count toward one person's pay."""
    numbers = range(1, treatment.games + 1)
    return frozenset(chance.sample(numbers, treatment.paid_games or treatment.games))


def earnings(
    design: Design,
    outcome: Outcome,
    games: Sequence[Line] = (),
    drawn: frozenset[int] = frozenset(),
    seconds_waited: int = 0,
) -> tuple[Line, ...]:
    """Every line of one person's pay.

    In the lab, everyone who came gets the show-up fee. Online, those who decline or fail the quiz
    return the study unpaid, as the platforms ask.
    """
    if design.online and outcome in (Outcome.DECLINED, Outcome.FAILED_QUIZ):
        return ()
    lines = [Line("show_up", _cents(design.show_up_fee))]
    seconds = min(seconds_waited, design.lobby_seconds or seconds_waited)
    if design.waiting_pay and seconds:
        lines.append(Line("waiting", _cents(design.waiting_pay * seconds / 60), quantity=seconds))
    lines += [line if line.game in drawn else Line("not_drawn", ZERO, line.game) for line in games]
    return tuple(lines)


def total(lines: Sequence[Line]) -> Decimal:
    return sum((line.amount for line in lines), ZERO)


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_UP)
