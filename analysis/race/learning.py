"""The regressions that every report has: learning, the score position, and a bust just before.

Each subject has a fixed effect. Bold subjects bust more often, so pooling them would show
boldness after a bust in subjects who pay no heed to one.
"""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from analysis.race.codebook import COMMIT
from analysis.race.inference.benchmark import POINTS_PER_DIE
from analysis.statistics.regression import regress
from solver.errors import InputError

_TERMS = {"game_number": "per_game", "lead_in_tens": "per_lead", "after_bust": "after_bust"}
_WHO = ["cluster", "participant", "game_number"]
_HOLD = "Hold rate (percentage points)"
_DICE = "Points short of the best dice"
_LOSS = "Lost per game (percentage points)"


def standard_regressions(choices: pd.DataFrame) -> pd.DataFrame:
    """A row for each treatment and outcome, with each term's coefficient and interval."""
    rows = []
    for treatment, own in choices.groupby("treatment"):
        for outcome, data, controls in _outcomes(own):
            varies = data.groupby("participant").nunique().gt(1).any()
            terms = [term for term in _TERMS if varies.get(term)]
            # A small log may be unable to tell the terms apart, and then has no row.
            with suppress(InputError):
                fit = regress(
                    data, f"outcome ~ {' + '.join(['1', *terms, *controls])} | participant"
                )
                rows.append({"treatment": treatment, "outcome": outcome, **_row(fit)})
    return pd.DataFrame(rows)


def _outcomes(choices: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, list[str]]]:
    data = choices[[*_WHO, "after_bust"]].assign(
        lead_in_tens=choices["lead"] / 10, step=choices["distance"].clip(-15, 8) // 3
    )
    commits, interior = choices["action"] == COMMIT, choices["interior"]
    yield _HOLD, data.assign(outcome=100 * choices["hold"])[~commits & interior], ["C(step)"]
    short = -POINTS_PER_DIE * choices["distance"]
    dice = data.assign(outcome=short, step=choices["best"].clip(upper=12))
    yield _DICE, dice[commits & interior], ["C(step)"]
    # What an error costs depends on the position, so a lead or a bust would tell nothing here.
    lost = 100 * choices.groupby([*_WHO, "game"])["loss"].sum()
    yield _LOSS, lost.reset_index(name="outcome"), []


def _row(fit: pd.DataFrame) -> dict[str, float]:
    terms = fit.set_index("term").reindex(list(_TERMS))
    return {
        "observations": fit["n"][0],
        **{
            f"{name}{end}": terms.loc[term, f"estimate{end}"]
            for term, name in _TERMS.items()
            for end in ("", "_low", "_high")
        },
    }
