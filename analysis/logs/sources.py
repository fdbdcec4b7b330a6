"""Gathers the tables in a researcher's files and folders."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.games import GameAnalysis
from analysis.logs.faults import SkippedGame, without_faulty_games
from analysis.logs.manifest import Manifest, primary_contrasts, read_manifest, unlike_sessions
from analysis.logs.moves import codes, first_of
from analysis.logs.people import PARTICIPANTS, PRICE_LISTS, QUIZ, THEN
from analysis.logs.reading import Reading
from analysis.logs.rows import FILE, LINE, count, place, refuse
from analysis.logs.tables import FoundTable, read_tables
from analysis.logs.typed import typed
from design.codebook import OWN, Codebook
from solver.errors import InputError

Location = str | os.PathLike[str]
_PERSON = ["session", "participant"]


@dataclass(frozen=True)
class Sources:
    games: Sequence[GameAnalysis]
    """Those that the files have moves of."""
    tables: dict[Codebook, pd.DataFrame]
    """Typed, and otherwise as they were read."""
    manifests: Sequence[Manifest] = ()
    skipped: Mapping[Codebook, Sequence[SkippedGame]] = field(default_factory=dict)
    notes: Sequence[tuple[Codebook | None, str]] = ()
    """What reading gave cause to warn of, each with the kind of table that it concerns."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """For each of the games that has an analysis of its own, the module that defines it."""

    @property
    def apps(self) -> dict[str, Codebook]:
        """The study's own oTree apps whose tables were read, by name."""
        books = [app for each in self.manifests for app in each.apps.items()]
        return {name: book for name, book in books if book in self.tables}

    def log(self, game: GameAnalysis) -> pd.DataFrame:
        """The game's audited log, with whatever else the table of participants tells of each."""
        moves = self.tables[game.codebook]
        people = self.tables.get(PARTICIPANTS)
        return game.prepare(moves if people is None else _with_covariates(moves, people))

    def people(self, game: GameAnalysis) -> pd.DataFrame | None:
        """The participants, without the sessions that played only other games."""
        if PARTICIPANTS not in self.tables:
            return None
        sessions = {g.name: set(self.tables[g.codebook]["session"].unique()) for g in self.games}
        elsewhere = set().union(*sessions.values()) - sessions[game.name]
        people = self.tables[PARTICIPANTS]
        return people[~people["session"].isin(elsewhere)]

    def warnings(self, game: GameAnalysis) -> list[str]:
        """Those about this game's log, and about tables that are no game's."""
        others = [other.codebook for other in self.games if other != game]
        found = [note for book, note in self.notes if book not in others]
        if skipped := self.skipped.get(game.codebook):
            found.append(f"The results leave out {count(len(skipped), 'faulty game')}.")
        if len(primary_contrasts(self.manifests)) > 1:
            found.append("The sessions name different primary contrasts, so none is the default.")
        return found

    @property
    def primary(self) -> tuple[str, str] | None:
        """The primary contrast that the sessions' designs agree on."""
        named = primary_contrasts(self.manifests)
        return named[0] if len(named) == 1 else None

    @property
    def exclude_flags(self) -> tuple[str, ...]:
        """The screening flags whose people any of the designs leaves out."""
        designs = (design for each in self.manifests for design in each.designs)
        return tuple(sorted({flag for each in designs for flag in each.get("exclude_flags", ())}))


def manifests_of(paths: Sequence[Path]) -> list[Manifest]:
    """Of the export folders, and of the exports that named files are part of."""
    found = []
    for folder in dict.fromkeys(path if path.is_dir() else path.parent for path in paths):
        try:
            manifest = read_manifest(folder)
        except InputError:
            if folder in paths:
                raise
            continue  # Beside a named file, it may be anyone's sessions.json.
        if manifest and {folder, *(folder / name for name in manifest.files)} & set(paths):
            found.append(manifest)
    return found


