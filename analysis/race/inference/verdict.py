"""Fits the models to a treatment, and finds its shortfall and its bias."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf, log
from typing import Final

import numpy as np
from scipy.special import entr

from analysis.race.inference import lapses, logit, threshold
from analysis.race.inference.choices import UNBOUNDED, Sample
from analysis.race.inference.hierarchy import CLEAR_GAIN, Hierarchy, Likelihood, fit
from analysis.race.inference.intervals import Mean, mean_bias, mean_over_subjects
from analysis.race.inference.results import MODELS, Comparison, Model
from analysis.race.inference.selection import Account, Fits, Kind, Likelihoods, compare, select

REGULAR: Final = 0.25
"""Noise below this share of a step seldom changes a choice."""

_REGULAR_PLAY: Final = (
    "Play is too regular to place an aim between two options, so the intervals allow for half a "
    "step on each side."
)
_NO_FIT: Final = "Neither model explains the choices better than chance, so no bias is given."
_FIXED_AIM: Final = (
    "An aim that ignores the score fits better than either model. Such play is a threshold, so the "
    "bias is the shortfall, an average over the positions met."
)
_LAPSES: Final = (
    "About {rate:.1%} of choices look random, which neither model allows. The bias comes from the "
    "models fitted again with such lapses; the shortfall does not."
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
    set_aside: tuple[str, ...] = ()
    """The subjects whom the bias leaves out."""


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
        return replace(finding, bias=(*finding.bias, _zero(sample)), notes=(*finding.notes, note))
    return finding


def least_step(sample: Sample) -> int:
    return min(choices.positions.step for choices in sample.races)


def _zero(sample: Sample) -> Mean:
    return mean_over_subjects(np.zeros(len(sample.group)), sample)


def _faultless(sample: Sample, reach: float) -> Finding:
    """No noise to fit. The interval holds every steady shortfall that makes the same choices."""
    mean = replace(_zero(sample), slack=inf if reach == UNBOUNDED else float(reach))
    notes = ["Every fitted choice agrees with the equilibrium, so there is no noise to fit."]
    if reach == UNBOUNDED:
        notes.append("The choices bound the bias on one side only, so there is no interval.")
    return Finding((mean,), (mean,), notes=tuple(notes))


def _fit_both(sample: Sample) -> Finding:
    likelihoods: dict[Kind, Likelihood] = {
        "threshold": threshold.likelihood(sample.races),
        "logit": logit.likelihood(sample.races),
    }
    playing = (sample.turns > 0).astype(np.float64)
    fits = {kind: fit(likelihood, playing) for kind, likelihood in likelihoods.items()}
    notes = [f"The {model} fit did not settle." for model in MODELS if not fits[model].converged]
    step, slack = least_step(sample), 0.0
    if threshold.noise(fits["threshold"].mean[1], step) < REGULAR * step:
        slack = step / 2
        notes.append(_REGULAR_PLAY)
    elif not all(choices.first.all() for choices in sample.races):
        likelihoods["redrawn"] = threshold.likelihood(sample.races, redrawn=True)
        fits["redrawn"] = fit(likelihoods["redrawn"], playing, fits["threshold"])
    account = _account(likelihoods, fits, sample)
    means = {model: replace(mean_bias(fits[model], sample), slack=slack) for model in MODELS}
    finding = Finding(
        shortfall=(means["threshold"],),
        bias=tuple(replace(mean, slack=slack) for mean in account.bias),
        fits={model: fits[model] for model in MODELS},
        means=means,
        comparison=replace(compare(fits, sample), basis=account.basis),
        notes=(*notes, *account.notes),
    )
    if account.strays is None:
        return finding
    rest = find(sample.without(account.strays))
    return replace(
        finding,
        bias=rest.bias,
        comparison=rest.comparison or finding.comparison,
        notes=tuple(dict.fromkeys((*notes, *rest.notes))),
        set_aside=tuple(sorted((*map(str, sample.participants[account.strays]), *rest.set_aside))),
    )


def _account(likelihoods: Likelihoods, fits: Fits, sample: Sample) -> Account:
    by_turn = fits["threshold"]
    if lapses.are_evident(likelihoods, fits):
        likelihoods, fits = lapses.refit(likelihoods, fits)
    account = select(likelihoods, fits, sample)
    if account.strays is not None:
        return account
    if rate := likelihoods["threshold"].lapses:
        account = account._replace(
            basis="lapses", notes=(_LAPSES.format(rate=rate), *account.notes)
        )
    explained, guessing = account.log_likelihoods.sum(), _guessing(sample)
    goal = max(choices.positions.solution.race.goal for choices in sample.races)
    no_fit = explained < guessing + CLEAR_GAIN or abs(account.bias[0].value) > goal
    in_doubt = no_fit or account.basis != "threshold" or len(account.bias) > 1
    to_beat = max(explained, guessing) + CLEAR_GAIN
    if in_doubt and _ignoring_the_score(sample, by_turn, rate) > to_beat:
        bias = (mean_bias(by_turn, sample),)
        return account._replace(basis="threshold", bias=bias, notes=(_FIXED_AIM,))
    if no_fit:
        return account._replace(bias=(), notes=(_NO_FIT,))
    return account


def _ignoring_the_score(sample: Sample, start: Hierarchy, rate: float) -> float:
    """The log likelihood of aims that take no heed of the score, with these lapses or with none.

    Holding at 20 come what may is a threshold too, but the logit would read it as boldness.
    """
    fixed = threshold.likelihood([replace(choices, fixed_aim=20.0) for choices in sample.races])
    fits = (fit(fixed._replace(lapses=each), start.weights, start) for each in {0.0, rate})
    return max(float(each.log_likelihoods.sum()) for each in fits)


def _guessing(sample: Sample) -> float:
    """The log likelihood of any number of dice alike, or of holding at one rate come what may."""
    total = 0.0
    for each in sample.races:
        if each.positions.commit:
            total -= len(each.at) * log(each.positions.options)
        else:
            total -= len(each.at) * entr([each.held.mean(), 1 - each.held.mean()]).sum()
    return total
