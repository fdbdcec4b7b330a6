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
from numpy.random import Generator, SeedSequence, default_rng

from analysis.logs.origin import with_origin
from analysis.simulation.arms import Arm, play_arm, race_of
from analysis.simulation.games import losses
from analysis.simulation.log import decision_log, subject_labels
from analysis.simulation.players import Subjects
from analysis.simulation.subjects import Population
from design import Design, Treatment, pay
from design.outcome import Outcome
from solver.errors import InputError, TooLargeError
from solver.race.rules import RaceState

MOST_GAMES: Final = 200_000
"""Subjects times their games, over all treatments."""

Populations = Population | Mapping[str, Population]
"""The same subjects in every treatment, or some for each label."""

Seed = int | Sequence[int]


@dataclass(frozen=True, eq=False)
class Study:
    """`cohorts` has the arms, by the people who played them. With parts, they play several."""

    design: Design
    cohorts: tuple[tuple[Arm, ...], ...]
    seed: Seed
    price_lists: pd.DataFrame | None = None
    """Their answers, in a design with a list of prices."""

    @property
    def arms(self) -> tuple[Arm, ...]:
        return tuple(arm for cohort in self.cohorts for arm in cohort)

    @property
    def people(self) -> int:
        return sum(len(arms[0].group) for arms in self.cohorts)

    def log(self) -> pd.DataFrame:
        """The decision log, in the order of play within each game."""
        log = decision_log(self.cohorts)
        return log if self.price_lists is None else with_origin(log, price_lists=self.price_lists)

    def cost(self) -> Decimal:
        """What all the subjects earn, show-up fees included."""
        chance = Random(f"{self.seed}/pay")
        cost = sum((_cost(self.design, arms, chance) for arms in self.cohorts), pay.ZERO)
        if self.price_lists is not None:
            drawn = self.price_lists[self.price_lists["drawn"] == 1]
            price = drawn["price"].where(drawn["chosen"] == drawn["second"], -drawn["price"])
            budget = max(part.budget for part in self.design.treatments if part.choose_between)
            cost += len(drawn) * budget - Decimal(f"{price.clip(0).sum():.2f}")
        return cost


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
    design = design.with_chosen_starts()
    populations = by_treatment(design, population)
    *seeds, same_people, same_dice, ordering = SeedSequence(seed).spawn(len(design.treatments) + 3)
    streams = dict(zip((t.label for t in design.treatments), map(default_rng, seeds), strict=True))
    firsts = {t.between if design.parts else t.label: t for t in design.treatments}.values()
    cohorts, lists = [], []
    for number, first in enumerate(firsts):
        parts, group = design.played_with(first), np.arange(subjects) // design.group_size(first)
        orders, arms = _orders(design, first, group.max() + 1, ordering), []
        who, their_seed = {}, same_people.spawn(1)[0] if number else same_people
        for treatment in (part for part in parts if not part.choose_between):
            rng = streams[treatment.label]
            # The same seed draws the same people, whichever population a part has.
            people = populations[treatment.label].subjects(
                group, default_rng(their_seed) if design.parts else rng
            )
            part = np.ones(subjects, np.int64)
            if design.parts:
                people = people.shifted(rng.normal(0, part_spread, subjects))
                part += np.array([order.index(treatment.label) for order in orders])[group]
            # Sharing dice between parts would give the same people the same dice twice.
            dice = same_dice if design.common_dice and not design.parts else None
            arms.append(play_arm(treatment, people, group, part, rng, dice))
            who[treatment.label] = arms[-1], people
        if (offer := parts[-1]).choose_between:
            labels = subject_labels(subjects * len(firsts))[number * subjects :][:subjects]
            offers = [who[label] for label in offer.choose_between]
            chosen, answers = _choose(design, offer, offers, labels, streams[offer.label])
            arms += chosen
            lists.append(answers)
        cohorts.append(tuple(arms))
    return Study(
        design, tuple(cohorts), seed, pd.concat(lists, ignore_index=True) if lists else None
    )


def _choose(
    design: Design,
    offer: Treatment,
    offers: Sequence[tuple[Arm, Subjects]],
    labels: Sequence[str],
    rng: Generator,
) -> tuple[list[Arm], pd.DataFrame]:
    """The part played as chosen, and the answers to its prices.

    People take the second part on offer wherever it costs less than it seems to be worth. To those
    who are aware, that is what it saved them before. All err by a tenth of the highest price.
    """
    first, second = (
        losses(race_of(arm.treatment), arm.played, arm.tables, len(labels)) for arm, _ in offers
    )
    stakes, prices = (
        float(pay.paid_games(design, offer) * offer.stake),
        np.array(offer.prices, float),
    )
    worth = offers[0][1].aware * stakes * (first - second) + rng.normal(
        0, float(offer.budget) / 10, len(labels)
    )
    takes, drawn = (
        (prices < worth[:, None]).astype(int),
        rng.integers(len(prices), size=len(labels)),
    )
    played, last = (
        takes[np.arange(len(labels)), drawn],
        np.full(len(labels), len(design.played_with(offer))),
    )
    arms = [
        play_arm(arm.treatment, people, arm.group, last, rng, chosen_by=played == which)
        for which, (arm, people) in enumerate(offers)
        if which in played
    ]
    person, row = np.indices(takes.shape).reshape(2, -1)
    names = np.array(offer.choose_between)
    answers = {
        **{
            "participant": np.array(labels)[person],
            "row": row + 1,
            "first": names[0],
            "second": names[1],
        },
        **{
            "price": prices[row],
            "chosen": names[takes.ravel()],
            "drawn": (row == drawn[person]).astype(int),
        },
        **{"played": names[played[person]], "stakes": stakes},
    }
    return arms, pd.DataFrame(answers)


def by_treatment(design: Design, population: Populations) -> dict[str, Population]:
    """A part that is chosen is played by the subjects of the parts on offer."""
    labels = [each.label for each in design.treatments if not each.choose_between]
    if isinstance(population, Population):
        return dict.fromkeys(labels, population)
    for label in population:
        design.treatment(label)
    if missing := [label for label in labels if label not in population]:
        raise InputError(f"No subjects are described for treatment {missing[0]!r}.")
    return {label: population[label] for label in labels}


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


def _orders(design: Design, one: Treatment, groups: int, seed: SeedSequence) -> list[list[str]]:
    """For each matching group that plays this treatment, its parts' labels in the order of play."""
    sequences = [sequence for sequence in design.sequences if one in sequence]
    which = np.arange(groups) % len(sequences)
    if design.order == "random":
        which = default_rng(seed).integers(len(sequences), size=groups)
    return [[part.label for part in sequences[k]] for k in which]


def _cost(design: Design, arms: Sequence[Arm], chance: Random) -> Decimal:
    """Of one cohort. The order of its parts does not change what a person earns."""
    lines, earlier = defaultdict(list), 0
    for arm in arms:
        games = (each.tolist() for each in (arm.tables, arm.game_number, arm.played.final_scores))
        for table, number, scores in zip(*games, strict=True):
            for seat, subject in enumerate(table):
                end = RaceState(scores)
                lines[subject].append(pay.game_line(arm.treatment, earlier + number, end, seat))
        if not arm.self_chosen:
            earlier += arm.treatment.games
    parts = design.played_with(arms[0].treatment)
    cost = pay.ZERO
    for subject in range(len(arms[0].group)):
        drawn = pay.drawn_games(design, parts, chance)
        cost += pay.total(pay.earnings(design, Outcome.COMPLETED, lines[subject], drawn))
    return cost
