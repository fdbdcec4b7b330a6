"""The report's sections on the size of the bias, and on how it differs between treatments."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.race.inference import ALLOWANCE
from analysis.race.measurements import Measurements
from analysis.race.play import DICE
from analysis.race.report import figures
from analysis.race.report.blocks import Block, name_of, spelled_out
from analysis.race.tables import estimate_table, with_uncertainty
from analysis.report import ReportFigure, ReportTable

_NO_DIFFERENCE = "no difference found"


def headline(measured: Measurements) -> ReportFigure:
    names = ("treatment", DICE, f"equilibrium_{DICE}", "bias")
    table = with_uncertainty(estimate_table(measured.treatments), names)
    shares = pd.DataFrame(
        {f"{figures.SHARE}{rule}": share.estimate for rule, share in each["rules"].items()}
        for each in measured.treatments
    )
    table = table.drop(columns=f"{DICE}_p_value").join(shares)
    title = "How far subjects go, their bias, and the rules that they follow"
    draw = partial(figures.headline, table)
    return ReportFigure("verdicts", title, draw, "", figures.headline_height(len(table)), table)


def verdicts(measured: Measurements) -> Iterator[Block]:
    yield (
        "Bias is how many points short of the equilibrium subjects aim, on average over the turns "
        "that they played, once unbiased noise is allowed for. A die counts as the mean of its "
        "scoring faces. The shortfall is the same mean with the noise left in: every roll is "
        "another chance to stop by mistake. The verdict rests on the bias, at the 5% level. “None” "
        "means that no bias was found, and the interval says how large one could be."
    )
    treatments = estimate_table(measured.treatments)
    names = ("treatment", "subjects", "clusters", "choices", "shortfall", "bias", "verdict")
    yield ReportTable(
        "treatments",
        "Shortfall and bias, in points",
        with_uncertainty(treatments, names),
        "Positive is cautious. The cluster, usually the matching group, is the independent unit. "
        f"Intervals and p-values allow {ALLOWANCE:g} points for the model being inexact.",
    )
    yield _contrasts(measured)
    interior = with_uncertainty(treatments, ("treatment", "interior_shortfall", "interior_bias"))
    shares = [each.interior_share for each in measured.inference.treatments]
    yield ReportTable(
        "interior",
        "Shortfall and bias on interior turns",
        interior.assign(share_of_turns=shares),
        "Interior turns are those in which one can err both ways. Where the equilibrium never "
        "holds, one can err only toward caution.",
        formats={"share_of_turns": ".0%"},
    )
    for each in measured.treatments:
        if each["notes"]:
            yield f"On “{each['treatment']}”: {' '.join(each['notes'])}"
    for pair in spelled_out(measured.contrasts):
        if pair["notes"]:
            yield "On “{}” against “{}”: {}".format(*pair["treatments"], " ".join(pair["notes"]))


def parts(measured: Measurements) -> Iterator[Block]:
    yield (
        "Groups that met both treatments are compared with themselves, so what they met first "
        "could carry over. The first part alone compares people who have met nothing else. The "
        "effect of order is the contrast in groups that met the first treatment earlier, minus "
        "that in groups that met it later. Practice produces one, and so does carry-over."
    )
    rows = (
        {"contrast": name_of(each), "comparison": title}
        | {name: found[name] for name in ("bias", DICE, "p_value")}
        for each in measured.contrasts
        if "first_part" in each
        for title, found in (
            ("Within subjects", each),
            ("The first part alone", each["first_part"]),
            ("The effect of order", each["order_effect"]),
        )
    )
    yield ReportTable(
        "parts",
        "The contrasts within subjects, in the first part alone, and by order",
        estimate_table(rows).drop(columns=f"{DICE}_p_value", errors="ignore"),
        "The last two comparisons need groups in each order. The effect of order on bias uses "
        "each subject's own estimate. No p-value here is adjusted.",
        formats={"p_value": "p"},
        headings={"bias": "Bias, in points", DICE: "Dice a turn", "p_value": "Permutation p"},
    )


def stated_plans(measured: Measurements) -> Iterator[Block]:
    yield "Subjects named a total before each turn, and were then free to stop anywhere."
    shares = ("stopped_short", "kept", "went_past")
    table = estimate_table(
        {"treatment": each["treatment"], **each["stated_plans"]}
        for each in measured.treatments
        if each["stated_plans"]
    )
    names = ("treatment", "plan_shortfall", "stop_shortfall", *shares)
    yield ReportTable(
        "stated_plans",
        "The plan against the benchmark, and the stop against the plan",
        with_uncertainty(table, names).drop(
            columns=[f"{n}_p_value" for n in shares], errors="ignore"
        ),
        "Positive is cautious. The three shares are of turns, had no bust cut them short, and come "
        "from no model.",
        formats=dict.fromkeys(shares, ".1%"),
        headings={
            "plan_shortfall": "Plan short of the benchmark",
            "stop_shortfall": "Stop short of the plan",
            "kept": "Kept to the plan",
        },
    )


def sensitivity(measured: Measurements) -> Iterator[str | ReportTable]:
    if not measured.sensitivity:
        yield "No choice fell in an interrupted game, so keeping such games changes nothing."
        return
    kept = "keeps them" if measured.options.keep_interrupted else "leaves them out"
    yield ReportTable(
        "sensitivity",
        "The result with and without the interrupted games",
        estimate_table(measured.sensitivity).drop(columns="contrast"),
        f"The rest of this report {kept}. Moves by the clock or a computer are never counted.",
    )


def _contrasts(measured: Measurements) -> ReportTable:
    rows = []
    for each in measured.contrasts:
        labels = dict(zip(("first", "second"), each["treatments"], strict=True))
        rows.append(
            labels
            | {name: each[name] for name in ("shortfall", "bias")}
            | {"adjusted_p": each["adjusted_p_values"]["bias"]}
            | {"verdict": labels.get(each["verdict"], _NO_DIFFERENCE)}
            | {"interior_bias": each["interior_bias"]}
            | {"interior_verdict": labels.get(each["interior_verdict"], _NO_DIFFERENCE)}
        )
    table = estimate_table(rows)
    note = (
        "The treatments meet different positions, so the contrast is also given on interior turns."
    )
    if len(table) == 1:
        table = table.drop(columns="adjusted_p")
    else:
        note += " The adjusted p is Holm's, for the bias. The verdicts are not adjusted."
    for each in measured.contrasts:
        if each["primary"]:
            note += f" The primary contrast, named in advance and not adjusted, is {name_of(each)}."
    return ReportTable(
        "contrasts",
        "Contrasts: the first treatment minus the second",
        table,
        note,
        formats={"adjusted_p": "p"},
        headings={"verdict": "More cautious", "interior_verdict": "More cautious, interior"},
    )
