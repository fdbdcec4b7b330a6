"""A log's turns and choices as the arrays that the model explains, and its matching groups."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self

import numpy as np
import pandas as pd

from analysis.behaviour.turns import TIE, Choices, Floats, Ints, Mask, Positions, Turns
from analysis.race.codebook import DICE_UNKNOWN, DRAWN, RESTORED, STAKES_UNKNOWN
from analysis.statistics.jackknife import Jackknife, jackknife, without_interval
from solver import Race
from solver.race.die import USUAL_DIE, as_die
from solver.race.rules import HOLD
from solver.rules import FORFEIT

_RACE: Final = ("players", "goal", "method", "max_dice", "die")
_GAPS: Final = (DICE_UNKNOWN, STAKES_UNKNOWN)


@dataclass(frozen=True, eq=False)
class Play:
    """A treatment's play in one race, subject after subject."""

    choices: Choices
    """Those that the fit uses. Their `turns` are all that were played, with a choice or not."""
    subject: Ints
    """Who played each turn."""
    stated: Ints
    """The plan stated before each turn of free roll, or 0."""
    rows: Ints
    """Each choice's place in the log."""

    @property
    def turns(self) -> Turns:
        return self.choices.turns

    @cached_property
    def chooser(self) -> Ints:
        """Who made each choice."""
        return self.subject[self.choices.turn]

    @property
    def stops(self) -> Mask:
        """Whether each choice ended its turn: a hold, or any choice of a lottery."""
        return self.choices.held | self.turns.positions.lottery

    def in_turns(self, keep: Mask) -> Self:
        kept = keep[self.choices.turn]
        choices = self.choices.where(kept)
        turn = (keep.cumsum() - 1)[choices.turn]
        choices = replace(choices, turns=self.turns.where(keep), turn=turn)
        return type(self)(choices, self.subject[keep], self.stated[keep], self.rows[kept])

    def plans(self) -> Self:
        """The stated plans, as if they had been moves by the method "plan"."""
        play = self.in_turns(self.stated > 0)
        race = replace(play.turns.race, method="plan")
        turns = replace(play.turns, positions=Positions(race, play.turns.positions.scores))
        turn = np.arange(len(turns))
        choices = Choices(turns, turn, play.stated.clip(max=race.goal), turn < 0)
        return replace(play, choices=choices, rows=turn)


@dataclass(frozen=True, eq=False)
class TreatmentPlay:
    """A treatment's play. Its subjects are numbered from 0."""

    treatment: str
    plays: tuple[Play, ...]
    participants: pd.Index
    group: Ints
    """Each subject's place in `clusters`."""
    clusters: pd.Index
    """The whole log's, since treatments may share them."""
    lacks: frozenset[str] = frozenset()
    """DICE_UNKNOWN and STAKES_UNKNOWN, where they hold for most of its moves."""
    drawn_totals: bool = False
    """Whether the log gave turns' ends alone, so that totals on the way had to be drawn."""

    def per_subject(self, values: list[Floats]) -> Floats:
        """Each subject's sum of a value, which is given for the turns of each of `plays`."""
        total = np.zeros(len(self.participants))
        for play, value in zip(self.plays, values, strict=True):
            total += np.bincount(play.subject, value, len(total))
        return total

    @cached_property
    def turns(self) -> Floats:
        """How many turns each subject played."""
        return self.per_subject([np.ones(len(play.subject)) for play in self.plays])

    @cached_property
    def chose(self) -> Mask:
        """Whether each subject made a choice that the fit uses."""
        made = [play.chooser for play in self.plays]
        return np.isin(np.arange(len(self.participants)), np.concatenate([[], *made]))

    @property
    def groups(self) -> int:
        return len(np.unique(self.group[self.chose]))

    def interior(self) -> Self:
        return self.of(
            play.in_turns(play.turns.positions.interior[play.turns.position]) for play in self.plays
        )

    def of(self, plays: Iterable[Play]) -> Self:
        """The same subjects, in other turns."""
        return replace(self, plays=tuple(play for play in plays if len(play.rows)))


