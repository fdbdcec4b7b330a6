"""The analysis of a race's log, as DataFrames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.games import Options
from analysis.logs import moves as logs
from analysis.logs.rows import FILE, count
from analysis.logs.sources import Location
from analysis.race import describe
from analysis.race.audit import missing_turns
from analysis.race.game import prepare
from analysis.race.inference import Contrast, Estimate, Inference, TreatmentInference, estimate
from analysis.race.log import exclusions
from analysis.race.rivals import against_subjects
from analysis.race.scoring import DERIVED, score
from analysis.report import Report
from analysis.report.files import write_report
from analysis.statistics.attrition import attrition, exclusion_counts
from analysis.statistics.regression import regress
from solver.errors import unknown

_ESTIMATES = ("shortfall", "bias", "interior_shortfall", "interior_bias")
_TOTALS = {
    "choices": "counted",
    "too_cautious": "too_cautious",
    "too_bold": "too_bold",
    "win_probability_lost": "loss",
    "flagged_choices": "flagged",
}


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What `measure_bias` found. In every table, x_low and x_high bound the 95% interval of x."""

    decisions: pd.DataFrame
    """Every move of the log, scored."""
    _inference: Inference
    _options: Options
    _warnings: tuple[str, ...]

    @cached_property
    def choices(self) -> pd.DataFrame:
        """The decisions that the estimates use."""
        return self.decisions[self.decisions["counted"]]

    @property
    def treatments(self) -> pd.DataFrame:
        return _flat(self._treatments)

    @property
    def contrasts(self) -> pd.DataFrame:
        """The first treatment minus the second."""
        columns = ["first", "second", *_flat_names(_ESTIMATES), "verdict", "interior_verdict"]
        pairs = [
            {"first": each.treatments[0], "second": each.treatments[1], **_contrast(each)}
            for each in self._inference.contrasts
        ]
        return _flat(pairs).reindex(columns=columns)

    @property
    def models(self) -> pd.DataFrame:
        """Both models' fits to each treatment."""
        treatments = self._inference.treatments
        return _flat([{"treatment": t.treatment, **fit} for t in treatments for fit in _fits(t)])

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """Each subject's errors, and their estimates, shrunk toward their treatment's mean."""
        fitted = self._inference.subjects.drop(columns="cluster")
        keys = dict.fromkeys(["treatment", "participant"], "str")
        return describe.by_subject(self.choices).merge(fitted.astype(keys), "left", list(keys))

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """Win probabilities against rivals who play as the subjects did, and the bias's cost."""
        return against_subjects(self.choices, self._inference)

    def regress(self, formula: str, treatment: str | None = None) -> pd.DataFrame:
        """Least squares on the counted choices, clustered, such as "loss ~ game_number"."""
        choices = self.choices
        if treatment is not None:
            labels = [each.treatment for each in self._inference.treatments]
            if treatment not in labels:
                raise unknown("treatment", treatment, labels)
            choices = choices[choices["treatment"] == treatment]
        return regress(choices, formula)

    def write_report(self, out: Location) -> Path:
        """Writes report.html, with its tables, figures and data, and returns the page's path."""
        return write_report(self.report(), Path(out))

    def report(self) -> Report:
        from analysis.race.report import race_report

        return race_report(self, self._inference, self._options, self._warnings)

    def to_dict(self) -> dict[str, Any]:
        people = self._options.people
        return {
            "treatments": [_nested(entry) for entry in self._treatments],
            "contrasts": [
                _nested({"treatments": each.treatments, **_contrast(each)})
                for each in self._inference.contrasts
            ],
            "simulated": logs.is_simulated(self.decisions),
            "exclusions": exclusion_counts(self.decisions, self.decisions["excluded"]),
            "attrition": None if people is None else attrition(people),
            "sensitivity": self.sensitivity,
            "regressions": [
                {"formula": formula, "terms": terms} for formula, terms in self.regressions.items()
            ],
            "warnings": self._warnings,
        }

    @cached_property
    def regressions(self) -> dict[str, pd.DataFrame]:
        """The fit of each formula that `measure_bias` was given."""
        return {formula: self.regress(formula) for formula in self._options.formulas}

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """Treatments and contrasts with and without the interrupted games; empty if none is."""
        reasons, kept = self.decisions["excluded"], self._options.keep_interrupted
        if not (reasons == logs.INTERRUPTED).any():
            return pd.DataFrame()
        other = estimate(self.decisions[logs.is_counted(reasons, not kept)], details=False)
        both = {kept: self._inference, not kept: other}
        rows = [row for keep in (False, True) for row in _verdicts(both[keep], keep)]
        rows.sort(key=lambda row: (row["contrast"], row["treatment"]))
        return _flat(rows)

    def __repr__(self) -> str:
        columns = ["treatment", "subjects", "shortfall", *_flat_names(["bias"]), "verdict"]
        return str(self.treatments.reindex(columns=columns).round(2).to_string(index=False))

    @cached_property
    def _treatments(self) -> list[dict[str, Any]]:
        totals = self.choices.groupby("treatment").agg(
            subjects=("participant", "nunique"),
            **{name: (column, "sum") for name, column in _TOTALS.items()},
        )
        labels = [each.treatment for each in self._inference.treatments]
        counts = totals.reindex(labels, fill_value=0).to_dict("index")
        return [_treatment(each, counts[each.treatment]) for each in self._inference.treatments]


