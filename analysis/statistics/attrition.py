"""Who was assigned, who finished, and which moves were left out."""

import pandas as pd

from analysis.logs.moves import COMPUTER, COUNTED, PRACTICE, REASONS
from analysis.logs.rows import count
from analysis.report import ReportTable, Section
from analysis.report.document import shown
from design.outcome import Outcome

_ENDINGS = [outcome.value for outcome in Outcome if outcome != Outcome.DECLINED]


def attrition(people: pd.DataFrame) -> pd.DataFrame:
    """For each treatment, how those assigned to it ended. The interval is Wilson's."""
    from scipy.stats import binomtest  # Slow to load, and most logs come without this table.

    assigned = people[people["treatment"] != ""]
    table = pd.crosstab(assigned["treatment"], assigned["outcome"])
    sizes = table.sum(axis=1)
    table = table.reindex(columns=_ENDINGS, fill_value=0).rename_axis(columns=None)
    table.insert(0, "assigned", sizes)
    completed = table[Outcome.COMPLETED.value]
    intervals = [
        binomtest(done, size).proportion_ci(method="wilson")
        for done, size in zip(completed, sizes, strict=True)
    ]
    return table.assign(
        completion=completed / sizes,
        completion_low=[interval.low for interval in intervals],
        completion_high=[interval.high for interval in intervals],
    ).reset_index()


def exclusion_counts(log: pd.DataFrame, reasons: pd.Series) -> pd.DataFrame:
    """For each treatment, its people and games outside practice, and its moves by reason."""
    moves = pd.crosstab(log["treatment"], reasons).reindex(
        columns=[COUNTED, *REASONS], fill_value=0
    )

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


def sample_section(
    log: pd.DataFrame, reasons: pd.Series, people: pd.DataFrame | None, *more: str | ReportTable
) -> Section:
    counts = exclusion_counts(log, reasons)
    played = ["people", "games", "games_interrupted"]
    games = ReportTable(
        "games",
        "People and games, outside practice",
        counts[["treatment", *played]],
        "A game is interrupted if the clock, or a computer standing in, moved for a person. A game "
        "against a computer by design is not.",
        headings={"games_interrupted": "Interrupted games"},
    )
    moves = ReportTable(
        "exclusions",
        "Moves left out, by reason",
        counts.drop(columns=played),
        "Each move is listed under the first reason that applies.",
        headings=REASONS,
    )
    return Section(
        "Who and what was counted", [*_attrition_blocks(log, people), games, moves, *more]
    )


def _attrition_blocks(log: pd.DataFrame, people: pd.DataFrame | None) -> list[str | ReportTable]:
    if people is None or (people["treatment"] == "").all():
        return [
            "No table of participants came with this log, so those who left before their first "
            "move are unknown. Analyse the whole export folder to see attrition from assignment on."
        ]
    table = attrition(people)
    declined = int((people["outcome"] == Outcome.DECLINED).sum())
    unseen = f"Not shown: {count(declined, 'participant')} who declined consent." * bool(declined)
    lacking = ""
    if absent := len(set(log["session"].unique()) - set(people["session"])):
        lacking = f"The table of participants lacks {count(absent, 'session')} of the log."
    note = " ".join(filter(None, [unseen, _evenness(table), lacking]))
    title = "Attrition from assignment on"
    return [ReportTable("attrition", title, table, note, formats={"completion": ".0%"})]


def _evenness(table: pd.DataFrame) -> str:
    from scipy.stats import chi2_contingency

    completed = table[Outcome.COMPLETED.value]
    left = table["assigned"] - completed
    if len(table) < 2 or not completed.any() or not left.any():
        return ""
    p_value = chi2_contingency([completed, left]).pvalue
    test = f"chi-squared test, taking people as independent, p: {shown(p_value, 'p')}"
    if p_value < 0.05:
        return f"Completion differs between treatments ({test}), which can bias a contrast."
    return f"No difference in completion shows between treatments ({test})."
