"""The tables behind a verdict: each subject's estimates, and fitted against observed play."""

from collections.abc import Mapping
from typing import Final

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr

from analysis.race.inference import logit, threshold
from analysis.race.inference.benchmark import POINTS_PER_DIE, Floats
from analysis.race.inference.choices import Choices, Sample
from analysis.race.inference.hierarchy import Hierarchy
from analysis.race.inference.results import Model
from analysis.race.inference.verdict import least_step

Fits = Mapping[Model, Hierarchy]

SUBJECT_COLUMNS: Final = [
    "treatment",
    "participant",
    "cluster",
    "shortfall",
    "threshold_noise",
    "logit_bias",
    "logit_precision",
    "better_model",
]
CHECK_COLUMNS: Final = [
    "treatment",
    "method",
    "distance",
    "choices",
    "observed",
    "threshold",
    "logit",
]


def subject_table(sample: Sample, fits: Fits) -> pd.DataFrame:
    by_threshold, by_logit = fits["threshold"], fits["logit"]
    columns = (
        sample.treatment,
        sample.participants.astype(str),
        sample.clusters[sample.group].astype(str),
        by_threshold.centres[:, 0],
        threshold.noise(by_threshold.centres[:, 1], least_step(sample)),
        by_logit.centres[:, 0],
        logit.precision(by_logit.centres[:, 1]),
        np.where(by_logit.log_likelihoods > by_threshold.log_likelihoods, "logit", "threshold"),
    )
    return pd.DataFrame(dict(zip(SUBJECT_COLUMNS, columns, strict=True)))[sample.turns > 0]


def fit_check(sample: Sample, fits: Fits) -> pd.DataFrame:
    """Each model predicts each choice from its subject's own estimates."""
    parts = (_sums(choices, fits) for choices in sample.races)
    table = pd.concat(parts).groupby(["method", "distance"], as_index=False).sum()
    commitments = table["choices"].where(table["method"] == "commit").sum()
    out_of = table["choices"].where(table["method"] != "commit", commitments)
    rates = ["observed", "threshold", "logit"]
    table[rates] = table[rates].div(out_of, axis=0)
    table = table[(table["choices"] > 0) | (table[rates].max(axis=1) > 1e-3)]
    return table.assign(treatment=sample.treatment).astype({"choices": int})[CHECK_COLUMNS]


def _sums(choices: Choices, fits: Fits) -> pd.DataFrame:
    positions = choices.positions
    best = positions.best[choices.position]
    shortfall, u = fits["threshold"].centres[choices.subject].T
    noise = threshold.noise(u, positions.step)
    bias, u = fits["logit"].centres[choices.subject].T
    if positions.commit:
        dice = np.arange(1, positions.solution.race.max_dice + 1)
        distance = dice - best[:, None]
        counted = observed = dice == choices.at[:, None]
        edges = POINTS_PER_DIE * (distance[:, :-1] + 0.5) + shortfall[:, None]
        by_threshold = np.diff(ndtr(edges / noise[:, None]), prepend=0, append=1)
        values = positions.values[choices.position]
        by_logit = logit.logit_plans(values, True, bias.copy(), logit.precision(u))
    else:
        distance, counted, observed = choices.at - best, np.ones(len(best)), choices.held
        by_threshold = _hazard(choices, shortfall, noise)
        by_logit = logit.hold_chances(choices, bias, logit.precision(u))
    least = distance.min()
    columns = zip(CHECK_COLUMNS[3:], (counted, observed, by_threshold, by_logit), strict=True)
    sums = {name: np.bincount(distance.ravel() - least, each.ravel()) for name, each in columns}
    distances = np.arange(least, distance.max() + 1)
    return pd.DataFrame({"method": positions.solution.race.method, "distance": distances, **sums})


def _hazard(choices: Choices, shortfall: Floats, noise: Floats) -> Floats:
    """The chance that the aim is reached now, given that it was not at the previous choice."""
    now, before = (
        log_ndtr(-(x + shortfall) / noise) for x in (choices.offset, choices.rolled_past)
    )
    return np.asarray(-np.expm1(now - before))
