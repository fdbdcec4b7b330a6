"""Logs of pairs, without a design: from the product's simulator, or from one written apart."""

from random import Random

import numpy as np
import pandas as pd

from analysis.race.inference import estimate
from analysis.simulation.games import play
from benchmarks import calibration_subjects


def only(log, **options):
    (result,) = estimate(log, **options).treatments.values()
    return result


def contrast_in(*logs):
    """Commit minus free roll."""
    return estimate(pd.concat(logs), details=False).contrasts([("commit", "free-roll")])[0]


def played(race, people, games=6):
    """By the independent simulator. `people` is a list, or one kind for 48 of them."""
    people = people if isinstance(people, list) else [people] * 48
    study = calibration_subjects.play(race, people, len(people) // 2, Random(0), len(people), games)
    apart = 100 * (race.method == "commit")
    return study.log.assign(treatment=race.method, cluster=study.log["cluster"] + apart)


def simulated(race, population, pairs=12, games=8, seed=0, **options):
    rng = np.random.default_rng(seed)
    pair, number = np.divmod(np.arange(pairs * games), games)
    tables = 2 * pair[:, None] + (number[:, None] + np.arange(2)) % 2
    subjects = population.subjects(np.arange(2 * pairs) // 2, rng)
    moves = play(race, tables, subjects, rng, game_number=number + 1, **options)
    free = np.where(moves.held, "hold", "roll")
    return pd.DataFrame(
        {
            "treatment": race.method,
            "cluster": pair[moves.game],
            "participant": tables[moves.game, (moves.turn - 1) % 2],
            "game": moves.game,
            "game_number": number[moves.game] + 1,
            "turn": moves.turn,
            "score": moves.scores[:, 0],
            "rival_1": moves.scores[:, 1],
            "turn_total": moves.turn_total,
            "action": race.method if race.turns.lottery else free,
            "dice": moves.dice,
            "plan": moves.option if race.method == "plan" else moves.plan,
            "rolled": moves.rolled,
            "true_bias": moves.bias,
            **{name: getattr(race, name) for name in ("players", "goal", "method", "max_dice")},
            "die": " ".join(map(str, race.die)),
        }
    )
