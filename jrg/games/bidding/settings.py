"""The settings of a bidding game."""

from functools import cached_property
from typing import Any, Final, Literal, Self

from pydantic import Field, model_validator

from design.fields import Whole
from design.games import GameSettings
from solver.bidding import Bidding, Board, Hex, TicTacToe
from solver.bidding.board import QUIET_MOVES
from solver.bidding.players import STRATEGIES, Computer
from solver.bidding.rules import FORFEITS_TO_LOSE, BiddingState, Turns
from solver.rules import Player

BoardName = Literal["tic-tac-toe", "hex", "chess"]
LARGEST_HEX: Final = 13
MOST_CHIPS: Final = 1000
PRACTICE_SIZE: Final = 4


class BiddingSettings(GameSettings):
    name = "bidding"
    apps = ("bidding_game",)
    computers = STRATEGIES
    default_computer = "medium"

    board: BoardName = "tic-tac-toe"
    """The game that is played."""
    size: Whole = Field(default=11, ge=2, le=LARGEST_HEX)
    """Cells along a side of a Hex board."""
    turns: Turns = "bidding"
    """Whether each turn is auctioned, or goes by the toss of a coin."""
    chips: Whole = Field(default=100, ge=0, le=MOST_CHIPS)
    """Each player's chips at the start."""
    extra_chips: Whole = Field(default=0, ge=0, le=MOST_CHIPS)
    """What the first seat starts with besides."""

    @cached_property
    def rules(self) -> Bidding:
        return Bidding(self._board(), (self.chips + self.extra_chips, self.chips), self.turns)

    @property
    def label(self) -> str:
        board = f"hex {self.size}x{self.size}" if self.board == "hex" else self.board
        if self.turns == "random":
            return f"{board}, random turns"
        return "{}, {} chips to {}".format(board, *self.rules.chips)

    def score_line(self, state: BiddingState) -> str:
        piles = "" if self.turns == "random" else f", {state.pile(0)} : {state.pile(1)}"
        return f"turn {state.turn - bool(state.winners)}{piles}"

    def computer(self, strategy: str) -> Player[BiddingState]:
        return Computer(self.rules, strategy)

    def thinks(self, strategy: str) -> bool:
        return strategy != "random"

    def facts(self) -> dict[str, Any]:
        return super().facts() | {
            "first_chips": self.rules.chips[0],
            "practice_size": self.for_practice().size,
            "forfeits_to_lose": FORFEITS_TO_LOSE,
            "quiet_moves": QUIET_MOVES,
        }

    def for_practice(self) -> Self:
        return type(self)(**{**self.model_dump(), "size": min(self.size, PRACTICE_SIZE)})

    def _board(self) -> Board[Any]:
        if self.board == "chess":
            # Only a study of chess loads python-chess.
            from solver.bidding.chess import Chess

            return Chess()
        return Hex(self.size) if self.board == "hex" else TicTacToe()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.board == "chess" and self.turns == "random":
            raise ValueError("Bad setting turns = 'random': only tic-tac-toe and hex have them")
        return self
