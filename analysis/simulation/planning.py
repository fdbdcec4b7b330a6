"""Power: how often the real analysis finds an effect, by the size of the study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import lcm
from typing import Final

import pandas as pd
from joblib import delayed, effective_n_jobs

from analysis.behaviour.rules import Rule, check_rules
from analysis.simulation.study import (
    MOST_GAMES,
    Populations,
    by_treatment,
    check_races,
    check_seed,
    check_study,
)
from analysis.simulation.trials import contrast_name, rates, run_trials, true_effects
from analysis.simulation.workers import workers
from design import Design
from solver.errors import InputError

MOST_STUDIES: Final = 10_000
GROUPS: Final = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
"""The numbers of matching groups that are tried in turn, unless sizes are given."""
AMPLE_POWER: Final = 0.95
USUAL_SUBJECTS: Final = 48
_BATCH: Final = 10


@dataclass(frozen=True, eq=False)
class Power:
    """What `power` found.

    Parameters
    ----------
    curve : DataFrame
        A row for each size and test (a treatment or a contrast): subjects (in each treatment),
        test, contrast, effect, studies, estimate, margin, coverage, cost, power, power_low,
        power_high. `estimate` and `margin` (half the interval) are means over the studies, and
        `cost` over every tenth.
    target : float
        The power that is enough.
    primary : str, optional
        The test that is the design's primary contrast.
    """

    curve: pd.DataFrame
    target: float
    primary: str = ""

    @property
    def needed(self) -> pd.DataFrame:
        """For each test with an effect, the curve's row for the least size from which power stays
        at the target. Where no size tried is enough, only test, contrast and effect are filled.
        """
        curve = self.curve[self.curve["effect"] != 0]
        keys = ["test", "contrast"]
        lasting = curve[::-1].groupby(keys)["power"].cummin()[::-1] >= self.target
        tests = curve[[*keys, "effect"]].drop_duplicates(keys)
        enough = curve[lasting].drop_duplicates(keys).drop(columns="effect")
        return tests.merge(enough.astype({"subjects": "Int64"}), "left", keys)

    @property
    def deciding(self) -> pd.DataFrame:
        """The rows of `needed` that decide the study's size.

        That is the primary contrast, else the contrasts with an effect, else the treatments'.
        """
        needed = self.needed
        for chosen in (needed["contrast"] & (needed["test"] == self.primary), needed["contrast"]):
            if chosen.any():
                return needed[chosen]
        return needed


def power(
    design: Design,
    population: Populations,
    subjects: Sequence[int] = (),
    *,
    studies: int = 200,
    target: float = 0.8,
    seed: int = 0,
    rules: Sequence[Rule] = (),
    part_spread: float = 0.0,
    jobs: int = -1,
    ray_address: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Power:
    """How often the analysis finds each effect, in simulated studies of several sizes.

    Parameters
    ----------
    design, population, seed, part_spread
        As for `simulate`. Each study has a seed of its own, so `jobs` never changes the result.
    subjects : sequence of int, optional
        The sizes to try, in each treatment. Otherwise the study grows until power is ample.
    studies : int, optional
        Simulated studies of each size.
    target : float, optional
        The power that is enough.
    rules : sequence of Rule, optional
        Your own rules, for the analysis to fit beside the built-in ones.
    jobs : int, optional
        Processes; -1 uses every core.
    ray_address : str, optional
        A running Ray cluster to use.
    progress : function, optional
        Called with the share of the work that is done.

    Returns
    -------
    Power

    Examples
    --------
    >>> from analysis.simulation import Population
    >>> from design import load_design
    >>> design = load_design("commit", changes={"games": 2})
    >>> power(design, Population(bias=9), [16], studies=2, jobs=1).curve["power"].tolist()
    [1.0]
    """
    if not 1 <= studies <= MOST_STUDIES:
        raise InputError(f"studies must be from 1 to {MOST_STUDIES:,}, not {studies}.")
    if not 0 < target < 1:
        raise InputError(f"The target power must be between 0 and 1, not {target}.")
    check_seed(seed)
    check_races(design)
    design = design.with_chosen_starts()
    for size in list(subjects) or _sizes(design, has_effect=True):
        check_study(design, size, part_spread)
    populations, rules = by_treatment(design, population), check_rules(rules)
    effects = true_effects(design, populations)
    sizes = sorted(set(subjects)) or _sizes(design, any(effects.values()))
    primary = contrast_name(design.primary_contrast)
    primary = primary if (primary, True) in effects else ""
    run = partial(
        run_trials, design, populations, effects=effects, rules=rules, part_spread=part_spread
    )
    points = []
    with workers(jobs, ray_address) as parallel:
        at_once = _BATCH * 4 * effective_n_jobs(parallel.n_jobs)
        for done, size in enumerate(sizes):
            trials = []
            for first in range(0, studies, at_once):
                seeds = [(seed, size, k) for k in range(first, min(first + at_once, studies))]
                batches = (seeds[k : k + _BATCH] for k in range(0, len(seeds), _BATCH))
                trials += parallel(delayed(run)(size, batch) for batch in batches)
                progress((done + (first + len(seeds)) / studies) / len(sizes))
            points.append(rates(pd.concat(trials, ignore_index=True)))
            points[-1].insert(0, "subjects", size)
            if not len(subjects) and _least_power(points[-1], primary) >= max(target, AMPLE_POWER):
                break
    curve = pd.concat(points, ignore_index=True)
    # The primary contrast leads, and then the other contrasts.
    place = (curve["test"] != primary).astype(int) - curve["contrast"]
    return Power(curve.iloc[place.argsort(kind="stable")].reset_index(drop=True), target, primary)


def _least_power(point: pd.DataFrame, primary: str) -> float:
    """Of the primary contrast if it has an effect, else of all tests that have one."""
    tests = point[point["effect"] != 0]
    chosen = tests[tests["contrast"] & (tests["test"] == primary)]
    return float((tests if chosen.empty else chosen)["power"].min())


def _sizes(design: Design, has_effect: bool) -> list[int]:
    """Whole matching groups in every treatment and, if counterbalanced, in every order."""
    block = lcm(*map(design.group_size, design.treatments))
    if design.order == "counterbalanced":
        block *= len(design.sequences) // len({t.between for t in design.treatments})
    if not has_effect:
        return [-(-USUAL_SUBJECTS // block) * block]
    games = sum(treatment.games for treatment in design.treatments)
    largest = max(map(design.group_size, design.treatments))
    sizes = sorted({-(-groups * largest // block) * block for groups in GROUPS})
    return [size for size in sizes if size * games <= MOST_GAMES] or sizes[:1]
