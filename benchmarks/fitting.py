"""Times the fits behind a verdict, and shows how their time and memory grow with the subjects.

    python benchmarks/fitting.py

Times are processor seconds, the best of two. growth.py measures the whole of `jrg analyze`.
"""

import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial

from analysis.race.inference import estimate
from analysis.simulation import Population, simulate
from design import load_design

MODELS = ("threshold", "logit", "fixed aim", "fixed count", "partial tracking")
PEOPLE = Population.mix(
    {Population(model, bias_spread=2, group_spread=2, noise_spread=0.3): 1 for model in MODELS}
)


def seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=2))


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    print("| Design | Subjects | Moves | Verdict, s | Everything, s | Peak memory, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for design in ("two_players", "commit"):
        for subjects in (48, 200, 2000):
            log = simulate(load_design(design), PEOPLE, subjects)
            verdict, whole = partial(estimate, log, details=False), partial(estimate, log)
            print(
                f"| `{design}` | {subjects:,} | {len(log):,} | {seconds(verdict):.2f} "
                f"| {seconds(whole):.2f} | {peak_megabytes(whole):.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
