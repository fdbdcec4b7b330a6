"""A row for each person and treatment: their errors, their fitted rule and their covariates."""

from collections.abc import Collection, Iterator
from typing import Any, Final

import pandas as pd

from analysis.logs.moves import flags_in
from analysis.race.inference.evidence import SOLVER_EVIDENCE
from analysis.race.scoring import SCORED
from design import codebook as shared
from design.codebook import Codebook, Column
from design.flags import SOLVER_LIKE

_KEYS: Final = ["treatment", "participant"]
_MOST_ANSWERS: Final = 8
"""A covariate with more different answers than this is taken for free text."""

SUBJECTS: Final = Codebook(
    "subjects.csv",
    "Each subject of the race, in each treatment",
    (
        Column("treatment", "label", "The treatment."),
        shared.PARTICIPANT,
        Column("cluster", "label", "The independent unit, usually the matching group."),
        Column("part", "whole", "The treatment's place among this person's parts, from 1."),
        Column("games", "whole", "Games with a counted choice."),
        Column("choices", "whole", "Counted choices."),
        Column("too_cautious", "whole", "Choices that erred toward caution."),
        Column("too_bold", "whole", "Choices that erred toward boldness."),
        Column("win_probability_lost", "number", "The sum over the counted choices."),
        Column("bias", "number", "Points short of the benchmark. Empty for random choice."),
        Column("rule", "label", "The likeliest rule."),
        Column("rule_probability", "number", "The chance that this is the person's rule."),
        Column("tracking", "number", "Points of aim for each point of benchmark."),
        Column("aim", "number", "The mean aim, in points."),
        Column("shortfall", "number", "Points short of the benchmark, noise included."),
        Column(
            "solver_evidence",
            "number",
            "Log likelihood of copying the solver, less that of unaided play.",
        ),
        Column("flags", "label", "The person's screening flags, separated by spaces."),
    ),
)


def solver_like(choices: pd.DataFrame, fitted: pd.DataFrame) -> set[str]:
    """Those who match the solver too well, over all the parts in which it was not shown to them."""
    advised = choices.loc[choices["advice"] != "", "treatment"].unique()
    unaided = fitted[~fitted["treatment"].isin(advised)]
    evidence = unaided.groupby("participant")["solver_evidence"].sum()
    return set(evidence.index[evidence > SOLVER_EVIDENCE])


def flags_by_person(moves: pd.DataFrame, copiers: Collection[str]) -> pd.Series:
    flags = flags_in(moves).groupby(moves["participant"]).first()
    return flags.mask(flags.index.isin(copiers), flags + f" {SOLVER_LIKE}").str.strip()


def subject_table(choices: pd.DataFrame, fitted: pd.DataFrame, flags: pd.Series) -> pd.DataFrame:
    """From the counted choices, the model's estimates for each subject, and their flags."""
    counts = choices.groupby([*_KEYS, "cluster"]).agg(
        part=("part", "min"),
        games=("game", "nunique"),
        choices=("loss", "size"),
        too_cautious=("too_cautious", "sum"),
        too_bold=("too_bold", "sum"),
        win_probability_lost=("loss", "sum"),
    )
    fitted = fitted.astype(dict.fromkeys(_KEYS, "str"))
    table = counts.reset_index().merge(fitted, "left", _KEYS)
    table["flags"] = table["participant"].map(flags)
    own = choices[[name for name in choices if not SCORED.find(name) and name not in table]]
    by_person = own.groupby([choices[key] for key in _KEYS])
    steady = by_person.nunique(dropna=False).le(1).all()
    return table.join(by_person.first().loc[:, steady], on=_KEYS) if steady.any() else table


def characteristics(subjects: pd.DataFrame) -> pd.DataFrame:
    """Who the subjects were: the mean of each numeric covariate, and the share of each answer."""
    covariates = {
        name: values
        for column in subjects
        if not SUBJECTS.find(column)
        for name, values in _as_numbers(subjects[column])
    }
    rows = [
        {"characteristic": name, "treatment": label, **_summary(own.dropna())}
        for name, values in covariates.items()
        for label, own in values.groupby(subjects["treatment"])
        if own.notna().any()
    ]
    return pd.DataFrame(rows)


def _as_numbers(values: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    if pd.api.types.is_numeric_dtype(values):
        yield str(values.name), values.astype(float)
        return
    given = values.notna() & (values != "")
    answers = sorted(values[given].unique(), key=str)
    if values.dtype == "category" or 1 < len(answers) <= min(_MOST_ANSWERS, given.sum() / 2):
        for answer in answers:
            yield f"{values.name}: {answer}", (values == answer).astype(float).where(given)


def _summary(values: pd.Series) -> dict[str, Any]:
    return {"subjects": len(values), "mean": values.mean(), "spread": values.std()}
