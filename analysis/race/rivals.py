"""What a bias costs against rivals who play as the subjects did, and the best reply to them.

The subjects' strategy is read from their choices without a model: their hold rate at each distance
from the equilibrium's threshold, or how often they took each option beside the best.
Win probabilities are then exact for that strategy, and are averaged over the seats.
"""

from collections.abc import Callable, Mapping
from typing import Final

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from analysis.behaviour.rules import LOGIT
from analysis.behaviour.turns import Ints, best_everywhere
from analysis.race.log import by_race, scores_of
from analysis.statistics.contrasts import Entry
from solver import Race
from solver.race.arrays import Floats
from solver.race.profiles import Response, best_response, wins_against
from solver.race.strategies import Strategy

MOST_VALUES: Final = 125_000_000
"""The largest goal ** (players + 1) that is evaluated. That takes about ten seconds."""
LARGEST: Final = "two players to 500, three to 105, four to 41 or five to 22"
FEWEST_CHOICES: Final = 100
_BATCH = 20_000

Plan = Callable[[Ints, Ints], Floats]
"""From each position's best total or dice, and the points needed, to the chances of each move."""


def against_subjects(choices: pd.DataFrame, fitted: Mapping[str, Entry]) -> pd.DataFrame:
    """A row for each treatment and race that is small enough, and has choices enough."""
    rows = []
    for treatment, own in choices.groupby("treatment"):
        for race, played in by_race(own):
            if len(played) >= FEWEST_CHOICES and race.goal ** (race.players + 1) <= MOST_VALUES:
                row = _row(race, played, fitted[treatment])
                rows.append({"treatment": treatment, **row})
    return pd.DataFrame(rows)


def _row(race: Race, choices: pd.DataFrame, found: Entry) -> dict[str, float]:
    best = best_everywhere(race)

    def strategy(plan: Plan) -> Strategy:
        return lambda scores: plan(best[tuple(scores.T)], race.goal - scores[:, 0])

    subjects = strategy(_options(race, choices) if race.turns.lottery else _holds(race, choices))
    equilibrium = _wins(race, "equilibrium", subjects)
    sized = pd.notna(found["bias"].estimate)
    biased = _wins(race, strategy(_biased(race, found)), subjects) if sized else np.nan
    reply = best_response(race, [subjects] * race.players)
    return {
        "subject": 1 / race.players,
        "biased": biased,
        "equilibrium": equilibrium,
        "best_reply": float(reply.win[(0,) * race.players].mean()),
        "cost_of_bias": equilibrium - biased,
        "reply_shortfall": _reply_shortfall(race, reply, choices),
    }


def _wins(race: Race, own: str | Strategy, rivals: Strategy) -> float:
    return float(np.mean(wins_against(race, own, rivals)))


def _holds(race: Race, choices: pd.DataFrame) -> Plan:
    """Turns in which the equilibrium never holds get a curve of their own."""
    distances = np.arange(-race.goal, race.goal)
    made = choices[choices["turn_total"] > 0]
    never = made["best"] >= race.goal - made["score"]
    curves = np.array([_rising_rate(made[side], distances) for side in (~never, never)])

    def plan(best: Ints, needed: Ints) -> Floats:
        at = np.arange(race.goal) - best[:, None] + race.goal
        return np.asarray(curves[(best >= needed).astype(int)[:, None], at])

    return plan


def _rising_rate(choices: pd.DataFrame, distances: Ints) -> Floats:
    """The hold rate, smoothed so that it never falls with the distance."""
    if choices.empty:
        return (distances >= 0).astype(np.float64)
    rates = choices.groupby("distance")["hold"].agg(["mean", "size"])
    rising = isotonic_regression(rates["mean"], weights=rates["size"]).x
    return np.asarray(np.interp(distances, rates.index.to_numpy(float), rising))


def _options(race: Race, choices: pd.DataFrame) -> Plan:
    """At the first and the last option, a wish to go further cannot show."""
    telling = choices[choices["interior"]] if choices["interior"].any() else choices
    return _beside_best(race, telling["distance"].value_counts(normalize=True).to_dict())


def _beside_best(race: Race, shares: Mapping[int, float]) -> Plan:
    """Takes the option so many places past the best with its share, within those allowed."""
    rows = np.arange(len(race.turns.options))
    table = np.zeros((len(rows), len(rows)))
    for more, share in shares.items():
        table[rows, (rows + more).clip(0, rows[-1])] += share
    return lambda best, _: table[best - 1].clip(0, 1)


def _biased(race: Race, found: Entry) -> Plan:
    """Aims short of the equilibrium by the bias, mixing the two nearest options.

    Where the equilibrium never holds, a biased threshold does, and a biased logit does not.
    """
    bias = found["bias"].estimate
    if race.turns.lottery:
        fewer, part = divmod(bias / race.turns.step, 1)
        return _beside_best(race, {-int(fewer): 1 - part, -int(fewer) - 1: part})
    logit = any(v["variant"] == LOGIT.variant and v["share"] > 0.5 for v in found["variants"])

    def plan(best: Ints, needed: Ints) -> Floats:
        aim = np.where(logit & (best >= needed), needed, best - bias)
        return np.asarray((np.arange(race.goal) - aim[:, None] + 1).clip(0, 1))

    return plan


def _reply_shortfall(race: Race, reply: Response, choices: pd.DataFrame) -> float:
    """How many points short of the equilibrium the best reply aims, in the interior turns met."""
    turns = choices[choices["interior"]].drop_duplicates(["game", "turn"])
    turns = turns.iloc[:: len(turns) // _BATCH + 1]
    if turns.empty:
        return np.nan
    aim = reply.best_options(scores_of(turns, race.players))
    return float(race.turns.step * (turns["best"] - aim).mean())
