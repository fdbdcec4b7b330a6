"""From the counted turns of a log to each treatment's estimates and verdict.

Sizes are in points, and positive where cautious.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, nan
from typing import Final

import numpy as np
import pandas as pd

from analysis.behaviour.rules import (
    BUILT_IN,
    FIXED_AIM,
    FIXED_COUNT,
    RANDOM,
    THRESHOLD,
    Rule,
    check_rules,
)
from analysis.behaviour.turns import Ints, neutral_aim
from analysis.race.codebook import DICE_UNKNOWN
from analysis.race.inference import evidence
from analysis.race.inference.effects import EFFECTS, LARGE_UNEXPLAINED, effects, unexplained
from analysis.race.inference.likelihood import OPEN, bounds
from analysis.race.inference.mixture import MANY_LAPSES, Model, has_one_aim_a_turn
from analysis.race.inference.sample import (
    ALLOWANCE,
    CALIBRATED_GROUPS,
    FEWEST_GROUPS,
    Refits,
    TreatmentPlay,
    bundle,
    samples,
)
from analysis.statistics.contrasts import Entry, Pair, Parts, Quantities, contrasts
from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import Jackknife, without_interval

FEW_TURNS: Final = 20
"""With fewer turns a subject, rules are too hard to tell apart to name one."""
AIM_OR_COUNT: Final = "fixed aim or count"
_SIZES: Final = ("shortfall", "bias", "bias_up_to_goal", "tracking")
_MOST_NAMED: Final = 10
_REGULAR: Final = 0.25
"""Noise below this share of a die seldom changes the number of dice."""
_FAULTLESS: Final = "Every fitted choice agrees with the equilibrium, so the bias is 0."


@dataclass(frozen=True, eq=False)
class Inference:
    """The fits of all treatments. Where an estimate is NaN, a note says why."""

    treatments: dict[str, Entry]
    """In the order of their labels."""
    quantities: Quantities
    """The estimates that contrasts compare, before they become intervals."""
    tables: Mapping[str, pd.DataFrame]
    """Those of `evidence.COLUMNS`."""

    def contrasts(
        self,
        pairs: Sequence[Pair],
        primary: Pair | None = None,
        observed: Quantities | None = None,
        parts: Parts | None = None,
        tested: str = "",
    ) -> list[Entry]:
        """Differences in the fitted and any `observed` quantities, with who is more cautious."""
        both = {t: {**own, **(observed or {}).get(t, {})} for t, own in self.quantities.items()}
        found = contrasts(both, pairs, primary, parts, tested)
        for each in found:
            lacking = [t for t in each["treatments"] if isnan(self.treatments[t]["bias"].low)]
            each["verdict"] = ("none", "first", "second")[_sign(each)]
            each["interior_verdict"] = ("none", "first", "second")[each["interior_bias"].sign]
            each["notes"] = [f"Nothing can be said, since {t} has no interval." for t in lacking]
        return found


@dataclass(frozen=True, eq=False)
class _Fit:
    sizes: Mapping[str, Jackknife]
    notes: tuple[str, ...] = ()
    model: Model | None = None
    face_value: Model | None = None
    """With only the variants that take each stop at face value. It gives the shortfall."""


def estimate(
    counted: pd.DataFrame, *, details: bool = True, rules: Sequence[Rule] = ()
) -> Inference:
    """Fits the model to each treatment, from every row of the counted turns of a normalised log.

    `rules` are a researcher's own. Without `details` there are only the bias, the shortfall, the
    tracking and the rules' shares, in about half the time.
    """
    every, plays = (*BUILT_IN, *check_rules(rules)), list(samples(counted))
    bundles, entries, quantities = bundle(plays), {}, {}
    tables: dict[str, list[pd.DataFrame]] = {name: [] for name in evidence.COLUMNS}
    for sample in plays:
        label = sample.treatment
        whole = _fit(sample, every, bundles)
        interior = _fit(sample.interior(), every, bundles) if details else _Fit({})
        if DICE_UNKNOWN in sample.lacks:
            whole, interior = _by_either_reading(whole), _by_either_reading(interior)
        sizes = {name: whole.sizes.get(name) for name in _SIZES}
        sizes |= {f"interior_{name}": interior.sizes.get(name) for name in ("shortfall", "bias")}
        quantities[label] = {name: size or without_interval() for name, size in sizes.items()}
        entry = entries[label] = _summary(sample, every, whole, quantities[label])
        if details and whole.model and whole.face_value:
            own = evidence.tables(whole.model, whole.face_value, interior.model)
            entry |= _details(whole.model, every, bundles, own)
            for name, table in own.items():
                tables[name].append(table)
        if DICE_UNKNOWN in sample.lacks and whole.model:
            _withhold_counts(entry, whole.model, tables)
    stacked = {
        name: pd.concat(own, ignore_index=name != "predicted")
        if own
        else pd.DataFrame(columns=evidence.COLUMNS[name])
        for name, own in tables.items()
    }
    predicted = stacked["predicted"].sort_index().astype(float)
    stacked["predicted"] = predicted.set_axis(counted.index[predicted.index.to_numpy(np.int64)])
    return Inference(entries, quantities, stacked)


def _sign(entry: Entry) -> int:
    """An aim past the goal cannot be seen, so a verdict must hold with it cut there, and uncut."""
    sign: int = entry["bias"].sign
    return sign if sign == entry["bias_up_to_goal"].sign else 0


def _fit(sample: TreatmentPlay, rules: Sequence[Rule], bundles: Ints) -> _Fit:
    if not sample.plays:
        return _Fit({}, ("There are no choices to measure, so nothing can be said.",))
    refits, (passed, stopped) = Refits.of(sample, bundles), _extremes(sample)
    zero = refits.mean(np.zeros(1), np.ones(1), allowance=max(-passed, stopped, ALLOWANCE))
    unbiased = dict.fromkeys(("shortfall", "bias", "bias_up_to_goal"), zero)
    faultless = passed < 0 < stopped
    if inf in (-passed, stopped):
        if faultless:
            one_sided = "The choices bound the bias on one side only, so there is no interval."
            return _Fit(unbiased, (_FAULTLESS, one_sided))
        did = (
            "held, or took fewer than the most dice"
            if stopped == inf
            else "rolled on, or took more than one die"
        )
        return _Fit({}, (f"Nobody ever {did}, so no bias can be sized.",))
    races = [play.turns.race for play in sample.plays]
    distinct = [rule for rule in rules if rule not in BUILT_IN or any(map(rule.is_distinct, races))]
    model = Model.fit(sample, distinct, refits)
    face_value = model.restricted(has_one_aim_a_turn)
    if faultless:
        return _Fit(unbiased | {"tracking": model.tracking()}, (_FAULTLESS,), model, face_value)
    sizes = {"shortfall": face_value.bias(), "bias": model.bias()}
    if isnan(sizes["bias"].value):
        note = "For nearly all subjects no rule does better than chance, so no bias is given."
        return _Fit(sizes, (note,), model, face_value)
    sizes |= {"bias_up_to_goal": model.bias(up_to_goal=True), "tracking": model.tracking()}
    if not sample.drawn_totals:
        return _Fit(sizes, (), model, face_value)
    doubt = model.caution_from_noise()
    for name in ("bias", "bias_up_to_goal"):
        sizes[name] = replace(sizes[name], allowance=sizes[name].allowance + doubt)
    note = (
        "The log gives only turns' ends, which do not show whether noise came once a turn or at "
        f"every choice. The second would lower the bias by {doubt:.1f} points, and its interval "
        "allows for that."
    )
    return _Fit(sizes, (note,), model, face_value)


def _extremes(sample: TreatmentPlay) -> list[float]:
    """Points beyond the benchmark: the most that anyone went past, and the least stopped at."""
    passed, stopped = -inf, inf
    for play in sample.plays:
        lower, upper = bounds(THRESHOLD, play.choices)
        passed = max(passed, np.where(play.stops, lower, upper).max())
        stopped = min(stopped, upper[play.stops].min(initial=inf))
    return [float(end if abs(end) < OPEN / 2 else end * inf) for end in (passed, stopped)]


def _summary(
    sample: TreatmentPlay, rules: Sequence[Rule], fit: _Fit, sizes: Mapping[str, Jackknife]
) -> Entry:
    entry: Entry = {name: size.estimate() for name, size in sizes.items()}
    entry |= {
        "treatment": sample.treatment,
        "clusters": sample.groups,
        "verdict": ("none", "cautious", "bold")[_sign(entry)],
        "rules": {rule.name: Estimate() for rule in rules},
        "effects": dict.fromkeys(EFFECTS, Estimate()),
        **dict.fromkeys(("unexplained", "interior_share", "lapse_rate", "log_likelihood"), nan),
        **dict.fromkeys(("unexplained_by", "variants", "set_aside"), ()),
        **dict.fromkeys(("fixed_aim", "stated_plans")),
        "notes": [*_on_groups(sample.groups), *fit.notes],
    }
    if model := fit.model:
        guessing = sample.chose & (evidence.likeliest_rules(model)[0] == RANDOM)
        shares = {name: model.share(name).estimate().clipped(0, 1) for name in model.names}
        entry["rules"] = {
            name: shares.get(name, Estimate(0.0, 0.0, 0.0)) for name in entry["rules"]
        }
        entry["set_aside"] = tuple(sorted(map(str, sample.participants[guessing])))
        entry["notes"] += _on_model(model, entry["set_aside"])
        entry |= {"lapse_rate": model.lapses, "log_likelihood": model.log_likelihood}
    return entry


def _details(
    model: Model, rules: Sequence[Rule], bundles: Ints, tables: dict[str, pd.DataFrame]
) -> Entry:
    """Adds the flexible model's map to `tables`."""
    sample = model.sample
    missed, goes_with, tables["aim_map"] = unexplained(model)
    return {
        "effects": effects(model),
        "unexplained": missed,
        "unexplained_by": goes_with if missed > LARGE_UNEXPLAINED else (),
        "fixed_aim": _fixed_aim(model),
        "stated_plans": _stated_plans(sample, rules, bundles),
        "interior_share": float(sample.interior().turns.sum() / sample.turns.sum()),
        "variants": tables["variants"].drop(columns="treatment").to_dict("records"),
    }


