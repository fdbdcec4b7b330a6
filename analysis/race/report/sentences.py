"""The findings in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final

import pandas as pd

from analysis.logs.rows import count
from analysis.race.codebook import FREE_ROLL
from analysis.race.inference import CALIBRATED_GROUPS, FEW_TURNS, FEWEST_GROUPS, LARGE_UNEXPLAINED
from analysis.race.play import DICE, DICE_UP_TO_GOAL
from analysis.report.document import p_text, shown
from analysis.statistics.estimate import LEVEL, Estimate

Entry = Mapping[str, Any]

SAME_DICE: Final = 0.25
"""Treatments throw the same number of dice if the difference's interval is within this of zero."""
MOST_CONTRASTS: Final = 6
"""Beyond this many, only the primary contrast is spelled out."""
_MOST_ANSWERED: Final = 3

_RULES: Final = {
    "fixed aim or count": "keep to a fixed aim or a fixed number of dice",
    "equilibrium": "follow the equilibrium from position to position",
    "partial tracking": "respond partly to the score",
    "fixed aim": "keep to a fixed aim",
    "fixed count": "roll a fixed number of times",
    "keep pace": "keep pace with the rival",
    "random": "choose at random",
}


def spelled_out(contrasts: Sequence[Entry]) -> list[Entry]:
    """The contrasts that get sentences and details, the primary one first."""
    few = len(contrasts) <= MOST_CONTRASTS
    return sorted((c for c in contrasts if few or c["primary"]), key=lambda c: not c["primary"])


def name_of(contrast: Entry) -> str:
    return " minus ".join(contrast["treatments"])


def answers(
    treatments: Sequence[Entry], contrasts: Sequence[Entry], moves: pd.DataFrame
) -> dict[str, str]:
    """The paper's two questions. The second compares free roll with commitment in the same race."""
    assigned = moves[moves["self_chosen"] == 0].drop_duplicates("treatment").set_index("treatment")
    rolling = set(assigned.index[assigned["method"] == FREE_ROLL])
    early = [t for t in treatments if t["treatment"] in (rolling or assigned.index)] or treatments
    pairs = [
        each
        for each in sorted(contrasts, key=lambda each: not each["primary"])
        if len(rolling.intersection(each["treatments"])) == 1
        and len(
            assigned.loc[list(each["treatments"]), ["players", "goal", "die"]].drop_duplicates()
        )
        == 1
    ]
    reduces = [_reduces(pair, rolling) for pair in pairs] or [
        "Not tested: no two treatments are free roll and commitment in the same race."
    ]
    found = {
        "Do people stop too early?": list(map(_too_early, early)),
        "Does commitment reduce that?": reduces,
    }
    return {
        question: " ".join(
            [*said[:_MOST_ANSWERED], "The rest follow below."] if said[_MOST_ANSWERED:] else said
        )
        for question, said in found.items()
    }


def _too_early(entry: Entry) -> str:
    where, bias = f"in “{entry['treatment']}”", entry["bias"]
    if pd.isna(bias.low):
        return f"Not tested {where}."
    return {
        "cautious": f"Yes {where}, by {_stated(bias)}.",
        "bold": f"No: {where} they go too far, by {_stated(bias.scaled(-1))}.",
        "none": f"Not shown {where}: the bias is {_stated(bias)}.",
    }[entry["verdict"]]


def _reduces(contrast: Entry, rolling: set[str]) -> str:
    side = 1 if contrast["treatments"][0] in rolling else -1
    free, bound = (f"“{label}”" for label in contrast["treatments"][::side])
    gap = contrast["bias"].scaled(side)
    if pd.isna(gap.low):
        return f"Not tested for {bound} against {free}."
    if contrast["verdict"] == "none":
        return f"Not shown: the bias in {free} minus that in {bound} is {_stated(gap)}."
    answer, way = ("Yes", "lower") if gap.sign > 0 else ("No", "higher")
    size = _stated(gap.scaled(gap.sign))
    return f"{answer}: the bias is {way} in {bound} than in {free}, by {size}."


