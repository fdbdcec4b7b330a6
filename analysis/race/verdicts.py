"""The verdicts in plain words."""

from collections.abc import Iterator

import pandas as pd

from analysis.logs.rows import count
from analysis.race.inference import Contrast, Estimate, Inference, TreatmentInference
from analysis.race.inference.estimation import CALIBRATED_GROUPS
from analysis.race.inference.intervals import FEWEST_GROUPS
from analysis.report.document import shown

MOST_CONTRASTS = 6
"""More than this are counted, not spelled out."""
_CLEAR_SHIFT = 0.5
_CLEAR_COST = 0.005


def findings(inference: Inference) -> Iterator[str]:
    yield from map(_treatment, inference.treatments)
    contrasts = inference.contrasts
    if len(contrasts) <= MOST_CONTRASTS:
        yield from map(_contrast, contrasts)
    else:
        differ = sum(contrast.verdict != "none" for contrast in contrasts)
        yield (
            f"Bias differs in {differ} of the {len(contrasts)} pairs of treatments. Each pair is "
            "tested at the 5% level, with no allowance for their number."
        )


def replies(table: pd.DataFrame, inference: Inference) -> Iterator[str]:
    """What the table of `against_subjects` says."""
    for row in table.itertuples():
        text = (
            f"In “{row.treatment}”, the average subject wins {row.subject:.1%} of games against "
            f"other subjects. Equilibrium play would win {row.equilibrium:.1%} against them, and "
            f"the best reply {row.best_reply:.1%}."
        )
        bias = inference.treatment(row.treatment).bias
        reply = _best_reply(row.reply_shortfall, bias, row.cost_of_bias)
        yield " ".join([text, *reply, *_cost(row.cost_of_bias)])


def _best_reply(shortfall: float, bias: Estimate, cost: float) -> Iterator[str]:
    if shortfall >= _CLEAR_SHIFT:
        yield f"Some caution pays: that reply aims {shortfall:.1f} points short, on average."
        if bias.low > shortfall:
            yield f"The subjects' bias of {bias.estimate:.1f} is more than that can explain."
        elif bias.sign > 0 and cost >= _CLEAR_COST:
            yield "But it does so only in some positions, and a bias does in all."
        elif bias.sign > 0:
            yield f"That could explain the subjects' bias of {bias.estimate:.1f}."
    elif shortfall <= -_CLEAR_SHIFT:
        yield f"Stopping early does not pay: that reply aims {-shortfall:.1f} points further."
    elif pd.notna(shortfall):
        yield "Stopping early does not pay: that reply aims within half a point of the equilibrium."


def _cost(cost: float) -> Iterator[str]:
    if abs(cost) >= 0.0005:
        verb = "costs" if cost > 0 else "gains"
        yield f"The estimated bias alone {verb} {100 * abs(cost):.1f} wins in 100 games."


def _treatment(result: TreatmentInference) -> str:
    name, bias = f"In “{result.treatment}”", result.bias
    if pd.isna(bias.low):
        reasons = result.notes[:1] if result.groups < FEWEST_GROUPS else result.notes
        return " ".join([f"{name}, there is no verdict.", *reasons])
    if result.verdict == "cautious":
        text = f"subjects are cautious: noise aside, they stop short by {_points(bias)}"
    elif result.verdict == "bold":
        text = f"subjects are bold: noise aside, they go too far by {_points(bias, -1)}"
    else:
        text = f"no bias shows once noise is allowed for: the estimate is {_points(bias)}"
    return " ".join([f"{name}, {text}.", *_caveats(result)])


def _caveats(result: TreatmentInference) -> Iterator[str]:
    bias, shortfall = result.bias, result.shortfall
    size = f"the shortfall of {shown(shortfall.estimate, '.1f')}"
    if shortfall.sign and not bias.sign:
        if bias.low <= shortfall.estimate <= bias.high:
            yield f"The data cannot tell whether {size} is bias or noise."
        else:
            yield f"Noise explains part of {size}, and could explain it all."
    elif shortfall.sign * bias.sign < 0:
        yield f"Yet {size} points the other way, so this rests on the model: see its fit."
    if result.set_aside:
        yield f"This leaves out {count(len(result.set_aside), 'subject')} unlike the rest."
    if result.groups < CALIBRATED_GROUPS:
        yield f"With only {result.groups} independent groups, the error rates are unmeasured."


def _contrast(result: Contrast) -> str:
    first, second = (f"“{label}”" for label in result.treatments)
    if pd.isna(result.bias.low):
        return f"The data cannot tell whether {first} and {second} differ."
    if result.verdict == "none":
        text = (
            f"No difference in bias shows between {first} and {second}: "
            f"the first minus the second is {_points(result.bias)}."
        )
    else:
        more, less = (first, second)[:: result.bias.sign]
        size = _points(result.bias, result.bias.sign)
        text = f"Subjects are more cautious in {more} than in {less}, by {size}."
    if pd.isna(result.interior_bias.low):
        return text
    if result.interior_verdict == result.verdict:
        return f"{text} The turns where one can err both ways agree."
    return f"{text} The turns where one can err both ways give another verdict."


def _points(estimate: Estimate, sign: int = 1) -> str:
    low, high = (shown(x, ".1f") for x in sorted((sign * estimate.low, sign * estimate.high)))
    return f"{shown(sign * estimate.estimate, '.1f')} points (95% interval {low} to {high})"
