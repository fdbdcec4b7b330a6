"""One treatment of a simulated study: who sits where, and their games."""

from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.random import Generator, SeedSequence

from analysis.behaviour.turns import Mask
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
    assigned: bool
    """Whether its games began at assigned starts."""
    self_chosen: bool = False

    @property
    def label(self) -> str:
        return f"{self.treatment.label} (chosen)" if self.self_chosen else self.treatment.label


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
    chosen_by: Mask | None = None,
) -> Arm:
    """Arms with the same `dice_seed` get the same seating and dice, table by table.

    Where people choose their part, `chosen_by` says who plays this one.
    """
    race = race_of(treatment)
    seating = rng.integers(2**63) if dice_seed is None else dice_seed.generate_state(1)[0]
    tables, game_number, starts = _seat(treatment, group, Random(int(seating)))
    if chosen_by is not None:
        theirs = chosen_by[tables.max(axis=1)]
        tables, game_number, starts = tables[theirs], game_number[theirs], starts[theirs]
    assigned = bool(treatment.game.assigned_starts)
    played = play(
        race,
        tables,
        people,
        rng,
        game_number=game_number,
        computer=treatment.computer,
        dice_seed=dice_seed,
        stated_plans=in_free_roll(treatment, "stated_plan"),
        starts=starts if assigned else None,
        one_turn=bool(treatment.game.finisher),
    )
    shown = played.held & in_free_roll(treatment, "show_next_die")
    next_face = np.zeros(len(shown), np.int64)
    next_face[shown] = 1 + rng.integers(len(race.die), size=shown.sum())
    return Arm(
        treatment,
        group,
        part,
        tables,
        game_number,
        played,
        next_face,
        assigned,
        chosen_by is not None,
    )


def _seat(treatment: Treatment, group: Ints, chance: Random) -> tuple[Ints, Ints, Ints]:
    """Every game's table, number and start. Those left over form a smaller last group."""
    tables, numbers, starts, first = [], [], [], 0
    for members in np.bincount(group).tolist():
        rounds = zip(
            matching.schedule(treatment, members, chance),
            matching.starts(treatment, chance),
            strict=True,
        )
        for number, (games, start) in enumerate(rounds, 1):
            tables += [[COMPUTER if k is None else first + k for k in table] for table in games]
            numbers += [number] * len(games)
            starts += [start or (0,) * treatment.game.seats] * len(games)
        first += members
    return np.array(tables, np.int64), np.array(numbers, np.int64), np.array(starts, np.int64)
