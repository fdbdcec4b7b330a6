"""The mixture of rules of behaviour: its fit to each treatment, and the verdict."""

from analysis.race.inference.description import describe_model
from analysis.race.inference.effects import EFFECTS
from analysis.race.inference.estimation import estimate
from analysis.race.inference.intervals import ALLOWANCE, CALIBRATED_GROUPS, FEWEST_GROUPS
from analysis.race.inference.results import (
    Comparison,
    Contrast,
    FixedAim,
    Inference,
    ModelFit,
    StatedPlans,
    TreatmentInference,
)
from analysis.statistics.estimate import Estimate

__all__ = [
    "ALLOWANCE",
    "CALIBRATED_GROUPS",
    "EFFECTS",
    "FEWEST_GROUPS",
    "Comparison",
    "Contrast",
    "Estimate",
    "FixedAim",
    "Inference",
    "ModelFit",
    "StatedPlans",
    "TreatmentInference",
    "describe_model",
    "estimate",
]
