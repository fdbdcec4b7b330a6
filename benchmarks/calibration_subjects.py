"""Simulated subjects for the calibration and the tests of the verdict, and their true bias.

They share no code with the analysis or its simulator. Only the solver's values come from outside.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import ceil, floor, log, nan
from random import Random
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from solver import Race, solve

SUBJECTS, GAMES = 48, 10
BIAS_SPREAD, GROUP_SPREAD, NOISE_SPREAD = 2.0, 2.0, 0.3
_COLUMNS: Final = "cluster participant game game_number turn score rival_1 turn_total action named"
_ACTIONS: Final = ("roll", "hold", "commit", "plan")


@dataclass(frozen=True)
class Subject:
    """Aims for `tracking` times the benchmark, plus the rest of `aim`, less `bias`."""

    style: str = "threshold"
    """Or "redrawn", "logit", "count", "random", "guess", or one of the other aims in `_aim`."""
    tracking: float = 1.0
    aim: float = 20.0
    bias: float = 0.0
    noise: float = 4.0
    precision: float = 150.0
    lapses: float = 0.0
    after_bust: float = 0.0
    uniform: bool = False
    """Whether the noise is uniform, and not normal as the model has it."""
    noisy_turns: float = 1.0
    """The share of turns that have any noise."""
    spread: float = 1.0
    """How much such people differ in bias, as a share of the usual."""

    @property
    def rule(self) -> str:
        """The name that the analysis should give."""
        if self.style in ("random", "guess"):
            return "random"
        if self.style in ("count", "keep pace"):
            return self.style.replace("count", "fixed count")
        return {0.0: "fixed aim", 1.0: "equilibrium"}.get(self.tracking, "partial tracking")


class Study(NamedTuple):
    log: pd.DataFrame
    bias: float
    """The benchmark minus the aim, over the turns of subjects who have one."""
    rules: list[str]


def play(
    race: Race,
    kinds: dict[Subject, float] | list[Subject],
    groups: int,
    chance: Random,
    subjects: int = SUBJECTS,
    games: int = GAMES,
) -> Study:
    """Subjects meet a random member of their matching group in each game.

    `kinds` has their shares, or else each subject's kind in order.
    """
    each = [{kind: 1.0} for kind in kinds] if isinstance(kinds, list) else [kinds] * subjects
    size, rows, gaps, people = subjects // groups, [], [], []
    for group in range(groups):
        shared = chance.gauss(0, GROUP_SPREAD)
        members = list(range(group * size, (group + 1) * size))
        people += [_drawn(each[member], shared, chance) for member in members]
        for number in range(1, games + 1):
            chance.shuffle(members)
            for pair in zip(members[::2], members[1::2], strict=True):
                scores, turn, bust = [0, 0], 0, [False, False]
                while max(scores) < race.goal:
                    seat, turn = turn % 2, turn + 1
                    own, rival = scores[seat], scores[1 - seat]
                    person = people[pair[seat]]
                    short = person.bias + person.after_bust * bust[seat]
                    gap, banked, moves = _turn(race, person, short, own, rival, number, chance)
                    labels = group, pair[seat], pair[0] * games + number, number, turn, own, rival
                    rows += [(*labels, *move) for move in moves]
                    gaps.append(gap)
                    scores[seat], bust[seat] = own + banked, not banked
    return _study(race, rows, gaps, people)


def single_turns(
    race: Race, people: Sequence[Subject], starts: Sequence[Sequence[int]], chance: Random
) -> Study:
    """Each person plays one turn from each start, and is a matching group alone."""
    rows, gaps = [], []
    for who, person in enumerate(people):
        for number, (own, rival) in enumerate(chance.sample(starts, len(starts)), 1):
            gap, _, moves = _turn(race, person, person.bias, own, rival, number, chance)
            labels = who, who, who * len(starts) + number, number, 1, own, rival
            rows += [(*labels, *move) for move in moves]
            gaps.append(gap)
    study = _study(race, rows, gaps, people)
    return study._replace(log=study.log.assign(assigned=1))


def strangers(kinds: dict[Subject, float], count: int, chance: Random) -> list[Subject]:
    return [_drawn(kinds, chance.gauss(0, GROUP_SPREAD), chance) for _ in range(count)]


def _study(
    race: Race, rows: Sequence[tuple[int, ...]], gaps: list[float], people: Sequence[Subject]
) -> Study:
    table = pd.DataFrame(np.array(rows), columns=_COLUMNS.split())
    table = table.assign(
        action=pd.Categorical.from_codes(table["action"], _ACTIONS),
        **{"plan" if race.method == "plan" else "dice": table["named"]},
        **{name: getattr(race, name) for name in ("players", "goal", "max_dice")},
        **{
            name: pd.Categorical.from_codes(np.zeros(len(table), int), [text])
            for name, text in (("method", race.method), ("die", " ".join(map(str, race.die))))
        },
    )
    return Study(table, float(pd.Series(gaps).mean()), [person.rule for person in people])


def _drawn(kinds: dict[Subject, float], shared: float, chance: Random) -> Subject:
    (kind,) = chance.choices(list(kinds), list(kinds.values()))
    bias, noisier = (
        kind.bias + kind.spread * (shared + chance.gauss(0, BIAS_SPREAD)),
        chance.lognormvariate(0, NOISE_SPREAD),
    )
    return replace(kind, bias=bias, noise=kind.noise * noisier, precision=kind.precision / noisier)


@cache
def _position(race: Race, own: int, rival: int) -> tuple[float, list[float]]:
    """The benchmark, and each number of dice's value, or what a hold gains at each total."""
    if race.method == "commit":
        values = solve(race).dice_values([(own, rival)])[0]
        return race.points_per_die * (values.argmax() + 1), values.tolist()
    hold, roll = solve(replace(race, method="free-roll")).turn_values([(own, rival)])
    gains = (hold - roll)[0, : race.goal - own].tolist()
    least = min(filter(None, race.die))
    return next((t for t in range(least, len(gains)) if gains[t] >= 0), len(gains)) - 0.5, gains


