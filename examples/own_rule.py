"""A rule of behaviour of one's own: keep pace with the rival, and go for the goal near the end.

    jrg simulate --rules own_rule.py --model "keeping pace" --out pace.csv
    jrg analyze pace.csv --rules own_rule.py

The rule is Neller and Presser's "keep pace and end race". Each subject who follows it has a level
and a noise of their own, so only the shape of the aim is written here.
"""

import numpy as np

from analysis.behaviour import Rule, Turns


def keep_pace(turns: Turns) -> np.ndarray:
    """The points to aim for. Each of the turns' attributes is an array, with an entry a turn."""
    near_the_end = np.maximum(turns.score, turns.rival) >= turns.race.goal - 29
    return np.where(near_the_end, turns.needed, 21 + (turns.rival - turns.score) / 8)


RULES = [Rule("keeping pace", keep_pace)]
