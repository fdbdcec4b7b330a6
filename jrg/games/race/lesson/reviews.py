"""Each student's choices in the race, beside the best ones in the same positions."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.lesson import COSTLIEST, Mistake, Review, ReviewRow, Words, per_game
from analysis.race.log import by_race, counted, rival_columns
from analysis.race.scoring import options_taken, score


def reviews(log: pd.DataFrame, words: Words) -> dict[str, Review]:
    moves = counted(score(log), keep_interrupted=True)
    choices = moves[moves["choice"]]
    return {str(who): _review(own, words) for who, own in choices.groupby("participant")}


def _review(choices: pd.DataFrame, words: Words) -> Review:
    loss = 100 * per_game(choices, "loss")
    by_treatment = choices.sort_values("part", kind="stable").groupby("treatment", sort=False)
    worst = choices[choices["loss"] > 0].nlargest(COSTLIEST, "loss")
    return Review(
        loss,
        words("percent", number=words.number(loss, 2)),
        words("loss_heading"),
        {str(label): list(_comparisons(own, words)) for label, own in by_treatment},
        [_mistake(worst.loc[[index]], words) for index in worst.index],
    )


def _comparisons(choices: pd.DataFrame, words: Words) -> Iterator[ReviewRow]:
    race, _ = next(by_race(choices))
    yield ReviewRow(words("best_choices"), str((choices["loss"] == 0).sum()), str(len(choices)))
    for error in ("too_cautious", "too_bold"):
        yield ReviewRow(words(error), str(choices[error].sum()), "0")
    if race.turns.lottery:
        means = options_taken(race, choices).mean(), choices["best"].mean()
        yield ReviewRow(words(f"named_{race.turns.column}"), *map(words.number, means))
    else:
        holds = (words.number(choices[name].sum(), 0) for name in ("hold", "best_is_hold"))
        yield ReviewRow(words("holds"), *holds)
    yield ReviewRow(words("loss"), words.number(100 * per_game(choices, "loss")), "0")


def _mistake(row: pd.DataFrame, words: Words) -> Mistake:
    race, _ = next(by_race(row))
    choice: Any = row.iloc[0]
    rivals = ", ".join(str(int(each)) for each in choice[rival_columns(row)].dropna())
    if option := race.turns.column:
        chose = words(f"chose_{option}", chosen=int(choice[option]), best=choice["best"])
    else:
        chose = words(f"chose_{choice['action']}", total=choice["turn_total"])
    before, after = choice["win_probability"], choice["win_probability"] - choice["loss"]
    decimals = 1 if choice["loss"] >= 0.001 else 3
    sentences = [
        words("position", score=choice["score"], against=rivals),
        chose,
        words(
            "cost",
            before=words.number(100 * before, decimals),
            after=words.number(100 * after, decimals),
        ),
    ]
    return Mistake(int(choice["part"]), int(choice["game_number"]), " ".join(sentences))
