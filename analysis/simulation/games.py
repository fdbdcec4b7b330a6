"""Plays many games at once, a turn of each at a time.

Each turn's dice are thrown first, up to the bust that would end the run. The mover's rule then says
how far into them the turn goes. The tests replay every move through `Race.apply`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng

from analysis.behaviour.turns import Choices, Floats, Ints, Mask, Positions, Turns
from analysis.simulation.players import Subjects
from solver import Race
from solver.errors import TooLargeError

MOST_TURNS: Final = 5000
COMPUTER: Final = -1
"""In a table, the seat of a computer."""


class Played(NamedTuple):
    """The moves, game after game in the order of play, and how the games ended."""

    game: Ints
    turn: Ints
    scores: Ints
    """`(moves, players)`, the mover's first."""
    turn_total: Ints
    dice: Ints
    """How many were rolled; none for a hold."""
    rolled: Ints
    """Their sum, or 0 if one of them was a bust."""
    option: Ints
    """The dice or the plan named; 0 in free roll."""
    plan: Ints
    """The plan stated before a turn of free roll, else 0."""
    bias: Floats
    """On a turn's first move, the benchmark minus the aim without noise. NaN on its other moves,
    and for computers, guessers and named strategies other than the equilibrium."""
    final_scores: Ints
    """`(games, players)`, by seat."""

    @property
    def held(self) -> Mask:
        return np.asarray(self.dice == 0)


class _Moves(NamedTuple):
    mover: Ints
    """Which of the round's turns the move belongs to."""
    turn_total: Ints
    dice: Ints
    rolled: Ints
    option: Ints


def play(
    race: Race,
    tables: Ints,
    subjects: Subjects,
    rng: Generator,
    *,
    game_number: Ints | None = None,
    computer: str = "equilibrium",
    dice_seed: int | Sequence[int] | SeedSequence | None = None,
    stated_plans: bool = False,
    starts: Ints | None = None,
    one_turn: bool = False,
) -> Played:
    """Plays a game at each of `tables`, which says who sits in each seat: `(games, players)`.

    With the same `dice_seed`, as many tables get the same dice turn by turn, by any method.
    `starts` are each game's first scores. With `one_turn`, the computer plays all later turns.
    """
    subjects = subjects.with_computer(computer)
    dice = default_rng(rng.integers(2**63) if dice_seed is None else dice_seed)
    numbers = np.ones(len(tables), np.int64) if game_number is None else game_number
    scores = np.zeros_like(tables) if starts is None else starts.copy()
    live, rounds = np.arange(len(tables)), []
    earlier = np.full((race.players, *tables.shape), np.nan)
    for turn in range(MOST_TURNS):
        seat = turn % race.players
        seen = scores[live[:, None], (seat + np.arange(race.players)) % race.players]
        turns = Turns.seen(
            Positions(race, seen),
            np.arange(len(live)),
            np.full(len(live), turn + 1),
            earlier[seat, live],
            numbers[live],
            starts is not None,
        )
        who, earlier[seat, live] = tables[live, seat], seen
        if one_turn and turn:
            who = np.full(len(live), COMPUTER)
        # One draw is the turn's noise, so that a stated plan and the stop share it.
        draws, totals = rng.random(len(live)), _runs(race, len(tables), live, dice)
        take_turns = _lottery if race.turns.lottery else _free_roll
        moves, banked = take_turns(turns, subjects, who, draws, totals)
        plan = _named(_by_plan(turns), subjects, who, draws) if stated_plans else 0 * live
        bias = np.where(who == COMPUTER, np.nan, subjects.biases(turns, who))
        at = moves.mover
        on_first = np.where(moves.turn_total == 0, bias[at], np.nan)
        numbered = np.full(len(at), turn + 1)
        # The first of the finishing turns is kept: its scores show how the person's ended.
        if not one_turn or turn < 2:
            rounds.append((live[at], numbered, seen[at], *moves[1:], plan[at], on_first))
        scores[live, seat] += banked
        live = live[scores[live, seat] < race.goal]
        if not len(live):
            columns = [np.concatenate(column) for column in zip(*rounds, strict=True)]
            order = np.argsort(columns[0], kind="stable")
            return Played._make([*(column[order] for column in columns), scores])
    raise TooLargeError(
        f"A game to {race.goal} was not over after {MOST_TURNS:,} turns: "
        "these subjects hardly ever score."
    )


