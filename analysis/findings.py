"""The one kind of findings that every game's analysis returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from analysis.logs.moves import is_simulated
from analysis.logs.sample import Sample
from analysis.report import Report
from analysis.statistics.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Findings:
    """What the analysis of one game's log found. Every estimate in it is an `Estimate`.

    Parameters
    ----------
    treatments : sequence of mappings
        For each treatment, its label as "treatment", and its counts and estimates by name.
    contrasts : sequence of mappings
        For each pair, their labels as "treatments", and the first's estimates less the second's.
    sample : Sample
        Who took part and which moves count. Attrition and exclusions follow from it.
    make_report : callable
        Makes the report from these findings, if one is asked for.
    regressions : mapping
        The fit of each of the researcher's formulas.
    warnings : sequence of str
        They reach the terminal, the JSON and the report from here.
    details : mapping
        The game's further keys for the JSON.
    released : mapping
        Keys that have another form outside `games.NAME` in the JSON, for older scripts.
    """

    treatments: Sequence[Mapping[str, Any]]
    contrasts: Sequence[Mapping[str, Any]]
    sample: Sample
    make_report: Callable[["Findings"], Report]
    regressions: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    released: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. It may still hold Estimates, DataFrames, NaN and numpy's types."""
        return {
            "simulated": is_simulated(self.sample.log),
            "treatments": self.treatments,
            "contrasts": self.contrasts,
            "exclusions": self.sample.exclusions,
            "attrition": self.sample.attrition,
            "attrition_by_part": self.sample.by_part,
            "regressions": [
                {"formula": formula, "terms": terms} for formula, terms in self.regressions.items()
            ],
            "warnings": self.warnings,
            **self.details,
        }

    def report(self) -> Report:
        """The report, with these warnings."""
        return replace(self.make_report(self), warnings=self.warnings)


def as_table(entries: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each entry. An estimate x becomes the columns x, x_low and x_high."""
    rows = []
    for entry in entries:
        row: dict[str, Any] = {}
        for name, value in entry.items():
            if isinstance(value, Estimate):
                row |= {name: value.estimate, f"{name}_low": value.low, f"{name}_high": value.high}
            else:
                row[name] = value
        rows.append(row)
    return pd.DataFrame(rows)
