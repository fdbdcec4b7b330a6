"""The auction for each move, over any board.

Both players seal a bid. The higher bidder pays it to the other, and moves. The holder of the * chip
may add it to a bid: it then wins a tie, and passes with the bid if that wins. Kept back, it loses a
tie. The second seat starts with it. With random turns a toss replaces the auction.

A forfeited bid is a bid of nothing, without the *. A forfeited move is lost, though paid for, and a
player who forfeits FORFEITS_TO_LOSE moves loses the game, so that every game ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Final, Literal, NamedTuple

from solver.bidding.board import SEATS, Board
from solver.errors import IllegalMoveError, InputError, unknown
from solver.rules import CHANCE, FORFEIT, SIDES

Turns = Literal["bidding", "random"]
TURNS: Final = ("bidding", "random")
TOSS: Final = "toss"
FORFEITS_TO_LOSE: Final = 3


class Bid(NamedTuple):
    chips: int
    star: bool = False

    def __str__(self) -> str:
        return f"{self.chips}{'*' * self.star}"

    @property
    def move(self) -> str:
        return f"bid {self}"


SEALED: Final = Bid(-1)
"""What a seat sees in place of the rival's bid."""


def bid_in(move: str) -> Bid:
    """The bid that a legal move of the auction makes."""
    if move == FORFEIT:
        return Bid(0)
    return Bid(int(move.removeprefix("bid ").removesuffix("*")), move.endswith("*"))


def board_move(name: str) -> str:
    """The move that plays the board's move of this name."""
    return f"move {name}"


def name_in(move: str) -> str:
    return move.removeprefix("move ")


class Turn(NamedTuple):
    mover: int
    bids: tuple[Bid, ...] = ()
    """By seat; none after a toss."""
    move: str | None = None
    """The board's move, or FORFEIT, once it is made."""


class BiddingState(NamedTuple):
    position: Any
    piles: tuple[int, ...]
    star: int = 1
    """The seat that holds the * chip."""
    bids: tuple[Bid | None, ...] = (None, None)
    """The open auction's bids, by seat."""
    history: tuple[Turn, ...] = ()
    winners: tuple[int, ...] = ()

    @property
    def mover(self) -> int | None:
        """The seat that has won the right to move, and has yet to use it."""
        return self.history[-1].mover if self.history and self.history[-1].move is None else None

    @property
    def turn(self) -> int:
        """The number of the turn under way, from 1. A turn is an auction or toss, and its move."""
        return len(self.history) + (self.mover is None)

    def pile(self, seat: int) -> Bid:
        """All that this seat has, as a bid."""
        return Bid(self.piles[seat], self.star == seat)

    def sure_bid(self, seat: int) -> Bid:
        """The least bid that beats all the rival has. It may be more than the seat can pay."""
        return Bid(self.piles[1 - seat] + (self.star != seat), self.star == seat)


@dataclass(frozen=True)
class Bidding:
    """A board game whose moves go to the higher bidder, or with `turns="random"` to a toss.

    Parameters
    ----------
    board
        The game that is played, such as `Hex(11)`.
    chips
        Each seat's at the start.
    turns
        "bidding" or "random".
    """

    board: Board[Any]
    chips: tuple[int, int] = (100, 100)
    turns: Turns = "bidding"

    def __post_init__(self) -> None:
        if self.turns not in TURNS:
            raise unknown("kind of turns", str(self.turns), TURNS)
        if len(self.chips) != len(SEATS) or min(self.chips) < 0:
            raise InputError(f"chips must be two piles of 0 or more, not {self.chips!r}.")

    @property
    def players(self) -> int:
        return len(SEATS)

    def start(self) -> BiddingState:
        position = self.board.start()
        return BiddingState(position, self.chips, winners=self.board.winners(position))

    def movers(self, state: BiddingState) -> tuple[int, ...]:
        if state.winners:
            return ()
        if state.mover is not None:
            return (state.mover,)
        if self.turns == "random":
            return (CHANCE,)
        return tuple(seat for seat in SEATS if state.bids[seat] is None)

    def legal_moves(self, state: BiddingState, seat: int) -> Sequence[str]:
        if seat not in self.movers(state):
            return ()
        if seat == CHANCE:
            return (TOSS,)
        if state.mover is None:
            chips, star = state.pile(seat)
            return _bids(sum(state.piles), star)[: (chips + 1) * (1 + star)]
        return [board_move(name) for name in self.board.moves(state.position, seat)]

    def dice_needed(self, state: BiddingState, move: str) -> int:
        return int(move == TOSS)

    def apply(
        self, state: BiddingState, seat: int, move: str, faces: Sequence[int] = ()
    ) -> BiddingState:
        legal = self.legal_moves(state, seat)
        if move not in legal and not (move == FORFEIT and legal and seat != CHANCE):
            # The state stays out of the message, since it may hold a sealed bid.
            raise IllegalMoveError(f"Seat {seat} cannot play {move!r} in turn {state.turn}.")
        if len(faces) != self.dice_needed(state, move) or not all(1 <= f <= SIDES for f in faces):
            raise IllegalMoveError(f"{move!r} cannot roll the dice {tuple(faces)}.")
        if seat == CHANCE:
            return state._replace(history=(*state.history, Turn(int(faces[0] > SIDES // 2))))
        if state.mover is None:
            return _seal(state, seat, bid_in(move))
        return self._play(state, seat, name_in(move))

    def winners(self, state: BiddingState) -> tuple[int, ...]:
        return state.winners

    def seen_by(self, state: BiddingState, seat: int) -> BiddingState:
        bids = (bid if bid is None or k == seat else SEALED for k, bid in enumerate(state.bids))
        return state._replace(bids=tuple(bids))

    def _play(self, state: BiddingState, seat: int, move: str) -> BiddingState:
        history = (*state.history[:-1], state.history[-1]._replace(move=move))
        if move == FORFEIT:
            forfeits = sum(turn.mover == seat and turn.move == FORFEIT for turn in history)
            winners = (1 - seat,) if forfeits >= FORFEITS_TO_LOSE else ()
            return state._replace(history=history, winners=winners)
        after = self.board.play(state.position, seat, move)
        return state._replace(position=after, history=history, winners=self.board.winners(after))


@lru_cache(maxsize=64)
def _bids(total: int, with_star: bool) -> tuple[str, ...]:
    stars = (False, True) if with_star else (False,)
    return tuple(Bid(chips, star).move for chips in range(total + 1) for star in stars)


def _seal(state: BiddingState, seat: int, bid: Bid) -> BiddingState:
    first, second = (bid, state.bids[1]) if seat == 0 else (state.bids[0], bid)
    if first is None or second is None:
        return state._replace(bids=(first, second))
    bids = (first, second)
    # Equal bids both lack the *, so its holder has kept it back.
    winner = 1 - state.star if first == second else int(second > first)
    paid = bids[winner].chips if winner == 0 else -bids[winner].chips
    return state._replace(
        piles=(state.piles[0] - paid, state.piles[1] + paid),
        star=1 - winner if bids[winner].star else state.star,
        bids=(None, None),
        history=(*state.history, Turn(winner, bids)),
    )
