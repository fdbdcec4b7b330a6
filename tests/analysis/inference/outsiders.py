"""Simulated subjects written apart from `analysis.simulation`, who play through the rules."""

from dataclasses import asdict, replace
from functools import cache
from itertools import chain, repeat
from math import ceil, exp, floor, log
from random import Random

import pandas as pd

from solver import Race, solve
from solver.race.rules import HOLD, ROLL, commit, option_in, plan

FREE, COMMIT, PLAN = Race(), Race(method="commit"), Race(method="plan")


@cache
def values(race, scores):
    """The win probability of each number of dice, or what a hold gains at each turn total."""
    if race.method == "commit":
        return solve(race).dice_values([scores])[0].tolist()
    hold, roll = solve(replace(race, method="free-roll")).turn_values([scores])
    return (hold - roll)[0, : race.goal - scores[0]].tolist()


def best_points(race, scores):
    worth = values(race, scores)
    if race.method == "commit":
        return race.points_per_die * (1 + worth.index(max(worth)))
    return next((t for t in range(2, len(worth)) if worth[t] >= 0), len(worth))


def toward(race, aim, total):
    if race.method == "commit":
        return commit(min(max(round(aim / race.points_per_die), 1), race.max_dice))
    if race.method == "plan":
        return plan(min(max(ceil(aim), 1), race.goal))
    return HOLD if total >= aim else ROLL


def aiming(short=0, noise=4, shape="normal", rounding=round, each_choice=False, aim=best_points):
    def subject(race, chance):
        sd, misses = noise * chance.uniform(0.6, 1.4), {}

        def move(scores, total, turn):
            if each_choice or turn not in misses:
                draw = chance.gauss(0, 1) if shape == "normal" else chance.uniform(-1.7, 1.7)
                misses[turn] = sd * draw
            return toward(race, rounding(aim(race, scores) - short + misses[turn]), total)

        return move

    return subject


def counting(dice):
    """Throws this many dice, or now and then one more or one fewer."""

    def subject(race, chance):
        left = {}

        def move(scores, total, turn):
            left[turn] = left.get(turn, dice + chance.choice([-1, 0, 0, 0, 1])) - 1
            if race.method == "commit":
                return commit(left[turn] + 1)
            return ROLL if left[turn] else HOLD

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
    chance, rows, faces = Random(seed), [], range(1, len(race.die) + 1)
    for pair in range(pairs):
        players = [kind(race, chance), kind(race, chance)]
        for game in range(games):
            state = race.start()
            while race.movers(state):
                (seat,), scores, total = race.movers(state), state.from_mover, state.turn_total
                chooses = not state.plan and (total or race.method != "free-roll")
                move = players[seat](scores, total, 1000 * game + state.turn) if chooses else ROLL
                dice = race.dice_needed(state, move)
                if not state.plan:
                    labels = f"c{pair}", f"p{pair}-{seat}", f"g{pair}-{game}", game + 1
                    made = move.split()[0], dice, option_in(move) * (race.method == "plan")
                    rows.append((*labels, state.turn, *scores, total, *made))
                state = race.apply(state, seat, move, chance.choices(faces, k=dice))
    names = "cluster participant game game_number turn score rival_1 turn_total action dice plan"
    settings = asdict(race) | {"die": " ".join(map(str, race.die))}
    return pd.DataFrame(rows, columns=names.split()).assign(treatment=race.method, **settings)


def mean_shortfall(race, log, aim):
    """The best points minus this aim, over the log's turns."""
    scores = log.drop_duplicates(["game", "turn"])[["score", "rival_1"]].itertuples(index=False)
    gaps = [best_points(race, tuple(each)) - aim(race, tuple(each)) for each in scores]
    return sum(gaps) / len(gaps)
