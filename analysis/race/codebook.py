"""The columns of the race's decision log, and the limits on what it may hold."""

from dataclasses import replace
from typing import Final

from design import codebook as shared
from design.codebook import Codebook, Column
from solver.race.die import USUAL_DIE, die_text
from solver.race.rules import DEFAULT_MAX_DICE, HOLD, METHODS, ROLL
from solver.rules import FORFEIT

FREE_ROLL: Final = "free-roll"
COMMIT: Final = "commit"
PLAN: Final = "plan"
BUST: Final = "bust"
"""Another lab's word for a roll that ended its turn."""
RESTORED: Final = "restored"
DEDUCED: Final = "deduced"
DRAWN: Final = "drawn"
DICE_UNKNOWN: Final = "dice_unknown"
STAKES_UNKNOWN: Final = "stakes_unknown"

MOST_GOAL: Final = 1000
MOST_PLAYERS: Final = 8
MOST_DICE: Final = 100
MOST_POSITIONS: Final = 100**4
"""The most that goal ** players may be."""
MOST_RACES: Final = 24
"""The most different races in one analysis. Each must be solved."""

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
            "The move. A forfeit is a turn lost to the clock. A bust is read as a roll.",
            required=True,
            choices=(ROLL, HOLD, COMMIT, FORFEIT, PLAN, BUST),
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
            choices=METHODS,
            recomputed=True,
        ),
        Column(
            "die",
            "label",
            "What each face of the die scores, separated by spaces. 0 is a bust.",
            default=die_text(USUAL_DIE, " "),
            pattern=r"\D*\d+\D+\d.*",
            added=True,
        ),
        Column(
            "plan",
            "whole",
            "The turn total named before the turn. In free roll it does not bind.",
            added=True,
        ),
        Column(
            "next_face", "whole", "The face shown after a hold, which would have come.", added=True
        ),
        Column("advice", "text", "The advice shown: the best move, or each move with its chance."),
        Column(
            "assigned",
            "flag",
            "1 in a game that began at an assigned position: that of its first row.",
            default=0,
            added=True,
        ),
    ),
)
