"""A log's choices as the arrays that the models explain."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self

import numpy as np
import pandas as pd

from analysis.race.inference.benchmark import POINTS_PER_DIE, TIE, Floats, Ints, Mask, Positions
from solver import Race, Solution, solve
from solver.race.rules import HOLD, METHODS, ROLL

UNBOUNDED: Final = 1e6
"""The open end of an interval, in points. Finite, so that the kernels never meet inf * 0."""


@dataclass(frozen=True, eq=False)
class Choices:
    """Choices in one race: subject after subject, and in the order of play within a turn."""

    positions: Positions
    """The distinct positions met."""
    subject: Ints
    position: Ints
    at: Ints
    """The turn total, or the number of dice."""
    held: Mask
    first: Mask
    """Whether this is its turn's first choice."""
    fixed_aim: float | None = None
    """Points that stand in for the benchmark in every position."""

    def where(self, keep: Mask) -> Self:
        """`keep` must not drop a turn's choice and keep a later one."""
        names = ("subject", "position", "at", "held", "first")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})

    @cached_property
    def offset(self) -> Floats:
        """The points at stake, or aimed for, beyond the benchmark."""
        points = self.at * self.positions.step
        return points - (self.fixed_aim or self.positions.benchmark[self.position])

    @cached_property
    def rolled_past(self) -> Floats:
        """The offset of the turn's previous choice."""
        return np.where(self.first, -UNBOUNDED, np.roll(self.offset, 1))

    @cached_property
    def intervals(self) -> tuple[Ints, Floats, Floats]:
        """For each turn: its subject, and bounds on how far beyond the benchmark they aimed.

        A roll puts the aim above the turn total, and a hold puts it at or below. A bust or a win
        leaves the interval open, as do the fewest and the most dice.
        """
        if self.positions.commit:
            most = self.positions.solution.race.max_dice
            lower = np.where(self.at > 1, self.offset - POINTS_PER_DIE / 2, -UNBOUNDED)
            upper = np.where(self.at < most, self.offset + POINTS_PER_DIE / 2, UNBOUNDED)
            return self.subject, lower, upper
        last = np.roll(self.first, -1)
        lower = np.where(self.held, self.rolled_past, self.offset)
        upper = np.where(self.held, self.offset, UNBOUNDED)
        return self.subject[last], lower[last], upper[last]


@dataclass(frozen=True, eq=False)
class Sample:
    """A treatment's choices. Its subjects are numbered from 0."""

    treatment: str
    races: tuple[Choices, ...]
    participants: pd.Index
    group: Ints
    """Each subject's place in `clusters`."""
    clusters: pd.Index
    """The whole log's, since treatments may share them."""

    @cached_property
    def turns(self) -> Ints:
        """How many turns with a choice each subject has."""
        counts = np.zeros(len(self.participants), np.int64)
        for choices in self.races:
            counts += np.bincount(choices.subject[choices.first], minlength=len(counts))
        return counts

    @property
    def groups(self) -> int:
        return len(np.unique(self.group[self.turns > 0]))

    def interior(self) -> Self:
        return self._where(lambda each: each.positions.interior[each.position])

    def without(self, subjects: Mask) -> Self:
        return self._where(lambda each: ~subjects[each.subject])

    def _where(self, keep: Callable[[Choices], Mask]) -> Self:
        races = (each.where(keep(each)) for each in self.races)
        return replace(self, races=tuple(each for each in races if len(each.at)))


def samples(counted: pd.DataFrame) -> Iterator[Sample]:
    """Each treatment's choices, in the order of their labels."""
    treatment, labels = pd.factorize(counted["treatment"], sort=True)
    person, participants = pd.factorize(counted["participant"], sort=True)
    cluster, clusters = pd.factorize(counted["cluster"], sort=True)
    moves = _moves(counted)
    is_choice = (moves["action"] >= 0) & (moves["at"] > 0)
    for code in sorted(range(len(labels)), key=lambda code: str(labels[code])):
        rows = np.flatnonzero(is_choice & (treatment == code))
        subject, people = pd.factorize(person[rows], sort=True)
        group = np.zeros(len(people), np.int64)
        np.maximum.at(group, subject, cluster[rows])
        own = {name: column[rows] for name, column in moves.items()} | {"subject": subject}
        races = tuple(choices for choices in _by_race(own) if len(choices.at))
        yield Sample(str(labels[code]), races, participants[people], group, clusters)


