"""The race's report: the answers first, then a short body, and the rest in an appendix."""

from collections.abc import Iterable
from pathlib import Path

from analysis.logs.moves import is_simulated
from analysis.race.report import bias, model, observed, sentences
from analysis.race.results import Results
from analysis.race.scoring import SCORED
from analysis.race.subjects import SUBJECTS
from analysis.race.turns import TURNS
from analysis.report import Dataset, Report, ReportTable, Section
from analysis.report.document import Block
from analysis.report.estimates import regression_tables

SCRIPTS = sorted(Path(__file__).parents[2].glob("scripts/[!_]*.py"))


def race_report(results: Results) -> Report:
    found = results.findings
    sample = found.sample.section(*bias.sensitivity(results))
    datasets = [Dataset("scored_decisions", results.decisions, SCORED)]
    title, simulated = "Bias in the jeopardy race", is_simulated(results.decisions)
    if results.choices.empty:
        return Report(title, ["There are no choices to measure."], [sample], datasets, simulated)
    regressions = list(regression_tables(results.regressions))
    body: dict[str, Iterable[Block | None]] = {
        "Bias": bias.verdicts(results),
        "What subjects did": observed.play(results),
        "At each assigned position": observed.positions(results),
        "Choosing to commit": bias.demand(results),
        "How subjects play": model.rules(results),
        "With and without the flagged": bias.screening(results),
        "The researcher's regressions": regressions[:1],
    }
    appendix: dict[str, Iterable[Block | None]] = {
        "Parts and their order": bias.parts(results),
        "Interior turns": bias.interior(results),
        "Stated plans": bias.stated_plans(results),
        "Tests from no model, and who played": observed.details(results),
        "The model in full": model.details(results),
        "What moves a person's aim": model.effects(results),
        "Choices against the equilibrium": observed.choices(results),
        "Against rivals like the subjects": bias.against_rivals(results),
        "Each regression in full": regressions[1:],
    }
    sections = [_section(name, own, name in appendix) for name, own in (body | appendix).items()]
    return Report(
        title,
        list(sentences.findings(found.treatments, found.contrasts)),
        [*(section for section in sections if section.blocks), sample],
        [
            *datasets,
            Dataset("subjects", results.subjects, SUBJECTS),
            Dataset("turns", results.turns, TURNS),
        ],
        simulated,
        headline=bias.headline(results),
        key_table="treatments",
        answers=sentences.answers(found.treatments, found.contrasts, results.moves),
        scripts=SCRIPTS,
    )


def _section(title: str, blocks: Iterable[Block | None], in_appendix: bool) -> Section:
    """Without the tables and figures for which the log has no data."""
    kept = [b for b in blocks if b and not (isinstance(b, ReportTable) and b.frame.empty)]
    return Section(title, kept if any(not isinstance(b, str) for b in kept) else [], in_appendix)
