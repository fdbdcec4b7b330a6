"""Simulated studies put through the real analysis, and how often its verdicts are right."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from math import isnan, nan
from typing import Final

import numpy as np
import pandas as pd
from numpy.random import default_rng

from analysis.behaviour.rules import Rule
from analysis.race.inference import ALLOWANCE, Inference, estimate
from analysis.simulation.arms import play_arm
from analysis.simulation.study import Seed, run_study
from analysis.simulation.subjects import MODELS, Population
from analysis.statistics.contrasts import Entry
from analysis.statistics.estimate import LEVEL
from design import Design, Treatment

_KEYS: Final = ["test", "contrast"]
_GAMES_FOR_TRUTH: Final = 30_000
"""Subjects times games. This measures a true bias to about a tenth of a point."""

Effects = Mapping[tuple[str, bool], float]
"""The true bias, by a test's name and whether it is a contrast."""


def contrast_name(labels: Iterable[str]) -> str:
    return " minus ".join(sorted(labels))


def true_effects(design: Design, populations: Mapping[str, Population]) -> Effects:
    """Where a rule's bias depends on the positions met, a large study measures it.

    A measured effect within the verdict's allowance counts as none.
    """
    stated = {label: people.true_bias for label, people in populations.items()}
    biases = {
        label: _measured_bias(design.treatment(label), populations[label]) if isnan(bias) else bias
        for label, bias in stated.items()
    }

    def effect(size: float, *labels: str) -> float:
        if not any(isnan(stated[label]) for label in labels):
            return size
        return 0.0 if abs(size) < ALLOWANCE else round(size, 1)

    return {(label, False): effect(bias, label) for label, bias in biases.items()} | {
        (contrast_name(pair), True): effect(biases[pair[0]] - biases[pair[1]], *pair)
        for pair in combinations(sorted(biases), 2)
    }


def run_trials(
    design: Design,
    populations: Mapping[str, Population],
    subjects: int,
    seeds: Iterable[Seed],
    *,
    effects: Effects | None = None,
    rules: Sequence[Rule] = (),
    part_spread: float = 0.0,
) -> pd.DataFrame:
    """A row for each study's every treatment and contrast, with the true bias and the estimate.

    Only the first study is costed: pay hardly varies, and adding it up is slow.
    """
    effects = effects or true_effects(design, populations)
    rows: list[tuple[object, ...]] = []
    for seed in seeds:
        study = run_study(design, populations, subjects, seed, part_spread)
        log, cost = study.log(), nan if rows else float(study.cost())
        counted = (log["actor"] != "computer") & (log["self_chosen"] == 0)
        inference = estimate(log if counted.all() else log[counted], details=False, rules=rules)
        for test, entry, adjusted in _tests(inference, design.primary_contrast):
            found, judged = entry["bias"], entry["verdict"] != "none"
            rows.append(
                (
                    *test,
                    effects[test],
                    found.estimate,
                    found.low,
                    found.high,
                    judged,
                    adjusted,
                    cost,
                )
            )
    columns = [*_KEYS, "effect", "estimate", "low", "high", "has_verdict", "p_adjusted", "cost"]
    return pd.DataFrame(rows, columns=columns)


def rates(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each test. A study without an interval finds nothing and covers nothing.

    `power` counts verdicts in the effect's direction. Where the effect is zero, or unknown, it
    counts every verdict, and so is the rate of false alarms. Its bounds are Wilson's.
    """
    from scipy.stats import binomtest  # Slow, and workers do without.

    effect, low, high = trials["effect"], trials["low"], trials["high"]
    excludes_zero = ((low > 0) & ~(effect < 0)) | ((high < 0) & ~(effect > 0))
    judged = trials.assign(
        found=excludes_zero
        & trials.get("has_verdict", True)
        & ~(trials.get("p_adjusted", pd.Series(nan, trials.index)) > LEVEL),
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
    counts = zip(found, studies, strict=True)
    least, most = np.transpose([binomtest(*each).proportion_ci(method="wilson") for each in counts])
    return table.assign(power=found / studies, power_low=least, power_high=most)


def _tests(
    inference: Inference, primary: Sequence[str]
) -> Iterator[tuple[tuple[str, bool], Entry, float]]:
    """Each test with its findings and, where a primary contrast is named, its adjusted p-value."""
    for label, entry in inference.treatments.items():
        yield (label, False), entry, nan
    pairs = list(combinations(inference.treatments, 2))
    named = next((pair for pair in pairs if set(pair) == set(primary)), None)
    for pair, entry in zip(pairs, inference.contrasts(pairs, named), strict=True):
        yield (
            (contrast_name(pair), True),
            entry,
            entry["adjusted_p_values"]["bias"] if named else nan,
        )


def _measured_bias(treatment: Treatment, population: Population) -> float:
    """Every treatment gets the same people, so that a contrast is free of who was drawn."""
    models = [people.model for people, _ in population.mixture or ((population, 1),)]
    if any(isinstance(m, str) and m not in (*MODELS, "equilibrium", "random") for m in models):
        return nan  # A named strategy states no aim, though the analysis will find one.
    size, rng = treatment.group_size, default_rng(0)
    group = np.arange(-(-_GAMES_FOR_TRUTH // treatment.games // size) * size) // size
    arm = play_arm(treatment, population.subjects(group, rng), group, np.ones_like(group), rng)
    known = arm.played.bias[~np.isnan(arm.played.bias)]
    return float(known.mean()) if len(known) else nan
