"""The analysis of a race's log, as DataFrames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.findings import Findings
from analysis.games import Options
from analysis.logs import moves as logs
from analysis.logs.origin import people_of, primary_of
from analysis.logs.rows import FILE, count
from analysis.logs.sources import Location
from analysis.race.audit import missing_turns, prepare
from analysis.race.foreign import restoration_warnings
from analysis.race.log import exclusions
from analysis.race.measurements import Measurements
from analysis.race.scoring import DERIVED, score
from analysis.race.tables import contrast_table, estimate_table, play_table, rows_by_name
from analysis.report import Report
from analysis.report.files import write_report
from analysis.statistics.estimate import Estimate
from solver.errors import InputError, unknown


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What `measure_bias` found.

    In every table, an estimate x comes with x_low and x_high, which bound its 95% interval, and
    with x_std_error and x_p_value.
    """

    _measured: Measurements
    _warnings: tuple[str, ...]

    @property
    def decisions(self) -> pd.DataFrame:
        """Every move of the log, scored."""
        return self._measured.decisions

    @property
    def choices(self) -> pd.DataFrame:
        """The decisions that the estimates use."""
        return self._measured.choices

    @property
    def treatments(self) -> pd.DataFrame:
        """Each treatment's bias, verdict, tracking and dice a turn."""
        return estimate_table(self._measured.treatments)

    @property
    def contrasts(self) -> pd.DataFrame:
        """The first treatment minus the second."""
        return contrast_table(self._measured.contrasts)

    @property
    def play(self) -> pd.DataFrame:
        """What subjects did, from no model, beside equilibrium play from the same positions."""
        return play_table(self._measured.treatments)

    @property
    def rules(self) -> pd.DataFrame:
        """The share of each treatment's subjects who follow each rule."""
        return rows_by_name(self._measured.treatments, "rules", "rule", "share")

    @property
    def effects(self) -> pd.DataFrame:
        """What moves a person's aim, in points, and positive toward caution."""
        return rows_by_name(self._measured.treatments, "effects", "effect", "points")

    @property
    def models(self) -> pd.DataFrame:
        """The shifted equilibrium fitted alone, with threshold noise and with logit noise."""
        treatments = self._measured.treatments
        return estimate_table(
            [{"treatment": t["treatment"], **fit} for t in treatments for fit in t["models"]]
        )

    @property
    def subjects(self) -> pd.DataFrame:
        """Each subject's errors, likeliest rule, estimates and covariates, in each treatment."""
        return self._measured.subjects

    @property
    def rivals(self) -> pd.DataFrame:
        """Win probabilities against rivals who play as the subjects did, and the bias's cost."""
        return self._measured.rivals

    @property
    def sensitivity(self) -> pd.DataFrame:
        """Treatments and contrasts with and without the interrupted games; empty if none is."""
        return estimate_table(self._measured.sensitivity)

    @property
    def regressions(self) -> dict[str, pd.DataFrame]:
        """The fit of each formula that `measure_bias` was given."""
        return self._measured.regressions

    def regress(self, formula: str, treatment: str | None = None) -> pd.DataFrame:
        """Least squares, with intervals clustered by matching group.

        Parameters
        ----------
        formula : str
            Such as "loss ~ game_number", on the counted choices. With an outcome that only
            `subjects` has, as in "bias ~ survey_age", each of its rows is one observation.
        treatment : str, optional
            Use only this treatment's rows.

        Returns
        -------
        DataFrame
            A row for each term.
        """
        return self._measured.regress(formula, treatment)

    def write_report(self, out: Location) -> Path:
        """Writes report.html, with its tables, figures and data.

        Parameters
        ----------
        out : str or Path
            The folder to write to.

        Returns
        -------
        Path
            The page.
        """
        return write_report(self.report(), Path(out))

    def report(self) -> Report:
        """The report's sentences, tables and figures, before they are written."""
        return self.findings.report()

    def to_dict(self) -> dict[str, Any]:
        """The keys of `jrg analyze --json`, with some of the values as DataFrames."""
        return dict(_nested(self.findings.to_dict()))

    @cached_property
    def findings(self) -> Findings:
        """The results in the form that all games share."""
        measured = self._measured
        return Findings(
            measured.treatments,
            measured.contrasts,
            measured.sample,
            self._make_report,
            measured.regressions,
            self._warnings,
            {"sensitivity": self.sensitivity},
        )

    def _make_report(self, _: Findings) -> Report:
        from analysis.race.report import race_report

        return race_report(self._measured)

    def __repr__(self) -> str:
        columns = ["treatment", "subjects", "shortfall", "bias", "bias_low", "bias_high", "verdict"]
        return str(self.treatments.reindex(columns=columns).round(2).to_string(index=False))


