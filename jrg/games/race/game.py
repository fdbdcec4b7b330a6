"""The race, as the platform knows it."""

from analysis.race.codebook import DECISIONS
from design.games import GameType
from jrg.games.race.board import race_board
from jrg.games.race.log_rows import row
from jrg.games.race.settings import RaceSettings

GAME = GameType(
    settings=RaceSettings,
    board=race_board,
    codebook=DECISIONS,
    row=row,
    analysis="analysis.race.game",
    piloted=("two_players", "three_players", "commit"),
    rank=0,
    featured=("single_turns", "free_vs_commit", "choose_to_commit", "race_teaching"),
)
