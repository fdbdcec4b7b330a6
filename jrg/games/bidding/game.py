"""The bidding games, as the platform knows them."""

from design.games import GameType
from jrg.games.bidding.analysis.codebook import DECISIONS
from jrg.games.bidding.board import bidding_board
from jrg.games.bidding.log_rows import row
from jrg.games.bidding.settings import BiddingSettings

GAME = GameType(
    settings=BiddingSettings,
    board=bidding_board,
    codebook=DECISIONS,
    row=row,
    analysis="jrg.games.bidding.analysis.game",
    rank=2,
)
