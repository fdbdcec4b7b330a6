"""A class's races on the projector. The figures are those of `jrg analyze`."""

from math import isnan
from typing import Any

import pandas as pd

from analysis.behaviour.rules import FIXED_AIM, FIXED_COUNT
from analysis.lesson import Bar, Chart, Panel, Slide, Words, per_game, share_bar
from analysis.race.codebook import COMMIT, FREE_ROLL
from analysis.race.inference import LARGE_UNEXPLAINED
from analysis.race.play import DICE
from analysis.race.results import Results, measure_bias

_MOST_RULES = 4
_RAREST_RULE = 0.005
_FEWEST_TURNS = 12


def slides(log: pd.DataFrame, words: Words) -> list[Slide]:
    # A class is small, and a student who ran out of time once still made their other choices.
    results = measure_bias(log, keep_interrupted=True)
    if results.choices.empty:
        return []
    labels = sorted(results.choices["treatment"].unique(), key=lambda t: _place(t, log))
    against = [Panel(t, [_dice(results, [t], words), _turns(results, t, words)]) for t in labels]
    rules = [Panel(label, [_rules(results, label, words)]) for label in labels]
    return [
        Slide(words("against_title"), words("against_text"), against),
        *(_contrast(results, [labels[0], other], words) for other in labels[1:]),
        Slide(words("rules_title"), words("rules_text"), rules),
    ]


def _place(treatment: str, log: pd.DataFrame) -> tuple[bool, str]:
    """Free roll comes first, since the other methods are compared with it."""
    return log.loc[log["treatment"] == treatment, "method"].iloc[0] != FREE_ROLL, treatment


def _dice(results: Results, labels: list[str], words: Words) -> Chart:
    play = results.play
    dice = play[play["measure"] == DICE].set_index("treatment")
    longest = dice[["observed", "equilibrium"]].max(axis=None)
    bars = []
    for label in (label for label in labels if label in dice.index):
        names = words("the_class"), words("equilibrium")
        if len(labels) > 1:
            names = label, words("in_equilibrium", label=label)
        for name, side in zip(names, ("observed", "equilibrium"), strict=True):
            value = float(dice.loc[label, side])
            bars.append(Bar(name, value / longest, words.number(value), side == "equilibrium"))
    return Chart(words("dice"), bars)


def _turns(results: Results, label: str, words: Words) -> Chart:
    """By the turn, since free roll has many easy choices in each. Its first error names a turn."""
    choices = results.choices[results.choices["treatment"] == label]
    turns = choices.groupby(["game", "turn"]).ngroups
    errors = choices[choices["loss"] > 0].drop_duplicates(["game", "turn"])
    counts = {
        "too_cautious": errors["too_cautious"].sum(),
        "just_right": turns - len(errors),
        "too_bold": errors["too_bold"].sum(),
    }
    bars = [share_bar(words(name), count / turns, words) for name, count in counts.items()]
    return Chart(words("turns", turns=turns), bars)


def _contrast(results: Results, pair: list[str], words: Words) -> Slide:
    choices, names = results.choices, dict(zip(("first", "second"), pair, strict=True))
    losses = {t: 100 * per_game(choices[choices["treatment"] == t], "loss") for t in pair}
    longest = max(losses.values()) or 1
    lost = [Bar(label, loss / longest, words.number(loss)) for label, loss in losses.items()]
    charts = _dice(results, pair, words), Chart(words("loss"), lost)
    return Slide(
        words("contrast_title", **names),
        " ".join(_difference(results, names, words)),
        [Panel("", [chart]) for chart in charts],
    )


def _difference(results: Results, names: dict[str, str], words: Words) -> list[str]:
    contrasts = results.contrasts
    contrasts = contrasts[contrasts[["first", "second"]].isin(names.values()).all(axis=1)]
    if contrasts.empty:
        return []
    found: Any = contrasts.iloc[0]
    sign = 1 if found["first"] == names["first"] else -1
    difference = sign * found[DICE]
    if isnan(difference):
        return []
    low, high = sorted(sign * found[f"{DICE}_{end}"] for end in ("low", "high"))
    size = words.number(abs(difference))
    said = [words("fewer" if difference < 0 else "more", difference=size, **names)]
    if isnan(low):
        return [*said, words("too_few")]
    said.append(words("interval", low=words.number(low), high=words.number(high), **names))
    return [*said, words("no_difference")] if low <= 0 <= high else said


def _rules(results: Results, label: str, words: Words) -> Chart:
    found = results.inference.treatments[label]
    turns = results.turns[results.turns["treatment"] == label]
    # Where the equilibrium goes for the goal, every rule does much the same.
    if turns["interior"].sum() < _FEWEST_TURNS * turns["participant"].nunique():
        return Chart(words("too_little_play"), [])
    shares = {rule: share.estimate for rule, share in found["rules"].items()}
    if turns["method"].iloc[0] == COMMIT:
        shares[FIXED_COUNT] = shares.pop(FIXED_AIM)
    common = sorted(
        (rule for rule in shares if shares[rule] >= _RAREST_RULE), key=lambda r: -shares[r]
    )
    bars = [
        share_bar(words.texts.get(f"rule_{rule}".replace(" ", "_"), rule), shares[rule], words)
        for rule in ([] if found["unexplained"] > LARGE_UNEXPLAINED else common[:_MOST_RULES])
    ]
    return Chart("" if bars else words("no_rules"), bars)
