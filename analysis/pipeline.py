"""From a researcher's files to findings and reports, for whichever games the files hold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.games import Findings, Game, Options
from analysis.logs.sources import Location, Sources, read_sources
from analysis.report import Report
from analysis.report.files import write_report
from analysis.statistics.regression import columns_in


@dataclass(frozen=True)
class Analysis:
    """The first game's results stand at the top, and any other's under that game's name."""

    findings: Mapping[str, Findings]

    @cached_property
    def reports(self) -> dict[str, Report]:
        return {game: findings.report() for game, findings in self.findings.items()}

    def to_dict(self) -> dict[str, Any]:
        (game, first), *others = self.findings.items()
        rest = {name: findings.to_dict() for name, findings in others}
        return dict(plain({"game": game, **first.to_dict(), **rest}))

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
) -> Analysis:
    """A formula applies to each game that has its variables."""
    sources = read_sources(*paths)
    games_for = {formula: _games_for(formula, sources) for formula in formulas}
    findings = {}
    for game in sources.games:
        own = tuple(formula for formula in formulas if game in games_for[formula])
        options = Options(sources.people(game), keep_interrupted, own)
        findings[game.name] = game.analyze(sources.log(game), options)
    analysis = Analysis(findings)
    if out is not None:
        analysis.write(out)
    return analysis


def _games_for(formula: str, sources: Sources) -> list[Game]:
    """Those with the most of its variables, so that one which no game has is still refused."""
    known = {}
    for game in sources.games:
        columns = {*game.scored.names, *map(str, sources.tables[game.codebook])}
        known[game] = len(columns_in(formula, list(columns)))
    return [game for game in known if known[game] == max(known.values())]


def plain(value: Any) -> Any:
    """The value as JSON data, with null for what is not a finite number."""
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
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