def measure_bias(
    log: pd.DataFrame,
    *,
    formulas: Sequence[str] = (),
    keep_interrupted: bool = False,
    primary: Sequence[str] | None = None,
    rules: Sequence[Any] = (),
) -> Results:
    """Audits a race's log, scores its choices and estimates each treatment's bias.

    Parameters
    ----------
    log : DataFrame
        What `read_log` returns, or any table with the log's columns.
    formulas : sequence of str
        Regressions for the report, as `Results.regress` takes them.
    keep_interrupted : bool
        Whether to count people's choices in games where the clock or a stand-in moved.
    primary : pair of str, optional
        The two treatments of the contrast that was named in advance. The other contrasts are
        adjusted for their number. By default it is the design's, if the log came from an export.
    rules : sequence of Rule
        Your own rules of behaviour, to fit beside ours.

    Returns
    -------
    Results

    Examples
    --------
    >>> from analysis.simulation import Population, simulate
    >>> from design.configs import load_design
    >>> log = simulate(load_design("two_players"), Population(bias=4), subjects=24, seed=1)
    >>> list(measure_bias(log).treatments["verdict"])
    ['cautious']
    """
    own = (formulas,) if isinstance(formulas, str) else tuple(formulas)
    audited = prepare(log)
    named = primary_of(log) if primary is None else _checked_pair(primary, audited)
    return measure(audited, Options(people_of(log), keep_interrupted, own, named, tuple(rules)))


def measure(log: pd.DataFrame, options: Options) -> Results:
    """`log` is already audited."""
    reasons = exclusions(log)
    decisions = score(log)
    counted = logs.is_counted(reasons, options.keep_interrupted) & decisions["choice"]
    decisions = decisions.assign(counted=counted, excluded=reasons)
    decisions[FILE] = decisions[FILE].map({file: Path(file).name for file in log[FILE].unique()})
    measured = Measurements(decisions, options)
    # Fitted now, so that a bad rule or formula is refused before anything is written.
    _ = measured.inference, measured.regressions
    return Results(measured, tuple(_warnings(log, measured)))


def _checked_pair(primary: Sequence[str], log: pd.DataFrame) -> tuple[str, str]:
    if isinstance(primary, str) or len(primary) != 2 or primary[0] == primary[1]:
        raise InputError(f"The primary contrast needs two different treatments, not {primary!r}.")
    labels = list(log["treatment"].unique())
    for label in primary:
        if label not in labels:
            raise unknown("treatment", str(label), labels)
    return primary[0], primary[1]


def _warnings(log: pd.DataFrame, measured: Measurements) -> Iterator[str]:
    if measured.choices.empty:
        yield "The log has no counted choice. The table of exclusions says why."
    yield from restoration_warnings(log)
    if missing := missing_turns(log):
        yield f"The log skips {count(missing, 'turn')}. Those that remain agree with the rules."
    counted = measured.choices[["game", "cluster"]].drop_duplicates()
    if split := counted["game"][counted["game"].duplicated()].nunique():
        yield (
            f"Players from different clusters met in {count(split, 'game')}, so the clusters are "
            "not independent, and the intervals may be too narrow."
        )
    if replaced := [column.name for column in DERIVED if column.name in log]:
        yield f"The analysis replaces these columns of the log with its own: {', '.join(replaced)}."


def _nested(value: Any) -> Any:
    if isinstance(value, Estimate):
        return dict(vars(value))
    if isinstance(value, dict):
        return {key: _nested(item) for key, item in value.items()}
    return [_nested(item) for item in value] if isinstance(value, list) else value
