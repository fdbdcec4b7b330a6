"""The report's sections that describe play, and assume no model of choice."""

from collections.abc import Iterator

import pandas as pd

from analysis.race import describe
from analysis.race.play import DICE, DICE_UP_TO_GOAL, differences, is_share, label_of, passes_goal
from analysis.race.report import figures
from analysis.race.report.figures import plotted
from analysis.race.report.sentences import name_of, spelled_out
from analysis.race.results import Results
from analysis.race.subjects import characteristics
from analysis.report import ReportTable
from analysis.report.document import Block
from analysis.report.estimates import stated
from analysis.statistics.estimate import estimate_table

_MINOR = ("hold_rate", "turns_per_game")
"""They are in data/estimates.csv, and the tests from no model have them."""
_INTERVALS = "_(?:low|high)$"


def play(results: Results) -> Iterator[Block | None]:
    yield _play(results)


def positions(results: Results) -> Iterator[Block | None]:
    yield plotted(
        "positions",
        "The mean aim at each start, against the benchmark",
        results.positions.dropna(subset="aim"),
        figures.positions,
        "Each dot is a start. Below the line, people stop too early. The appendix lists them.",
    )
    for each in results.findings.treatments:
        if behind := each["behind"]:
            yield (
                f"In “{each['treatment']}”, each 10 points that the rival is further ahead move "
                f"the aim by {stated(behind['observed'], '+.1f')} points, "
                "where the equilibrium's moves "
                f"by {behind['equilibrium']:+.1f}. Starts were assigned, so this is an effect."
            )


def details(results: Results) -> Iterator[Block | None]:
    yield ReportTable(
        "positions",
        "The benchmark and the mean aim at each assigned start",
        results.positions.sort_values(["score", "rival"], kind="stable")[
            ["score", "rival", "treatment", "turns", "benchmark", "aim", "aim_low", "aim_high"]
        ],
        "By interval regression, since a bust hides how far a turn would have gone.",
        {"aim": ".1f", "benchmark": ".1f"},
        unfolded="aim",
    )
    yield _differences(results)
    yield _subjects(results)
    yield ReportTable(
        "covariates",
        "Their answers, and other covariates",
        characteristics(results.subjects),
        "For an answer, the mean is the share who gave it. Free text is left out.",
        headings={"spread": "Standard deviation"},
    )
    yield ReportTable(
        "races",
        "What was played, and its benchmark",
        describe.races(results.moves),
        "A 0 on the die is a bust. Exploitability is the most win probability that a player could "
        "gain, from any position, by leaving the equilibrium used here. The benchmark takes it "
        "that subjects play to win.",
        formats={"exploitability": ".0e"},
        headings={"max_dice": "Most dice"},
    )


def choices(results: Results) -> Iterator[Block | None]:
    yield (
        "Every choice is scored by the win probability of each move in its position, taking later "
        "play to be in equilibrium. The threshold is the least turn total at which holding is best."
    )
    yield plotted(
        "hold_rates",
        "How often subjects hold, by distance from the threshold",
        describe.hold_rates(results.counted),
        figures.hold_rates,
        "Holds left of 0 are early, and rolls from 0 on are mostly late. Turns in which the "
        "equilibrium never holds are left out. Its line dips where rolling on becomes best again "
        "at a higher total.",
    )
    yield plotted(
        "survival",
        "How far turns go",
        describe.survival(results.moves),
        figures.survival,
        "Kaplan–Meier curves: a hold ends a turn, and a bust or a win censors it. The "
        "equilibrium's starts from the same scores. A curve to its left means stopping sooner.",
    )
    yield plotted(
        "dice",
        "The dice or the total named, against the best",
        describe.options_chosen(results.counted),
        figures.options,
        "Means. Subjects below the equilibrium's line are cautious, and a flat curve means that "
        "they ignore the score.",
    )
    counts = ["treatment", "choices", "too_cautious", "too_bold", "flagged_choices"]
    yield ReportTable(
        "errors",
        "Errors, and the win probability that a subject loses in a game",
        estimate_table(results.findings.treatments)[counts].merge(describe.losses(results.counted)),
        "Counts of errors are no evidence of bias: unbiased noise makes far more early holds than "
        "late ones. A choice is an error only if it is one under every equilibrium found.",
        formats=dict.fromkeys(["loss", "by_caution", "by_boldness"], ".2%"),
        headings={"loss": "Lost per game", "flagged_choices": "Where equilibria differ"},
    )
    subjects = results.subjects
    lost = (subjects["win_probability_lost"] / subjects["games"]).groupby(subjects["treatment"])
    spread = {"least": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "most": 1}
    yield ReportTable(
        "subject_losses",
        "Win probability lost per game, across subjects",
        pd.DataFrame({name: lost.quantile(share) for name, share in spread.items()}).reset_index(),
        formats=dict.fromkeys(spread, ".2%"),
    )
    yield ReportTable(
        "decision_times",
        "Seconds taken to choose",
        describe.decision_times(results.counted),
        "A row for each kind of move, by whether it was an error.",
    )


