"""Everything that is measured in a race's log, each part when it is first asked for.

`Results` shows these to a program, and the report to a reader.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from analysis.games import Options
from analysis.logs import moves as logs
from analysis.logs.sample import Sample
from analysis.race import contrasts, play
from analysis.race.contrasts import Entry
from analysis.race.inference import Contrast, Inference, TreatmentInference, estimate
from analysis.race.play import DICE, Measure
from analysis.race.rivals import against_subjects
from analysis.race.stated_plans import adherence
from analysis.race.subjects import subject_table
from analysis.race.turns import finished_games, turn_table
from analysis.statistics.estimate import Estimate
from analysis.statistics.formulas import columns_in
from analysis.statistics.regression import regress
from solver.errors import unknown

_FITTED = ("shortfall", "bias", "interior_shortfall", "interior_bias", "verdict", "tracking")
_TOTALS = ("choices", "too_cautious", "too_bold", "win_probability_lost")


@dataclass(frozen=True, eq=False)
class Measurements:
    decisions: pd.DataFrame
    """Every move of the log, scored."""
    options: Options

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.decisions, self.decisions["excluded"], self.options.people)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """The counted choices, and the opening rolls of their turns."""
        return self.decisions[self._counts(self.options.keep_interrupted)]

    @cached_property
    def choices(self) -> pd.DataFrame:
        return self.decisions[self.decisions["counted"]]

    @cached_property
    def turns(self) -> pd.DataFrame:
        return turn_table(self.decisions, self._counts(self.options.keep_interrupted))

    @cached_property
    def inference(self) -> Inference:
        return estimate(self.moves, rules=self.options.rules)

    @cached_property
    def play(self) -> dict[str, dict[str, Measure]]:
        """By treatment, what subjects did."""
        games = finished_games(self.decisions, self.turns)
        return {
            label: play.measures(own, games[games["treatment"] == label])
            for label, own in self.turns.groupby("treatment")
        }

    @cached_property
    def subjects(self) -> pd.DataFrame:
        return subject_table(self.choices, self.inference.subjects)

    @cached_property
    def rivals(self) -> pd.DataFrame:
        return against_subjects(self.choices, self.inference)

    @cached_property
    def treatments(self) -> list[Entry]:
        return [self._treatment(each) for each in self.inference.treatments]

    @cached_property
    def contrasts(self) -> list[Entry]:
        found = [self._contrast(each) for each in self.inference.contrasts]
        return contrasts.adjusted(found, self.options.primary)

    @cached_property
    def sensitivity(self) -> list[Entry]:
        """Treatments and contrasts with and without the interrupted games; empty if none is."""
        if not (self.decisions["excluded"] == logs.INTERRUPTED).any():
            return []
        kept = self.options.keep_interrupted
        both = {kept: self.inference, not kept: self._refit(self.decisions[self._counts(not kept)])}
        rows = [row for keep in (False, True) for row in _verdicts(both[keep], keep)]
        return sorted(rows, key=lambda row: (row["contrast"], row["treatment"]))

    @cached_property
    def regressions(self) -> dict[str, pd.DataFrame]:
        return {formula: self.regress(formula) for formula in self.options.formulas}

    def regress(self, formula: str, treatment: str | None = None) -> pd.DataFrame:
        """On the subjects if only they have the outcome, as with `bias`. Else on the choices."""
        personal = [name for name in self.subjects if name not in self.choices]
        if columns_in(formula.partition("~")[0], personal):
            rows = self.subjects
        else:
            keys = ["treatment", "participant"]
            rows = self.choices.merge(
                self.subjects[[*keys, *columns_in(formula, personal)]], on=keys
            )
        if treatment is None:
            return regress(rows, formula)
        labels = [each.treatment for each in self.inference.treatments]
        if treatment not in labels:
            raise unknown("treatment", treatment, labels)
        return regress(rows[rows["treatment"] == treatment], formula)

    def _counts(self, keep_interrupted: bool) -> pd.Series:
        return logs.is_counted(self.decisions["excluded"], keep_interrupted)

    def _refit(self, moves: pd.DataFrame) -> Inference:
        return estimate(moves, details=False, rules=self.options.rules)

    @cached_property
    def _first_parts(self) -> Inference:
        return self._refit(self.moves[self.moves["part"] == 1])

    def _treatment(self, fitted: TreatmentInference) -> Entry:
        label = fitted.treatment
        subjects = self.subjects[self.subjects["treatment"] == label]
        moves = self.moves[self.moves["treatment"] == label]
        measures = {name: _described(name, each) for name, each in self.play[label].items()}
        stated = adherence(moves) | (vars(fitted.stated_plans) if fitted.stated_plans else {})
        return {
            "treatment": label,
            "clusters": fitted.groups,
            "subjects": len(subjects),
            "turns": (self.turns["treatment"] == label).sum(),
            **{name: subjects[name].sum() for name in _TOTALS},
            "flagged_choices": (moves["flagged"] & moves["choice"]).sum(),
            **{name: getattr(fitted, name) for name in _FITTED},
            DICE: measures[DICE]["observed"],
            f"equilibrium_{DICE}": measures[DICE]["equilibrium"],
            "play": measures,
            "rules": fitted.rules,
            "log_likelihood": fitted.log_likelihood,
            "effects": fitted.effects,
            "fixed_aim": fitted.fixed_aim and vars(fitted.fixed_aim),
            "stated_plans": stated or None,
            "models": [vars(fit) for fit in fitted.fits.values()],
            "comparison": fitted.comparison and vars(fitted.comparison),
            "set_aside": fitted.set_aside,
            "notes": fitted.notes,
        }

    def _contrast(self, fitted: Contrast) -> Entry:
        pair = fitted.treatments
        entry = contrasts.contrast(fitted, *(self.play[label] for label in pair))
        if entry["paired"] and self.turns["part"].max() > 1:
            entry["first_part"] = contrasts.first_part(pair, self.turns, self._first_parts)
            entry["order_effect"] = contrasts.order_effect(pair, self.turns, self.subjects)
        return entry


def _described(name: str, measure: Measure) -> dict[str, Any]:
    observed: Estimate = measure.observed.estimate()
    return {
        "observed": observed.clipped(0, 1) if play.is_share(name) else observed,
        "equilibrium": measure.equilibrium.value,
        "difference": measure.excess.estimate(),
    }


def _verdicts(inference: Inference, kept: bool) -> Iterator[Entry]:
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
