"""What a game shows a class. The file `lesson.py` in a game's folder defines one as `LESSON`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

COSTLIEST = 3
"""How many of their costliest choices a student is shown."""


@dataclass(frozen=True)
class Words:
    """The section [lesson] of a game's texts."""

    texts: Mapping[str, str]
    decimal_mark: str
    fill: Callable[[str, Mapping[str, Any]], str]

    def __call__(self, name: str, **values: Any) -> str:
        return self.fill(self.texts[name], values)

    def number(self, value: float, decimals: int = 1) -> str:
        return f"{value:z.{decimals}f}".replace(".", self.decimal_mark).replace("-", "−")


@dataclass(frozen=True)
class Bar:
    label: str
    length: float
    """As a share of the longest that the chart could show."""
    text: str
    benchmark: bool = False
    """Whether it shows the best play or another yardstick, and not the class."""


@dataclass(frozen=True)
class Chart:
    title: str
    bars: list[Bar]


@dataclass(frozen=True)
class Panel:
    title: str
    charts: list[Chart]


@dataclass(frozen=True)
class Slide:
    title: str
    text: str
    columns: list[Panel]


class ReviewRow(NamedTuple):
    measure: str
    own: str
    best: str


class Mistake(NamedTuple):
    part: int
    game: int
    text: str


@dataclass(frozen=True)
class Review:
    """One student's play."""

    loss: float
    """What their choices gave away in a game, on average. The least ranks first."""
    loss_text: str
    loss_heading: str
    comparisons: dict[str, list[ReviewRow]]
    """By treatment."""
    costliest: list[Mistake]


@dataclass(frozen=True)
class Lesson:
    """Both functions take the audited log of a class's finished games, and the game's words.

    Parameters
    ----------
    slides : callable
        Gives what the projector shows before the rankings.
    reviews : callable
        Gives a `Review` for each participant who made a choice.
    """

    slides: Callable[[pd.DataFrame, Words], list[Slide]]
    reviews: Callable[[pd.DataFrame, Words], dict[str, Review]]


def share_bar(label: str, share: float, words: Words, benchmark: bool = False) -> Bar:
    return Bar(label, share, words("percent", number=words.number(100 * share, 0)), benchmark)


def per_game(choices: pd.DataFrame, loss: str) -> float:
    """The mean of a loss over each player's games."""
    return float(choices.groupby(["participant", "game"])[loss].sum().mean())