def samples(counted: pd.DataFrame) -> Iterator[TreatmentPlay]:
    """Each treatment's play, in the order of their labels."""
    treatment, labels = pd.factorize(counted["treatment"], sort=True)
    person, participants = pd.factorize(counted["participant"], sort=True)
    cluster, clusters = pd.factorize(counted["cluster"], sort=True)
    moves, races = _moves(counted)
    played = (counted["action"] != FORFEIT).to_numpy()
    drawn = counted.reindex(columns=[RESTORED])[RESTORED].isin([DRAWN]).to_numpy()
    for code in sorted(range(len(labels)), key=lambda code: str(labels[code])):
        rows = np.flatnonzero(played & (treatment == code))
        subject, people = pd.factorize(person[rows], sort=True)
        group = np.zeros(len(people), np.int64)
        np.maximum.at(group, subject, cluster[rows])
        own = {name: column[rows] for name, column in moves.items()} | {"subject": subject}
        lacks = frozenset(name for name in _GAPS if own[name].sum() > len(rows) / 2)
        sample = TreatmentPlay(
            str(labels[code]), (), participants[people], group, clusters, lacks, drawn[rows].any()
        )
        yield sample.of(_by_race(own, races))


def _moves(counted: pd.DataFrame) -> tuple[dict[str, Ints], list[Race]]:
    """The log's columns as whole numbers, with `race` a place in the list of its races."""

    def whole(name: str, absent: int = 0) -> Ints:
        if name not in counted:
            return np.full(len(counted), absent)
        return np.asarray(counted[name].to_numpy(np.float64, na_value=absent), np.int64)

    names = ("turn", "score", "turn_total", "dice", "plan", "assigned", *_GAPS)
    moves = {name: whole(name) for name in names}
    moves |= {f"rival_{k}": whole(f"rival_{k}") for k in range(1, whole("players").max(initial=0))}
    moves["game_number"], moves["row"] = whole("game_number", 1), np.arange(len(counted))
    moves["game"] = pd.factorize(counted["game"], sort=True)[0]
    moves["held"] = (counted["action"] == HOLD).to_numpy(np.int64)
    settings = counted[[name for name in _RACE if name in counted]]
    codes = (pd.factorize(column, use_na_sentinel=False)[0] for _, column in settings.items())
    _, example, kind = np.unique(sort_key(*codes), return_index=True, return_inverse=True)
    found = [_race(**each) for each in settings.iloc[example].to_dict("records")]
    races = list(dict.fromkeys(found))
    moves["race"] = np.array([races.index(race) for race in found], np.int64)[kind]
    return moves, races


def _race(players: int, goal: int, method: str, max_dice: int, die: object = None) -> Race:
    scores = as_die(die) if isinstance(die, str | tuple) and die else USUAL_DIE
    race = Race(int(players), int(goal), method, die=scores)  # type: ignore[arg-type]
    return replace(race, max_dice=int(max_dice)) if race.turns.in_dice else race


def _by_race(moves: dict[str, Ints], races: list[Race]) -> Iterator[Play]:
    within = sort_key(moves["turn"], moves["turn_total"])
    order = np.lexsort((within, sort_key(moves["subject"], moves["game"])))
    for index in np.unique(moves["race"]):
        rows = order[moves["race"][order] == index]
        yield _play(races[index], {name: column[rows] for name, column in moves.items()})


def _play(race: Race, moves: dict[str, Ints]) -> Play:
    opens = np.diff(sort_key(moves["subject"], moves["game"], moves["turn"]), prepend=-1) != 0
    starts = {name: column[opens] for name, column in moves.items()}
    at = moves[race.turns.column or "turn_total"]
    choices = Choices(_turns(race, starts), opens.cumsum() - 1, at, moves["held"] == 1)
    choices, rows = choices.where(at > 0), moves["row"][at > 0]
    clear = _has_benchmark(choices)
    stated = starts["plan"] * (not race.turns.lottery)
    return Play(choices.where(clear), starts["subject"], stated, rows[clear])


def _turns(race: Race, starts: dict[str, Ints]) -> Turns:
    columns = [starts["score"], *(starts[f"rival_{k}"] for k in range(1, race.players))]
    scores = np.column_stack(columns)
    _, example, position = np.unique(sort_key(*columns), return_index=True, return_inverse=True)
    follows = np.diff(starts["turn"], prepend=0) == race.players
    follows &= np.diff(sort_key(starts["subject"], starts["game"]), prepend=-1) == 0
    earlier = np.where(follows[:, None], np.roll(scores, 1, axis=0), np.nan)
    positions = Positions(race, scores[example])
    return Turns.seen(
        positions, position, starts["turn"], earlier, starts["game_number"], starts["assigned"] == 1
    )


