"""Tells bias from noise: two models of choice, their comparison, and the verdict."""

from analysis.race.inference.estimation import estimate
from analysis.race.inference.results import (
    Comparison,
    Contrast,
    Estimate,
    Inference,
    ModelFit,
    TreatmentInference,
)

__all__ = [
    "Comparison",
    "Contrast",
    "Estimate",
    "Inference",
    "ModelFit",
    "TreatmentInference",
    "estimate",
]
