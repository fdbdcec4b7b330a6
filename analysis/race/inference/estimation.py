"""From the counted turns of a log to each treatment's verdict, and their contrasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import inf, isnan

import numpy as np
import pandas as pd

from analysis.race.behaviour.catalogue import BUILT_IN, RANDOM, THRESHOLD, check_rules
from analysis.race.behaviour.positions import Ints
from analysis.race.behaviour.rules import Rule
from analysis.race.inference import comparison, evidence, notes
from analysis.race.inference.effects import EFFECTS, effects
from analysis.race.inference.intervals import ALLOWANCE, Mean, Refits, bundle
from analysis.race.inference.intervals import CALIBRATED_GROUPS as CALIBRATED_GROUPS
from analysis.race.inference.likelihood import OPEN, bounds
from analysis.race.inference.model import Model, has_one_aim_a_turn
from analysis.race.inference.readings import fixed_aim
from analysis.race.inference.results import Contrast, Inference, StatedPlans, TreatmentInference
from analysis.race.inference.sample import Sample, samples
from analysis.statistics.estimate import Estimate


@dataclass(frozen=True, eq=False)
class _Means:
    """What contrasts compare."""

    bias: Mean = field(default_factory=Mean)
    shortfall: Mean = field(default_factory=Mean)
    tracking: Mean = field(default_factory=Mean)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Arm:
    result: TreatmentInference
    whole: _Means
    interior: _Means
    groups: set[int]
    tables: dict[str, pd.DataFrame]


def estimate(
    counted: pd.DataFrame, *, details: bool = True, rules: Sequence[Rule] = ()
) -> Inference:
    """Fits the model to each treatment, from every row of the counted turns of a normalised log.

    `rules` are a researcher's own. Without `details` there are only the bias, the shortfall, the
    tracking and the rules' shares, in about a third of the time.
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
        stacked("fit_check", evidence.CHECK_COLUMNS)
        .reset_index(drop=True)
        .assign(threshold=np.nan, logit=np.nan),
        stacked("variants", evidence.VARIANT_COLUMNS).reset_index(drop=True),
        predicted.set_axis(counted.index[predicted.index.to_numpy(np.int64)]).astype(float),
    )


def _analyse(sample: Sample, rules: Sequence[Rule], bundles: Ints, details: bool) -> _Arm:
    whole, model, face_value = _measure(sample, rules, bundles)
    interior = _measure(sample.interior(), rules, bundles)[0] if details else _Means()
    result = TreatmentInference(
        treatment=sample.treatment,
        subjects=len(sample.participants),
        groups=sample.groups,
        shortfall=whole.shortfall.estimate(),
        bias=whole.bias.estimate(),
        tracking=whole.tracking.estimate(),
        rules={name: _share(model, name) for name in dict.fromkeys(rule.name for rule in rules)},
        effects=dict.fromkeys(EFFECTS, Estimate()),
        interior_shortfall=interior.shortfall.estimate(),
        interior_bias=interior.bias.estimate(),
        notes=(*notes.on_groups(sample.groups), *whole.notes),
    )
    groups = set(sample.group[sample.chose].tolist())
    if model is None or face_value is None:
        return _Arm(result, whole, interior, groups, {})
    guessing = sample.chose & (evidence.likeliest_rules(model)[0] == RANDOM)
    set_aside = tuple(sorted(map(str, sample.participants[guessing])))
    remarks = (*result.notes, *notes.on_model(model, set_aside))
    result = replace(
        result,
        lapse_rate=model.lapses,
        log_likelihood=model.log_likelihood,
        set_aside=set_aside,
        notes=remarks,
    )
    if not details:
        return _Arm(result, whole, interior, groups, {})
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
    tables = dict(zip(("predicted", "fit_check"), evidence.predictions(model), strict=True))
    tables["variants"] = evidence.variants(model)
    tables["subjects"] = evidence.subjects(model, face_value, alone)
    return _Arm(result, whole, interior, groups, tables)


def _measure(
    sample: Sample, rules: Sequence[Rule], bundles: Ints
) -> tuple[_Means, Model | None, Model | None]:
    """The means, the model, and the same with only the rules that give the shortfall."""
    if not sample.plays:
        return _Means(notes=(notes.NO_CHOICES,)), None, None
    refits, (boldest, most_cautious) = Refits.of(sample, bundles), _extremes(sample)
    faultless = boldest < 0 < most_cautious
    zero = refits.mean(np.zeros(1), np.ones(1), 0, max(-boldest, most_cautious, ALLOWANCE))
    if inf in (-boldest, most_cautious):
        if faultless:
            return _Means(zero, zero, notes=(notes.FAULTLESS, notes.ONE_SIDED)), None, None
        return (
            _Means(notes=(notes.NO_HOLDS if most_cautious == inf else notes.NO_ROLLS,)),
            None,
            None,
        )
    races = [play.turns.race for play in sample.plays]
    distinct = [rule for rule in rules if rule not in BUILT_IN or any(map(rule.is_distinct, races))]
    model = Model.fit(sample, distinct, refits)
    face_value = model.restricted(has_one_aim_a_turn)
    if faultless:
        return _Means(zero, zero, model.tracking(), (notes.FAULTLESS,)), model, face_value
    bias = model.bias()
    if isnan(bias.value):
        return _Means(bias, face_value.bias(), notes=(notes.ALL_RANDOM,)), model, face_value
    return _Means(bias, face_value.bias(), model.tracking()), model, face_value


def _extremes(sample: Sample) -> tuple[float, float]:
    """Points beyond the benchmark: the most that anyone went past, and the least stopped at."""
    passed, stopped = [-inf], [inf]
    for play in sample.plays:
        lower, upper = bounds(THRESHOLD, play.choices)
        passed.append(np.where(play.stops, lower, upper).max())
        stopped.append(upper[play.stops].min(initial=inf))
    ends = np.array([max(passed), min(stopped)])
    boldest, most_cautious = np.where(abs(ends) > OPEN / 2, np.copysign(inf, ends), ends).tolist()
    return boldest, most_cautious


def _share(model: Model | None, name: str) -> Estimate:
    if model is None:
        return Estimate()
    if all(rule.name != name for rule in model.grid.rules):
        return Estimate(0.0, 0.0, 0.0)
    return model.share(name).estimate().clipped(0, 1)


def _stated_plans(sample: Sample, rules: Sequence[Rule], bundles: Ints) -> StatedPlans | None:
    """The model is fitted to the plans as if they bound, and to the rolling that followed them."""
    plays = [play.in_turns(play.stated > 0) for play in sample.plays]
    if not any(len(play.rows) for play in plays):
        return None
    plans = _measure(sample.of(play.plans() for play in plays), rules, bundles)[0].bias
    stops = _measure(sample.of(plays), rules, bundles)[0].bias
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
