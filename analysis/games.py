"""What a game's own analysis is given, and how it is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.findings import Findings
from design.codebook import Codebook
from solver.errors import InputError


@dataclass(frozen=True)
class Options:
    people: pd.DataFrame | None = None
    """The table of participants, for attrition."""
    keep_interrupted: bool = False
    """Whether to count people's moves in games where the clock or a stand-in moved."""
    formulas: tuple[str, ...] = ()
    """The researcher's own regressions."""
    primary: tuple[str, str] | None = None
    """The labels of the two treatments in the study's primary contrast."""
    rules: tuple[Any, ...] = ()
    """The researcher's own rules of behaviour, to fit beside ours."""
    in_advance: bool = False
    """Whether the study's design named the primary contrast, before there were data."""
    exclude_flags: tuple[str, ...] = ()
    """The screening flags whose people the design leaves out."""
    price_lists: pd.DataFrame | None = None


@dataclass(frozen=True)
class GameAnalysis:
    """How one game's log is analysed. A game's analysis module defines one as `ANALYSIS`.

    Parameters
    ----------
    name : str
        The game's.
    codebook : Codebook
        The columns of its log.
    scored : Codebook
        The columns that a formula can use, besides the researcher's own.
    prepare : callable
        From typed rows in any order to an audited log in order of play.
    analyze : callable
        From that log and the `Options` to `Findings`.
    outcomes : tuple of str
        Further names that a formula can use, such as an estimate for each subject.
    load_rules : callable, optional
        From a file that `--rules` names to the rules of behaviour in it.
    """

    name: str
    codebook: Codebook
    scored: Codebook
    prepare: Callable[[pd.DataFrame], pd.DataFrame]
    analyze: Callable[[pd.DataFrame, Options], Findings]
    outcomes: tuple[str, ...] = ()
    load_rules: Callable[[Path], Sequence[Any]] | None = None


def analysis_in(module: str) -> GameAnalysis:
    found = getattr(import_module(module), "ANALYSIS", None)
    if not isinstance(found, GameAnalysis):
        raise InputError(f"The module {module} must define ANALYSIS, a GameAnalysis.")
    return found
