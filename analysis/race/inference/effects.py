"""What moves a person's aim beyond their rule: named effects, and all that the rules miss.

Each subject keeps their likeliest rule and their own level, and the aim is lowered by a
coefficient times each regressor. Turns are compared at nearly the same scores, because a bust
also leaves one behind, and a rule may miss how people respond to that.
"""

from collections.abc import Callable
from typing import Final

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from analysis.behaviour.rules import Logit, Rule, with_lapses
from analysis.behaviour.turns import Floats, Ints, neutral_aim
from analysis.race.inference import likelihood
from analysis.race.inference.mixture import Model, has_aim
from analysis.race.inference.sample import Play
from analysis.statistics.estimate import Estimate

EFFECTS: Final = {
    "after_bust": "After their own bust",
    "rival_bust": "After a rival's bust",
    "rival_bold": "After a rival's bold turn",
    "per_roll": "Each further roll, at a given total",
    "per_game": "Each further game",
}
LARGE_UNEXPLAINED: Final = 1.5
"""In points. Beyond this, the rules miss something, and nobody is said to follow them."""
_FOLDS, _MAP_CELLS = 5, 10
_PRIOR_SPREAD: Final = 2.0
"""In points, of each of the flexible model's coefficients: its ridge penalty."""
_BY_TURN: Final = ("after_bust", "rival_bust", "rival_bold", "per_game")
_LEAST_ERROR: Final = 0.02
"""In points. Play without noise has no residuals, and rounding must not pass for an effect."""
_FORETOLD: Final = 0.005
"""A rule foretells a subject's choices if it expects to miss no more than this share of them."""
_BANDS: Final = 20
"""Turns are compared with others whose two scores fall in the same of this many bands."""
_MOST_STEPS, _LONGEST_STEP, _SWEEPS = 8, 2.0, 8

Follower = tuple[Rule, Play, Floats, Floats]


def effects(model: Model) -> dict[str, Estimate]:
    """Points toward caution, for each of `EFFECTS`. What the data cannot give is NaN.

    Nothing moves a subject whose rule alone foretells every choice. For one who counts dice, a
    further roll is worth a die's points by that very rule.
    """
    found = dict.fromkeys(EFFECTS, Estimate())
    followers = [each for each in model.followers() if has_aim(each[0])]
    moved = [each for each in map(_without_the_foretold, followers) if len(each[1].rows)]
    if not followers:
        return found
    by_turn = _by_subject(model, moved, _regressors)
    everyone = _among(model, followers)
    for index, name in enumerate(_BY_TURN):
        if any(np.ptp(_regressors(play)[:, index]) for _, play, _, _ in followers):
            found[name] = model.refits.mean(by_turn(index), everyone, _LEAST_ERROR).estimate()
    rolling = [each for each in followers if not each[1].turns.positions.lottery]
    if any(_extra_rolls(play).any() for _, play, _, _ in rolling):
        counting = _among(model, [each for each in rolling if each[0].counts_dice])
        others = [each for each in moved if not each[1].turns.positions.lottery]
        others = [each for each in others if not each[0].counts_dice]
        totals = _by_subject(model, others, _constant, _extra_rolls)(0)
        totals = totals + counting * rolling[0][1].turns.race.points_per_die
        found["per_roll"] = model.refits.mean(
            totals, _among(model, rolling), _LEAST_ERROR
        ).estimate()
    return found


