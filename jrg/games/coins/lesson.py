"""What a class is shown of its coin games."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.lesson import (
    COSTLIEST,
    Chart,
    Lesson,
    Mistake,
    Panel,
    Review,
    ReviewRow,
    Slide,
    Words,
    per_game,
    share_bar,
)
from analysis.logs import moves as logs
from jrg.games.coins.analysis.scoring import score_choices

_SCALES = {"cents_lost": 1, "win_probability_lost": 100}


def slides(log: pd.DataFrame, words: Words) -> list[Slide]:
    treatments = dict(list(_choices(log).groupby("treatment")))
    if not treatments:
        return []
    titles = {label: label if len(treatments) > 1 else "" for label in treatments}
    against = [Panel(titles[t], list(_against(own, words))) for t, own in treatments.items()]
    rolls = [Panel(titles[t], [_by_roll(own, words)]) for t, own in treatments.items()]
    return [
        Slide(words("against_title"), words("against_text"), against),
        Slide(words("rolls_title"), words("rolls_text"), rolls),
    ]


def reviews(log: pd.DataFrame, words: Words) -> dict[str, Review]:
    choices = _choices(log)
    loss = _loss_of(choices)
    return {str(who): _review(own, loss, words) for who, own in choices.groupby("participant")}


def _choices(log: pd.DataFrame) -> pd.DataFrame:
    """Those in which one coin was better than another."""
    counted = logs.is_counted(logs.exclusions(log), keep_interrupted=True)
    return score_choices(log, counted).dropna(subset="best")


def _loss_of(choices: pd.DataFrame) -> str:
    return "win_probability_lost" if (choices["pay"] == "win").all() else "cents_lost"


def _against(choices: pd.DataFrame, words: Words) -> Iterator[Chart]:
    yardsticks = [
        share_bar(words("best_play"), 1, words, benchmark=True),
        share_bar(words("the_class"), choices["best"].mean(), words),
        share_bar(words("at_random"), choices["best_at_random"].mean(), words, benchmark=True),
    ]
    yield Chart(words("share_best"), yardsticks)
    kinds = {"too_low": "too_low", "just_right": "best", "too_high": "too_high"}
    bars = [share_bar(words(name), choices[flag].mean(), words) for name, flag in kinds.items()]
    yield Chart(words("placements", choices=len(choices)), bars)


def _by_roll(choices: pd.DataFrame, words: Words) -> Chart:
    shares = choices.groupby("roll")["best"].mean().items()
    return Chart("", [share_bar(words("roll", roll=roll), share, words) for roll, share in shares])


def _review(choices: pd.DataFrame, loss: str, words: Words) -> Review:
    lost = _SCALES[loss] * per_game(choices, loss)
    worst = choices[choices["best"] == 0].nlargest(COSTLIEST, loss)
    return Review(
        lost,
        words(f"{loss}_amount", number=words.number(lost)),
        words(f"{loss}_heading"),
        {str(t): list(_comparisons(own, words)) for t, own in choices.groupby("treatment")},
        [_mistake(choice, loss, words) for _, choice in worst.iterrows()],
    )


def _comparisons(choices: pd.DataFrame, words: Words) -> Iterator[ReviewRow]:
    loss = _loss_of(choices)
    yield ReviewRow(words("best_choices"), str(choices["best"].sum()), str(len(choices)))
    for error in ("too_low", "too_high"):
        yield ReviewRow(words(error), str(choices[error].sum()), "0")
    yield ReviewRow(words(loss), words.number(_SCALES[loss] * per_game(choices, loss)), "0")


def _mistake(choice: Any, loss: str, words: Words) -> Mistake:
    chose = words("chose", **choice[["row", "roll", "coin"]], best=choice["best_coin"])
    cost = words(f"{loss}_cost", loss=words.number(_SCALES[loss] * choice[loss]))
    return Mistake(int(choice["part"]), int(choice["game_number"]), f"{chose} {cost}")


LESSON = Lesson(slides, reviews)
