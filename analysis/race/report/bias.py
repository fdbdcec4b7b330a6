"""The report's sections on the size of the bias, on how treatments differ, and on its cost."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from analysis.race import rivals
from analysis.race.inference import ALLOWANCE, LARGE_UNEXPLAINED
from analysis.race.play import DICE
from analysis.race.report import figures
from analysis.race.report.sentences import name_of, spelled_out
from analysis.race.results import Results
from analysis.report import ReportFigure, ReportTable
from analysis.report.document import Block
from analysis.statistics.estimate import Estimate, estimate_table

_NOT_TESTED = "not tested"
_DIFFERS = 0.25
"""In points. A shortfall nearer than this to the bias says nothing more."""


def headline(results: Results) -> ReportFigure:
    names = ("treatment", DICE, f"equilibrium_{DICE}", "bias")
    table = with_uncertainty(estimate_table(results.findings.treatments), names)
    shares = pd.DataFrame(
        {f"{figures.SHARE}{rule}": share.estimate for rule, share in each["rules"].items()}
        if not each["unexplained"] > LARGE_UNEXPLAINED
        else {f"{figures.SHARE}{figures.NO_RULE}": 1.0}
        for each in results.findings.treatments
    )
    table = table.drop(columns=f"{DICE}_p_value").join(shares)
    title = "How far subjects go, their bias, and the rules that fit them"
    draw = partial(figures.headline, table)
    return ReportFigure("verdicts", title, draw, "", figures.headline_height(len(table)), table)


def verdicts(results: Results) -> Iterator[Block | None]:
    entries = results.findings.treatments
    yield (
        "Bias is how many points short of the equilibrium subjects aim, on average over the turns "
        "that they played, once unbiased noise is allowed for. A die counts as the mean of its "
        "scoring faces. A verdict of “none” means that no bias was found at the 5% level, and the "
        "interval says how large one could be."
    )
    table = _judged(estimate_table(entries)).assign(
        lost=[100 * each["loss_per_game"].estimate for each in entries]
    )
    note = (
        "Positive is cautious. The cluster, usually the matching group, is the independent unit. "
        f"Intervals and p-values allow {ALLOWANCE:g} points for the model being inexact. Wins lost "
        "are what a subject's own choices gave away, against best play."
    )
    sizes = _sizes(table)
    if "shortfall" in sizes:
        note += (
            " The shortfall is the bias with the noise left in: "
            "each roll is a chance to stop by mistake."
        )
    if "bias_up_to_goal" in sizes:
        note += (
            " An aim past the goal cannot be seen, so a verdict must also hold with aims cut there."
        )
    yield ReportTable(
        "treatments",
        "Bias, in points",
        with_uncertainty(table, ("treatment", "subjects", "clusters", *sizes, "verdict", "lost")),
        note,
        {"lost": ".1f"},
        {"lost": "Wins lost in 100 games", "bias_up_to_goal": "Aims cut at the goal"},
    )
    yield _contrasts(results)
    for each in entries:
        if each["notes"]:
            yield f"On “{each['treatment']}”: {' '.join(each['notes'])}"
    for pair in spelled_out(results.findings.contrasts):
        if pair["notes"]:
            yield "On “{}” against “{}”: {}".format(*pair["treatments"], " ".join(pair["notes"]))


def interior(results: Results) -> Iterator[Block | None]:
    found = results.findings
    rows = [*found.treatments, *({**c, "treatment": name_of(c)} for c in found.contrasts)]
    names = ("treatment", "interior_shortfall", "interior_bias", "interior_share")
    yield ReportTable(
        "interior",
        "Shortfall and bias on interior turns",
        with_uncertainty(estimate_table(rows), names),
        "Interior turns are those in which one can err both ways. Where the equilibrium never "
        "holds, one can err only toward caution, and treatments differ in how often that is.",
        {"interior_share": ".0%"},
        {"interior_share": "Share of turns"},
    )


def screening(results: Results) -> Iterator[Block | None]:
    if results.screening.empty:
        return
    flags = results.subjects.drop_duplicates("participant")["flags"].str.split().explode()
    counts = ", ".join(f"{flag} {number}" for flag, number in flags.value_counts().items())
    left_out = " or ".join(results.options.exclude_flags)
    rest = f"leaves out those with {left_out}, as the design says" if left_out else "keeps everyone"
    table = _judged(results.screening)
    yield ReportTable(
        "screening",
        "The result with and without the people who have a screening flag",
        with_uncertainty(table, ("treatment", "flagged_people", "subjects", "bias", "verdict")),
        f"A flag is evidence, and no verdict. The rest of this report {rest}. People with each "
        f"flag, among those counted: {counts or 'none'}.",
    )


def demand(results: Results) -> Iterator[Block | None]:
    table = estimate_table(results.findings.details["demand"])
    sizes = ("would_pay", "worth", "difference", "slope")
    shares = ("consistent", "at_an_end")
    yield ReportTable(
        "demand",
        "What people would pay for the second method, beside what it is worth to them",
        with_uncertainty(table, ("first", "second", "people", *sizes, *shares)),
        "In the study's currency. Worth is the stakes times the chance of winning that the second "
        "method saves a person, going by their own earlier play. That is noisy, which flattens the "
        "slope of pay on worth. People who never switched count at the end of the list. The games "
        "played as chosen are compared with no others.",
        dict.fromkeys(sizes, ".3f") | dict.fromkeys(shares, ".0%"),
        {"consistent": "Switched at most once", "at_an_end": "Never switched"},
    )


def with_uncertainty(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """These columns, each with whatever the table has of its interval, error and p-value."""
    columns = (column for name in names for column in Estimate().columns(name))
    return table[[column for column in dict.fromkeys(columns) if column in table]]


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(verdict=table["verdict"].where(table["bias_low"].notna(), _NOT_TESTED))


def _sizes(table: pd.DataFrame) -> list[str]:
    """The bias, and the two other sizes where they say something else."""
    gap = (table["shortfall"] - table["bias"].fillna(float("inf"))).abs()
    overruled = (table["bias_low"] * table["bias_high"] > 0) & (table["verdict"] == "none")
    shown = {"shortfall": (gap > _DIFFERS).any(), "bias": True, "bias_up_to_goal": overruled.any()}
    return [name for name in shown if shown[name]]


def parts(results: Results) -> Iterator[Block | None]:
    yield (
        "Groups that met both treatments are compared with themselves, so what they met first "
        "could carry over. The first part alone compares people who have met nothing else. The "
        "effect of order is the contrast in groups that met the first treatment earlier, minus "
        "that in groups that met it later. Practice produces one, and so does carry-over."
    )
    rows = (
        {"contrast": name_of(each), "comparison": title}
        | {name: found.get(name) for name in ("bias", DICE, "p_value")}
        for each in results.findings.contrasts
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


def stated_plans(results: Results) -> Iterator[Block | None]:
    yield "Subjects named a total before each turn, and were then free to stop anywhere."
    shares = ("stopped_short", "kept", "went_past")
    table = estimate_table(
        {"treatment": each["treatment"], **each["stated_plans"]}
        for each in results.findings.treatments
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


def sensitivity(results: Results) -> Iterator[str | ReportTable]:
    if results.sensitivity.empty:
        yield "No choice fell in an interrupted game, so keeping such games changes nothing."
        return
    kept = "keeps them" if results.options.keep_interrupted else "leaves them out"
    yield ReportTable(
        "sensitivity",
        "The result with and without the interrupted games",
        _judged(results.sensitivity).drop(columns="contrast"),
        f"The rest of this report {kept}. Moves by the clock or a computer are never counted.",
    )


def _contrasts(results: Results) -> ReportTable:
    table, title = results.contrasts, "Contrasts: the first treatment minus the second"
    if table.empty:
        return ReportTable("contrasts", title, table)
    sizes, table = _sizes(table), _judged(table)
    table["verdict"] = [
        {"first": row.first, "second": row.second, "none": "no difference found"}.get(
            row.verdict, row.verdict
        )
        for row in table.itertuples()
    ]
    names, notes = ["first", "second", *sizes, DICE, "verdict"], []
    if len(table) > 1:
        names.insert(-2, "adjusted_p_bias")
        notes.append("The adjusted p is Holm's, for the bias. The verdicts are not adjusted.")
    when = "in advance" if results.options.in_advance else "when the data were analysed"
    for each in (each for each in results.findings.contrasts if each["primary"]):
        notes.append(f"The primary contrast, named {when} and not adjusted, is {name_of(each)}.")
    return ReportTable(
        "contrasts",
        title,
        with_uncertainty(table, names),
        " ".join(notes),
        formats={"adjusted_p_bias": "p"},
        headings={
            "verdict": "More cautious",
            "adjusted_p_bias": "Adjusted p",
            "bias_up_to_goal": "Aims cut at the goal",
            DICE: "Dice a turn",
        },
    )


_CLEAR_SHIFT = 0.5
_CLEAR_COST = 0.005


def against_rivals(results: Results) -> Iterator[Block | None]:
    yield (
        "The equilibrium is best against rivals who play it. Against rivals who do not, stopping "
        "early could be right. So the subjects' own pooled strategy is put in the other seats, "
        "and the game is solved again. That strategy goes by the distance from the best move, so "
        "it only approximates subjects who ignore the score."
    )
    table = results.rivals
    for row in table.itertuples():
        text = (
            f"In “{row.treatment}”, the average subject wins {row.subject:.1%} of games against "
            f"other subjects. Equilibrium play would win {row.equilibrium:.1%} against them, and "
            f"the best reply {row.best_reply:.1%}."
        )
        bias = results.inference.treatments[row.treatment]["bias"]
        reply = _best_reply(row.reply_shortfall, bias, row.cost_of_bias)
        yield " ".join([text, *reply, *_cost(row.cost_of_bias)])
    if left_out := sorted(set(results.measures) - set(table.get("treatment", ()))):
        yield (
            f"Not computed for {', '.join(f'“{label}”' for label in left_out)}: it needs "
            f"{rivals.FEWEST_CHOICES} choices in games from zero, and a race no larger than "
            f"{rivals.LARGEST}."
        )
    yield ReportTable(
        "rivals",
        "Win probability against rivals who play as the subjects did",
        table,
        "Averaged over the seats. “Bias alone” aims short of equilibrium by the estimated bias, "
        "without noise; the cost is equilibrium play's figure minus its own. The best reply's "
        "shortfall is its mean over the interior turns that subjects met. The figures are "
        "exact for the estimated strategy, whose sampling error they leave out.",
        formats=dict.fromkeys(table.columns[1:-1], ".1%"),
        headings={
            "subject": "A subject",
            "biased": "Bias alone",
            "equilibrium": "Equilibrium play",
            "reply_shortfall": "Best reply's shortfall",
        },
    )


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
        yield (
            "Shifting the equilibrium by the estimated bias, in every turn, would "
            f"{'cost' if cost > 0 else 'gain'} {100 * abs(cost):.1f} wins in 100 games."
        )
