"""Race logs played move by move through the rules, apart from the product's own simulator."""

import io
from random import Random

import pandas as pd

from solver import Race
from solver.race.die import USUAL_DIE, die_text
from solver.race.rules import dice_in, option_in
from solver.race.strategies import computer_player
from solver.rules import CHANCE

SMALL = Race(goal=30)
COMMIT = Race(goal=30, method="commit")

EXAMPLE = """\
treatment,cluster,participant,game,goal,turn,score,rival_1,turn_total,action,dice
free,g0,s0,g0-0,100,1,0,0,0,roll,
free,g0,s0,g0-0,100,1,0,0,5,roll,
free,g0,s0,g0-0,100,1,0,0,11,hold,
free,g0,s1,g0-0,100,2,0,11,0,roll,
free,g0,s0,g0-0,100,3,11,0,0,roll,
"""


def table(text=EXAMPLE):
    return pd.read_csv(io.StringIO(text))


def play(race=SMALL, strategy="random", groups=2, games=2, seed=0, name="", **columns):
    """Each group is one table of simulated subjects. The first mover rotates."""
    chance, rows = Random(seed), []
    player = strategy if callable(strategy) else computer_player(strategy, race)
    for group in range(groups):
        for game in range(games):
            state = race.start()
            while race.movers(state):
                move = player(state, state.mover, chance)
                faces = [chance.randint(1, len(race.die)) for _ in range(dice_in(move))]
                after = race.apply(state, state.mover, move, faces)
                while after.plan:
                    faces.append(chance.randint(1, len(race.die)))
                    after = race.apply(after, CHANCE, "roll", faces[-1:])
                score, *rivals = state.from_mover
                rows.append(
                    {
                        "participant": f"{name}p{group}-{(state.mover + game) % race.players}",
                        "game": f"{name}g{group}-{game}",
                        "goal": race.goal,
                        "turn": state.turn,
                        "score": score,
                        **{f"rival_{k}": points for k, points in enumerate(rivals, 1)},
                        "turn_total": state.turn_total,
                        "action": move.split()[0],
                        "dice": dice_in(move) if race.method == "commit" else None,
                        "faces": " ".join(map(str, faces)),
                        "actor": "simulated",
                        **({"plan": option_in(move)} if race.method == "plan" else {}),
                        **({} if race.die == USUAL_DIE else {"die": die_text(race.die, " ")}),
                        **columns,
                    }
                )
                state = after
    return pd.DataFrame(rows)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def content(log):
    return log.drop(columns=["source_file", "source_line"]).sort_index(axis=1)
