"""The report's sections that show the fitted model in full."""

from collections.abc import Iterator

import pandas as pd

from analysis.race import describe
from analysis.race.inference import EFFECTS, LARGE_UNEXPLAINED, describe_model
from analysis.race.report import figures
from analysis.race.report.figures import plotted
from analysis.race.report.sentences import name_of, spelled_out
from analysis.race.results import Results
from analysis.report import ReportTable
from analysis.report.document import Block, shown
from analysis.statistics.estimate import estimate_table

_LEAST_SHARE = 0.005
_WIDEST = 10
"""In points. An effect with a wider margin than this could be anything that a person might do."""


def rules(results: Results) -> Iterator[Block | None]:
    yield _shares(results)
    yield plotted(
        "aim_map",
        "The aim at each pair of scores, beside the equilibrium's",
        results.inference.tables["aim_map"],
        figures.aim_map,
        "Subjects' aims are from their rules and a flexible model of what those miss. Blank "
        "positions were seldom met.",
    )


def details(results: Results) -> Iterator[Block | None]:
    yield describe_model(results.options.rules)
    yield _tracking(results)
    yield _variants(results)
    subjects = results.subjects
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
        results.inference.tables["fit_check"],
        figures.fit,
        "A model that describes the subjects passes through the dots. Noise of a kind that it "
        "lacks could pass for a bias.",
    )


def effects(results: Results) -> Iterator[Block | None]:
    table = results.effects.assign(effect=lambda table: table["effect"].map(EFFECTS))
    vague = table["points_high"] - table["points"] > _WIDEST
    for label, own in table[vague].groupby("treatment"):
        named = "; ".join(own["effect"]).lower()
        yield f"In “{label}”, these cannot be estimated from the data: {named}."
    yield ReportTable(
        "effects",
        "How a subject's aim moves, in points",
        table[~vague],
        "Positive is more cautious. Each compares a subject with themselves, given their rule and "
        "the position. The p-values are not adjusted for their number.",
        unfolded="points",
    )
    yield from _fixed_aims(results)
    choices = describe.with_fitted(results.counted, results.inference.tables["predicted"])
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


def _shares(results: Results) -> ReportTable:
    table = results.rules
    table = table[table["share"] >= _LEAST_SHARE]
    missed = "; ".join(
        f"{shown(each['unexplained'], '.1f')} in “{label}”"
        for label, each in results.inference.treatments.items()
    )
    likeliest = results.subjects.groupby(["treatment", "rule"])["rule_probability"]
    table = table.drop(columns="share_p_value").join(
        likeliest.agg(subjects="size", certainty="mean"), on=["treatment", "rule"]
    )
    return ReportTable(
        "rules",
        "The share of subjects whom each rule fits best",
        table.assign(subjects=table["subjects"].fillna(0).astype(int)),
        "The last two columns count the subjects for whom the rule is likeliest, and give its "
        "mean probability among them. data/subjects.csv has each subject's rule and bias. "
        "Rules that fit nobody are left out. What the rules miss, yet position and experience "
        f"foretell in other subjects, has a standard deviation in points of {missed}. Over "
        f"{LARGE_UNEXPLAINED:g}, a rule is only the nearest of those tried.",
        formats={"share": ".0%", "certainty": ".0%"},
        headings={"subjects": "Likeliest for", "certainty": "Its probability"},
        unfolded="share",
    )


def _tracking(results: Results) -> ReportTable:
    named = [
        *((each["treatment"], each) for each in results.findings.treatments),
        *((name_of(each), each) for each in spelled_out(results.findings.contrasts)),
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


def _variants(results: Results) -> ReportTable:
    variants = results.variants
    fits = "".join(
        f" In “{label}”, {each['lapse_rate']:.1%} of choices are lapses, and the log "
        f"likelihood is {shown(each['log_likelihood'], ',.1f')}."
        for label, each in results.inference.treatments.items()
        if pd.notna(each["log_likelihood"])
    )
    return ReportTable(
        "model",
        "The model in full",
        variants[variants["share"] >= _LEAST_SHARE].dropna(axis=1, how="all"),
        "Sizes are in points. The spread is the standard deviation between "
        "subjects, and the noise that of one subject's aim. These are the settings to give "
        "jrg power. Variants with a share under "
        f"{_LEAST_SHARE:.1%} are left out.{fits}",
        formats={"share": ".0%", "precision": ",.0f"}
        | dict.fromkeys(("bias", "aim", "spread", "noise_sd"), ".1f"),
        headings={"aim": "Mean aim", "noise_sd": "Noise", "precision": "Logit precision"},
    )


def _fixed_aims(results: Results) -> Iterator[Block | None]:
    table = estimate_table(
        {"treatment": each["treatment"], **each["fixed_aim"]}
        for each in results.findings.treatments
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