def _stated_plans(sample: TreatmentPlay, rules: Sequence[Rule], bundles: Ints) -> Entry | None:
    """The model is fitted to the plans as if they bound, and to the rolling that followed them."""
    plays = [play.in_turns(play.stated > 0) for play in sample.plays]
    if not any(len(play.rows) for play in plays):
        return None
    plans, stops = (
        _fit(sample.of(own), rules, bundles).sizes.get("bias") or without_interval()
        for own in ([play.plans() for play in plays], plays)
    )
    return {"plan_shortfall": plans.estimate(), "stop_shortfall": (stops - plans).estimate()}


def _fixed_aim(model: Model) -> Entry | None:
    """The fixed aim and two motives for it. None if few have one, or there are several dice.

    A roll is expected to gain nothing at the neutral aim, 20 with the usual die. Weighting the loss
    of the turn total by L moves that to 20 / L, and so does believing the odds of a bust L times as
    high. The p-values are against the neutral aim.
    """
    races = {play.turns.race.die: play.turns.race for play in model.sample.plays}
    if model.share(FIXED_AIM).value < 0.1 or len(races) > 1:
        return None
    (race,) = races.values()
    neutral, odds = neutral_aim(race), race.bust_chance / (1 - race.bust_chance)
    own = model.which(lambda rule: rule.name == FIXED_AIM)
    follows = model.mixture.follows[own]
    beyond = (follows * (model.aims[own] - neutral)).sum(axis=0)
    gap = model.refits.mean(beyond, follows.sum(axis=0), allowance=ALLOWANCE).estimate()

    def weight(gap: float) -> float:
        return neutral / max(neutral + gap, 0.5)

    def mapped(to: Callable[[float], float]) -> Estimate:
        low, high = sorted((to(gap.low), to(gap.high)))
        error = abs(to(gap.estimate + gap.std_error) - to(gap.estimate - gap.std_error)) / 2
        return Estimate(to(gap.estimate), low, high, gap.p_value, error)

    return {
        "aim": mapped(lambda gap: neutral + gap),
        "loss_aversion": mapped(weight),
        "believed_bust_chance": mapped(lambda gap: 1 - 1 / (1 + odds * weight(gap))),
        "bust_chance": race.bust_chance,
        "neutral_aim": neutral,
    }