def losses(race: Race, played: Played, tables: Ints, subjects: int) -> Floats:
    """The win probability that each subject's choices gave away in a game, on average."""
    mover = tables[played.game, (played.turn - 1) % race.players]
    chose = (mover != COMPUTER) & (race.turns.lottery | (played.turn_total > 0))
    scores, position = np.unique(played.scores[chose], axis=0, return_inverse=True)
    values = Positions(race, scores).values
    if race.turns.lottery:
        lost = values.max(axis=1)[position] - values[position, played.option[chose] - 1]
    else:
        gain = values[position, played.turn_total[chose]]
        lost = np.where(played.held[chose], -gain, gain).clip(0)
    games = np.bincount(tables[tables != COMPUTER], minlength=subjects)
    return np.asarray(np.bincount(mover[chose], lost, subjects) / games)


def _runs(race: Race, tables: int, live: Ints, dice: Generator) -> Ints:
    """`[k, n]` is the total of live table k after n dice, or 0 once they have bust."""
    scoring = np.array([score for score in race.die if score])
    lengths = dice.geometric(race.bust_chance, tables) - 1
    faces = scoring[dice.integers(len(scoring), size=lengths.sum() + 1)]
    starts, number = (lengths.cumsum() - lengths)[live], np.arange(lengths[live].max() + 2)
    running = np.r_[0, faces.cumsum()]
    totals = running.take(starts[:, None] + number, mode="clip") - running[starts, None]
    return np.where(number <= lengths[live, None], totals, 0)


def _dice_to_reach(totals: Ints, target: Ints) -> Ints:
    """The dice thrown until this total or a bust."""
    over = (totals[:, 1:] >= target[:, None]) | (totals[:, 1:] == 0)
    return np.asarray(over.argmax(axis=1) + 1)


def _named(turns: Turns, subjects: Subjects, who: Ints, draws: Floats) -> Ints:
    at_most = subjects.option_chances(turns, who).cumsum(axis=1)
    return np.asarray((at_most[:, :-1] <= draws[:, None]).sum(axis=1) + 1)


def _by_plan(turns: Turns) -> Turns:
    race = replace(turns.race, method="plan")
    return replace(turns, positions=Positions(race, turns.positions.scores))


def _lottery(
    turns: Turns, subjects: Subjects, who: Ints, draws: Floats, totals: Ints
) -> tuple[_Moves, Ints]:
    """Each turn's one move, and the points that it banks."""
    option, mover = _named(turns, subjects, who, draws), np.arange(len(turns))
    in_dice = turns.race.turns.in_dice
    dice = option if in_dice else _dice_to_reach(totals, np.minimum(option, turns.needed))
    banked = totals[mover, np.minimum(dice, totals.shape[1] - 1)]
    return _Moves(mover, 0 * mover, dice, banked, option), banked


def _free_roll(
    turns: Turns, subjects: Subjects, who: Ints, draws: Floats, totals: Ints
) -> tuple[_Moves, Ints]:
    """Each turn's moves, and the points that it banks."""
    number, most = np.arange(totals.shape[1]), _dice_to_reach(totals, turns.needed)
    could_hold = (number > 0) & (number < most[:, None])
    turn, at = np.nonzero(could_hold)[0], totals[could_hold]
    chances = np.zeros(totals.shape)
    chances[could_hold] = subjects.hold_chances(Choices(turns, turn, at, at < 0), who)
    has_held = 1 - np.cumprod(1 - chances, axis=1) > draws[:, None]
    holds = has_held.any(axis=1)
    thrown = np.where(holds, has_held.argmax(axis=1), most)
    mover, before = np.nonzero(number < (thrown + holds)[:, None])
    rolls = before < thrown[mover]
    total = totals[mover, before]
    rolled = rolls * np.maximum(totals[mover, before + 1] - total, 0)
    moves = _Moves(mover, total, rolls.astype(np.int64), rolled, 0 * mover)
    return moves, totals[np.arange(len(turns)), thrown]
