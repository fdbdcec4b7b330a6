"""From the counted turns of a log to each treatment's verdict, and their contrasts."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import nan, sqrt
from typing import Final, NamedTuple

import pandas as pd

from analysis.race.inference import evidence, logit, threshold
from analysis.race.inference.choices import Sample, samples
from analysis.race.inference.intervals import FEWEST_GROUPS, Mean, spanning
from analysis.race.inference.results import (
    Contrast,
    Estimate,
    Inference,
    Model,
    ModelFit,
    TreatmentInference,
)
from analysis.race.inference.verdict import Finding, find, least_step

CALIBRATED_GROUPS: Final = 6


class _Arm(NamedTuple):
    sample: Sample
    whole: Finding
    interior: Finding
    interior_share: float


def estimate(counted: pd.DataFrame, *, details: bool = True) -> Inference:
    """Measures shortfall and bias from every row of the counted turns of a normalised log.

    Without `details`, the interior states and both tables are left empty, which halves the time.
    """
    arms = [_analyse(sample, details) for sample in samples(counted)]
    fitted = [(arm.sample, arm.whole.fits) for arm in arms if details and arm.whole.fits]
    return Inference(
        tuple(map(_treatment, arms)),
        tuple(_contrast(*pair) for pair in combinations(arms, 2)),
        _stack([evidence.subject_table(*each) for each in fitted], evidence.SUBJECT_COLUMNS),
        _stack([evidence.fit_check(*each) for each in fitted], evidence.CHECK_COLUMNS),
    )


def _analyse(sample: Sample, details: bool) -> _Arm:
    if not details or not sample.races:
        return _Arm(sample, find(sample), Finding(), nan)
    interior = sample.interior()
    share = float(interior.turns.sum() / sample.turns.sum())
    return _Arm(sample, find(sample), find(interior), share)


def _treatment(arm: _Arm) -> TreatmentInference:
    sample, whole, interior, share = arm
    return TreatmentInference(
        treatment=sample.treatment,
        subjects=len(sample.participants),
        groups=sample.groups,
        shortfall=spanning(whole.shortfall),
        bias=spanning(whole.bias),
        fits={model: _model_fit(model, whole, sample) for model in whole.fits},
        comparison=whole.comparison,
        interior_shortfall=spanning(interior.shortfall),
        interior_bias=spanning(interior.bias),
        interior_share=share,
        set_aside=whole.set_aside,
        notes=(*_notes_on_groups(sample.groups), *_notes_on_strays(whole.set_aside), *whole.notes),
    )


def _model_fit(model: Model, finding: Finding, sample: Sample) -> ModelFit:
    fit = finding.fits[model]
    u = fit.mean[1]
    noise = logit.precision(u) if model == "logit" else threshold.noise(u, least_step(sample))
    return ModelFit(
        model=model,
        bias=finding.means[model].estimate(),
        bias_spread=sqrt(fit.covariance[0, 0]),
        noise=float(noise),
        noise_spread=sqrt(fit.covariance[1, 1]),
        log_likelihood=float(fit.log_likelihoods @ fit.weights),
        converged=fit.converged,
    )


def _notes_on_groups(groups: int) -> Iterator[str]:
    if 0 < groups < FEWEST_GROUPS:
        yield (
            f"Too few independent groups to say anything: {groups}, where an interval and a "
            f"verdict need {FEWEST_GROUPS}."
        )
    elif 0 < groups < CALIBRATED_GROUPS:
        yield (
            f"Only {groups} independent groups: the verdict's error rates were measured with "
            f"{CALIBRATED_GROUPS} or more, and a bias is easily missed."
        )


def _notes_on_strays(labels: Sequence[str]) -> Iterator[str]:
    if labels:
        yield (
            f"The bias leaves out {len(labels)} of the subjects, who play unlike the rest and "
            f"whose own bias cannot be measured: {', '.join(labels)}. The shortfall keeps them."
        )


def _contrast(first: _Arm, second: _Arm) -> Contrast:
    notes = [
        f"Nothing can be said, since {arm.sample.treatment} has no interval."
        for arm in (first, second)
        if pd.isna(spanning(arm.whole.bias).low)
    ]
    bases = {arm.whole.comparison.better for arm in (first, second) if arm.whole.comparison}
    if len(bases) > 1:
        notes.append("A different model fits each treatment better; each bias comes from its own.")
    return Contrast(
        treatments=(first.sample.treatment, second.sample.treatment),
        shortfall=_difference(first.whole.shortfall, second.whole.shortfall),
        bias=_difference(first.whole.bias, second.whole.bias),
        interior_shortfall=_difference(first.interior.shortfall, second.interior.shortfall),
        interior_bias=_difference(first.interior.bias, second.interior.bias),
        notes=tuple(notes),
    )


def _difference(first: Sequence[Mean], second: Sequence[Mean]) -> Estimate:
    return spanning([one - other for one, other in product(first, second)])


def _stack(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)
