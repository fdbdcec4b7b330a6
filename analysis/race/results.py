"""The analysis of a race's log, from its moves to its estimates.

moves -> `score` -> choices and `turn_table` -> `estimate` and `play.measures` -> findings
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.findings import Findings
from analysis.games import Options
from analysis.logs import moves as logs
from analysis.logs.origin import options_of
from analysis.logs.rows import FILE, count
from analysis.logs.sample import Sample
from analysis.logs.sources import Location
from analysis.race import assigned, play
from analysis.race.audit import missing_turns, prepare
from analysis.race.foreign import restoration_warnings
from analysis.race.inference import Inference, estimate
from analysis.race.log import exclusions
from analysis.race.play import DICE, DICE_UP_TO_GOAL, Measure
from analysis.race.rivals import against_subjects
from analysis.race.scoring import DERIVED, score
from analysis.race.subjects import SUBJECTS, flags_by_person, solver_like, subject_table
from analysis.race.turns import finished_games, turn_table
from analysis.report import Report
from analysis.report.files import write_report
from analysis.statistics.contrasts import Entry, Pair, Parts, Quantities, pairs_of
from analysis.statistics.estimate import Estimate, estimate_table
from analysis.statistics.formulas import columns_in, family_of
from analysis.statistics.jackknife import mean
from analysis.statistics.regression import regress, statsmodels_fit
from design.flags import SOLVER_LIKE
from solver.errors import InputError, unknown

_PERSON = ["treatment", "participant"]
_SIZES = (
    "shortfall",
    "bias",
    "bias_up_to_goal",
    "interior_shortfall",
    "interior_bias",
    "tracking",
    DICE,
)
_UNTESTED = {DICE: Estimate(), DICE_UP_TO_GOAL: Estimate(), "p_value": float("nan")}
"""Single choices, which start at a turn total, have no dice a turn."""
_CONTRAST_COLUMNS = (
    *("first", "second", *(column for name in _SIZES for column in Estimate().columns(name))),
    *("p_value", "rank_p_value", "verdict", "interior_verdict", "paired", "primary"),
    *("adjusted_p_dice_per_turn", "adjusted_p_bias"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What `measure_bias` found.

    In every table, an estimate x comes with x_low and x_high, which bound its 95% interval, and
    with x_std_error and x_p_value. `decisions` is every move of the log, scored, and `options` are
    what `measure_bias` was given.
    """

    decisions: pd.DataFrame
    options: Options
    _warnings: tuple[str, ...] = ()
    _copiers: frozenset[str] = frozenset()
    """Those who were left out as solver_like."""

    @cached_property
    def moves(self) -> pd.DataFrame:
        """The counted choices, and the opening rolls of their turns."""
        return self.decisions[self._counts]

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The decisions that the estimates use, with flags as True and False."""
        return self.decisions[self.decisions["counted"]]

    @cached_property
    def choices(self) -> pd.DataFrame:
        """The same with flags as 1 and 0, which statsmodels takes as an outcome."""
        return _flags_as_numbers(self.counted)

    @cached_property
    def turns(self) -> pd.DataFrame:
        """Each counted turn: its benchmark, the interval in which its aim lay, and its outcome."""
        turns = _flags_as_numbers(turn_table(self.decisions, self._counts))
        covariates = [n for n in self.subjects if not SUBJECTS.find(n) and n not in turns]
        return (
            turns.merge(self.subjects[[*_PERSON, *covariates]], "left", _PERSON)
            if covariates
            else turns.reset_index(drop=True)
        )

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """Each subject's errors, likeliest rule, estimates and covariates, in each treatment."""
        return subject_table(self.choices, self.inference.tables["subjects"], self._flags)

    @property
    def estimates(self) -> pd.DataFrame:
        """Every estimate, as one long table."""
        return self.findings.estimates

    @property
    def treatments(self) -> pd.DataFrame:
        """Each treatment's bias, verdict, tracking and dice a turn."""
        optional = ["fixed_aim", "stated_plans", "behind"]
        return estimate_table(self.findings.treatments).drop(columns=optional, errors="ignore")

    @property
    def contrasts(self) -> pd.DataFrame:
        """The first treatment minus the second."""
        rows = (
            dict(zip(("first", "second"), each["treatments"], strict=True))
            | dict(each)
            | {f"adjusted_p_{name}": p for name, p in each["adjusted_p_values"].items()}
            for each in self.findings.contrasts
        )
        return estimate_table(rows).reindex(columns=list(_CONTRAST_COLUMNS))

    @property
    def play(self) -> pd.DataFrame:
        """What subjects did, from no model, beside equilibrium play from the same positions."""
        return estimate_table(
            {"treatment": each["treatment"], "measure": name, **values}
            for each in self.findings.treatments
            for name, values in each["play"].items()
        )

    @property
    def rules(self) -> pd.DataFrame:
        """The share of each treatment's subjects whom each rule fits best."""
        return self._by_name("rules", "rule", "share")

    @property
    def effects(self) -> pd.DataFrame:
        """What moves a person's aim, in points, and positive toward caution."""
        return self._by_name("effects", "effect", "points")

    @property
    def variants(self) -> pd.DataFrame:
        """The mixture in full: each variant's share, bias, spread and noise, as for `jrg power`."""
        return self.inference.tables["variants"]

    @cached_property
    def positions(self) -> pd.DataFrame:
        """The benchmark and the mean aim at each assigned start."""
        return assigned.positions(self.turns)

    @cached_property
    def willingness(self) -> pd.DataFrame:
        """What each person would pay for a method, beside what it is worth to them."""
        lists = self.options.price_lists
        return pd.DataFrame() if lists is None else assigned.willingness(lists, self.choices)

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """Win probabilities against rivals who play as the subjects did, and the bias's cost."""
        return against_subjects(
            self.counted[self.counted["assigned"] == 0], self.inference.treatments
        )

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """Treatments and contrasts with and without the interrupted games; empty if none is."""
        if not (self.decisions["excluded"] == logs.INTERRUPTED).any():
            return pd.DataFrame()
        samples = {
            name: self.decisions[logs.is_counted(self.decisions["excluded"], keep)]
            for name, keep in (("left out", False), ("kept", True))
        }
        return self._verdicts("interrupted_games", samples)

    @cached_property
    def screening(self) -> pd.DataFrame:
        """Treatments and contrasts with and without the flagged people; empty if none is."""
        if not (flagged := set(self._flags.index[self._flags != ""])):
            return pd.DataFrame()
        reasons = exclusions(self.decisions.drop(columns=logs.SCREENED_OUT, errors="ignore"))
        everyone = self.decisions[logs.is_counted(reasons, self.options.keep_interrupted)]
        rest = everyone[~everyone["participant"].isin(flagged)]
        return self._verdicts("flagged_people", {"kept": everyone, "left out": rest})

    @cached_property
    def regressions(self) -> dict[str, pd.DataFrame]:
        """The fit of each formula that `measure_bias` was given."""
        return {formula: self.regress(formula) for formula in self.options.formulas}

    def regress(self, formula: str, treatment: str | None = None) -> pd.DataFrame:
        """A regression, with the adjusted jackknife's intervals over matching groups.

        Parameters
        ----------
        formula : str
            Such as "loss ~ game_number", on the counted choices. It may begin with a family:
            "logit:", "probit:", "mixed:", or "interval:", which explains each turn's `aim`. With an
            outcome that only `subjects` has, as in "bias ~ survey_age", those are the rows.
        treatment : str, optional
            Use only this treatment's rows.

        Returns
        -------
        DataFrame
            A row for each term.
        """
        return regress(self._rows_for(formula, treatment), formula)

    def fit(self, formula: str, treatment: str | None = None) -> Any:
        """The same regression as a fitted statsmodels result, for margins, predictions and tests.

        Its standard errors are statsmodels' own: clustered, except in a mixed model. With few
        groups they are too small, so report those of `regress`.

        Parameters
        ----------
        formula, treatment
            As for `regress`.
        """
        return statsmodels_fit(self._rows_for(formula, treatment), formula)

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
        parts = Parts(self.turns, lambda: self._first_parts, self._among)
        dice: Quantities = {
            label: {name: own[name].observed for name in (DICE, DICE_UP_TO_GOAL) if name in own}
            for label, own in self.measures.items()
        }
        tested = DICE if any(dice.values()) else ""
        pairs = pairs_of(self.moves)
        return Findings(
            [self._treatment(fitted) for fitted in self.inference.treatments.values()],
            [
                _UNTESTED | c
                for c in self.inference.contrasts(pairs, self.options.primary, dice, parts, tested)
            ],
            Sample(self.decisions, self.decisions["excluded"], self.options.people),
            self._make_report,
            self.regressions,
            self._warnings,
            {
                "sensitivity": self.sensitivity,
                "screening": self.screening,
                "positions": self.positions,
                "demand": assigned.demand(self.willingness),
            },
        )

    @cached_property
    def inference(self) -> Inference:
        """The mixture's fit, from which the tables above are taken."""
        return estimate(self.moves, rules=self.options.rules)

    @cached_property
    def measures(self) -> dict[str, dict[str, Measure]]:
        """By treatment, the measures of `play` before they become intervals."""
        games = finished_games(self.decisions, self.turns)
        return {
            label: play.measures(own, games[games["treatment"] == label])
            for label, own in self.turns.groupby("treatment")
        }

    @cached_property
    def _counts(self) -> pd.Series:
        return logs.is_counted(self.decisions["excluded"], self.options.keep_interrupted)

    @cached_property
    def _flags(self) -> pd.Series:
        copiers = solver_like(self.choices, self.inference.tables["subjects"]) | self._copiers
        return flags_by_person(self.decisions[self.decisions["actor"] != "computer"], copiers)

    def _treatment(self, fitted: Entry) -> Entry:
        label = fitted["treatment"]
        subjects, moves, turns = (
            t[t["treatment"] == label] for t in (self.subjects, self.moves, self.turns)
        )
        measures = {name: _described(name, each) for name, each in self.measures[label].items()}
        dice = measures.get(DICE, {"observed": Estimate(), "equilibrium": float("nan")})
        games = turns.groupby(["cluster", "participant", "game"], as_index=False)["loss"].sum()
        totals = ("choices", "too_cautious", "too_bold", "win_probability_lost")
        return {
            "treatment": label,
            "method": " or ".join(sorted(moves["method"].unique())),
            "subjects": len(subjects),
            "turns": len(turns),
            **{name: subjects[name].sum() for name in totals},
            "flagged_choices": (moves["flagged"] & moves["choice"]).sum(),
            **fitted,
            DICE: dice["observed"],
            f"equilibrium_{DICE}": dice["equilibrium"],
            "loss_per_game": mean(games["loss"], games["cluster"]).estimate(),
            "play": measures,
            "stated_plans": play.adherence(moves) | (fitted["stated_plans"] or {}) or None,
            "behind": assigned.effect_of_being_behind(turns),
        }

    @cached_property
    def _first_parts(self) -> Quantities:
        fitted = self._refit(self.moves[self.moves["part"] == 1]).quantities
        dice = _dice(self.turns[self.turns["part"] == 1])
        return {label: {"bias": own["bias"], **dice[label]} for label, own in fitted.items()}

    def _among(self, clusters: pd.Index) -> Quantities:
        """For the effect of order, each subject's own estimate stands in for a new fit."""
        subjects, turns = (t[t["cluster"].isin(clusters)] for t in (self.subjects, self.turns))
        own = {label: subjects[subjects["treatment"] == label] for label in self.measures}
        dice = _dice(turns, list(own))
        return {
            t: {"bias": mean(rows["bias"], rows["cluster"]), **dice[t]} for t, rows in own.items()
        }

    def _refit(self, moves: pd.DataFrame) -> Inference:
        if moves.index.equals(self.moves.index):
            return self.inference
        return estimate(moves, details=False, rules=self.options.rules)

    def _verdicts(self, column: str, samples: dict[str, pd.DataFrame]) -> pd.DataFrame:
        rows = []
        for name, moves in samples.items():
            fitted, people = self._refit(moves), moves.groupby("treatment")["participant"].nunique()
            for each in (*fitted.treatments.values(), *fitted.contrasts(pairs_of(moves))):
                label = each.get("treatment") or " minus ".join(each["treatments"])
                row = {"treatment": label, "contrast": "treatments" in each, column: name}
                rows.append(
                    row
                    | {"subjects": people.get(label)}
                    | {n: each[n] for n in ("shortfall", "bias", "verdict")}
                )
        table = estimate_table(sorted(rows, key=lambda row: (row["contrast"], row["treatment"])))
        return table.astype({"subjects": "Int64"}) if rows else table

    def _rows_for(self, formula: str, treatment: str | None) -> pd.DataFrame:
        family, rest = family_of(formula)
        rows = self.turns if family == "interval" else self.choices
        personal = [name for name in self.subjects if name not in rows]
        if family != "interval" and columns_in(rest.partition("~")[0], personal):
            rows = self.subjects
        else:
            rows = rows.merge(self.subjects[[*_PERSON, *columns_in(rest, personal)]], on=_PERSON)
        if treatment is None:
            return rows
        if treatment not in self.inference.treatments:
            raise unknown("treatment", treatment, self.inference.treatments)
        return rows[rows["treatment"] == treatment]

    def _by_name(self, key: str, kind: str, size: str) -> pd.DataFrame:
        table = estimate_table(
            {"treatment": label, kind: name, size: value}
            for label, each in self.inference.treatments.items()
            for name, value in each[key].items()
            if pd.notna(value.estimate)
        )
        types = {"treatment": "str", kind: "str"} | dict.fromkeys(
            Estimate().columns(size), "float64"
        )
        return table.reindex(columns=list(types)).astype(types)

    def _make_report(self, _: Findings) -> Report:
        from analysis.race.report import race_report

        return race_report(self)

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
        The two treatments of the primary contrast. The other contrasts are adjusted for their
        number. By default it is the design's, if the log came from an export.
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
    audited, options = prepare(log), options_of(log)
    if primary is not None:
        named = _checked_pair(primary, audited)
        options = replace(
            options, primary=named, in_advance=set(named) == set(options.primary or ())
        )
    options = replace(options, keep_interrupted=keep_interrupted, formulas=own, rules=tuple(rules))
    return measure(logs.screened(audited, options.exclude_flags), options)


