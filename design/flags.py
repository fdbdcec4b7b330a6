"""The flags of screening: what a few plain counts say about how a person took part.

A flag is evidence, and no verdict. It never changes pay.
"""

from collections import Counter
from typing import Final, Literal

Flag = Literal["left_page", "pasted", "automated", "no_input", "too_fast", "solver_like"]
"""The last comes from the analysis, and the others from the session."""

SOLVER_LIKE: Final = "solver_like"
QUICKEST_MOVE: Final = 0.25
"""Seconds. A page takes no second move this soon after a first."""
SIGNS: Final = {
    "moves": "Moves made in person, practice included.",
    "page_leaves": "How often their page went out of sight during their own turn.",
    "seconds_away": "For how long, in all.",
    "pastes": "How often they pasted into one of our pages.",
    "automated": "1 if their browser said that a program was driving it.",
    "moves_without_input": "Moves with no key, tap or click behind them.",
    "fast_moves": f"Moves made within {QUICKEST_MOVE} seconds of being due.",
}
_FEWEST_MOVES = 3


def flags_of(signs: Counter[str]) -> list[Flag]:
    """Once is no pattern: anyone's phone rings, and anyone can be quick by chance."""
    raised: dict[Flag, bool] = {
        "left_page": signs["page_leaves"] >= 2,
        "pasted": signs["pastes"] > 0,
        "automated": signs["automated"] > 0,
        "no_input": signs["moves_without_input"] >= min(_FEWEST_MOVES, max(signs["moves"], 1)),
        "too_fast": signs["fast_moves"] >= max(2 * _FEWEST_MOVES, 0.75 * signs["moves"]),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]