_ACTIONS: Final = (ROLL, HOLD, "commit")
_RACE: Final = ("players", "goal", "method", "max_dice")


def _moves(counted: pd.DataFrame) -> dict[str, Ints]:
    def whole(name: str) -> Ints:
        return np.asarray(counted[name].to_numpy(np.float64, na_value=0), np.int64)

    def code(name: str, known: tuple[str, ...]) -> Ints:
        return np.asarray(pd.Index(known).get_indexer(counted[name]), np.int64)

    moves = {name: whole(name) for name in ("turn", "score", "players", "goal", "max_dice")}
    moves |= {f"rival_{k}": whole(f"rival_{k}") for k in range(1, moves["players"].max(initial=0))}
    moves["game"] = pd.factorize(counted["game"], sort=True)[0]
    moves["method"], moves["action"] = code("method", METHODS), code("action", _ACTIONS)
    commits = moves["method"] == METHODS.index("commit")
    moves["at"] = np.where(commits, whole("dice"), whole("turn_total"))
    moves["max_dice"] = np.where(commits, moves["max_dice"], Race.max_dice)
    return moves


def _by_race(moves: dict[str, Ints]) -> Iterator[Choices]:
    kind = sort_key(*(moves[name] for name in _RACE))
    order = np.lexsort(
        (sort_key(moves["turn"], moves["at"]), sort_key(moves["subject"], moves["game"]), kind)
    )
    for rows in np.split(order, np.flatnonzero(np.diff(kind[order])) + 1) if len(order) else ():
        players, goal, method, max_dice = (moves[name][rows[0]] for name in _RACE)
        solution = solve(Race(players, goal, METHODS[method], max_dice))
        yield _choices(solution, {name: column[rows] for name, column in moves.items()})


def _choices(solution: Solution, moves: dict[str, Ints]) -> Choices:
    scores = [moves["score"], *(moves[f"rival_{k}"] for k in range(1, solution.race.players))]
    position, distinct = pd.factorize(sort_key(*scores))
    table = np.empty((len(distinct), len(scores)), np.int64)
    table[position] = np.column_stack(scores)
    first = np.diff(sort_key(moves["game"], moves["turn"]), prepend=-1) != 0
    held = moves["action"] == _ACTIONS.index(HOLD)
    every = Choices(
        Positions(solution, table), moves["subject"], position, moves["at"], held, first
    )
    return every.where(_has_benchmark(every))


def _has_benchmark(choices: Choices) -> Mask:
    """False where a single number misstates the equilibrium, and for the rest of that turn.

    That is where equilibria disagree, where two numbers of dice tie, and where rolling is best
    again past the threshold. None of it depends on the choice, so leaving it out biases nothing.
    """
    positions, position = choices.positions, choices.position
    unclear = np.zeros(len(positions.scores), bool)
    for other in positions.solution.equilibria()[1:]:
        unclear |= Positions(other, positions.scores).best != positions.best
    values = positions.values
    if positions.commit:
        unclear |= (values >= values.max(axis=1, keepdims=True) - TIE).sum(axis=1) > 1
        return ~unclear[position]
    rolls_again = (choices.offset > 0) & (values[position, choices.at] <= TIE)
    index = np.arange(len(position))
    turn_began = np.maximum.accumulate(np.where(choices.first, index, 0))
    last_unclear = np.maximum.accumulate(np.where(rolls_again | unclear[position], index, -1))
    return np.less(last_unclear, turn_began)


def sort_key(*columns: Ints) -> Ints:
    """One number for each row, which sorts as the columns do."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * (column.max(initial=0) + 1) + column
    return key
