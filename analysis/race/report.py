"""The race's report: the verdicts first, and then the evidence."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from analysis.games import Options
from analysis.logs import moves as logs
from analysis.race import figures, rivals, sections, verdicts
from analysis.race.inference import Inference
from analysis.race.inference.intervals import ALLOWANCE
from analysis.race.scoring import SCORED
from analysis.race.sections import Block
from analysis.report import Dataset, Report, ReportFigure, ReportTable, Section
from analysis.statistics.attrition import sample_section
from analysis.statistics.regression import regression_tables

if TYPE_CHECKING:
    from analysis.race.results import Results

_MODELS = {"threshold": "Noisy threshold", "logit": "Logit"}
_BASES = _MODELS | {
    "both": "The better, spanning both",
    "mixture": "Each subject's own kind",
    "redrawn": "A threshold redrawn at each choice",
    "lapses": "A model with random lapses",
}


def race_report(
    results: "Results", inference: Inference, options: Options, warnings: Sequence[str]
) -> Report:
    decisions, choices = results.decisions, results.choices
    turns = decisions[logs.is_counted(decisions["excluded"], options.keep_interrupted)]
    evidence = {
        "The verdicts": _verdicts(results, inference),
        "Play against the equilibrium": sections.play(turns, choices, results.treatments),
        "Bias or noise": _models(results, inference),
        "Position, busts and learning": sections.circumstances(choices),
        "Differences between subjects": sections.subjects(results.subjects),
        "Against rivals like the subjects": _rivals(results, inference, turns),
        "Decision times": sections.times(choices),
        "The researcher's regressions": regression_tables(results.regressions),
    }
    found = [_section(title, blocks) for title, blocks in evidence.items()] if len(choices) else []
    sample = sample_section(
        decisions, decisions["excluded"], options.people, *_sensitivity(results, options)
    )
    return Report(
        title="Bias in the jeopardy race",
        findings=list(verdicts.findings(inference)) or ["There are no choices to measure."],
        sections=[*(section for section in found if section.blocks), sample],
        datasets=[Dataset("scored_decisions", decisions, SCORED)],
        simulated=logs.is_simulated(decisions),
        warnings=warnings,
    )


def _section(title: str, blocks: Iterator[Block]) -> Section:
    """Without the tables and figures for which the log has no data."""
    kept = [
        b for b in blocks if b is not None and not (isinstance(b, ReportTable) and b.frame.empty)
    ]
    return Section(title, kept if any(not isinstance(block, str) for block in kept) else [])


def _with_bounds(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    columns = (f"{name}{end}" for name in names for end in ("", "_low", "_high"))
    return frame[[column for column in columns if column in frame]]


def _with_names(contrasts: pd.DataFrame) -> pd.DataFrame:
    """With the more cautious treatment's own label for "first" or "second"."""
    named = {
        column: [row.get(row[column], "not shown") for row in contrasts.to_dict("records")]
        for column in ("verdict", "interior_verdict")
    }
    return contrasts.assign(**named)


def _verdicts(results: "Results", inference: Inference) -> Iterator[Block]:
    yield (
        "Shortfall is how many points short of the equilibrium subjects aim; a die counts as four "
        "points. It describes play, and noise alone can produce it: every roll is another chance "
        "to stop by mistake. Bias is what is left once unbiased noise is allowed for. The verdict "
        "rests on bias, at the 5% level. “None” means that no bias was shown, not that there is "
        "none: the interval says how large it could be."
    )
    names = ("treatment", "subjects", "clusters", "choices", "shortfall", "bias", "verdict")
    table = _with_bounds(results.treatments, *names)
    yield ReportTable(
        "treatments",
        "Shortfall and bias, in points",
        table,
        "Positive is cautious. Intervals treat the cluster, usually the matching group, as the "
        f"independent unit, and allow {ALLOWANCE:g} points for the models being inexact.",
    )
    if table["shortfall"].notna().any():
        title = "Shortfall and bias in each treatment"
        draw = partial(figures.verdicts, table)
        yield ReportFigure("verdicts", title, draw, "", 1.5 + len(table) / 2, table)
    names = ("first", "second", "shortfall", "bias", "verdict", "interior_bias", "interior_verdict")
    yield ReportTable(
        "contrasts",
        "Contrasts: the first treatment minus the second",
        _with_bounds(_with_names(results.contrasts), *names),
        "The methods meet different positions. Where the equilibrium never holds, one can err only "
        "toward caution. Interior turns are those in which one can err both ways. Each pair "
        "is tested at the 5% level, with no allowance for the number of pairs.",
        headings={"verdict": "More cautious", "interior_verdict": "More cautious, interior"},
    )
    for each in inference.treatments:
        if each.notes:
            yield f"On “{each.treatment}”: {' '.join(each.notes)}"
    for pair in inference.contrasts[: verdicts.MOST_CONTRASTS]:
        if pair.notes:
            yield "On “{}” against “{}”: {}".format(*pair.treatments, " ".join(pair.notes))


