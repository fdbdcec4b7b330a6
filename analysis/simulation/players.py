"""Subjects who follow rules: the chances of their moves, and one of them as a computer player."""

from dataclasses import dataclass, replace
from random import Random
from typing import Self

import numpy as np

from analysis.behaviour.rules import EQUILIBRIUM, Rule, Strategy, with_lapses
from analysis.behaviour.turns import Choices, Floats, Ints, Mask, Positions, Turns
from solver import Race
from solver.race.rules import HOLD, ROLL, RaceState
from solver.rules import Player


@dataclass(frozen=True)
class Kind:
    """A rule, and what else moves the aim of those who follow it. `Population` explains each."""

    rule: Rule
    after_bust: float = 0.0
    loss_aversion: float = 1.0
    believed_odds: float = 1.0
    gamblers_fallacy: float = 0.0

    def levels(self, turns: Turns, turn: Ints, level: Floats, rolls: Ints | int) -> Floats:
        """Points below the rule's aim, at these turns and after so many dice of each.

        Weighting a loss by L, or believing the odds of a bust L times as high, divides an aim by L.
        """
        level = level + self.after_bust * (turns.banked[turn] == 0)
        weight: Floats | float = self.believed_odds
        if not turns.positions.lottery:
            weight = weight * self.loss_aversion * (1 + self.gamblers_fallacy * np.asarray(rolls))
        if np.all(weight == 1):
            return np.asarray(level)
        aim = self.rule.aims(turns)[turn]
        return np.asarray(aim - (aim - level) / weight)

    def biases(self, turns: Turns, level: Floats) -> Floats:
        """The benchmark minus the aim without noise, which a named strategy does not state.

        An aim that falls during a run is read where a run of average dice meets it.
        """
        if isinstance(self.rule, Strategy):
            return np.full(len(turns), 0.0 if self.rule.name == EQUILIBRIUM else np.nan)
        aim = self.rule.aims(turns) - self.levels(turns, np.arange(len(turns)), level, 0)
        if self.gamblers_fallacy and not turns.positions.lottery:
            growth = self.gamblers_fallacy / turns.race.points_per_die
            aim = (np.sqrt(1 + 4 * growth * np.maximum(aim, 0)) - 1) / (2 * growth)
        return turns.benchmark - aim


@dataclass(frozen=True, eq=False)
class Subjects:
    """Each array has an entry for each subject. `who` says which of them moves in each turn."""

    kinds: tuple[Kind, ...]
    kind: Ints
    level: Floats
    noise: Floats
    """The standard deviation of the aim, or a logit's precision."""
    lapses: Floats
    aware: Mask

    def shifted(self, points: Floats) -> Self:
        """The same subjects, each so many points more cautious."""
        return replace(self, level=self.level + points)

    def with_computer(self, name: str) -> "Subjects":
        """With one more subject, the last, who follows this named strategy."""
        level, noise, lapses = (
            np.append(trait, 0) for trait in (self.level, self.noise, self.lapses)
        )
        kinds = (*self.kinds, Kind(strategy(name)))
        return Subjects(
            kinds,
            np.append(self.kind, len(self.kinds)),
            level,
            noise,
            lapses,
            np.append(self.aware, False),
        )

    def hold_chances(self, choices: Choices, who: Ints) -> Floats:
        """In free roll, the chance of a hold at each choice."""
        chances, mover = np.zeros(len(choices.turn)), who[choices.turn]
        for index in np.unique(self.kind[mover]):
            kind, own = self.kinds[index], self.kind[mover] == index
            made, by = choices.where(own), mover[own]
            level = kind.levels(made.turns, made.turn, self.level[by], made.rolls)
            chances[own] = kind.rule.hold_chances(made, level, self.noise[by])
        return with_lapses(chances, self.lapses[mover], 2)

    def option_chances(self, turns: Turns, who: Ints) -> Floats:
        """By a lottery, the chance of each option: `(turns, options)`."""
        chances = np.zeros((len(turns), len(turns.race.turns.options)))
        for index in np.unique(self.kind[who]):
            kind, own = self.kinds[index], self.kind[who] == index
            met, by = turns.where(own), who[own]
            level = kind.levels(met, np.arange(len(met)), self.level[by], 0)
            chances[own] = kind.rule.option_chances(met, level, self.noise[by])
        return with_lapses(chances, self.lapses[who, None], chances.shape[1])

    def biases(self, turns: Turns, who: Ints) -> Floats:
        """Each turn's benchmark minus its aim. NaN for a subject who chooses at random."""
        biases = np.zeros(len(turns))
        for index in np.unique(self.kind[who]):
            own = self.kind[who] == index
            biases[own] = self.kinds[index].biases(turns.where(own), self.level[who[own]])
        return np.where(self.lapses[who] == 1, np.nan, biases)


def strategy(name: str) -> Strategy:
    """A named strategy, such as "hold at 20", as a rule."""
    return Strategy(name, lambda turns: 0)


def player(subjects: Subjects, race: Race) -> Player[RaceState]:
    """The first of these subjects, playing a move at a time."""
    who, memory = np.zeros(1, np.int64), _Memory(race)

    def move(state: RaceState, seat: int, chance: Random) -> str:
        if state.plan:
            return ROLL
        turns = memory.turn_of(state)
        if race.turns.lottery:
            chances = subjects.option_chances(turns, who)[0].tolist()
            return race.turns.move(chance.choices(race.turns.options, chances)[0])
        if not state.turn_total:
            return ROLL
        totals = np.array(memory.totals)
        choices = Choices(turns, np.zeros_like(totals), totals, np.zeros(len(totals), bool))
        return HOLD if chance.random() < subjects.hold_chances(choices, who)[-1] else ROLL

    return move


class _Memory:
    """What the state no longer shows: the player's last turn, and this one's run of dice."""

    def __init__(self, race: Race) -> None:
        self.race, self.game_number = race, 1
        self.totals: list[int] = []
        self._latest: tuple[int, tuple[int, ...], Turns] | None = None

    def turn_of(self, state: RaceState) -> Turns:
        if self._latest is None or self._latest[:2] != (state.turn, state.from_mover):
            self._latest = state.turn, state.from_mover, self._new_turn(state)
        total = state.turn_total
        self.totals = [*(earlier for earlier in self.totals if 0 < earlier < total), total]
        return self._latest[2]

    def _new_turn(self, state: RaceState) -> Turns:
        earlier = np.full((1, self.race.players), np.nan)
        if self._latest and self._latest[0] == state.turn - self.race.players:
            earlier[0] = self._latest[1]
        elif self._latest and state.turn <= self.race.players:
            self.game_number += 1
        self.totals = []
        positions = Positions(self.race, np.array([state.from_mover]))
        position, turn, game = np.array([[0], [state.turn], [self.game_number]])
        return Turns.seen(positions, position, turn, earlier, game)
