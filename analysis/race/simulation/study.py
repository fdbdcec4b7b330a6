"""A whole study, played by simulated subjects without a server."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any, Final

import numpy as np
import pandas as pd
from numpy.random import SeedSequence, default_rng

from analysis.race.inference.benchmark import Floats, Ints
from analysis.race.simulation.games import Played, play
from analysis.race.simulation.subjects import Population
from design import Design, Treatment, matching, pay
from design.outcome import Outcome
from solver import Race
from solver.errors import InputError, TooLargeError, unknown
from solver.race.rules import HOLD, METHODS, ROLL, RaceState
from solver.race.strategies import named_strategy

MOST_GAMES: Final = 200_000
"""Subjects times their games, over all treatments."""

COMPUTER: Final = -1

Populations = Population | Mapping[str, Population]
"""The same subjects in every treatment, or some for each label."""

Seed = int | Sequence[int]


@dataclass(frozen=True, eq=False)
class Arm:
    """One treatment, played."""

    treatment: Treatment
    group: Ints
    """Each subject's matching group."""
    tables: Ints
    """`(games, players)`: the subject in each seat, or COMPUTER."""
    game_number: Ints
    """Each game's place among its players' games, from 1."""
    played: Played


@dataclass(frozen=True, eq=False)
class Study:
    design: Design
    arms: tuple[Arm, ...]
    seed: Seed

    def log(self) -> pd.DataFrame:
        """The decision log, in the order of play within each game."""
        rivals = max(arm.tables.shape[1] for arm in self.arms) - 1
        parts, before = [], np.zeros(3, np.int64)
        for index, arm in enumerate(self.arms):
            parts.append(_columns(arm, index, rivals, *before))
            before += arm.group.max() + 1, len(arm.group), len(arm.tables)
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        groups, subjects, games = before.tolist()
        labels = {
            "treatment": [arm.treatment.label for arm in self.arms],
            "cluster": _numbered("group-", groups),
            "participant": ["computer", *_numbered("simulated-", subjects)],
            "game": _numbered("game-", games),
            "action": [HOLD, ROLL, "commit"],
            "actor": ["simulated", "computer"],
            "method": METHODS,
        }
        coded = {name: pd.Categorical.from_codes(columns[name], labels[name]) for name in labels}
        optional = ["dice", *(f"rival_{k}" for k in range(2, rivals + 1))]
        gaps = {name: pd.arrays.IntegerArray(columns[name], columns[name] < 0) for name in optional}
        return pd.DataFrame(columns | coded | gaps, copy=False)

    def cost(self) -> Decimal:
        """What all the subjects earn, show-up fees included."""
        chance = Random(f"{self.seed}/pay")
        return sum((_cost(self.design, arm, chance) for arm in self.arms), pay.ZERO)


def simulate(
    design: Design, population: Populations | None = None, subjects: int = 48, seed: Seed = 0
) -> pd.DataFrame:
    """The decision log of a study with this many simulated subjects in each treatment."""
    return run_study(design, population or Population(), subjects, seed).log()


def run_study(design: Design, population: Populations, subjects: int, seed: Seed) -> Study:
    check_study(design, subjects)
    check_seed(seed)
    populations = by_treatment(design, population)
    seeds = SeedSequence(seed).spawn(len(design.treatments))
    arms = (
        _play_arm(treatment, populations[treatment.label], subjects, own)
        for treatment, own in zip(design.treatments, seeds, strict=True)
    )
    return Study(design, tuple(arms), seed)


def by_treatment(design: Design, population: Populations) -> dict[str, Population]:
    labels = [treatment.label for treatment in design.treatments]
    if isinstance(population, Population):
        return dict.fromkeys(labels, population)
    for label in population:
        if label not in labels:
            raise unknown("treatment", label, labels)
    if missing := [label for label in labels if label not in population]:
        raise InputError(f"No subjects are described for treatment {missing[0]!r}.")
    return dict(population)


def check_seed(seed: Seed) -> None:
    if np.min(seed) < 0:
        raise InputError(f"The seed must be a whole number from 0, not {seed}.")


