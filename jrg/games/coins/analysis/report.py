"""The coin game's report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.findings import Findings
from analysis.logs.moves import is_simulated
from analysis.logs.rows import count
from analysis.report import Dataset, Report, ReportTable, Section
from analysis.report.estimates import contrast_tables, regression_tables, stated
from analysis.statistics.estimate import as_table
from jrg.games.coins.analysis import figures, measures
from jrg.games.coins.analysis.codebook import SCORED

_SHARES = ("best", "best_at_random", "too_high", "too_low", "parted_best", "parted_card")
_FORMATS = dict.fromkeys(_SHARES, ".1%") | {
    "win_probability_lost": ".4f",
    "win_probability_lost_per_game": ".3f",
    "cents_lost_per_game": ".1f",
    "learning": "+.1f",
    "best_difference": "+.1f",
}
_HEADINGS = {
    "best": "Best placements",
    "best_at_random": "At random",
    "game_number": "Game",
    "parted": "Choices",
    "parted_best": "Played to win",
    "parted_card": "Took the most money",
    "best_difference": "Best placements, points",
    "learning": "Best placements, points",
    "learning_per": "For each",
}
_CONTRASTED = {
    "best": ("Best placements, points", 100),
    "cents_lost": ("Cents lost", 1),
    "win_probability_lost": ("Win probability lost, points", 100),
}
_PER_CHOICE = "Losses are means for a choice. Too high and too low say where mistakes went."
_METHOD = (
    "The benchmark follows the pay. Where the score is paid, a best placement maximises the "
    "expected score. Where winning is paid, it maximises the chance of winning, a tie counting "
    "half, if both players play their best from then on. Cents lost are always against the "
    "expected score, so a player who plays to win gives some up on purpose.",
    "Shares of best placements under different pay rules have different benchmarks, so the same "
    "play gives different shares. Cents lost mean the same under both.",
    "A choice is a placement among free coins of different values. Once a game is decided, every "
    "coin is as good: such a choice loses nothing, and is left out of the shares.",
    "Intervals are 95%. They come from leaving out one cluster at a time, with Student's t, so "
    "they allow for dependence among people who met. One cluster gives none.",
)


def coin_report(choices: pd.DataFrame, found: Findings) -> Report:
    sections = [] if choices.empty else list(_results(choices, found))
    sections += [found.sample.section()]
    sentences = [_finding(treatment) for treatment in found.treatments]
    sentences += [_contrast(contrast) for contrast in found.contrasts]
    return Report(
        "The coin game",
        sentences or ["No choice is counted. The table of moves left out says why."],
        [*sections, Section("Method", _METHOD)],
        [Dataset("coin_choices", choices, SCORED)],
        is_simulated(found.sample.log),
    )


def _results(choices: pd.DataFrame, found: Findings) -> Iterator[Section]:
    summary = as_table([{**t, "learning": t["learning"].scaled(100)} for t in found.treatments])

    def by(column: str, title: str) -> ReportTable:
        return _table(f"by_{column}", title, measures.breakdown(choices, [column]), _PER_CHOICE)

    def part(
        name: str, title: str, columns: Sequence[str], note: str, rows: pd.DataFrame = summary
    ) -> ReportTable:
        ends = [f"{column}{end}" for column in columns for end in ("", "_low", "_high")]
        return _table(name, title, rows.filter(["treatment", *ends]), note)

    shares = ["subjects", "clusters", "choices", "best", "best_at_random"]
    losses = ["pay", *(f"{loss}_per_game" for loss in measures.LOSSES)]
    overall = [
        part("treatments", "By treatment", shares, ""),
        part("losses", "What mistakes cost", losses, "Means for one player in a finished game."),
    ]
    if found.contrasts:
        note = "The first less the second: shares in percentage points, and losses for a choice."
        overall += [
            _table("contrasts", "Differences", as_table([*map(_pair, found.contrasts)]), note)
        ]
        overall += contrast_tables(found.contrasts, _CONTRASTED)
    yield Section("How well people placed their rolls", overall)
    stages = [by("roll", "By roll"), by("coins_free", "By coins free"), by("row", "By row")]
    yield Section("Where people go wrong", [figures.mistakes(choices), *stages])
    if not (parted := summary[summary["parted"] > 0]).empty:
        note = "Choices where the coin with the highest expected score is not the best for winning."
        columns = ["parted", "parted_best", "parted_card"]
        table = part("parted", "Where the aims part", columns, note, parted)
        yield Section("Playing to win, or for the most money", [table])
    note = "A least-squares slope, in percentage points."
    trend = part("trend", "Trend", ["learning", "learning_per"], note)
    yield Section("Learning", [figures.learning(choices), trend, by("game_number", "By game")])
    if found.regressions:
        yield Section("Your regressions", list(regression_tables(found.regressions)))


def _finding(t: Mapping[str, Any]) -> str:
    text = f"{t['treatment']}: {count(t['subjects'], 'subject')}, {count(t['choices'], 'choice')}."
    if not np.isnan(t["best"].estimate):
        text += (
            f" {stated(t['best'], '.1%')} were best placements, "
            f"where chance would give {t['best_at_random']:.1%}."
        )
    if t["pay"] == "win" and not np.isnan(t["win_probability_lost_per_game"].estimate):
        lost = stated(t["win_probability_lost_per_game"], ".3f")
        text += f" Mistakes cost {lost} of win probability a game."
    elif not np.isnan(t["cents_lost_per_game"].estimate):
        text += f" Mistakes cost {stated(t['cents_lost_per_game'], '.1f')} cents a game."
    if not np.isnan(t["learning"].low):
        trend = "rose" if t["learning"].low > 0 else "fell" if t["learning"].high < 0 else ""
        change = (
            f"{stated(t['learning'].scaled(100), '+.1f')} percentage points a {t['learning_per']}"
        )
        text += f" The share of best placements {trend or 'shows no clear trend'}: {change}."
    return text


def _contrast(contrast: Mapping[str, Any]) -> str:
    first, second = contrast["treatments"]
    return (
        f"{first!r} less {second!r}: {stated(contrast['best'].scaled(100), '+.1f')} percentage "
        f"points of best placements, and {stated(contrast['cents_lost'], '+.2f')} cents lost "
        "a choice."
    )


def _pair(contrast: Mapping[str, Any]) -> dict[str, Any]:
    first, second = contrast["treatments"]
    losses = {loss: contrast[loss] for loss in measures.LOSSES}
    return {
        "first": first,
        "second": second,
        "best_difference": contrast["best"].scaled(100),
    } | losses


def _table(name: str, title: str, frame: pd.DataFrame, note: str) -> ReportTable:
    return ReportTable(name, title, frame.dropna(axis=1, how="all"), note, _FORMATS, _HEADINGS)
