"""What a person has earned. Money is Decimal throughout, and a part of a cent rounds up."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from itertools import accumulate, pairwise
from random import Random
from typing import Any, Literal, NamedTuple

from design.design import Design
from design.outcome import Outcome
from design.treatment import Treatment

CENT = Decimal("0.01")
ZERO = Decimal("0.00")

Reason = Literal[
    "show_up",
    "waiting",
    "won",
    "tied",
    "lost",
    "score",
    "replaced",
    "not_drawn",
    "app",
    "answer",
    "budget",
    "price",
    "no_debt",
    "rounding",
]


class Line(NamedTuple):
    reason: Reason
    amount: Decimal
    game: int = 0
    """On a game's line, its place among all the person's games, from 1."""
    quantity: int = 0
    """The seconds waited, or the points scored."""
    name: str = ""
    """The app or the question that paid it."""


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


def app_line(app: str, amount: Decimal) -> Line:
    return Line("app", _cents(amount), name=app)


def paid_games(design: Design, part: Treatment) -> Decimal:
    """How many of a part's games can be expected to count toward a person's pay."""
    if design.paid_games:
        all_games = sum(other.games for other in design.played_with(part))
        return Decimal(design.paid_games * part.games) / all_games
    return Decimal(part.paid_games or part.games)


def drawn_games(design: Design, parts: Sequence[Treatment], chance: Random) -> frozenset[int]:
    """Which of one person's games count toward their pay, numbered through all parts."""
    pools = [(part.games, part.paid_games) for part in parts]
    if design.paid_games:
        pools = [(sum(part.games for part in parts), design.paid_games)]
    drawn: list[int] = []
    first = 1
    for games, paid in pools:
        drawn += chance.sample(range(first, first + games), paid or games)
        first += games
    return frozenset(drawn)


def earnings(
    design: Design,
    outcome: Outcome,
    games: Sequence[Line] = (),
    drawn: frozenset[int] = frozenset(),
    seconds_waited: int = 0,
    tasks: Sequence[Line] = (),
) -> tuple[Line, ...]:
    """Every line of one person's pay. `tasks` are the lines earned outside the games.

    In the lab, everyone who came gets the show-up fee. Online, those who decline or fail the quiz
    return the study unpaid, as the platforms ask.
    """
    if design.online and outcome in (Outcome.DECLINED, Outcome.FAILED_QUIZ):
        return ()
    fee = [Line("show_up", _cents(design.show_up_fee))] if design.show_up_fee else []
    lines: list[Line] = []
    longest = design.lobby_seconds * (len(design.sequences[0]) + len(design.apps.own))
    seconds = min(seconds_waited, longest or seconds_waited)
    if design.waiting_pay and seconds:
        lines.append(Line("waiting", _cents(design.waiting_pay * seconds / 60), quantity=seconds))
    lines += [line if line.game in drawn else Line("not_drawn", ZERO, line.game) for line in games]
    lines += tasks
    if (balance := total(lines)) < 0:
        # An app can make a loss, but the fee for taking part was promised.
        lines.append(Line("no_debt", -balance))
    return _rounded(design, [*fee, *lines])


def fee_in(lines: Sequence[Line]) -> Decimal:
    return total([line for line in lines if line.reason == "show_up"])


def _rounded(design: Design, lines: Sequence[Line]) -> tuple[Line, ...]:
    """Lines in the decimals that are shown, which add up to the total rounded up once."""
    unit = CENT if design.decimals else Decimal(1)
    sums = [ZERO, *(_up(part, unit) for part in accumulate(line.amount for line in lines))]
    shown = [
        line._replace(amount=b - a) for line, (a, b) in zip(lines, pairwise(sums), strict=True)
    ]
    if rest := _up(sums[-1], design.round_to) - sums[-1]:
        shown.append(Line("rounding", rest))
    return tuple(shown)


def _up(amount: Decimal, unit: Decimal) -> Decimal:
    return _cents((amount / unit).to_integral_value(ROUND_CEILING) * unit)


def total(lines: Sequence[Line]) -> Decimal:
    return sum((line.amount for line in lines), ZERO)


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_CEILING)
