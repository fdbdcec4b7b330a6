"""The race's report: the answer first, and then the evidence."""

from collections.abc import Iterator

from analysis.logs.moves import is_simulated
from analysis.race.measurements import Measurements
from analysis.race.report import bias, cost, model, observed, sentences
from analysis.race.report.blocks import Block
from analysis.race.scoring import SCORED
from analysis.race.subjects import SUBJECTS
from analysis.report import Dataset, Report, ReportTable, Section
from analysis.statistics.regression import regression_tables


def race_report(measured: Measurements) -> Report:
    evidence = {
        "What subjects did": observed.play(measured),
        "Bias": bias.verdicts(measured),
        "Parts and their order": bias.parts(measured),
        "Stated plans": bias.stated_plans(measured),
        "How subjects play": model.rules(measured),
        "What moves them": model.effects(measured),
        "Choices against the equilibrium": observed.choices(measured),
        "Against rivals like the subjects": cost.against_rivals(measured),
        "Decision times": observed.times(measured),
        "The researcher's regressions": regression_tables(measured.regressions),
    }
    datasets = [Dataset("scored_decisions", measured.decisions, SCORED)]
    sections, findings, headline = [], ["There are no choices to measure."], None
    if len(measured.choices):
        datasets.append(Dataset("subjects", measured.subjects, SUBJECTS))
        sections = [_section(title, blocks) for title, blocks in evidence.items()]
        findings = list(sentences.findings(measured.treatments, measured.contrasts))
        headline = bias.headline(measured)
    sample = measured.sample.section(*bias.sensitivity(measured))
    return Report(
        title="Bias in the jeopardy race",
        findings=findings,
        sections=[*(section for section in sections if section.blocks), sample],
        datasets=datasets,
        simulated=is_simulated(measured.decisions),
        headline=headline,
        key_table="treatments",
    )


def _section(title: str, blocks: Iterator[Block]) -> Section:
    """Without the tables and figures for which the log has no data."""
    kept = [b for b in blocks if b and not (isinstance(b, ReportTable) and b.frame.empty)]
    return Section(title, kept if any(not isinstance(block, str) for block in kept) else [])