def findings(treatments: Sequence[Entry], contrasts: Sequence[Entry]) -> Iterator[str]:
    by_label = {each["treatment"]: each for each in treatments}
    adjust = sum(not each["primary"] for each in contrasts) > 1
    for each in contrasts:
        if each["primary"]:
            yield f"Primary contrast. {_contrast(each, by_label, adjust=False)}"
    yield from (" ".join(_treatment(each)) for each in treatments)
    for each in spelled_out(contrasts):
        if not each["primary"]:
            yield _contrast(each, by_label, adjust)
    if len(contrasts) > MOST_CONTRASTS:
        others = [each for each in contrasts if not each["primary"]]
        bias, thrown = (
            sum(each["adjusted_p_values"].get(name, 1) < LEVEL for each in others)
            for name in ("bias", DICE)
        )
        yield (
            f"Of the {len(others)}{' other' * (len(others) < len(contrasts))} pairs of treatments, "
            f"{bias} differ in bias and {thrown} in dice a turn, after adjusting for their number."
        )


def _stated(estimate: Estimate) -> str:
    """Such as "4.0 points (95% interval 3.1 to 4.9)"."""
    size, low, high = (shown(x, ".1f") for x in (estimate.estimate, estimate.low, estimate.high))
    interval = "" if pd.isna(estimate.low) else f" (95% interval {low} to {high})"
    return f"{size} points{interval}"


def _treatment(entry: Entry) -> Iterator[str]:
    name, bias = f"In “{entry['treatment']}”", entry["bias"]
    if pd.isna(bias.low):
        yield f"{name}, there is no verdict."
        yield from entry["notes"][:1] if entry["clusters"] < FEWEST_GROUPS else entry["notes"]
    elif bias.sign and entry["verdict"] == "none":
        yield (
            f"{name}, no bias can be claimed: it is {_stated(bias)}, but with aims cut at the "
            f"goal, past which they cannot be seen, it is {_stated(entry['bias_up_to_goal'])}."
        )
    elif bias.sign > 0:
        yield f"{name}, subjects are cautious: they stop short by {_stated(bias)}."
    elif bias.sign < 0:
        yield f"{name}, subjects are bold: they go too far by {_stated(bias.scaled(-1))}."
    else:
        yield f"{name}, no bias shows once noise is allowed for: {_stated(bias)}."
    dice, best = entry[DICE].estimate, entry[f"equilibrium_{DICE}"]
    if pd.notna(dice):
        yield f"They throw {dice:.1f} dice a turn, where equilibrium play throws {best:.1f}."
    if pd.notna(bias.low):
        if entry["unexplained"] > LARGE_UNEXPLAINED:
            yield (
                f"The rules miss something, by {entry['unexplained']:.1f} points, and it goes with "
                f"{' and '.join(entry['unexplained_by'])}."
            )
        elif entry["turns"] >= FEW_TURNS * entry["subjects"]:
            yield from _commonest(entry["rules"])
        yield from _caveats(entry)
    stop = (entry["stated_plans"] or {}).get("stop_shortfall", Estimate())
    if pd.notna(stop.low):
        size = _stated(stop.scaled(stop.sign or 1))
        yield f"They {'go past' if stop.sign < 0 else 'stop short of'} their own plan by {size}."


def _commonest(rules: Mapping[str, Estimate]) -> Iterator[str]:
    known = {name: share.estimate for name, share in rules.items() if share.estimate > 0}
    if known:
        rule = max(known, key=known.__getitem__)
        does = _RULES.get(rule, f"follow the rule “{rule}”")
        who = "Most" if known[rule] > 0.5 else "The largest share"
        yield f"All {does}." if known[rule] > 0.995 else f"{who} ({known[rule]:.0%}) {does}."


def _caveats(entry: Entry) -> Iterator[str]:
    bias, shortfall = entry["bias"], entry["shortfall"]
    size = f"the shortfall of {shown(shortfall.estimate, '.1f')}"
    if shortfall.sign and not bias.sign:
        if bias.low <= shortfall.estimate <= bias.high:
            yield f"The data cannot tell whether {size} is bias or noise."
        else:
            yield f"Noise explains part of {size}, and could explain it all."
    elif shortfall.sign * bias.sign < 0:
        yield f"Yet {size} points the other way, so this rests on the model: see its fit."
    if entry["set_aside"]:
        yield f"The bias leaves out {count(len(entry['set_aside']), 'subject')} with no aim."
    if entry["clusters"] < CALIBRATED_GROUPS:
        yield f"With only {entry['clusters']} independent groups, the error rates are unmeasured."


