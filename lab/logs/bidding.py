"""The bidding games' own columns in the decision log."""

from typing import Any

from analysis.bidding.codebook import DECISIONS, describe
from design.games.bidding import BiddingSettings
from lab.record.game import Step

CODEBOOK = DECISIONS


def row(settings: BiddingSettings, step: Step) -> dict[str, Any]:
    return describe(settings, step.before, step.seat, step.move)