def _has_benchmark(choices: Choices) -> Mask:
    """False where a single number misstates the equilibrium, and for the rest of that turn.

    That is where equilibria disagree, where two numbers of dice tie, and where rolling is best
    again past the threshold. None of it depends on the choice, so leaving it out biases nothing.
    """
    positions, position = choices.turns.positions, choices.position
    unclear = np.zeros(len(positions.scores), bool)
    for other in positions.solution.equilibria()[1:]:
        unclear |= Positions(other, positions.scores).best != positions.best
    values = positions.values
    if choices.race.turns.in_dice:
        unclear |= (values >= values.max(axis=1, keepdims=True) - TIE).sum(axis=1) > 1
    if positions.lottery:
        return ~unclear[position]
    rolls_again = (choices.at >= positions.best[position]) & (values[position, choices.at] <= TIE)
    index = np.arange(len(position))
    last_unclear = np.maximum.accumulate(np.where(rolls_again | unclear[position], index, -1))
    return np.asarray(np.less_equal(last_unclear, index - choices.rolls))


def sort_key(*columns: Ints) -> Ints:
    """One number for each row, which sorts as the columns do."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * (column.max(initial=0) + 1) + column
    return key


FEWEST_GROUPS: Final = 3
CALIBRATED_GROUPS: Final = 6
ALLOWANCE: Final = 0.5
"""In points. Aims this close to the benchmark all make the equilibrium's choices, and how a subject
rounds an aim, or the shape of their noise, moves an estimate about as far."""
MOST_REFITS: Final = 64
"""With more matching groups than this, they are left out in this many bundles."""


@dataclass(frozen=True, eq=False)
class Refits:
    """The weights on a sample's subjects: all of them, and then without each group in turn."""

    group: Ints
    """Each subject's place in `names`, or -1 if they made no choice."""
    names: Ints
    """The groups' numbers in the whole log, by which contrasts pair them."""

    @classmethod
    def of(cls, sample: TreatmentPlay, bundles: Ints) -> "Refits":
        """`bundles` says, for each of the log's clusters, with which others it is left out."""
        group = np.full(len(sample.group), -1)
        group[sample.chose], names = pd.factorize(bundles[sample.group[sample.chose]], sort=True)
        return cls(group, names)

    @property
    def weights(self) -> Floats:
        """`(fits, subjects)`."""
        left_out = np.arange(-1, len(self.names) if len(self.names) >= FEWEST_GROUPS else 0)
        return np.asarray(
            ((self.group >= 0) & (self.group != left_out[:, None])).astype(np.float64)
        )

    def mean(
        self, totals: Floats, counts: Floats, least_error: float = 0.0, allowance: float = 0.0
    ) -> Jackknife:
        """The subjects' totals over their counts. Both may differ by fit: `(fits, subjects)`."""
        weights = self.weights
        counts = weights * counts
        with np.errstate(divide="ignore", invalid="ignore"):
            values = (weights * totals).sum(axis=1) / counts.sum(axis=1)
        sizes = np.bincount(self.group + 1, counts[0], len(self.names) + 1)[1:]
        if (sizes > 0.01 * sizes.max()).sum() < FEWEST_GROUPS:
            return without_interval(values[0])
        refitted = jackknife(values[0], values[1:], sizes, self.names)
        return replace(refitted, least_error=least_error, allowance=allowance)


def bundle(samples: list[TreatmentPlay]) -> Ints:
    """For each cluster, a number that it shares with those that are left out together with it.

    Only clusters that met the same treatments share one, so that contrasts still pair them.
    """
    met = np.zeros(len(samples[0].clusters) if samples else 0, np.int64)
    for sample in samples:
        met = pd.factorize(2 * met + np.isin(np.arange(len(met)), sample.group))[0]
    place = pd.Series(met).groupby(met).cumcount().to_numpy()
    return np.asarray(met * MOST_REFITS + place % MOST_REFITS)
