"""A rule of behaviour of one's own: roll until you are ahead.

    jrg simulate --rules own_rule.py --model "get ahead" --out ahead.csv
    jrg analyze ahead.csv --rules own_rule.py

Each subject who follows the rule has a level and a noise of their own, so only the shape of the
aim is written here.
"""

import numpy as np

from analysis.behaviour import Rule, Turns


def get_ahead(turns: Turns) -> np.ndarray:
    """Aims to lead by 10 points, but for no fewer than 12 in a turn and no more than 32.

    Each attribute of `turns` is an array, with an entry for each turn.
    """
    return np.clip(turns.rival - turns.score + 10, 12, 32)


RULES = [Rule("get ahead", get_ahead)]