def measure_bias(
    log: pd.DataFrame, *, formulas: Sequence[str] = (), keep_interrupted: bool = False
) -> Results:
    """Audits a race's log, scores its choices and estimates each treatment's bias.

    `log` is what `read_log` returns, or any DataFrame with the log's columns. `formulas` are
    regressions for the report. `keep_interrupted` counts people's choices in games where the clock
    or a stand-in moved.
    """
    own = (formulas,) if isinstance(formulas, str) else tuple(formulas)
    return measure(prepare(log), Options(None, keep_interrupted, own))


def measure(log: pd.DataFrame, options: Options) -> Results:
    """`log` is already audited."""
    reasons = exclusions(log)
    turns = logs.is_counted(reasons, options.keep_interrupted)
    decisions = score(log)
    decisions = decisions.assign(counted=turns & decisions["choice"], excluded=reasons)
    decisions[FILE] = decisions[FILE].map({file: Path(file).name for file in log[FILE].unique()})
    results = Results(decisions, estimate(log[turns]), options, tuple(_warnings(log, decisions)))
    results.regressions  # noqa: B018 - a bad formula is refused before anything is written
    return results


def _warnings(log: pd.DataFrame, decisions: pd.DataFrame) -> Iterator[str]:
    if not decisions["counted"].any():
        yield "The log has no counted choice. The table of exclusions says why."
    if missing := missing_turns(log):
        yield f"The log skips {count(missing, 'turn')}. Those that remain agree with the rules."
    counted = decisions.loc[decisions["counted"], ["game", "cluster"]].drop_duplicates()
    if split := counted["game"][counted["game"].duplicated()].nunique():
        yield (
            f"Players from different clusters met in {count(split, 'game')}, so the clusters are "
            "not independent, and the intervals may be too narrow."
        )
    if replaced := [column.name for column in DERIVED if column.name in log]:
        yield f"The analysis replaces these columns of the log with its own: {', '.join(replaced)}."


def _treatment(result: TreatmentInference, counts: dict[str, Any]) -> dict[str, Any]:
    return {
        "treatment": result.treatment,
        "clusters": result.groups,
        **counts,
        **{name: getattr(result, name) for name in _ESTIMATES},
        "verdict": result.verdict,
        "models": _fits(result),
        "comparison": result.comparison and vars(result.comparison),
        "set_aside": result.set_aside,
        "notes": result.notes,
    }


def _fits(result: TreatmentInference) -> list[dict[str, Any]]:
    return [vars(fit) for fit in result.fits.values()]


def _contrast(result: Contrast) -> dict[str, Any]:
    names = (*_ESTIMATES, "verdict", "interior_verdict", "notes")
    return {name: getattr(result, name) for name in names}


def _verdicts(inference: Inference, kept: bool) -> Iterator[dict[str, Any]]:
    named: list[tuple[str, TreatmentInference | Contrast]] = [
        *((each.treatment, each) for each in inference.treatments),
        *((" minus ".join(each.treatments), each) for each in inference.contrasts),
    ]
    for name, each in named:
        yield {
            "treatment": name,
            "contrast": isinstance(each, Contrast),
            "interrupted_games": "kept" if kept else "left out",
            "shortfall": each.shortfall,
            "bias": each.bias,
            "verdict": each.verdict,
        }


def _nested(value: Any) -> Any:
    if isinstance(value, Estimate):
        return {"estimate": value.estimate, "low": value.low, "high": value.high}
    if isinstance(value, dict):
        return {key: _nested(item) for key, item in value.items()}
    return [_nested(item) for item in value] if isinstance(value, list) else value


def _flat(entries: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Each estimate becomes three columns. What is no single value is left out."""
    rows = []
    for entry in entries:
        row: dict[str, Any] = {}
        for name, value in entry.items():
            if isinstance(value, Estimate):
                row.update(zip(_flat_names([name]), _nested(value).values(), strict=True))
            elif not isinstance(value, list | tuple | dict | None):
                row[name] = value
        rows.append(row)
    return pd.DataFrame(rows)


def _flat_names(names: Sequence[str]) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_low", "_high")]
