"""A whole study, played by simulated subjects without a server."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isfinite
from random import Random
from typing import Final

import numpy as np
import pandas as pd
from numpy.random import SeedSequence, default_rng

from analysis.simulation.arms import Arm, play_arm, race_of
from analysis.simulation.log import decision_log
from analysis.simulation.subjects import Population
from design import Design, pay
from design.outcome import Outcome
from solver.errors import InputError, TooLargeError, unknown
from solver.race.rules import RaceState

MOST_GAMES: Final = 200_000
"""Subjects times their games, over all treatments."""

Populations = Population | Mapping[str, Population]
"""The same subjects in every treatment, or some for each label."""

Seed = int | Sequence[int]


@dataclass(frozen=True, eq=False)
class Study:
    """`arms` has each treatment's games. With parts, the same people are in all of them."""

    design: Design
    arms: tuple[Arm, ...]
    seed: Seed

    @property
    def cohorts(self) -> list[tuple[Arm, ...]]:
        """The arms, by the people who played them."""
        return [self.arms] if self.design.parts else [(arm,) for arm in self.arms]

    @property
    def people(self) -> int:
        return sum(len(arms[0].group) for arms in self.cohorts)

    def log(self) -> pd.DataFrame:
        """The decision log, in the order of play within each game."""
        return decision_log(self.cohorts)

    def cost(self) -> Decimal:
        """What all the subjects earn, show-up fees included."""
        chance = Random(f"{self.seed}/pay")
        return sum((_cost(self.design, arms, chance) for arms in self.cohorts), pay.ZERO)


def simulate(
    design: Design,
    population: Populations | None = None,
    subjects: int = 48,
    seed: Seed = 0,
    *,
    part_spread: float = 0.0,
) -> pd.DataFrame:
    """The decision log of a study of the race, played by simulated subjects.

    Parameters
    ----------
    design : Design
        From `load_design`.
    population : Population or dict, optional
        Who plays, in every treatment or by its label.
    subjects : int, optional
        The number in each treatment. With parts, the same people play them all.
    seed : int, optional
        The same seed gives the same study.
    part_spread : float, optional
        With parts, the standard deviation of a person's bias from part to part, in points.

    Returns
    -------
    DataFrame
        A row for each move, as `measure_bias` takes it.

    Examples
    --------
    >>> from design import load_design
    >>> log = simulate(load_design("free_and_commit"), Population(bias=3), subjects=8)
    >>> log["participant"].nunique(), sorted(set(log["part"]))
    (8, [1, 2])
    """
    return run_study(design, population or Population(), subjects, seed, part_spread).log()


def run_study(
    design: Design, population: Populations, subjects: int, seed: Seed, part_spread: float = 0.0
) -> Study:
    check_study(design, subjects, part_spread)
    check_seed(seed)
    populations = by_treatment(design, population)
    *seeds, same_people, same_dice, ordering = SeedSequence(seed).spawn(len(design.treatments) + 3)
    orders = _orders(design, subjects, ordering)
    arms = []
    for treatment, own in zip(design.treatments, seeds, strict=True):
        rng, group = default_rng(own), np.arange(subjects) // design.group_size(treatment)
        # The same seed draws the same people, whichever population a part has.
        draws = default_rng(same_people) if design.parts else rng
        people = populations[treatment.label].subjects(group, draws)
        part = np.ones(subjects, np.int64)
        if design.parts:
            people = people.shifted(rng.normal(0, part_spread, subjects))
            part += np.array([order.index(treatment.label) for order in orders])[group]
        # Sharing dice between parts would give the same people the same dice twice.
        dice = same_dice if design.common_dice and not design.parts else None
        arms.append(play_arm(treatment, people, group, part, rng, dice))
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


def check_races(design: Design) -> None:
    for treatment in design.treatments:
        race_of(treatment)


def check_study(design: Design, subjects: int, part_spread: float = 0.0) -> None:
    check_races(design)
    if not (isfinite(part_spread) and 0 <= part_spread <= 1000):
        raise InputError(f"part_spread must be from 0 to 1,000, not {part_spread}.")
    for treatment in design.treatments:
        if subjects < 1 or subjects % design.smallest_group(treatment):
            games = "every part" if design.parts else repr(treatment.label)
            raise InputError(
                f"{subjects} subjects cannot fill the games of {games}: "
                f"give a positive multiple of {design.smallest_group(treatment)}."
            )
    played = subjects * sum(treatment.games for treatment in design.treatments)
    if played > MOST_GAMES:
        raise TooLargeError(
            f"Subjects times games comes to {played:,}; the limit is {MOST_GAMES:,}."
        )


def _orders(design: Design, subjects: int, seed: SeedSequence) -> list[list[str]]:
    """For each matching group, its parts' labels in the order of play."""
    groups = -(-subjects // design.group_size(design.treatments[0]))
    which = np.arange(groups) % len(design.sequences)
    if design.order == "random":
        which = default_rng(seed).integers(len(design.sequences), size=groups)
    return [[part.label for part in design.sequences[k]] for k in which]


def _cost(design: Design, arms: Sequence[Arm], chance: Random) -> Decimal:
    """Of one cohort. The order of its parts does not change what a person earns."""
    lines, earlier = defaultdict(list), 0
    for arm in arms:
        games = (each.tolist() for each in (arm.tables, arm.game_number, arm.played.final_scores))
        for table, number, scores in zip(*games, strict=True):
            for seat, subject in enumerate(table):
                end = RaceState(scores)
                lines[subject].append(pay.game_line(arm.treatment, earlier + number, end, seat))
        earlier += arm.treatment.games
    parts = [arm.treatment for arm in arms]
    cost = pay.ZERO
    for subject in range(len(arms[0].group)):
        drawn = pay.drawn_games(design, parts, chance)
        cost += pay.total(pay.earnings(design, Outcome.COMPLETED, lines[subject], drawn))
    return cost