def unexplained(model: Model) -> tuple[float, list[str], pd.DataFrame]:
    """The spread of what the rules miss in aims, what that goes with, and a map of the aims.

    A flexible model of position and experience is fitted to the rules' misses in some subjects, and
    set against the misses of the others. The covariance of the two is the variance that it truly
    foretells, since what it found by chance does not recur. The idea is the completeness of
    Fudenberg, Kleinberg, Liang and Mullainathan (2022), Journal of Political Economy 130(4).
    """
    followers = [each for each in model.followers() if has_aim(each[0])]
    if not followers:
        return np.nan, [], pd.DataFrame()
    turns = pd.concat([_turns_of(each, model.lapses) for each in followers], ignore_index=True)
    subject, score, weight = (turns[name].to_numpy() for name in ("subject", "slope", "weight"))
    families = _features(turns)
    blocks = [
        _members(pd.factorize(codes)[0], np.ones(len(turns))).T
        for own in families.values()
        for codes in own
    ]
    family = np.repeat(
        [name for name, own in families.items() for _ in own], [b.shape[1] for b in blocks]
    )
    x, folds = csr_array(hstack(blocks)), []
    for fold in range(_FOLDS):
        # A subject's level takes up the mean of their misses, so only the rest can be foretold.
        own = np.where(subject % _FOLDS == fold, 1.0, 0.0)
        sums = (_members(subject, own * weight) @ x).toarray()
        means = sums / np.bincount(subject, own * weight).clip(1e-9)[:, None]
        moments = (x.T @ x.multiply((own * weight)[:, None])).toarray() - sums.T @ means
        folds.append((moments, x.T @ (own * score) - np.bincount(subject, own * score) @ means))
    moments, scores = (np.array(each) for each in zip(*folds, strict=True))
    ridge = np.eye(x.shape[1]) / _PRIOR_SPREAD**2

    def foretold(used: np.ndarray) -> float:
        others = (moments.sum(axis=0) - moments + ridge)[:, used][:, :, used]
        fitted = np.linalg.solve(others, (scores.sum(axis=0) - scores)[:, used, None])[..., 0]
        return float(np.sqrt(max((fitted * scores[:, used]).sum(), 0) / max(weight.sum(), 1e-9)))

    alone = {name: foretold(family == name) for name in families}
    strongest = [
        n for n in sorted(alone, key=lambda n: -alone[n]) if alone[n] > 0.75 * max(alone.values())
    ]
    missed = x @ np.linalg.solve(moments.sum(axis=0) + ridge, scores.sum(axis=0))
    turns["aim"] -= _centred(missed[:, None], weight, [subject])[:, 0]
    cells = turns.groupby(
        [turns[name] * _MAP_CELLS // 1 / _MAP_CELLS for name in ("score", "rival")]
    )
    aim_map = cells.agg(
        turns=("aim", "size"), aim=("aim", "mean"), benchmark=("benchmark", "mean")
    ).reset_index()
    aim_map.insert(0, "treatment", model.sample.treatment)
    return foretold(family != ""), strongest[:2], aim_map


def _turns_of(follower: Follower, lapses: float) -> pd.DataFrame:
    """What each turn says of its aim. Scores are shares of the goal."""
    rule, play, level, _ = follower
    turns, subjects = play.turns, play.subject.max() + 1
    slope, weight = _derivatives(follower, np.zeros(len(turns)), None, lapses)
    own_level = np.bincount(play.chooser, level, subjects) / np.bincount(
        play.chooser, None, subjects
    ).clip(1)
    return pd.DataFrame(
        {
            "subject": play.subject,
            "slope": slope * np.isin(play.subject, _without_the_foretold(follower)[1].subject),
            "weight": weight,
            "aim": rule.aims(turns) - own_level[play.subject],
            "benchmark": turns.benchmark,
            "score": turns.score / turns.race.goal,
            "rival": turns.rival / turns.race.goal,
            "game": turns.game_number,
            "banked": np.nan_to_num(turns.banked, nan=-1),
            "rival_banked": np.nan_to_num(turns.rival_banked, nan=-1),
        }
    )


def _features(turns: pd.DataFrame) -> dict[str, list[pd.Series]]:
    """The flexible model: a coefficient for each class of each of these, fine and coarse."""
    score, rival, game = turns["score"], turns["rival"], turns["game"]
    stage = (game - 1) * 10 // max(game.max(), 10)
    return {
        "their own score": [score * 50 // 1, score * 20 // 1, score * 5 // 1],
        "the rival's score": [rival * 10 // 1],
        "the lead": [
            np.sign(score - rival),
            np.ceil((score - rival) * 10),
            score * 5 // 1 * 5 + rival * 5 // 1,
        ],
        "experience": [stage, stage // 3 * 10 + (turns["benchmark"] // 8).clip(upper=9)],
        "how the last turns ended": [np.sign(turns["banked"]), np.sign(turns["rival_banked"])],
    }


def _without_the_foretold(follower: Follower) -> Follower:
    rule, play, level, noise = follower
    missed = 1 - likelihood.chances(rule, play.choices, level, noise)
    subjects = play.subject.max() + 1
    misses, choices = (np.bincount(play.chooser, each, subjects) for each in (missed, None))
    keep = misses > _FORETOLD * choices
    return (
        rule,
        play.in_turns(keep[play.subject]),
        level[keep[play.chooser]],
        noise[keep[play.chooser]],
    )


def _among(model: Model, followers: list[Follower]) -> Floats:
    """1 for each of these subjects, and 0 for the rest."""
    members = np.zeros(len(model.sample.group))
    for _, play, _, _ in followers:
        members[play.subject] = 1
    return members


def _by_subject(
    model: Model,
    followers: list[Follower],
    regressors: Callable[[Play], Floats],
    direction: Callable[[Play], Floats] | None = None,
) -> Callable[[int], Floats]:
    """From a regressor to `(fits, subjects)`: its coefficient for these, and 0 for the rest."""
    members = _among(model, followers)
    if not followers:
        return lambda _: members
    values = _fit(model, followers, regressors, direction)
    return lambda index: np.outer(values[:, index], members)


def _constant(play: Play) -> Floats:
    return np.ones((len(play.turns), 1))


def _extra_rolls(play: Play) -> Floats:
    """The dice thrown so far, beyond the number that this total takes on average."""
    return play.choices.dice - play.choices.at / play.turns.race.points_per_die


def _regressors(play: Play) -> Floats:
    """For each turn, those of `_BY_TURN`, and then the controls."""
    turns, race = play.turns, play.turns.race
    bold = turns.rival_banked > neutral_aim(race) + race.points_per_die
    effects = turns.banked == 0, turns.rival_banked == 0, bold, turns.game_number
    openings = np.isnan(turns.banked), np.isnan(turns.rival_banked)
    return np.column_stack([*effects, *openings, turns.benchmark, turns.score, turns.scores[:, -1]])


def _cells(play: Play) -> Ints:
    """Numbers each turn's pair of scores, coarsely."""
    own, rival = (_BANDS * x // play.turns.race.goal for x in (play.turns.score, play.turns.rival))
    return own * _BANDS + rival


def _fit(
    model: Model,
    followers: list[Follower],
    regressors: Callable[[Play], Floats],
    direction: Callable[[Play], Floats] | None = None,
) -> Floats:
    """The coefficients in each refit: `(fits, regressors)`.

    A turn's index is its regressors times the coefficients, and adds to the level. Only variation
    within a subject and a cell of scores counts. With a `direction`, each choice's level moves by
    the index times that, and all variation counts. Newton's method finds the coefficients, and a
    group is left out by one more step.
    """
    plays = [play for _, play, _, _ in followers]
    x = np.concatenate([regressors(play) for play in plays]).astype(np.float64)
    subject = np.concatenate([play.subject for play in plays])
    cell = np.concatenate([_cells(play) for play in plays])
    ends = np.cumsum([len(play.subject) for play in plays])[:-1]
    index, coefficients = np.zeros(len(x)), np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):
        parts = zip(followers, np.split(index, ends), strict=True)
        slopes = [_derivatives(each, own, direction, model.lapses) for each, own in parts]
        score, weight = np.concatenate(slopes, axis=1)
        within: Floats = x
        varying: Floats = x
        if direction is None:
            within, varying = _centred(x, weight, [subject]), _centred(x, weight, [cell, subject])
            levels = np.bincount(subject, score) / np.bincount(subject, weight).clip(1e-9)
            index += levels.clip(-_LONGEST_STEP, _LONGEST_STEP)[subject]
        moments = varying.T @ (weight[:, None] * varying)
        step = _solve(moments, varying.T @ score)
        size = np.sqrt(np.mean((within @ step) ** 2))
        step *= _LONGEST_STEP / max(size, _LONGEST_STEP)
        index, coefficients = index + within @ step, coefficients + step
        if size < 0.02:
            break
    group, groups = model.refits.group[subject], len(model.refits.names)
    left = score - weight * (varying @ step)
    values = coefficients + _left_out(varying, left, weight, group, groups)
    unvarying = weight @ varying**2 <= 1e-4 * (weight @ x**2)
    collinear = np.diag(_solve(moments, moments)) < 0.99
    values[:, unvarying | collinear] = np.nan
    return np.asarray(values[: len(model.refits.weights)])


def _centred(x: Floats, weight: Floats, factors: list[Ints]) -> Floats:
    """Less the weighted fixed effects of these factors, which are swept out in turn."""
    totals = [np.bincount(factor, weight).clip(1e-9)[:, None] for factor in factors]
    members = [_members(factor, weight) for factor in factors]
    for _ in range(1 if len(factors) == 1 else _SWEEPS):
        for factor, total, member in zip(factors, totals, members, strict=True):
            x = x - (member @ x / total)[factor]
    return x


def _solve(moments: Floats, scores: Floats) -> Floats:
    inverse = np.linalg.pinv(moments, rtol=1e-9, hermitian=True)
    return np.asarray((inverse @ scores[..., None])[..., 0])


def _derivatives(
    follower: Follower, index: Floats, direction: Callable[[Play], Floats] | None, lapses: float
) -> Floats:
    """For each turn, the slope of its log likelihood in its index, and minus the curvature."""
    rule, play, level, noise = follower
    choices, step = play.choices, play.turns.race.turns.step
    # Without some noise the likelihood is a staircase, which has no slope to follow.
    noise = np.minimum(noise, 1000) if isinstance(rule, Logit) else np.maximum(noise, step / 2 + 1)
    reach, toward = step / 2, 1 if direction is None else direction(play)

    def at(move: float) -> Floats:
        moved = level + toward * (index[choices.turn] + move)
        chances = likelihood.chances(rule, choices, moved, noise)
        logs = np.log(with_lapses(chances, lapses, likelihood.moves(choices)))
        return np.bincount(choices.turn, logs, len(index)).astype(float)

    below, here, above = at(-reach), at(0), at(reach)
    curvature = (2 * here - below - above) / reach**2
    return np.array([(above - below) / (2 * reach), curvature.clip(0)])


def _left_out(x: Floats, score: Floats, weight: Floats, group: Ints, groups: int) -> Floats:
    """No change, and then the change in the coefficients without each group."""
    moments = np.stack([_members(group, weight * column, groups) @ x for column in x.T], axis=1)
    scores = _members(group, score, groups) @ x
    changes = _solve(moments.sum(axis=0) - moments, scores.sum(axis=0) - scores)
    return np.vstack([np.zeros(x.shape[1]), changes])


def _members(factor: Ints, weight: Floats, size: int = 0) -> csr_array:
    """The matrix that makes each class's weighted sum."""
    shape = max(size, factor.max() + 1), len(factor)
    return csr_array((weight, (factor, np.arange(len(factor)))), shape=shape)
