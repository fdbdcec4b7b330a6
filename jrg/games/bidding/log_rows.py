"""The bidding games' own columns in the decision log."""

from typing import Any

from design.games.bidding import BiddingSettings
from jrg.games.bidding.analysis.codebook import DECISIONS, describe
from lab.record.game import Step

CODEBOOK = DECISIONS


def row(settings: BiddingSettings, step: Step) -> dict[str, Any]:
    return describe(settings, step.before, step.seat, step.move)
