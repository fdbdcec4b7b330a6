"""From a researcher's files to findings and reports, for whichever games the files hold."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.findings import Findings
from analysis.games import GameAnalysis, Options
from analysis.logs.faults import SkippedGame
from analysis.logs.moves import screened
from analysis.logs.people import PRICE_LISTS
from analysis.logs.read import read_sources
from analysis.logs.reading import Reading
from analysis.logs.sources import Location, Sources
from analysis.report import Report, ReportTable, Section
from analysis.report.files import write_report
from analysis.statistics.estimate import Estimate
from analysis.statistics.formulas import columns_in
from solver.errors import InputError


@dataclass(frozen=True)
class Analysis:
    """The findings for each game, by its name."""

    findings: Mapping[str, Findings]
    skipped: Mapping[str, Sequence[SkippedGame]]

    @cached_property
    def reports(self) -> dict[str, Report]:
        return {
            game: _with_skipped(findings.report(), self.skipped[game])
            for game, findings in self.findings.items()
        }

    @property
    def warnings(self) -> list[str]:
        """Every game's, and a line for each skipped game."""
        found = [
            warning for findings in self.findings.values() for warning in findings.all_warnings
        ]
        return [*dict.fromkeys(found), *(str(g) for games in self.skipped.values() for g in games)]

    def noting(self, warning: str) -> "Analysis":
        """With one more warning in the first game's report."""
        name, first = next(iter(self.findings.items()))
        noted = replace(first, warnings=[warning, *first.warnings])
        return replace(self, findings={**self.findings, name: noted})

    def to_dict(self) -> dict[str, Any]:
        """Each game's results are in `games`. The first's are also at the top."""
        games = {
            name: plain({**findings.to_dict(), "skipped_games": self.skipped[name]})
            for name, findings in self.findings.items()
        }
        first = next(iter(games))
        return {"game": first, **games[first], "games": games}

    def write(self, out: Path) -> list[Path]:
        """Returns the reports' pages."""
        return [
            write_report(report, out / game if number else out)
            for number, (game, report) in enumerate(self.reports.items())
        ]


def analyze_files(
    paths: Sequence[Location],
    out: Path | None = None,
    *,
    formulas: Sequence[str] = (),
    keep_interrupted: bool = False,
    primary: str | tuple[str, str] | None = None,
    rules: Sequence[Path] = (),
    reading: Reading | None = None,
) -> Analysis:
    """Reads the files, analyses them as `analyze_sources` does, and writes the reports to `out`."""
    sources = read_sources(*paths, reading=reading)
    analysis = analyze_sources(sources, formulas, keep_interrupted, primary, rules)
    if out is not None:
        analysis.write(out)
    return analysis


def analyze_sources(
    sources: Sources,
    formulas: Sequence[str] = (),
    keep_interrupted: bool = False,
    primary: str | tuple[str, str] | None = None,
    rules: Sequence[Path] = (),
) -> Analysis:
    """A formula applies to each game that has its variables, and `primary` to each that has both
    its treatments. As text, a comma separates those. `rules` are files of rules of behaviour."""
    games_for = {formula: _games_for(formula, sources) for formula in formulas}
    logs = {game: sources.log(game) for game in sources.games}
    labels = {game: set(log["treatment"].unique()) for game, log in logs.items()}
    pair = primary_among(primary, sources.primary, labels.values())
    if rules and not any(game.load_rules for game in logs):
        raise InputError("--rules gives rules of behaviour, which no game in these logs can fit.")
    unmet = []
    if sources.primary and not pair:
        unmet = [
            "No log has both sides of the primary contrast, {!r} and {!r}.".format(*sources.primary)
        ]
    findings = {}
    for game, log in logs.items():
        options = Options(
            sources.people(game),
            keep_interrupted,
            tuple(formula for formula in formulas if game in games_for[formula]),
            pair if pair and labels[game].issuperset(pair) else None,
            tuple(rule for file in rules if game.load_rules for rule in game.load_rules(file)),
            set(pair or ()) == set(sources.primary or ()),
            sources.exclude_flags,
            sources.tables.get(PRICE_LISTS),
        )
        found = game.analyze(screened(log, sources.exclude_flags), options)
        warnings = [*sources.warnings(game), *unmet, *found.warnings]
        findings[game.name] = replace(found, warnings=warnings)
    return Analysis(findings, {g.name: sources.skipped.get(g.codebook, ()) for g in logs})


def primary_among(
    named: str | tuple[str, str] | None,
    default: tuple[str, str] | None,
    games: Collection[set[str]],
) -> tuple[str, str] | None:
    """The contrast that was named, or else the default if a game has both its treatments.

    A label may hold commas itself, so each comma is tried as the one between the two.
    """
    if named is None:
        return default if default and any(labels.issuperset(default) for labels in games) else None
    if isinstance(named, str):
        commas = [at for at, letter in enumerate(named) if letter == ","]
        pairs = [(named[:at].strip(), named[at + 1 :].strip()) for at in commas]
    else:
        pairs = [named]
    for pair in pairs:
        if pair[0] != pair[1] and any(labels.issuperset(pair) for labels in games):
            return pair
    known = "; ".join(", ".join(map(repr, sorted(labels))) for labels in games)
    raise InputError(
        f"The primary contrast must be two treatments of one game, as FIRST,SECOND, and not "
        f"{named!r}. The logs have: {known}."
    )


def _games_for(formula: str, sources: Sources) -> list[GameAnalysis]:
    """Those with the most of its variables, so that one which no game has is still refused."""
    known = {}
    for game in sources.games:
        columns = {*game.scored.names, *game.outcomes, *map(str, sources.tables[game.codebook])}
        known[game] = len(columns_in(formula, list(columns)))
    return [game for game in known if known[game] == max(known.values())]


def _with_skipped(report: Report, skipped: Sequence[SkippedGame]) -> Report:
    if not skipped:
        return report
    games = pd.DataFrame(skipped).drop(columns=["session"] * (not any(g.session for g in skipped)))
    note = "Each has a row that cannot be right. The first such row that was found is named."
    table = ReportTable("skipped_games", "Games left out", games, note, {"line": "d"})
    return replace(report, sections=[*report.sections, Section("Faulty games", [table], True)])


def plain(value: Any) -> Any:
    """The value as JSON data, with null for what is not a finite number."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if isinstance(value, Estimate):
        return value.to_json()
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return plain(value.item())
    unknown = value is pd.NA or (isinstance(value, float) and not math.isfinite(value))
    return None if unknown else value
