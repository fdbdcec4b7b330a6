"""The columns of the race's decision log, and the limits on what it may hold."""

from dataclasses import replace
from typing import Final

from design import codebook as shared
from design.codebook import Codebook, Column
from solver.race.rules import DEFAULT_MAX_DICE, HOLD, ROLL
from solver.rules import FORFEIT

FREE_ROLL: Final = "free-roll"
COMMIT: Final = "commit"
PLAN: Final = "plan"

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
            "Points at stake before this move; 0 for a commitment or a plan.",
            required=True,
        ),
        Column(
            "action",
            "choice",
            "The move. A forfeit is a turn lost to the clock.",
            required=True,
            choices=(ROLL, HOLD, COMMIT, PLAN, FORFEIT),
        ),
        Column("dice", "whole", "The number of dice committed to; empty for other methods."),
        Column(
            "max_dice",
            "whole",
            "The most dice that a player may commit to.",
            default=DEFAULT_MAX_DICE,
            least=1,
            most=MOST_DICE,
        ),
        Column(
            "faces",
            "text",
            "The faces that the move rolled, as places on the die from 1, separated by spaces.",
        ),
        *shared.TRAILING,
        Column(
            "method",
            "choice",
            "How turns are played. If empty, it follows from the game's actions.",
            choices=(FREE_ROLL, COMMIT, PLAN),
            recomputed=True,
        ),
        Column(
            "die",
            "label",
            "What each face of the die scores, separated by spaces. 0 is a bust.",
            default="0 2 3 4 5 6",
        ),
        Column(
            "plan",
            "whole",
            "The turn total named before the turn. In free roll it does not bind.",
            least=1,
        ),
        Column(
            "next_face", "whole", "The face shown after a hold, which would have come.", least=1
        ),
        Column("advice", "text", "The advice that the mover was shown."),
    ),
)
