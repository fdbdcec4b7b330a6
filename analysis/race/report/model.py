"""The report's sections that show the fitted model in full."""

from collections.abc import Iterator

import pandas as pd

from analysis.race import describe
from analysis.race.inference import EFFECTS, describe_model
from analysis.race.measurements import Measurements
from analysis.race.report import figures
from analysis.race.report.blocks import Block, name_of, plotted, spelled_out
from analysis.race.tables import estimate_table, rows_by_name
from analysis.report import ReportTable
from analysis.report.document import shown

_LEAST_SHARE = 0.005


def rules(measured: Measurements) -> Iterator[Block]:
    yield describe_model(measured.options.rules)
    yield _shares(measured)
    yield _tracking(measured)
    yield _variants(measured)
    subjects = measured.subjects
    yield plotted(
        "subjects",
        "Each subject's bias and likeliest rule",
        subjects.loc[subjects["bias"].notna(), ["treatment", "participant", "bias", "rule"]],
        figures.subjects,
        "Each estimate is drawn toward those of similar subjects, as far as that subject's few "
        "turns warrant. Subjects who choose at random have no aim, and are left out.",
    )
    yield plotted(
        "fit",
        "Fitted against observed play",
        measured.inference.fit_check,
        figures.fit,
        "A model that describes the subjects passes through the dots. Noise of a kind that it "
        "lacks could pass for a bias.",
    )


def effects(measured: Measurements) -> Iterator[Block]:
    table = rows_by_name(measured.treatments, "effects", "effect", "points")
    yield ReportTable(
        "effects",
        "How a subject's aim moves, in points",
        table.assign(effect=table["effect"].map(EFFECTS)),
        "Positive is more cautious. Each compares a subject with themselves, given their rule and "
        "the position. The p-values are not adjusted for their number.",
        unfolded="points",
    )
    yield from _fixed_aims(measured)
    choices = describe.with_fitted(measured.choices, measured.inference.predicted)
    yield plotted(
        "situations",
        "Errors when behind or ahead, and after a bust",
        describe.by_situation(choices),
        figures.situations,
        "Error rates differ between these situations even for subjects with no memory, because "
        "the positions differ. The model drawn here has none, so only a gap between its marks and "
        f"the dots needs another explanation. Level means less than {describe.LEVEL} points from "
        "the best rival. The last two rows go by the subject's own previous turn in the game.",
    )
    if choices["game_number"].nunique() > 1:
        yield plotted(
            "learning",
            "Errors over the games",
            describe.errors(choices, ["treatment", "game_number"]),
            figures.learning,
            "Where the log has no game_number, games go in the order of their labels.",
        )


def _shares(measured: Measurements) -> ReportTable:
    table = rows_by_name(measured.treatments, "rules", "rule", "share")
    # A rule that the treatment cannot show has a share of exactly 0, and no standard error.
    table = table[(table["share"] > 0) | table["share_std_error"].notna()]
    likeliest = measured.subjects.groupby(["treatment", "rule"])["rule_probability"]
    table = table.drop(columns="share_p_value").join(
        likeliest.agg(subjects="size", certainty="mean"), on=["treatment", "rule"]
    )
    return ReportTable(
        "rules",
        "The share of subjects who follow each rule",
        table.assign(subjects=table["subjects"].fillna(0).astype(int)),
        "The last two columns count the subjects for whom the rule is likeliest, and give its "
        "mean probability among them. data/subjects.csv has each subject's rule and bias.",
        formats={"share": ".0%", "certainty": ".0%"},
        headings={"subjects": "Likeliest for", "certainty": "Its probability"},
        unfolded="share",
    )


def _tracking(measured: Measurements) -> ReportTable:
    named = [
        *((each["treatment"], each) for each in measured.treatments),
        *((name_of(each), each) for each in spelled_out(measured.contrasts)),
    ]
    return ReportTable(
        "tracking",
        "How closely aims track the benchmark",
        estimate_table(
            {"treatment": name, "tracking": each["tracking"]}
            for name, each in named
            if pd.notna(each["tracking"].estimate)
        ),
        "Points of aim for each point of benchmark: 1 follows the equilibrium from position to "
        "position, and 0 ignores the score. The p-values are against 0.",
        unfolded="tracking",
    )


def _variants(measured: Measurements) -> ReportTable:
    variants = measured.inference.variants
    fits = "".join(
        f" In “{each.treatment}”, {each.lapse_rate:.1%} of choices are lapses, and the log "
        f"likelihood is {shown(each.log_likelihood, ',.1f')}."
        for each in measured.inference.treatments
        if pd.notna(each.log_likelihood)
    )
    return ReportTable(
        "model",
        "The model in full",
        variants[variants["share"] >= _LEAST_SHARE].dropna(axis=1, how="all"),
        "Sizes are in points. The spread is the standard deviation between "
        "subjects, and the noise that of one subject's aim. Variants with a share under "
        f"{_LEAST_SHARE:.1%} are left out.{fits}",
        formats={"share": ".0%", "precision": ",.0f"}
        | dict.fromkeys(("bias", "aim", "spread", "noise_sd"), ".1f"),
        headings={"aim": "Mean aim", "noise_sd": "Noise", "precision": "Logit precision"},
    )


def _fixed_aims(measured: Measurements) -> Iterator[Block]:
    table = estimate_table(
        {"treatment": each["treatment"], **each["fixed_aim"]}
        for each in measured.treatments
        if each["fixed_aim"]
    )
    if table.empty:
        return
    yield (
        "A fixed aim has two readings. Someone who wants the most points from a turn, and weighs "
        "the loss of the turn total L times as heavily as a gain, aims at the neutral aim divided "
        "by L. So does someone who believes the odds of a bust to be L times as high as they are. "
        "These data cannot choose between the two: that takes another treatment, such as a plan "
        "or another die."
    )
    names = ["aim", "neutral_aim", "loss_aversion", "believed_bust_chance", "bust_chance"]
    ends = ("", "_std_error", "_low", "_high")
    yield ReportTable(
        "fixed_aim",
        "The fixed aim, read as loss aversion or as a belief about the risk",
        table.filter(["treatment", *(name + end for name in names for end in ends), "aim_p_value"]),
        "Among subjects with a fixed aim. The neutral aim gives the most points from a turn, and "
        "the p-value is against it.",
        formats={"believed_bust_chance": ".1%", "bust_chance": ".1%"},
        headings={
            "loss_aversion": "Loss aversion, L",
            "believed_bust_chance": "Or a believed chance of a bust",
            "bust_chance": "True chance",
        },
    )
