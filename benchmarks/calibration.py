"""Measures the model's error rates on simulated studies, and exits with 1 if one misses.

    python -m benchmarks.calibration [--studies 135] [--jobs 2] [--resume FOLDER] [--case NAME]

Every treatment has 48 subjects who play 10 games to 100. The tables are Markdown, for
docs/measured.md. Tune on other seeds than SEED, which is kept for those tables.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, Final

import pandas as pd
from joblib import Parallel, delayed

from analysis.race.inference import EFFECTS, Estimate, estimate
from benchmarks.calibration_cases import CASES, PLANTED_AFTER_BUST, Case
from benchmarks.calibration_subjects import play

SEED: Final = 20140101
MOST_FALSE_ALARMS, LEAST_POWER, MOST_ERROR, LEAST_COVERAGE = 0.08, 0.90, 0.5, 0.92
LEAST_TRUE_RULES: Final = 0.90
THINNING: Final = 3
"""Cases with 24 groups are far from their limits, and run in only one of this many studies."""
_KEYS: Final = ["case", "groups", "test"]


def calibrate(
    cases: Sequence[Case], studies: int, seed: int, jobs: int = 1, folder: Path | None = None
) -> pd.DataFrame:
    """A row for each estimate of each study. Studies already in `folder` are not run again."""
    work = (delayed(_stored)(cases, seed, number, folder) for number in range(studies))
    return pd.concat(Parallel(jobs)(work), ignore_index=True)


def trial(case: Case, chance: Random) -> Iterator[dict[str, Any]]:
    """One study's estimates beside their truths, and each subject's true and likeliest rule."""
    played = {label: play(*arm, case.groups, chance) for label, arm in case.arms.items()}
    logs = [
        study.log.assign(treatment=label, cluster=study.log["cluster"] + 100 * k)
        for k, (label, study) in enumerate(played.items())
    ]
    found = estimate(pd.concat(logs, ignore_index=True), details=case.details)

    def row(kind: str, test: str, truth: float, result: Estimate) -> dict[str, Any]:
        return {"kind": kind, "test": test, "truth": truth, **vars(result)}

    for result in found.treatments:
        label, kinds = result.treatment, case.arms[result.treatment][1]
        yield row("bias", label, played[label].bias, result.bias)
        if len(kinds) == 1 and case.has_targets:
            yield row("tracking", label, next(iter(kinds)).tracking, result.tracking)
        for name, effect in result.effects.items():
            planted = next(iter(kinds)).after_bust if name == "after_bust" else 0
            if case.details and not (name == "per_roll" and len(kinds) > 1):
                yield row(name, label, planted, effect)
    for contrast in found.contrasts:
        first, second = contrast.treatments
        truth = played[first].bias - played[second].bias
        if first.startswith("commit") != second.startswith("commit"):
            yield row("bias", f"{first} minus {second}", truth, contrast.bias)
    if case.name == "all rules mixed":
        for each in found.subjects[found.subjects["treatment"] == "free roll"].itertuples():
            true = played["free roll"].rules[int(each.participant)]
            yield {"kind": "rule", "test": true, "found": each.rule}


def rates(trials: pd.DataFrame, kind: str) -> pd.DataFrame:
    """A row for each test. Its truth is the mean over studies, as the intervals are meant to cover.

    A study without an interval finds nothing and covers nothing.
    """
    own = trials[trials["kind"] == kind]
    truth = own.groupby(_KEYS)["truth"].transform("mean")
    judged = own.assign(
        found=(own["low"] > 0) | (own["high"] < 0),
        covered=(own["low"] <= truth) & (truth <= own["high"]),
        margin=(own["high"] - own["low"]) / 2,
    )
    columns = ["truth", "estimate", "margin", "found", "covered", "has_targets"]
    return judged.groupby(_KEYS, sort=False)[columns].mean().dropna().reset_index()


def misses(trials: pd.DataFrame) -> Iterator[str]:
    for row in rates(trials, "bias").query("has_targets > 0").itertuples():
        missed = {
            "false alarms": abs(row.truth) < 0.25 and row.found > MOST_FALSE_ALARMS,
            "power": abs(row.truth) > 3.75 and row.groups >= 24 and row.found < LEAST_POWER,
            "size": not abs(row.estimate - row.truth) <= MOST_ERROR,
            "coverage": row.covered < LEAST_COVERAGE,
        }
        yield from (
            f"{row.case}, {row.groups} groups, {row.test}: {k}" for k in missed if missed[k]
        )
    busts = rates(trials, "after_bust")
    if busts.query("truth == 0")["found"].mean() > MOST_FALSE_ALARMS:
        yield "after_bust: false alarms"
    if ((busts.query("truth > 0")["estimate"] - PLANTED_AFTER_BUST).abs() > MOST_ERROR).any():
        yield "after_bust: size"
    rules = trials[trials["kind"] == "rule"]
    if len(rules) and (rules["test"] == rules["found"]).mean() < LEAST_TRUE_RULES:
        yield "too few subjects get their true rule"


def markdown(trials: pd.DataFrame) -> Iterator[str]:
    for kind in ("bias", "tracking", *EFFECTS):
        yield f"\n| Subjects | Groups | Test | True {kind} | Estimate | Margin | Found | Coverage |"
        yield "|---|--:|---|--:|--:|--:|--:|--:|"
        for row in rates(trials, kind).itertuples():
            yield (
                f"| {row.case} | {row.groups} | {row.test} | {row.truth:z.2f} "
                f"| {row.estimate:z.2f} | {row.margin:.2f} | {row.found:.0%} | {row.covered:.0%} |"
            )
    rules = trials[trials["kind"] == "rule"]
    if rules.empty:
        return
    table = pd.crosstab(rules["test"], rules["found"], normalize="index")
    yield f"\n| True rule | Subjects | {' | '.join(table.columns)} |"
    yield "|---|--:|" + "--:|" * len(table.columns)
    for rule, shares in table.iterrows():
        cells = " | ".join(f"{share:.1%}" for share in shares)
        yield f"| {rule} | {(rules['test'] == rule).sum():,} | {cells} |"


def _stored(cases: Sequence[Case], seed: int, number: int, folder: Path | None) -> pd.DataFrame:
    path = folder and folder / f"{seed}-{number}.csv"
    if path and path.exists():
        return pd.read_csv(path)
    trials = pd.DataFrame(
        {"case": case.name, "groups": case.groups, "has_targets": case.has_targets, **row}
        for case in cases
        if case.groups < 24 or number % THINNING == 0
        for row in trial(case, Random(f"{seed}/{number}/{case.name}/{case.groups}"))
    )
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        trials.to_csv(path.with_suffix(".part"), index=False)
        path.with_suffix(".part").replace(path)
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=135, help="for each case with 6 groups")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 uses every core")
    parser.add_argument("--resume", type=Path, help="keeps results; empty it when the code changes")
    names = sorted({case.name for case in CASES})
    parser.add_argument("--case", action="append", choices=names, help="only this; repeatable")
    args = parser.parse_args()
    cases = [case for case in CASES if not args.case or case.name in args.case]
    trials = calibrate(cases, args.studies, args.seed, args.jobs, args.resume)
    print(*markdown(trials), sep="\n")
    if missed := list(misses(trials)):
        sys.exit("Missed:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