def measure(log: pd.DataFrame, options: Options) -> Results:
    """`log` is already audited."""
    scored = score(log)
    scored[FILE] = scored[FILE].map({file: Path(file).name for file in log[FILE].unique()})
    results = _counted(log, scored, options)
    if SOLVER_LIKE in options.exclude_flags:
        copiers = solver_like(results.choices, results.inference.tables["subjects"])
        scored[logs.SCREENED_OUT] |= scored["participant"].isin(copiers)
        results = replace(_counted(log, scored, options), _copiers=frozenset(copiers))
    # Fitted now, so that a bad rule or formula is refused before anything is written.
    _ = results.inference, results.regressions
    return results


def _counted(log: pd.DataFrame, scored: pd.DataFrame, options: Options) -> Results:
    reasons = exclusions(scored)
    counted = logs.is_counted(reasons, options.keep_interrupted) & scored["choice"]
    decisions = scored.assign(counted=counted, excluded=reasons)
    return Results(decisions, options, tuple(_warnings(log, decisions[counted])))


def _dice(turns: pd.DataFrame, labels: Sequence[str] = ()) -> Quantities:
    return {
        label: {DICE: play.mean_dice(turns[turns["treatment"] == label])}
        for label in labels or turns["treatment"].unique()
    }


def _described(name: str, measure: Measure) -> Entry:
    observed = measure.observed.estimate()
    return {
        "observed": observed.clipped(0, 1) if play.is_share(name) else observed,
        "equilibrium": measure.equilibrium.value,
        "difference": measure.excess.estimate(),
    }


def _flags_as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes(bool), "int64"))


def _checked_pair(primary: Sequence[str], log: pd.DataFrame) -> Pair:
    if isinstance(primary, str) or len(primary) != 2 or primary[0] == primary[1]:
        raise InputError(f"The primary contrast needs two different treatments, not {primary!r}.")
    labels = list(log["treatment"].unique())
    for label in primary:
        if label not in labels:
            raise unknown("treatment", str(label), labels)
    return primary[0], primary[1]


def _warnings(log: pd.DataFrame, choices: pd.DataFrame) -> Iterator[str]:
    if choices.empty:
        yield "The log has no counted choice. The table of exclusions says why."
    yield from restoration_warnings(log)
    if missing := missing_turns(log):
        yield f"The log skips {count(missing, 'turn')}. Those that remain agree with the rules."
    counted = choices[["game", "cluster"]].drop_duplicates()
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
