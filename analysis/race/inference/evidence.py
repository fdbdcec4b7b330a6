"""The tables behind a verdict: the variants, each subject's estimates, and fitted play."""

from collections.abc import Iterator, Mapping
from typing import Final

import numpy as np
import pandas as pd

from analysis.behaviour.rules import Logit, with_lapses
from analysis.behaviour.turns import Choices, Floats
from analysis.race.inference.likelihood import option_chances
from analysis.race.inference.model import Model, has_aim
from analysis.race.inference.results import Alone

VARIANT_COLUMNS: Final = [
    *("treatment", "rule", "variant", "share", "bias", "aim", "spread", "noise_sd", "precision")
]
SUBJECT_COLUMNS: Final = [
    *("treatment", "participant", "cluster", "bias", "rule", "rule_probability", "tracking", "aim"),
    *("shortfall", "threshold_noise", "logit_bias", "logit_precision", "better_model"),
]
CHECK_COLUMNS: Final = ["treatment", "method", "distance", "choices", "observed", "fitted"]
PREDICTED_COLUMNS: Final = ["hold", "too_cautious", "too_bold", "distance"]

_NO_LOSS: Final = 1e-9


def variants(model: Model) -> pd.DataFrame:
    """A row for each variant of a rule that has followers."""
    rows, fitted = [], model.mixture.parameters
    for index, rule in enumerate(model.rules):
        follows = model.mixture.follows[index, 0] * model.sample.chose
        turns = follows * model.sample.turns + 1e-300
        bias, aim = (np.average(x[index, 0], weights=turns) for x in (model.biases, model.aims))
        noise = float(model.noise(index, fitted.noise[index, 0]))
        noises = (np.nan, noise) if isinstance(rule, Logit) else (noise, np.nan)
        sizes = (bias, aim, fitted.level_spread[index, 0], *noises)
        names = model.sample.treatment, rule.name, rule.variant
        share = follows.sum() / model.sample.chose.sum()
        rows.append((*names, share, *(sizes if has_aim(rule) else [np.nan] * len(sizes))))
    return pd.DataFrame(rows, columns=VARIANT_COLUMNS)


def likeliest_rules(model: Model) -> tuple[np.ndarray, Floats]:
    """Each subject's likeliest rule, whatever its variant, and its probability."""
    by_name = pd.DataFrame(model.mixture.follows[:, 0]).groupby([r.name for r in model.rules]).sum()
    return by_name.idxmax().to_numpy(), by_name.max().to_numpy()


def subjects(model: Model, face_value: Model, alone: Mapping[Alone, Model]) -> pd.DataFrame:
    """`face_value` gives the shortfall, and `alone` has two variants each fitted to everyone."""
    sample, threshold, logit = model.sample, alone["threshold"], alone["logit"]
    rule, probability = likeliest_rules(model)
    aiming = np.isin(rule, [each.name for each in model.rules if has_aim(each)])
    slopes = model.slopes[:, None, None]
    bias, tracking, aim = (
        np.where(aiming, model.expected(x), np.nan) for x in (model.biases, slopes, model.aims)
    )
    logit_is_better = logit.mixture.log_likelihoods > threshold.mixture.log_likelihoods
    columns = (
        sample.treatment,
        sample.participants.astype(str),
        sample.clusters[sample.group].astype(str),
        *(bias, rule, probability, tracking, aim),
        face_value.expected(face_value.biases),
        threshold.noise(0, threshold.mixture.noises[0]),
        logit.biases[0, 0],
        logit.noise(0, logit.mixture.noises[0]),
        np.where(logit_is_better, "logit", "threshold"),
    )
    return pd.DataFrame(dict(zip(SUBJECT_COLUMNS, columns, strict=True)))[sample.chose]


def predictions(model: Model) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What each subject's likeliest variant predicts: for each choice, and by distance.

    The first table's index is the choices' places in the log.
    """
    by_choice, by_distance = zip(*_predict(model), strict=True)
    table = pd.concat(by_distance).groupby(["method", "distance"], as_index=False).sum()
    out_of = table.groupby("method")["choices"].transform("sum")
    out_of = out_of.where(table.pop("lottery") > 0, table["choices"])
    rates = ["observed", "fitted"]
    table[rates] = table[rates].div(out_of, axis=0)
    table = table[(table["choices"] > 0) | (table["fitted"] > 1e-3)]
    table = table.assign(treatment=model.sample.treatment).astype({"choices": int})
    return pd.concat(by_choice).sort_index(), table[CHECK_COLUMNS]


def _predict(model: Model) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    for rule, play, level, noise in model.followers():
        choices = play.choices
        if play.turns.positions.lottery:
            chances = option_chances(rule, choices, level, noise)
            tables = _options(choices, with_lapses(chances, model.lapses, chances.shape[1]))
        else:
            hold = rule.hold_chances(choices, level, noise)
            tables = _holds(choices, with_lapses(hold, model.lapses, 2))
        by_choice, by_distance = tables
        yield (
            pd.DataFrame(dict(zip(PREDICTED_COLUMNS, by_choice, strict=True)), play.rows),
            by_distance,
        )


def _holds(choices: Choices, hold: Floats) -> tuple[tuple[Floats | float, ...], pd.DataFrame]:
    positions = choices.turns.positions
    gain = positions.values[choices.position, choices.at]
    errors = hold * (gain < -_NO_LOSS), (1 - hold) * (gain > _NO_LOSS)
    distance = choices.at - positions.best[choices.position]
    return (hold, *errors, np.nan), _sums(choices, distance, np.ones(len(hold)), choices.held, hold)


def _options(choices: Choices, chances: Floats) -> tuple[tuple[Floats | float, ...], pd.DataFrame]:
    positions = choices.turns.positions
    values, options = positions.values[choices.position], np.arange(1, chances.shape[1] + 1)
    distance = options - positions.best[choices.position, None]
    wrong = chances * (values < values.max(axis=1, keepdims=True) - _NO_LOSS)
    sums = (wrong * (distance < 0), wrong * (distance > 0), chances * distance)
    named = options == choices.at[:, None]
    by_choice = np.nan, *(each.sum(axis=1) for each in sums)
    return by_choice, _sums(choices, distance, named, named, chances)


def _sums(choices: Choices, distance: np.ndarray, *values: np.ndarray) -> pd.DataFrame:
    least, method = distance.min(), choices.race.turns
    sums = (np.bincount(distance.ravel() - least, each.ravel()) for each in values)
    table = pd.DataFrame(dict(zip(CHECK_COLUMNS[3:], sums, strict=True)))
    return table.assign(method=method.name, distance=table.index + least, lottery=method.lottery)
