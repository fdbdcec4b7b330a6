"""Which account of the noise may speak for the bias. Each model is fooled by another's noise."""

from collections.abc import Mapping
from typing import Final, Literal, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from analysis.race.inference.benchmark import Floats, Mask
from analysis.race.inference.choices import Sample
from analysis.race.inference.hierarchy import CLEAR_GAIN, Hierarchy, Likelihood, fit
from analysis.race.inference.intervals import (
    FEWEST_GROUPS,
    LEVEL,
    Mean,
    mean_bias,
    mean_over_subjects,
)
from analysis.race.inference.results import Basis, Comparison, Model

Kind = Literal["threshold", "logit", "redrawn"]
Likelihoods = Mapping[Kind, Likelihood]
Fits = Mapping[Kind, Hierarchy]

DECISIVE_GAIN: Final = 30.0
"""A lead in log likelihood that decides between models even where few groups leave a test weak."""
MOST_SET_ASIDE: Final = 0.25
"""The largest share of a treatment's subjects that its bias may leave out."""
UNMEASURED: Final = 4.0
"""A standard error, in points, past which a kind's bias counts as unknown."""

_NO_WINNER: Final = "Neither model fits clearly better, so the interval for bias spans both."
_TWO_KINDS: Final = (
    "Neither model fits everyone: the logit suits about {share:.0%} of the subjects better, and "
    "the threshold the rest. The bias is the mean over both."
)
_REDRAWN: Final = (
    "A threshold whose noise is redrawn at every choice fits better than either model, so the bias "
    "comes from it. Such noise makes people stop early, which the shortfall includes."
)
_PERHAPS_REDRAWN: Final = (
    "The choices do not show whether a threshold's noise is redrawn at every choice, so the "
    "interval for bias allows for either."
)


class Account(NamedTuple):
    basis: Basis
    bias: tuple[Mean, ...]
    """Any of these may be the true one, and the first is the likeliest."""
    log_likelihoods: Floats
    notes: tuple[str, ...] = ()
    strays: Mask | None = None
    """A few subjects unlike the rest, whose own bias cannot be measured."""


def compare(fits: Fits, sample: Sample) -> Comparison:
    lead = _logit_lead(fits)
    better: Model = "logit" if lead.sum() > 0 else "threshold"
    share, gain = _mixing_share(lead)
    mixed = gain - max(lead.sum(), 0) > CLEAR_GAIN
    basis = "mixture" if mixed else better if _is_clear(lead, sample) else "both"
    return Comparison(better, abs(float(lead.sum())), _p_value(lead, sample), share, basis)


def select(likelihoods: Likelihoods, fits: Fits, sample: Sample) -> Account:
    account = _of_two_models(likelihoods, fits, sample)
    if "redrawn" not in fits or account.strays is not None:
        return account
    rival = fits["redrawn"]
    lead, mean = rival.log_likelihoods - account.log_likelihoods, mean_bias(rival, sample)
    if _is_clear(lead, sample) and lead.sum() < 0:
        return account
    if _is_clear(lead, sample):
        return Account("redrawn", (mean,), rival.log_likelihoods, (_REDRAWN,))
    notes = (*account.notes, _PERHAPS_REDRAWN)
    if lead.sum() > 0:
        return Account("redrawn", (mean, *account.bias), rival.log_likelihoods, notes)
    return account._replace(bias=(*account.bias, mean), notes=notes)


def _of_two_models(likelihoods: Likelihoods, fits: Fits, sample: Sample) -> Account:
    comparison = compare(fits, sample)
    if comparison.basis == "mixture":
        return _mixture(likelihoods, fits, comparison.logit_share, sample)
    better = fits[comparison.better]
    bias = mean_bias(better, sample)
    if comparison.basis != "both":
        return Account(comparison.basis, (bias,), better.log_likelihoods)
    other = mean_bias(fits["logit" if comparison.better == "threshold" else "threshold"], sample)
    return Account("both", (bias, other), better.log_likelihoods, (_NO_WINNER,))


def _is_clear(lead: Floats, sample: Sample) -> bool:
    return bool(abs(lead.sum()) > DECISIVE_GAIN) or _p_value(lead, sample) < LEVEL


def _p_value(lead: Floats, sample: Sample) -> float:
    mean = mean_over_subjects(lead, sample)
    return mean.chance_of(mean.value)


def _logit_lead(fits: Fits) -> Floats:
    return fits["logit"].log_likelihoods - fits["threshold"].log_likelihoods


def _mixing_share(lead: Floats) -> tuple[float, float]:
    """The likeliest share of logit subjects, and its log likelihood over that of none."""
    best = minimize_scalar(lambda x: -_mixed(lead, x).sum(), bounds=(0, 1), options={"xatol": 1e-3})
    return float(best.x), -float(best.fun)


def _mixed(lead: Floats, share: float) -> Floats:
    return np.asarray(np.logaddexp(np.log(share) + lead, np.log1p(-share)))


def _mixture(likelihoods: Likelihoods, fits: Fits, share: float, sample: Sample) -> Account:
    """EM over which kind each subject is."""
    playing = sample.turns > 0
    before = np.zeros(len(playing))
    for _ in range(10):
        is_logit = expit(_logit_lead(fits) + np.log(share / (1 - share))).clip(1e-6, 1 - 1e-6)
        weights: dict[Kind, Floats] = {
            "logit": is_logit * playing,
            "threshold": (1 - is_logit) * playing,
        }
        fits = {model: fit(likelihoods[model], weights[model], fits[model]) for model in weights}
        kinds = mean_over_subjects(is_logit, sample)
        share = kinds.value
        if np.abs(is_logit - before).mean() < 0.01:
            break
        before = is_logit
    one, other = mean_bias(fits["logit"], sample), mean_bias(fits["threshold"], sample)
    influence = share * one.influence + (1 - share) * other.influence
    mean = Mean(
        share * one.value + (1 - share) * other.value,
        influence + (one.value - other.value) * kinds.influence,
        kinds.degrees_of_freedom,
        share**2 * one.least_variance + (1 - share) ** 2 * other.least_variance,
    )
    explained = fits["threshold"].log_likelihoods + _mixed(_logit_lead(fits), share)
    rarer, own = (is_logit > 0.5, one) if share < 0.5 else (is_logit < 0.5, other)
    strays = _strays(rarer & playing, own, sample)
    return Account("mixture", (mean,), explained, (_TWO_KINDS.format(share=share),), strays)


def _strays(members: Mask, bias: Mean, sample: Sample) -> Mask | None:
    """One person who clicks at random is a kind of their own, with any bias at all."""
    measured = len(np.unique(sample.group[members])) >= FEWEST_GROUPS and bias.error < UNMEASURED
    few = np.mean(members | (sample.turns == 0)) <= MOST_SET_ASIDE
    return members if members.any() and few and not measured else None
