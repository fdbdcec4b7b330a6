"""The columns of the bidding games' decision log, and those that scoring adds."""

from typing import Any, Final, get_args

from design import codebook as shared
from design.codebook import Codebook, Column
from jrg.games.bidding.settings import LARGEST_HEX, MOST_CHIPS, BiddingSettings, BoardName
from solver.bidding.rules import TURNS, BiddingState, bid_in, name_in

BID: Final = "bid"
MOVE: Final = "move"
OVER: Final = "over"
UNDER: Final = "under"
SAFE: Final = "safe"
WON: Final = "won"
DRAWN: Final = "drawn"
LOST: Final = "lost"
CLOSE: Final = "close"

_ALL_CHIPS = 3 * MOST_CHIPS

DECISIONS: Final = Codebook(
    "bidding_decisions.csv",
    "Bids and moves of the bidding games",
    (
        *shared.LEADING,
        Column(
            "seat", "whole", "1 for X or White, 2 for O or Black.", required=True, least=1, most=2
        ),
        Column("board", "choice", "The game.", required=True, choices=get_args(BoardName)),
        Column("size", "whole", "Cells along a side, in Hex.", least=2, most=LARGEST_HEX),
        Column("turns", "choice", "How moves are given out.", default="bidding", choices=TURNS),
        Column(
            "turn",
            "whole",
            "The number, from 1, of the auction or toss, and of the move that follows it.",
            required=True,
            least=1,
        ),
        Column("action", "choice", "What the row records.", required=True, choices=(BID, MOVE)),
        Column("chips", "whole", "The player's pile before this action.", most=_ALL_CHIPS),
        Column("rival_chips", "whole", "The rival's pile at that time.", most=_ALL_CHIPS),
        Column("star", "flag", "1 if the player held the * chip."),
        Column("bid", "whole", "The chips bid; 0 if time ran out.", most=_ALL_CHIPS),
        Column("bid_star", "flag", "1 if the * was added to the bid."),
        Column("move", "label", "A cell (b2), a chess move (e2e4, e7e8q), or forfeit."),
        Column(
            "position",
            "text",
            "The board before this action: cells by rows, or FEN. Analysis rebuilds it from moves.",
        ),
        *shared.TRAILING,
    ),
)

_STANDINGS = (WON, DRAWN, LOST, CLOSE)
SCORES: Final = (
    Column("result", "choice", "How the game ended for the player.", choices=_STANDINGS[:3]),
    Column("bid_share", "number", "The bid, as a share of all chips."),
    Column("won_auction", "flag", "1 if this bid won the move."),
    Column("rival_bid", "whole", "The chips that the rival bid."),
    Column("benchmark_share", "number", "The Richman bid, as a share of all chips."),
    Column("bid_gap", "number", "bid_share less benchmark_share, where the two are comparable."),
    Column("standing", "choice", "What the player could force before it.", choices=_STANDINGS),
    Column("least_safe", "whole", "The fewest chips to bid that were sure to keep the standing."),
    Column("most_safe", "whole", "The most chips to bid that were sure to keep it."),
    Column("verdict", "choice", "The bid, against the safe ones.", choices=(OVER, UNDER, SAFE)),
    Column("move_cost", "number", "Random-turn chance given up against the best move."),
    Column("thrown_away", "flag", "In a won position, 1 if it was no longer won afterwards."),
    Column("excluded", "label", "Why the row is not counted; empty if it is."),
)
SCORED: Final = Codebook("bidding_scored.csv", "Scored bids and moves", DECISIONS.columns + SCORES)


def describe(
    settings: BiddingSettings, state: BiddingState, seat: int, move: str
) -> dict[str, Any]:
    """The game's own cells of the row for a player's move in `state`."""
    row: dict[str, Any] = {"board": settings.board, "turns": settings.turns, "turn": state.turn}
    row |= {"size": settings.size if settings.board == "hex" else None, "position": state.position}
    if settings.turns == "bidding":
        pile = state.pile(seat)
        row |= {"chips": pile.chips, "rival_chips": state.piles[1 - seat], "star": int(pile.star)}
    if state.mover is not None:
        return row | {"action": MOVE, "move": name_in(move)}
    bid = bid_in(move)
    return row | {"action": BID, "bid": bid.chips, "bid_star": int(bid.star)}