def gather(
    paths: Sequence[Path],
    games: Sequence[GameAnalysis],
    manifests: Sequence[Manifest],
    reading: Reading,
) -> Sources:
    """Reads the files as logs of these games, and as the tables that go with them."""
    books = [*(game.codebook for game in games), PARTICIPANTS, QUIZ, PRICE_LISTS]
    reading = replace(reading, labels=reading.labels.union(*(each.labels for each in manifests)))
    declared = _declared_tables(games, manifests)
    stated = {each.folder / name: rows for each in manifests for name, rows in each.rows.items()}
    found: dict[Codebook, list[pd.DataFrame]] = {}
    skipped: dict[Codebook, list[SkippedGame]] = {game.codebook: [] for game in games}
    notes: list[tuple[Codebook | None, str]] = [
        (None, f"{path} is missing, though the export wrote {count(rows, 'row')} to it.")
        for path, rows in stated.items()
        if path.parent in paths and rows and not path.exists()
    ]
    mapped: set[str] = set()
    for path in _files(paths, books, declared):
        for table in read_tables(path, [declared[path]] if path in declared else books, reading):
            book, cells, cut = table.codebook, table.cells, _cut_short(path, table, stated)
            try:
                if reading.skip_faulty_games and book in skipped:
                    cells, faults = without_faulty_games(cells, partial(typed, codebook=book))
                    skipped[book] += faults
                cells = typed(cells, book)
            except InputError as error:
                error.args = (f"{error} {cut}".strip(),)
                raise
            notes += [(book, note) for note in (cut, *_notes(table, cells)) if note]
            mapped |= table.mapped
            if not cells.empty:
                found.setdefault(book, []).append(cells)
    for ours in set(reading.columns) - mapped:
        raise InputError(f"No file has a column {reading.columns[ours]!r} to read as {ours}.")
    tables = {book: _joined(parts, book) for book, parts in found.items()}
    if labels := unlike_sessions(manifests):
        tables = {book: _relabelled(table, labels) for book, table in tables.items()}
        notes += [
            (
                None,
                f"Sessions with different settings are all called {label!r}. They are kept apart.",
            )
            for label in dict.fromkeys(label for _, label in labels)
        ]
    played = [game for game in games if game.codebook in tables]
    if not played:
        raise InputError(f"There are no moves in {', '.join(map(str, paths)) or 'no files'}.")
    for game in played if reading.skip_faulty_games else ():
        tables[game.codebook], faults = without_faulty_games(tables[game.codebook], game.prepare)
        skipped[game.codebook] += faults
    return Sources(played, tables, manifests, skipped, notes)


def _relabelled(table: pd.DataFrame, labels: Mapping[tuple[str, str], str]) -> pd.DataFrame:
    def new(session: str, cell: str) -> str:
        return THEN.join(labels.get((session, label), label) for label in cell.split(THEN))

    names = ("treatment", "order", "first", "second", "chosen", "played")
    for name in table.select_dtypes("str").columns.intersection(names):
        cells = list(zip(table["session"], table[name].fillna(""), strict=True))
        renamed = {cell: new(*cell) for cell in set(cells)}
        table = table.assign(**{name: pd.Series(map(renamed.get, cells), table.index, "str")})
    return table


def _declared_tables(
    games: Sequence[GameAnalysis], manifests: Sequence[Manifest]
) -> dict[Path, Codebook]:
    """The files that an export names as a game's log or an app's table."""
    declared: dict[Path, Codebook] = {}
    apps: dict[str, Codebook] = {}
    books = {game.name: game.codebook for game in games}
    for each in manifests:
        declared |= {each.folder / book.file: books[name] for name, book in each.logs.items()}
        for name, book in each.apps.items():
            declared[each.folder / book.file] = apps.setdefault(name, book)
    return declared


def _files(
    paths: Sequence[Path], books: Sequence[Codebook], declared: Mapping[Path, Codebook]
) -> list[Path]:
    files = []
    for path in paths:
        own = [*(path / book.file for book in books), *(f for f in declared if f.parent == path)]
        if not path.is_dir():
            files.append(path)
        elif exported := [file for file in dict.fromkeys(own) if file.exists()]:
            files += exported
        else:
            raise InputError(
                f"The folder {path} has no {books[0].file}. "
                "Give a folder that `jrg export` wrote, or name the files."
            )
    seen = set()
    for file in files:
        if file.resolve() in seen:
            raise InputError(f"{file} is given twice, so each of its lines would count twice.")
        seen.add(file.resolve())
    return files


def _cut_short(path: Path, table: FoundTable, stated: Mapping[Path, int]) -> str:
    if len(table.cells) >= stated.get(path, 0):
        return ""
    return (
        f"{path} has {count(len(table.cells), 'row')}, but the export wrote {stated[path]:,}. "
        "Unless you took rows out, the file was cut short: copy or export it again."
    )


def _notes(table: FoundTable, cells: pd.DataFrame) -> Iterator[str]:
    if table.assumed_encoding:
        yield (
            f"{table.name} is not Unicode, so it was read as {table.assumed_encoding}, for Western "
            "languages. If labels look wrong, give its encoding, such as --encoding shift_jis."
        )
    for name in table.codebook.names:
        if OWN + name in cells and OWN + name not in table.cells:
            yield f"In {table.name}, {name} is not what our logs mean by it. It is now {OWN}{name}."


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
        InputError,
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
            InputError,
        )
    added = [name for name in people if name not in moves and name not in PARTICIPANTS.names]
    if "flags" not in moves and (people["flags"] != "").any():
        added.append("flags")
    return moves.merge(people[[*_PERSON, *added]], on=_PERSON, how="left") if added else moves