def _by_either_reading(fit: _Fit) -> _Fit:
    """Without the dice, those who count them pass for having an aim, which the last die overshot.

    So their true aim is either as fitted, or higher by that overshoot. The interval covers both.
    """
    if not fit.model:
        return fit
    die = np.array(fit.model.sample.plays[0].turns.race.die)
    overshoot = (die @ die) / (2 * die.sum())
    half = fit.model.share(FIXED_AIM, FIXED_COUNT).value * overshoot / 2
    moved = {
        name: replace(size, value=size.value - half, allowance=size.allowance + half)
        for name, size in fit.sizes.items()
        if name != "tracking"
    }
    return replace(fit, sizes={**fit.sizes, **moved})


def _withhold_counts(entry: Entry, model: Model, tables: dict[str, list[pd.DataFrame]]) -> None:
    either = model.share(FIXED_AIM, FIXED_COUNT).estimate().clipped(0, 1)
    entry["rules"] |= {FIXED_AIM: Estimate(), FIXED_COUNT: Estimate(), AIM_OR_COUNT: either}
    entry["effects"]["per_roll"], entry["fixed_aim"] = Estimate(), None
    for table in (*tables["subjects"][-1:], *tables["variants"][-1:]):
        table["rule"] = table["rule"].replace([FIXED_AIM, FIXED_COUNT], AIM_OR_COUNT)
    entry["variants"] = [
        v | {"rule": AIM_OR_COUNT} if v["rule"] in (FIXED_AIM, FIXED_COUNT) else v
        for v in entry["variants"]
    ]
    entry["notes"].append(
        "The log does not count each turn's dice, so a fixed aim cannot be told from a fixed "
        "count. The bias is midway between the two readings, and its interval covers both."
    )


