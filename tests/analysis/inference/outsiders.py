"""Simulated subjects written apart from `analysis.simulation`, who play through the rules."""

from functools import cache
from itertools import chain, repeat
from math import exp, floor, log
from random import Random

import pandas as pd

from solver import Race, solve
from solver.race.rules import HOLD, ROLL, commit, dice_in

FREE, COMMIT = Race(), Race(method="commit")


@cache
def values(race, scores):
    """The win probability of each number of dice, or what a hold gains at each turn total."""
    if race.method == "commit":
        return solve(race).dice_values([scores])[0].tolist()
    hold, roll = solve(race).turn_values([scores])
    return (hold - roll)[0, : race.goal - scores[0]].tolist()


def best_points(race, scores):
    worth = values(race, scores)
    if race.method == "commit":
        return 4 * (1 + worth.index(max(worth)))
    return next((t for t in range(2, len(worth)) if worth[t] >= 0), len(worth))


def toward(race, aim, total):
    if race.method == "commit":
        return commit(min(max(round(aim / 4), 1), race.max_dice))
    return HOLD if total >= aim else ROLL


def aiming(short=0, noise=4, shape="normal", rounding=round, each_choice=False):
    def subject(race, chance):
        sd, misses = noise * chance.uniform(0.6, 1.4), {}

        def move(scores, total, turn):
            if each_choice or turn not in misses:
                draw = chance.gauss(0, 1) if shape == "normal" else chance.uniform(-1.7, 1.7)
                misses[turn] = sd * draw
            return toward(race, rounding(best_points(race, scores) - short + misses[turn]), total)

        return move

    return subject


def rounding_down(short=0):
    return aiming(short, rounding=floor)


def logit(precision):
    def subject(race, chance):
        own = precision * chance.gammavariate(4, 0.25)

        def move(scores, total, turn):
            worth = values(race, scores)
            if race.method == "commit":
                top = max(worth)
                weights = [exp(own * (each - top)) for each in worth]
                return commit(chance.choices(range(1, race.max_dice + 1), weights)[0])
            return HOLD if own * worth[total] > log(1 / chance.random() - 1) else ROLL

        return move

    return subject


def either(*kinds):
    return lambda race, chance: chance.choice(kinds)(race, chance)


def among(kind, odd, count=1):
    """The first subject of each of the first `count` pairs is odd."""
    kinds = chain([odd, kind] * count, repeat(kind))
    return lambda race, chance: next(kinds)(race, chance)


def holding_at(points):
    return lambda race, chance: lambda scores, total, turn: toward(race, points, total)


def lapsing(kind, rate):
    def subject(race, chance):
        meant = kind(race, chance)
        legal = race.legal_moves(race.start()._replace(turn_total=2), 0)
        return lambda *seen: chance.choice(legal) if chance.random() < rate else meant(*seen)

    return subject


def played(race, kind, pairs=24, games=6, seed=0):
    """The log of pairs who stay together, with the columns that the reader adds."""
    chance, rows = Random(seed), []
    for pair in range(pairs):
        players = [kind(race, chance), kind(race, chance)]
        for game in range(games):
            state = race.start()
            while race.movers(state):
                seat, scores, total = state.mover, state.from_mover, state.turn_total
                chooses = total or race.method == "commit"
                move = players[seat](scores, total, (game, state.turn)) if chooses else ROLL
                dice = dice_in(move)
                labels = f"c{pair}", f"p{pair}-{seat}", f"g{pair}-{game}"
                rows.append((*labels, state.turn, *scores, total, move.split()[0], dice))
                state = race.apply(state, seat, move, chance.choices(range(1, 7), k=dice))
    names = "cluster participant game turn score rival_1 turn_total action dice"
    return pd.DataFrame(rows, columns=names.split()).assign(treatment=race.method, **vars(race))
