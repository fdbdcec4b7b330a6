"""The tables behind a verdict: the variants, each subject's estimates, and fitted play."""

from collections.abc import Iterator
from typing import Final

import numpy as np
import pandas as pd

from analysis.behaviour.rules import BUILT_IN, EQUILIBRIUM, PARTIAL, THRESHOLD, Logit, with_lapses
from analysis.behaviour.turns import Choices, Floats
from analysis.race.inference.likelihood import chances, moves, option_chances
from analysis.race.inference.mixture import LEAST_LAPSES, Model, has_aim

COLUMNS: Final = {
    # The model in full. `spread` is the standard deviation of level between subjects, and
    # `noise_spread` that of log noise.
    "variants": [
        "treatment",
        "rule",
        "variant",
        "share",
        "bias",
        "aim",
        "spread",
        "noise_sd",
        "precision",
        "noise_spread",
    ],
    # Each subject's estimates, shrunk toward their rule's mean.
    "subjects": [
        *("treatment", "participant", "bias", "rule", "rule_probability", "tracking", "aim"),
        *("shortfall", "solver_evidence"),
    ],
    # Hold rates by the turn total's distance from the threshold, or shares of turns by the
    # option's distance from the best.
    "fit_check": ["treatment", "method", "distance", "choices", "observed", "fitted"],
    # For each fitted choice, by the log's index. The built-in rules have no memory.
    "predicted": ["hold", "too_cautious", "too_bold", "distance"],
    # Mean aims by the two scores, as shares of the goal.
    "aim_map": ["treatment", "score", "rival", "turns", "aim", "benchmark"],
}
SOLVER_EVIDENCE: Final = 1.5
"""The log likelihood ratio from which a person is flagged as solver_like."""

_NO_LOSS: Final = 1e-9
_STEADIEST: Final = 6
"""The place in the grid of the least noise that anyone has unaided around the equilibrium's aim:
2.25 points, or a logit's precision of 460."""
_OWN_TURNS: Final = (0.01, 0.1)
"""The shares of turns that someone who copies the solver might play alone."""


def tables(model: Model, face_value: Model, interior: Model | None) -> dict[str, pd.DataFrame]:
    predicted, fit_check = predictions(model)
    people = subjects(model, face_value, solver_evidence(interior) if interior else 0.0)
    return {
        "variants": variants(model),
        "subjects": people,
        "predicted": predicted,
        "fit_check": fit_check,
    }


def solver_evidence(model: Model) -> Floats:
    """Each subject's log likelihood of copying the solver, less that of the best unaided rule.

    A simple rule may be followed exactly, and the equilibrium only roughly. `model` is of interior
    turns, since anyone can see when to go for the goal.
    """
    unaided = [
        table[..., _STEADIEST if rule.name in (EQUILIBRIUM, PARTIAL) else 0 :].max(axis=(1, 2))
        for rule, table in zip(model.grid.rules, model.log_likelihoods, strict=True)
        if rule in BUILT_IN
    ]
    copying = np.zeros((len(_OWN_TURNS), len(model.sample.group)))
    for play in model.sample.plays:
        choices, zero = play.choices, np.zeros(len(play.rows))
        by_turn = []
        for noise in (0, 1.5 * play.turns.race.points_per_die):
            made = with_lapses(
                chances(THRESHOLD, choices, zero, zero + noise), LEAST_LAPSES, moves(choices)
            )
            by_turn.append(np.exp(np.bincount(choices.turn, np.log(made), len(play.turns))))
        for row, own in zip(copying, _OWN_TURNS, strict=True):
            either = ((1 - own) * by_turn[0] + own * by_turn[1]).clip(1e-300)
            row += np.bincount(play.subject, np.log(either), len(row))
    return np.asarray(copying.max(axis=0) - np.max(unaided, axis=0))


def variants(model: Model) -> pd.DataFrame:
    """A row for each variant of a rule that has followers."""
    rows, fitted = [], model.mixture.parameters
    for index, rule in enumerate(model.rules):
        follows = model.mixture.follows[index, 0] * model.sample.chose
        turns = follows * model.sample.turns + 1e-300
        bias, aim = (np.average(x[index, 0], weights=turns) for x in (model.biases, model.aims))
        places = fitted.noise[index, 0] + fitted.noise_spread[index, 0] * np.array([-1, 0, 1])
        low, noise, high = model.noise(index, places)
        noises = (np.nan, noise) if isinstance(rule, Logit) else (noise, np.nan)
        sizes = (bias, aim, fitted.level_spread[index, 0], *noises, abs(np.log(high / low)) / 2)
        names = model.sample.treatment, rule.name, rule.variant
        share = follows.sum() / model.sample.chose.sum()
        rows.append((*names, share, *(sizes if has_aim(rule) else [np.nan] * len(sizes))))
    return pd.DataFrame(rows, columns=COLUMNS["variants"])


def likeliest_rules(model: Model) -> tuple[np.ndarray, Floats]:
    """Each subject's likeliest rule, whatever its variant, and its probability."""
    by_name = pd.DataFrame(model.mixture.follows[:, 0]).groupby([r.name for r in model.rules]).sum()
    return by_name.idxmax().to_numpy(), by_name.max().to_numpy()


def subjects(model: Model, face_value: Model, copying: Floats | float) -> pd.DataFrame:
    sample = model.sample
    rule, probability = likeliest_rules(model)
    aiming = np.isin(rule, [each.name for each in model.rules if has_aim(each)])
    slopes = model.slopes[:, None, None]
    bias, tracking, aim = (
        np.where(aiming, model.expected(x), np.nan) for x in (model.biases, slopes, model.aims)
    )
    columns = (
        *(
            sample.treatment,
            sample.participants.astype(str),
            bias,
            rule,
            probability,
            tracking,
            aim,
        ),
        *(face_value.expected(face_value.biases), copying),
    )
    return pd.DataFrame(dict(zip(COLUMNS["subjects"], columns, strict=True)))[sample.chose]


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
    return pd.concat(by_choice).sort_index(), table[COLUMNS["fit_check"]]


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
            pd.DataFrame(dict(zip(COLUMNS["predicted"], by_choice, strict=True)), play.rows),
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
    table = pd.DataFrame(dict(zip(COLUMNS["fit_check"][3:], sums, strict=True)))
    return table.assign(method=method.name, distance=table.index + least, lottery=method.lottery)