def _on_groups(groups: int) -> Iterator[str]:
    if 0 < groups < FEWEST_GROUPS:
        yield (
            f"Too few independent groups to say anything: {groups}, where an interval and a "
            f"verdict need {FEWEST_GROUPS}."
        )
    elif 0 < groups < CALIBRATED_GROUPS:
        yield (
            f"Only {groups} independent groups: the verdict's error rates were measured with "
            f"{CALIBRATED_GROUPS} or more, and a bias is easily missed."
        )


def _on_model(model: Model, guessers: Sequence[str]) -> Iterator[str]:
    if 0 < len(guessers) < model.sample.chose.sum():
        named = ", ".join([*guessers[:_MOST_NAMED], "…"] if guessers[_MOST_NAMED:] else guessers)
        yield (
            f"The bias leaves out {len(guessers)} of the subjects, who choose at random and so "
            f"have no aim: {named}. The shortfall keeps them."
        )
    if (turns := np.median(model.sample.turns)) < FEW_TURNS:
        yield (
            f"With about {turns:.0f} turns a subject, rules are hard to tell apart. Subjects count "
            "as following the equilibrium unless the data clearly say otherwise."
        )
    if model.lapses > MANY_LAPSES:
        yield f"About {model.lapses:.1%} of choices fit no rule, and count as random lapses."
    if FIXED_COUNT not in model.names and model.share(FIXED_AIM).value > 0.05:
        yield (
            "Here a fixed count of dice cannot be told from a fixed aim, so both are reported as "
            "a fixed aim."
        )
    fitted, method = model.mixture.parameters, model.sample.plays[0].turns.race.turns
    common = int(fitted.share[:, 0].argmax())
    regular = model.noise(common, fitted.noise[common, 0]) < _REGULAR * method.step
    if method.in_dice and has_one_aim_a_turn(model.rules[common]) and regular:
        yield (
            "Play is too regular to place an aim between two numbers of dice, so each number "
            "counts as the points that it scores on average."
        )
    if not model.mixture.converged:
        yield "The fit did not settle, so the data hardly tell some of the rules apart."
