"""The coin game, as the platform knows it."""

from design.games import GameType
from jrg.games.coins.analysis.codebook import DECISIONS
from jrg.games.coins.board import coin_board
from jrg.games.coins.log_rows import row
from jrg.games.coins.settings import CoinSettings

GAME = GameType(
    settings=CoinSettings,
    board=coin_board,
    codebook=DECISIONS,
    row=row,
    analysis="jrg.games.coins.analysis.game",
    rank=1,
)
