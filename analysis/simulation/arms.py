"""One treatment of a simulated study: who sits where, and their games."""

from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.random import Generator, SeedSequence

from analysis.simulation.games import COMPUTER, Played, play
from analysis.simulation.players import Subjects
from design import Treatment, matching
from solver import Race
from solver.errors import InputError
from solver.race.arrays import Ints


@dataclass(frozen=True, eq=False)
class Arm:
    """One treatment, played."""

    treatment: Treatment
    group: Ints
    """Each subject's matching group."""
    part: Ints
    """For each subject, this treatment's place among their parts, from 1."""
    tables: Ints
    """`(games, players)`: the subject in each seat, or COMPUTER."""
    game_number: Ints
    """Each game's place among its players' games, from 1."""
    played: Played
    next_face: Ints
    """For each move, the face shown after a hold, else 0."""


def race_of(treatment: Treatment) -> Race:
    """A game with stated plans wraps its race in rules of its own."""
    race = getattr(treatment.game.rules, "race", treatment.game.rules)
    if not isinstance(race, Race):
        raise InputError(
            f"Only races can be simulated, and {treatment.label!r} is the game "
            f"{treatment.game.name!r}. `jrg pilot` plays any game with simulated subjects."
        )
    return race


def in_free_roll(treatment: Treatment, setting: str) -> bool:
    """Whether a setting is on that takes effect only where players roll freely."""
    return bool(treatment.to_config()[setting]) and not race_of(treatment).turns.lottery


def play_arm(
    treatment: Treatment,
    people: Subjects,
    group: Ints,
    part: Ints,
    rng: Generator,
    dice_seed: SeedSequence | None = None,
) -> Arm:
    """Arms with the same `dice_seed` get the same seating and dice, table by table."""
    race = race_of(treatment)
    seating = rng.integers(2**63) if dice_seed is None else dice_seed.generate_state(1)[0]
    tables, game_number = _seat(treatment, group, Random(int(seating)))
    played = play(
        race,
        tables,
        people,
        rng,
        game_number=game_number,
        computer=treatment.computer,
        dice_seed=dice_seed,
        stated_plans=in_free_roll(treatment, "stated_plan"),
    )
    shown = played.held & in_free_roll(treatment, "show_next_die")
    next_face = np.zeros(len(shown), np.int64)
    next_face[shown] = 1 + rng.integers(len(race.die), size=shown.sum())
    return Arm(treatment, group, part, tables, game_number, played, next_face)


def _seat(treatment: Treatment, group: Ints, chance: Random) -> tuple[Ints, Ints]:
    """Every game's table and number. Those left over form a smaller last group."""
    tables, numbers, first = [], [], 0
    for members in np.bincount(group).tolist():
        for number, games in enumerate(matching.schedule(treatment, members, chance), 1):
            tables += [[COMPUTER if k is None else first + k for k in table] for table in games]
            numbers += [number] * len(games)
        first += members
    return np.array(tables, np.int64), np.array(numbers, np.int64)