def _play(results: Results) -> ReportTable:
    commits = any(map(passes_goal, results.measures.values()))
    rows = []
    for each in results.findings.treatments:
        seats = sum(name.startswith("wins_") for name in each["play"])
        for name, values in each["play"].items():
            repeats = name == DICE_UP_TO_GOAL and not passes_goal(
                results.measures[each["treatment"]]
            )
            if repeats or name in _MINOR or (name == "wins_by_seat_2" and seats == 2):
                continue
            label, factor = _in_units(name)
            rows.append(
                {
                    "treatment": each["treatment"],
                    "measure": label,
                    "observed": values["observed"].scaled(factor),
                    "equilibrium": values["equilibrium"] * factor,
                    "difference": values["difference"].scaled(factor),
                    "p_value": values["difference"].p_value,
                }
            )
    table = estimate_table(rows)
    note = (
        "From no model of choice. Dice a turn are those thrown until a hold or the goal, had no "
        "bust cut the turn short; for a commitment, those named. "
        + "Up to the goal, a commitment's dice are counted as if thrown one at a time. "
        * commits
        + "The total at a hold is that of any turn that banks points short of the goal. Points "
        "count up to the goal."
    )
    return ReportTable(
        "play",
        "Observed play, beside equilibrium play from the same positions",
        table.drop(columns=table.filter(regex=f"{_INTERVALS}|._p_value$")),
        note,
        formats={"p_value": "p"},
        headings={"p_value": "p"},
    )


def _differences(results: Results) -> ReportTable:
    rows, shown = [], spelled_out(results.findings.contrasts)
    for each in shown:
        for found in differences(*(results.measures[label] for label in each["treatments"])):
            label, factor = _in_units(found["measure"])
            adjusted = each["adjusted_p_values"].get(DICE) if found["measure"] == DICE else None
            found |= {"measure": label, "difference": found["difference"].scaled(factor)}
            rows.append({"contrast": name_of(each), **found, "adjusted": adjusted})
    table = estimate_table(rows).drop(columns="difference_p_value", errors="ignore")
    note = "The tests take each matching group as one observation. The rank test is "
    paired = {each["paired"] for each in shown}
    note += " and ".join(
        ("Mann and Whitney's", "Wilcoxon's, on groups that met both treatments")[kind]
        for kind in sorted(paired)
    )
    several = len(results.findings.contrasts) > 1
    note += ". The adjusted p is Holm's, over the contrasts in dice a turn." if several else "."
    return ReportTable(
        "play_contrasts",
        "Differences between treatments, from no model",
        table.drop(columns=[] if several else "adjusted", errors="ignore"),
        note,
        formats=dict.fromkeys(("permutation", "rank", "adjusted"), "p"),
        headings={"permutation": "Permutation p", "rank": "Rank p", "adjusted": "Adjusted p"},
        unfolded="difference",
    )


def _subjects(results: Results) -> ReportTable:
    subjects = results.subjects.groupby("treatment")
    table = subjects.agg(
        subjects=("participant", "size"),
        groups=("cluster", "nunique"),
        games=("games", "mean"),
        choices=("choices", "mean"),
    ).join(results.turns.groupby("treatment").size().rename("turns"))
    return ReportTable(
        "subject_counts",
        "Who the subjects were",
        table.reset_index(),
        "Those with a counted choice. The last section says who left, and what is not counted.",
        formats={"games": ".1f", "choices": ".0f"},
        headings={"groups": "Matching groups", "games": "Games each", "choices": "Choices each"},
    )


def _in_units(measure: str) -> tuple[str, float]:
    """The measure's label in a table, and the factor that goes with it."""
    return (f"{label_of(measure)} (%)", 100) if is_share(measure) else (label_of(measure), 1)