def check_study(design: Design, subjects: int) -> None:
    for treatment in design.treatments:
        if not isinstance(treatment.game.rules, Race):
            raise InputError(
                f"Only races can be simulated, and {treatment.label!r} is not one. "
                "`jrg pilot` plays any game with simulated subjects."
            )
        if subjects < 1 or subjects % treatment.people_per_game:
            raise InputError(
                f"{subjects} subjects cannot fill the games of {treatment.label!r}: "
                f"give a positive multiple of {treatment.people_per_game}."
            )
    games = subjects * sum(treatment.games for treatment in design.treatments)
    if games > MOST_GAMES:
        raise TooLargeError(
            f"Subjects times games comes to {games:,}; the limit is {MOST_GAMES:,}."
        )


def _race(treatment: Treatment) -> Race:
    race = treatment.game.rules
    assert isinstance(race, Race)
    return race


def _play_arm(treatment: Treatment, people: Population, subjects: int, seed: SeedSequence) -> Arm:
    race, rng = _race(treatment), default_rng(seed)
    group = np.arange(subjects) // treatment.group_size
    traits = people.traits(group, rng)
    tables, game_number = _seat(treatment, subjects, Random(int(rng.integers(2**63))))

    def planner(movers: Ints, scores: Ints) -> Floats:
        person = movers != COMPUTER
        if person.all():
            return people.plans(race, scores, traits.of(movers), rng)
        plans = np.array(named_strategy(treatment.computer, race)(scores), np.float64)
        if person.any():
            plans[person] = people.plans(race, scores[person], traits.of(movers[person]), rng)
        return plans

    return Arm(treatment, group, tables, game_number, play(race, tables, planner, rng))


def _seat(treatment: Treatment, subjects: int, chance: Random) -> tuple[Ints, Ints]:
    """Every game's table and number. Those left over form a smaller last group."""
    tables, numbers = [], []
    for first in range(0, subjects, treatment.group_size):
        members = min(treatment.group_size, subjects - first)
        for number, games in enumerate(matching.schedule(treatment, members, chance), 1):
            tables += [[COMPUTER if k is None else first + k for k in table] for table in games]
            numbers += [number] * len(games)
    return np.array(tables, np.int64), np.array(numbers, np.int64)


def _columns(
    arm: Arm, index: int, rivals: int, groups: int, subjects: int, games: int
) -> dict[str, Any]:
    """Labels as codes that follow on from the earlier arms', and gaps as -1."""
    race, played = _race(arm.treatment), arm.played
    seat = (played.turn - 1) % race.players
    mover = arm.tables[played.game, seat]
    commit = race.method == "commit"

    def every(value: int) -> Ints:
        return np.full(len(seat), value)

    return {
        "treatment": every(index),
        "cluster": groups + arm.group[arm.tables.max(axis=1)][played.game],
        "participant": np.where(mover == COMPUTER, 0, 1 + subjects + mover),
        "game": games + played.game,
        "goal": every(race.goal),
        "turn": played.turn,
        "score": played.scores[:, 0],
        **{
            f"rival_{k}": played.scores[:, k] if k < race.players else every(-1)
            for k in range(1, rivals + 1)
        },
        "turn_total": played.turn_total,
        "action": every(2) if commit else played.dice,
        "dice": played.dice if commit else every(-1),
        "actor": (mover == COMPUTER).astype(np.int8),
        "max_dice": every(race.max_dice),
        "method": every(METHODS.index(race.method)),
        "players": every(race.players),
        "game_number": arm.game_number[played.game],
        "rolled": played.rolled,
    }


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _cost(design: Design, arm: Arm, chance: Random) -> Decimal:
    lines = defaultdict(list)
    games = (each.tolist() for each in (arm.tables, arm.game_number, arm.played.final_scores))
    for table, number, scores in zip(*games, strict=True):
        for seat, subject in enumerate(table):
            lines[subject].append(pay.game_line(arm.treatment, number, RaceState(scores), seat))
    cost = pay.ZERO
    for subject in range(len(arm.group)):
        drawn = pay.drawn_games(arm.treatment, chance)
        cost += pay.total(pay.earnings(design, Outcome.COMPLETED, lines[subject], drawn))
    return cost
