"""Measures the model's error rates on simulated studies, and exits with 1 if one misses.

    python -m benchmarks.calibration [--studies 135] [--jobs 2] [--resume FOLDER] [--case NAME]

Every treatment has 48 subjects who play 10 games to 100. The tables are Markdown, for
docs/measured.md. Tune on other seeds than SEED, which is kept for those tables.

A rate misses its target if a one-sided binomial test says so, by Holm's method over all the rates
at the 5% level. So a calibrated model passes 19 runs in 20, and more studies make it harder to
pass, not easier. The rates pooled over all cases are tested too, which finds small, common faults.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, Final

import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

from analysis.race.inference import EFFECTS, LARGE_UNEXPLAINED, estimate
from analysis.statistics.comparisons import holm
from analysis.statistics.estimate import LEVEL, Estimate
from benchmarks.calibration_cases import CASES, Case, diagnostic_starts
from benchmarks.calibration_subjects import SUBJECTS, Study, play, single_turns, strangers

SEED: Final = 20140101
MOST_FALSE_ALARMS, LEAST_POWER, MOST_ERROR, LEAST_COVERAGE = 0.05, 0.90, 0.5, 0.92
LEAST_TRUE_RULES: Final = 0.90
LEAST_MISFITS_FOUND, MOST_FALSE_MISFITS = 0.90, 0.05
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

    def study(label: str) -> Study:
        race, kinds = case.arms[label]
        if case.single_turns:
            return single_turns(
                race, strangers(kinds, SUBJECTS, chance), diagnostic_starts(), chance
            )
        return play(race, kinds, case.groups, chance)

    played = {label: study(label) for label in case.arms}
    logs = [
        study.log.assign(treatment=label, cluster=study.log["cluster"] + 100 * k)
        for k, (label, study) in enumerate(played.items())
    ]
    found = estimate(pd.concat(logs, ignore_index=True), details=case.details)

    def row(kind: str, test: str, truth: float, result: Estimate) -> dict[str, Any]:
        return {"kind": kind, "test": test, "truth": truth, **vars(result)}

    for label, entry in found.treatments.items():
        kinds = case.arms[label][1]
        yield row("bias", label, played[label].bias, entry["bias"]) | {"verdict": entry["verdict"]}
        if len(kinds) == 1 and case.has_targets:
            yield row("tracking", label, next(iter(kinds)).tracking, entry["tracking"])
        if case.details:
            yield row(
                "unexplained", label, float(not case.in_model), Estimate(entry["unexplained"])
            )
        for name, effect in (
            entry["effects"].items() if case.in_model and not case.single_turns else ()
        ):
            planted = next(iter(kinds)).after_bust if name == "after_bust" else 0
            if case.details and not (name == "per_roll" and len(kinds) > 1):
                yield row(name, label, planted, effect)
    pairs = [
        (a, b) for a in played for b in played if a.startswith("commit") > b.startswith("commit")
    ]
    for (first, second), contrast in zip(pairs, found.contrasts(pairs), strict=True):
        truth = played[first].bias - played[second].bias
        yield row("bias", f"{first} minus {second}", truth, contrast["bias"]) | {
            "verdict": contrast["verdict"]
        }
    if case.name in ("all rules mixed", "single turns, four rules"):
        for each in found.tables["subjects"].query("treatment == 'free roll'").itertuples():
            true = played["free roll"].rules[int(each.participant)]
            yield {"kind": "rule", "test": true, "found": each.rule}


def rates(trials: pd.DataFrame, kind: str) -> pd.DataFrame:
    """A row for each test. Its truth is the mean over studies, as the intervals are meant to cover.

    A study without an interval finds nothing and covers nothing.
    """
    own = trials[trials["kind"] == kind]
    truth = own.groupby(_KEYS)["truth"].transform("mean")
    judged = own.assign(
        found=((own["low"] > 0) | (own["high"] < 0)) & (own["verdict"] != "none"),
        large=own["estimate"] > LARGE_UNEXPLAINED,
        error=own["estimate"] - own["truth"],
        covered=(own["low"] <= truth) & (truth <= own["high"]),
        margin=(own["high"] - own["low"]) / 2,
    )
    tests = judged.groupby(_KEYS, sort=False)
    columns = ["truth", "estimate", "margin", "found", "covered", "large", "has_targets"]
    table = (
        tests[columns].mean().assign(studies=tests.size(), chance=tests["error"].sem().fillna(0))
    )
    return table.dropna(subset=["truth", "estimate"]).reset_index()


def misses(trials: pd.DataFrame) -> Iterator[str]:
    bias, busts = rates(trials, "bias").query("has_targets > 0"), rates(trials, "after_bust")
    missed = rates(trials, "unexplained")
    rules = trials[trials["kind"] == "rule"].assign(right=lambda own: own["test"] == own["found"])
    rules = rules.groupby("case", as_index=False).agg(
        right=("right", "mean"), studies=("right", "size")
    )
    # For each target: its rows, their rate, and the least or, if negative, the most that it may be.
    targets = {
        "false alarms": (bias[bias["truth"].abs() < 0.25], "found", -MOST_FALSE_ALARMS),
        "power": (
            bias[(bias["truth"].abs() > 3.75) & (bias["groups"] >= 24)],
            "found",
            LEAST_POWER,
        ),
        "coverage": (bias, "covered", LEAST_COVERAGE),
        "false alarms after a bust": (busts.query("truth == 0"), "found", -MOST_FALSE_ALARMS),
        "misfits found": (missed.query("truth == 1"), "large", LEAST_MISFITS_FOUND),
        "false misfits": (missed.query("truth == 0"), "large", -MOST_FALSE_MISFITS),
        "true rules": (rules, "right", LEAST_TRUE_RULES),
    }
    p_values = {}
    for name, (rows, rate, mark) in targets.items():
        counts = {
            _name(row): (row[rate] * row["studies"], row["studies"]) for _, row in rows.iterrows()
        }
        if counts:
            counts["all cases"] = (rows[rate] @ rows["studies"], rows["studies"].sum())
        for case, (times, studies) in counts.items():
            side = "less" if mark > 0 else "greater"
            p_values[f"{case}: {name}"] = binomtest(
                round(times), int(studies), abs(mark), side
            ).pvalue
    yield from (
        name for name, p in zip(p_values, holm([*p_values.values()]), strict=True) if p < LEVEL
    )
    for _, row in pd.concat([bias, busts.query("truth != 0")]).iterrows():
        if not abs(row["estimate"] - row["truth"]) <= MOST_ERROR + 3 * row["chance"]:
            yield f"{_name(row)}: size"


def _name(row: pd.Series) -> str:
    return ", ".join(map(str, row.filter(_KEYS)))


def markdown(trials: pd.DataFrame) -> Iterator[str]:
    for kind in ("bias", "tracking", *EFFECTS):
        yield f"\n| Subjects | Groups | Test | True {kind} | Estimate | Margin | Found | Coverage |"
        yield "|---|--:|---|--:|--:|--:|--:|--:|"
        for row in rates(trials, kind).itertuples():
            yield (
                f"| {row.case} | {row.groups} | {row.test} | {row.truth:z.2f} "
                f"| {row.estimate:z.2f} | {row.margin:.2f} | {row.found:.0%} | {row.covered:.0%} |"
            )
    yield "\n| Subjects | Test | Mean unexplained | Studies over 1.5 |\n|---|---|--:|--:|"
    for row in rates(trials, "unexplained").itertuples():
        yield f"| {row.case} | {row.test} | {row.estimate:.2f} | {row.large:.0%} |"
    for case, rules in trials[trials["kind"] == "rule"].groupby("case"):
        table = pd.crosstab(rules["test"], rules["found"], normalize="index")
        yield f"\n| True rule, {case} | Subjects | {' | '.join(table.columns)} |"
        yield "|---|--:|" + "--:|" * len(table.columns)
        for rule, shares in table.iterrows():
            cells = " | ".join(f"{share:.1%}" for share in shares)
            yield f"| {rule} | {(rules['test'] == rule).sum():,} | {cells} |"


def _stored(cases: Sequence[Case], seed: int, number: int, folder: Path | None) -> pd.DataFrame:
    path = folder and folder / f"{seed}-{number}.csv"
    if path and path.exists():
        return pd.read_csv(path)
    trials = pd.DataFrame(
        {
            "verdict": "",
            "found": "",
            "case": case.name,
            "groups": case.groups,
            "has_targets": case.has_targets,
            **row,
        }
        for case in cases
        if case.groups != 24 or number % THINNING == 0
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
