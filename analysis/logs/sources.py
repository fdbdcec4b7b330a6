"""Gathers the tables in a researcher's files and folders."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.games import Game, games
from analysis.logs.moves import codes, first_of
from analysis.logs.origin import with_origin
from analysis.logs.people import PARTICIPANTS, QUIZ
from analysis.logs.rows import FILE, LINE, place, refuse
from analysis.logs.tables import read_tables
from analysis.logs.typed import typed
from design.codebook import Codebook
from solver.errors import InputError

Location = str | os.PathLike[str]
_PERSON = ["session", "participant"]


@dataclass(frozen=True)
class Sources:
    tables: dict[Codebook, pd.DataFrame]
    """Typed, and otherwise as they were read."""

    @property
    def games(self) -> list[Game]:
        return [game for game in games() if game.codebook in self.tables]

    def log(self, game: Game) -> pd.DataFrame:
        """The game's audited log, with whatever else the table of participants tells of each."""
        moves = self.tables[game.codebook]
        people = self.tables.get(PARTICIPANTS)
        return game.prepare(moves if people is None else _with_covariates(moves, people))

    def people(self, game: Game) -> pd.DataFrame | None:
        """The participants, without the sessions that played only other games."""
        if PARTICIPANTS not in self.tables:
            return None
        sessions = {g.name: set(self.tables[g.codebook]["session"].unique()) for g in self.games}
        elsewhere = set().union(*sessions.values()) - sessions[game.name]
        people = self.tables[PARTICIPANTS]
        return people[~people["session"].isin(elsewhere)]


def read_log(*paths: Location, game: str | None = None) -> pd.DataFrame:
    """The audited moves in CSV files, workbooks or export folders, in order of play.

    Labels are made unique over sessions and files. A table of participants among the files adds
    its covariates. Where there are logs of several games, the race's is read unless `game` names
    another.
    """
    sources = read_sources(*paths)
    for found in sources.games:
        if game in (None, found.name):
            return with_origin(sources.log(found), sources.people(found), None)
    raise InputError(f"The files hold no log of the game {game!r}.")


def read_sources(*paths: Location) -> Sources:
    codebooks = [*(game.codebook for game in games()), PARTICIPANTS, QUIZ]
    found: dict[Codebook, list[pd.DataFrame]] = {}
    for path in _files([Path(path) for path in paths], codebooks):
        for codebook, table in read_tables(path, codebooks):
            if not table.empty:
                found.setdefault(codebook, []).append(table)
    sources = Sources({book: _joined(tables, book) for book, tables in found.items()})
    if not sources.games:
        raise InputError(f"There are no moves in {', '.join(map(str, paths)) or 'no files'}.")
    return sources


def _files(paths: list[Path], codebooks: list[Codebook]) -> list[Path]:
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
        elif exported := [path / b.file for b in codebooks if (path / b.file).exists()]:
            files += exported
        else:
            raise InputError(
                f"The folder {path} has no {codebooks[0].file}. "
                "Give a folder that `jrg export` wrote, or name the files."
            )
    seen = set()
    for file in files:
        if file.resolve() in seen:
            raise InputError(f"{file} is given twice, so each of its lines would count twice.")
        seen.add(file.resolve())
    return files


def _joined(tables: list[pd.DataFrame], codebook: Codebook) -> pd.DataFrame:
    return tables[0] if len(tables) == 1 else typed(pd.concat(tables), codebook)


def _with_covariates(moves: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    first = first_of(codes(people["session"], people["participant"]))
    refuse(
        people,
        first != np.arange(len(people)),
        lambda row: (
            f"participant {row['participant']!r} is listed twice, "
            f"here and at {place(people.iloc[first[row.name]])}."
        ),
    )
    if (people["session"] == "").any():
        movers = moves[[*_PERSON, FILE, LINE]].drop_duplicates([*_PERSON, FILE])
        refuse(
            movers,
            movers.duplicated(_PERSON) & (movers["session"] == ""),
            lambda row: (
                f"participant {row['participant']!r} is in another file too, so the table of "
                "participants could mean either. Add a session column to each file."
            ),
        )
    added = [name for name in people if name not in moves and name not in PARTICIPANTS.names]
    return moves.merge(people[[*_PERSON, *added]], on=_PERSON, how="left") if added else moves
