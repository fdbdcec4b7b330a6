"""Logs of pairs from the product's simulator, without a design."""

import numpy as np
import pandas as pd

from analysis.simulation.games import play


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
