"""The columns of the race's decision log, and the limits on what it may hold."""

from dataclasses import replace
from typing import Final

from design import codebook as shared
from design.codebook import Codebook, Column
from solver.race.rules import DEFAULT_MAX_DICE, HOLD, ROLL
from solver.rules import FORFEIT

COMMIT: Final = "commit"

MOST_GOAL: Final = 1000
MOST_PLAYERS: Final = 8
MOST_DICE: Final = 100
MOST_POSITIONS: Final = 100**4
"""The most that goal ** players may be."""
MOST_RACES: Final = 24
"""The most combinations of method, players, goal and dice in one analysis. Each must be solved."""

DECISIONS: Final = Codebook(
    "decisions.csv",
    "Moves of the race",
    (
        *shared.LEADING,
        replace(shared.SEAT, recomputed=True),
        Column("goal", "whole", "Points that win.", required=True, least=1, most=MOST_GOAL),
        Column(
            "turn",
            "whole",
            "The turn's number in its game, from 1, counting every player's.",
            required=True,
            least=1,
        ),
        Column("score", "whole", "The mover's banked points.", required=True),
        Column(
            "rival_#",
            "whole",
            "A rival's points, the next to move first. Empty past the last rival.",
            required=True,
        ),
        Column(
            "turn_total",
            "whole",
            "Points at stake before this move; 0 for a commitment.",
            required=True,
        ),
        Column(
            "action",
            "choice",
            "The move. A forfeit is a turn lost to the clock.",
            required=True,
            choices=(ROLL, HOLD, COMMIT, FORFEIT),
        ),
        Column("dice", "whole", "The number of dice committed to; empty for free roll."),
        Column(
            "max_dice",
            "whole",
            "The most dice that a player may commit to.",
            default=DEFAULT_MAX_DICE,
            least=1,
            most=MOST_DICE,
        ),
        Column("faces", "label", "The faces that the move rolled, separated by spaces."),
        shared.ACTOR,
        shared.STAND_IN,
        shared.PRACTICE,
        shared.TIME,
        shared.SECONDS,
    ),
)
