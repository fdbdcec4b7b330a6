"""Measures the verdict's error rates on simulated studies, and exits with 1 if one misses.

    python benchmarks/calibration.py [--studies 1000] [--jobs 2] [--resume FOLDER]

Every treatment has 48 subjects who play 10 games to 100. The table is Markdown, for
docs/methods.md. Tune on other seeds than SEED, which is kept for that table.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

import pandas as pd
from joblib import Parallel, delayed

from analysis.race.simulation import Population
from analysis.race.simulation.trials import rates, run_trials
from design import Design

SEED: Final = 20140101
SUBJECTS: Final = 48
BATCH: Final = 25
MOST_FALSE_ALARMS, LEAST_POWER, MOST_ERROR, LEAST_COVERAGE = 0.08, 0.90, 0.5, 0.92

DIFFERING: Final = Population(bias_spread=2, group_spread=2, noise_spread=0.3)
ARMS: Final = {
    "commit 0": ("commit", 0),
    "commit 4": ("commit", 4),
    "free roll 0": ("free-roll", 0),
    "free roll 4": ("free-roll", 4),
}
CONTRASTS: Final = (
    "commit 0 minus free roll 0",
    "commit 0 minus free roll 4",
    "commit 4 minus free roll 4",
)
UNBIASED: Final = ("commit 0", "free roll 0")


class Case(NamedTuple):
    noise: str
    population: Population
    groups: int = 24
    arms: tuple[str, ...] = tuple(ARMS)
    has_targets: bool = True


NOISES: Final = {
    "threshold, sd 2": replace(DIFFERING, noise=2),
    "threshold, sd 8": replace(DIFFERING, noise=8),
    "logit, precision 400": replace(DIFFERING, model="logit", precision=400),
    "logit, precision 50": replace(DIFFERING, model="logit", precision=50),
}
CASES: Final = (
    *(Case(*noise) for noise in NOISES.items()),
    *(Case(*noise, groups=6) for noise in NOISES.items()),
    Case(
        "redrawn at each choice, sd 4",
        replace(DIFFERING, model="redrawn"),
        24,
        ("free roll 0", "free roll 4"),
        False,
    ),
    Case("threshold, sd 4, 5% lapses", replace(DIFFERING, lapses=0.05), 24, UNBIASED, False),
    Case(
        "logit, precision 150, 5% lapses",
        replace(DIFFERING, model="logit", lapses=0.05),
        24,
        ("free roll 0",),
        False,
    ),
    Case("threshold, sd 4, 5% guessers", replace(DIFFERING, guessers=0.05), has_targets=False),
)


def calibrate(
    studies: int, seed: int = SEED, jobs: int = 1, folder: Path | None = None
) -> pd.DataFrame:
    """A row for each case and test. Batches already in `folder` are not run again."""
    batches = [range(first, min(first + BATCH, studies)) for first in range(0, studies, BATCH)]
    work = (delayed(_batch)(k, seed, batch, folder) for batch in batches for k in range(len(CASES)))
    done = Parallel(jobs)(work)
    tables = [
        rates(pd.concat(done[k :: len(CASES)])).assign(
            noise=case.noise, groups=case.groups, has_targets=case.has_targets
        )
        for k, case in enumerate(CASES)
    ]
    table = pd.concat(tables, ignore_index=True)
    return table[~table["contrast"] | table["test"].isin(CONTRASTS)]


def misses(table: pd.DataFrame) -> Iterator[str]:
    for row in table[table["has_targets"]].itertuples():
        missed = {
            "false alarms": not row.effect and row.power > MOST_FALSE_ALARMS,
            "power": row.effect and row.groups >= 24 and row.power < LEAST_POWER,
            "size": not abs(row.estimate - row.effect) <= MOST_ERROR,
            "coverage": row.coverage < LEAST_COVERAGE,
        }
        yield from (
            f"{row.noise}, {row.groups} groups, {row.test}: {k}" for k in missed if missed[k]
        )


def markdown(table: pd.DataFrame) -> Iterator[str]:
    yield "| Noise | Groups | Test | True bias | Verdicts | Mean estimate | Margin | Coverage |"
    yield "|---|--:|---|--:|--:|--:|--:|--:|"
    for row in table.itertuples():
        yield (
            f"| {row.noise} | {row.groups} | {row.test} | {row.effect:g} | {row.power:.1%} "
            f"| {row.estimate:z.2f} | {row.margin:.2f} | {row.coverage:.1%} |"
        )


def _batch(number: int, seed: int, studies: range, folder: Path | None) -> pd.DataFrame:
    path = folder and folder / f"{seed}-{number}-{studies.start}-{studies.stop}.csv"
    if path and path.exists():
        return pd.read_csv(path)
    case = CASES[number]
    treatments = {arm: {"method": ARMS[arm][0]} for arm in case.arms}
    settings = {"goal": 100, "games": 10, "matching_group": SUBJECTS // case.groups}
    design = Design.from_config({**settings, "treatments": treatments})
    populations = {arm: replace(case.population, bias=ARMS[arm][1]) for arm in case.arms}
    trials = run_trials(design, populations, SUBJECTS, [(seed, number, k) for k in studies])
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        trials.to_csv(path.with_suffix(".part"), index=False)
        path.with_suffix(".part").replace(path)
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=1000, help="for each case")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 uses every core")
    parser.add_argument("--resume", type=Path, help="keeps results; empty it when the code changes")
    args = parser.parse_args()
    table = calibrate(args.studies, args.seed, args.jobs, args.resume)
    print(*markdown(table), sep="\n")
    if missed := list(misses(table)):
        sys.exit("Missed:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
