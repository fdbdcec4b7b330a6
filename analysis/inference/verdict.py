"""Fits both models to a treatment, and decides which of them may speak for its bias."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf, log
from typing import Final

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from analysis.inference import logit, threshold
from analysis.inference.benchmark import Floats
from analysis.inference.choices import UNBOUNDED, Sample
from analysis.inference.hierarchy import Hierarchy, Likelihood, fit
from analysis.inference.intervals import LEVEL, Mean, mean_bias, mean_over_subjects
from analysis.inference.results import Comparison, Model

CLEAR_GAIN: Final = 5.0
"""The log likelihood that a model must gain over chance, and two kinds of subject over one."""

REGULAR: Final = 0.25
"""Noise below this share of a step seldom changes a choice."""

_REGULAR_PLAY: Final = (
    "Play is too regular to place an aim between two options, so the intervals are half a step "
    "wider on each side."
)
_FIXED_AIM: Final = (
    "An aim that ignores the score fits better than either model. Such play is a threshold, so the "
    "bias is the shortfall, an average over the positions met."
)
_TWO_KINDS: Final = (
    "The subjects are of two kinds: the logit describes about {share:.0%} of them, and the "
    "threshold the rest. The bias is the mean over both kinds."
)


@dataclass(frozen=True, eq=False)
class Finding:
    """Of several means, any may be the true one, and the first is the likeliest."""

    shortfall: tuple[Mean, ...] = ()
    bias: tuple[Mean, ...] = ()
    fits: Mapping[Model, Hierarchy] = field(default_factory=dict)
    means: Mapping[Model, Mean] = field(default_factory=dict)
    comparison: Comparison | None = None
    notes: tuple[str, ...] = ()


def find(sample: Sample) -> Finding:
    if not sample.races:
        return Finding(notes=("There are no choices to measure, so nothing can be said.",))
    highest_lower = max(choices.intervals[1].max() for choices in sample.races)
    lowest_upper = min(choices.intervals[2].min() for choices in sample.races)
    if highest_lower < 0 < lowest_upper:
        return _faultless(sample, max(-highest_lower, lowest_upper))
    if lowest_upper == UNBOUNDED:
        note = "Nobody ever held, or took fewer than the most dice, so no bias can be sized."
        return Finding(notes=(note,))
    if highest_lower == -UNBOUNDED:
        note = "Nobody ever rolled on, or took more than one die, so no bias can be sized."
        return Finding(notes=(note,))
    finding = _fit_both(sample)
    value = finding.bias[0].value if finding.bias else 0
    if (value < 0 and highest_lower < 0) or (value > 0 and lowest_upper > 0):
        side = "boldness" if value < 0 else "caution"
        note = f"No choice erred toward {side}, so the interval for bias is stretched to zero."
        bias = (*finding.bias, _zero(sample))
        return replace(finding, bias=bias, notes=(*finding.notes, note))
    return finding


def least_step(sample: Sample) -> int:
    return min(choices.positions.step for choices in sample.races)


def _zero(sample: Sample) -> Mean:
    return mean_over_subjects(np.zeros(len(sample.group)), sample)


def _faultless(sample: Sample, reach: float) -> Finding:
    """No noise to fit. The interval holds every steady shortfall that makes the same choices."""
    mean = replace(_zero(sample), slack=inf if reach == UNBOUNDED else float(reach))
    notes = ["Every choice agrees with the equilibrium, so there is no noise to fit."]
    if reach == UNBOUNDED:
        notes.append("The choices bound the bias on one side only, so there is no interval.")
    return Finding((mean,), (mean,), notes=tuple(notes))


def _fit_both(sample: Sample) -> Finding:
    likelihoods: dict[Model, Likelihood] = {
        "threshold": threshold.likelihood(sample.races),
        "logit": logit.likelihood(sample.races),
    }
    playing = (sample.turns > 0).astype(np.float64)
    fits = {model: fit(likelihood, playing) for model, likelihood in likelihoods.items()}
    notes = [f"The {model} fit did not settle." for model in fits if not fits[model].converged]
    step, slack = least_step(sample), 0.0
    if threshold.noise(fits["threshold"].mean[1], step) < REGULAR * step:
        slack = step / 2
        notes.append(_REGULAR_PLAY)
    means = {model: replace(mean_bias(fits[model], sample), slack=slack) for model in fits}
    comparison = _compare(fits, sample)
    bias: tuple[Mean, ...] = (means[comparison.better],)
    if max(each.log_likelihoods.sum() for each in fits.values()) < _guessing(sample) + CLEAR_GAIN:
        bias = ()
        notes.append("Neither model explains the choices better than chance, so no bias is given.")
    elif comparison.basis != "threshold" and _ignores_score(sample, fits):
        bias, comparison = (means["threshold"],), replace(comparison, basis="threshold")
        notes.append(_FIXED_AIM)
    elif comparison.basis == "mixture":
        mixed, share = _fit_mixture(likelihoods, fits, comparison.logit_share, sample)
        bias, comparison = (replace(mixed, slack=slack),), replace(comparison, logit_share=share)
        notes.append(_TWO_KINDS.format(share=share))
    elif comparison.basis == "both":
        bias += (means["logit" if comparison.better == "threshold" else "threshold"],)
        notes.append("Neither model fits clearly better, so the interval for bias spans both.")
    return Finding((means["threshold"],), bias, fits, means, comparison, tuple(notes))


def _ignores_score(sample: Sample, fits: Mapping[Model, Hierarchy]) -> bool:
    """Whether aims that take no heed of the score fit better than each subject's better model.

    Holding at 20 come what may is a threshold too, but the logit would read it as boldness.
    """
    races = [replace(choices, fixed_aim=20.0) for choices in sample.races]
    fixed = fit(threshold.likelihood(races), fits["threshold"].weights)
    models = np.maximum(*(each.log_likelihoods for each in fits.values()))
    return bool(fixed.log_likelihoods.sum() > models.sum() + CLEAR_GAIN)


def _guessing(sample: Sample) -> float:
    """The log likelihood of choosing at random among the legal moves."""
    return -sum(
        len(each.at) * log(each.positions.solution.race.max_dice if each.positions.commit else 2)
        for each in sample.races
    )


def _compare(fits: Mapping[Model, Hierarchy], sample: Sample) -> Comparison:
    lead = _logit_lead(fits)
    better: Model = "logit" if lead.sum() > 0 else "threshold"
    p_value = mean_over_subjects(lead, sample).estimate().p_value
    share, gain = _mixing_share(lead)
    mixed = gain - max(lead.sum(), 0) > CLEAR_GAIN
    basis = "mixture" if mixed else better if p_value < LEVEL else "both"
    return Comparison(better, abs(float(lead.sum())), p_value, share, basis)


def _logit_lead(fits: Mapping[Model, Hierarchy]) -> Floats:
    return fits["logit"].log_likelihoods - fits["threshold"].log_likelihoods


def _mixing_share(lead: Floats) -> tuple[float, float]:
    """The likeliest share of logit subjects, and its log likelihood over that of none."""

    def loss(share: float) -> float:
        return -float(np.logaddexp(np.log(share) + lead, np.log1p(-share)).sum())

    best = minimize_scalar(loss, bounds=(0, 1), options={"xatol": 1e-3})
    return float(best.x), -float(best.fun)


def _fit_mixture(
    likelihoods: Mapping[Model, Likelihood],
    fits: Mapping[Model, Hierarchy],
    share: float,
    sample: Sample,
) -> tuple[Mean, float]:
    """EM over which kind each subject is. Returns the mean bias and the logit's share."""
    playing = sample.turns > 0
    before = np.zeros(len(playing))
    for _ in range(10):
        is_logit = expit(_logit_lead(fits) + np.log(share / (1 - share))).clip(1e-6, 1 - 1e-6)
        weights = {"logit": is_logit * playing, "threshold": (1 - is_logit) * playing}
        fits = {model: fit(likelihoods[model], weights[model], fits[model]) for model in fits}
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
    return mean, share
