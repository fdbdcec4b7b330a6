"""The parts of the race's report that describe play."""

from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd

from analysis.race import describe, figures
from analysis.race.learning import standard_regressions
from analysis.report import ReportFigure, ReportTable
from analysis.report.plots import height_for

Block = str | ReportTable | ReportFigure | None


def plotted(
    name: str, title: str, table: pd.DataFrame, draw: Callable[..., None], note: str = ""
) -> ReportFigure | None:
    """A figure with a panel for each treatment, if the table has any."""
    if table.empty:
        return None
    height = height_for(table["treatment"].nunique())
    return ReportFigure(name, title, partial(draw, table), note, height, table)


def play(turns: pd.DataFrame, choices: pd.DataFrame, treatments: pd.DataFrame) -> Iterator[Block]:
    yield (
        "Every choice is scored by the win probability of each move in its position, taking later "
        "play to be in equilibrium. The threshold is the least turn total at which holding is best."
    )
    yield races(turns)
    yield plotted(
        "hold_rates",
        "How often subjects hold, by distance from the threshold",
        describe.hold_rates(choices),
        figures.hold_rates,
        "Holds left of 0 are early, and rolls from 0 on are mostly late. Turns in which the "
        "equilibrium never holds are left out. Its line dips where rolling on becomes best again "
        "at a higher total.",
    )
    yield plotted(
        "survival",
        "How far turns go",
        describe.survival(turns),
        figures.survival,
        "Kaplan–Meier curves: a hold ends a turn, and a 1 or a win censors it. The equilibrium's "
        "curve starts from the same scores. A curve to the left of it means stopping sooner.",
    )
    yield plotted(
        "dice",
        "Dice chosen against the best number",
        describe.dice_chosen(choices),
        figures.dice,
        "Means. Below 0 is cautious, and above it bold. A die counts as four points.",
    )
    counts = ["treatment", "choices", "too_cautious", "too_bold", "flagged_choices"]
    yield ReportTable(
        "errors",
        "Errors, and the win probability that a subject loses in a game",
        treatments[counts].merge(describe.losses(choices)),
        "Counts of errors are no evidence of bias: unbiased noise makes far more early holds than "
        "late ones. A choice is an error only if it is one under every equilibrium found.",
        formats=dict.fromkeys(["loss", "by_caution", "by_boldness"], ".2%"),
        headings={"loss": "Lost per game", "flagged_choices": "Where equilibria differ"},
    )


def circumstances(choices: pd.DataFrame) -> Iterator[Block]:
    yield (
        "The equilibrium already allows for the scores, and a past bust changes nothing in it. "
        "Error rates also depend on how hard the positions are, so read these as description."
    )
    yield plotted(
        "situations",
        "Errors when behind or ahead, and after a bust",
        describe.by_situation(choices),
        figures.situations,
        f"Level means less than {describe.LEVEL} points from the best rival. The last two rows go "
        "by the subject's own previous turn in the game.",
    )
    if choices["game_number"].nunique() > 1:
        by_game = describe.errors(choices, ["treatment", "game_number"])
        note = "Where the log has no game_number, games go in the order of their labels."
        yield plotted("learning", "Errors over the games", by_game, figures.learning, note)
    yield ReportTable(
        "standard_regressions",
        "What changes with experience, a lead and a bust",
        standard_regressions(choices),
        "Each row is one least-squares regression, with a fixed effect for each subject. Holds and "
        "dice use interior turns, at a like distance from the threshold or a like best number, and "
        "positive is more cautious. The loss is of win probability. Where the logit fits, a lead "
        "or a bust can show an effect without any bias, since it changes what an error costs.",
        headings={
            "per_game": "Each further game",
            "per_lead": "Each 10 points of lead",
            "after_bust": "After a bust",
        },
    )


def subjects(table: pd.DataFrame) -> Iterator[Block]:
    yield plotted(
        "subjects",
        "Each subject's shortfall",
        table[table["shortfall"].notna()],
        figures.subjects,
        "From the noisy-threshold model. Each estimate is drawn toward the treatment's mean as far "
        "as that subject's few turns warrant, so the true spread is somewhat wider.",
    )
    lost = (table["win_probability_lost"] / table["games"]).groupby(table["treatment"])
    spread = {"least": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "most": 1}
    yield ReportTable(
        "subject_losses",
        "Win probability lost per game, across subjects",
        pd.DataFrame({name: lost.quantile(share) for name, share in spread.items()}).reset_index(),
        formats=dict.fromkeys(spread, ".2%"),
    )


def wins(moves: pd.DataFrame) -> ReportTable:
    return ReportTable(
        "wins_by_seat",
        "Wins by seat, against the equilibrium's prediction",
        describe.wins_by_seat(moves),
        "Finished games. Where the log has no faces, a game's last throw is taken to have won if "
        "it could have.",
        formats={"won": ".1%", "predicted": ".1%"},
    )


def races(moves: pd.DataFrame) -> ReportTable:
    return ReportTable(
        "races",
        "What was played, and its benchmark",
        describe.races(moves),
        "Exploitability is the most win probability that a player could gain, from any position, "
        "by leaving the equilibrium used here. The benchmark takes it that subjects play to win.",
        formats={"exploitability": ".0e"},
        headings={"max_dice": "Most dice"},
    )


def times(choices: pd.DataFrame) -> Iterator[Block]:
    note = "A row for each kind of move, by whether it was an error."
    yield ReportTable(
        "decision_times", "Seconds taken to choose", describe.decision_times(choices), note
    )
