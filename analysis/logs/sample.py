"""Who was assigned, who finished, and which moves were left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from analysis.logs.moves import COMPUTER, COUNTED, PRACTICE, REASONS
from analysis.logs.people import THEN
from analysis.logs.rows import count
from analysis.report import ReportTable, Section
from analysis.report.document import shown
from design.codebook import PEOPLE
from design.outcome import Outcome

_ENDINGS = [outcome.value for outcome in Outcome if outcome != Outcome.DECLINED]


@dataclass(frozen=True, eq=False)
class Sample:
    """The people and moves behind an analysis.

    Parameters
    ----------
    log : DataFrame
        Every move.
    reasons : Series
        Why each move is left out, as `analysis.logs.moves.exclusions` gives it.
    people : DataFrame, optional
        The table of participants.
    """

    log: pd.DataFrame
    reasons: pd.Series
    people: pd.DataFrame | None = None

    @cached_property
    def attrition(self) -> pd.DataFrame | None:
        """How those assigned to each treatment, or to each order of parts, ended.

        A person is in one row. The interval is Wilson's.
        """
        if self.people is None:
            return None
        from scipy.stats import binomtest

        given = _assignments(self.people)
        table = pd.crosstab(given, self.people["outcome"][given.index])
        sizes = table.sum(axis=1)
        table = table.reindex(columns=_ENDINGS, fill_value=0).rename_axis(columns=None)
        table.insert(0, "assigned", sizes)
        completed = table[Outcome.COMPLETED.value]
        ends = [
            binomtest(*n).proportion_ci(method="wilson") for n in zip(completed, sizes, strict=True)
        ]
        return table.assign(
            completion=completed / sizes,
            completion_low=[each.low for each in ends],
            completion_high=[each.high for each in ends],
        ).reset_index()

    @cached_property
    def by_part(self) -> pd.DataFrame | None:
        """For each treatment in each place of the order: people assigned, playing and replaced.

        None unless people had several parts.
        """
        if self.people is None:
            return None
        parts = _parts(self.people)
        if not (parts["part"] > 1).any():
            return None
        keys = ["treatment", "part"]
        log = self.log[self.log["practice"] == 0]
        # A stand-in may play on in later parts. The person left in the first of them.
        stood_in = log[log["stand_in"] == 1].sort_values("part").drop_duplicates("participant")
        table = parts[parts["treatment"].isin(log["treatment"].unique())].groupby(keys).size()
        counts = {
            "assigned": table,
            "played": log[log["actor"].isin(PEOPLE)].groupby(keys)["participant"].nunique(),
            "replaced": stood_in.groupby(keys).size(),
        }
        return pd.DataFrame(counts).fillna(0).astype(int).reset_index()

    @cached_property
    def exclusions(self) -> pd.DataFrame:
        """For each treatment, its people and games outside practice, and its moves by reason."""
        log, reasons = self.log, self.reasons
        moves = pd.crosstab(log["treatment"], reasons)
        moves = moves.reindex(columns=[COUNTED, *REASONS], fill_value=0)

        def distinct(column: str, among: pd.Series) -> pd.Series:
            counts = log.loc[among, ["treatment", column]].groupby("treatment")[column].nunique()
            return counts.reindex(moves.index, fill_value=0)

        theirs = ~reasons.isin([PRACTICE, COMPUTER])
        clean = log["game"].isin(log.loc[reasons == COUNTED, "game"].unique())
        table = {
            "people": distinct("participant", theirs),
            "games": distinct("game", theirs),
            "games_interrupted": distinct("game", theirs & ~clean),
            "moves": moves.sum(axis=1),
            **{reason: moves[reason] for reason in REASONS},
            "remaining": moves[COUNTED],
        }
        return pd.DataFrame(table).reset_index()

    def section(self, *more: str | ReportTable) -> Section:
        """The report's section on all this, with `more` at its end."""
        played = ["people", "games", "games_interrupted"]
        games = ReportTable(
            "games",
            "People and games, outside practice",
            self.exclusions[["treatment", *played]],
            "A game is interrupted if the clock, or a computer standing in, moved for a person. A "
            "game against a computer by design is not.",
            headings={"games_interrupted": "Interrupted games"},
        )
        moves = ReportTable(
            "exclusions",
            "Moves left out, by reason",
            self.exclusions.drop(columns=played),
            "Each move is listed under the first reason that applies.",
            headings=REASONS,
        )
        blocks = [*self._attrition_blocks(), games, moves, *more]
        return Section("Who and what was counted", blocks, in_appendix=True)

    def _attrition_blocks(self) -> Iterator[str | ReportTable]:
        people, table = self.people, self.attrition
        if people is None or table is None or table.empty:
            yield (
                "No table of participants came with this log, so those who left before their "
                "first move are unknown. Analyse the whole export folder to see attrition from "
                "assignment on."
            )
            return
        in_parts = self.by_part is not None
        notes = [_evenness(table, "orders" if in_parts else "treatments")]
        if declined := int((people["outcome"] == Outcome.DECLINED).sum()):
            notes.insert(0, f"Besides these, {count(declined, 'participant')} declined consent.")
        if absent := len(set(self.log["session"].unique()) - set(people["session"])):
            notes.append(f"The table of participants lacks {count(absent, 'session')} of the log.")
        yield ReportTable(
            "attrition",
            "Attrition from assignment on",
            table,
            " ".join(filter(None, notes)),
            formats={"completion": ".0%"},
            headings={"treatment": "Parts, in order"} if in_parts else {},
        )
        if self.by_part is not None:
            note = "Played: made a move outside practice. Replaced: a stand-in took over here."
            yield ReportTable("attrition_by_part", "Attrition by part", self.by_part, note)


def _assignments(people: pd.DataFrame) -> pd.Series:
    """What each person was given by chance: an order of parts, or else a treatment."""
    given = people["treatment"].mask(_has_parts(people), people.get("order"))
    return given[given != ""].rename("treatment")


def _has_parts(people: pd.DataFrame) -> pd.Series:
    """An order starts with the person's treatment. A researcher's own `order` need not."""
    orders = zip(people.get("order", people["treatment"]), people["treatment"], strict=True)
    return pd.Series(
        [order.startswith(first + THEN) for order, first in orders], people.index, bool
    )


def _parts(people: pd.DataFrame) -> pd.DataFrame:
    """A row for each person and part, with `treatment` and `part`."""
    several = _has_parts(people)
    rows = [
        (label, place)
        for person, given in _assignments(people).items()
        for place, label in enumerate(given.split(THEN) if several[person] else [given], 1)
    ]
    return pd.DataFrame(rows, columns=["treatment", "part"])


def _evenness(table: pd.DataFrame, rows: str) -> str:
    completed = table[Outcome.COMPLETED.value]
    left = table["assigned"] - completed
    if len(table) < 2 or not completed.any() or not left.any():
        return ""
    from scipy.stats import chi2_contingency

    p_value = chi2_contingency([completed, left]).pvalue
    test = f"chi-squared test, taking people as independent, p: {shown(p_value, 'p')}"
    if p_value < 0.05:
        return f"Completion differs between {rows} ({test}), which can bias a contrast."
    return f"No difference in completion shows between {rows} ({test})."