def _contrast(entry: Entry, treatments: Mapping[str, Entry], adjust: bool) -> str:
    sides = [treatments[label] for label in entry["treatments"]]
    answer = *_bias_contrast(entry, adjust), *_dice_contrast(entry, sides, adjust)
    return " ".join([*answer, *_contrast_caveats(entry)])


def _bias_contrast(entry: Entry, adjust: bool) -> Iterator[str]:
    first, second = (f"“{label}”" for label in entry["treatments"])
    bias = entry["bias"]
    if pd.isna(bias.low):
        yield f"The data cannot tell whether {first} and {second} differ in bias."
        return
    who = "The same subjects" if entry["paired"] else "Subjects"
    if bias.sign and entry["verdict"] == "none":
        yield (
            f"No difference in bias can be claimed between {first} and {second}: it is "
            f"{_stated(bias)}, but {_stated(entry['bias_up_to_goal'])} with aims cut at the goal."
        )
        return
    if bias.sign:
        more, less = (first, second)[:: bias.sign]
        size = _stated(bias.scaled(bias.sign))
        yield f"{who} are more cautious in {more} than in {less}, by {size}."
    else:
        yield (
            f"No difference in bias shows between {first} and {second}: "
            f"the first minus the second is {_stated(bias)}."
        )
    if adjust and bias.sign:
        p_value = entry["adjusted_p_values"]["bias"]
        holds = "holds" if p_value < LEVEL else "does not hold"
        yield f"This {holds} after adjusting for the number of contrasts ({p_text(p_value)})."


def _contrast_caveats(entry: Entry) -> Iterator[str]:
    sign = entry["bias"].sign or 1
    if pd.notna(entry["interior_bias"].low) and entry["interior_verdict"] != entry["verdict"]:
        interior = _stated(entry["interior_bias"].scaled(sign))
        yield f"On the turns where one can err both ways, the difference in bias is {interior}."
    order = entry.get("order_effect")
    if order is None:
        return
    if pd.isna(order[DICE].estimate) and pd.isna(order["bias"].estimate):
        yield "All groups met the two in the same order, so this may be an effect of practice."
        return
    tests = {"bias": order["bias"].p_value, "dice a turn": order.get("p_value", 1)}
    if moved := [f"{name} ({p_text(p)})" for name, p in tests.items() if p < LEVEL]:
        yield f"An effect of the parts' order shows in {' and in '.join(moved)}."
        alone = _stated(entry["first_part"]["bias"].scaled(sign))
        yield f"In first parts alone, the difference in bias is {alone}."


def _dice_contrast(entry: Entry, sides: Sequence[Entry], adjust: bool) -> Iterator[str]:
    gap, labels = entry[DICE], entry["treatments"]
    if pd.isna(gap.low):
        return
    p_value = entry["adjusted_p_values"][DICE] if adjust else entry["p_value"]
    test = f"{'adjusted ' * adjust}permutation {p_text(p_value)}"
    both = "{:.1f} and {:.1f}".format(*(side[DICE].estimate for side in sides))
    if _is_nil(gap):
        yield f"They throw the same number of dice in both, to within a quarter of a die: {both}."
    elif _is_nil(entry[DICE_UP_TO_GOAL]):
        yield (
            "They throw the same number of dice in both, to within a quarter of a die, counting "
            "a commitment's only up to the goal."
        )
    elif p_value < LEVEL:
        fewer = labels[gap.estimate > 0]
        yield f"They throw {abs(gap.estimate):.1f} fewer dice a turn in “{fewer}” ({test})."
        if gap.sign and not entry[DICE_UP_TO_GOAL].sign:
            cut = shown(entry[DICE_UP_TO_GOAL].estimate * gap.sign, ".1f")
            yield f"Without a commitment's dice past the goal, that is {cut}, and may be chance."
        first, second = (side[f"equilibrium_{DICE}"] for side in sides)
        if (explained := (first - second) * gap.sign) > 2 * SAME_DICE:
            yield f"But equilibrium play throws {explained:.1f} fewer there, too."
        return
    else:
        yield f"They throw {both} dice a turn, a difference that may be chance ({test})."
        return
    if entry["bias"].sign:
        yield "So the difference in bias comes from the two benchmarks, not from the dice thrown."


def _is_nil(gap: Estimate) -> bool:
    return bool(gap.low > -SAME_DICE and gap.high < SAME_DICE)
