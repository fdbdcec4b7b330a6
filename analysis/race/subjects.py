"""A row for each person and treatment: their errors, their fitted rule and their covariates."""

from collections.abc import Iterator
from typing import Any, Final

import pandas as pd

from analysis.race.scoring import SCORED
from design import codebook as shared
from design.codebook import Codebook, Column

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
        Column("threshold_noise", "number", "The aim's standard deviation between turns."),
        Column("logit_bias", "number", "The bias, were the person a logit player."),
        Column("logit_precision", "number", "The precision, were the person a logit player."),
        Column("better_model", "label", "Whether threshold or logit noise fits the person better."),
    ),
)


def subject_table(choices: pd.DataFrame, fitted: pd.DataFrame) -> pd.DataFrame:
    """From the counted choices, and the model's estimates for each subject."""
    counts = choices.groupby([*_KEYS, "cluster"]).agg(
        part=("part", "min"),
        games=("game", "nunique"),
        choices=("loss", "size"),
        too_cautious=("too_cautious", "sum"),
        too_bold=("too_bold", "sum"),
        win_probability_lost=("loss", "sum"),
    )
    fitted = fitted.drop(columns="cluster").astype(dict.fromkeys(_KEYS, "str"))
    table = counts.reset_index().merge(fitted, "left", _KEYS)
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
    if 1 < len(answers) <= min(_MOST_ANSWERS, given.sum() / 2):
        for answer in answers:
            yield f"{values.name}: {answer}", (values == answer).astype(float).where(given)


def _summary(values: pd.Series) -> dict[str, Any]:
    return {"subjects": len(values), "mean": values.mean(), "spread": values.std()}
