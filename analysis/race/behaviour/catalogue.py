"""The rules that every analysis fits, and the loader of a researcher's own."""

import runpy
import traceback
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np

from analysis.race.behaviour.positions import Floats, neutral_aim
from analysis.race.behaviour.rules import Guessing, Logit, RandomChoice, Rule
from analysis.race.behaviour.turns import Turns
from solver.errors import InputError
from solver.race.strategies import named_strategy

EQUILIBRIUM: Final = "equilibrium"
PARTIAL: Final = "partial tracking"
FIXED_AIM: Final = "fixed aim"
FIXED_COUNT: Final = "fixed count"
KEEP_PACE: Final = "keep pace"
RANDOM: Final = "random"
MOST_OWN_RULES: Final = 20


def tracking_aim(tracking: float, fixed: float | None, turns: Turns) -> Floats:
    """The share `tracking` of the way from a fixed aim, or the neutral one, to the benchmark."""
    anchor = neutral_aim(turns.race) if fixed is None else fixed
    return tracking * turns.benchmark + (1 - tracking) * anchor


def _keep_pace(turns: Turns) -> Floats:
    """The total that the solver's strategy of this name would plan."""
    plans = named_strategy(KEEP_PACE, replace(turns.race, method="plan"))(turns.scores)
    return np.asarray(plans.argmax(axis=1) + 1.0)


_benchmark = partial(tracking_aim, 1, None)
_neutral = partial(tracking_aim, 0, None)

THRESHOLD: Final = Rule(EQUILIBRIUM, _benchmark, "threshold noise")
REDRAWN: Final = Rule(EQUILIBRIUM, _benchmark, "noise at each choice", redrawn=True)
LOGIT: Final = Logit(EQUILIBRIUM, _benchmark, "logit noise")

BUILT_IN: Final = (
    THRESHOLD,
    REDRAWN,
    LOGIT,
    *(
        Rule(PARTIAL, partial(tracking_aim, sixths / 6, None), f"tracking {sixths / 6:.2f}")
        for sixths in range(5, 0, -1)
    ),
    Rule(FIXED_AIM, _neutral, "threshold noise"),
    Rule(FIXED_AIM, _neutral, "noise at each choice", redrawn=True),
    Rule(FIXED_COUNT, _neutral, counts_dice=True),
    Rule(KEEP_PACE, _keep_pace),
    RandomChoice(RANDOM, _neutral, "at a rate of their own"),
    Guessing(RANDOM, _neutral, "every move alike"),
)


def check_rules(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """A researcher's own rules as a tuple, or an InputError that says what is wrong with them."""
    own = (rules,) if isinstance(rules, Rule) else rules
    if not isinstance(own, list | tuple) or not all(type(rule) is Rule for rule in own):
        raise InputError('Give rules as a list, such as [Rule("mine", aim)].')
    if len(own) > MOST_OWN_RULES:
        raise InputError(f"There are {len(own)} rules of your own; the limit is {MOST_OWN_RULES}.")
    for rule in own:
        if rule.name in {each.name for each in BUILT_IN}:
            raise InputError(f"{rule.name!r} is a built-in rule. Give yours another name.")
    return tuple(own)


def load_rules(path: str | Path) -> tuple[Rule, ...]:
    """Runs a Python file, and returns the rules in its list `RULES`.

    Parameters
    ----------
    path : str or Path
        The file. It is code, so load only one that you trust.

    Returns
    -------
    tuple of Rule

    Examples
    --------
    >>> [rule.name for rule in load_rules("examples/own_rule.py")]
    ['get ahead']
    """
    if not Path(path).is_file():
        raise InputError(f"There is no file of rules at {path}.")
    try:
        names = runpy.run_path(str(path))
    except Exception as error:  # A researcher's file can fail in any way.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        where = f"{path}{lines[-1] if lines else ''}"
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error
    if not names.get("RULES"):
        raise InputError(f'{path} must end with a list such as RULES = [Rule("mine", aim)].')
    return check_rules(names["RULES"])
