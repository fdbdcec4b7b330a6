"""The bidding games' own columns in the decision log."""

from typing import Any

from design.games import Step
from jrg.games.bidding.analysis.codebook import describe
from jrg.games.bidding.settings import BiddingSettings


def row(settings: BiddingSettings, step: Step) -> dict[str, Any]:
    # A bid is no move on the board.
    return {"move": None} | describe(settings, step.before, step.seat, step.move)
