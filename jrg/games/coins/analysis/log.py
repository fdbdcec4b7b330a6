"""The coin game's log in order of play, with every game replayed through the rules."""

from collections.abc import Mapping
from itertools import groupby
from typing import Any, Final

import pandas as pd

from analysis.logs import moves as logs
from analysis.logs import order
from analysis.logs.rows import place, refuse, refuse_each
from analysis.logs.typed import typed
from jrg.games.coins.analysis.codebook import DECISIONS, describe_position
from jrg.games.coins.settings import treatment_label
from solver.coins.rules import ROLL, CoinGame, CoinState, joined, parse_coins
from solver.coins.stages import check_size
from solver.coins.strategies import move_to
from solver.errors import InputError, TooLargeError
from solver.rules import CHANCE

SETTINGS: Final = ["coins", "rows", "players", "pay"]
MOST_SETTINGS: Final = 24
"""The most combinations of them in one analysis. Each may need solving."""

_CHECKED = ("seat", "row", "score", "rival_score")
_REBUILT = (*_CHECKED, "free", "rival_free")


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    """The audited placements, or InputError naming the file and line of an impossible one."""
    if frame.empty:
        raise InputError("The log has no placements.")
    log = order.in_order(logs.identify(typed(frame, DECISIONS)), ["turn"])
    log["pay"] = log["pay"].where(log["pay"] != "", log["players"].map({1: "score", 2: "win"}))
    log["coins"] = _checked_coins(log)
    for name in (*SETTINGS, "practice"):
        order.check_constant(log, name, "game")
    logs.refuse_repeats(log, ["turn", "roll", "coin"])
    log["treatment"] = order.treatments(log, _label)
    logs.check_treatments(log)
    order.check_constant(log[log["practice"] == 0], "pay", "treatment")
    log["game_number"] = order.game_numbers(log)
    log = _with_positions(log)
    _check_seats(log)
    return log


def game_of(row: Mapping[str, Any]) -> CoinGame:
    return CoinGame(parse_coins(row["coins"]), row["rows"], row["players"])


def _label(row: Mapping[str, Any]) -> str:
    return treatment_label(game_of(row), row["pay"], bool(row["teaching"]))


def _checked_coins(log: pd.DataFrame) -> pd.Series:
    """The column `coins` in one spelling, once each game's settings are known to be possible."""
    refuse(
        log,
        (log["players"] == 1) & (log["pay"] == "win"),
        lambda _: "pay is win, but one who plays alone has nobody to beat.",
    )
    spelling, seen = {}, set()
    for row in log.drop_duplicates(SETTINGS).to_dict("records"):
        try:
            game = game_of(row)
            seen.add((game, row["pay"]))
            if len(seen) > MOST_SETTINGS:
                raise TooLargeError(f"The limit is {MOST_SETTINGS} kinds of game in one analysis.")
            if row["pay"] == "win":
                check_size(game)
        except InputError as error:
            raise type(error)(f"{place(row)}: {error}") from None
        spelling[row["coins"]] = joined(game.coins)
    return log["coins"].map(spelling)


def _with_positions(log: pd.DataFrame) -> pd.DataFrame:
    replayed = pd.DataFrame(_replay(log), columns=_REBUILT).astype({"rival_score": "Int64"})
    for name in _CHECKED:
        refuse(
            log.assign(given=log[name], replayed=replayed[name], column=name),
            log[name] != replayed[name],
            lambda row: (
                f"{row['column']} is {row['given']}, "
                f"but the game's earlier placements make it {row['replayed']}."
            ),
        )
    return log.assign(**replayed)


def _check_seats(log: pd.DataFrame) -> None:
    people = log[log["actor"] != "computer"].drop_duplicates(["game", "participant", "seat"])
    refuse(
        people,
        people.duplicated(["game", "participant"]),
        lambda row: f"{row['participant']!r} moves in both seats of game {row['game']!r}.",
    )


def _replay(log: pd.DataFrame) -> list[dict[str, Any]]:
    positions, problems = [], {}
    rows = log[["game", *SETTINGS, "turn", "roll", "coin"]].to_dict("index")
    for label, own in groupby(rows.items(), lambda item: item[1]["game"]):
        state, game = CoinState(), None
        for at, row in own:
            game = game or game_of(row)
            if problem := _impossible(game, state, row):
                problems[at] = f"in game {label!r}, {problem}."
                break
            state = game.apply(state, CHANCE, ROLL, [row["roll"]])
            positions.append(describe_position(game, state))
            state = game.apply(state, game.seat(state), move_to(game, state, row["coin"]))
    refuse_each(log, problems)
    return positions


def _impossible(game: CoinGame, state: CoinState, row: Mapping[str, Any]) -> str | None:
    turn, due = row["turn"], len(state.placements) + 1
    if turn > game.turns:
        return f"there is no turn {turn}: the sheets are full after {game.turns}"
    if turn < due:
        return f"turn {turn} is given twice"
    if turn > due:
        return f"turn {due} is missing. Every placement is needed, a computer's too"
    free = game.free_coins(state, game.seat(state))
    if row["coin"] not in free:
        return f"the coin {row['coin']} is not among the free ones, {joined(free)}"
    return None