def _between(values: list[float], place: float) -> float:
    place = min(max(place, 0), len(values) - 1)
    left = floor(place)
    return values[left] + (place - left) * (values[ceil(place)] - values[left])


def _aim(race: Race, person: Subject, own: int, rival: int, game: int) -> float:
    benchmark, learnt = _position(race, own, rival)[0], (game - 1) / (GAMES - 1)
    others = {
        "keep pace": race.goal - own if max(own, rival) >= 71 else 21 + (rival - own) / 8,
        "get ahead": min(max(rival - own + 10, 12), 32),
        "learn": (1 - learnt) * 13 + learnt * benchmark,
        "round scores": 25 - own % 25 if own % 25 < 20 else 50 - own % 25,
        "ease off": 10 if own > rival else 22,
        "tire": 26 - 1.2 * game,
        "guard": 26 - own / 5,
    }
    return others.get(
        person.style, person.tracking * benchmark + (1 - person.tracking) * person.aim
    )


def _turn(
    race: Race, person: Subject, short: float, own: int, rival: int, game: int, chance: Random
) -> tuple[float, int, list[tuple[int, int, int]]]:
    """The benchmark minus the aim, the points banked, and each move's total, action and number."""
    benchmark, values = _position(race, own, rival)
    aim = _aim(race, person, own, rival, game) - short
    gap = nan if person.rule == "random" else benchmark - aim
    error = chance.uniform(-1.73, 1.73) if person.uniform else chance.gauss(0, 1)
    is_noisy = person.noisy_turns == 1 or chance.random() < person.noisy_turns
    target = aim + person.noise * error * is_noisy
    if race.method == "commit":
        dice = _dice(race, person, short, target, values, chance)
        faces = chance.choices(race.die, k=dice)
        return gap, sum(faces) * all(faces), [(0, 2, dice)]
    planned, total, moves = min(max(ceil(target), 1), race.goal), 0, []
    while True:
        moves.append((total, 0, 0))
        face = chance.choice(race.die)
        total = total + face if face else 0
        if not face or own + total >= race.goal or (race.method == "plan" and total >= planned):
            return gap, total, [(0, 3, planned)] if race.method == "plan" else moves
        if person.style == "guess" or (person.lapses and chance.random() < person.lapses):
            holds = chance.random() < 1 / 2
        elif person.style == "random":
            holds = chance.random() < 2 / 11
        elif person.style == "logit":
            gain = person.precision * _between(values, total + short)
            holds = gain > log(chance.expovariate(1) / chance.expovariate(1))
        elif person.style == "count":
            holds = len(moves) >= round(target / race.points_per_die)
        else:
            redrawn = person.style == "redrawn"
            holds = total >= (chance.gauss(aim, person.noise) if redrawn else target)
        if holds and race.method != "plan":
            return gap, total, [*moves, (total, 1, 0)]


def _dice(
    race: Race, person: Subject, short: float, target: float, values: list[float], chance: Random
) -> int:
    if person.style == "guess" or chance.random() < person.lapses:
        return chance.randint(1, race.max_dice)
    if person.style == "random":
        return chance.randint(1, 10)
    if person.style != "logit":
        return min(max(round(target / race.points_per_die), 1), race.max_dice)
    places = np.arange(race.max_dice)
    worth = np.interp(places + short / race.points_per_die, places, values)
    weights = np.exp(person.precision * (worth - worth.max())).cumsum()
    return int(weights.searchsorted(chance.random() * weights[-1])) + 1
