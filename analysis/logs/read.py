"""Reads logs of whichever games are known here, or that an export describes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from analysis.basic import basic_analysis
from analysis.games import GameAnalysis, analysis_in
from analysis.logs.manifest import Manifest
from analysis.logs.origin import with_origin
from analysis.logs.people import PRICE_LISTS
from analysis.logs.reading import Reading
from analysis.logs.sources import Location, Sources, gather, manifests_of
from design.games import registry
from solver.errors import InputError


def read_log(
    *paths: Location,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, object] | None = None,
    encoding: str | None = None,
    skip_faulty_games: bool = False,
    study: Location | None = None,
) -> pd.DataFrame:
    """Reads decision logs, and checks them against the rules.

    Labels are made unique over sessions and files. A table of participants among the files adds
    its covariates, and `measure_bias` takes attrition from it. An assumed encoding, a file that was
    cut short and each skipped game give a `UserWarning`.

    Parameters
    ----------
    *paths
        CSV files, workbooks, Stata files, or folders from `jrg export`.
    game
        Whose log to return where there are several. By default, the race's.
    columns
        For each of our columns that the files name otherwise, its heading there.
    values
        For each column that the logs lack, the value that it has in every row.
    encoding
        Of text that is not Unicode, such as "shift_jis".
    skip_faulty_games
        Whether to leave out the games that break the rules, and not stop at the first.
    study
        The study's folder, in which its own games are found.

    Returns
    -------
    DataFrame
        A row for each move, in order of play.

    Examples
    --------
    >>> read_log("pig.dta", columns={"participant": "id"}, values={"goal": 100})  # doctest: +SKIP
    """
    folder = None if study is None else Path(study)
    reading = Reading(columns or {}, values or {}, encoding, skip_faulty_games, folder)
    sources = read_sources(*paths, reading=reading)
    for found in sources.games:
        if game in (None, found.name):
            log = sources.log(found)
            for warning in (*sources.warnings(found), *sources.skipped[found.codebook]):
                warnings.warn(str(warning), stacklevel=2)
            lists = sources.tables.get(PRICE_LISTS)
            return with_origin(
                log, sources.people(found), sources.primary, sources.exclude_flags, lists
            )
    raise InputError(f"The files hold no log of the game {game!r}.")


def read_sources(*paths: Location, reading: Reading | None = None) -> Sources:
    reading, files = reading or Reading(), [Path(path) for path in paths]
    manifests = manifests_of(files)
    declared = registry.games(reading.study)
    known = [
        analysis_in(game.analysis) if game.analysis else basic_analysis(name, game.codebook)
        for name, game in declared.items()
    ]
    sources = gather(files, with_described_games(known, manifests), manifests, reading)
    notes = [
        (
            game.codebook,
            f"The code of the game {game.name!r} was not found, so this is the basic report. If "
            "the game has an analysis of its own, give its study's folder with --study.",
        )
        for game in sources.games
        if game not in known
    ]
    modules = {
        analysis.name: game.analysis
        for analysis, game in zip(known, declared.values(), strict=True)
        if game.analysis and analysis in sources.games
    }
    return replace(sources, notes=[*sources.notes, *notes], modules=modules)


def with_described_games(
    known: Sequence[GameAnalysis], manifests: Sequence[Manifest]
) -> list[GameAnalysis]:
    """Adds a basic analysis for each other game whose log an export describes."""
    games = {game.name: game for game in known}
    for manifest in manifests:
        for name, codebook in manifest.logs.items():
            if name not in games:
                games[name] = basic_analysis(name, codebook)
    return list(games.values())
