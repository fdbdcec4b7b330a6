"""The regressions that every report has: learning, the score position, and a bust just before."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from analysis.inference.benchmark import POINTS_PER_DIE
from analysis.race.codebook import COMMIT
from analysis.regression import regress
from solver.errors import InputError

_TERMS = {"game_number": "per_game", "lead_in_tens": "per_lead", "after_bust": "after_bust"}
_HOLD = "Hold rate (percentage points)"
_DICE = "Points short of the best dice"
_LOSS = "Loss per 100 choices (percentage points)"


def standard_regressions(choices: pd.DataFrame) -> pd.DataFrame:
    """A row for each treatment and outcome, with each term's coefficient and interval."""
    rows = []
    for treatment, own in choices.groupby("treatment"):
        for outcome, data, controls in _outcomes(own):
            terms = [term for term in _TERMS if data[term].nunique() > 1]
            # A small log may be unable to tell the terms apart, and then has no row.
            with suppress(InputError):
                fit = regress(data, f"outcome ~ {' + '.join(['1', *terms, *controls])}")
                rows.append({"treatment": treatment, "outcome": outcome, **_row(fit)})
    return pd.DataFrame(rows)


def _outcomes(choices: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    data = choices[["cluster", "game_number", "after_bust"]].assign(
        lead_in_tens=choices["lead"] / 10, step=choices["distance"].clip(-15, 8) // 3
    )
    commits, interior = choices["action"] == COMMIT, choices["interior"]
    yield _HOLD, data.assign(outcome=100 * choices["hold"])[~commits & interior], ["C(step)"]
    short = -POINTS_PER_DIE * choices["distance"]
    yield _DICE, data.assign(outcome=short)[commits & interior], []
    yield _LOSS, data.assign(outcome=100 * 100 * choices["loss"]), []


def _row(fit: pd.DataFrame) -> dict[str, float]:
    terms = fit.set_index("term").reindex(list(_TERMS))
    return {
        "choices": fit["n"][0],
        **{
            f"{name}{end}": terms.loc[term, f"estimate{end}"]
            for term, name in _TERMS.items()
            for end in ("", "_low", "_high")
        },
    }
