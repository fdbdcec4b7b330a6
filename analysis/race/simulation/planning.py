"""Power: how often the real analysis finds an effect, by the size of the study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import lcm
from typing import Final

import pandas as pd
from joblib import delayed, effective_n_jobs

from analysis.race.simulation.study import (
    MOST_GAMES,
    Populations,
    by_treatment,
    check_seed,
    check_study,
)
from analysis.race.simulation.trials import rates, run_trials
from analysis.race.simulation.workers import workers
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
    curve: pd.DataFrame
    """A row for each size and test (a treatment or a contrast): subjects (in each treatment), test,
    contrast, effect, studies, estimate, margin, coverage, cost, power, power_low, power_high.
    `estimate` and `margin` (half the interval) are means over the studies, and `cost` over every
    tenth."""
    target: float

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


def power(
    design: Design,
    population: Populations,
    subjects: Sequence[int] = (),
    *,
    studies: int = 200,
    target: float = 0.8,
    seed: int = 0,
    jobs: int = -1,
    ray_address: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Power:
    """Simulates and analyses `studies` studies at each number of `subjects` in a treatment.

    Without `subjects`, the study grows until every effect has ample power. Each study has a seed of
    its own, so the result does not depend on `jobs` or on the back end.
    """
    if not 1 <= studies <= MOST_STUDIES:
        raise InputError(f"studies must be from 1 to {MOST_STUDIES:,}, not {studies}.")
    if not 0 < target < 1:
        raise InputError(f"The target power must be between 0 and 1, not {target}.")
    check_seed(seed)
    populations = by_treatment(design, population)
    has_effect = any(each.true_bias != 0 for each in populations.values())
    sizes = sorted(set(subjects)) or _sizes(design, has_effect)
    for size in sizes:
        check_study(design, size)
    points = []
    with workers(jobs, ray_address) as parallel:
        at_once = _BATCH * 4 * effective_n_jobs(parallel.n_jobs)
        for done, size in enumerate(sizes):
            trials = []
            for first in range(0, studies, at_once):
                seeds = [(seed, size, k) for k in range(first, min(first + at_once, studies))]
                batches = (seeds[k : k + _BATCH] for k in range(0, len(seeds), _BATCH))
                trials += parallel(
                    delayed(run_trials)(design, populations, size, b) for b in batches
                )
                progress((done + (first + len(seeds)) / studies) / len(sizes))
            points.append(rates(pd.concat(trials, ignore_index=True)))
            points[-1].insert(0, "subjects", size)
            weakest = points[-1].query("effect != 0")["power"].min()
            if not len(subjects) and weakest >= max(target, AMPLE_POWER):
                break
    return Power(pd.concat(points, ignore_index=True), target)


def _sizes(design: Design, has_effect: bool) -> list[int]:
    """Whole matching groups in every treatment."""
    block = lcm(*(treatment.group_size for treatment in design.treatments))
    if not has_effect:
        return [-(-USUAL_SUBJECTS // block) * block]
    games = sum(treatment.games for treatment in design.treatments)
    largest = max(treatment.group_size for treatment in design.treatments)
    sizes = sorted({-(-groups * largest // block) * block for groups in GROUPS})
    return [size for size in sizes if size * games <= MOST_GAMES] or sizes[:1]
