"""Leaves out the games that break the rules, where the researcher asks for that."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from analysis.logs.moves import codes
from analysis.logs.rows import FILE, LINE, RowError
from analysis.logs.typed import text_of


class SkippedGame(NamedTuple):
    session: str
    game: str
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        of = f" of session {self.session!r}" * bool(self.session)
        return f"Skipped game {self.game!r}{of}. {self.file}, line {self.line}: {self.reason}"


def without_faulty_games(
    moves: pd.DataFrame, check: Callable[[pd.DataFrame], object]
) -> tuple[pd.DataFrame, list[SkippedGame]]:
    """The rows of the games that pass `check`, and the first fault found in each other game.

    Each check names all the rows that fail it, so there are at most as many rounds as checks.
    """
    labels = moves.reindex(columns=["session", "game"]).astype(object).map(text_of)
    games = labels.assign(code=codes(moves[FILE], labels["session"], labels["game"]))
    games = games.set_axis(pd.MultiIndex.from_frame(moves[[FILE, LINE]]))
    skipped: list[SkippedGame] = []
    while True:
        try:
            check(moves)
        except RowError as error:
            faulty = games.loc[pd.MultiIndex.from_frame(error.rows[[FILE, LINE]])]
            keep = ~games["code"].isin(faulty["code"]).to_numpy()
            # A row with no game could be any game's, and with no game left the log is misread.
            if (faulty["game"] == "").any() or not keep.any():
                raise
            first = ~faulty["code"].duplicated().to_numpy()
            for (_, row), game in zip(
                error.rows[first].iterrows(), faulty[first].itertuples(), strict=True
            ):
                where = row[FILE], int(row[LINE])
                skipped.append(SkippedGame(game.session, game.game, *where, error.why(row)))
            moves, games = moves[keep], games[keep]
        else:
            return moves.reset_index(drop=True), skipped