def _models(results: "Results", inference: Inference) -> Iterator[Block]:
    if results.models.empty:
        return
    yield (
        "Two kinds of noise are fitted to the same choices, each with subjects who differ. A "
        "noisy threshold picks an aim anew each turn, and stops there. A logit weighs the true "
        "win probabilities at every choice, and errs most where they are close. Each mistakes the "
        "other's noise for a bias, so the verdict rests on the one that fits, or on both where "
        "the data cannot choose."
    )
    yield ReportTable(
        "models",
        "Both models",
        results.models.drop(columns="converged").replace({"model": _MODELS}),
        "Spreads are standard deviations between subjects; that of noise is of its logarithm. "
        "Noise is the median subject's: the threshold's standard deviation in points, or the "
        "logit's precision. Both models have five parameters.",
        formats={"log_likelihood": ",.1f"},
    )
    compared = pd.DataFrame(
        {"treatment": each.treatment, **vars(each.comparison)}
        for each in inference.treatments
        if each.comparison
    )
    yield ReportTable(
        "model_comparison",
        "Which model fits better",
        compared.replace({"better": _MODELS, "basis": _BASES}),
        "p is from a clustered Vuong test of equal fit. The logit's share is that of the subjects "
        "it would describe, were they of both kinds.",
        formats={"p_value": "p", "logit_share": ".0%", "log_likelihood_ratio": ",.1f"},
        headings={"p_value": "p", "basis": "Bias comes from", "logit_share": "Logit's share"},
    )
    for method, rows in inference.fit_check.groupby("method"):
        yield sections.plotted(
            f"fit_{method.replace('-', '_')}",
            f"Fitted against observed play: {method.replace('-', ' ')}",
            rows,
            figures.fit,
            "A model that describes the subjects passes through the dots.",
        )
    yield ReportTable(
        "interior",
        "Shortfall and bias on interior turns",
        _with_bounds(results.treatments, "treatment", "interior_shortfall", "interior_bias").assign(
            share_of_turns=[each.interior_share for each in inference.treatments]
        ),
        "Only turns in which one can err toward both caution and boldness.",
        formats={"share_of_turns": ".0%"},
    )
    yield (
        "A verdict does not say why subjects stop where they do: a liking for the sure option, a "
        "wrong belief about the dice or the rivals, and a wish to end the turn all look alike. "
        "Noise of a kind that no model here has could also pass for a bias, so check the fit."
    )


def _rivals(results: "Results", inference: Inference, turns: pd.DataFrame) -> Iterator[Block]:
    yield (
        "The equilibrium is best against rivals who play it. Against rivals who do not, stopping "
        "early could be right. So the subjects' own pooled strategy is put in the other seats, "
        "and the game is solved again."
    )
    table = results.rivals
    yield from verdicts.replies(table, inference)
    if left_out := sorted(set(results.treatments["treatment"]) - set(table.get("treatment", ()))):
        yield (
            f"Not computed for {', '.join(f'“{label}”' for label in left_out)}: it needs "
            f"{rivals.FEWEST_CHOICES} choices, and a race no larger than {rivals.LARGEST}."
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
    decisions = results.decisions
    yield sections.wins(decisions[decisions["game"].isin(turns["game"].unique())])


def _sensitivity(results: "Results", options: Options) -> Iterator[str | ReportTable]:
    if results.sensitivity.empty:
        yield "No choice fell in an interrupted game, so keeping such games changes nothing."
        return
    yield ReportTable(
        "sensitivity",
        "The result with and without the interrupted games",
        results.sensitivity.drop(columns="contrast"),
        f"The rest of this report {'keeps them' if options.keep_interrupted else 'leaves them out'}"
        ". Moves by the clock or a computer are never counted.",
    )
