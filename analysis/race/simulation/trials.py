"""Simulated studies put through the real analysis, and how often its verdicts are right."""

from collections.abc import Iterable, Iterator, Mapping
from math import nan
from typing import Final

import pandas as pd

from analysis.race.inference import Estimate, Inference, estimate
from analysis.race.simulation.study import Seed, run_study
from analysis.race.simulation.subjects import Population
from design import Design

_KEYS: Final = ["test", "contrast"]


def run_trials(
    design: Design, populations: Mapping[str, Population], subjects: int, seeds: Iterable[Seed]
) -> pd.DataFrame:
    """A row for each study's every treatment and contrast, with the true bias and the estimate.

    Only the first study is costed: pay hardly varies, and adding it up is slow.
    """
    rows: list[tuple[object, ...]] = []
    for seed in seeds:
        study = run_study(design, populations, subjects, seed)
        log, cost = study.log(), nan if rows else float(study.cost())
        counted = log["actor"] != "computer"
        inference = estimate(log if counted.all() else log[counted], details=False)
        for test, contrast, effect, found in _tests(inference, populations):
            rows.append((test, contrast, effect, found.estimate, found.low, found.high, cost))
    return pd.DataFrame(rows, columns=[*_KEYS, "effect", "estimate", "low", "high", "cost"])


def rates(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each test. A study without an interval finds nothing and covers nothing.

    `power` counts verdicts in the effect's direction. Where the effect is zero, or unknown, it
    counts every verdict, and so is the rate of false alarms. Its bounds are Wilson's.
    """
    from statsmodels.stats.proportion import proportion_confint  # Slow, and workers do without.

    effect, low, high = trials["effect"], trials["low"], trials["high"]
    judged = trials.assign(
        found=((low > 0) & ~(effect < 0)) | ((high < 0) & ~(effect > 0)),
        covered=((low <= effect) & (effect <= high)).astype(float).where(effect.notna()),
        margin=(high - low) / 2,
    )
    table = judged.groupby(_KEYS, sort=False, as_index=False).agg(
        effect=("effect", "first"),
        studies=("found", "size"),
        found=("found", "sum"),
        estimate=("estimate", "mean"),
        margin=("margin", "mean"),
        coverage=("covered", "mean"),
        cost=("cost", "mean"),
    )
    found, studies = table.pop("found"), table["studies"]
    least, most = proportion_confint(found, studies, method="wilson")
    return table.assign(power=found / studies, power_low=least, power_high=most)


def _tests(
    inference: Inference, populations: Mapping[str, Population]
) -> Iterator[tuple[str, bool, float, Estimate]]:
    truth = {label: population.true_bias for label, population in populations.items()}
    for result in inference.treatments:
        yield result.treatment, False, truth[result.treatment], result.bias
    for contrast in inference.contrasts:
        first, second = contrast.treatments
        yield f"{first} minus {second}", True, truth[first] - truth[second], contrast.bias
