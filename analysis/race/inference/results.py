"""What the inference returns. Sizes are in points, and positive where cautious."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite, nan
from typing import Final, Literal

import pandas as pd

Model = Literal["threshold", "logit"]
MODELS: Final[tuple[Model, ...]] = ("threshold", "logit")
Basis = Literal["threshold", "logit", "both", "mixture", "redrawn", "lapses"]


@dataclass(frozen=True)
class Estimate:
    """An estimate with its 95% interval. What the data cannot give is NaN."""

    estimate: float = nan
    low: float = nan
    high: float = nan
    p_value: float = nan
    """Two-sided, against a size within the allowance of zero."""

    @property
    def sign(self) -> int:
        """1 or -1 where the interval lies on that side of zero, else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def to_json(self) -> dict[str, float | None]:
        return {key: value if isfinite(value) else None for key, value in vars(self).items()}


@dataclass(frozen=True)
class ModelFit:
    """One model of one treatment's choices."""

    model: Model
    bias: Estimate
    """The mean over subjects."""
    bias_spread: float
    """The standard deviation between subjects."""
    noise: float
    """The median subject's: the threshold's standard deviation in points, or the precision."""
    noise_spread: float
    """The standard deviation of its logarithm between subjects."""
    log_likelihood: float
    """Both models have five parameters and explain the same choices."""
    converged: bool


@dataclass(frozen=True)
class Comparison:
    """Which kind of noise the subjects have."""

    better: Model
    log_likelihood_ratio: float
    """Of the better model over the other."""
    p_value: float
    """Vuong's test of equal fit, clustered by matching group."""
    logit_share: float
    """The share of subjects whom the logit describes, were they a mixture of both kinds."""
    basis: Basis
    """What gives `bias`: one model; the better, in an interval that spans both; each subject's
    own kind; a threshold whose noise is redrawn at every choice; or one of these with lapses."""


@dataclass(frozen=True)
class TreatmentInference:
    treatment: str
    subjects: int
    groups: int
    shortfall: Estimate
    bias: Estimate
    fits: Mapping[Model, ModelFit]
    """Empty where nothing could be fitted; a note says why."""
    comparison: Comparison | None
    interior_shortfall: Estimate
    interior_bias: Estimate
    """From the turns in which one can err in both directions."""
    interior_share: float
    """The share of turns with a choice that are interior."""
    set_aside: tuple[str, ...]
    """Subjects unlike the rest, whom `bias` and `comparison` leave out and `shortfall` keeps."""
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Literal["cautious", "bold", "none"]:
        return "cautious" if self.bias.sign > 0 else "bold" if self.bias.sign < 0 else "none"


Leader = Literal["first", "second", "none"]


@dataclass(frozen=True)
class Contrast:
    """The first treatment minus the second, their labels being in sorted order."""

    treatments: tuple[str, str]
    shortfall: Estimate
    bias: Estimate
    interior_shortfall: Estimate
    interior_bias: Estimate
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Leader:
        return _more_cautious(self.bias)

    @property
    def interior_verdict(self) -> Leader:
        return _more_cautious(self.interior_bias)


@dataclass(frozen=True, eq=False)
class Inference:
    treatments: tuple[TreatmentInference, ...]
    """In the order of their labels."""
    contrasts: tuple[Contrast, ...]
    subjects: pd.DataFrame
    """A row for each subject and treatment, shrunk toward the treatment's mean: treatment,
    participant, cluster, shortfall, threshold_noise, logit_bias, logit_precision, better_model."""
    fit_check: pd.DataFrame
    """Observed against fitted play: treatment, method, distance, choices, observed, threshold,
    logit. In free roll, `distance` is the turn total minus the least at which holding is best (else
    minus the points needed), and the last three are hold rates. In commit, it is the dice minus the
    best number, and they are shares of all commitments."""

    def treatment(self, label: str) -> TreatmentInference:
        return {result.treatment: result for result in self.treatments}[label]


def _more_cautious(difference: Estimate) -> Leader:
    return "first" if difference.sign > 0 else "second" if difference.sign < 0 else "none"
