"""The one kind of findings that every game's analysis returns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Final

import pandas as pd

from analysis.logs.moves import is_simulated
from analysis.logs.sample import Sample
from analysis.report import Dataset, Report
from analysis.statistics.estimate import Estimate
from design.codebook import Codebook, Column

ESTIMATES: Final = Codebook(
    "estimates.csv",
    "Every estimate",
    (
        Column("quantity", "label", "Its name in the JSON, such as bias or rules.fixed aim."),
        Column("treatment", "label", "The treatment, or the first of a contrast."),
        Column("second", "label", "In a contrast, the treatment that is subtracted."),
        Column("estimate", "number", "The estimate."),
        Column("std_error", "number", "Its standard error, from the adjusted jackknife."),
        Column("low", "number", "The lower end of its 95% interval."),
        Column("high", "number", "The upper end."),
        Column("p_value", "number", "Two-sided, against zero, and not adjusted."),
        Column("simulated", "flag", "1 if the subjects were simulated."),
    ),
)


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
    """

    treatments: Sequence[Mapping[str, Any]]
    contrasts: Sequence[Mapping[str, Any]]
    sample: Sample
    make_report: Callable[["Findings"], Report]
    regressions: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def estimates(self) -> pd.DataFrame:
        """Every estimate of a treatment, a contrast or a regression, as one long table."""
        rows = [
            {"quantity": name, "treatment": first, "second": second, **asdict(value)}
            for entry in (*self.treatments, *self.contrasts)
            for first, second in [entry.get("treatments") or (entry["treatment"], "")]
            for name, value in _estimates_in(entry)
        ]
        for formula, fit in self.regressions.items():
            terms = fit.rename(columns={"estimate_low": "low", "estimate_high": "high"})
            rows += terms.assign(quantity=f"{formula}: " + terms["term"]).to_dict("records")
        table = pd.DataFrame(rows, columns=ESTIMATES.names).dropna(subset="estimate")
        table = table.fillna({"treatment": "", "second": ""}).reset_index(drop=True)
        return table.assign(simulated=int(is_simulated(self.sample.log)))

    @property
    def all_warnings(self) -> list[str]:
        """With those of the regressions."""
        omitted = [
            f"In {formula!r}, {term} is omitted: it follows from the other terms or fixed effects."
            for formula, fit in self.regressions.items()
            for term in fit.attrs.get("omitted", ())
        ]
        return [*self.warnings, *omitted]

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
                {"formula": formula, "terms": terms, "omitted": terms.attrs.get("omitted", [])}
                for formula, terms in self.regressions.items()
            ],
            "warnings": self.all_warnings,
            **self.details,
        }

    def report(self) -> Report:
        """The report, with these warnings and the table of estimates."""
        report = self.make_report(self)
        datasets = [*report.datasets, Dataset("estimates", self.estimates, ESTIMATES)]
        return replace(report, warnings=self.all_warnings, datasets=datasets)


def one_cluster_warnings(treatments: Iterable[Mapping[str, Any]]) -> list[str]:
    alone = [each["treatment"] for each in treatments if each["clusters"] < 2]
    return [f"{label}: one cluster gives no intervals." for label in alone]


def _estimates_in(entry: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, Estimate]]:
    for name, value in entry.items():
        if isinstance(value, Estimate):
            yield within + name, value
        elif isinstance(value, Mapping):
            yield from _estimates_in(value, f"{within}{name}.")
