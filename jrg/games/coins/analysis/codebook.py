"""The columns of the coin game's log, and those that scoring adds."""

from typing import Any, Final

from design import codebook as shared
from design.codebook import Codebook, Column
from solver.coins.benchmark import PAYS
from solver.coins.rules import MOST_CENTS, MOST_ROWS, CoinGame, CoinState, joined
from solver.rules import SIDES

DECISIONS: Final = Codebook(
    "coin_decisions.csv",
    "Placements of the coin game",
    (
        *shared.LEADING,
        shared.SEAT,
        Column("coins", "label", "The coins in cents, such as 1+5+10+25+100.", required=True),
        Column("rows", "whole", "Rows on a sheet.", required=True, least=1, most=MOST_ROWS),
        Column("players", "whole", "Players in the game.", required=True, least=1, most=2),
        Column(
            "pay",
            "choice",
            "What is paid, which sets the benchmark. If empty, win for two and score for one.",
            choices=PAYS,
        ),
        Column("teaching", "flag", "1 if the best placement was shown after each.", default=0),
        Column(
            "turn",
            "whole",
            "The placement's number in its game, from 1, counting both players'.",
            required=True,
            least=1,
        ),
        Column("row", "whole", "The row of the sheet, from 1."),
        Column("free", "text", "The mover's free coins. Analysis rebuilds them from the moves."),
        Column("rival_free", "text", "The rival's free coins in that row; likewise rebuilt."),
        Column("score", "whole", "The mover's total before the placement, in cents."),
        Column("rival_score", "whole", "The rival's total; empty for one who plays alone."),
        Column("roll", "whole", "The die.", required=True, least=1, most=SIDES),
        Column(
            "coin",
            "whole",
            "The coin that took the roll, in cents. If time ran out, the lowest free one.",
            required=True,
            least=1,
            most=MOST_CENTS,
        ),
        *shared.TRAILING,
    ),
)

SCORES: Final = (
    Column("coins_free", "whole", "How many coins the mover had free."),
    Column("lead", "number", "score less rival_score."),
    Column("best_coin", "whole", "The best coin under the pay rule."),
    Column("card_coin", "whole", "The coin that maximises the expected score."),
    Column("best", "flag", "1 for a best placement. Empty where every coin was as good."),
    Column("too_high", "flag", "1 for a mistake on a higher coin than the best."),
    Column("too_low", "flag", "1 for a mistake on a lower coin than the best."),
    Column("best_at_random", "number", "The chance that a random free coin would be a best one."),
    Column("parted", "flag", "1 where card_coin is not a best placement."),
    Column("cents_lost", "number", "Expected cents given up against card_coin."),
    Column("win_probability_lost", "number", "Given up against best_coin, if winning is paid."),
    Column("finished", "flag", "1 if the log holds the whole game."),
)
SCORED: Final = Codebook("coin_choices.csv", "Scored placements", DECISIONS.columns + SCORES)


def describe_position(game: CoinGame, state: CoinState) -> dict[str, Any]:
    """The cells that follow from the state in which a roll waits to be placed."""
    position, seat = game.position(state), game.seat(state)
    score = game.score(state, seat)
    return {
        "turn": len(state.placements) + 1,
        "seat": seat + 1,
        "row": position.row,
        "free": joined(position.free),
        "rival_free": joined(position.rival_free),
        "score": score,
        "rival_score": score - position.lead if game.players == 2 else None,
        "roll": position.roll,
    }
