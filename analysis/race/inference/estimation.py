"""From the counted turns of a log to each treatment's verdict, and their contrasts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.behaviour.rules import BUILT_IN, RANDOM, Rule, check_rules
from analysis.behaviour.turns import Ints
from analysis.race.inference import comparison, evidence, notes
from analysis.race.inference.effects import EFFECTS, effects
from analysis.race.inference.finding import Finding, find
from analysis.race.inference.intervals import bundle
from analysis.race.inference.readings import fixed_aim
from analysis.race.inference.results import Contrast, Inference, StatedPlans, TreatmentInference
from analysis.race.inference.sample import TreatmentPlay, samples
from analysis.statistics.estimate import Estimate


class _Arm(NamedTuple):
    result: TreatmentInference
    whole: Finding
    interior: Finding
    groups: set[int]
    tables: dict[str, pd.DataFrame]


def estimate(
    counted: pd.DataFrame, *, details: bool = True, rules: Sequence[Rule] = ()
) -> Inference:
    """Fits the model to each treatment, from every row of the counted turns of a normalised log.

    `rules` are a researcher's own. Without `details` there are only the bias, the shortfall, the
    tracking and the rules' shares, in about half the time.
    """
    every, treatments = (*BUILT_IN, *check_rules(rules)), list(samples(counted))
    bundles = bundle(treatments)
    arms = [_analyse(sample, every, bundles, details) for sample in treatments]

    def stacked(name: str, columns: list[str]) -> pd.DataFrame:
        tables = [arm.tables[name] for arm in arms if arm.tables]
        return pd.concat(tables) if tables else pd.DataFrame(columns=columns)

    predicted = stacked("predicted", evidence.PREDICTED_COLUMNS).sort_index()
    return Inference(
        tuple(arm.result for arm in arms),
        tuple(_contrast(*pair) for pair in combinations(arms, 2)),
        stacked("subjects", evidence.SUBJECT_COLUMNS).reset_index(drop=True),
        stacked("fit_check", evidence.CHECK_COLUMNS).reset_index(drop=True),
        stacked("variants", evidence.VARIANT_COLUMNS).reset_index(drop=True),
        predicted.set_axis(counted.index[predicted.index.to_numpy(np.int64)]).astype(float),
    )


def _analyse(sample: TreatmentPlay, rules: Sequence[Rule], bundles: Ints, details: bool) -> _Arm:
    whole = find(sample, rules, bundles)
    interior = find(sample.interior(), rules, bundles) if details else Finding()
    result, tables = _summary(sample, rules, whole, interior), {}
    if details and whole.models:
        model, face_value = whole.models
        alone = comparison.fitted_alone(model)
        result = replace(
            result,
            effects=effects(model),
            fixed_aim=fixed_aim(model),
            stated_plans=_stated_plans(sample, rules, bundles),
            interior_share=float(sample.interior().turns.sum() / sample.turns.sum()),
            fits={name: comparison.model_fit(name, each) for name, each in alone.items()},
            comparison=comparison.compare(model, alone),
        )
        tables["predicted"], tables["fit_check"] = evidence.predictions(model)
        tables["variants"] = evidence.variants(model)
        tables["subjects"] = evidence.subjects(model, face_value, alone)
    # The models are large, and contrasts need only the means.
    findings = replace(whole, models=None), replace(interior, models=None)
    return _Arm(result, *findings, set(sample.group[sample.chose].tolist()), tables)


def _summary(
    sample: TreatmentPlay, rules: Sequence[Rule], whole: Finding, interior: Finding
) -> TreatmentInference:
    result = TreatmentInference(
        treatment=sample.treatment,
        subjects=len(sample.participants),
        groups=sample.groups,
        shortfall=whole.shortfall.estimate(),
        bias=whole.bias.estimate(),
        tracking=whole.tracking.estimate(),
        rules={rule.name: Estimate() for rule in rules},
        effects=dict.fromkeys(EFFECTS, Estimate()),
        interior_shortfall=interior.shortfall.estimate(),
        interior_bias=interior.bias.estimate(),
        notes=(*notes.on_groups(sample.groups), *whole.notes),
    )
    if not whole.models:
        return result
    model = whole.models[0]
    guessing = sample.chose & (evidence.likeliest_rules(model)[0] == RANDOM)
    set_aside = tuple(sorted(map(str, sample.participants[guessing])))
    shares = {name: model.share(name).estimate().clipped(0, 1) for name in model.names}
    return replace(
        result,
        rules={name: shares.get(name, Estimate(0.0, 0.0, 0.0)) for name in result.rules},
        lapse_rate=model.lapses,
        log_likelihood=model.log_likelihood,
        set_aside=set_aside,
        notes=(*result.notes, *notes.on_model(model, set_aside)),
    )


def _stated_plans(
    sample: TreatmentPlay, rules: Sequence[Rule], bundles: Ints
) -> StatedPlans | None:
    """The model is fitted to the plans as if they bound, and to the rolling that followed them."""
    plays = [play.in_turns(play.stated > 0) for play in sample.plays]
    if not any(len(play.rows) for play in plays):
        return None
    plans = find(sample.of(play.plans() for play in plays), rules, bundles).bias
    stops = find(sample.of(plays), rules, bundles).bias
    return StatedPlans(plans.estimate(), (stops - plans).estimate())


def _contrast(first: _Arm, second: _Arm) -> Contrast:
    def lacking() -> Iterator[str]:
        for result in (first.result, second.result):
            if isnan(result.bias.low):
                yield f"Nothing can be said, since {result.treatment} has no interval."

    return Contrast(
        treatments=(first.result.treatment, second.result.treatment),
        shortfall=(first.whole.shortfall - second.whole.shortfall).estimate(),
        bias=(first.whole.bias - second.whole.bias).estimate(),
        tracking=(first.whole.tracking - second.whole.tracking).estimate(),
        interior_shortfall=(first.interior.shortfall - second.interior.shortfall).estimate(),
        interior_bias=(first.interior.bias - second.interior.bias).estimate(),
        paired=bool(first.groups & second.groups),
        notes=tuple(lacking()),
    )
