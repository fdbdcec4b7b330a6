"""The mixture of rules of behaviour. `mixture` has the model, and `estimation` the verdict."""

from analysis.race.inference.effects import EFFECTS, LARGE_UNEXPLAINED
from analysis.race.inference.estimation import FEW_TURNS, Inference, estimate
from analysis.race.inference.mixture import describe_model
from analysis.race.inference.sample import ALLOWANCE, CALIBRATED_GROUPS, FEWEST_GROUPS

__all__ = [
    "ALLOWANCE",
    "CALIBRATED_GROUPS",
    "EFFECTS",
    "FEWEST_GROUPS",
    "FEW_TURNS",
    "LARGE_UNEXPLAINED",
    "Inference",
    "describe_model",
    "estimate",
]
