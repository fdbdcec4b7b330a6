"""Plays a log through the rules. That is its audit, and gives each row's state.

A game may stop at any row, but none may be missing before that.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd

from analysis.logs.rows import refuse_each
from jrg.games.bidding.analysis.codebook import BID
from jrg.games.bidding.settings import BiddingSettings
from solver.bidding.rules import TOSS, Bid, Bidding, BiddingState, board_move
from solver.errors import IllegalMoveError
from solver.rules import CHANCE, FORFEIT, SIDES

Row = dict[Any, Any]


class Decision(NamedTuple):
    rules: Bidding
    seat: int
    bid: Bid | None
    """None for a move."""
    before: BiddingState
    after: BiddingState
    """After the move, or once both bids are in. If the log ends first, the bid is still sealed."""


def replay(log: pd.DataFrame) -> Iterator[list[Decision]]:
    """Each game's decisions, one for each row of a log that is in order of play."""
    problems: dict[Any, str] = {}
    for _, rows in groupby(log.assign(row=log.index).to_dict("records"), itemgetter("game")):
        yield _game(list(rows), problems)
    refuse_each(log, problems)


def settings_of(row: Row) -> BiddingSettings:
    """From a game's first row. Its piles are for the label alone, and may be any."""
    own, rival = row["chips"] or 0, row["rival_chips"] or 0
    first, second = (own, rival) if row["seat"] == 1 else (rival, own)
    return _settings(row["board"], row["size"], row["turns"], first, second)


@lru_cache(maxsize=64)
def _settings(board: Any, size: Any, turns: Any, first: int, second: int) -> BiddingSettings:
    return BiddingSettings.model_construct(
        board=board, size=size, turns=turns, chips=second, extra_chips=first - second
    )


def _game(rows: list[Row], problems: dict[Any, str]) -> list[Decision]:
    """Stops at an impossible row, and notes it in `problems`."""
    rules = settings_of(rows[0]).rules
    star = rows[0]["seat"] - 1 if rows[0]["star"] else 2 - rows[0]["seat"]
    state = rules.start()._replace(star=star)
    decisions: list[Decision] = []
    for row in rows:
        try:
            decisions.append(_decide(rules, state, row))
        except IllegalMoveError as error:
            problems[row["row"]] = str(error)
            break
        state = decisions[-1].after
        if decisions[-1].bid is not None and state.mover is not None:
            decisions[-2] = decisions[-2]._replace(after=state)
    return decisions


def _decide(rules: Bidding, state: BiddingState, row: Row) -> Decision:
    seat = row["seat"] - 1
    if rules.movers(state) == (CHANCE,):
        state = rules.apply(state, CHANCE, TOSS, [SIDES if seat else 1])
    _check_state(rules, state, seat, row)
    bid = Bid(row["bid"], bool(row["bid_star"])) if row["action"] == BID else None
    name = row["move"].lower()
    move = bid.move if bid else FORFEIT if name == FORFEIT else board_move(name)
    try:
        return Decision(rules, seat, bid, state, rules.apply(state, seat, move))
    except IllegalMoveError:
        if bid:
            why = f"the bid of {bid} cannot be paid from the pile of {state.pile(seat)}."
        else:
            why = f"seat {seat + 1} has no move {row['move']!r} in the position {state.position}."
        raise IllegalMoveError(why) from None


def _check_state(rules: Bidding, state: BiddingState, seat: int, row: Row) -> None:
    if state.winners:
        raise IllegalMoveError(f"game {row['game']!r} was already over.")
    due = "bid" if state.mover is None else "move"
    if (row["turn"], row["action"]) != (state.turn, due) or seat not in rules.movers(state):
        seats = " or ".join(str(mover + 1) for mover in rules.movers(state))
        raise IllegalMoveError(
            f"game {row['game']!r} awaits a {due} in turn {state.turn} from seat {seats}, "
            f"not a {row['action']} in turn {row['turn']} from seat {seat + 1}."
        )
    if rules.turns == "bidding":
        held = (*state.pile(seat), state.piles[1 - seat])
        for name, value in zip(("chips", "star", "rival_chips"), held, strict=True):
            if row[name] != value:
                raise IllegalMoveError(f"{name} is {row[name]}, but the bids have left {value:d}.")
